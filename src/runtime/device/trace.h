/* A context's spans. With a limit of 0, tracing is off and these functions do nothing. */
#ifndef HEPCL_RUNTIME_TRACE_H
#define HEPCL_RUNTIME_TRACE_H

#include <hepcl/trace.h>

#include <pthread.h>
#include <stdatomic.h>

typedef struct span_store {
    uint64_t limit;
    atomic_uint_least64_t dropped;
    pthread_mutex_t lock; /* of the fields below */
    hepcl_span *spans;
    size_t first, end, capacity;
    int64_t device_to_host; /* what the host's clock is ahead of the device's */
} span_store;

void trace_init(span_store *store);
void trace_destroy(span_store *store);

uint64_t trace_now(const span_store *store);

/* Takes a command that has ended, with the device's own times, as evidence of how the two clocks
   differ. OpenCL 1.2 cannot be asked. */
void trace_calibrate(span_store *store, const hepcl_span *span, uint64_t now);

/* Device times are those of the device's clock. */
void trace_add(span_store *store, hepcl_span span);

/* Does the work of hepcl_trace_take. */
bool trace_take(span_store *store, hepcl_span *span);

#endif
