/* Tests the strict table of OpenCL functions that all other tests run on, by breaking each of its
   rules once. */
#include "support/strict.h"
#include "support/fixture.h"

#include "runtime/device/context.h"

#define PRAGMA "#pragma OPENCL FP_CONTRACT OFF\n"
#define OPTIONS "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"
#define BREAKS(call, words)                                                       \
    do {                                                                          \
        strict.broken_rule = "";                                                  \
        (void)(call);                                                             \
        cr_assert(strstr(strict.broken_rule, words), "'%s'", strict.broken_rule); \
    } while (0)

static const opencl_api *cl;
static cl_context context;
static cl_device_id device;
static cl_command_queue first, second;
static cl_mem buffer;
static cl_int code;

static void open_queues(void)
{
    const rig test_rig = rig_open((hepcl_context_options){0});
    cl = strict_table();
    context = test_rig.context->driver.handle;
    device = test_rig.context->driver.device.id;
    first = cl->CreateCommandQueue(context, device, 0, &code);
    second = cl->CreateCommandQueue(context, device, 0, &code);
    buffer = cl->CreateBuffer(context, 0, 64, NULL, &code);
    strict.forgives = true;
}

TestSuite(strict_table, .init = open_queues);

static cl_program program_of(const char *source)
{
    return cl->CreateProgramWithSource(context, 1, &source, NULL, &code);
}

static cl_int build(cl_program program, const char *options)
{
    return cl->BuildProgram(program, 1, &device, options, NULL, NULL);
}

static cl_kernel kernel_of(const char *source)
{
    cl_program program = program_of(text_of(PRAGMA "%s", source));
    cr_assert_eq(build(program, OPTIONS), CL_SUCCESS);
    cl_kernel kernel = cl->CreateKernel(program, "k", &code);
    cl->SetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    return kernel;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, size_t global, size_t local)
{
    return cl->EnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL,
                                    NULL);
}

Test(strict_table, refuses_empty_commands)
{
    char byte = 0;
    BREAKS(cl->CreateBuffer(context, 0, 0, NULL, &code), "buffer is empty");
    BREAKS(cl->EnqueueReadBuffer(first, buffer, 0, 0, 0, &byte, 0, NULL, NULL),
           "transfer is empty");
    BREAKS(cl->EnqueueWriteBuffer(first, buffer, 0, 0, 0, &byte, 0, NULL, NULL),
           "transfer is empty");
    BREAKS(cl->EnqueueFillBuffer(first, buffer, &byte, 1, 0, 0, 0, NULL, NULL), "fill is empty");
    BREAKS(cl->EnqueueMapBuffer(first, buffer, 1, CL_MAP_READ, 0, 0, 0, NULL, NULL, &code),
           "mapping is empty");
}

Test(strict_table, refuses_bad_launches)
{
    cl_kernel kernel = kernel_of("kernel void k(global int *a) { *a = 1; }");
    BREAKS(launch(first, kernel, 0, 1), "launch is empty");
    BREAKS(launch(first, kernel, 8, 0), "no local size");
    BREAKS(launch(first, kernel, 9, 8), "does not divide");
    BREAKS(launch(first, kernel, 512, 512), "over 256 items");
    cr_assert_eq(launch(first, kernel, 256, 256), CL_SUCCESS);
    BREAKS(launch(second, kernel, 1, 1), "two queues");
    cl->EnqueueMapBuffer(first, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, NULL, NULL, &code);
    BREAKS(launch(first, kernel, 1, 1), "is mapped");
    cl->ReleaseMemObject(buffer);
    BREAKS(launch(first, kernel, 1, 1), "has been released");
}

Test(strict_table, refuses_kernels_past_the_least_limits)
{
    cl_kernel kernel = kernel_of("struct s { int at[256]; };"
                                 "kernel void k(global int *a, struct s b) { *a = b.at[*a]; }");
    cl->SetKernelArg(kernel, 1, 1024, (cl_int[256]){0});
    BREAKS(launch(first, kernel, 1, 1), "over 1024 bytes");
    strict.local_bytes = 32768;
    kernel = kernel_of(
        "kernel void k(global int *a) { local int b[9000]; b[a[0]] = 1; a[2] = b[a[1]]; }");
    BREAKS(launch(first, kernel, 1, 1), "local memory");
}

Test(strict_table, refuses_loose_programs)
{
    BREAKS(program_of("kernel void k(void) {}"), "contraction");
    cl_program program = program_of(PRAGMA "kernel void k(void) {}");
    BREAKS(build(program, ""), "language");
    BREAKS(build(program, "-cl-std=CL1.2"), "rounding");
    BREAKS(build(program, OPTIONS " -cl-fast-relaxed-math"), "relaxed");
    BREAKS(build(program, OPTIONS " -I."), "include path");
}

Test(strict_table, an_event_needs_a_flush_and_keeps_to_its_context)
{
    cl_event event = NULL;
    cl->EnqueueBarrierWithWaitList(first, 0, NULL, &event);
    opencl_event_state(cl, event);
    BREAKS(opencl_event_state(cl, event), "polled before a flush");
    BREAKS(cl->EnqueueBarrierWithWaitList(second, 1, &event, NULL), "not flushed");
    cr_assert_eq(cl->EnqueueBarrierWithWaitList(first, 1, &event, NULL), CL_SUCCESS);
    cl->Flush(first);
    cr_assert_eq(cl->EnqueueBarrierWithWaitList(second, 1, &event, NULL), CL_SUCCESS);
    const rig other = rig_open((hepcl_context_options){0});
    BREAKS(cl->EnqueueBarrierWithWaitList(hepcl_queue_handle(other.queue), 1, &event, NULL),
           "crosses contexts");
}

Test(strict_table, host_memory_is_the_drivers_until_a_wait)
{
    int written = 7, read = 0;
    cl_event event = NULL;
    BREAKS(
        cl->EnqueueWriteBuffer(first, buffer, CL_TRUE, 0, sizeof written, &written, 0, NULL, NULL),
        "a write blocks");
    cl->EnqueueWriteBuffer(first, buffer, CL_FALSE, 0, sizeof written, &written, 0, NULL, NULL);
    cl->EnqueueReadBuffer(first, buffer, CL_FALSE, 0, sizeof read, &read, 0, NULL, &event);
    cl->Flush(first);
    while (opencl_event_state(cl, event) != CL_COMPLETE) continue;
    cr_assert_eq(read, 0);
    written = 8;
    BREAKS(cl->WaitForEvents(1, &event), "source of a write changed");
    cr_assert_eq(read, 7);
}
