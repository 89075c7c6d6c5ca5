/* A hash table of events with linear probing, and the set and the counter of series on top of it.
 */
#include "model/event_identity.h"

#include "base/checks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <stdlib.h>

typedef struct event_slot {
    event_identity event;
    uint64_t word;
    bool is_taken;
} event_slot;

/* The slot that has the event, or the free one where it would go. */
static event_slot *slot_for(const event_map *map, const event_identity *event)
{
    size_t place = XXH3_64bits(event, sizeof *event) & (map->capacity - 1);
    while (map->slots[place].is_taken && !is_same_event(&map->slots[place].event, event))
        place = (place + 1) & (map->capacity - 1);
    return &map->slots[place];
}

static hepcl_status grow(event_map *map, hepcl_error *err)
{
    event_map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 8};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].is_taken) *slot_for(&larger, &map->slots[i].event) = map->slots[i];
    free(map->slots);
    *map = larger;
    return HEPCL_OK;
}

hepcl_status event_map_at(event_map *map, event_identity event, uint64_t **word, hepcl_error *err)
{
    if (4 * map->count >= 3 * map->capacity) HEPCL_TRY(grow(map, err));
    event_slot *slot = slot_for(map, &event);
    if (!slot->is_taken) {
        *slot = (event_slot){event, 0, true};
        map->count++;
    }
    *word = &slot->word;
    return HEPCL_OK;
}

uint64_t event_map_get(const event_map *map, event_identity event)
{
    return map->count ? slot_for(map, &event)->word : 0;
}

void event_map_clear(event_map *map)
{
    free(map->slots);
    *map = (event_map){0};
}

/* How many events after the set's first one this is; UINT64_MAX if of another run or block. */
static uint64_t distance_from_first(const event_set *set, event_identity event)
{
    const uint64_t distance = event.number - set->first.number;
    event.number = set->first.number;
    return is_same_event(&event, &set->first) ? distance : UINT64_MAX;
}

bool event_set_has(const event_set *set, event_identity event)
{
    event_identity block = event;
    block.number /= 64;
    return distance_from_first(set, event) < set->consecutive ||
           event_map_get(&set->blocks, block) >> event.number % 64 & 1;
}

hepcl_status event_set_add(event_set *set, event_identity event, bool *is_new, hepcl_error *err)
{
    if (!set->consecutive) set->first = event;
    *is_new = !event_set_has(set, event);
    if (!*is_new) return HEPCL_OK;
    if (distance_from_first(set, event) == set->consecutive) {
        set->consecutive++;
        return HEPCL_OK;
    }
    event_identity block = event;
    block.number /= 64;
    uint64_t *bits = NULL;
    HEPCL_TRY(event_map_at(&set->blocks, block, &bits, err));
    *bits |= UINT64_C(1) << event.number % 64;
    return HEPCL_OK;
}

void event_set_clear(event_set *set)
{
    event_map_clear(&set->blocks);
    set->consecutive = 0;
}

hepcl_status series_assign(series_counter *counter, event_identity *event, hepcl_error *err)
{
    bool is_new = false;
    event->series = 0;
    HEPCL_TRY(event_set_add(&counter->seen, *event, &is_new, err));
    if (!is_new) {
        counter->series++;
        event_set_clear(&counter->seen);
        HEPCL_TRY(event_set_add(&counter->seen, *event, &is_new, err));
    }
    event->series = counter->series;
    return HEPCL_OK;
}
