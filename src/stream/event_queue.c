/* Keeps events in their order of arrival, and finds the earliest of an identity through a map. */
#include "stream/event_queue.h"

#include "base/array.h"

#include <inttypes.h>

typedef struct queued_event {
    hepcl_event_id id;
    uint64_t place;
    void *item; /* null once it is taken */
    /* The waiting events of one identity form a ring, in which the earliest follows the latest. */
    size_t next_alike;
} queued_event;

static bool is_matched_by_place(const event_queue *queue)
{
    return queue->first_leading.number >= UNNUMBERED || queue->first_following.number >= UNNUMBERED;
}

event_identity event_queue_identity(const event_queue *queue, const hepcl_event_id *id,
                                    uint64_t place)
{
    const hepcl_event_id *leading = &queue->first_leading, *following = &queue->first_following;
    if (is_matched_by_place(queue)) return (event_identity){.number = place};
    return (event_identity){.number = id->number,
                            .run = leading->has_run && following->has_run ? id->run : 0,
                            .lumi = leading->has_lumi && following->has_lumi ? id->lumi : 0};
}

hepcl_status event_queue_add(event_queue *queue, const hepcl_event_id *id, void *item,
                             hepcl_error *err)
{
    const uint64_t place = queue->added++;
    if (!place) queue->first_following = *id;
    if (!item) return HEPCL_OK;
    uint64_t *latest = NULL;
    HEPCL_TRY(ARRAY_RESERVE(queue->events, queue->capacity, queue->count + 1, err));
    HEPCL_TRY(event_map_at(&queue->latest, event_queue_identity(queue, id, place), &latest, err));
    queued_event *event = &queue->events[queue->count];
    *event = (queued_event){*id, place, item, queue->count};
    if (*latest) {
        event->next_alike = queue->events[*latest - 1].next_alike;
        queue->events[*latest - 1].next_alike = queue->count;
    }
    *latest = ++queue->count;
    queue->waiting++;
    return HEPCL_OK;
}

/* An empty queue starts again at the front, so that events in the same order need no more room. */
static void *remove_event(event_queue *queue, queued_event *event)
{
    void *item = event->item;
    event->item = NULL;
    if (!--queue->waiting) {
        queue->count = queue->oldest = 0;
        event_map_clear(&queue->latest);
    }
    while (queue->oldest < queue->count && !queue->events[queue->oldest].item) queue->oldest++;
    return item;
}

hepcl_status event_queue_take(event_queue *queue, const hepcl_event_id *leading, uint64_t place,
                              void **item, hepcl_error *err)
{
    *item = NULL;
    if (!queue->has_leader) queue->first_leading = *leading;
    queue->has_leader = true;
    const event_identity identity = event_queue_identity(queue, leading, place);
    if (!event_map_get(&queue->latest, identity)) return HEPCL_OK;
    uint64_t *latest = NULL;
    bool is_new = false;
    HEPCL_TRY(event_set_add(&queue->taken, identity, &is_new, err));
    HEPCL_TRY(event_map_at(&queue->latest, identity, &latest, err));
    queued_event *last = &queue->events[*latest - 1], *earliest = &queue->events[last->next_alike];
    last->next_alike = earliest->next_alike;
    if (earliest == last) *latest = 0;
    queue->last_taken = earliest->id;
    *item = remove_event(queue, earliest);
    return HEPCL_OK;
}

void *event_queue_pop(event_queue *queue, hepcl_event_id *id, uint64_t *place)
{
    if (!queue->waiting) return NULL;
    /* Nothing is taken by its identity afterwards, so the rings need not be mended. */
    event_map_clear(&queue->latest);
    queued_event *event = &queue->events[queue->oldest];
    *id = event->id;
    *place = event->place;
    return remove_event(queue, event);
}

hepcl_status event_queue_check_lacking(const event_queue *queue, const hepcl_event_id *leading,
                                       uint64_t place, hepcl_error *err)
{
    const uint64_t number = leading->number < UNNUMBERED ? leading->number : place;
    if (queue->added && is_matched_by_place(queue))
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "%s cannot tell event %" PRIu64
                          " from an earlier one without a column event",
                          queue->follower_name, number);
    if (!event_set_has(&queue->taken, event_queue_identity(queue, leading, place))) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s cannot tell event %" PRIu64
                      " from an earlier one: the %s have that number more often; give each event "
                      "its own, or write HDF5, which keeps the events without rows",
                      queue->follower_name, number, queue->leader_name);
}

hepcl_status event_queue_check_empty(const event_queue *queue, hepcl_error *err)
{
    if (!queue->waiting) return HEPCL_OK;
    const queued_event *event = &queue->events[queue->oldest];
    return HEPCL_FAIL(
        err, HEPCL_E_INPUT, "%s: event %" PRIu64 " is not among the %s", queue->follower_name,
        event->id.number < UNNUMBERED ? event->id.number : event->place, queue->leader_name);
}

void event_queue_free(event_queue *queue)
{
    free(queue->events);
    event_map_clear(&queue->latest);
    event_set_clear(&queue->taken);
}
