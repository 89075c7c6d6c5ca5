/* Measures, in plain OpenCL, what a device can do at best, and prints the medians as JSON.

   usage: hepcl-peaks [--start]     $HEPCL_DEVICE chooses the device
   With --start it ends after one launch, to show what the driver takes to start. */
#include "clock.h"

#include <hepcl/hepcl.h>
#include <hepcl/opencl.h>

#include <stdio.h>

enum { REPEATS = 21, BYTES = 1 << 25, CHAIN = 100, STEPS = 2048, OPERATIONS_A_STEP = 8 * 16 };

/* Eight independent vectors hide the latency of a CPU's multiply-add. */
static const char *source =
    "kernel void nothing(void) {}\n"
    "kernel void spin(global float16 *out, float by, int steps) {\n"
    "    float16 v[8];\n"
    "    for (int i = 0; i < 8; i++) v[i] = out[i] + get_global_id(0);\n"
    "    for (int step = 0; step < steps; step++)\n"
    "        _Pragma(\"unroll\") for (int i = 0; i < 8; i++) v[i] = v[i] * by + by;\n"
    "    float16 sum = v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7];\n"
    "    if (by < 0) out[0] = sum;\n"
    "}\n";

typedef struct rig {
    cl_command_queue queue;
    cl_kernel nothing, spin;
    cl_mem buffer;
    void *pinned;
    size_t items;
} rig;

static cl_int compute(const rig *own)
{
    return clEnqueueNDRangeKernel(own->queue, own->spin, 1, NULL, &own->items, NULL, 0, NULL, NULL);
}

static cl_int launch_once(const rig *own)
{
    const size_t one = 1;
    return clEnqueueNDRangeKernel(own->queue, own->nothing, 1, NULL, &one, &one, 0, NULL, NULL);
}

static cl_int launch_chain(const rig *own)
{
    cl_int status = CL_SUCCESS;
    for (int i = 0; !status && i < CHAIN; i++) status = launch_once(own);
    return status;
}

static cl_int upload(const rig *own)
{
    return clEnqueueWriteBuffer(own->queue, own->buffer, 0, 0, BYTES, own->pinned, 0, NULL, NULL);
}

static cl_int download(const rig *own)
{
    return clEnqueueReadBuffer(own->queue, own->buffer, 0, 0, BYTES, own->pinned, 0, NULL, NULL);
}

static double microseconds_of(cl_int (*enqueue)(const rig *), const rig *own)
{
    double times[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        const double start = microseconds_now();
        if (enqueue(own) || clFinish(own->queue)) abort();
        times[i] = microseconds_now() - start;
    }
    return median(times, REPEATS);
}

static rig set_up(cl_command_queue queue, const hepcl_device *device, size_t bytes)
{
    cl_context context = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    const rig own = {
        queue,
        clCreateKernel(program, "nothing", NULL),
        clCreateKernel(program, "spin", NULL),
        clCreateBuffer(context, 0, bytes, NULL, NULL),
        clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL),
        (size_t)device->compute_units * 4096};
    const float by = 0.5F;
    const cl_int steps = STEPS;
    if (!own.pinned || clSetKernelArg(own.spin, 0, sizeof(cl_mem), &own.buffer) ||
        clSetKernelArg(own.spin, 1, sizeof by, &by) ||
        clSetKernelArg(own.spin, 2, sizeof steps, &steps))
        abort();
    return own;
}

int main(int argc, char **argv)
{
    (void)argv;
    hepcl_error err;
    hepcl_context *context = NULL;
    hepcl_queue *queue = NULL;
    if (hepcl_context_create(NULL, &context, &err) || hepcl_queue_create(context, &queue, &err)) {
        fprintf(stderr, "hepcl-peaks: %s\n", err.message);
        return 1;
    }
    const rig own =
        set_up(hepcl_queue_handle(queue), hepcl_context_device(context), argc > 1 ? 4096 : BYTES);
    if (argc > 1) return launch_once(&own) || clFinish(own.queue);
    const double up = BYTES / microseconds_of(upload, &own);
    const double down = BYTES / microseconds_of(download, &own);
    const double once = microseconds_of(launch_once, &own);
    const double further = (microseconds_of(launch_chain, &own) - once) / (CHAIN - 1);
    const double operations = (double)own.items * STEPS * OPERATIONS_A_STEP;
    printf("{\"first launch, us\": %.2f, \"further launch, us\": %.2f, \"upload, GB/s\": %.2f, "
           "\"download, GB/s\": %.2f, \"G operations/s\": %.1f}\n",
           once, further, 1e-3 * up, 1e-3 * down,
           1e-3 * operations / microseconds_of(compute, &own));
    return 0;
}
