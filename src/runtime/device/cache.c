/* Keeps the slots of the conditions cache in the order of their last use, and evicts the oldest. */
#include "runtime/device/cache.h"

#include "base/checks.h"
#include "runtime/device/identity.h"
#include "runtime/device/waiting.h"

#include <stdlib.h>

static hepcl_status events_await(conditions_cache *cache, event_list list, hepcl_error *err)
{
    for (size_t i = 0; i < list.count; i++)
        HEPCL_TRY(
            await_event(cache->driver, list.at[i], "the upload of a payload or product", err));
    return HEPCL_OK;
}

static void unlink_slot(conditions_cache *cache, cache_slot *slot)
{
    *(slot->newer ? &slot->newer->older : &cache->newest) = slot->older;
    *(slot->older ? &slot->older->newer : &cache->oldest) = slot->newer;
}

static void link_as_newest(conditions_cache *cache, cache_slot *slot)
{
    slot->newer = NULL;
    slot->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = slot;
    cache->newest = slot;
}

static void drop_payload(cache_slot *slot)
{
    if (slot->payload) slot->release_payload(slot->payload);
    slot->payload = NULL;
}

static void remove_slot(conditions_cache *cache, cache_slot *slot)
{
    unlink_slot(cache, slot);
    cache->bytes -= slot->bytes;
    events_drop(cache->driver->cl, &slot->fill);
    pool_free_block(cache->pool, slot->block);
    drop_payload(slot);
    pthread_mutex_destroy(&slot->lock);
    free(slot);
}

void cache_destroy(conditions_cache *cache)
{
    for (cache_slot *slot = cache->oldest, *newer; slot; slot = newer) {
        newer = slot->newer;
        /* The upload of a prefetch may still be reading the payload. */
        events_await(cache, slot->fill, NULL);
        remove_slot(cache, slot);
    }
    pthread_mutex_destroy(&cache->lock);
    pthread_mutex_destroy(&cache->producing);
}

void cache_refresh(conditions_cache *cache, cache_slot *slot)
{
    if (slot->state != SLOT_FILLING ||
        opencl_event_state(cache->driver->cl, slot->fill.at[slot->fill.count - 1]) > CL_COMPLETE)
        return;
    /* The fill has ended, but only a wait makes its writes certain: polling is not a point of
       synchronisation. */
    const bool whole = events_await(cache, slot->fill, NULL) == HEPCL_OK;
    if (!whole) cache->failures++;
    slot->state = whole ? SLOT_FILLED : SLOT_EMPTY;
    events_drop(cache->driver->cl, &slot->fill);
    drop_payload(slot);
}

/* Evicts the least recently used slots until the cache holds at most `bytes`. Slots that are pinned
   or still filling stay. The caller holds the cache's lock. */
static void evict_down_to(conditions_cache *cache, uint64_t bytes)
{
    for (cache_slot *slot = cache->oldest, *newer; slot && cache->bytes > bytes; slot = newer) {
        newer = slot->newer;
        if (slot->pins) continue;
        cache_refresh(cache, slot);
        if (slot->state == SLOT_FILLING) continue;
        cache->evictions += slot->state == SLOT_FILLED;
        remove_slot(cache, slot);
    }
}

hepcl_status cache_pin_slot(conditions_cache *cache, hepcl_identity identity, cache_pin *out,
                            hepcl_error *err)
{
    pthread_mutex_lock(&cache->lock);
    cache_slot *slot = cache->newest;
    while (slot && !identity_equal(slot->identity, identity)) slot = slot->older;
    if (slot) {
        unlink_slot(cache, slot);
    } else {
        slot = calloc(1, sizeof *slot);
        if (slot) slot->identity = identity;
        if (slot) pthread_mutex_init(&slot->lock, NULL);
    }
    if (slot) {
        link_as_newest(cache, slot);
        slot->pins++;
    }
    pthread_mutex_unlock(&cache->lock);
    *out = (cache_pin){.slot = slot};
    return slot ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

void cache_unpin(conditions_cache *cache, cache_pin *pin)
{
    cache_slot *slot = pin->slot;
    if (!slot) return;
    events_drop(cache->driver->cl, &pin->fill);
    pthread_mutex_lock(&cache->lock);
    if (!--slot->pins && slot->state == SLOT_EMPTY) remove_slot(cache, slot);
    evict_down_to(cache, cache->limit);
    pthread_mutex_unlock(&cache->lock);
    pin->slot = NULL;
}

void cache_charge(conditions_cache *cache, cache_slot *slot, uint64_t bytes)
{
    pthread_mutex_lock(&cache->lock);
    cache->bytes += bytes - slot->bytes;
    slot->bytes = bytes;
    evict_down_to(cache, cache->limit);
    pthread_mutex_unlock(&cache->lock);
}

void cache_evict_unpinned(conditions_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    evict_down_to(cache, 0);
    pthread_mutex_unlock(&cache->lock);
}

hepcl_status cache_verify(conditions_cache *cache, const cache_pin *pin, hepcl_error *err)
{
    if (!pin->fill.count) return HEPCL_OK;
    const hepcl_status status = events_await(cache, pin->fill, err);
    pthread_mutex_lock(&pin->slot->lock);
    cache_refresh(cache, pin->slot);
    pthread_mutex_unlock(&pin->slot->lock);
    return status;
}

static void reclaim_for_pool(void *cache)
{
    cache_evict_unpinned(cache);
}

void cache_init(conditions_cache *cache, memory_pool *pool)
{
    cache->driver = pool->driver;
    cache->pool = pool;
    pool->reclaim = reclaim_for_pool;
    pool->reclaim_data = cache;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_mutex_init(&cache->producing, NULL);
}
