#include "runtime/device/cache.h"

#include "base/checks.h"
#include "runtime/device/identity.h"
#include "runtime/device/queue.h"
#include "runtime/device/waiting.h"

#include <stdlib.h>

hepcl_status events_append(const opencl_api *cl, event_list *list, event_list more,
                           hepcl_error *err)
{
    if (!more.count) return HEPCL_OK;
    cl_event *all = realloc(list->at, (list->count + more.count) * sizeof(cl_event));
    if (!all) return FAIL_HOST_MEMORY(err);
    list->at = all;
    for (size_t i = 0; i < more.count; i++) {
        HEPCL_TRY(OPENCL(cl, err, RetainEvent, more.at[i]));
        all[list->count++] = more.at[i];
    }
    return HEPCL_OK;
}

void events_drop(const opencl_api *cl, event_list *list)
{
    for (size_t i = 0; i < list->count; i++) opencl_drop_event(cl, &list->at[i]);
    free(list->at);
    *list = (event_list){0};
}

static hepcl_status events_await(hepcl_context *context, event_list list, hepcl_error *err)
{
    for (size_t i = 0; i < list.count; i++)
        HEPCL_TRY(await_event(context, list.at[i], "the upload of a payload or product", err));
    return HEPCL_OK;
}

void cache_init(conditions_cache *cache)
{
    pthread_mutex_init(&cache->lock, NULL);
    pthread_mutex_init(&cache->producing, NULL);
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

static void remove_slot(hepcl_context *context, cache_slot *slot)
{
    unlink_slot(&context->cache, slot);
    context->cache.bytes -= slot->bytes;
    events_drop(context->cl, &slot->fill);
    pool_destroy(context, slot->block);
    hepcl_payload_release(slot->payload);
    pthread_mutex_destroy(&slot->lock);
    free(slot);
}

void cache_destroy(hepcl_context *context)
{
    conditions_cache *cache = &context->cache;
    for (cache_slot *slot = cache->oldest, *newer; slot; slot = newer) {
        newer = slot->newer;
        /* A prefetch may still be reading the payload. */
        events_await(context, slot->fill, NULL);
        remove_slot(context, slot);
    }
    pthread_mutex_destroy(&cache->lock);
    pthread_mutex_destroy(&cache->producing);
}

void cache_refresh(hepcl_context *context, cache_slot *slot)
{
    if (slot->state != SLOT_FILLING ||
        opencl_event_state(context->cl, slot->fill.at[slot->fill.count - 1]) > CL_COMPLETE)
        return;
    /* Polling alone is not a point of synchronisation. */
    const bool whole = events_await(context, slot->fill, NULL) == HEPCL_OK;
    if (!whole) context->cache.failures++;
    slot->state = whole ? SLOT_FILLED : SLOT_EMPTY;
    events_drop(context->cl, &slot->fill);
    hepcl_payload_release(slot->payload);
    slot->payload = NULL;
}

/* With the cache's lock. */
static void evict_down_to(hepcl_context *context, uint64_t bytes)
{
    conditions_cache *cache = &context->cache;
    for (cache_slot *slot = cache->oldest, *newer; slot && cache->bytes > bytes; slot = newer) {
        newer = slot->newer;
        if (slot->pins) continue;
        cache_refresh(context, slot);
        if (slot->state == SLOT_FILLING) continue;
        cache->evictions += slot->state == SLOT_FILLED;
        remove_slot(context, slot);
    }
}

hepcl_status cache_pin_slot(hepcl_context *context, hepcl_identity identity, cache_pin *out,
                            hepcl_error *err)
{
    conditions_cache *cache = &context->cache;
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

void cache_unpin(hepcl_context *context, cache_pin *pin)
{
    cache_slot *slot = pin->slot;
    if (!slot) return;
    events_drop(context->cl, &pin->fill);
    pthread_mutex_lock(&context->cache.lock);
    if (!--slot->pins && slot->state == SLOT_EMPTY) remove_slot(context, slot);
    evict_down_to(context, context->cache.limit);
    pthread_mutex_unlock(&context->cache.lock);
    pin->slot = NULL;
}

void cache_charge(hepcl_context *context, cache_slot *slot, uint64_t bytes)
{
    pthread_mutex_lock(&context->cache.lock);
    context->cache.bytes += bytes - slot->bytes;
    slot->bytes = bytes;
    evict_down_to(context, context->cache.limit);
    pthread_mutex_unlock(&context->cache.lock);
}

void cache_evict_unpinned(hepcl_context *context)
{
    pthread_mutex_lock(&context->cache.lock);
    evict_down_to(context, 0);
    pthread_mutex_unlock(&context->cache.lock);
}

hepcl_status cache_follow_fill(hepcl_queue *queue, cache_pin *pin, hepcl_error *err)
{
    const cache_slot *slot = pin->slot;
    if (slot->state != SLOT_FILLING) return HEPCL_OK;
    if (slot->filling_queue != queue->id) {
        HEPCL_TRY(queue_follow(queue, slot->fill.at[slot->fill.count - 1], err));
        queue->context->cache.waits++;
    }
    return events_append(queue->context->cl, &pin->fill, slot->fill, err);
}

hepcl_status cache_verify(hepcl_context *context, const cache_pin *pin, hepcl_error *err)
{
    if (!pin->fill.count) return HEPCL_OK;
    const hepcl_status status = events_await(context, pin->fill, err);
    pthread_mutex_lock(&pin->slot->lock);
    cache_refresh(context, pin->slot);
    pthread_mutex_unlock(&pin->slot->lock);
    return status;
}
