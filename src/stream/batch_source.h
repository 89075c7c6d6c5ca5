/* Joins the events of a run into batches, and has workers pack a few of them ahead. */
#ifndef HEPCL_STREAM_BATCH_SOURCE_H
#define HEPCL_STREAM_BATCH_SOURCE_H

#include "stream/batch.h"
#include "stream/load.h"

/* A doubt of the reading waits for its event's turn, so that the order of warnings and errors does
   not depend on how far the reading is ahead of the devices. */
typedef struct held_doubt {
    struct held_doubt *next;
    uint64_t events_before;
    char text[];
} held_doubt;

typedef struct batch_source {
    input_events events;
    const load *limits;
    bool leaves_packing; /* since it is not yet known which device a batch is for */
    run_listener *listener;

    /* The caller sets the members above but for the events' listener, and leaves these zero. */
    run_listener holder; /* the events' listener */
    held_doubt *first_doubt, *last_doubt;
    bool is_reading_ahead;
    uint64_t batched_events;
    stream_event waiting; /* has been read, and is in no batch yet */
    batch_list ahead;
    size_t most_events;  /* that a batch has had */
    hepcl_error failure; /* of the reading, which is reported after the batches before it */
} batch_source;

/* Close it after a failure too. */
hepcl_status batch_source_open(batch_source *source, hepcl_error *err);

/* Passes on the doubts about so many of the run's first events. Fails as listener_check does. */
hepcl_status batch_source_tell_doubts(batch_source *source, uint64_t events, hepcl_error *err);

/* Before the first batch: the id of its first event, or zeros if there is none. */
hepcl_status batch_source_peek(batch_source *source, hepcl_event_id *first, hepcl_error *err);

/* Gives null after the last batch. The batch may still be being packed. */
hepcl_status batch_source_next(batch_source *source, batch **out, hepcl_error *err);

void batch_source_close(batch_source *source);

#endif
