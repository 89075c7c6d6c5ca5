/* Gives the events of a run one by one, each with its rows in every input of the chain. */
#ifndef HEPCL_STREAM_INPUT_EVENTS_H
#define HEPCL_STREAM_INPUT_EVENTS_H

#include "stream/event_matching.h"
#include "stream/file_events.h"
#include "stream/run_conditions.h"

#include <hepcl/stream.h>

#include <string.h>

/* An event's rows in a reader's table, or in the caller's table of many events. */
typedef struct event_rows {
    hepcl_table *table;
    size_t first, count;
    const char *file; /* null for a table in memory */
} event_rows;

typedef struct stream_event {
    hepcl_event_id id;
    uint64_t place; /* in the whole input */
    conditions_place conditions;
    event_rows inputs[HEPCL_MAX_CHAIN_INPUTS]; /* with a reference to each table */
} stream_event;

/* The copy has references of its own. */
stream_event stream_event_copy(const stream_event *event);
void stream_event_release(stream_event *event);

/* A value of the reader's column row_name or row_line, or `row` itself if `column` is null. */
static inline uint64_t row_label(const hepcl_column *column, const event_rows *rows, size_t row)
{
    uint64_t label = row;
    if (column)
        memcpy(&label, (const char *)column->data + (rows->first + row) * column->stride,
               sizeof label);
    return label;
}

typedef struct further_input {
    event_matcher *matcher; /* for files */
    event_queue queue;      /* for a table; its items are the table's offsets */
} further_input;

typedef struct input_events {
    hepcl_stream_input inputs[HEPCL_MAX_CHAIN_INPUTS]; /* in the chain's order */
    size_t input_count;
    event_source files;                     /* of the first input, if it has files */
    const event_supplier *const *suppliers; /* null, or for each input its own or null */
    shard shard;
    run_conditions *conditions;
    run_listener *listener;

    /* The caller sets the members above, and leaves these zero. */
    further_input further[HEPCL_MAX_CHAIN_INPUTS];
    uint64_t leading_events; /* so far */
    bool has_ended;
} input_events;

/* Close them after a failure too. */
hepcl_status input_events_open(input_events *events, hepcl_error *err);
void input_events_close(input_events *events);

/* Leaves the first input's table null after the last event. */
hepcl_status input_events_next(input_events *events, stream_event *out, hepcl_error *err);

#endif
