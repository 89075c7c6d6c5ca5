/* A context's pool of device blocks and pinned host blocks, which lets a warm job run without
   allocating. */
#ifndef HEPCL_RUNTIME_POOL_H
#define HEPCL_RUNTIME_POOL_H

#include "runtime/device/driver_context.h"

#include <hepcl/algorithm.h>

#include <pthread.h>
#include <stdatomic.h>

/* A device block has a handle, an ordinary host block an address, and a pinned one both. */
struct hepcl_buffer {
    cl_mem handle;
    void *address;
    uint64_t capacity;
    uint64_t size;  /* what its present user asked for */
    uint64_t queue; /* for an idle block, the queue that may still be using it, or ANY_QUEUE */
    hepcl_buffer *next;
};

enum { ANY_QUEUE = 0 };

typedef struct block_store {
    hepcl_buffer *idle;
    uint64_t limit;
    atomic_uint_least64_t bytes, peak;
} block_store;

typedef struct memory_pool {
    driver_context *driver;
    pthread_mutex_t lock;
    block_store device, pinned;
    /* Called when device memory runs out, so that the conditions cache frees what it can spare. */
    void (*reclaim)(void *data);
    void *reclaim_data;
} memory_pool;

/* The pool must be all zeros before. */
void pool_init(memory_pool *pool, driver_context *driver);

/* Every block must have been given back, and no queue may be busy. */
void pool_destroy(memory_pool *pool);

/* A limit of zero means the default of hepcl_context_options. */
void pool_set_limits(memory_pool *pool, uint64_t device_bytes, uint64_t pinned_bytes);

/* Takes a device block for commands on the queue with this id. */
hepcl_status pool_take_device(memory_pool *pool, uint64_t queue, uint64_t size, hepcl_buffer **out,
                              hepcl_error *err);

/* Allocates a new device block for a long life, which should not tie up an idle block that is
   larger than it needs. */
hepcl_status pool_make_device(memory_pool *pool, uint64_t size, hepcl_buffer **out,
                              hepcl_error *err);

/* Takes a host block that is aligned to 128 bytes. It is pinned while the limit allows, and
   ordinary memory past the limit or if the pool is null. */
hepcl_status pool_take_host(memory_pool *pool, uint64_t size, hepcl_buffer **out, hepcl_error *err);

/* Gives back a list of blocks that `next` links. The queue with this id, whose commands may still
   be using them, can take them again at once; other queues can after pool_queue_is_idle. Pass
   ANY_QUEUE for blocks that no command uses, and always for host blocks. */
void pool_give(memory_pool *pool, hepcl_buffer *blocks, uint64_t queue);

/* Frees a block that no command uses, for good. Accepts null. */
void pool_free_block(memory_pool *pool, hepcl_buffer *block);

/* Offers to all queues the blocks that were given back for this one, whose commands have all
   ended. */
void pool_queue_is_idle(memory_pool *pool, uint64_t queue);

/* Frees the idle blocks, but for those that a queue may still be using. */
void pool_drop_idle(memory_pool *pool);

#endif
