/* Joins the events of a run into batches, and has workers pack a few of them ahead. */
#ifndef HEPCL_STREAM_BATCH_SOURCE_H
#define HEPCL_STREAM_BATCH_SOURCE_H

#include "stream/batch.h"
#include "stream/load.h"

typedef struct batch_source {
    input_events events;
    const load *limits;

    /* The caller sets the members above, and leaves these zero. */
    stream_event waiting; /* has been read, and is in no batch yet */
    batch_list ahead;
    size_t most_events;  /* that a batch has had */
    hepcl_error failure; /* of the reading, which is reported after the batches before it */
} batch_source;

/* Before the first batch: the id of its first event, or zeros if there is none. */
hepcl_status batch_source_peek(batch_source *source, hepcl_event_id *first, hepcl_error *err);

/* Gives null after the last batch. The batch may still be being packed. */
hepcl_status batch_source_next(batch_source *source, batch **out, hepcl_error *err);

void batch_source_close(batch_source *source);

#endif
