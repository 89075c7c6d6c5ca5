/* Turns finished jobs into rows of the output file, warnings and totals. */
#ifndef HEPCL_CLI_RESULTS_H
#define HEPCL_CLI_RESULTS_H

#include "cli/batch.h"
#include "cli/file_columns.h"
#include "stream/outcome.h"

enum { MAX_COUNTERS = 16, MAX_RECORDS = 32 };

/* Payloads that events were processed with. The conditions keep them alive. */
typedef struct payload_set {
    hepcl_identity identity;
    uint64_t events;
    const char *records[MAX_RECORDS]; /* null past the last */
    hepcl_payload *payloads[MAX_RECORDS];
} payload_set;

typedef struct run_totals {
    uint64_t events, input_rows, output_rows, bad_rows;
    uint64_t counters[MAX_COUNTERS];
    payload_set *sets; /* in the order of their first use */
    size_t set_count;
} run_totals;

typedef struct result_sink {
    const run_options *options;
    const calendar *conditions;
    hit_survey survey;
    hepcl_writer *writer;
    file_columns columns;
    run_totals totals;
    workers *crew;
    task writing;
    batch *written; /* by that task; null if there is none */
} result_sink;

/* Chooses the columns and starts the file. Call results_close after a failure too. */
hepcl_status results_open(result_sink *sink, const calendar *conditions, hepcl_processor *processor,
                          const event_source *events, const hepcl_event_id *first, uint32_t threads,
                          hepcl_error *err);
void results_close(result_sink *sink);

/* Waits for the batch before, releases this one's jobs and has a worker write it. */
hepcl_status results_take(result_sink *sink, batch *own, hepcl_error *err);

/* Waits until all batches are written, and releases their results. */
hepcl_status results_flush(result_sink *sink, hepcl_error *err);

/* After the last batch: sums up the bad rows, and says why there are no seeds, if so. */
hepcl_status results_review(const result_sink *sink, hepcl_error *err);

/* Completes the file, which has a header even if there was no event. */
hepcl_status results_finish(result_sink *sink, hepcl_error *err);

#endif
