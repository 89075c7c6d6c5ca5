/* What tells one event from another, and the memory of those that have gone by. */
#ifndef HEPCL_MODEL_EVENT_IDENTITY_H
#define HEPCL_MODEL_EVENT_IDENTITY_H

#include <hepcl/status.h>

/* Files may repeat each other's numbers. So a sequence of events is cut into series, from 0: the
   next begins with an event whose number, run and block the present one has had already. */
typedef struct event_identity {
    uint64_t number, run, lumi, series;
} event_identity;

static inline bool is_same_event(const event_identity *a, const event_identity *b)
{
    return a->number == b->number && a->run == b->run && a->lumi == b->lumi &&
           a->series == b->series;
}

/* A hash table from events to words. It starts zeroed. */
typedef struct event_map {
    struct event_slot *slots;
    size_t count, capacity;
} event_map;

/* The event's word, which is 0 if the event is new. It is valid until the next call. */
hepcl_status event_map_at(event_map *map, event_identity event, uint64_t **word, hepcl_error *err);
/* 0 for an event that it lacks. */
uint64_t event_map_get(const event_map *map, event_identity event);
/* Leaves it empty. */
void event_map_clear(event_map *map);

/* It starts zeroed. Events that are numbered one after another from the first take no memory, and
   others a bit each in blocks of 64 numbers. */
typedef struct event_set {
    event_identity first;
    uint64_t consecutive;
    event_map blocks;
} event_set;

hepcl_status event_set_add(event_set *set, event_identity event, bool *is_new, hepcl_error *err);
bool event_set_has(const event_set *set, event_identity event);
void event_set_clear(event_set *set);

/* It starts zeroed. Clear `seen` at the end. */
typedef struct series_counter {
    event_set seen;
    uint64_t series;
} series_counter;

/* Sets the series of the event that comes next. */
hepcl_status series_assign(series_counter *counter, event_identity *event, hepcl_error *err);

#endif
