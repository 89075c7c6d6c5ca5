/* The inside of a queue, for the jobs that run on it. */
#ifndef HEPCL_RUNTIME_QUEUE_H
#define HEPCL_RUNTIME_QUEUE_H

#include "runtime/device/context.h"

struct hepcl_queue {
    atomic_size_t references;
    hepcl_context *context;
    uint64_t id;
    cl_command_queue handle;
    cl_kernel *kernels; /* by hepcl_kernel's index; null until first used */
    size_t kernel_count, kernel_capacity;
    size_t busy_jobs; /* the jobs whose commands have not been seen to end */
};

hepcl_queue *queue_retain(hepcl_queue *queue);

/* Gives the queue's cl_kernel for a kernel, and creates it at the first use. That builds its
   program if it was deferred. */
hepcl_status queue_kernel(hepcl_queue *queue, const hepcl_kernel *kernel, cl_kernel *out,
                          hepcl_error *err);

/* Makes the queue's later commands, not the host, wait for an event of another queue. That queue
   must have been flushed. */
hepcl_status queue_follow(hepcl_queue *queue, cl_event event, hepcl_error *err);

/* Makes the queue's later commands wait for the fill of the pinned slot, if one is under way, and
   notes its events in the pin for cache_verify. The caller holds the slot's lock. */
hepcl_status queue_follow_fill(hepcl_queue *queue, cache_pin *pin, hepcl_error *err);

#endif
