/* Creates a context from its options, or adopts the caller's, and owns its pool, programs, cache
   and trace. */
#include "runtime/device/context.h"

#include "base/array.h"
#include "base/checks.h"
#include "base/drivers.h"
#include "runtime/device/float_mode.h"
#include "runtime/device/pocl_cache.h"
#include "runtime/device/pocl_exit.h"
#include "runtime/device/process.h"
#include "runtime/device/waiting.h"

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

hepcl_status hepcl_device_describe(size_t index, hepcl_device *device, hepcl_error *err)
{
    REQUIRE(device);
    REQUIRE(device->size);
    device_list list;
    hepcl_status status = device_list_all(opencl_system(), &list, err);
    if (index < list.count) {
        /* It has the tuning that a context with the default options would get. */
        hepcl_device *about = &list.entries[index].about;
        hepcl_shape shape = HEPCL_SHAPE_AUTO;
        chosen_sizes sizes;
        if (choose_shape(about, shape, &shape, NULL) == HEPCL_OK)
            sizes_choose_at_start(about, shape, &sizes, NULL);
        copy_sized(device, about);
    } else if (status == HEPCL_OK)
        status = HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "there is no device %zu, only %zu devices",
                            index, list.count);
    free(list.entries);
    return status;
}

hepcl_status context_open_queue(hepcl_context *context, cl_command_queue *out, hepcl_error *err)
{
    cl_int code = CL_SUCCESS;
    const cl_command_queue_properties timed = context->trace.limit ? CL_QUEUE_PROFILING_ENABLE : 0;
    *out = context->driver.cl->CreateCommandQueue(context->driver.handle, context->driver.device.id,
                                                  timed, &code);
    context->driver.objects_created++;
    return opencl_check(code, "clCreateCommandQueue", err);
}

/* The devices are those that the options name, or else the rest of the previous context's. */
static hepcl_status find_devices(hepcl_context *context, const hepcl_context *previous,
                                 const hepcl_context_options *options, hepcl_error *err)
{
    device_list *devices = &context->devices;
    if (previous) {
        const size_t count = previous->devices.count - 1;
        HEPCL_TRY(ARRAY_RESERVE(devices->entries, devices->capacity, count, err));
        memcpy(devices->entries, previous->devices.entries + 1, count * sizeof *devices->entries);
        devices->count = count;
        return HEPCL_OK;
    }
    const char *spec = options->device ? options->device : nonempty_variable("HEPCL_DEVICE");
    device_list all;
    hepcl_status status = device_list_all(context->driver.cl, &all, err);
    if (status == HEPCL_OK) status = device_list_choose(&all, spec, devices, err);
    free(all.entries);
    return status;
}

static hepcl_status open_handle(hepcl_context *context, const hepcl_context *previous,
                                const hepcl_context_options *options, hepcl_error *err)
{
    HEPCL_TRY(find_devices(context, previous, options, err));
    context->options = *options;
    context->options.device = NULL;
    driver_context *driver = &context->driver;
    driver->device = context->devices.entries[0];
    HEPCL_TRY(device_limit_cores(driver->cl, options->threads, &driver->device, err));
    cl_int code = CL_SUCCESS;
    driver->handle = driver->cl->CreateContext(NULL, 1, &driver->device.id, NULL, NULL, &code);
    return opencl_check(code, "clCreateContext", err);
}

static hepcl_status adopt_handle(driver_context *driver, cl_context handle, cl_device_id device,
                                 const hepcl_context_options *options, hepcl_error *err)
{
    if (options->device || options->threads)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "an adopted context has the caller's device, so "
                          "its options cannot set device or threads");
    HEPCL_TRY(device_adopt(driver->cl, device, &driver->device, err));
    HEPCL_TRY(OPENCL(driver->cl, err, RetainContext, handle));
    driver->handle = handle;
    return HEPCL_OK;
}

static hepcl_status apply_options(hepcl_context *context, const hepcl_context_options *options,
                                  hepcl_error *err)
{
    if (options->waiting != HEPCL_WAIT_IN_DRIVER && options->waiting != HEPCL_WAIT_ASLEEP)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "there is no way of waiting %d",
                          (int)options->waiting);
    /* In Intel's CPU driver a thread that waits runs kernels too, which would take one core more
       than the limit allows. So on a part of such a device, the thread sleeps. */
    const bool waiter_would_compute =
        context->driver.device.is_part && !device_is_pocl(&context->driver.device);
    context->driver.waiting = waiter_would_compute ? HEPCL_WAIT_ASLEEP : options->waiting;
    if (device_is_pocl(&context->driver.device)) {
        context->orders_launches = true;
        pocl_cache_open();
        pocl_guard_exit();
    }
    context->programs.builds_ahead = options->builds_ahead;
    context->programs.postpones_build = options->postpones_build;
    context->programs.postponing_data = options->postponing_data;
    context->check_memory = options->check_memory;
    context->junk_byte = options->junk_byte;
    context->trace.limit = options->trace_limit;
    HEPCL_TRY(choose_shape(&context->driver.device.about, options->shape, &context->shape, err));
    HEPCL_TRY(
        sizes_choose_at_start(&context->driver.device.about, context->shape, &context->sizes, err));
    pool_set_limits(&context->pool, options->memory_limit, options->pinned_limit);
    const uint64_t share = context->pool.device.limit / 2;
    context->cache.limit = share < DEFAULT_CONDITIONS_BYTES ? share : DEFAULT_CONDITIONS_BYTES;
    if (options->conditions_limit) context->cache.limit = options->conditions_limit;
    return context_open_queue(context, &context->driver.service, err);
}

/* Adopts `handle` and `device`, or opens a new OpenCL context if the handle is null. */
static hepcl_status create(const opencl_api *cl, cl_context handle, cl_device_id device,
                           const hepcl_context *previous, const hepcl_context_options *options,
                           hepcl_context **out, hepcl_error *err)
{
    hepcl_context_options given = {.size = sizeof given};
    TAKE_OPTIONS(given, options);
    HEPCL_TRY(process_claim(err));
    hepcl_context *context = calloc(1, sizeof *context);
    if (!context) return FAIL_HOST_MEMORY(err);
    context->references = 1;
    context->driver.cl = cl;
    pool_init(&context->pool, &context->driver);
    programs_init(&context->programs, &context->driver, &context->trace);
    cache_init(&context->cache, &context->pool);
    trace_init(&context->trace);

    const fenv_t callers_mode = enter_default_float_mode();
    hepcl_status status = handle ? adopt_handle(&context->driver, handle, device, &given, err)
                                 : open_handle(context, previous, &given, err);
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
    return create(cl, NULL, NULL, NULL, options, out, err);
}

hepcl_status context_adopt_with(const opencl_api *cl, cl_context handle, cl_device_id device,
                                const hepcl_context_options *options, hepcl_context **out,
                                hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(handle);
    REQUIRE(device);
    return create(cl, handle, device, NULL, options, out, err);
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

hepcl_status hepcl_context_next(hepcl_context *context, hepcl_context **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(context);
    *out = context->next;
    if (*out || context->devices.count < 2) return HEPCL_OK;
    HEPCL_TRY(
        failed_in(create(context->driver.cl, NULL, NULL, context, &context->options, out, err), err,
                  "opening the next device, %s", context->devices.entries[1].about.name));
    hepcl_context *of_other_thread = NULL;
    if (atomic_compare_exchange_strong(&context->next, &of_other_thread, *out)) return HEPCL_OK;
    hepcl_context_release(*out);
    *out = of_other_thread;
    return HEPCL_OK;
}

hepcl_status context_check(const hepcl_context *context, hepcl_error *err)
{
    HEPCL_TRY(process_check(err));
    return context->driver.lost
               ? describe_loss(&context->driver, context->driver.lost, "a command", err)
               : HEPCL_OK;
}

hepcl_context *context_retain(hepcl_context *context)
{
    context->references++;
    return context;
}

void hepcl_context_release(hepcl_context *context) /* NOLINT(misc-no-recursion) */
{
    if (!context || process_is_forked() || --context->references) return;
    hepcl_context_release(context->next);
    free(context->devices.entries);
    cache_destroy(&context->cache);
    pool_destroy(&context->pool);
    programs_destroy(&context->programs);
    if (context->driver.service) context->driver.cl->ReleaseCommandQueue(context->driver.service);
    if (context->driver.handle) context->driver.cl->ReleaseContext(context->driver.handle);
    device_release(context->driver.cl, &context->driver.device);
    trace_destroy(&context->trace);
    free(context);
}

const hepcl_device *hepcl_context_device(const hepcl_context *context)
{
    return &context->driver.device.about;
}

hepcl_shape hepcl_context_shape(const hepcl_context *context)
{
    return context->shape;
}

uint32_t hepcl_context_launch_size(const hepcl_context *context, const hepcl_launch_size *size)
{
    return sizes_value(&context->sizes, size);
}

hepcl_status hepcl_context_set_tuning(hepcl_context *context, const char *text, hepcl_error *err)
{
    REQUIRE(context);
    REQUIRE(text);
    hepcl_device *device = &context->driver.device.about;
    HEPCL_TRY(sizes_parse(text, kind_in_shape(device, context->shape), &context->sizes, err));
    *device->tuning_file = '\0';
    return HEPCL_OK;
}

void hepcl_context_get_counts(const hepcl_context *context, hepcl_context_counts *counts)
{
    hepcl_context_counts sum = {.size = sizeof sum};
    for (; context; context = context->next) {
        sum.device_bytes += context->pool.device.bytes;
        sum.peak_device_bytes += context->pool.device.peak;
        sum.pinned_bytes += context->pool.pinned.bytes;
        sum.objects_created += context->driver.objects_created;
        sum.programs_compiled += context->programs.compiled;
        sum.programs_loaded += context->programs.loaded;
        sum.jobs += context->jobs;
        sum.reruns += context->reruns;
        sum.conditions_bytes += context->cache.bytes;
        sum.uploads += context->cache.uploads;
        sum.upload_bytes += context->cache.upload_bytes;
        sum.upload_hits += context->cache.upload_hits;
        sum.products += context->cache.products;
        sum.product_hits += context->cache.product_hits;
        sum.fill_waits += context->cache.waits;
        sum.fill_failures += context->cache.failures;
        sum.evictions += context->cache.evictions;
        sum.spans_dropped += context->trace.dropped;
    }
    copy_sized(counts, &sum);
}

bool hepcl_trace_take(hepcl_context *context, hepcl_span *span)
{
    return !process_is_forked() && trace_take(&context->trace, span);
}
