/* The rules by which the events of one input, the follower, are paired with those of a leading one.
   The queue holds the follower's events that have been read and not yet asked for.

   Two events match if their numbers do, and their runs and luminosity blocks if both inputs have
   those. If either input has no numbers, events match by their places. Events that repeat a number
   are paired in their order. */
#ifndef HEPCL_STREAM_EVENT_QUEUE_H
#define HEPCL_STREAM_EVENT_QUEUE_H

#include "model/event_identity.h"

#include <hepcl/io.h>

/* A reader that is given this as its `event` counts from here if the file has no numbers. */
#define UNNUMBERED (UINT64_MAX - UINT32_MAX)

/* It starts as zeros but for the two names. */
typedef struct event_queue {
    const char *follower_name; /* for messages: a path, or words such as "the seeds" */
    const char *leader_name;   /* a plural such as "hits" */

    hepcl_event_id first_leading, first_following; /* they tell which ids both inputs have */
    hepcl_event_id last_taken;
    bool has_leader;
    uint64_t added;
    struct queued_event *events; /* in the follower's order */
    size_t count, capacity, oldest, waiting;
    event_map latest; /* for each identity that waits, the place in `events` of its last, plus 1 */
    event_set taken;
} event_queue;

/* What an event of either input is matched by. `place` counts that input's events from 0. */
event_identity event_queue_identity(const event_queue *queue, const hepcl_event_id *id,
                                    uint64_t place);

/* Removes the event that matches a leading one, and gives its item; null if none is waiting. Call
   it before the first event_queue_add, since it tells the queue which ids the leader has. */
hepcl_status event_queue_take(event_queue *queue, const hepcl_event_id *leading, uint64_t place,
                              void **item, hepcl_error *err);

/* Appends the follower's next event. The item is the caller's; a null one only uses up a place. */
hepcl_status event_queue_add(event_queue *queue, const hepcl_event_id *id, void *item,
                             hepcl_error *err);

/* Removes the event that has waited longest, and returns its item; null if none waits. */
void *event_queue_pop(event_queue *queue, hepcl_event_id *id, uint64_t *place);

/* For a leading event that the follower lacks. That means an event without rows, unless the rows
   of an earlier event could as well have been this one's, which is an error. */
hepcl_status event_queue_check_lacking(const event_queue *queue, const hepcl_event_id *leading,
                                       uint64_t place, hepcl_error *err);

/* After the leader's last event. Fails with the number of an event that still waits. */
hepcl_status event_queue_check_empty(const event_queue *queue, hepcl_error *err);

/* Frees the queue's memory, but not the items. */
void event_queue_free(event_queue *queue);

#endif
