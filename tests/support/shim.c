#include "support/shim.h"

#include <pthread.h>
#include <stdio.h>

shim_state shim;
static cl_command_queue unflushed_queue;

static void *created(void *object)
{
    shim.objects_created += object != NULL;
    shim.live_objects += object != NULL;
    return object;
}

static cl_int released(cl_int code)
{
    shim.live_objects--;
    return code;
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t size,
                            void *value, size_t *used)
{
    if (name != CL_PLATFORM_NAME || !shim.platform_name)
        return clGetPlatformInfo(platform, name, size, value, used);
    snprintf(value, size, "%s", shim.platform_name);
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                          size_t *used)
{
    const cl_int code = clGetDeviceInfo(device, name, size, value, used);
    if (name == CL_DRIVER_VERSION && shim.driver_version)
        snprintf(value, size, "%s", shim.driver_version);
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && shim.max_group_size)
        *(size_t *)value = shim.max_group_size;
    if (name == CL_DEVICE_LOCAL_MEM_SIZE && shim.local_bytes) *(cl_ulong *)value = shim.local_bytes;
    if (name == CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT && shim.float_lanes)
        *(cl_uint *)value = shim.float_lanes;
    return code;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *code)
{
    return created(clCreateCommandQueue(context, device, properties, code));
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *code)
{
    if (!shim.failing_buffers) return created(clCreateBuffer(context, flags, size, host, code));
    shim.failing_buffers--;
    *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

static cl_program program_from_source(cl_context context, cl_uint count, const char **texts,
                                      const size_t *lengths, cl_int *code)
{
    return created(clCreateProgramWithSource(context, count, texts, lengths, code));
}

static cl_program program_from_binary(cl_context context, cl_uint count,
                                      const cl_device_id *devices, const size_t *lengths,
                                      const unsigned char **binaries, cl_int *codes, cl_int *code)
{
    return created(
        clCreateProgramWithBinary(context, count, devices, lengths, binaries, codes, code));
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    char all[1024];
    snprintf(all, sizeof all, "%s %s", options, shim.extra_options ? shim.extra_options : "");
    return clBuildProgram(program, count, devices, shim.extra_options ? all : options, notify,
                          data);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code)
{
    return created(clCreateKernel(program, name, code));
}

static cl_int release_queue(cl_command_queue queue)
{
    return released(clReleaseCommandQueue(queue));
}

static cl_int release_buffer(cl_mem buffer)
{
    return released(clReleaseMemObject(buffer));
}

static cl_int release_program(cl_program program)
{
    return released(clReleaseProgram(program));
}

static cl_int release_kernel(cl_kernel kernel)
{
    return released(clReleaseKernel(kernel));
}

static cl_int release_event(cl_event event)
{
    return released(clReleaseEvent(event));
}

static cl_int retain_event(cl_event event)
{
    shim.live_objects++;
    return clRetainEvent(event);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint waits,
                     const cl_event *list, cl_event *event)
{
    if (!global[0] || !global[1] || !local) return CL_INVALID_GLOBAL_WORK_SIZE;
    shim.launches++;
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, list,
                                  event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, cl_uint waits, const cl_event *list,
                          cl_event *event)
{
    if (!size) return CL_INVALID_VALUE;
    shim.reads++;
    shim.bytes_read += size;
    shim.waits += blocking != CL_FALSE;
    shim.live_objects += event != NULL;
    return clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, waits, list, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *from, cl_uint waits, const cl_event *list,
                           cl_event *event)
{
    if (!size) return CL_INVALID_VALUE;
    if (size == shim.failing_write_bytes) {
        shim.failing_write_bytes = 0;
        return CL_OUT_OF_RESOURCES;
    }
    shim.writes++;
    shim.waits += blocking != CL_FALSE;
    shim.live_objects += event != NULL;
    if (size != shim.held_write_bytes)
        return clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, from, waits, list,
                                    event);

    shim.held_write_bytes = 0;
    cl_context context = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    shim.gate = clCreateUserEvent(context, NULL);
    unflushed_queue = queue;
    const cl_int code = clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, from, 1,
                                             &shim.gate, &shim.held_write);
    if (event) {
        *event = shim.held_write;
        clRetainEvent(*event);
    }
    return code;
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t width,
                          size_t offset, size_t size, cl_uint waits, const cl_event *list,
                          cl_event *event)
{
    if (!size) return CL_INVALID_VALUE;
    return clEnqueueFillBuffer(queue, buffer, pattern, width, offset, size, waits, list, event);
}

static cl_int flush(cl_command_queue queue)
{
    if (queue == unflushed_queue) unflushed_queue = NULL;
    return clFlush(queue);
}

static cl_int barrier(cl_command_queue queue, cl_uint waits, const cl_event *list, cl_event *event)
{
    shim.unflushed_waits += unflushed_queue && waits && list[0] == shim.held_write;
    shim.live_objects += event != NULL;
    return clEnqueueBarrierWithWaitList(queue, waits, list, event);
}

static cl_int wait_for(cl_uint count, const cl_event *events)
{
    shim.waits++;
    return clWaitForEvents(count, events);
}

static cl_int finish(cl_command_queue queue)
{
    shim.waits++;
    return clFinish(queue);
}

static cl_int event_info(cl_event event, cl_event_info name, size_t size, void *value, size_t *used)
{
    const cl_int code = clGetEventInfo(event, name, size, value, used);
    if (shim.held_write_fails && event == shim.held_write && *(cl_int *)value == CL_COMPLETE)
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return code;
}

void shim_open_gate(void)
{
    clSetUserEventStatus(shim.gate, CL_COMPLETE);
}

static opencl_api table;

static void fill_table(void)
{
    table = *opencl_system();
    table.GetPlatformInfo = platform_info;
    table.GetDeviceInfo = device_info;
    table.CreateCommandQueue = create_queue;
    table.CreateBuffer = create_buffer;
    table.CreateProgramWithSource = program_from_source;
    table.CreateProgramWithBinary = program_from_binary;
    table.BuildProgram = build;
    table.CreateKernel = create_kernel;
    table.ReleaseCommandQueue = release_queue;
    table.ReleaseMemObject = release_buffer;
    table.ReleaseProgram = release_program;
    table.ReleaseKernel = release_kernel;
    table.ReleaseEvent = release_event;
    table.RetainEvent = retain_event;
    table.EnqueueNDRangeKernel = launch;
    table.EnqueueReadBuffer = read_buffer;
    table.EnqueueWriteBuffer = write_buffer;
    table.EnqueueFillBuffer = fill_buffer;
    table.EnqueueBarrierWithWaitList = barrier;
    table.Flush = flush;
    table.WaitForEvents = wait_for;
    table.Finish = finish;
    table.GetEventInfo = event_info;
}

const opencl_api *shim_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return &table;
}
