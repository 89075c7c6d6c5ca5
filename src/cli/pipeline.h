/* Runs batches over several queues. */
#ifndef HEPCL_CLI_PIPELINE_H
#define HEPCL_CLI_PIPELINE_H

#include "cli/batch.h"

typedef struct lane {
    hepcl_queue *queue; /* made when it is first needed */
    batch *running;
} lane;

typedef struct pipeline {
    hepcl_context *context;
    hepcl_processor *processor;
    hepcl_job_options job_options;
    load limits;
    lane *lanes; /* one for each queue */
    size_t oldest, running, rows;
} pipeline;

/* Whether the batch may start without another ending first. */
bool pipeline_has_room(const pipeline *line, const batch *own);

/* The pipeline does not own the batch. */
hepcl_status pipeline_start(pipeline *line, batch *own, hepcl_error *err);

/* Waits for the oldest batch, and gives it with its finished jobs, after a failure too. One that
   runs out of memory is run again alone, an event at a time. */
hepcl_status pipeline_finish(pipeline *line, batch **out, hepcl_error *err);

/* Runs a list of batches to the end, and leaves their finished jobs in them if `keep` is set. */
hepcl_status pipeline_run(pipeline *line, batch *first, bool keep, hepcl_error *err);

/* After the batches' jobs are released. */
void pipeline_close(pipeline *line);

#endif
