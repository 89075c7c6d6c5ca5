/* PoCL 3.1 and 5 keep a kernel's code once more for each grid that is wider than all before, count
   the users of these copies wrongly, and abort if two copies are in use at once. So there such a
   launch runs after the kernel's earlier launches on all queues, and before its later ones. */
#ifndef HEPCL_RUNTIME_LAUNCH_ORDER_H
#define HEPCL_RUNTIME_LAUNCH_ORDER_H

#include "runtime/opencl.h"

#include <pthread.h>

typedef struct launch_order {
    pthread_mutex_t lock;
    size_t widest;
    cl_event *unfinished; /* with has_widening, the first is the latest launch that was wider */
    size_t count;
    bool has_widening, widening_waits;
} launch_order;

typedef struct grid {
    size_t global[2], local[2];
} grid;

void launch_order_init(launch_order *own);
void launch_order_destroy(const opencl_api *cl, launch_order *own);

/* `event` may be null. */
hepcl_status launch_in_order(const opencl_api *cl, launch_order *own, cl_command_queue queue,
                             cl_kernel kernel, const grid *size, cl_event *event, hepcl_error *err);

#endif
