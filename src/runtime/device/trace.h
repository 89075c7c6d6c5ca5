/* The spans that a context has recorded and the caller has not yet taken. With a limit of 0,
   tracing is off and these functions do nothing. */
#ifndef HEPCL_RUNTIME_TRACE_H
#define HEPCL_RUNTIME_TRACE_H

#include <hepcl/trace.h>

#include <pthread.h>
#include <stdatomic.h>

typedef struct span_store {
    uint64_t limit;
    atomic_uint_least64_t dropped;
    pthread_mutex_t lock; /* guards the fields below */
    hepcl_span *spans;
    size_t first, end, capacity;
    int64_t device_to_host; /* nanoseconds by which the host's clock is ahead of the device's */
} span_store;

void trace_init(span_store *store);
void trace_destroy(span_store *store);

/* Returns the host's time in nanoseconds, or 0 if tracing is off. */
uint64_t trace_now(const span_store *store);

/* Refines the offset between the clocks from a command that has ended, whose device times are still
   those of the device's clock. OpenCL 1.2 has no call that gives the offset. */
void trace_calibrate(span_store *store, const hepcl_span *span, uint64_t now);

/* Adds a span, or counts it as dropped if the store is full. Its device times are given in the
   device's clock, and are stored in the host's. */
void trace_add(span_store *store, hepcl_span span);

/* Does the work of hepcl_trace_take. */
bool trace_take(span_store *store, hepcl_span *span);

#endif
