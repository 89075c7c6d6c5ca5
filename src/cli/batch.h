/* Events read from the input files, gathered into the tables of jobs. */
#ifndef HEPCL_CLI_BATCH_H
#define HEPCL_CLI_BATCH_H

#include "cli/run_options.h"

typedef struct batch_event {
    const char *file;
    uint64_t number;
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
    hepcl_reader *reader;
    size_t files_opened;
} batch_source;

/* Gives null after the last event. */
hepcl_status batch_read(batch_source *source, batch **out, hepcl_error *err);

void batch_release_jobs(batch *own);

/* With all that follow it. */
void batch_release(batch *first);

#endif
