/* What the shards of one job have in common, and those of another job do not. */
#ifndef HEPCL_CLI_JOB_HASH_H
#define HEPCL_CLI_JOB_HASH_H

#include "cli/calendar.h"

/* Of the settings, the conditions, the options that change a result, and the input files in order.
 */
hepcl_status job_hash(const calendar *conditions, uint64_t *out, hepcl_error *err);

#endif
