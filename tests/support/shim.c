/* An OpenCL function table that counts calls, injects faults and poses as other devices. */
#include "support/shim.h"

#include "runtime/device/vendor_options.h"

#include "support/ledger.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

shim_state shim = {.failing_code = CL_OUT_OF_RESOURCES};
static const opencl_api *below; /* the strict table, to which calls are passed on */

static cl_int fault(void)
{
    return ++shim.calls == shim.failing_call ? shim.failing_code : CL_SUCCESS;
}

/* Both pass a call on, unless it is the one that must fail. PASS_ON is for a function that returns
   a code, and MAKE for one that returns an object. */
#define PASS_ON(name, ...)          \
    const cl_int failure = fault(); \
    return failure ? failure : below->name(__VA_ARGS__)
#define MAKE(name, ...) \
    *code = fault();    \
    return *code ? NULL : below->name(__VA_ARGS__, code)

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t size,
                            void *value, size_t *used)
{
    if (name != CL_PLATFORM_NAME || !shim.platform_name)
        return below->GetPlatformInfo(platform, name, size, value, used);
    snprintf(value, size, "%s", shim.platform_name);
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                          size_t *used)
{
    if (name == DEVICE_THREADS_OF_ENGINE && shim.threads_of_engine) {
        *(cl_uint *)value = shim.threads_of_engine;
        return CL_SUCCESS;
    }
    if (name == DEVICE_SUB_GROUP_SIZES && *shim.sub_group_sizes) {
        memcpy(value, shim.sub_group_sizes, sizeof shim.sub_group_sizes);
        return CL_SUCCESS;
    }
    const cl_int code = below->GetDeviceInfo(device, name, size, value, used);
    if (name == CL_DRIVER_VERSION && shim.driver_version)
        snprintf(value, size, "%s", shim.driver_version);
    if (name == CL_DEVICE_NAME && shim.device_name) snprintf(value, size, "%s", shim.device_name);
    if (name == CL_DEVICE_PARTITION_MAX_SUB_DEVICES && shim.is_indivisible) *(cl_uint *)value = 0;
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && shim.max_group_size)
        *(size_t *)value = shim.max_group_size;
    if (name == CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT && shim.float_lanes)
        *(cl_uint *)value = shim.float_lanes;
    if (name == CL_DEVICE_SINGLE_FP_CONFIG && shim.promises_no_rounding)
        *(cl_device_fp_config *)value &= ~(cl_device_fp_config)CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (name == CL_DEVICE_TYPE && shim.gpu_vendor) *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_VENDOR_ID && shim.gpu_vendor) *(cl_uint *)value = shim.gpu_vendor;
    return code;
}

static cl_int create_parts(cl_device_id device, const cl_device_partition_property *properties,
                           cl_uint count, cl_device_id *parts, cl_uint *made)
{
    if (shim.is_indivisible) abort();
    PASS_ON(CreateSubDevices, device, properties, count, parts, made);
}

static cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, size_t size, void *value,
                          size_t *used)
{
    PASS_ON(GetKernelInfo, kernel, name, size, value, used);
}

static cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                         size_t size, void *value, size_t *used)
{
    char kernel_name[64] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof kernel_name, kernel_name, NULL);
    if (name == CL_KERNEL_WORK_GROUP_SIZE && shim.narrow_kernel &&
        !strcmp(kernel_name, shim.narrow_kernel)) {
        *(size_t *)value = shim.narrow_group_size;
        return CL_SUCCESS;
    }
    PASS_ON(GetKernelWorkGroupInfo, kernel, device, name, size, value, used);
}

/* Imitates clCreateBufferNV, which places a buffer in host memory. An ordinary buffer will do,
   since a CPU's kernels work on host memory anyway. */
static cl_mem create_placed_buffer(cl_context context, cl_mem_flags flags, cl_bitfield placement,
                                   size_t size, void *host, cl_int *code)
{
    (void)placement;
    cl_mem buffer = below->CreateBuffer(context, flags | CL_MEM_ALLOC_HOST_PTR, size, host, code);
    ledger_lock();
    ledger_find(buffer)->serves_while_mapped = true;
    ledger_unlock();
    return buffer;
}

static void *extension(cl_platform_id platform, const char *name)
{
    (void)platform;
    return shim.places_buffers && !strcmp(name, "clCreateBufferNV") ? (void *)create_placed_buffer
                                                                    : NULL;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *code)
{
    MAKE(CreateContext, properties, count, devices, notify, data);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *code)
{
    MAKE(CreateCommandQueue, context, device, properties);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *code)
{
    if (shim.failing_buffers) {
        shim.failing_buffers--;
        *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    MAKE(CreateBuffer, context, flags, size, host);
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *code)
{
    MAKE(CreateProgramWithSource, context, count, texts, lengths);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    if (strstr(options, MANY_REGISTERS_OPTION)) {
        shim.builds_with_many_registers++;
        return CL_INVALID_BUILD_OPTIONS;
    }
    const bool asks_for_rounding = strstr(options, "-cl-fp32-correctly-rounded");
    if (asks_for_rounding && shim.refuses_rounding) return CL_INVALID_BUILD_OPTIONS;
    shim.builds_with_rounding += asks_for_rounding;
    /* The strict table is skipped here, since it would demand the rounding that the real device
     * has. */
    if (shim.refuses_rounding)
        return clBuildProgram(program, count, devices, options, notify, data);
    char all[1024];
    snprintf(all, sizeof all, "%s %s", options, shim.extra_options ? shim.extra_options : "");
    PASS_ON(BuildProgram, program, count, devices, shim.extra_options ? all : options, notify,
            data);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code)
{
    MAKE(CreateKernel, program, name);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    /* Only the first argument may fail, since a failure of a later one would take the same path. */
    if (index) return below->SetKernelArg(kernel, index, size, value);
    PASS_ON(SetKernelArg, kernel, index, size, value);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint waits,
                     const cl_event *list, cl_event *event)
{
    PASS_ON(EnqueueNDRangeKernel, queue, kernel, dimensions, offset, global, local, waits, list,
            event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, cl_uint waits, const cl_event *list,
                          cl_event *event)
{
    shim.reads++;
    shim.bytes_read += size;
    shim.waits += blocking != CL_FALSE;
    PASS_ON(EnqueueReadBuffer, queue, buffer, blocking, offset, size, to, waits, list, event);
}

static cl_int hold_write(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size,
                         const void *from, cl_event *event)
{
    cl_context context = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    shim.gate = clCreateUserEvent(context, NULL);
    const cl_int code = below->EnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, size, from, 1,
                                                  &shim.gate, event);
    /* The event is never released, so that no later event gets its address. */
    if (event) clRetainEvent(shim.held_write = *event);
    return code;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *from, cl_uint waits, const cl_event *list,
                           cl_event *event)
{
    if (size == shim.failing_write_bytes) {
        shim.failing_write_bytes = 0;
        return CL_OUT_OF_RESOURCES;
    }
    shim.writes++;
    shim.waits += blocking != CL_FALSE;
    if (atomic_compare_exchange_strong(&shim.held_write_bytes, &(size_t){size}, 0))
        return hold_write(queue, buffer, offset, size, from, event);
    PASS_ON(EnqueueWriteBuffer, queue, buffer, blocking, offset, size, from, waits, list, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t width,
                          size_t offset, size_t size, cl_uint waits, const cl_event *list,
                          cl_event *event)
{
    PASS_ON(EnqueueFillBuffer, queue, buffer, pattern, width, offset, size, waits, list, event);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint waits, const cl_event *list,
                        cl_event *event, cl_int *code)
{
    MAKE(EnqueueMapBuffer, queue, buffer, blocking, flags, offset, size, waits, list, event);
}

static cl_int unmap_buffer(cl_command_queue queue, cl_mem buffer, void *address, cl_uint waits,
                           const cl_event *list, cl_event *event)
{
    PASS_ON(EnqueueUnmapMemObject, queue, buffer, address, waits, list, event);
}

static cl_int barrier(cl_command_queue queue, cl_uint waits, const cl_event *list, cl_event *event)
{
    PASS_ON(EnqueueBarrierWithWaitList, queue, waits, list, event);
}

static cl_int flush(cl_command_queue queue)
{
    PASS_ON(Flush, queue);
}

static cl_int wait_for(cl_uint count, const cl_event *events)
{
    cl_int state = CL_QUEUED;
    if (count == 1)
        opencl_system()->GetEventInfo(*events, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                      &state, NULL);
    shim.waits++;
    shim.waits_for_ended += state == CL_COMPLETE;
    PASS_ON(WaitForEvents, count, events);
}

static cl_int finish(cl_command_queue queue)
{
    shim.waits++;
    PASS_ON(Finish, queue);
}

static cl_int retain_event(cl_event event)
{
    PASS_ON(RetainEvent, event);
}

static cl_int event_info(cl_event event, cl_event_info name, size_t size, void *value, size_t *used)
{
    const cl_int code = below->GetEventInfo(event, name, size, value, used);
    if (name != CL_EVENT_COMMAND_EXECUTION_STATUS) return code;
    shim.polls++;
    const bool fails = shim.commands_fail || (shim.held_write_fails && event == shim.held_write);
    if (fails && *(cl_int *)value == CL_COMPLETE) *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return code;
}

void shim_open_gate(void)
{
    clSetUserEventStatus(shim.gate, CL_COMPLETE);
}

static opencl_api table;

static void fill_table(void)
{
    below = strict_table();
    table = *below;
    table.GetPlatformInfo = platform_info;
    table.GetExtensionFunctionAddressForPlatform = extension;
    table.GetDeviceInfo = device_info;
    table.CreateSubDevices = create_parts;
    table.GetKernelInfo = kernel_info;
    table.GetKernelWorkGroupInfo = group_info;
    table.EnqueueUnmapMemObject = unmap_buffer;
    table.CreateContext = create_context;
    table.CreateCommandQueue = create_queue;
    table.CreateBuffer = create_buffer;
    table.CreateProgramWithSource = create_program;
    table.BuildProgram = build;
    table.CreateKernel = create_kernel;
    table.SetKernelArg = set_argument;
    table.EnqueueNDRangeKernel = launch;
    table.EnqueueReadBuffer = read_buffer;
    table.EnqueueWriteBuffer = write_buffer;
    table.EnqueueFillBuffer = fill_buffer;
    table.EnqueueMapBuffer = map_buffer;
    table.EnqueueBarrierWithWaitList = barrier;
    table.Flush = flush;
    table.WaitForEvents = wait_for;
    table.Finish = finish;
    table.RetainEvent = retain_event;
    table.GetEventInfo = event_info;
}

const opencl_api *shim_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return &table;
}
