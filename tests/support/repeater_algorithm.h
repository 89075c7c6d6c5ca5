/* A small algorithm that uses all of the runtime. It repeats each row `value` times, adds the first
   value of the record "shift" to it, and notes the row that each came from. A value above
   REPEATER_MOST is left out and logged. */
#ifndef HEPCL_TESTS_REPEATER_ALGORITHM_H
#define HEPCL_TESTS_REPEATER_ALGORITHM_H

#include <hepcl/algorithm.h>

enum { REPEATER_MOST = 1000 };

/* The key `capacity` is the first guess at the rows of the output. Two flags cause faults:
   `overrun` makes a kernel write past a buffer, and `broken` adds a source that does not compile.
 */
const hepcl_algorithm *repeater(void);

#endif
