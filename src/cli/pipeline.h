/* Runs batches over several queues. */
#ifndef HEPCL_CLI_PIPELINE_H
#define HEPCL_CLI_PIPELINE_H

#include "cli/batch.h"

typedef struct pipeline {
    hepcl_processor *processor;
    hepcl_queue **queues;
    size_t queue_count;
    hepcl_job_options job_options;
} pipeline;

/* Runs a list of batches to the end, and leaves their finished jobs in them if `keep` is set.
   A batch that runs out of memory is run again alone, an event at a time. */
hepcl_status pipeline_run(const pipeline *line, batch *first, bool keep, hepcl_error *err);

#endif
