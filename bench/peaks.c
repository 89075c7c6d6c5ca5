/* Measures, in plain OpenCL, what a device can do at best, and prints the medians as JSON.

   usage: hepcl-peaks [--start]     $HEPCL_DEVICE chooses the device
   With --start it ends after one launch, to show what the driver takes to start. */
#include "clock.h"

#include <hepcl/hepcl.h>
#include <hepcl/opencl.h>

#include <stdio.h>

enum { REPEATS = 21, BYTES = 1 << 25, CHAIN = 100, STEPS = 2048, OPERATIONS_A_STEP = 8 * 16 };

/* `spin` works on eight independent vectors, which hide the latency of a CPU's multiply-add. It
   never stores its sum, but the compiler cannot know that. */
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

typedef struct opencl_objects {
    cl_command_queue queue;
    cl_kernel nothing, spin;
    cl_mem buffer;
    void *pinned;
    size_t items;
} opencl_objects;

static cl_int compute(const opencl_objects *objects)
{
    return clEnqueueNDRangeKernel(objects->queue, objects->spin, 1, NULL, &objects->items, NULL, 0,
                                  NULL, NULL);
}

static cl_int launch_once(const opencl_objects *objects)
{
    const size_t one = 1;
    return clEnqueueNDRangeKernel(objects->queue, objects->nothing, 1, NULL, &one, &one, 0, NULL,
                                  NULL);
}

static cl_int launch_chain(const opencl_objects *objects)
{
    cl_int status = CL_SUCCESS;
    for (int i = 0; !status && i < CHAIN; i++) status = launch_once(objects);
    return status;
}

static cl_int upload(const opencl_objects *objects)
{
    return clEnqueueWriteBuffer(objects->queue, objects->buffer, 0, 0, BYTES, objects->pinned, 0,
                                NULL, NULL);
}

static cl_int download(const opencl_objects *objects)
{
    return clEnqueueReadBuffer(objects->queue, objects->buffer, 0, 0, BYTES, objects->pinned, 0,
                               NULL, NULL);
}

static double microseconds_of(cl_int (*enqueue)(const opencl_objects *),
                              const opencl_objects *objects)
{
    double times[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        const double start = microseconds_now();
        if (enqueue(objects) || clFinish(objects->queue)) abort();
        times[i] = microseconds_now() - start;
    }
    return median(times, REPEATS);
}

static opencl_objects set_up(cl_command_queue queue, const hepcl_device *device, size_t bytes)
{
    cl_context context = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    const opencl_objects objects = {
        queue,
        clCreateKernel(program, "nothing", NULL),
        clCreateKernel(program, "spin", NULL),
        clCreateBuffer(context, 0, bytes, NULL, NULL),
        clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL),
        (size_t)device->compute_units * 4096};
    const float by = 0.5F;
    const cl_int steps = STEPS;
    if (!objects.pinned || clSetKernelArg(objects.spin, 0, sizeof(cl_mem), &objects.buffer) ||
        clSetKernelArg(objects.spin, 1, sizeof by, &by) ||
        clSetKernelArg(objects.spin, 2, sizeof steps, &steps))
        abort();
    return objects;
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
    const opencl_objects objects =
        set_up(hepcl_queue_handle(queue), hepcl_context_device(context), argc > 1 ? 4096 : BYTES);
    if (argc > 1) return launch_once(&objects) || clFinish(objects.queue);
    const double up = BYTES / microseconds_of(upload, &objects);
    const double down = BYTES / microseconds_of(download, &objects);
    const double once = microseconds_of(launch_once, &objects);
    const double further = (microseconds_of(launch_chain, &objects) - once) / (CHAIN - 1);
    const double operations = (double)objects.items * STEPS * OPERATIONS_A_STEP;
    printf("{\"first launch, us\": %.2f, \"further launch, us\": %.2f, \"upload, GB/s\": %.2f, "
           "\"download, GB/s\": %.2f, \"G operations/s\": %.1f}\n",
           once, further, 1e-3 * up, 1e-3 * down,
           1e-3 * operations / microseconds_of(compute, &objects));
    return 0;
}
