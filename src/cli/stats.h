/* The file that --stats writes. */
#ifndef HEPCL_CLI_STATS_H
#define HEPCL_CLI_STATS_H

#include "cli/results.h"

hepcl_status stats_write(const run_options *options, const hepcl_algorithm *algorithm,
                         const hepcl_context *context, const run_totals *totals,
                         double ms_per_event, uint64_t objects_after_warm_up, hepcl_error *err);

#endif
