/* Events read from the input files, gathered into the tables of jobs. */
#ifndef HEPCL_CLI_BATCH_H
#define HEPCL_CLI_BATCH_H

#include "cli/calendar.h"
#include "cli/cli.h"
#include "stream/file_events.h"
#include "stream/load.h"

typedef struct batch_event {
    const char *file;
    hepcl_event_id id;
    uint64_t place; /* in the whole input */
    uint64_t key;   /* of its conditions */
    hepcl_identity conditions;
    hepcl_table *rows;   /* as the reader gave them */
    hepcl_job *job;      /* that starts at this event; usually only the first has one */
    hepcl_table *result; /* of that job */
    size_t payload_set;
} batch_event;

typedef struct batch {
    const struct batch_source *source;
    batch_event *events;
    size_t count, rows;
    task joining; /* makes the input */
    hepcl_table *input;
    struct batch *next;
} batch;

typedef struct batch_source {
    event_source events;
    hepcl_context *context;
    calendar *conditions;
    load limits;
    batch_event waiting; /* read, but not for the last batch */
    batch *first_ahead, *last_ahead;
    size_t batches_ahead, rows_ahead, most_events;
    hepcl_error failure; /* of the reading, which comes up after the batches before it */
} batch_source;

/* Before the first batch: the id of its first event, or zeros if there is none. */
hepcl_status batch_source_peek(batch_source *source, hepcl_event_id *first, hepcl_error *err);

/* Gives null after the last event. A batch ends early where the conditions or the width of a column
   change. */
hepcl_status batch_read(batch_source *source, batch **out, hepcl_error *err);

void batch_source_close(batch_source *source);

void batch_release_jobs(batch *own);
void batch_release_results(batch *own);

/* With all that follow it. */
void batch_release(batch *first);

#endif
