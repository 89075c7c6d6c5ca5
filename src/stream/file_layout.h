/* The columns of an output's file, and how an event's rows of a result become them. */
#ifndef HEPCL_STREAM_FILE_LAYOUT_H
#define HEPCL_STREAM_FILE_LAYOUT_H

#include "stream/results.h"

typedef enum column_source {
    FROM_RESULT,
    FROM_EVENT_ID, /* the event's number, run or block, which the writer fills in */
    FROM_PLACE,    /* the event's place in the whole input */
    FROM_NOTHING   /* zeros, for a column that is there for its name */
} column_source;

typedef struct file_column {
    char name[96];
    column_source source;
    const char *result_column;
    size_t index;             /* among the values in a row of that */
    const char *count_column; /* if it is a list; else null */
} file_column;

typedef struct file_layout {
    file_column columns[HEPCL_MAX_COLUMNS];
    size_t count;
} file_layout;

/* By default a file has event, the required columns, and run and lumi if its first event does. */
hepcl_status file_layout_create(const output_plan *plan, const hepcl_event_id *first,
                                file_layout *out, hepcl_error *err);

/* Refuses chosen columns with which the files of shards could not be merged. */
hepcl_status file_layout_check_mergeable(const file_layout *layout, hepcl_error *err);

/* Appends the columns by which hepcl convert merges the files of shards. */
hepcl_status file_layout_mark_shard(file_layout *layout, shard which, uint64_t job_hash,
                                    hepcl_error *err);

/* Writes all events of one table of complete results. Without any event, it still gives the file
   its columns. */
hepcl_status file_layout_write(const file_layout *layout, const hepcl_results *results,
                               size_t table, hepcl_writer *writer, hepcl_error *err);

#endif
