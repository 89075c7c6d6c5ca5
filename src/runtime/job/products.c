/* Makes derived products, on the host or by kernels, and keeps them in the conditions cache. */
#include "base/checks.h"
#include "runtime/data/payload.h"
#include "runtime/device/float_mode.h"
#include "runtime/device/identity.h"
#include "runtime/device/waiting.h"
#include "runtime/job/pass.h"

/* A request for a product. One of the two producers is set. */
typedef struct product {
    const hepcl_recipe *recipe;
    hepcl_host_producer *on_host;
    hepcl_device_producer *on_device;
    uint64_t bytes;
    cache_pin pin;
    const struct product *needed_by; /* the product whose producer asks for this one, or null */
} product;

static hepcl_identity identify(const product *request)
{
    const hepcl_recipe *recipe = request->recipe;
    const uint64_t kind[] = {(uintptr_t)request->on_host, (uintptr_t)request->on_device,
                             request->bytes};
    hepcl_identity identity = identity_extended((hepcl_identity){0}, kind, sizeof kind);
    identity = identity_extended(identity, recipe->name, strlen(recipe->name));
    identity = identity_extended(identity, recipe->parameters, recipe->parameter_bytes);
    return identity_with_payloads(identity, recipe->inputs, recipe->input_count);
}

static hepcl_status make_on_host(hepcl_pass *pass, product *request, hepcl_error *err)
{
    hepcl_payload *made = NULL;
    const fenv_t callers_mode = enter_default_float_mode();
    const hepcl_status status = request->on_host(pass, request->recipe, &made, err);
    fesetenv(&callers_mode);
    if (status != HEPCL_OK || pass->status != HEPCL_OK) {
        hepcl_payload_release(made);
        return status != HEPCL_OK ? status : pass->status;
    }
    REQUIRE(made);
    cache_slot *slot = request->pin.slot;
    cache_charge(&pass->job->context->cache, slot, hepcl_payload_table(made)->bytes);
    pthread_mutex_lock(&slot->lock);
    slot->payload = made;
    slot->release_payload = hepcl_payload_release;
    slot->state = SLOT_FILLED;
    pthread_mutex_unlock(&slot->lock);
    return HEPCL_OK;
}

/* Enqueues the kernels that make a product. `fill` gets the event of their end, and those of the
   job's unfinished uploads and products, since the product is right only if all that it reads
   arrives whole. */
static hepcl_status enqueue_producer(hepcl_pass *pass, product *request, event_list *fill,
                                     hepcl_error *err)
{
    hepcl_job *job = pass->job;
    const opencl_api *cl = job->context->driver.cl;
    cache_slot *slot = request->pin.slot;
    cache_charge(&job->context->cache, slot, request->bytes);
    if (!slot->block)
        HEPCL_TRY(pool_make_device(&job->context->pool, request->bytes, &slot->block, err));
    HEPCL_TRY(job_fill(job, slot->block, 0, request->bytes, err));
    HEPCL_TRY(request->on_device(pass, request->recipe, slot->block, err));
    HEPCL_TRY(pass->status);
    for (size_t i = 0; i < job->pin_count; i++)
        HEPCL_TRY(events_append(cl, fill, job->pins[i].fill.at, job->pins[i].fill.count, err));
    cl_event end = NULL;
    HEPCL_TRY(OPENCL(cl, err, EnqueueBarrierWithWaitList, job->queue->handle, 0, NULL, &end));
    const hepcl_status status = events_append(cl, fill, &end, 1, err);
    opencl_drop_event(cl, &end);
    HEPCL_TRY(status);
    /* Another queue may wait for the event only after this flush. */
    return OPENCL(cl, err, Flush, job->queue->handle);
}

static hepcl_status make_on_device(hepcl_pass *pass, product *request, hepcl_error *err)
{
    const hepcl_job *job = pass->job;
    event_list fill = {0};
    const hepcl_status status = enqueue_producer(pass, request, &fill, err);
    if (status != HEPCL_OK) {
        /* The block is about to be freed or filled again, so no command may still be writing to
           it. */
        await_queue(&job->context->driver, job->queue->handle);
        events_drop(job->context->driver.cl, &fill);
        return status;
    }
    cache_slot *slot = request->pin.slot;
    pthread_mutex_lock(&slot->lock);
    slot->fill = fill;
    slot->filling_queue = job->queue->id;
    slot->state = SLOT_FILLING;
    const hepcl_status followed = queue_follow_fill(job->queue, &request->pin, err);
    pthread_mutex_unlock(&slot->lock);
    return followed;
}

static hepcl_status take_if_made(hepcl_pass *pass, product *request, bool *made, hepcl_error *err)
{
    hepcl_context *context = pass->job->context;
    cache_slot *slot = request->pin.slot;
    pthread_mutex_lock(&slot->lock);
    cache_refresh(&context->cache, slot);
    *made = slot->state != SLOT_EMPTY;
    const hepcl_status status = queue_follow_fill(pass->job->queue, &request->pin, err);
    pthread_mutex_unlock(&slot->lock);
    if (*made) context->cache.product_hits++;
    return status;
}

static hepcl_status make(hepcl_pass *pass, product *request, hepcl_error *err)
{
    /* Another thread may have made it while this one waited for the lock. */
    bool made = false;
    HEPCL_TRY(take_if_made(pass, request, &made, err));
    if (made) return HEPCL_OK;
    pass->making = request;
    const hepcl_status status =
        request->on_host ? make_on_host(pass, request, err) : make_on_device(pass, request, err);
    pass->making = request->needed_by;
    conditions_cache *cache = &pass->job->context->cache;
    ++*(status == HEPCL_OK ? &cache->products : &cache->failures);
    return status;
}

static hepcl_status find_or_make(hepcl_pass *pass, product *request, hepcl_error *err)
{
    REQUIRE(request->recipe);
    REQUIRE(request->recipe->name);
    REQUIRE(request->on_host || request->on_device);
    hepcl_context *context = pass->job->context;
    HEPCL_TRY(cache_pin_slot(&context->cache, identify(request), &request->pin, err));
    request->needed_by = pass->making;
    for (const product *outer = request->needed_by; outer; outer = outer->needed_by)
        if (outer->pin.slot == request->pin.slot)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "derived products form a cycle: %s is needed to make itself",
                              request->recipe->name);
    /* The outermost producer holds the lock already. */
    if (request->needed_by) return make(pass, request, err);
    bool made = false;
    HEPCL_TRY(take_if_made(pass, request, &made, err));
    if (made) return HEPCL_OK;
    pthread_mutex_lock(&context->cache.producing);
    const hepcl_status status = make(pass, request, err);
    pthread_mutex_unlock(&context->cache.producing);
    return status;
}

static const cache_slot *derive(hepcl_pass *pass, product request)
{
    if (pass->status != HEPCL_OK) return NULL;
    const hepcl_status status = find_or_make(pass, &request, pass->err);
    const cache_slot *slot = request.pin.slot;
    pass->status = pass_keep_pin(pass, status, &request.pin);
    return pass->status == HEPCL_OK ? slot : NULL;
}

hepcl_payload *hepcl_pass_derive(hepcl_pass *pass, hepcl_host_producer *producer,
                                 const hepcl_recipe *recipe)
{
    const cache_slot *slot = derive(pass, (product){.recipe = recipe, .on_host = producer});
    return slot ? slot->payload : NULL;
}

const hepcl_buffer *hepcl_pass_derive_on_device(hepcl_pass *pass, hepcl_device_producer *producer,
                                                const hepcl_recipe *recipe, uint64_t bytes)
{
    const cache_slot *slot = derive(
        pass, (product){.recipe = recipe, .on_device = producer, .bytes = (bytes + 3) / 4 * 4});
    return slot ? slot->block : NULL;
}
