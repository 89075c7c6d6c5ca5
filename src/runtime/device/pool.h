/* Device and pinned host blocks, kept for reuse. */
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
    uint64_t queue; /* of an idle block: the queue that may still be using it, or ANY_QUEUE */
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

/* Zero means the default. */
void pool_set_limits(memory_pool *pool, uint64_t device_bytes, uint64_t pinned_bytes);

/* A block for commands on the given queue. */
hepcl_status pool_take_device(memory_pool *pool, uint64_t queue, uint64_t size, hepcl_buffer **out,
                              hepcl_error *err);

/* A new device block for a long life, which must not tie up a larger idle one. */
hepcl_status pool_make_device(memory_pool *pool, uint64_t size, hepcl_buffer **out,
                              hepcl_error *err);

/* Pinned while the limit allows and context is not null; aligned to 128 bytes. */
hepcl_status pool_take_host(memory_pool *pool, uint64_t size, hepcl_buffer **out, hepcl_error *err);

/* Returns a chain of blocks. `queue` may take them at once and others after pool_queue_is_idle.
   Blocks that no command uses go back with ANY_QUEUE; host blocks must. */
void pool_give(memory_pool *pool, hepcl_buffer *chain, uint64_t queue);

/* Frees a block that no command uses, for good. Accepts null. */
void pool_free_block(memory_pool *pool, hepcl_buffer *block);

void pool_queue_is_idle(memory_pool *pool, uint64_t queue);

/* Frees the blocks that nobody uses. */
void pool_drop_idle(memory_pool *pool);

#endif
