/* The per-context cache of conditions: uploaded payloads and derived products, each made once. */
#ifndef HEPCL_RUNTIME_CACHE_H
#define HEPCL_RUNTIME_CACHE_H

#include "runtime/device/pool.h"

typedef struct event_list {
    cl_event *at;
    size_t count;
} event_list;

typedef enum slot_state { SLOT_EMPTY, SLOT_FILLING, SLOT_FILLED } slot_state;

typedef struct cache_slot {
    hepcl_identity identity;
    size_t pins;
    uint64_t bytes;
    struct cache_slot *newer, *older;

    pthread_mutex_t lock; /* of the fields below; only a thread with a pin takes it */
    slot_state state;
    hepcl_buffer *block;
    /* With a block, the source of the transfer while it lasts; without, a product on the host. */
    hepcl_payload *payload;
    event_list fill; /* all must succeed; the last ends after the others */
    uint64_t filling_queue;
} cache_slot;

typedef struct conditions_cache {
    pthread_mutex_t lock; /* of the list, the pins and the bytes; never held during a fill */
    /* Held while a product is made. Producers may nest, and with one lock they cannot deadlock. */
    pthread_mutex_t producing;
    cache_slot *newest, *oldest;
    uint64_t limit;
    atomic_uint_least64_t bytes, uploads, upload_bytes, upload_hits, products, product_hits;
    atomic_uint_least64_t waits, failures, evictions;
} conditions_cache;

/* Keeps a slot from being evicted. */
typedef struct cache_pin {
    cache_slot *slot;
    event_list fill;   /* empty if the slot was filled already */
    bool started_fill; /* of an upload */
} cache_pin;

void cache_init(conditions_cache *cache);
void cache_destroy(hepcl_context *context);

/* Finds the slot or adds an empty one, and makes it the most recently used. */
hepcl_status cache_pin_slot(hepcl_context *context, hepcl_identity identity, cache_pin *out,
                            hepcl_error *err);
void cache_unpin(hepcl_context *context, cache_pin *pin);

/* Counts what a pinned slot is about to hold, and evicts others if that is past the limit. */
void cache_charge(hepcl_context *context, cache_slot *slot, uint64_t bytes);

/* Frees all that is not pinned. */
void cache_evict_unpinned(hepcl_context *context);

/* With the slot's lock. Notes the end of its fill; one that failed leaves it empty. */
void cache_refresh(hepcl_context *context, cache_slot *slot);

/* With the slot's lock. Commands that are put on the queue after this see the whole block. */
hepcl_status cache_follow_fill(hepcl_queue *queue, cache_pin *pin, hepcl_error *err);

/* Once the commands that used the pin have ended: did they get the whole block? */
hepcl_status cache_verify(hepcl_context *context, const cache_pin *pin, hepcl_error *err);

/* Adds references of its own to the events. */
hepcl_status events_append(const opencl_api *cl, event_list *list, event_list more,
                           hepcl_error *err);
void events_drop(const opencl_api *cl, event_list *list);

/* uploads.c */

/* Pins the device copy of a payload and orders the queue behind its upload. The host does not
   wait. Call cache_unpin after a failure too. */
hepcl_status upload_acquire(hepcl_queue *queue, hepcl_payload *payload, cache_pin *out,
                            hepcl_error *err);

#endif
