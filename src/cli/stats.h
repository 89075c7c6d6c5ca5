/* The file of --stats: a run's times, memory and counts. */
#ifndef HEPCL_CLI_STATS_H
#define HEPCL_CLI_STATS_H

#include "stream/stream.h"

typedef struct run_timing {
    double seconds; /* for all events once, from tables in host memory to results there */
    uint64_t repeats, objects_in_last_repeat;
} run_timing;

static inline double ms_per_event(const hepcl_stream *stream, const run_timing *timing)
{
    return stream->totals.events ? 1e3 * timing->seconds / (double)stream->totals.events : 0;
}

static inline hepcl_context_counts counts_of(const hepcl_context *context)
{
    hepcl_context_counts counts = {.size = sizeof counts};
    hepcl_context_get_counts(context, &counts);
    return counts;
}

hepcl_status stats_write(const char *path, const hepcl_stream *stream, const run_timing *timing,
                         hepcl_error *err);

#endif
