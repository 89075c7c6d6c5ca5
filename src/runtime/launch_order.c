#include "runtime/launch_order.h"

#include "util/checks.h"

#include <stdlib.h>

void launch_order_init(launch_order *own)
{
    *own = (launch_order){0};
    pthread_mutex_init(&own->lock, NULL);
}

static void forget_all(const opencl_api *cl, launch_order *own)
{
    while (own->count) cl->ReleaseEvent(own->unfinished[--own->count]);
}

void launch_order_destroy(const opencl_api *cl, launch_order *own)
{
    forget_all(cl, own);
    free(own->unfinished);
    pthread_mutex_destroy(&own->lock);
}

static void forget_finished(const opencl_api *cl, launch_order *own)
{
    size_t kept = 0;
    for (size_t i = 0; i < own->count; i++) {
        if (opencl_event_state(cl, own->unfinished[i]) > CL_COMPLETE) {
            own->unfinished[kept++] = own->unfinished[i];
        } else {
            cl->ReleaseEvent(own->unfinished[i]);
            if (i == 0) own->has_widening = false;
        }
    }
    own->count = kept;
}

static hepcl_status enqueue(const opencl_api *cl, launch_order *own, cl_command_queue queue,
                            cl_kernel kernel, const grid *size, cl_event *event, hepcl_error *err)
{
    forget_finished(cl, own);
    cl_event *grown = realloc(own->unfinished, (own->count + 1) * sizeof(cl_event));
    if (!grown) return FAIL_HOST_MEMORY(err);
    own->unfinished = grown;
    const size_t width = size->global[size->global[1] > size->global[0]];
    const bool widens = width > own->widest;
    const bool may_use_other_copy = width < own->widest || own->widening_waits;
    const cl_uint awaited = widens ? (cl_uint)own->count : own->has_widening && may_use_other_copy;
    cl_event launched = NULL;
    HEPCL_TRY(OPENCL(cl, err, EnqueueNDRangeKernel, queue, kernel, 2, NULL, size->global,
                     size->local, awaited, awaited ? own->unfinished : NULL, &launched));
    if (widens) {
        forget_all(cl, own);
        own->widest = width;
        own->has_widening = true;
        own->widening_waits = awaited > 0;
    }
    own->unfinished[own->count++] = launched;
    if (event && cl->RetainEvent(launched) == CL_SUCCESS) *event = launched;
    return OPENCL(cl, err, Flush, queue);
}

hepcl_status launch_in_order(const opencl_api *cl, launch_order *own, cl_command_queue queue,
                             cl_kernel kernel, const grid *size, cl_event *event, hepcl_error *err)
{
    pthread_mutex_lock(&own->lock);
    const hepcl_status status = enqueue(cl, own, queue, kernel, size, event, err);
    pthread_mutex_unlock(&own->lock);
    return status;
}
