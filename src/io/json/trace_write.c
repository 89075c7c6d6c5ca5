/* Writes Chrome's trace format, with the host and the device of each context as processes and each
 * queue as a thread. */
#include "base/atomic_file.h"
#include "base/checks.h"

#include <hepcl/io.h>
#include <hepcl/trace.h>

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct trace_file {
    FILE *stream;
    const char *separator;
    /* Of the present context. */
    int host, device; /* the numbers of its processes */
    uint64_t queues_named;
    bool failed;
} trace_file;

static void put(trace_file *trace, json_t *event)
{
    fputs(trace->separator, trace->stream);
    trace->separator = ",\n";
    trace->failed |= json_dumpf(event, trace->stream, JSON_COMPACT | JSON_REAL_PRECISION(16)) != 0;
    json_decref(event);
}

static void put_name(trace_file *trace, const char *kind, int process, uint64_t queue, json_t *name)
{
    put(trace, json_pack("{ss ss si sI s{so}}", "ph", "M", "name", kind, "pid", process, "tid",
                         (json_int_t)queue, "args", "name", name));
}

static json_t *event_of(const hepcl_span *span, const char *phase, int process, uint64_t time)
{
    json_t *event =
        json_pack("{ss ss si sI sf s{sI sI}}", "ph", phase, "name", span->name, "pid", process,
                  "tid", (json_int_t)span->queue, "ts", (double)time / 1e3, "args", "job",
                  (json_int_t)span->job, "attempt", (json_int_t)span->attempt);
    json_t *details = json_object_get(event, "args");
    if (span->bytes) json_object_set_new(details, "bytes", json_integer((json_int_t)span->bytes));
    if (span->kind == HEPCL_SPAN_JOB)
        json_object_set_new(details, "status", json_integer(span->status));
    return event;
}

static void put_interval(trace_file *trace, const hepcl_span *span, int process, uint64_t start,
                         uint64_t end)
{
    json_t *event = event_of(span, "X", process, start);
    trace->failed |= json_object_set_new(event, "dur", json_real((double)(end - start) / 1e3)) != 0;
    put(trace, event);
}

/* The jobs of a queue overlap without nesting, which only asynchronous events may do. */
static void put_job_edge(trace_file *trace, const hepcl_span *span, const char *phase,
                         uint64_t time)
{
    json_t *event = event_of(span, phase, trace->host, time);
    /* Viewers pair the edges by id across all processes, and each context counts its jobs from 1.
     */
    const uint64_t id = (uint64_t)(trace->host / 2) << 32 | span->job;
    trace->failed |= json_object_update_new(
                         event, json_pack("{ss sI}", "cat", "job", "id", (json_int_t)id)) != 0;
    put(trace, event);
}

static void put_span(trace_file *trace, const hepcl_span *span)
{
    while (trace->queues_named < span->queue) {
        const unsigned long long queue = ++trace->queues_named;
        for (int process = trace->host; process <= trace->device; process++)
            put_name(trace, "thread_name", process, queue, json_sprintf("queue %llu", queue));
    }
    if (span->kind == HEPCL_SPAN_JOB) {
        put_job_edge(trace, span, "b", span->host_start);
        put_job_edge(trace, span, "e", span->host_end);
        return;
    }
    put_interval(trace, span, trace->host, span->host_start, span->host_end);
    if (span->device_end)
        put_interval(trace, span, trace->device, span->device_start, span->device_end);
}

static void put_context(trace_file *trace, hepcl_context *context)
{
    trace->host = trace->device + 1;
    trace->device = trace->host + 1;
    trace->queues_named = 0;
    put_name(trace, "process_name", trace->host, 0, json_string("host"));
    put_name(trace, "process_name", trace->device, 0,
             json_sprintf("device: %s", hepcl_context_device(context)->name));
    put_name(trace, "thread_name", trace->host, 0, json_string("compiler"));
    for (hepcl_span span = {.size = sizeof span}; hepcl_trace_take(context, &span);)
        put_span(trace, &span);
}

static void put_trace(trace_file *trace, hepcl_context *context)
{
    hepcl_context_counts counts = {.size = sizeof counts};
    hepcl_context_get_counts(context, &counts);
    fprintf(trace->stream, "{\"otherData\":{\"spans_dropped\":%llu},\"traceEvents\":[\n",
            (unsigned long long)counts.spans_dropped);
    /* A device that cannot be opened has no spans. */
    for (; context; hepcl_context_next(context, &context, NULL)) put_context(trace, context);
    fputs("\n]}\n", trace->stream);
}

hepcl_status hepcl_trace_write(hepcl_context *context, const char *path, hepcl_error *err)
{
    REQUIRE(context);
    REQUIRE(path);
    atomic_file file;
    hepcl_status status = atomic_file_open_text(&file, path, err);
    trace_file trace = {.stream = file.stream, .separator = ""};
    if (status == HEPCL_OK) put_trace(&trace, context);
    if (status == HEPCL_OK) status = atomic_file_flush(&file, err);
    if (status == HEPCL_OK)
        status = trace.failed ? FAIL_HOST_MEMORY(err) : atomic_file_finish(&file, err);
    atomic_file_close(&file);
    return status;
}
