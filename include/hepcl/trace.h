/* The trace records what a context with a trace_limit did, and when. hepcl_trace_write of
   <hepcl/io.h> writes it to a file for a viewer. */
#ifndef HEPCL_TRACE_H
#define HEPCL_TRACE_H

#include <hepcl/context.h>

typedef enum hepcl_span_kind {
    HEPCL_SPAN_JOB = 0,    /* from its submit to its end; named after the algorithm */
    HEPCL_SPAN_HOST = 1,   /* "submit", "wait" or "compile" */
    HEPCL_SPAN_COMMAND = 2 /* a kernel's name, "upload", "conditions", "fill" or "download" */
} hepcl_span_kind;

/* Times are nanoseconds of the host's CLOCK_MONOTONIC. */
typedef struct hepcl_span {
    size_t size;
    const char *name; /* valid as long as the context is */
    hepcl_span_kind kind;
    hepcl_status status;           /* how a job ended; else HEPCL_OK */
    uint64_t job, queue, attempt;  /* each counts from 1; 0 where there is none */
    uint64_t bytes;                /* moved or filled */
    uint64_t host_start, host_end; /* for a command, those of the call that enqueued it */
    /* When a command ran on the device. Both are 0 if it did not complete, or if its queue was
       adopted without profiling. */
    uint64_t device_start, device_end;
} hepcl_span;

/* Moves the oldest span into the caller's struct, which makes room for another; false if there is
   none. A job's spans are all there once it has ended. Threads: any. */
HEPCL_API bool hepcl_trace_take(hepcl_context *context, hepcl_span *span);

#endif
