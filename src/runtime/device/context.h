/* The inside of a context, for queues, tables, processors and jobs. */
#ifndef HEPCL_RUNTIME_CONTEXT_H
#define HEPCL_RUNTIME_CONTEXT_H

#include "runtime/device/cache.h"
#include "runtime/device/chosen_sizes.h"
#include "runtime/device/driver_context.h"
#include "runtime/device/pool.h"
#include "runtime/device/program.h"
#include "runtime/device/trace.h"

#include <stdatomic.h>

struct hepcl_context {
    atomic_size_t references;
    hepcl_shape shape;
    chosen_sizes sizes;
    bool check_memory;
    uint8_t junk_byte;

    driver_context driver;
    memory_pool pool;
    program_list programs;
    conditions_cache cache;
    span_store trace;

    /* Whether launches keep to launch_order.h. That stops once the caller can put work or waits on
       one of our queues, since the order would let a blocked queue block the others. */
    atomic_bool orders_launches;
    atomic_size_t busy_jobs;
    atomic_uint_least64_t queues, jobs, reruns;

    /* What hepcl_context_next needs: this device and those after it, and how to open them. */
    device_list devices;
    hepcl_context_options options;
    _Atomic(hepcl_context *) next;
};

/* These two do what hepcl_context_create and hepcl_context_adopt do, but over any table of OpenCL
   functions, such as that of a test. The table must outlive the context. */
hepcl_status context_create_with(const opencl_api *cl, const hepcl_context_options *options,
                                 hepcl_context **out, hepcl_error *err);

hepcl_status context_adopt_with(const opencl_api *cl, cl_context handle, cl_device_id device,
                                const hepcl_context_options *options, hepcl_context **out,
                                hepcl_error *err);

hepcl_context *context_retain(hepcl_context *context);

/* Fails in a forked child, and once the context is lost. */
hepcl_status context_check(const hepcl_context *context, hepcl_error *err);

/* Opens an in-order queue, with profiling if the context traces. */
hepcl_status context_open_queue(hepcl_context *context, cl_command_queue *out, hepcl_error *err);

#endif
