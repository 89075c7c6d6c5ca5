/* Enqueues a job's transfers and launches, with an event for those that are waited for or
   traced. */
#include "base/checks.h"
#include "runtime/device/pocl_exit.h"
#include "runtime/job/job.h"

/* A command that is about to be enqueued. An event costs time, so a command gets one only if it is
   the job's last or is traced. */
typedef struct pending_command {
    uint64_t start;
    bool is_last;
    cl_event event;
} pending_command;

/* Returns where OpenCL is to put the command's event, or null if it needs none. */
static cl_event *begin(const hepcl_job *job, pending_command *command)
{
    command->start = trace_now(&job->context->trace);
    return command->is_last || job->context->trace.limit ? &command->event : NULL;
}

/* Traces the command and keeps or drops its event. Returns `status`, the result of enqueueing
   it. */
static hepcl_status finish(hepcl_job *job, pending_command *command, const char *name,
                           uint64_t bytes, hepcl_status status)
{
    job_trace_command(job, name, bytes, command->start, command->event);
    if (command->is_last) {
        opencl_drop_event(job->context->driver.cl, &job->last_command);
        job->last_command = command->event;
    } else {
        opencl_drop_event(job->context->driver.cl, &command->event);
    }
    return status;
}

hepcl_status job_write(hepcl_job *job, const hepcl_buffer *block, uint64_t bytes, const void *from,
                       hepcl_error *err)
{
    pending_command command = {0};
    return finish(job, &command, "upload", bytes,
                  OPENCL(job->context->driver.cl, err, EnqueueWriteBuffer, job->queue->handle,
                         block->handle, CL_FALSE, 0, bytes, from, 0, NULL, begin(job, &command)));
}

hepcl_status job_fill(hepcl_job *job, const hepcl_buffer *block, uint32_t word, uint64_t bytes,
                      hepcl_error *err)
{
    if (!bytes) return HEPCL_OK;
    pending_command command = {0};
    return finish(job, &command, "fill", bytes,
                  OPENCL(job->context->driver.cl, err, EnqueueFillBuffer, job->queue->handle,
                         block->handle, &word, sizeof word, 0, bytes, 0, NULL,
                         begin(job, &command)));
}

hepcl_status job_read(hepcl_job *job, const hepcl_buffer *block, uint64_t offset, uint64_t bytes,
                      void *to, bool is_last, hepcl_error *err)
{
    pending_command command = {.is_last = is_last};
    return finish(job, &command, "download", bytes,
                  OPENCL(job->context->driver.cl, err, EnqueueReadBuffer, job->queue->handle,
                         block->handle, CL_FALSE, offset, bytes, to, 0, NULL,
                         begin(job, &command)));
}

static hepcl_status launch(hepcl_job *job, const hepcl_kernel *kernel, const size_t groups[2],
                           const hepcl_argument *arguments, size_t count, hepcl_error *err)
{
    const opencl_api *cl = job->context->driver.cl;
    cl_kernel handle = NULL;
    HEPCL_TRY(queue_kernel(job->queue, kernel, &handle, err));
    /* OpenCL would not notice arguments that are left out: they would keep the values of an earlier
       launch. */
    if (count != kernel->argument_count)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "it takes %u arguments, not %zu",
                          kernel->argument_count, count);
    for (cl_uint i = 0; i < count; i++) {
        const hepcl_argument *argument = &arguments[i];
        cl_mem buffer = argument->buffer ? argument->buffer->handle : NULL;
        const hepcl_status status =
            argument->size
                ? OPENCL(cl, err, SetKernelArg, handle, i, argument->size, argument->value)
                : OPENCL(cl, err, SetKernelArg, handle, i, sizeof(cl_mem), &buffer);
        if (status != HEPCL_OK) return failed_in(status, err, "argument %u", i);
    }
    const size_t group = kernel->program->group_size;
    const launch_request request = {&job->context->driver, job->queue->handle, handle,
                                    .global = {groups[0] * group, groups[1]}, .local = {group, 1}};
    const bool is_ordered = job->context->orders_launches;
    if (is_ordered) pocl_guard_exit();
    pending_command command = {0};
    cl_event *event = begin(job, &command);
    return finish(job, &command, kernel->name, 0,
                  is_ordered ? launch_in_order(kernel->order, &request, event, err)
                             : OPENCL(cl, err, EnqueueNDRangeKernel, request.queue, handle, 2, NULL,
                                      request.global, request.local, 0, NULL, event));
}

hepcl_status job_launch(hepcl_job *job, const hepcl_kernel *kernel, size_t groups, size_t layers,
                        const hepcl_argument *arguments, size_t count, hepcl_error *err)
{
    if (!groups || !layers) return HEPCL_OK;
    REQUIRE(kernel);
    return failed_in(launch(job, kernel, (size_t[]){groups, layers}, arguments, count, err), err,
                     "kernel %s", kernel->name);
}
