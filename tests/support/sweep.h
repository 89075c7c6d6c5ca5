/* Fails the first OpenCL call or allocation, then the second, and so on until a run meets no fault.
   Each run must give the right answer or an error that names the fault, and leak nothing. After it
   the context must work, or say that it is lost. */
#ifndef HEPCL_TESTS_SWEEP_H
#define HEPCL_TESTS_SWEEP_H

#include "support/fixture.h"

/* The objects that live for one run of a scenario: a rig, and a second queue on its context. */
typedef struct life {
    rig of;
    hepcl_queue *second;
} life;

typedef struct scenario {
    sample job;
    hepcl_shape shape;
    /* Runs the jobs. If they give a result, it must assert that this equals `expected`. It must
       release all that it makes. */
    hepcl_status (*work)(const life *objects, const sample *job, const hepcl_table *expected,
                         hepcl_error *err);
    const hepcl_table *expected;
} scenario;

/* Sweeps the faults over the making of the context, the queues and the processor. */
void sweep_set_up(const scenario *plan);

/* Sweeps the faults over the scenario's work, in a context that has its programs and nothing else.
 */
void sweep_work(const scenario *plan);

#endif
