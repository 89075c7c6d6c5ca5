/* Lists and describes the OpenCL devices, and limits the cores of a CPU. */
#include "runtime/device/device.h"

#include "base/array.h"
#include "base/checks.h"
#include "base/cores.h"
#include "runtime/device/float_mode.h"
#include "runtime/device/process.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A property that the driver will not give stays empty or zero. */
static void describe(const opencl_api *cl, cl_platform_id platform, cl_device_id id,
                     device_entry *out)
{
    *out = (device_entry){.about.size = sizeof out->about, .id = id, .platform = platform};
    hepcl_device *about = &out->about;
    char platform_version[256] = "", device_version[256] = "";
    cl_device_type type = 0;
    cl_device_fp_config rounding = 0;
    cl_bool unified = CL_FALSE;
    size_t group_size = 0;
    cl->GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof about->platform, about->platform, NULL);
    cl->GetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof platform_version, platform_version,
                        NULL);
#define ASK(property, field) cl->GetDeviceInfo(id, property, sizeof(field), &(field), NULL)
    ASK(CL_DEVICE_NAME, about->name);
    ASK(CL_DRIVER_VERSION, about->driver);
    ASK(CL_DEVICE_VERSION, device_version);
    ASK(CL_DEVICE_TYPE, type);
    ASK(CL_DEVICE_VENDOR_ID, about->vendor_id);
    ASK(CL_DEVICE_SINGLE_FP_CONFIG, rounding);
    ASK(CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    ASK(CL_DEVICE_MAX_COMPUTE_UNITS, about->compute_units);
    ASK(CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size);
    ASK(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, about->float_lanes);
    ASK(CL_DEVICE_GLOBAL_MEM_SIZE, about->memory_bytes);
    ASK(CL_DEVICE_MAX_MEM_ALLOC_SIZE, about->max_buffer_bytes);
    ASK(CL_DEVICE_LOCAL_MEM_SIZE, about->local_bytes);
#undef ASK
    about->is_gpu = type & CL_DEVICE_TYPE_GPU;
    about->is_cpu = type & CL_DEVICE_TYPE_CPU;
    about->rounds_correctly = rounding & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    about->max_group_size = (uint32_t)group_size;
    out->shares_host_memory = unified;
    out->compiler = vendor_options_for(cl, id, about);
    out->make_placed_buffer = (placed_buffer_maker *)cl->GetExtensionFunctionAddressForPlatform(
        platform, "clCreateBufferNV");
    snprintf(out->versions, sizeof out->versions, "%s\n%s", platform_version, device_version);
}

static hepcl_status add_platform(const opencl_api *cl, cl_platform_id platform, device_list *list,
                                 hepcl_error *err)
{
    cl_uint count = 0;
    /* It is normal for a platform to have no devices, but OpenCL reports that as an error. */
    if (cl->GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) || !count) return HEPCL_OK;
    HEPCL_TRY(ARRAY_RESERVE(list->entries, list->capacity, list->count + count, err));
    cl_device_id *ids = calloc(count, sizeof(cl_device_id));
    if (!ids) return FAIL_HOST_MEMORY(err);
    const hepcl_status status =
        OPENCL(cl, err, GetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, ids, NULL);
    for (cl_uint i = 0; status == HEPCL_OK && i < count; i++)
        describe(cl, platform, ids[i], &list->entries[list->count++]);
    free(ids);
    return status;
}

static hepcl_status add_platforms(const opencl_api *cl, device_list *list, hepcl_error *err)
{
    cl_uint count = 0;
    if (cl->GetPlatformIDs(0, NULL, &count) || !count) return HEPCL_OK;
    cl_platform_id *platforms = calloc(count, sizeof(cl_platform_id));
    if (!platforms) return FAIL_HOST_MEMORY(err);
    hepcl_status status = OPENCL(cl, err, GetPlatformIDs, count, platforms, NULL);
    for (cl_uint i = 0; status == HEPCL_OK && i < count; i++)
        status = add_platform(cl, platforms[i], list, err);
    free(platforms);
    return status;
}

hepcl_status device_list_all(const opencl_api *cl, device_list *list, hepcl_error *err)
{
    *list = (device_list){0};
    HEPCL_TRY(process_claim(err));
    const fenv_t callers_mode = enter_default_float_mode();
    /* The first listing starts the loader and the drivers. A second thread that arrives meanwhile
       would crash or be shown no device. */
    static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&listing);
    const hepcl_status status = add_platforms(cl, list, err);
    pthread_mutex_unlock(&listing);
    fesetenv(&callers_mode);
    return status;
}

hepcl_status device_adopt(const opencl_api *cl, cl_device_id id, device_entry *out,
                          hepcl_error *err)
{
    cl_platform_id platform = NULL;
    HEPCL_TRY(OPENCL(cl, err, GetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                     &platform, NULL));
    describe(cl, platform, id, out);
    HEPCL_TRY(OPENCL(cl, err, RetainDevice, id));
    out->is_adopted = true;
    return HEPCL_OK;
}

static hepcl_status make_part(const opencl_api *cl, cl_device_id whole, uint32_t cores,
                              cl_device_id *out, hepcl_error *err)
{
    cl_uint most_parts = 0;
    cl->GetDeviceInfo(whole, CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sizeof most_parts, &most_parts,
                      NULL);
    /* Mesa's rusticl reports no parts and lacks clCreateSubDevices, so calling that would crash. */
    if (!most_parts) return HEPCL_FAIL(err, HEPCL_E_DEVICE, "its driver cannot divide it");
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, cores,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    return OPENCL(cl, err, CreateSubDevices, whole, counts, 1, out, NULL);
}

hepcl_status device_limit_cores(const opencl_api *cl, uint32_t cores, device_entry *device,
                                hepcl_error *err)
{
    const uint32_t allowed = allowed_cores(cores);
    if (!device->about.is_cpu || allowed >= device->about.compute_units) return HEPCL_OK;
    cl_device_id part = NULL;
    const hepcl_status status = make_part(cl, device->id, allowed, &part, err);
    /* If only the affinity mask sets the limit, the whole device will do: the driver's threads
       inherit the mask, and so keep to it even if there are too many of them. */
    if (status != HEPCL_OK)
        return allowed == allowed_cores(0)
                   ? HEPCL_OK
                   : failed_in(status, err, "limiting the threads of %s", device->about.name);
    device->id = part;
    device->is_part = true;
    device->about.compute_units = allowed;
    return HEPCL_OK;
}

bool device_is_pocl(const device_entry *device)
{
    return strstr(device->about.platform, "Portable Computing");
}

void device_release(const opencl_api *cl, const device_entry *device)
{
    /* PoCL's threads read a sub-device even after its queues are finished and released, and crash
       if it is gone. So on PoCL the device is never released. */
    if ((device->is_part || device->is_adopted) && !device_is_pocl(device))
        cl->ReleaseDevice(device->id);
}

hepcl_status hepcl_device_count(size_t *count, hepcl_error *err)
{
    REQUIRE(count);
    device_list list;
    const hepcl_status status = device_list_all(opencl_system(), &list, err);
    *count = list.count;
    free(list.entries);
    return status;
}
