#ifndef HEPCL_RUNTIME_QUEUE_H
#define HEPCL_RUNTIME_QUEUE_H

#include "runtime/device/context.h"

struct hepcl_queue {
    atomic_size_t references;
    hepcl_context *context;
    uint64_t id;
    cl_command_queue handle;
    cl_kernel *kernels; /* by hepcl_kernel's index; null until first used */
    size_t kernel_count;
    size_t busy_jobs; /* those with commands that have not been seen to end */
};

hepcl_queue *queue_retain(hepcl_queue *queue);

hepcl_status queue_kernel(hepcl_queue *queue, const hepcl_kernel *kernel, cl_kernel *out,
                          hepcl_error *err);

/* Makes later commands, not the host, wait for an event of another queue that was flushed. */
hepcl_status queue_follow(hepcl_queue *queue, cl_event event, hepcl_error *err);

#endif
