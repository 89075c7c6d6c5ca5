/* Creates or adopts a queue, and makes its commands wait for events of other queues. */
#include "runtime/device/queue.h"

#include "base/array.h"
#include "base/checks.h"
#include "runtime/device/process.h"

#include <stdlib.h>

static hepcl_status adopt_handle(hepcl_queue *queue, cl_command_queue handle, hepcl_error *err)
{
    hepcl_context *context = queue->context;
    cl_context owner = NULL;
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
#define ASK(name, type, to)                                                                        \
    HEPCL_TRY(OPENCL(context->driver.cl, err, GetCommandQueueInfo, handle, name, sizeof(type), to, \
                     NULL))
    ASK(CL_QUEUE_CONTEXT, cl_context, &owner);
    ASK(CL_QUEUE_DEVICE, cl_device_id, &device);
    ASK(CL_QUEUE_PROPERTIES, cl_command_queue_properties, &properties);
#undef ASK
    if (owner != context->driver.handle || device != context->driver.device.id)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the queue is of another context or device");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "the queue is out of order; create one with hepcl_queue_create, and join "
                          "the two by events");
    HEPCL_TRY(OPENCL(context->driver.cl, err, RetainCommandQueue, handle));
    queue->handle = handle;
    context->orders_launches = false;
    return HEPCL_OK;
}

/* Adopts `handle`, or opens a new OpenCL queue if it is null. */
static hepcl_status create(hepcl_context *context, cl_command_queue handle, hepcl_queue **out,
                           hepcl_error *err)
{
    HEPCL_TRY(context_check(context, err));
    hepcl_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return FAIL_HOST_MEMORY(err);
    queue->references = 1;
    queue->context = context_retain(context);
    queue->id = ++context->queues;
    const hepcl_status status = handle ? adopt_handle(queue, handle, err)
                                       : context_open_queue(context, &queue->handle, err);
    if (status == HEPCL_OK) *out = queue;
    else hepcl_queue_release(queue);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): it cannot count references */
}

hepcl_status hepcl_queue_create(hepcl_context *context, hepcl_queue **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(context);
    return create(context, NULL, out, err);
}

hepcl_status hepcl_queue_adopt(hepcl_context *context, cl_command_queue handle, hepcl_queue **out,
                               hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(context);
    REQUIRE(handle);
    return create(context, handle, out, err);
}

cl_command_queue hepcl_queue_handle(const hepcl_queue *queue)
{
    queue->context->orders_launches = false;
    return queue->handle;
}

hepcl_queue *queue_retain(hepcl_queue *queue)
{
    queue->references++;
    return queue;
}

void hepcl_queue_release(hepcl_queue *queue)
{
    if (!queue || process_is_forked() || --queue->references) return;
    const opencl_api *cl = queue->context->driver.cl;
    for (size_t i = 0; i < queue->kernel_count; i++)
        if (queue->kernels[i]) cl->ReleaseKernel(queue->kernels[i]);
    if (queue->handle) cl->ReleaseCommandQueue(queue->handle);
    hepcl_context_release(queue->context);
    free(queue->kernels);
    free(queue);
}

hepcl_status queue_kernel(hepcl_queue *queue, const hepcl_kernel *kernel, cl_kernel *out,
                          hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(queue->kernels, queue->kernel_capacity, kernel->index + 1, err));
    while (queue->kernel_count <= kernel->index) queue->kernels[queue->kernel_count++] = NULL;
    cl_kernel *handle = &queue->kernels[kernel->index];
    if (!*handle) {
        HEPCL_TRY(kernel_prepare(&queue->context->programs, kernel, &(size_t){0}, err));
        HEPCL_TRY(kernel_instantiate(&queue->context->driver, kernel, handle, err));
    }
    *out = *handle;
    return HEPCL_OK;
}

hepcl_status queue_follow(hepcl_queue *queue, cl_event event, hepcl_error *err)
{
    return OPENCL(queue->context->driver.cl, err, EnqueueBarrierWithWaitList, queue->handle, 1,
                  &event, NULL);
}

hepcl_status queue_follow_fill(hepcl_queue *queue, cache_pin *pin, hepcl_error *err)
{
    const cache_slot *slot = pin->slot;
    if (slot->state != SLOT_FILLING) return HEPCL_OK;
    if (slot->filling_queue != queue->id) {
        HEPCL_TRY(queue_follow(queue, slot->fill.at[slot->fill.count - 1], err));
        queue->context->cache.waits++;
    }
    return events_append(queue->context->driver.cl, &pin->fill, slot->fill.at, slot->fill.count,
                         err);
}

/* Checks that the event is of this context, and flushes its queue. OpenCL lets a command wait only
   for an event whose queue has been flushed. */
static hepcl_status flush_queue_of(const hepcl_context *context, cl_event event, hepcl_error *err)
{
    cl_context owner = NULL;
    cl_command_queue source = NULL;
    HEPCL_TRY(OPENCL(context->driver.cl, err, GetEventInfo, event, CL_EVENT_CONTEXT,
                     sizeof(cl_context), &owner, NULL));
    if (owner != context->driver.handle)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "an event is of another context");
    HEPCL_TRY(OPENCL(context->driver.cl, err, GetEventInfo, event, CL_EVENT_COMMAND_QUEUE,
                     sizeof(cl_command_queue), &source, NULL));
    /* There is nothing to flush for a user event, which has no queue, nor for a finished command,
       whose queue may be gone. */
    if (!source || opencl_event_state(context->driver.cl, event) <= CL_COMPLETE) return HEPCL_OK;
    return OPENCL(context->driver.cl, err, Flush, source);
}

hepcl_status hepcl_queue_wait_for(hepcl_queue *queue, const cl_event *events, size_t count,
                                  hepcl_error *err)
{
    REQUIRE(queue);
    if (count) REQUIRE(events);
    HEPCL_TRY(context_check(queue->context, err));
    for (size_t i = 0; i < count; i++) HEPCL_TRY(flush_queue_of(queue->context, events[i], err));
    if (count) queue->context->orders_launches = false;
    for (size_t i = 0; i < count; i++) HEPCL_TRY(queue_follow(queue, events[i], err));
    return HEPCL_OK;
}
