/* Derived products, made on the host or by kernels and kept in the conditions cache. */
#include "base/checks.h"
#include "runtime/data/payload.h"
#include "runtime/device/float_mode.h"
#include "runtime/device/identity.h"
#include "runtime/device/waiting.h"
#include "runtime/job/pass.h"

typedef struct product {
    const hepcl_recipe *recipe;
    hepcl_host_producer *on_host;
    hepcl_device_producer *on_device;
    uint64_t bytes;
    cache_pin pin;
    const struct product *needed_by;
} product;

static hepcl_identity identify(const product *own)
{
    const hepcl_recipe *recipe = own->recipe;
    const uint64_t kind[] = {(uintptr_t)own->on_host, (uintptr_t)own->on_device, own->bytes};
    hepcl_identity identity = identity_extended((hepcl_identity){0}, kind, sizeof kind);
    identity = identity_extended(identity, recipe->name, strlen(recipe->name));
    identity = identity_extended(identity, recipe->parameters, recipe->parameter_bytes);
    return identity_with_payloads(identity, recipe->inputs, recipe->input_count);
}

static hepcl_status make_on_host(hepcl_pass *pass, product *own, hepcl_error *err)
{
    hepcl_payload *made = NULL;
    const fenv_t callers_mode = enter_default_float_mode();
    const hepcl_status status = own->on_host(pass, own->recipe, &made, err);
    fesetenv(&callers_mode);
    if (status != HEPCL_OK || pass->status != HEPCL_OK) {
        hepcl_payload_release(made);
        return status != HEPCL_OK ? status : pass->status;
    }
    REQUIRE(made);
    cache_slot *slot = own->pin.slot;
    cache_charge(&pass->job->context->cache, slot, hepcl_payload_table(made)->bytes);
    pthread_mutex_lock(&slot->lock);
    slot->payload = made;
    slot->release_payload = hepcl_payload_release;
    slot->state = SLOT_FILLED;
    pthread_mutex_unlock(&slot->lock);
    return HEPCL_OK;
}

/* The product is whole only if all that its kernels read arrives whole too. */
static hepcl_status enqueue_producer(hepcl_pass *pass, product *own, event_list *fill,
                                     hepcl_error *err)
{
    hepcl_job *job = pass->job;
    const opencl_api *cl = job->context->driver.cl;
    cache_slot *slot = own->pin.slot;
    cache_charge(&job->context->cache, slot, own->bytes);
    if (!slot->block)
        HEPCL_TRY(pool_make_device(&job->context->pool, own->bytes, &slot->block, err));
    HEPCL_TRY(job_fill(job, slot->block, 0, own->bytes, err));
    HEPCL_TRY(own->on_device(pass, own->recipe, slot->block, err));
    HEPCL_TRY(pass->status);
    for (size_t i = 0; i < job->pin_count; i++)
        HEPCL_TRY(events_append(cl, fill, job->pins[i].fill.at, job->pins[i].fill.count, err));
    cl_event end = NULL;
    HEPCL_TRY(OPENCL(cl, err, EnqueueBarrierWithWaitList, job->queue->handle, 0, NULL, &end));
    const hepcl_status status = events_append(cl, fill, &end, 1, err);
    opencl_drop_event(cl, &end);
    HEPCL_TRY(status);
    /* Another queue may wait for the event only after this. */
    return OPENCL(cl, err, Flush, job->queue->handle);
}

static hepcl_status make_on_device(hepcl_pass *pass, product *own, hepcl_error *err)
{
    const hepcl_job *job = pass->job;
    event_list fill = {0};
    const hepcl_status status = enqueue_producer(pass, own, &fill, err);
    if (status != HEPCL_OK) {
        /* The block is about to be freed or filled again. */
        await_queue(&job->context->driver, job->queue->handle);
        events_drop(job->context->driver.cl, &fill);
        return status;
    }
    cache_slot *slot = own->pin.slot;
    pthread_mutex_lock(&slot->lock);
    slot->fill = fill;
    slot->filling_queue = job->queue->id;
    slot->state = SLOT_FILLING;
    const hepcl_status followed = queue_follow_fill(job->queue, &own->pin, err);
    pthread_mutex_unlock(&slot->lock);
    return followed;
}

static hepcl_status take_if_made(hepcl_pass *pass, product *own, bool *made, hepcl_error *err)
{
    hepcl_context *context = pass->job->context;
    cache_slot *slot = own->pin.slot;
    pthread_mutex_lock(&slot->lock);
    cache_refresh(&context->cache, slot);
    *made = slot->state != SLOT_EMPTY;
    const hepcl_status status = queue_follow_fill(pass->job->queue, &own->pin, err);
    pthread_mutex_unlock(&slot->lock);
    if (*made) context->cache.product_hits++;
    return status;
}

static hepcl_status make(hepcl_pass *pass, product *own, hepcl_error *err)
{
    /* Another thread may have made it while this one waited for the lock. */
    bool made = false;
    HEPCL_TRY(take_if_made(pass, own, &made, err));
    if (made) return HEPCL_OK;
    pass->making = own;
    const hepcl_status status =
        own->on_host ? make_on_host(pass, own, err) : make_on_device(pass, own, err);
    pass->making = own->needed_by;
    conditions_cache *cache = &pass->job->context->cache;
    ++*(status == HEPCL_OK ? &cache->products : &cache->failures);
    return status;
}

static hepcl_status find_or_make(hepcl_pass *pass, product *own, hepcl_error *err)
{
    REQUIRE(own->recipe);
    REQUIRE(own->recipe->name);
    REQUIRE(own->on_host || own->on_device);
    hepcl_context *context = pass->job->context;
    HEPCL_TRY(cache_pin_slot(&context->cache, identify(own), &own->pin, err));
    own->needed_by = pass->making;
    for (const product *outer = own->needed_by; outer; outer = outer->needed_by)
        if (outer->pin.slot == own->pin.slot)
            return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                              "derived products form a cycle: %s is needed to make itself",
                              own->recipe->name);
    if (own->needed_by) return make(pass, own, err);
    bool made = false;
    HEPCL_TRY(take_if_made(pass, own, &made, err));
    if (made) return HEPCL_OK;
    pthread_mutex_lock(&context->cache.producing);
    const hepcl_status status = make(pass, own, err);
    pthread_mutex_unlock(&context->cache.producing);
    return status;
}

static const cache_slot *derive(hepcl_pass *pass, product own)
{
    if (pass->status != HEPCL_OK) return NULL;
    const hepcl_status status = find_or_make(pass, &own, pass->err);
    const cache_slot *slot = own.pin.slot;
    pass->status = pass_keep_pin(pass, status, &own.pin);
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
