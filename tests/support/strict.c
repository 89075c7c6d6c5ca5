/* An OpenCL function table that checks each call against the rules in strict.h. */
#include "support/strict.h"

#include "support/allocations.h"
#include "support/ledger.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

strict_state strict;

static cl_int break_rule(const char *rule)
{
    strict.broken_rule = rule;
    if (strict.forgives) return CL_INVALID_OPERATION;
    fprintf(stderr, "against OpenCL 1.2: %s\n", rule);
    abort();
}

#define RULE(holds, rule)                      \
    do {                                       \
        if (!(holds)) return break_rule(rule); \
    } while (0)

#define LOCKED(statement) \
    do {                  \
        ledger_lock();    \
        statement;        \
        ledger_unlock();  \
    } while (0)

static void *created(void *handle)
{
    strict.objects_created += handle != NULL;
    if (handle) LOCKED(ledger_retain(handle));
    return handle;
}

/* Define the wrappers that count references. The ledger's entry is dropped before the object,
   because the driver may give the freed address to another thread at once. */
#define COUNTED(kind, type)                   \
    static cl_int release_##kind(type handle) \
    {                                         \
        LOCKED(ledger_release(handle));       \
        return clRelease##kind(handle);       \
    }
#define SHARED(kind, type)                   \
    COUNTED(kind, type)                      \
    static cl_int retain_##kind(type handle) \
    {                                        \
        LOCKED(ledger_retain(handle));       \
        return clRetain##kind(handle);       \
    }
/* clang-format off */
SHARED(Context, cl_context) SHARED(CommandQueue, cl_command_queue) SHARED(MemObject, cl_mem)
SHARED(Event, cl_event) COUNTED(Program, cl_program) COUNTED(Kernel, cl_kernel)

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *code)
/* clang-format on */
{
    return created(clCreateContext(properties, count, devices, notify, data, code));
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *code)
{
    return created(clCreateCommandQueue(context, device, properties, code));
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *code)
{
    if (size) return created(clCreateBuffer(context, flags, size, host, code));
    *code = break_rule("a buffer is empty");
    return NULL;
}

static cl_program program_from_source(cl_context context, cl_uint count, const char **texts,
                                      const size_t *lengths, cl_int *code)
{
    if (strstr(*texts, "#pragma OPENCL FP_CONTRACT OFF"))
        return created(clCreateProgramWithSource(context, count, texts, lengths, code));
    *code = break_rule("contraction is on");
    return NULL;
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
    cl_device_fp_config rounding = 0;
    clGetDeviceInfo(*devices, CL_DEVICE_SINGLE_FP_CONFIG, sizeof rounding, &rounding, NULL);
    RULE(strstr(options, "-cl-std=CL1.2"), "the language is not OpenCL C 1.2");
    RULE(!strstr(options, "-I"), "a program has an include path");
    RULE(!strstr(options, "-math") && !strstr(options, "-cl-mad"), "arithmetic is relaxed");
    RULE(strstr(options, "-cl-fp32-correctly-rounded") ||
             !(rounding & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
         "rounding is less than the device offers");
    return clBuildProgram(program, count, devices, options, notify, data);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code)
{
    return created(clCreateKernel(program, name, code));
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    RULE(index < MOST_ARGUMENTS, "a kernel has too many arguments");
    void *buffer = NULL;
    if (value && size == sizeof buffer) memcpy(&buffer, value, size);
    ledger_lock();
    object *entry = ledger_find(kernel);
    entry->argument_bytes[index] = value ? size : sizeof(cl_mem);
    entry->buffers[index] = ledger_find(buffer) ? buffer : NULL;
    ledger_unlock();
    return clSetKernelArg(kernel, index, size, value);
}

static const char *fault_of_kernel(object *kernel, cl_command_queue queue)
{
    if (kernel->queue && kernel->queue != queue) return "a kernel serves two queues";
    kernel->queue = queue;
    size_t bytes = 0;
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
        const object *buffer = ledger_find(kernel->buffers[i]);
        if (kernel->buffers[i] && !buffer) return "a kernel's buffer has been released";
        if (buffer && buffer->is_mapped && !buffer->serves_while_mapped)
            return "a kernel's buffer is mapped";
        bytes += kernel->argument_bytes[i];
    }
    return bytes > 1024 ? "a kernel's arguments take over 1024 bytes" : NULL;
}

static bool fits_local_memory(cl_command_queue queue, cl_kernel kernel)
{
    cl_device_id device = NULL;
    cl_ulong used = 0, there = strict.local_bytes;
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof used, &used, NULL);
    if (!there) clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof there, &there, NULL);
    return used <= there;
}

/* Returns true if the event may be waited for: its command has been flushed, or is on `queue`
   itself. A null queue stands for the host. */
static bool is_visible(cl_event event, cl_command_queue queue)
{
    ledger_lock();
    const object *entry = ledger_find(event),
                 *event_queue = entry ? ledger_find(entry->queue) : NULL;
    const bool visible =
        !event_queue || entry->queue == queue || entry->command <= event_queue->flushed;
    ledger_unlock();
    return visible;
}

static cl_int check_waits(cl_command_queue queue, cl_uint count, const cl_event *list)
{
    for (cl_uint i = 0; i < count; i++) {
        cl_context ours = NULL, theirs = NULL;
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &ours, NULL);
        clGetEventInfo(list[i], CL_EVENT_CONTEXT, sizeof(cl_context), &theirs, NULL);
        RULE(ours == theirs, "an event crosses contexts");
        RULE(is_visible(list[i], queue), "a queue waits for another that is not flushed");
    }
    return CL_SUCCESS;
}

static cl_int settle(void *queue, uint64_t command)
{
    bool untouched = true;
    LOCKED(untouched = ledger_settle(queue, command));
    RULE(untouched, "the source of a write changed before a wait");
    return CL_SUCCESS;
}

/* Calls the driver, unless the list of events breaks a rule, and records the command. */
#define ENQUEUE(blocking, pending, call, ...)      \
    cl_int code = check_waits(queue, waits, list); \
    if (!code) code = call(queue, __VA_ARGS__);    \
    return enter(code, queue, blocking, event, pending)

static cl_int enter(cl_int code, cl_command_queue queue, bool blocking, const cl_event *event,
                    transfer *pending)
{
    if (code) {
        free(pending);
        return code;
    }
    uint64_t command = 0;
    LOCKED(command = ledger_enqueue(queue, event ? *event : NULL, pending));
    return blocking ? settle(queue, command) : CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint waits,
                     const cl_event *list, cl_event *event)
{
    RULE(local, "a launch has no local size");
    size_t items = 1;
    for (cl_uint i = 0; i < dimensions; i++) {
        RULE(global[i], "a launch is empty");
        RULE(global[i] % local[i] == 0, "the local size does not divide the global one");
        items *= local[i];
    }
    RULE(items <= 256, "a group has over 256 items");
    RULE(fits_local_memory(queue, kernel), "a kernel has too much local memory");
    const char *fault = NULL;
    LOCKED(fault = fault_of_kernel(ledger_find(kernel), queue));
    RULE(!fault, fault);
    ENQUEUE(false, NULL, clEnqueueNDRangeKernel, kernel, dimensions, offset, global, local, waits,
            list, event);
}

static transfer *new_transfer(const void *host, size_t size, bool is_read)
{
    transfer *pending = uncounted_calloc(1, sizeof *pending + size);
    *pending = (transfer){.host = (void *)host, .is_read = is_read, .size = size};
    if (!is_read) memcpy(pending->bytes, host, size);
    return pending;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, cl_uint waits, const cl_event *list,
                          cl_event *event)
{
    RULE(size, "a transfer is empty");
    transfer *pending = new_transfer(to, size, true);
    ENQUEUE(blocking, pending, clEnqueueReadBuffer, buffer, blocking, offset, size, pending->bytes,
            waits, list, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *from, cl_uint waits, const cl_event *list,
                           cl_event *event)
{
    RULE(size, "a transfer is empty");
    RULE(!blocking, "a write blocks, which does not mean that it has landed");
    transfer *pending = new_transfer(from, size, false);
    ENQUEUE(false, pending, clEnqueueWriteBuffer, buffer, blocking, offset, size, from, waits, list,
            event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t width,
                          size_t offset, size_t size, cl_uint waits, const cl_event *list,
                          cl_event *event)
{
    RULE(size, "a fill is empty");
    ENQUEUE(false, NULL, clEnqueueFillBuffer, buffer, pattern, width, offset, size, waits, list,
            event);
}

static cl_int barrier(cl_command_queue queue, cl_uint waits, const cl_event *list, cl_event *event)
{
    ENQUEUE(false, NULL, clEnqueueBarrierWithWaitList, waits, list, event);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint waits, const cl_event *list,
                        cl_event *event, cl_int *code)
{
    *code = size ? CL_SUCCESS : break_rule("a mapping is empty");
    if (*code) return NULL;
    LOCKED(ledger_find(buffer)->is_mapped = true);
    return clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, waits, list, event,
                              code);
}

static cl_int unmap_buffer(cl_command_queue queue, cl_mem buffer, void *address, cl_uint waits,
                           const cl_event *list, cl_event *event)
{
    LOCKED(ledger_find(buffer)->is_mapped = false);
    ENQUEUE(false, NULL, clEnqueueUnmapMemObject, buffer, address, waits, list, event);
}

static uint64_t note_flush(cl_command_queue queue)
{
    ledger_lock();
    object *entry = ledger_find(queue);
    const uint64_t last = entry ? entry->flushed = entry->command : 0;
    ledger_unlock();
    return last;
}

static cl_int flush(cl_command_queue queue)
{
    note_flush(queue);
    return clFlush(queue);
}

static cl_int finish(cl_command_queue queue)
{
    const uint64_t last = note_flush(queue);
    const cl_int code = clFinish(queue);
    return code ? code : settle(queue, last);
}

static cl_int wait_for(cl_uint count, const cl_event *events)
{
    cl_int code = clWaitForEvents(count, events);
    for (cl_uint i = 0; !code && i < count; i++) {
        ledger_lock();
        const object *entry = ledger_find(events[i]);
        void *queue = entry ? entry->queue : NULL;
        const uint64_t command = entry ? entry->command : 0;
        ledger_unlock();
        code = settle(queue, command);
    }
    return code;
}

/* Returns true at the second poll of an event whose command has not been flushed. One such poll is
   harmless, but a loop of them might never end. */
static bool is_polled_in_vain(cl_event event)
{
    bool again = false;
    if (!is_visible(event, NULL)) LOCKED(again = ledger_find(event)->early_polls++);
    return again;
}

static cl_int event_info(cl_event event, cl_event_info name, size_t size, void *value, size_t *used)
{
    RULE(name != CL_EVENT_COMMAND_EXECUTION_STATUS || !is_polled_in_vain(event),
         "an event is polled before a flush");
    return clGetEventInfo(event, name, size, value, used);
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                          size_t *used)
{
    const cl_int code = clGetDeviceInfo(device, name, size, value, used);
    if (name == CL_DEVICE_LOCAL_MEM_SIZE && strict.local_bytes)
        *(cl_ulong *)value = strict.local_bytes;
    return code;
}

static void *no_extension(cl_platform_id platform, const char *name)
{
    (void)platform, (void)name;
    return NULL;
}

static opencl_api table;

static void fill_table(void)
{
    table = *opencl_system();
    table.GetExtensionFunctionAddressForPlatform = no_extension;
    table.GetDeviceInfo = device_info;
    table.CreateContext = create_context;
    table.CreateCommandQueue = create_queue;
    table.CreateBuffer = create_buffer;
    table.CreateProgramWithSource = program_from_source;
    table.CreateProgramWithBinary = program_from_binary;
    table.BuildProgram = build;
    table.CreateKernel = create_kernel;
    table.SetKernelArg = set_argument;
    table.RetainContext = retain_Context;
    table.RetainCommandQueue = retain_CommandQueue;
    table.RetainMemObject = retain_MemObject;
    table.RetainEvent = retain_Event;
    table.ReleaseContext = release_Context;
    table.ReleaseCommandQueue = release_CommandQueue;
    table.ReleaseMemObject = release_MemObject;
    table.ReleaseEvent = release_Event;
    table.ReleaseProgram = release_Program;
    table.ReleaseKernel = release_Kernel;
    table.EnqueueNDRangeKernel = launch;
    table.EnqueueReadBuffer = read_buffer;
    table.EnqueueWriteBuffer = write_buffer;
    table.EnqueueFillBuffer = fill_buffer;
    table.EnqueueMapBuffer = map_buffer;
    table.EnqueueUnmapMemObject = unmap_buffer;
    table.EnqueueBarrierWithWaitList = barrier;
    table.Flush = flush;
    table.Finish = finish;
    table.WaitForEvents = wait_for;
    table.GetEventInfo = event_info;
}

const opencl_api *strict_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return &table;
}
