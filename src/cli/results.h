/* Turns finished jobs into rows of the output file, warnings and totals. */
#ifndef HEPCL_CLI_RESULTS_H
#define HEPCL_CLI_RESULTS_H

#include "cli/batch.h"

enum { MAX_COUNTERS = 16, MAX_WRITTEN_COLUMNS = HEPCL_MAX_SPEC_COLUMNS + 1 };

typedef struct run_totals {
    uint64_t events, input_rows, output_rows, rows_left_out;
    uint64_t counters[MAX_COUNTERS];
} run_totals;

typedef struct result_sink {
    hepcl_writer *writer;
    bool strict;
    const hepcl_column_spec
        *columns[MAX_WRITTEN_COLUMNS]; /* in the file's order; null is `event` */
    size_t column_count;
    const char *from_device[MAX_WRITTEN_COLUMNS]; /* ends with null */
    run_totals totals;
} result_sink;

/* Chooses the columns and starts the file. The caller releases sink->writer, after a failure too.
 */
hepcl_status results_open(result_sink *sink, const run_options *options,
                          const hepcl_table_spec *spec, hepcl_error *err);

hepcl_status results_take(result_sink *sink, const batch *own, hepcl_error *err);

/* Completes the file, which has a header even if there was no event. */
hepcl_status results_finish(result_sink *sink, hepcl_error *err);

#endif
