/* A library that is preloaded before Oclgrind, and turns writes and fills into kernels. Oclgrind's
   check of uninitialised values forgets a buffer at each write from the host, and takes that
   write's size for the buffer's. */
#include "runtime/device/opencl.h"

#include <stdlib.h>

static const char *source =
    "kernel void put(global uchar *to, ulong first, ulong end,\n"
    "                global const uchar *from, ulong period) {\n"
    "    ulong i = first;\n"
    "    for (; i + 4 <= end; i += 4)\n"
    "        *(global uint *)(to + i) = *(global const uint *)(from + (i - first) % period);\n"
    "    for (; i < end; i++) to[i] = from[(i - first) % period];\n"
    "}\n";

static cl_kernel kernel_for(cl_context context)
{
    static cl_kernel kernel;
    if (kernel) return kernel;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    return kernel = clCreateKernel(program, "put", NULL);
}

#pragma GCC visibility push(default)

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    cl_context context = NULL;
    clGetCommandQueueInfo(command_queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_mem from =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, pattern_size, (void *)pattern, NULL);
    cl_kernel kernel = kernel_for(context);
    const cl_ulong first = offset, end = offset + size, period = pattern_size;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, sizeof first, &first);
    clSetKernelArg(kernel, 2, sizeof end, &end);
    clSetKernelArg(kernel, 3, sizeof(cl_mem), &from);
    clSetKernelArg(kernel, 4, sizeof period, &period);
    const size_t one = 1;
    return clEnqueueNDRangeKernel(command_queue, kernel, 1, NULL, &one, &one,
                                  num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event)
{
    if (blocking_write) abort();
    return clEnqueueFillBuffer(command_queue, buffer, ptr, size, offset, size,
                               num_events_in_wait_list, event_wait_list, event);
}

/* Buffers are never freed, because a new one at the same address would inherit what Oclgrind knew
   of the old one. */
cl_int clReleaseMemObject(cl_mem memobj)
{
    (void)memobj;
    return CL_SUCCESS;
}
