/* The per-context cache of conditions: uploaded payloads and derived products, each made once. */
#ifndef HEPCL_RUNTIME_CACHE_H
#define HEPCL_RUNTIME_CACHE_H

#include "runtime/device/event_list.h"
#include "runtime/device/pool.h"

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
    void (*release_payload)(hepcl_payload *payload); /* since payloads belong to a higher layer */
    event_list fill; /* all must succeed; the last ends after the others */
    uint64_t filling_queue;
} cache_slot;

typedef struct conditions_cache {
    driver_context *driver;
    memory_pool *pool;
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

/* The cache must be all zeros before. It takes its blocks from the pool, and gives up those that
   are not pinned when the pool runs out of memory. */
void cache_init(conditions_cache *cache, memory_pool *pool);
void cache_destroy(conditions_cache *cache);

/* Finds the slot or adds an empty one, and makes it the most recently used. */
hepcl_status cache_pin_slot(conditions_cache *cache, hepcl_identity identity, cache_pin *out,
                            hepcl_error *err);
void cache_unpin(conditions_cache *cache, cache_pin *pin);

/* Counts what a pinned slot is about to hold, and evicts others if that is past the limit. */
void cache_charge(conditions_cache *cache, cache_slot *slot, uint64_t bytes);

/* Frees all that is not pinned. */
void cache_evict_unpinned(conditions_cache *cache);

/* With the slot's lock. Notes the end of its fill; one that failed leaves it empty. */
void cache_refresh(conditions_cache *cache, cache_slot *slot);

/* Once the commands that used the pin have ended: did they get the whole block? */
hepcl_status cache_verify(conditions_cache *cache, const cache_pin *pin, hepcl_error *err);

#endif
