/* Events read from the input files, gathered into the tables of jobs. */
#ifndef HEPCL_CLI_BATCH_H
#define HEPCL_CLI_BATCH_H

#include "cli/calendar.h"

typedef struct batch_event {
    const char *file;
    hepcl_event_id id;
    uint64_t key; /* of its conditions */
    hepcl_identity conditions;
    hepcl_table *rows; /* as the reader gave them */
    hepcl_job *job;    /* that starts at this event; usually only the first has one */
} batch_event;

typedef struct batch {
    batch_event *events;
    size_t count;
    hepcl_table *input;
    struct batch *next;
} batch;

typedef struct batch_source {
    const run_options *options;
    hepcl_context *context;
    const hepcl_table_spec *spec;
    calendar *conditions;
    hepcl_reader *reader;
    batch_event waiting; /* read, but not for the last batch */
    size_t files_opened;
} batch_source;

/* Gives null after the last event. A batch ends early where the conditions or the width of a column
   change. */
hepcl_status batch_read(batch_source *source, batch **out, hepcl_error *err);

void batch_source_close(batch_source *source);

void batch_release_jobs(batch *own);

/* With all that follow it. */
void batch_release(batch *first);

#endif
