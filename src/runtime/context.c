#include "runtime/context.h"

#include "runtime/error.h"
#include "runtime/float_mode.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_GPU_GROUP = 32 };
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
        shape = device->is_gpu && fits_groups ? HEPCL_SHAPE_GPU : HEPCL_SHAPE_CPU;
    if (shape != HEPCL_SHAPE_CPU && shape != HEPCL_SHAPE_GPU)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "there is no shape %d", (int)shape);
    if (shape == HEPCL_SHAPE_GPU && !fits_groups)
        return HEPCL_FAIL(err, HEPCL_E_DEVICE,
                          "the GPU shape needs work-groups of %d, and %s allows %u",
                          LEAST_GPU_GROUP, device->name, device->max_group_size);
    *out = shape;
    return HEPCL_OK;
}

hepcl_status context_open_queue(hepcl_context *context, cl_command_queue *out, hepcl_error *err)
{
    cl_int code = CL_SUCCESS;
    *out = context->cl->CreateCommandQueue(context->handle, context->device.id, 0, &code);
    context->objects_created++;
    return opencl_check(code, "clCreateCommandQueue", err);
}

static hepcl_status open_device(hepcl_context *context, const hepcl_context_options *options,
                                hepcl_error *err)
{
    const char *spec = options->device ? options->device : nonempty_variable("HEPCL_DEVICE");
    HEPCL_TRY(device_select(context->cl, spec, &context->device, err));
    HEPCL_TRY(choose_shape(&context->device.about, options->shape, &context->shape, err));
    pool_set_limits(context, options->memory_limit, options->pinned_limit);
    const uint64_t share = context->pool.device.limit / 2;
    context->cache.limit = share < DEFAULT_CONDITIONS_BYTES ? share : DEFAULT_CONDITIONS_BYTES;
    if (options->conditions_limit) context->cache.limit = options->conditions_limit;
    cl_int code = CL_SUCCESS;
    context->handle = context->cl->CreateContext(NULL, 1, &context->device.id, NULL, NULL, &code);
    HEPCL_TRY(opencl_check(code, "clCreateContext", err));
    return context_open_queue(context, &context->service, err);
}

hepcl_status context_create_with(const opencl_api *cl, const hepcl_context_options *options,
                                 hepcl_context **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    hepcl_context_options given = {.size = sizeof given};
    TAKE_OPTIONS(given, options);
    hepcl_context *context = calloc(1, sizeof *context);
    if (!context) return FAIL_HOST_MEMORY(err);
    context->references = 1;
    context->cl = cl;
    context->check_memory = given.check_memory;
    context->junk_byte = given.junk_byte;
    pthread_mutex_init(&context->pool.lock, NULL);
    pthread_mutex_init(&context->programs.lock, NULL);
    cache_init(&context->cache);

    const fenv_t callers_mode = enter_default_float_mode();
    const hepcl_status status = open_device(context, &given, err);
    fesetenv(&callers_mode);
    if (status == HEPCL_OK) *out = context;
    else hepcl_context_release(context);
    return status;
}

hepcl_status hepcl_context_create(const hepcl_context_options *options, hepcl_context **out,
                                  hepcl_error *err)
{
    return context_create_with(opencl_system(), options, out, err);
}

hepcl_context *context_retain(hepcl_context *context)
{
    context->references++;
    return context;
}

void hepcl_context_release(hepcl_context *context)
{
    if (!context || --context->references) return;
    cache_destroy(context);
    pool_drop_idle(context);
    programs_destroy(context);
    if (context->service) context->cl->ReleaseCommandQueue(context->service);
    if (context->handle) context->cl->ReleaseContext(context->handle);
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

void hepcl_context_count(const hepcl_context *context, hepcl_context_counts *out)
{
    const hepcl_context_counts counts = {
        .size = sizeof counts,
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
    };
    copy_sized(out, &counts);
}
