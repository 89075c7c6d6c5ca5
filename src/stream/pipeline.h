/* Runs batches on several queues, and gives them back in order. A batch that fails is run again an
   event at a time: one event may fit in memory where many did not, and else the error can name it.
 */
#ifndef HEPCL_STREAM_PIPELINE_H
#define HEPCL_STREAM_PIPELINE_H

#include "stream/batch.h"
#include "stream/load.h"

typedef struct pipeline {
    hepcl_chain *chain;
    hepcl_job_options job_options; /* but for the inputs and the key */
    const load *limits;
    bool speaks_of_options;
    /* If set, it is called with `owner` before a batch that must have the device to itself. */
    void (*await_empty_device)(void *owner);
    void *owner;

    /* The caller sets the members above, and leaves these zero. */
    hepcl_queue **queues; /* each is made when it is first needed */
    size_t next_queue;
    batch_list running;
} pipeline;

/* Whether the batch may start before another ends. */
bool pipeline_has_room(const pipeline *line, const batch *next);

/* Takes the batch over. If it cannot start, pipeline_finish deals with that in its turn. */
void pipeline_start(pipeline *line, batch *next);

/* Waits for the oldest batch, and gives it, or its first event, with the finished job. */
hepcl_status pipeline_finish(pipeline *line, batch **out, hepcl_error *err);

/* Drops the batches in flight, and keeps the queues. */
void pipeline_clear(pipeline *line);
void pipeline_close(pipeline *line);

#endif
