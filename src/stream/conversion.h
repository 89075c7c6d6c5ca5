/* Joins files of events, or the shards of one run, into one file of any format. */
#ifndef HEPCL_STREAM_CONVERSION_H
#define HEPCL_STREAM_CONVERSION_H

#include "base/feedback.h"
#include "stream/file_events.h"

typedef struct conversion_request {
    const char *const *files;
    size_t file_count;
    const char *output;
    /* Those to write, ending with null; at most HEPCL_MAX_COLUMNS. Null stands for all. */
    const char *const *columns;
    hepcl_reader_options reading; /* its threads count for writing too */
    feedback caller;
    interrupt_check *check_interrupt; /* may be null */
} conversion_request;

typedef struct conversion_totals {
    uint64_t events, rows;
} conversion_totals;

/* If the first file is a shard, all the files are open at once. */
hepcl_status convert_files(const conversion_request *request, conversion_totals *out,
                           hepcl_error *err);

#endif
