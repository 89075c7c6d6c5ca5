/* Sets up, submits and checks jobs of the repeater; repeater_algorithm.h says what it computes. */
#ifndef HEPCL_TESTS_REPEATER_H
#define HEPCL_TESTS_REPEATER_H

#include "support/fixture.h"
#include "support/repeater_algorithm.h"

/* The size of a payload of the record "shift": its rows, and its bytes on the device. */
enum { SHIFT_ROWS = 1000, SHIFT_BYTES = 4480 };

hepcl_payload *shift_payload(uint32_t shift);

typedef struct repeater_rig {
    rig of;
    hepcl_job_options options; /* its conditions have the shift 0 in run 0, 1 in run 1, then 2 */
} repeater_rig;

repeater_rig repeater_open(hepcl_context_options options, const char *assignments);
/* Like repeater_open, on a rig that is open already. */
repeater_rig repeater_on(rig base, const char *assignments);
void repeater_close(repeater_rig *test_rig);

/* A view of `rows` values, all the same. */
hepcl_table *equal_values(size_t rows, uint32_t value);

/* Submits a job with the conditions of the given run. A null queue means the rig's. */
hepcl_job *repeater_submit(const repeater_rig *test_rig, hepcl_queue *queue, hepcl_table *input,
                           uint32_t run);

/* Submits a job whose output stays on the device, gives that output, and releases the input. */
hepcl_table *repeater_on_device(repeater_rig test_rig, hepcl_queue *queue, hepcl_table *input);

/* Checks that the job gives `rows` rows of one value, and releases it. */
void expect_values(hepcl_job *job, size_t rows, uint32_t value);

#endif
