/* Tracks the unfinished launches of each kernel in the process, and makes a new launch wait for
   those that it must not overlap. */
#include "runtime/device/launch_order.h"

#include "base/array.h"
#include "runtime/device/identity.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct launch {
    const driver_context *driver;
    cl_event event;
} launch;

struct launch_order {
    /* orders_lock guards these three fields, and `lock` guards the rest. */
    hepcl_identity kernel;
    size_t members;
    launch_order *next;

    pthread_mutex_t lock;
    size_t widest;
    launch *unfinished; /* if has_widening is set, the first is the one that set `widest` */
    cl_event *awaited;  /* where the wait list of a new launch is put together */
    size_t count, capacity, awaited_capacity;
    bool has_widening;
    bool widening_waits; /* that first launch was enqueued with a wait list */
};

static pthread_mutex_t orders_lock = PTHREAD_MUTEX_INITIALIZER;
static launch_order *orders;

launch_order *launch_order_join(hepcl_identity kernel)
{
    pthread_mutex_lock(&orders_lock);
    launch_order *order = orders;
    while (order && !identity_equal(order->kernel, kernel)) order = order->next;
    if (!order && (order = malloc(sizeof *order))) {
        *order = (launch_order){.kernel = kernel, .next = orders};
        pthread_mutex_init(&order->lock, NULL);
        orders = order;
    }
    if (order) order->members++;
    pthread_mutex_unlock(&orders_lock);
    return order;
}

/* Forgets the launches that have ended or, if a context is given, all of that context's. */
static void forget_launches(launch_order *order, const driver_context *leaving)
{
    size_t kept = 0;
    for (size_t i = 0; i < order->count; i++) {
        const launch earlier = order->unfinished[i];
        if (leaving ? earlier.driver != leaving
                    : opencl_event_state(earlier.driver->cl, earlier.event) > CL_COMPLETE) {
            order->unfinished[kept++] = earlier;
        } else {
            earlier.driver->cl->ReleaseEvent(earlier.event);
            if (i == 0) order->has_widening = false;
        }
    }
    order->count = kept;
}

void launch_order_leave(launch_order *order, const driver_context *driver)
{
    pthread_mutex_lock(&order->lock);
    forget_launches(order, driver);
    pthread_mutex_unlock(&order->lock);

    pthread_mutex_lock(&orders_lock);
    if (!--order->members) {
        launch_order **link = &orders;
        while (*link != order) link = &(*link)->next;
        *link = order->next;
        pthread_mutex_destroy(&order->lock);
        free(order->unfinished);
        free(order->awaited);
        free(order);
    }
    pthread_mutex_unlock(&orders_lock);
}

/* Ignores a failure of the launch, which the job that made it will report. */
static void await_launch(const launch *earlier)
{
    earlier->driver->cl->WaitForEvents(1, &earlier->event);
}

/* Prepares a new launch to follow the first `count` unfinished ones. A command can wait only for
   events of its own context, so those go into order->awaited, and the host waits for the others
   here. Returns the number of events in order->awaited. */
static cl_uint await_other_contexts(launch_order *order, size_t count, const driver_context *driver)
{
    cl_uint listed = 0;
    for (const launch *earlier = order->unfinished; earlier < order->unfinished + count; earlier++)
        if (earlier->driver == driver) order->awaited[listed++] = earlier->event;
        else await_launch(earlier);
    return listed;
}

static hepcl_status enqueue(launch_order *order, const launch_request *request, cl_event *event,
                            hepcl_error *err)
{
    const opencl_api *cl = request->driver->cl;
    forget_launches(order, NULL);
    HEPCL_TRY(ARRAY_RESERVE(order->unfinished, order->capacity, order->count + 1, err));
    HEPCL_TRY(ARRAY_RESERVE(order->awaited, order->awaited_capacity, order->count, err));
    const size_t width = request->global[request->global[1] > request->global[0]];
    const bool widens = width > order->widest;
    /* A launch that does not widen must wait for the widening one if it could get another copy of
       the code: if it is narrower, or if the widening one is held back and may not have made its
       copy yet. */
    const bool may_use_other_copy = width < order->widest || order->widening_waits;
    const cl_uint awaited = await_other_contexts(
        order, widens ? order->count : order->has_widening && may_use_other_copy, request->driver);
    cl_event launched = NULL;
    HEPCL_TRY(OPENCL(cl, err, EnqueueNDRangeKernel, request->queue, request->kernel, 2, NULL,
                     request->global, request->local, awaited, awaited ? order->awaited : NULL,
                     &launched));
    if (widens) {
        while (order->count) forget_launches(order, order->unfinished->driver);
        order->widest = width;
        order->has_widening = true;
        order->widening_waits = awaited > 0;
    }
    order->unfinished[order->count++] = (launch){request->driver, launched};
    if (event && cl->RetainEvent(launched) == CL_SUCCESS) *event = launched;
    return OPENCL(cl, err, Flush, request->queue);
}

hepcl_status launch_in_order(launch_order *order, const launch_request *request, cl_event *event,
                             hepcl_error *err)
{
    pthread_mutex_lock(&order->lock);
    const hepcl_status status = enqueue(order, request, event, err);
    pthread_mutex_unlock(&order->lock);
    return status;
}

void launch_orders_await(void)
{
    pthread_mutex_lock(&orders_lock);
    for (launch_order *order = orders; order; order = order->next) {
        pthread_mutex_lock(&order->lock);
        for (size_t i = 0; i < order->count; i++) await_launch(&order->unfinished[i]);
        pthread_mutex_unlock(&order->lock);
    }
    pthread_mutex_unlock(&orders_lock);
}
