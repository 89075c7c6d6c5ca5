#include "runtime/uploads.h"

#include "runtime/error.h"
#include "runtime/identity.h"
#include "runtime/queue.h"
#include "runtime/table.h"

#include <stdlib.h>

/* A slot is empty, filling (it has a transfer) or filled. A failed transfer empties it. */
struct upload_slot {
    hepcl_payload *payload;
    size_t pins;
    upload_slot *next;

    pthread_mutex_t lock; /* of the fields below; only a thread with a pin takes it */
    hepcl_buffer *block;
    cl_event transfer;
    uint64_t filling_queue;
    bool filled;
};

static upload_slot *pinned_slot(upload_cache *cache, hepcl_payload *payload)
{
    const hepcl_identity identity = hepcl_payload_identity(payload);
    pthread_mutex_lock(&cache->lock);
    upload_slot *slot = cache->first;
    while (slot && !identity_equal(hepcl_payload_identity(slot->payload), identity))
        slot = slot->next;
    if (!slot) {
        slot = calloc(1, sizeof *slot);
        if (slot) {
            slot->payload = hepcl_payload_retain(payload);
            slot->next = cache->first;
            pthread_mutex_init(&slot->lock, NULL);
            cache->first = slot;
        }
    }
    if (slot) slot->pins++;
    pthread_mutex_unlock(&cache->lock);
    return slot;
}

/* Notes the end of the slot's transfer, if it has ended. */
static void refresh(hepcl_context *context, upload_slot *slot)
{
    if (!slot->transfer || opencl_event_state(context->cl, slot->transfer) > CL_COMPLETE) return;
    /* Polling alone is not a point of synchronisation. */
    slot->filled = opencl_await(context->cl, slot->transfer, "", NULL) == HEPCL_OK;
    if (!slot->filled) context->uploads.failures++;
    opencl_drop_event(context->cl, &slot->transfer);
}

static hepcl_status start_transfer(hepcl_queue *queue, upload_slot *slot, hepcl_error *err)
{
    hepcl_context *context = queue->context;
    const hepcl_table *table = hepcl_payload_table(slot->payload);
    if (!slot->block) HEPCL_TRY(pool_make_device(context, table->bytes, &slot->block, err));
    HEPCL_TRY(OPENCL(context->cl, err, EnqueueWriteBuffer, queue->handle, slot->block->handle,
                     CL_FALSE, 0, table->bytes, table->block->address, 0, NULL, &slot->transfer));
    /* Another queue may wait for the event only after this. */
    HEPCL_TRY(OPENCL(context->cl, err, Flush, queue->handle));
    slot->filling_queue = queue->id;
    context->uploads.uploads++;
    context->uploads.bytes += table->bytes;
    return HEPCL_OK;
}

static hepcl_status fill(hepcl_queue *queue, upload_slot *slot, hepcl_error *err)
{
    hepcl_context *context = queue->context;
    /* Jobs that followed a failed transfer may still be reading an older block. */
    const bool had_block = slot->block;
    const hepcl_status status = start_transfer(queue, slot, err);
    if (status == HEPCL_OK) return status;
    context->uploads.failures++;
    if (slot->transfer) context->cl->WaitForEvents(1, &slot->transfer);
    opencl_drop_event(context->cl, &slot->transfer);
    if (!had_block) {
        pool_give(context, slot->block, ANY_QUEUE);
        slot->block = NULL;
    }
    return status;
}

static hepcl_status order_behind_upload(hepcl_queue *queue, upload_pin *pin, hepcl_error *err)
{
    hepcl_context *context = queue->context;
    upload_slot *slot = pin->slot;
    refresh(context, slot);
    if (slot->filled || slot->transfer) context->uploads.hits++;
    else HEPCL_TRY(fill(queue, slot, err));
    pin->buffer = slot->block;
    if (slot->filled) return HEPCL_OK;
    if (slot->filling_queue != queue->id) {
        HEPCL_TRY(queue_follow(queue, slot->transfer, err));
        context->uploads.waits++;
    }
    HEPCL_TRY(OPENCL(context->cl, err, RetainEvent, slot->transfer));
    pin->transfer = slot->transfer;
    return HEPCL_OK;
}

hepcl_status upload_acquire(hepcl_queue *queue, hepcl_payload *payload, upload_pin *out,
                            hepcl_error *err)
{
    *out = (upload_pin){.slot = pinned_slot(&queue->context->uploads, payload)};
    if (!out->slot) return FAIL_HOST_MEMORY(err);
    pthread_mutex_lock(&out->slot->lock);
    const hepcl_status status = order_behind_upload(queue, out, err);
    pthread_mutex_unlock(&out->slot->lock);
    if (status != HEPCL_OK) upload_unpin(queue->context, out);
    return status;
}

hepcl_status upload_verify(hepcl_context *context, const upload_pin *pin, hepcl_error *err)
{
    if (!pin->transfer) return HEPCL_OK;
    const hepcl_status status =
        opencl_await(context->cl, pin->transfer, "the upload of a payload", err);
    pthread_mutex_lock(&pin->slot->lock);
    refresh(context, pin->slot);
    pthread_mutex_unlock(&pin->slot->lock);
    return status;
}

void upload_unpin(hepcl_context *context, upload_pin *pin)
{
    opencl_drop_event(context->cl, &pin->transfer);
    pthread_mutex_lock(&context->uploads.lock);
    pin->slot->pins--;
    pthread_mutex_unlock(&context->uploads.lock);
    *pin = (upload_pin){0};
}

hepcl_status hepcl_payload_prefetch(hepcl_payload *payload, hepcl_queue *queue, hepcl_error *err)
{
    REQUIRE(payload);
    REQUIRE(queue);
    upload_pin pin;
    HEPCL_TRY(upload_acquire(queue, payload, &pin, err));
    upload_unpin(queue->context, &pin);
    return HEPCL_OK;
}

static void remove_slot(hepcl_context *context, upload_slot **link)
{
    upload_slot *slot = *link;
    *link = slot->next;
    opencl_drop_event(context->cl, &slot->transfer);
    pool_give(context, slot->block, ANY_QUEUE);
    hepcl_payload_release(slot->payload);
    pthread_mutex_destroy(&slot->lock);
    free(slot);
}

void uploads_evict(hepcl_context *context)
{
    upload_cache *cache = &context->uploads;
    pthread_mutex_lock(&cache->lock);
    for (upload_slot **link = &cache->first; *link;) {
        upload_slot *slot = *link;
        if (!slot->pins) refresh(context, slot);
        if (slot->pins || slot->transfer) {
            link = &slot->next;
            continue;
        }
        if (slot->filled) cache->evictions++;
        remove_slot(context, link);
    }
    pthread_mutex_unlock(&cache->lock);
}

void uploads_destroy(hepcl_context *context)
{
    while (context->uploads.first) {
        /* A prefetch may still be reading the payload. */
        cl_event transfer = context->uploads.first->transfer;
        if (transfer) context->cl->WaitForEvents(1, &transfer);
        remove_slot(context, &context->uploads.first);
    }
}
