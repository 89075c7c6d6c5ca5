/* Uploads each payload once for a context, at its first use, and the tables that are to stay on the
   device. */
#include "runtime/job/uploads.h"

#include "base/checks.h"
#include "runtime/data/table.h"
#include "runtime/device/queue.h"
#include "runtime/device/waiting.h"

static hepcl_status start_transfer(hepcl_queue *queue, cache_slot *slot, const hepcl_table *table,
                                   cl_event *transfer, hepcl_error *err)
{
    hepcl_context *context = queue->context;
    cache_charge(&context->cache, slot, table->bytes);
    /* A slot whose upload failed keeps its block, since jobs that waited for that upload may still
       be reading it. */
    if (!slot->block) HEPCL_TRY(pool_make_device(&context->pool, table->bytes, &slot->block, err));
    HEPCL_TRY(OPENCL(context->driver.cl, err, EnqueueWriteBuffer, queue->handle,
                     slot->block->handle, CL_FALSE, 0, table->bytes, table->block->address, 0, NULL,
                     transfer));
    /* Another queue may wait for the event only after this flush. */
    HEPCL_TRY(OPENCL(context->driver.cl, err, Flush, queue->handle));
    return events_append(context->driver.cl, &slot->fill, transfer, 1, err);
}

static hepcl_status fill(hepcl_queue *queue, cache_slot *slot, hepcl_payload *payload,
                         hepcl_error *err)
{
    hepcl_context *context = queue->context;
    cl_event transfer = NULL;
    const hepcl_status status =
        start_transfer(queue, slot, hepcl_payload_table(payload), &transfer, err);
    if (status == HEPCL_OK) {
        slot->state = SLOT_FILLING;
        slot->filling_queue = queue->id;
        slot->payload = hepcl_payload_retain(payload);
        slot->release_payload = hepcl_payload_release;
        context->cache.uploads++;
        context->cache.upload_bytes += slot->bytes;
    } else {
        context->cache.failures++;
        if (transfer) await_queue(&context->driver, queue->handle);
    }
    opencl_drop_event(context->driver.cl, &transfer);
    return status;
}

hepcl_status upload_acquire(hepcl_queue *queue, hepcl_payload *payload, cache_pin *out,
                            hepcl_error *err)
{
    hepcl_context *context = queue->context;
    HEPCL_TRY(cache_pin_slot(&context->cache, hepcl_payload_identity(payload), out, err));
    cache_slot *slot = out->slot;
    hepcl_status status = HEPCL_OK;
    pthread_mutex_lock(&slot->lock);
    cache_refresh(&context->cache, slot);
    out->started_fill = slot->state == SLOT_EMPTY;
    if (out->started_fill) status = fill(queue, slot, payload, err);
    else context->cache.upload_hits++;
    if (status == HEPCL_OK) status = queue_follow_fill(queue, out, err);
    pthread_mutex_unlock(&slot->lock);
    return status;
}

hepcl_status hepcl_payload_prefetch(hepcl_payload *payload, hepcl_queue *queue, hepcl_error *err)
{
    REQUIRE(payload);
    REQUIRE(queue);
    HEPCL_TRY(context_check(queue->context, err));
    cache_pin pin;
    const hepcl_status status = upload_acquire(queue, payload, &pin, err);
    cache_unpin(&queue->context->cache, &pin);
    return status;
}

static hepcl_status upload_block(hepcl_queue *queue, hepcl_table *table, hepcl_error *err)
{
    hepcl_context *context = queue->context;
    HEPCL_TRY(pool_make_device(&context->pool, table->bytes, &table->uploaded, err));
    const opencl_api *cl = context->driver.cl;
    cl_event transfer = NULL;
    HEPCL_TRY(OPENCL(cl, err, EnqueueWriteBuffer, queue->handle, table->uploaded->handle, CL_FALSE,
                     0, table->bytes, table->block->address, 0, NULL, &transfer));
    hepcl_status status = OPENCL(cl, err, Flush, queue->handle);
    if (status == HEPCL_OK) status = await_event(&context->driver, transfer, "an upload", err);
    else await_queue(&context->driver, queue->handle);
    opencl_drop_event(cl, &transfer);
    return status;
}

hepcl_status hepcl_table_upload(hepcl_queue *queue, const hepcl_table *table,
                                const hepcl_table_spec *spec, hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(queue);
    HEPCL_TRY(context_check(queue->context, err));
    hepcl_table *copy = NULL;
    HEPCL_TRY(hepcl_table_copy(queue->context, table, spec, &copy, err));
    const hepcl_status status = upload_block(queue, copy, err);
    if (status == HEPCL_OK) *out = copy;
    else hepcl_table_release(copy);
    return status;
}
