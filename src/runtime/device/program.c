/* Builds each program once for a context, from cl/common and an algorithm's sources, and looks up
   its kernels. */
#include "runtime/device/program.h"

#include "base/checks.h"
#include "base/tuning.h"
#include "runtime/device/float_mode.h"
#include "runtime/device/identity.h"
#include "runtime/device/pocl_cache.h"
#include "runtime/device/program_cache.h"
#include "runtime/device/program_notes.h"

#include "embedded/common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    const vendor_options *vendor = &driver->device.compiler;
    if (!defines) defines = "";
    const bool many = vendor->has_many_registers && strstr(defines, MANY_REGISTERS_DEFINE);
    char *options = NULL;
    /* -w turns warnings off, because some drivers print them on the terminal. */
    const int length =
        asprintf(&options, "%s" ROUNDING_OPTION "-cl-std=CL1.2 -w%s -DLANES=%d -DGROUP=%zu %s",
                 many ? MANY_REGISTERS_OPTION : "", vendor->defines, lanes, group_size, defines);
    return length < 0 ? NULL : options;
}

/* Returns what to try if the driver refuses these options, or null. Those that can be spared come
   first, so the others are the rest of the same string. */
static const char *fewer_options(const driver_context *driver, const char *options)
{
    if (!strncmp(options, MANY_REGISTERS_OPTION, strlen(MANY_REGISTERS_OPTION)))
        return options + strlen(MANY_REGISTERS_OPTION);
    /* Many drivers honour the rounding option although their devices do not promise correct
       rounding. OpenCL lets such a driver refuse it. */
    const bool may_refuse_rounding = !driver->device.about.rounds_correctly;
    if (may_refuse_rounding && !strncmp(options, ROUNDING_OPTION, strlen(ROUNDING_OPTION)))
        return options + strlen(ROUNDING_OPTION);
    return NULL;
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

static cl_program load(driver_context *driver, const hepcl_program *program)
{
    cl_program handle = NULL;
    for (const char *options = program->options; options && !handle;
         options = fewer_options(driver, options))
        handle = program_cache_load(driver, program->identity, options);
    return handle;
}

static hepcl_status build(program_list *programs, hepcl_program *program, hepcl_error *err)
{
    driver_context *driver = programs->driver;
    const char *source = program->source;
    const opencl_api *cl = driver->cl;
    driver->objects_created++;
    const bool is_pocl = device_is_pocl(&driver->device);
    const pocl_places places = program_note_read(driver, program->identity);
    const bool has_places = is_pocl && pocl_cache_inspect(&places);
    if (is_pocl) HEPCL_TRY(pocl_cache_check_room(err));
    const time_t start = time(NULL);
    /* PoCL compiles every kernel a second time for a binary, so it is asked for one only on
       request. That also replaces the stored one, since PoCL may have compiled more by now. */
    const bool loads = !is_pocl || !programs->builds_ahead;
    const bool stores = !is_pocl || programs->builds_ahead;
    if (loads) program->handle = load(driver, program);
    if (program->handle) {
        programs->loaded++;
        return HEPCL_OK;
    }
    cl_int code = CL_SUCCESS;
    program->handle = cl->CreateProgramWithSource(driver->handle, 1, &source, NULL, &code);
    HEPCL_TRY(opencl_check(code, "clCreateProgramWithSource", err));
    for (const char *options = program->options; options;
         options = fewer_options(driver, options)) {
        code = cl->BuildProgram(program->handle, 1, &driver->device.id, options, NULL, NULL);
        if (code != CL_INVALID_BUILD_OPTIONS && code != CL_BUILD_PROGRAM_FAILURE) break;
    }
    if (code != CL_SUCCESS) return fail_build(driver, program->handle, code, err);
    programs->compiled++;
    if (!has_places) {
        const pocl_places used = is_pocl ? pocl_cache_places_used(start) : places;
        program_note_write(driver, program->identity, &used);
    }
    if (stores) program_cache_store(driver, program->identity, program->handle);
    return HEPCL_OK;
}

/* PoCL builds one program of a context at a time anyway. Taking turns here keeps a span free of the
   wait, and does not rely on PoCL's locks. */
static hepcl_status build_in_turn(program_list *programs, hepcl_program *program, hepcl_error *err)
{
    const bool takes_turns = device_is_pocl(&programs->driver->device);
    if (takes_turns) pthread_mutex_lock(&programs->pocl_lock);
    const uint64_t start = trace_now(programs->trace);
    const fenv_t callers_mode = enter_default_float_mode();
    const hepcl_status status = build(programs, program, err);
    fesetenv(&callers_mode);
    trace_add(programs->trace, (hepcl_span){.name = "compile",
                                            .kind = HEPCL_SPAN_HOST,
                                            .host_start = start,
                                            .host_end = trace_now(programs->trace)});
    if (takes_turns) pthread_mutex_unlock(&programs->pocl_lock);
    return status;
}

hepcl_status program_build(program_list *programs, hepcl_program *program, hepcl_error *err)
{
    pthread_mutex_lock(&program->lock);
    const hepcl_status status = program->handle ? HEPCL_OK : build_in_turn(programs, program, err);
    if (status == HEPCL_OK) {
        free(program->source);
        free(program->options);
        program->source = program->options = NULL;
    } else if (program->handle) {
        programs->driver->cl->ReleaseProgram(program->handle);
        program->handle = NULL;
    }
    pthread_mutex_unlock(&program->lock);
    return status;
}

bool program_is_due(const program_list *programs, const hepcl_program *program, bool is_deferred)
{
    const driver_context *driver = programs->driver;
    /* At the first launch it is too late to choose smaller groups. NVIDIA has registers for
       LARGEST_GROUP items of any kernel. */
    const bool fits_for_sure =
        program->group_size == 1 || driver->device.about.vendor_id == VENDOR_NVIDIA;
    if (programs->builds_ahead || !fits_for_sure) return true;
    if (is_deferred) return false;
    return !programs->postpones_build || !program_note_is_missing(driver, program->identity) ||
           program_cache_has(driver, program->identity) ||
           !programs->postpones_build(programs->postponing_data, program->identity.low);
}

static void destroy(driver_context *driver, hepcl_program *program)
{
    for (hepcl_kernel *kernel = program->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        launch_order_leave(kernel->order, driver);
        free(kernel);
    }
    if (program->handle) driver->cl->ReleaseProgram(program->handle);
    pthread_mutex_destroy(&program->lock);
    free(program->source);
    free(program->options);
    free(program);
}

/* A new program takes the two texts, and leaves null in their place. */
static hepcl_status find_or_add(program_list *programs, char **source, char **options,
                                size_t group_size, hepcl_program **out, hepcl_error *err)
{
    const hepcl_identity identity = identify(programs->driver, *source, *options);
    for (*out = programs->first; *out; *out = (*out)->next)
        if (identity_equal((*out)->identity, identity)) return HEPCL_OK;
    hepcl_program *program = malloc(sizeof *program);
    if (!program) return FAIL_HOST_MEMORY(err);
    *program = (hepcl_program){.identity = identity,
                               .group_size = group_size,
                               .next = programs->first,
                               .source = *source,
                               .options = *options};
    pthread_mutex_init(&program->lock, NULL);
    *source = *options = NULL;
    *out = programs->first = program;
    return HEPCL_OK;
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
                                    ? find_or_add(programs, &source, &options, group_size, out, err)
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

/* Creates the kernel once, to find a wrong name or too large a group. */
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

hepcl_status kernel_prepare(program_list *programs, const hepcl_kernel *kernel,
                            size_t *allowed_items, hepcl_error *err)
{
    hepcl_program *program = kernel->program;
    HEPCL_TRY(program_build(programs, program, err));
    pthread_mutex_lock(&program->lock);
    /* The kernel is constant only to the algorithms. */
    hepcl_kernel *changed = (hepcl_kernel *)kernel;
    const hepcl_status status =
        kernel->is_prepared ? HEPCL_OK : try_kernel(programs->driver, changed, allowed_items, err);
    changed->is_prepared = status == HEPCL_OK;
    pthread_mutex_unlock(&program->lock);
    return status;
}

static hepcl_status find_or_add_kernel(program_list *programs, hepcl_program *program,
                                       const char *name, const hepcl_kernel **out, hepcl_error *err)
{
    for (*out = program->kernels; *out; *out = (*out)->next)
        if (!strcmp((*out)->name, name)) return HEPCL_OK;
    hepcl_kernel *kernel = calloc(1, sizeof *kernel + strlen(name) + 1);
    if (!kernel) return FAIL_HOST_MEMORY(err);
    kernel->order = launch_order_join(identity_extended(program->identity, name, strlen(name)));
    if (!kernel->order) {
        free(kernel);
        return FAIL_HOST_MEMORY(err);
    }
    kernel->program = program;
    kernel->index = programs->kernel_count++;
    kernel->next = program->kernels;
    memcpy(kernel->name, name, strlen(name) + 1);
    *out = program->kernels = kernel;
    return HEPCL_OK;
}

hepcl_status program_kernel(program_list *programs, hepcl_program *program, const char *name,
                            const hepcl_kernel **out, hepcl_error *err)
{
    REQUIRE(program);
    REQUIRE(name);
    pthread_mutex_lock(&program->lock);
    const hepcl_status status = find_or_add_kernel(programs, program, name, out, err);
    pthread_mutex_unlock(&program->lock);
    return status;
}

void programs_init(program_list *programs, driver_context *driver, span_store *trace)
{
    programs->driver = driver;
    programs->trace = trace;
    pthread_mutex_init(&programs->lock, NULL);
    pthread_mutex_init(&programs->pocl_lock, NULL);
}

void programs_destroy(program_list *programs)
{
    for (hepcl_program *program = programs->first, *next; program; program = next) {
        next = program->next;
        destroy(programs->driver, program);
    }
    pthread_mutex_destroy(&programs->lock);
    pthread_mutex_destroy(&programs->pocl_lock);
}
