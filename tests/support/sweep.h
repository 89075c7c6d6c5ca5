/* Fails the first OpenCL call or allocation, then the second, and so on until a run meets no fault.
   Each run must give the right answer or an error that names the fault, and leak nothing. After it
   the context must work, or say that it is lost. */
#ifndef HEPCL_TESTS_SWEEP_H
#define HEPCL_TESTS_SWEEP_H

#include "support/fixture.h"

typedef struct life {
    rig of;
    hepcl_queue *second;
} life;

typedef struct scenario {
    sample job;
    hepcl_shape shape;
    /* Asserts the answer if it gets one, and releases all that it makes. */
    hepcl_status (*work)(const life *own, const sample *job, const hepcl_table *expected,
                         hepcl_error *err);
    const hepcl_table *expected;
} scenario;

/* Over the making of context, queues and processor. */
void sweep_set_up(const scenario *plan);

/* Over the work, in a context that has its programs and nothing else. */
void sweep_work(const scenario *plan);

#endif
