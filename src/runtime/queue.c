#include "runtime/queue.h"

#include "runtime/error.h"

#include <stdlib.h>

hepcl_status hepcl_queue_create(hepcl_context *context, hepcl_queue **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(context);
    hepcl_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return FAIL_HOST_MEMORY(err);
    queue->references = 1;
    queue->context = context_retain(context);
    queue->id = ++context->queues;
    const hepcl_status status = context_open_queue(context, &queue->handle, err);
    if (status == HEPCL_OK) *out = queue;
    else hepcl_queue_release(queue);
    return status;
}

hepcl_queue *queue_retain(hepcl_queue *queue)
{
    queue->references++;
    return queue;
}

void hepcl_queue_release(hepcl_queue *queue)
{
    if (!queue || --queue->references) return;
    const opencl_api *cl = queue->context->cl;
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
    if (kernel->index >= queue->kernel_count) {
        cl_kernel *grown = realloc(queue->kernels, (kernel->index + 1) * sizeof(cl_kernel));
        if (!grown) return FAIL_HOST_MEMORY(err);
        queue->kernels = grown;
        while (queue->kernel_count <= kernel->index) grown[queue->kernel_count++] = NULL;
    }
    cl_kernel *own = &queue->kernels[kernel->index];
    if (!*own) HEPCL_TRY(kernel_instantiate(queue->context, kernel, own, err));
    *out = *own;
    return HEPCL_OK;
}

hepcl_status queue_follow(hepcl_queue *queue, cl_event event, hepcl_error *err)
{
    return OPENCL(queue->context->cl, err, EnqueueBarrierWithWaitList, queue->handle, 1, &event,
                  NULL);
}
