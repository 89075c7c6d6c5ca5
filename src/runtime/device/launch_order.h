/* PoCL 3.1 and 5 keep a kernel's code once more for each grid that is wider than all before, count
   the users of these copies wrongly, and abort if two copies are in use at once. So there such a
   launch runs after the kernel's earlier launches on all queues, and before its later ones. The
   copies belong to the process, so all contexts that have the same kernel share one order. */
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

/* The order of the kernel with this identity, or null without memory. */
launch_order *launch_order_join(hepcl_identity kernel);
/* The context's launches must have ended. */
void launch_order_leave(launch_order *order, const driver_context *driver);

/* `event` may be null. The host waits here if the launch must follow one of another context. */
hepcl_status launch_in_order(launch_order *order, const launch_request *request, cl_event *event,
                             hepcl_error *err);

/* Waits for the ordered launches of all contexts. */
void launch_orders_await(void);

#endif
