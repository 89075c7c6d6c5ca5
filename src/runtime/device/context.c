#include "runtime/device/context.h"

#include "base/checks.h"
#include "base/drivers.h"
#include "runtime/device/float_mode.h"
#include "runtime/device/pocl_cache.h"
#include "runtime/device/pocl_exit.h"
#include "runtime/device/process.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_CONDITIONS_BYTES (UINT64_C(1) << 30)

static const char *nonempty_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static hepcl_status choose_shape(const hepcl_device *device, hepcl_shape shape, hepcl_shape *out,
                                 hepcl_error *err)
{
    const char *forced = nonempty_variable("HEPCL_SHAPE");
    if (shape == HEPCL_SHAPE_AUTO && forced) {
        if (!strcmp(forced, "cpu")) shape = HEPCL_SHAPE_CPU;
        else if (!strcmp(forced, "gpu")) shape = HEPCL_SHAPE_GPU;
        else
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "HEPCL_SHAPE is '%s', not cpu or gpu", forced);
    }
    const bool fits_groups = device->max_group_size >= LEAST_GPU_GROUP;
    if (shape == HEPCL_SHAPE_AUTO)
        shape = (device->is_gpu || cuts_loops(device)) && fits_groups ? HEPCL_SHAPE_GPU
                                                                      : HEPCL_SHAPE_CPU;
    if (shape != HEPCL_SHAPE_CPU && shape != HEPCL_SHAPE_GPU)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "there is no shape %d", (int)shape);
    if (shape == HEPCL_SHAPE_GPU && !fits_groups)
        return HEPCL_FAIL(err, HEPCL_E_DEVICE,
                          "the GPU shape needs work-groups of %d, and %s allows %u",
                          LEAST_GPU_GROUP, device->name, device->max_group_size);
    if (shape == HEPCL_SHAPE_CPU && cuts_loops(device))
        return HEPCL_FAIL(err, HEPCL_E_DEVICE, "%s " CUTS_LOOPS_TEXT ", too few for the CPU shape",
                          device->name);
    *out = shape;
    return HEPCL_OK;
}

hepcl_status context_open_queue(hepcl_context *context, cl_command_queue *out, hepcl_error *err)
{
    cl_int code = CL_SUCCESS;
    const cl_command_queue_properties timed = context->trace.limit ? CL_QUEUE_PROFILING_ENABLE : 0;
    *out = context->cl->CreateCommandQueue(context->handle, context->device.id, timed, &code);
    context->objects_created++;
    return opencl_check(code, "clCreateCommandQueue", err);
}

static hepcl_status open_handle(hepcl_context *context, const hepcl_context_options *options,
                                hepcl_error *err)
{
    const char *spec = options->device ? options->device : nonempty_variable("HEPCL_DEVICE");
    HEPCL_TRY(device_select(context->cl, spec, &context->device, err));
    HEPCL_TRY(device_limit_cores(context->cl, options->threads, &context->device, err));
    cl_int code = CL_SUCCESS;
    context->handle = context->cl->CreateContext(NULL, 1, &context->device.id, NULL, NULL, &code);
    return opencl_check(code, "clCreateContext", err);
}

static hepcl_status adopt_handle(hepcl_context *context, cl_context handle, cl_device_id device,
                                 const hepcl_context_options *options, hepcl_error *err)
{
    if (options->device || options->threads)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "an adopted context has the caller's device, so "
                          "its options cannot set device or threads");
    HEPCL_TRY(device_adopt(context->cl, device, &context->device, err));
    HEPCL_TRY(OPENCL(context->cl, err, RetainContext, handle));
    context->handle = handle;
    return HEPCL_OK;
}

static hepcl_status apply_options(hepcl_context *context, const hepcl_context_options *options,
                                  hepcl_error *err)
{
    if (options->waiting != HEPCL_WAIT_IN_DRIVER && options->waiting != HEPCL_WAIT_ASLEEP)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "there is no way of waiting %d",
                          (int)options->waiting);
    /* In Intel's CPU driver, a thread that waits runs kernels too, on one core more. */
    const bool would_work = context->device.is_part && !device_is_pocl(&context->device);
    context->waiting = would_work ? HEPCL_WAIT_ASLEEP : options->waiting;
    if (device_is_pocl(&context->device)) {
        context->orders_launches = true;
        pocl_cache_inspect();
        pocl_guard_exit();
    }
    context->check_memory = options->check_memory;
    context->junk_byte = options->junk_byte;
    context->trace.limit = options->trace_limit;
    HEPCL_TRY(choose_shape(&context->device.about, options->shape, &context->shape, err));
    pool_set_limits(context, options->memory_limit, options->pinned_limit);
    const uint64_t share = context->pool.device.limit / 2;
    context->cache.limit = share < DEFAULT_CONDITIONS_BYTES ? share : DEFAULT_CONDITIONS_BYTES;
    if (options->conditions_limit) context->cache.limit = options->conditions_limit;
    return context_open_queue(context, &context->service, err);
}

/* Without a handle, it opens one of its own. */
static hepcl_status create(const opencl_api *cl, cl_context handle, cl_device_id device,
                           const hepcl_context_options *options, hepcl_context **out,
                           hepcl_error *err)
{
    hepcl_context_options given = {.size = sizeof given};
    TAKE_OPTIONS(given, options);
    HEPCL_TRY(process_claim(err));
    hepcl_context *context = calloc(1, sizeof *context);
    if (!context) return FAIL_HOST_MEMORY(err);
    context->references = 1;
    context->cl = cl;
    pthread_mutex_init(&context->pool.lock, NULL);
    pthread_mutex_init(&context->programs.lock, NULL);
    cache_init(&context->cache);
    trace_init(&context->trace);

    const fenv_t callers_mode = enter_default_float_mode();
    hepcl_status status = handle ? adopt_handle(context, handle, device, &given, err)
                                 : open_handle(context, &given, err);
    if (status == HEPCL_OK) status = apply_options(context, &given, err);
    fesetenv(&callers_mode);
    if (status == HEPCL_OK) *out = context;
    else hepcl_context_release(context);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): it cannot count references */
}

hepcl_status context_create_with(const opencl_api *cl, const hepcl_context_options *options,
                                 hepcl_context **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    return create(cl, NULL, NULL, options, out, err);
}

hepcl_status context_adopt_with(const opencl_api *cl, cl_context handle, cl_device_id device,
                                const hepcl_context_options *options, hepcl_context **out,
                                hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(handle);
    REQUIRE(device);
    return create(cl, handle, device, options, out, err);
}

hepcl_status hepcl_context_create(const hepcl_context_options *options, hepcl_context **out,
                                  hepcl_error *err)
{
    return context_create_with(opencl_system(), options, out, err);
}

hepcl_status hepcl_context_adopt(cl_context handle, cl_device_id device,
                                 const hepcl_context_options *options, hepcl_context **out,
                                 hepcl_error *err)
{
    return context_adopt_with(opencl_system(), handle, device, options, out, err);
}

hepcl_status context_describe_loss(const hepcl_context *context, cl_int code, const char *what,
                                   hepcl_error *err)
{
    opencl_describe(code, what, err);
    return failed_in(HEPCL_E_LOST, err, "the context is lost on %s", context->device.about.name);
}

hepcl_status context_check(const hepcl_context *context, hepcl_error *err)
{
    HEPCL_TRY(process_check(err));
    return context->lost ? context_describe_loss(context, context->lost, "a command", err)
                         : HEPCL_OK;
}

hepcl_context *context_retain(hepcl_context *context)
{
    context->references++;
    return context;
}

void hepcl_context_release(hepcl_context *context)
{
    if (!context || process_is_forked() || --context->references) return;
    cache_destroy(context);
    pool_drop_idle(context);
    programs_destroy(context);
    if (context->service) context->cl->ReleaseCommandQueue(context->service);
    if (context->handle) context->cl->ReleaseContext(context->handle);
    device_release(context->cl, &context->device);
    trace_destroy(&context->trace);
    pthread_mutex_destroy(&context->pool.lock);
    pthread_mutex_destroy(&context->programs.lock);
    free(context);
}

const hepcl_device *hepcl_context_device(const hepcl_context *context)
{
    return &context->device.about;
}

hepcl_shape hepcl_context_shape(const hepcl_context *context)
{
    return context->shape;
}

void hepcl_context_get_counts(const hepcl_context *context, hepcl_context_counts *counts)
{
    const hepcl_context_counts now = {
        .size = sizeof now,
        .device_bytes = context->pool.device.bytes,
        .peak_device_bytes = context->pool.device.peak,
        .pinned_bytes = context->pool.pinned.bytes,
        .objects_created = context->objects_created,
        .programs_compiled = context->programs.compiled,
        .programs_loaded = context->programs.loaded,
        .jobs = context->jobs,
        .reruns = context->reruns,
        .conditions_bytes = context->cache.bytes,
        .uploads = context->cache.uploads,
        .upload_bytes = context->cache.upload_bytes,
        .upload_hits = context->cache.upload_hits,
        .products = context->cache.products,
        .product_hits = context->cache.product_hits,
        .fill_waits = context->cache.waits,
        .fill_failures = context->cache.failures,
        .evictions = context->cache.evictions,
        .spans_dropped = context->trace.dropped,
    };
    copy_sized(counts, &now);
}
