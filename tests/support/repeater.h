/* Jobs of the repeater. */
#ifndef HEPCL_TESTS_REPEATER_H
#define HEPCL_TESTS_REPEATER_H

#include "support/fixture.h"
#include "support/repeater_algorithm.h"

enum { SHIFT_ROWS = 1000, SHIFT_BYTES = 4480 };

hepcl_payload *shift_payload(uint32_t shift);

typedef struct repeater_rig {
    rig of;
    hepcl_job_options options; /* with the shifts 0, 1 and 2 from the runs of those numbers */
} repeater_rig;

repeater_rig repeater_open(hepcl_context_options options, const char *assignments);
/* On a rig that is open already. */
repeater_rig repeater_on(rig of, const char *assignments);
void repeater_close(repeater_rig *own);

/* A view of `rows` values, all the same. */
hepcl_table *equal_values(size_t rows, uint32_t value);

hepcl_job *repeater_submit(const repeater_rig *own, hepcl_queue *queue, hepcl_table *input,
                           uint32_t run);

/* Submits a job whose output stays on the device, gives that output, and releases the input. */
hepcl_table *repeater_on_device(repeater_rig own, hepcl_queue *queue, hepcl_table *input);

/* Checks that the job gives `rows` rows of one value, and releases it. */
void expect_values(hepcl_job *job, size_t rows, uint32_t value);

#endif
