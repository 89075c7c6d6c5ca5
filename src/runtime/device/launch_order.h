/* Orders the launches of a kernel on PoCL. PoCL 3.1 and 5 keep another copy of a kernel's code for
   each grid that is wider than all before it, count the users of these copies wrongly, and abort if
   two copies are in use at once. So a launch that widens the grid runs after the kernel's earlier
   launches on all queues, and before its later ones. The copies belong to the process, so all
   contexts that have the same kernel share one order. */
#ifndef HEPCL_RUNTIME_LAUNCH_ORDER_H
#define HEPCL_RUNTIME_LAUNCH_ORDER_H

#include "runtime/device/driver_context.h"

#include <hepcl/conditions.h>

typedef struct launch_order launch_order;

typedef struct launch_request {
    const driver_context *driver;
    cl_command_queue queue;
    cl_kernel kernel;
    size_t global[2], local[2];
} launch_request;

/* Joins the order of the kernel with this identity, which is created if it is new. Returns null if
   memory runs out. */
launch_order *launch_order_join(hepcl_identity kernel);
/* Leaves the order, which the last member frees. The context's launches must have ended. */
void launch_order_leave(launch_order *order, const driver_context *driver);

/* Enqueues the launch and flushes its queue. `event` may be null. The host waits here if the launch
   must follow one of another context. */
hepcl_status launch_in_order(launch_order *order, const launch_request *request, cl_event *event,
                             hepcl_error *err);

/* Waits for the ordered launches of all contexts. */
void launch_orders_await(void);

#endif
