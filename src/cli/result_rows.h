/* From a job's result to the columns of the output file. */
#ifndef HEPCL_CLI_RESULT_ROWS_H
#define HEPCL_CLI_RESULT_ROWS_H

#include "cli/batch.h"
#include "cli/file_columns.h"

/* An event's rows in a job's result. */
typedef struct event_result {
    const batch_event *event;
    const hepcl_table *table;
    size_t first, rows, payload_set;
} event_result;

hepcl_status write_event(hepcl_writer *writer, const file_columns *wanted,
                         const event_result *result, hepcl_error *err);

/* Gives the file its columns, in case there was no event. */
hepcl_status write_no_event(hepcl_writer *writer, const file_columns *wanted, hepcl_error *err);

#endif
