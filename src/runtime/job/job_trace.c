/* Records the spans of a job and of its commands in the trace of the context. */
#include "base/array.h"
#include "runtime/job/job.h"

static hepcl_span span_until_now(const hepcl_job *job, hepcl_span_kind kind, const char *name,
                                 uint64_t bytes, uint64_t start)
{
    return (hepcl_span){.name = name,
                        .kind = kind,
                        .status = kind == HEPCL_SPAN_JOB ? job->error.status : HEPCL_OK,
                        .job = job->id,
                        .queue = job->queue->id,
                        .attempt = job->attempt,
                        .bytes = bytes,
                        .host_start = start,
                        .host_end = trace_now(&job->context->trace)};
}

void job_trace(const hepcl_job *job, hepcl_span_kind kind, const char *name, uint64_t start)
{
    span_store *trace = &job->context->trace;
    if (trace->limit) trace_add(trace, span_until_now(job, kind, name, 0, start));
}

void job_trace_command(hepcl_job *job, const char *name, uint64_t bytes, uint64_t start,
                       cl_event event)
{
    hepcl_context *context = job->context;
    if (!context->trace.limit) return;
    const hepcl_span span = span_until_now(job, HEPCL_SPAN_COMMAND, name, bytes, start);
    if (ARRAY_RESERVE(job->traced, job->traced_capacity, job->traced_count + 1, NULL) != HEPCL_OK) {
        context->trace.dropped++;
        return;
    }
    job->traced[job->traced_count++] = (traced_command){
        .event = event && context->driver.cl->RetainEvent(event) == CL_SUCCESS ? event : NULL,
        .span = span};
}

static uint64_t device_time(const opencl_api *cl, cl_event event, cl_profiling_info which)
{
    cl_ulong time = 0;
    return event && !cl->GetEventProfilingInfo(event, which, sizeof time, &time, NULL) ? time : 0;
}

void job_file_traced_commands(hepcl_job *job)
{
    if (!job->traced_count) return;
    const opencl_api *cl = job->context->driver.cl;
    span_store *trace = &job->context->trace;
    const uint64_t now = trace_now(trace);
    for (traced_command *command = job->traced; command < job->traced + job->traced_count;
         command++) {
        const uint64_t start = device_time(cl, command->event, CL_PROFILING_COMMAND_START);
        const uint64_t end = device_time(cl, command->event, CL_PROFILING_COMMAND_END);
        opencl_drop_event(cl, &command->event);
        if (!start || end < start) continue;
        command->span.device_start = start;
        command->span.device_end = end;
        trace_calibrate(trace, &command->span, now);
    }
    for (size_t i = 0; i < job->traced_count; i++) trace_add(trace, job->traced[i].span);
    job->traced_count = 0;
}
