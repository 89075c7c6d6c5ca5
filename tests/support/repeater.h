/* A small algorithm that uses all of the runtime. It repeats each row `value` times, adds the first
   value of the record "shift" to it, and notes the row that each came from. A value above
   REPEATER_MOST is left out and logged. */
#ifndef HEPCL_TESTS_REPEATER_H
#define HEPCL_TESTS_REPEATER_H

#include "support/fixture.h"

enum { REPEATER_MOST = 1000, SHIFT_ROWS = 1000, SHIFT_BYTES = 4480 };

/* Keys: capacity, the first guess at the rows of the output; overrun and broken, which are faults.
 */
const hepcl_algorithm *repeater(void);

hepcl_payload *shift_payload(uint32_t shift);

typedef struct repeater_rig {
    rig of;
    hepcl_job_options options; /* with the shifts 0, 1 and 2 from the runs of those numbers */
} repeater_rig;

repeater_rig repeater_open(hepcl_context_options options, const char *assignments);
void repeater_close(repeater_rig *own);

/* A view of `rows` values, all the same. */
hepcl_table *equal_values(size_t rows, uint32_t value);

hepcl_job *repeater_submit(const repeater_rig *own, hepcl_queue *queue, hepcl_table *input,
                           uint32_t run);

/* Checks that the job gives `rows` rows of one value, and releases it. */
void expect_values(hepcl_job *job, size_t rows, uint32_t value);

#endif
