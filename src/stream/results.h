/* The results of some events, as the caller of a stream gets them. Their tables are views, mostly
   of the jobs' own memory. A column that differs from what the device gave is filled in only when
   the results are completed, so that a worker can do that, or nobody if the column is never read.
 */
#ifndef HEPCL_STREAM_RESULTS_H
#define HEPCL_STREAM_RESULTS_H

#include "stream/batch.h"
#include "stream/output_plan.h"
#include "stream/spare_memory.h"

typedef struct result_table {
    hepcl_table *view;
    hepcl_table *from_job;               /* null for gathered results */
    void *buffers[MOST_PLANNED_COLUMNS]; /* of the columns that do not lie in the job's table */
    memory_block gathered[MOST_PLANNED_COLUMNS]; /* the columns of gathered results */
    planned_column columns[MOST_PLANNED_COLUMNS];
    bool is_pending[MOST_PLANNED_COLUMNS];
} result_table;

struct hepcl_results {
    hepcl_event_id *ids;
    uint64_t *places; /* of the events in the whole input */
    size_t event_count;
    stream_event *events; /* whose rows have the names; null once all columns are complete */
    size_t interval, payload_set;
    uint64_t *counters; /* all of the stream's, over these events */
    struct hepcl_results *next;
    size_t table_count;
    result_table tables[];
};

/* Zeroed, with room for the events' ids and places and for the counters. */
hepcl_status results_allocate(size_t tables, size_t events, size_t counters, hepcl_results **out,
                              hepcl_error *err);

/* Fills allocated results from a batch whose job has succeeded. */
hepcl_status results_take_batch(hepcl_results *results, const batch *ended,
                                const output_plan *plans, hepcl_error *err);

/* These three need the tables of the run's inputs, if those give their rows names. */
void results_complete_column(hepcl_results *results, size_t table, size_t column);
void results_complete(hepcl_results *results, workers *pool);
/* Writes the complete columns into those of gathered results, from a row of each table on. The part
   is then good only for its release. */
void results_copy_into(hepcl_results *part, const hepcl_results *whole, const uint32_t *first_rows,
                       workers *pool);

#endif
