/* Writes out the programs that the library would build on GPUs that are not at hand. The function
   table poses as each of them, and keeps what it is given to compile; report.py does the rest.
   usage: hepcl-target-programs FOLDER
   A line of the output has a target, a case, the file of a program's source and its options. */
#include "base/checks.h"
#include "base/tuning.h"
#include "runtime/device/context.h"
#include "validation/arithmetic.h"

#include <hepcl/catalog.h>
#include <hepcl/io.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct target {
    const char *name; /* as the vendor's compiler knows it */
    const char *platform, *driver;
    cl_uint vendor;
    cl_uint most_items, local_bytes;
    cl_uint threads_of_engine; /* this and the rest only for Intel */
    size_t sub_group_sizes[3];
} target;

/* The drivers are of the age of the compilers. */
#define AMD "AMD Accelerated Parallel Processing", "3649.0 (HSA1.1,LC)", VENDOR_AMD
#define INTEL "Intel(R) OpenCL HD Graphics", "22.43.24595", VENDOR_INTEL
static const target targets[] = {{"gfx942", AMD, 256, 64 << 10, 0, {0}},
                                 {"gfx1100", AMD, 256, 64 << 10, 0, {0}},
                                 {"tgllp", INTEL, 512, 64 << 10, 7, {8, 16, 32}},
                                 {"dg2", INTEL, 1024, 64 << 10, 8, {8, 16, 32}},
                                 {"pvc", INTEL, 1024, 128 << 10, 8, {16, 32}}};

/* With the defaults and the presets, these settings take every branch of the preprocessor. */
static const struct {
    const char *algorithm, *name, *assignments[4];
} further_cases[] = {
    {"triplet", "strips", {"useStripInfo=true", "compatSeedLimit=5", "inputVertices=true"}}};

static struct {
    const char *folder;
    const target *target;
    char name[128]; /* of the case */
    unsigned programs;
} current;

static cl_int answer(const void *bytes, size_t length, size_t size, void *value, size_t *used)
{
    if (value && size < length) return CL_INVALID_VALUE;
    if (value) memcpy(value, bytes, length);
    if (used) *used = length;
    return CL_SUCCESS;
}
#define ANSWER(field) answer(&(field), sizeof(field), size, value, used)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, size, value, used)

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t size,
                            void *value, size_t *used)
{
    if (name == CL_PLATFORM_NAME) return ANSWER_TEXT(current.target->platform);
    return clGetPlatformInfo(platform, name, size, value, used);
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                          size_t *used)
{
    const target *posed = current.target;
    const cl_device_type type = CL_DEVICE_TYPE_GPU;
    const size_t most_items = posed->most_items;
    const cl_ulong local_bytes = posed->local_bytes;
    size_t sub_groups = 0;
    while (sub_groups < 3 && posed->sub_group_sizes[sub_groups]) sub_groups++;
    switch (name) {
    case CL_DEVICE_TYPE: return ANSWER(type);
    case CL_DEVICE_NAME: return ANSWER_TEXT(posed->name);
    case CL_DRIVER_VERSION: return ANSWER_TEXT(posed->driver);
    case CL_DEVICE_VENDOR_ID: return ANSWER(posed->vendor);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(most_items);
    case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(local_bytes);
    case DEVICE_THREADS_OF_ENGINE:
        return sub_groups ? ANSWER(posed->threads_of_engine) : CL_INVALID_VALUE;
    case DEVICE_SUB_GROUP_SIZES:
        return sub_groups
                   ? answer(posed->sub_group_sizes, sub_groups * sizeof(size_t), size, value, used)
                   : CL_INVALID_VALUE;
    default: return clGetDeviceInfo(device, name, size, value, used);
    }
}

static cl_int write_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    (void)count, (void)devices, (void)notify, (void)data;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%u.cl", current.folder, current.programs++);
    size_t length = 0;
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &length);
    char *source = malloc(length + 1);
    FILE *file = fopen(path, "we");
    const bool written = source && file &&
                         !clGetProgramInfo(program, CL_PROGRAM_SOURCE, length, source, NULL) &&
                         fputs(source, file) >= 0;
    free(source);
    if (!file || fclose(file) || !written) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    printf("%s\t%s\t%s\t%s\n", current.target->name, current.name, path, options);
    return CL_SUCCESS;
}

/* Nothing has been built, so there is no binary for the cache. */
static cl_int program_info(cl_program program, cl_program_info name, size_t size, void *value,
                           size_t *used)
{
    (void)program, (void)name, (void)size, (void)value, (void)used;
    return CL_INVALID_PROGRAM;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code)
{
    (void)name;
    *code = CL_SUCCESS;
    return (cl_kernel)program;
}

static cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, size_t size, void *value,
                          size_t *used)
{
    (void)kernel, (void)name;
    const cl_uint arguments = 0;
    return ANSWER(arguments);
}

static cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                         size_t size, void *value, size_t *used)
{
    (void)kernel, (void)name;
    return device_info(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, size, value, used);
}

static cl_int release_kernel(cl_kernel kernel)
{
    (void)kernel;
    return CL_SUCCESS;
}

/* `preset` and `assignments` may be null. A program goes to the first case that builds it. */
static hepcl_status write_case(hepcl_context *context, const hepcl_algorithm *algorithm,
                               const char *name, const char *preset, const char *const *assignments,
                               hepcl_error *err)
{
    snprintf(current.name, sizeof current.name, "%s%s%s", algorithm->name, *name ? "/" : "", name);
    hepcl_settings *settings = NULL;
    hepcl_processor *processor = NULL;
    HEPCL_TRY(hepcl_settings_create(algorithm, &settings, err));
    hepcl_status status = preset ? hepcl_settings_preset(settings, preset, err) : HEPCL_OK;
    for (; status == HEPCL_OK && assignments && *assignments; assignments++)
        status = hepcl_settings_assign(settings, *assignments, err);
    if (status == HEPCL_OK) status = hepcl_processor_create(context, settings, &processor, err);
    hepcl_processor_release(processor);
    hepcl_settings_release(settings);
    return status;
}

static hepcl_status write_algorithm(hepcl_context *context, const hepcl_algorithm *algorithm,
                                    hepcl_error *err)
{
    HEPCL_TRY(write_case(context, algorithm, "", NULL, NULL, err));
    for (size_t i = 0; i < algorithm->preset_count; i++) {
        const char *preset = algorithm->presets[i].name;
        HEPCL_TRY(write_case(context, algorithm, preset, preset, NULL, err));
    }
    for (size_t i = 0; i < HEPCL_LENGTH(further_cases); i++)
        if (!strcmp(further_cases[i].algorithm, algorithm->name))
            HEPCL_TRY(write_case(context, algorithm, further_cases[i].name, NULL,
                                 further_cases[i].assignments, err));
    return HEPCL_OK;
}

static hepcl_status write_catalog(hepcl_context *context, hepcl_error *err)
{
    /* The self-test builds its program, and the runtime's, before it misses the queue. */
    snprintf(current.name, sizeof current.name, "runtime");
    operation_check checks[OPERATIONS];
    const hepcl_status status = check_arithmetic(context, NULL, checks, err);
    if (status != HEPCL_E_ARGUMENT) return status;
    for (size_t i = 0; hepcl_catalog_at(i); i++)
        HEPCL_TRY(write_algorithm(context, hepcl_catalog_at(i), err));
    return HEPCL_OK;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: hepcl-target-programs FOLDER\n", stderr);
        return 2;
    }
    current.folder = argv[1];
    /* Neither stored binaries nor tuned sizes of this machine may take part. */
    setenv("HEPCL_CACHE_DIR", current.folder, 1);
    setenv("HEPCL_TUNING", "built-in", 1);
    opencl_api table = *opencl_system();
    table.GetPlatformInfo = platform_info;
    table.GetDeviceInfo = device_info;
    table.BuildProgram = write_program;
    table.GetProgramInfo = program_info;
    table.CreateKernel = create_kernel;
    table.GetKernelInfo = kernel_info;
    table.GetKernelWorkGroupInfo = group_info;
    table.ReleaseKernel = release_kernel;
    const hepcl_context_options options = {
        .size = sizeof options, .device = "gpu", .shape = HEPCL_SHAPE_GPU, .builds_ahead = true};
    hepcl_error error;
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && i < HEPCL_LENGTH(targets); i++) {
        current.target = &targets[i];
        hepcl_context *context = NULL;
        status = context_create_with(&table, &options, &context, &error);
        if (status == HEPCL_OK) status = write_catalog(context, &error);
        hepcl_context_release(context);
    }
    if (status != HEPCL_OK)
        fprintf(stderr, "%s, %s: %s\n", current.target->name, current.name, error.message);
    return status != HEPCL_OK;
}
