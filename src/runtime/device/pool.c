/* Allocates device and host blocks within their limits, and keeps idle ones for reuse. */
#include "runtime/device/pool.h"

#include "base/checks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { HOST_ALIGNMENT = 128, LEAST_BLOCK = 512 };
#define DEFAULT_PINNED_BYTES (UINT64_C(1) << 30)

void pool_init(memory_pool *pool, driver_context *driver)
{
    pool->driver = driver;
    pthread_mutex_init(&pool->lock, NULL);
}

void pool_destroy(memory_pool *pool)
{
    pool_drop_idle(pool);
    pthread_mutex_destroy(&pool->lock);
}

void pool_set_limits(memory_pool *pool, uint64_t device_bytes, uint64_t pinned_bytes)
{
    uint64_t available = pool->driver->device.about.memory_bytes;
    /* A CPU driver reports the machine's memory, whatever the process may use. */
    struct rlimit space, data;
    if (pool->driver->device.about.is_cpu && !getrlimit(RLIMIT_AS, &space) &&
        !getrlimit(RLIMIT_DATA, &data)) {
        const uint64_t allowed = space.rlim_cur < data.rlim_cur ? space.rlim_cur : data.rlim_cur;
        if (allowed / 2 < available) available = allowed / 2;
    }
    pool->device.limit = device_bytes ? device_bytes : available;
    pool->pinned.limit = pinned_bytes ? pinned_bytes : DEFAULT_PINNED_BYTES;
}

/* Rounds a size up by at most a quarter, so that a slightly larger event fits the same block. */
static uint64_t rounded_up(uint64_t size)
{
    uint64_t step = LEAST_BLOCK;
    while (step <= size / 8) step *= 2;
    return size ? (size + step - 1) / step * step : step;
}

static block_store *store_of(memory_pool *pool, const hepcl_buffer *block)
{
    return block->address ? &pool->pinned : &pool->device;
}

void pool_free_block(memory_pool *pool, hepcl_buffer *block)
{
    if (!block) return;
    if (block->handle) {
        if (block->address) {
            pool->driver->cl->EnqueueUnmapMemObject(pool->driver->service, block->handle,
                                                    block->address, 0, NULL, NULL);
            pool->driver->cl->Finish(pool->driver->service);
        }
        pool->driver->cl->ReleaseMemObject(block->handle);
        store_of(pool, block)->bytes -= block->capacity;
    } else {
        free(block->address);
    }
    free(block);
}

static hepcl_buffer *unlinked(hepcl_buffer **link)
{
    hepcl_buffer *block = *link;
    *link = block->next;
    block->next = NULL;
    return block;
}

/* Takes the smallest idle block that fits. If none does, it returns null and frees the largest
   block that is too small. The new block then takes that one's place, so the pool never has more
   blocks than were once in use together. */
static hepcl_buffer *reuse(memory_pool *pool, block_store *store, uint64_t queue, uint64_t size)
{
    hepcl_buffer **fit = NULL, **outgrown = NULL;
    pthread_mutex_lock(&pool->lock);
    for (hepcl_buffer **link = &store->idle; *link; link = &(*link)->next) {
        const hepcl_buffer *block = *link;
        const bool unused = block->queue == ANY_QUEUE;
        if (block->capacity >= size) {
            if ((unused || block->queue == queue) && (!fit || block->capacity < (*fit)->capacity))
                fit = link;
        } else if (unused && (!outgrown || block->capacity > (*outgrown)->capacity)) {
            outgrown = link;
        }
    }
    hepcl_buffer *block = fit ? unlinked(fit) : outgrown ? unlinked(outgrown) : NULL;
    pthread_mutex_unlock(&pool->lock);
    if (fit) block->size = size;
    else if (block) pool_free_block(pool, block);
    return fit ? block : NULL;
}

static void drop_idle(memory_pool *pool, block_store *store)
{
    pthread_mutex_lock(&pool->lock);
    for (hepcl_buffer **link = &store->idle; *link;) {
        if ((*link)->queue == ANY_QUEUE) pool_free_block(pool, unlinked(link));
        else link = &(*link)->next;
    }
    pthread_mutex_unlock(&pool->lock);
}

void pool_drop_idle(memory_pool *pool)
{
    drop_idle(pool, &pool->device);
    drop_idle(pool, &pool->pinned);
}

static bool reserve(memory_pool *pool, block_store *store, uint64_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    const bool fits = bytes <= store->limit - store->bytes;
    if (fits) store->bytes += bytes;
    if (store->bytes > store->peak) store->peak = store->bytes;
    pthread_mutex_unlock(&pool->lock);
    return fits;
}

/* Drivers allocate a buffer only at its first use. So this uses the block at once, while a lack of
   memory can still be handled. */
static cl_int touch(memory_pool *pool, cl_mem handle)
{
    static const cl_uint zero = 0;
    const opencl_api *cl = pool->driver->cl;
    const cl_int code = cl->EnqueueWriteBuffer(pool->driver->service, handle, CL_FALSE, 0,
                                               sizeof zero, &zero, 0, NULL, NULL);
    /* A blocking write would not do: it may return before its data has landed, which then
       overwrites a job's. */
    return code == CL_SUCCESS ? cl->Finish(pool->driver->service) : code;
}

static cl_int allocate(memory_pool *pool, block_store *store, hepcl_buffer *block)
{
    if (block->capacity > pool->driver->device.about.max_buffer_bytes ||
        !reserve(pool, store, block->capacity))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    const opencl_api *cl = pool->driver->cl;
    const bool pinned = store == &pool->pinned;
    /* Without CL_MEM_ALLOC_HOST_PTR, PoCL aborts when memory runs out. */
    const cl_mem_flags flags =
        pinned || pool->driver->device.about.is_cpu ? CL_MEM_ALLOC_HOST_PTR : 0;
    cl_int code = CL_SUCCESS;
    placed_buffer_maker *place = pinned ? pool->driver->device.make_placed_buffer : NULL;
    cl_mem handle = place ? place(pool->driver->handle, CL_MEM_READ_WRITE, PLACE_IN_HOST,
                                  block->capacity, NULL, &code)
                          : cl->CreateBuffer(pool->driver->handle, CL_MEM_READ_WRITE | flags,
                                             block->capacity, NULL, &code);
    pool->driver->objects_created++;
    if (code == CL_SUCCESS && pinned)
        block->address =
            cl->EnqueueMapBuffer(pool->driver->service, handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                 0, block->capacity, 0, NULL, NULL, &code);
    else if (code == CL_SUCCESS) code = touch(pool, handle);
    if (code == CL_SUCCESS) {
        block->handle = handle;
        return code;
    }
    if (handle) cl->ReleaseMemObject(handle);
    store->bytes -= block->capacity;
    return code;
}

static hepcl_buffer *new_block(uint64_t size)
{
    hepcl_buffer *block = calloc(1, sizeof *block);
    if (block) *block = (hepcl_buffer){.size = size, .capacity = rounded_up(size)};
    return block;
}

hepcl_status pool_make_device(memory_pool *pool, uint64_t size, hepcl_buffer **out,
                              hepcl_error *err)
{
    block_store *store = &pool->device;
    if (size > pool->driver->device.about.max_buffer_bytes)
        return HEPCL_FAIL(err, HEPCL_E_MEMORY,
                          "out of device memory: a buffer of %" PRIu64
                          " bytes is needed, and the device's limit for one is %" PRIu64,
                          size, pool->driver->device.about.max_buffer_bytes);
    hepcl_buffer *block = new_block(size);
    if (!block) return FAIL_HOST_MEMORY(err);
    cl_int code = allocate(pool, store, block);
    if (opencl_lacks_memory(code)) {
        pool->reclaim(pool->reclaim_data);
        drop_idle(pool, store);
        if (size > LEAST_BLOCK) block->capacity = size;
        code = allocate(pool, store, block);
    }
    if (code == CL_SUCCESS) {
        *out = block;
        return HEPCL_OK;
    }
    free(block);
    if (!opencl_lacks_memory(code)) return opencl_check(code, "clCreateBuffer", err);
    return HEPCL_FAIL(err, HEPCL_E_MEMORY,
                      "out of device memory: %" PRIu64 " more bytes are needed, with %" PRIu64
                      " held and a memory limit of %" PRIu64,
                      size, (uint64_t)store->bytes, store->limit);
}

hepcl_status pool_take_device(memory_pool *pool, uint64_t queue, uint64_t size, hepcl_buffer **out,
                              hepcl_error *err)
{
    *out = reuse(pool, &pool->device, queue, size);
    return *out ? HEPCL_OK : pool_make_device(pool, size, out, err);
}

hepcl_status pool_take_host(memory_pool *pool, uint64_t size, hepcl_buffer **out, hepcl_error *err)
{
    *out = pool ? reuse(pool, &pool->pinned, ANY_QUEUE, size) : NULL;
    if (*out) return HEPCL_OK;
    hepcl_buffer *block = new_block(size);
    if (!block) return FAIL_HOST_MEMORY(err);
    if (!pool || allocate(pool, &pool->pinned, block) != CL_SUCCESS)
        block->address = aligned_alloc(HOST_ALIGNMENT, block->capacity);
    if (block->address) {
        *out = block;
        return HEPCL_OK;
    }
    free(block);
    return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory: %" PRIu64 " bytes are needed",
                      size);
}

void pool_give(memory_pool *pool, hepcl_buffer *blocks, uint64_t queue)
{
    while (blocks) {
        hepcl_buffer *block = unlinked(&blocks);
        if (!block->handle) {
            pool_free_block(pool, block);
            continue;
        }
        block_store *store = store_of(pool, block);
        pthread_mutex_lock(&pool->lock);
        block->queue = queue;
        block->next = store->idle;
        store->idle = block;
        pthread_mutex_unlock(&pool->lock);
    }
}

void pool_queue_is_idle(memory_pool *pool, uint64_t queue)
{
    pthread_mutex_lock(&pool->lock);
    for (hepcl_buffer *block = pool->device.idle; block; block = block->next)
        if (block->queue == queue) block->queue = ANY_QUEUE;
    pthread_mutex_unlock(&pool->lock);
}
