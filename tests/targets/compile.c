/* Compiles every kernel for GPUs that we cannot run, with the sizes that such a device would get.
   The function table poses as that device and hands each program to clang. */
#include "support/fixture.h"

#include "base/tuning.h"
#include "runtime/device/context.h"
#include "validation/arithmetic.h"

#define CLANG "clang-15 -x cl -Xclang -finclude-default-header -D__OPENCL_VERSION__=120 program.cl"
#define AMDGCN                                                                     \
    CLANG " -target amdgcn-amd-amdhsa --rocm-device-lib-path=$(dirname $(dpkg -L " \
          "rocm-device-libs | grep /ocml.bc))"                                     \
          " -Rpass-analysis=kernel-resource-usage -Wl,--no-undefined -o program.so"

enum { LOCAL_BYTES = 32 << 10 };

static struct {
    cl_uint vendor;
    const char *command;
    size_t programs, kernels;
    long most_local_bytes;
} target;

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t size,
                            void *value, size_t *used)
{
    (void)platform, (void)name, (void)used;
    snprintf(value, size, "clang");
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                          size_t *used)
{
    const cl_int code = clGetDeviceInfo(device, name, size, value, used);
    if (name == CL_DEVICE_TYPE) *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_VENDOR_ID) *(cl_uint *)value = target.vendor;
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) *(size_t *)value = 256;
    if (name == CL_DEVICE_LOCAL_MEM_SIZE) *(cl_ulong *)value = 64 << 10;
    return code;
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *code)
{
    scratch_file("program.cl", *texts);
    return clCreateProgramWithSource(context, count, texts, lengths, code);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    (void)program, (void)count, (void)devices, (void)notify, (void)data;
    const char *remarks = succeed(text_of("options='%s'; %s", options, target.command)).messages;
    static const char label[] = "LDS Size [bytes/block]: ";
    const size_t before = target.kernels;
    for (const char *at = remarks; (at = strstr(at, label)); target.kernels++) {
        const long bytes = strtol(at += strlen(label), NULL, 10);
        cr_assert_leq(bytes, LOCAL_BYTES, "%s\n%s", options, remarks);
        if (bytes > target.most_local_bytes) target.most_local_bytes = bytes;
    }
    cr_assert_gt(target.kernels, before, "%s", remarks);
    target.programs++;
    return CL_SUCCESS;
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
    (void)kernel, (void)name, (void)used;
    memset(value, 0, size);
    return CL_SUCCESS;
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

static void compile_all(cl_uint vendor, const char *command)
{
    target.vendor = vendor;
    target.command = command;
    setenv("HEPCL_CACHE_DIR", scratch_path("cache"), 1);
    opencl_api table = *opencl_system();
    table.GetPlatformInfo = platform_info;
    table.GetDeviceInfo = device_info;
    table.CreateProgramWithSource = create_program;
    table.BuildProgram = build;
    table.CreateKernel = create_kernel;
    table.GetKernelInfo = kernel_info;
    table.GetKernelWorkGroupInfo = group_info;
    table.ReleaseKernel = release_kernel;
    const hepcl_context_options options = {
        .size = sizeof options, .device = "gpu", .shape = HEPCL_SHAPE_GPU};
    rig posing = {0};
    OK(context_create_with(&table, &options, &posing.context, &error));
    /* Between them, these settings take every branch of the preprocessor, and the most local
       memory. */
    rig_configure(&posing, settings_from(hepcl_triplet(), ""));
    rig_configure(&posing, settings_from(hepcl_triplet(),
                                         "useStripInfo=true compatSeedLimit=5 inputVertices=true"));
    rig_configure(&posing, settings_from(hepcl_gbts(), ""));
    rig_configure(&posing, settings_from(hepcl_follow(), ""));
    rig_configure(&posing, settings_from(hepcl_clusters(), ""));
    rig_configure(&posing, settings_from(hepcl_vertices(), ""));
    rig_configure(&posing, settings_from(hepcl_mahi(), "use8ts=false"));
    rig_configure(
        &posing, settings_from(hepcl_mahi(), "pulseOffsets=-1,0,1 dynamicPed=true chiSqSwitch=15"));
    operation_check checks[OPERATIONS];
    FAILS(check_arithmetic(posing.context, NULL, checks, &error), HEPCL_E_ARGUMENT,
          "queue is null");
    cr_log_info("%zu programs, %zu kernels, at most %ld bytes of local memory", target.programs,
                target.kernels, target.most_local_bytes);
}

Test(targets, all_kernels_compile_for_amd_cdna)
{
    compile_all(VENDOR_AMD, AMDGCN " -mcpu=gfx90a $options");
}

Test(targets, all_kernels_compile_for_amd_rdna)
{
    compile_all(VENDOR_AMD, AMDGCN " -mcpu=gfx1030 $options");
}

/* SPIR leaves local memory to the driver, so AMD's back end adds it up. */
Test(targets, all_kernels_compile_to_spir_with_intels_sizes)
{
    compile_all(VENDOR_INTEL,
                CLANG " -target spir64 -emit-llvm -c -o program.bc $options && " AMDGCN
                      " -mcpu=gfx1030 -O1 $options");
}
