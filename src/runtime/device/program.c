/* Builds each program once for a context, from cl/common and an algorithm's sources, and looks up
   its kernels. */
#include "runtime/device/program.h"

#include "base/checks.h"
#include "runtime/device/identity.h"
#include "runtime/device/pocl_cache.h"
#include "runtime/device/program_cache.h"

#include "embedded/common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* This option comes first, so that the options without it are the rest of the same string. */
#define ROUNDING_OPTION "-cl-fp32-correctly-rounded-divide-sqrt "

static const hepcl_source *const common_sources[] = {
    &common_base_cl,  &common_blocks_h,  &common_vendor_cl, &common_lanes_cl,
    &common_group_cl, &common_report_cl, &common_table_cl,  &common_sort_cl,
    &common_atan2_cl, &common_ln_cl,     &common_helix_cl,  NULL};

static void print_sources(FILE *stream, const hepcl_source *const *sources)
{
    for (; *sources; sources++)
        fprintf(stream, "#line 1 \"%s\"\n%s\n", (*sources)->name, (*sources)->text);
}

/* Returns the text of cl/common followed by the sources, which the caller frees; null if memory
   runs out. */
static char *joined_source(const hepcl_source *const *sources)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream) return NULL;
    print_sources(stream, common_sources);
    print_sources(stream, sources);
    const bool written = !ferror(stream);
    if (!fclose(stream) && written) return text;
    free(text);
    return NULL;
}

/* Returns the compiler's options, which the caller frees; null if memory runs out. */
static char *build_options(const driver_context *driver, hepcl_shape shape, size_t group_size,
                           const char *defines)
{
    const hepcl_device *device = &driver->device.about;
    const int lanes = shape == HEPCL_SHAPE_GPU ? 1 : device->float_lanes >= 16 ? 16 : 8;
    const char *vendor = strstr(device->platform, "NVIDIA")    ? " -DNVIDIA"
                         : strstr(device->platform, "rusticl") ? " -DRUSTICL"
                                                               : "";
    char *options = NULL;
    /* -w turns warnings off, because some drivers print them on the terminal. */
    const int length =
        asprintf(&options, ROUNDING_OPTION "-cl-std=CL1.2 -w%s -DLANES=%d -DGROUP=%zu %s", vendor,
                 lanes, group_size, defines ? defines : "");
    return length < 0 ? NULL : options;
}

static hepcl_identity identify(const driver_context *driver, const char *source,
                               const char *options)
{
    const device_entry *device = &driver->device;
    const char *const parts[] = {source,
                                 options,
                                 HEPCL_VERSION,
                                 device->about.platform,
                                 device->versions,
                                 device->about.name,
                                 device->about.driver};
    hepcl_identity identity = {0};
    for (size_t i = 0; i < HEPCL_LENGTH(parts); i++)
        identity = identity_extended(identity, parts[i], strlen(parts[i]));
    return identity;
}

static hepcl_status fail_build(driver_context *driver, cl_program program, cl_int code,
                               hepcl_error *err)
{
    const opencl_api *cl = driver->cl;
    size_t length = 0;
    cl->GetProgramBuildInfo(program, driver->device.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
    char *log = calloc(length + 1, 1);
    if (log)
        cl->GetProgramBuildInfo(program, driver->device.id, CL_PROGRAM_BUILD_LOG, length, log,
                                NULL);
    const hepcl_status status = opencl_check(code, "clBuildProgram", err);
    const bool is_pocl = device_is_pocl(&driver->device);
    if (err)
        hepcl_error_set(err, status, "%s%s\n%s", err->message,
                        is_pocl ? "; note that PoCL needs a writable POCL_CACHE_DIR" : "",
                        log ? log : "");
    free(log);
    return status;
}

static hepcl_status build(program_list *programs, hepcl_program *program, const char *source,
                          const char *options, hepcl_error *err)
{
    driver_context *driver = programs->driver;
    const opencl_api *cl = driver->cl;
    driver->objects_created++;
    const char *without_rounding = options + strlen(ROUNDING_OPTION);
    /* Many drivers honour the rounding option although their devices do not promise correct
       rounding. OpenCL lets such a driver refuse the option, and then the program is built without
       it. */
    const bool may_refuse_rounding = !driver->device.about.rounds_correctly;
    program->handle = program_cache_load(driver, program->identity, options);
    if (!program->handle && may_refuse_rounding)
        program->handle = program_cache_load(driver, program->identity, without_rounding);
    if (program->handle) {
        programs->loaded++;
        return HEPCL_OK;
    }
    if (device_is_pocl(&driver->device)) HEPCL_TRY(pocl_cache_check_room(err));
    cl_int code = CL_SUCCESS;
    program->handle = cl->CreateProgramWithSource(driver->handle, 1, &source, NULL, &code);
    HEPCL_TRY(opencl_check(code, "clCreateProgramWithSource", err));
    code = cl->BuildProgram(program->handle, 1, &driver->device.id, options, NULL, NULL);
    if (may_refuse_rounding &&
        (code == CL_INVALID_BUILD_OPTIONS || code == CL_BUILD_PROGRAM_FAILURE))
        code =
            cl->BuildProgram(program->handle, 1, &driver->device.id, without_rounding, NULL, NULL);
    if (code != CL_SUCCESS) return fail_build(driver, program->handle, code, err);
    programs->compiled++;
    program_cache_store(driver, program->identity, program->handle);
    return HEPCL_OK;
}

static void destroy(driver_context *driver, hepcl_program *program)
{
    for (hepcl_kernel *kernel = program->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        launch_order_leave(kernel->order, driver);
        free(kernel);
    }
    if (program->handle) driver->cl->ReleaseProgram(program->handle);
    free(program);
}

static hepcl_status find_or_build(program_list *programs, const char *source, const char *options,
                                  size_t group_size, hepcl_program **out, hepcl_error *err)
{
    const hepcl_identity identity = identify(programs->driver, source, options);
    for (*out = programs->first; *out; *out = (*out)->next)
        if (identity_equal((*out)->identity, identity)) return HEPCL_OK;
    hepcl_program *program = calloc(1, sizeof *program);
    if (!program) return FAIL_HOST_MEMORY(err);
    *program =
        (hepcl_program){.identity = identity, .group_size = group_size, .next = programs->first};
    const uint64_t start = trace_now(programs->trace);
    const hepcl_status status = build(programs, program, source, options, err);
    trace_add(programs->trace, (hepcl_span){.name = "compile",
                                            .kind = HEPCL_SPAN_HOST,
                                            .host_start = start,
                                            .host_end = trace_now(programs->trace)});
    if (status == HEPCL_OK) *out = programs->first = program;
    else destroy(programs->driver, program);
    return status;
}

hepcl_status program_get(program_list *programs, hepcl_shape shape,
                         const hepcl_source *const *sources, size_t group_size, const char *defines,
                         hepcl_program **out, hepcl_error *err)
{
    REQUIRE(sources);
    for (size_t i = 0; sources[i]; i++)
        if (!sources[i]->name || !sources[i]->text)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "a source needs a name and a text");
    if (!group_size || group_size > LARGEST_GROUP || group_size & (group_size - 1))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "a group size is a power of two up to %d, not %zu",
                          LARGEST_GROUP, group_size);
    char *source = joined_source(sources);
    char *options = build_options(programs->driver, shape, group_size, defines);
    pthread_mutex_lock(&programs->lock);
    const hepcl_status status = source && options
                                    ? find_or_build(programs, source, options, group_size, out, err)
                                    : FAIL_HOST_MEMORY(err);
    pthread_mutex_unlock(&programs->lock);
    free(source);
    free(options);
    return status;
}

hepcl_status kernel_instantiate(driver_context *driver, const hepcl_kernel *kernel, cl_kernel *out,
                                hepcl_error *err)
{
    cl_int code = CL_SUCCESS;
    *out = driver->cl->CreateKernel(kernel->program->handle, kernel->name, &code);
    driver->objects_created++;
    return opencl_check(code, "clCreateKernel", err);
}

/* Creates the kernel once, so that a wrong name or too large a group shows when the processor is
   made, and not in its first job. */
static hepcl_status try_kernel(driver_context *driver, hepcl_kernel *kernel, size_t *allowed_items,
                               hepcl_error *err)
{
    cl_kernel handle = NULL;
    HEPCL_TRY(failed_in(kernel_instantiate(driver, kernel, &handle, err), err, "kernel %s",
                        kernel->name));
    size_t limit = 0;
    hepcl_status status = OPENCL(driver->cl, err, GetKernelInfo, handle, CL_KERNEL_NUM_ARGS,
                                 sizeof kernel->argument_count, &kernel->argument_count, NULL);
    if (status == HEPCL_OK)
        status = OPENCL(driver->cl, err, GetKernelWorkGroupInfo, handle, driver->device.id,
                        CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
    driver->cl->ReleaseKernel(handle);
    if (status != HEPCL_OK || limit >= kernel->program->group_size) return status;
    *allowed_items = limit;
    return HEPCL_FAIL(err, HEPCL_E_DEVICE,
                      "kernel %s needs groups of %zu, and the device allows it %zu; "
                      "try HEPCL_SHAPE=cpu",
                      kernel->name, kernel->program->group_size, limit);
}

static hepcl_status find_or_add_kernel(program_list *programs, hepcl_program *program,
                                       const char *name, const hepcl_kernel **out,
                                       size_t *allowed_items, hepcl_error *err)
{
    for (*out = program->kernels; *out; *out = (*out)->next)
        if (!strcmp((*out)->name, name)) return HEPCL_OK;
    hepcl_kernel *kernel = malloc(sizeof *kernel + strlen(name) + 1);
    if (!kernel) return FAIL_HOST_MEMORY(err);
    kernel->program = program;
    kernel->index = programs->kernel_count++;
    kernel->next = program->kernels;
    memcpy(kernel->name, name, strlen(name) + 1);
    hepcl_status status = try_kernel(programs->driver, kernel, allowed_items, err);
    if (status == HEPCL_OK) {
        kernel->order = launch_order_join(identity_extended(program->identity, name, strlen(name)));
        if (!kernel->order) status = FAIL_HOST_MEMORY(err);
    }
    if (status != HEPCL_OK) {
        free(kernel);
        return status;
    }
    *out = program->kernels = kernel;
    return HEPCL_OK;
}

hepcl_status program_kernel(program_list *programs, hepcl_program *program, const char *name,
                            const hepcl_kernel **out, size_t *allowed_items, hepcl_error *err)
{
    REQUIRE(program);
    REQUIRE(name);
    pthread_mutex_lock(&programs->lock);
    const hepcl_status status =
        find_or_add_kernel(programs, program, name, out, allowed_items, err);
    pthread_mutex_unlock(&programs->lock);
    return status;
}

void programs_init(program_list *programs, driver_context *driver, span_store *trace)
{
    programs->driver = driver;
    programs->trace = trace;
    pthread_mutex_init(&programs->lock, NULL);
}

void programs_destroy(program_list *programs)
{
    for (hepcl_program *program = programs->first, *next; program; program = next) {
        next = program->next;
        destroy(programs->driver, program);
    }
    pthread_mutex_destroy(&programs->lock);
}
