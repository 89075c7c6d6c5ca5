/* A context's cache of conditions: uploaded payloads and derived products, each made once. A slot
   holds one of them. It is filled by an upload or by a producer, and a job pins it for as long as
   it uses it. */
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

    pthread_mutex_t lock; /* guards the fields below; only a thread with a pin takes it */
    slot_state state;
    hepcl_buffer *block;
    /* In a slot with a block, this is the source of the upload, kept until that ends. In a slot
       without one, it is a product that was made on the host. */
    hepcl_payload *payload;
    void (*release_payload)(hepcl_payload *payload); /* since payloads belong to a higher layer */
    event_list fill; /* the commands that fill the block; the last one ends after the others */
    uint64_t filling_queue;
} cache_slot;

typedef struct conditions_cache {
    driver_context *driver;
    memory_pool *pool;
    pthread_mutex_t lock; /* guards the list, the pins and the bytes; never held during a fill */
    /* This lock is held while any product is made. A producer may derive other products, and with a
       single lock two threads cannot deadlock over them. */
    pthread_mutex_t producing;
    cache_slot *newest, *oldest;
    uint64_t limit;
    atomic_uint_least64_t bytes, uploads, upload_bytes, upload_hits, products, product_hits;
    atomic_uint_least64_t waits, failures, evictions;
} conditions_cache;

/* A claim on a slot, which keeps it from being evicted. */
typedef struct cache_pin {
    cache_slot *slot;
    event_list fill;   /* what this user depends on; empty if the slot was filled already */
    bool started_fill; /* set if this user started the upload */
} cache_pin;

/* The cache must be all zeros before. It takes its blocks from the pool, and gives up those that
   are not pinned when the pool runs out of memory. */
void cache_init(conditions_cache *cache, memory_pool *pool);
void cache_destroy(conditions_cache *cache);

/* Pins the slot with this identity, after adding an empty one if there is none, and makes it the
   most recently used. */
hepcl_status cache_pin_slot(conditions_cache *cache, hepcl_identity identity, cache_pin *out,
                            hepcl_error *err);
void cache_unpin(conditions_cache *cache, cache_pin *pin);

/* Counts the bytes that a pinned slot is about to hold, and evicts other slots if the cache is then
   past its limit. */
void cache_charge(conditions_cache *cache, cache_slot *slot, uint64_t bytes);

/* Evicts every slot that is neither pinned nor filling. */
void cache_evict_unpinned(conditions_cache *cache);

/* Updates a slot whose fill has ended: it becomes filled, or empty if the fill failed. The caller
   holds the slot's lock. */
void cache_refresh(conditions_cache *cache, cache_slot *slot);

/* Fails if the fill that the pin depended on has failed. Call it once the commands that read the
   slot's block have ended. */
hepcl_status cache_verify(conditions_cache *cache, const cache_pin *pin, hepcl_error *err);

#endif
