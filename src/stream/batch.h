/* A batch is the events that share one job, and the tables that the job takes. */
#ifndef HEPCL_STREAM_BATCH_H
#define HEPCL_STREAM_BATCH_H

#include "stream/input_events.h"

typedef struct batch {
    const hepcl_chain *chain;
    workers *workers;
    stream_event *events;
    size_t count, capacity;
    size_t rows; /* of all inputs together */

    task packing; /* copies the events into `inputs` */
    hepcl_table *inputs[HEPCL_MAX_CHAIN_INPUTS];

    struct team_member *member; /* its device, once that is chosen among several */

    /* The pipeline's. */
    hepcl_chain_job *job;
    hepcl_error refusal; /* why it got no job; reported when the batches before it have ended */
    bool is_last_try;    /* it is one event of a batch that failed */
    struct batch *next;
} batch;

typedef struct batch_list {
    batch *first, *last;
    size_t count, rows;
} batch_list;

/* Without events. Its packing is not yet queued. */
hepcl_status batch_create(const hepcl_chain *chain, workers *pool, batch **out, hepcl_error *err);
/* Takes over the event's references, and leaves it zero. */
hepcl_status batch_append(batch *target, stream_event *event, hepcl_error *err);
void batch_release_job(batch *target);
void batch_release(batch *target);

size_t rows_of_event(const stream_event *event);

void batch_list_append(batch_list *list, batch *added);
/* Null if the list is empty. */
batch *batch_list_pop(batch_list *list);
void batch_list_clear(batch_list *list);

/* packing.c: the work of the task of that name, whose data is the batch. */
hepcl_status batch_pack(void *data, hepcl_error *err);

/* A view of row_count rows of a table, from the first of an event on. */
hepcl_status view_of_rows(const event_rows *rows, size_t row_count, hepcl_table **out,
                          hepcl_error *err);

#endif
