/* Keeps the spans of a trace in a bounded queue, and converts the device's times to the host's
   clock. */
#include "runtime/device/trace.h"

#include "base/array.h"
#include "base/checks.h"
#include "base/clock.h"

#include <stdlib.h>

void trace_init(span_store *store)
{
    pthread_mutex_init(&store->lock, NULL);
    store->device_to_host = INT64_MIN;
}

void trace_destroy(span_store *store)
{
    pthread_mutex_destroy(&store->lock);
    free(store->spans);
}

uint64_t trace_now(const span_store *store)
{
    return store->limit ? nanoseconds_now() : 0;
}

/* A command starts after it is enqueued, which bounds the offset of the clocks from below, and it
   has ended by now, which bounds it from above. The lower bound is the tight one; the upper one
   only follows a drift of the clocks. */
void trace_calibrate(span_store *store, const hepcl_span *span, uint64_t now)
{
    const int64_t least = (int64_t)(span->host_start - span->device_start);
    const int64_t most = (int64_t)(now - span->device_end);
    pthread_mutex_lock(&store->lock);
    if (store->device_to_host > most) store->device_to_host = most;
    if (store->device_to_host < least) store->device_to_host = least;
    pthread_mutex_unlock(&store->lock);
}

static bool make_room(span_store *store)
{
    const size_t held = store->end - store->first;
    if (held >= store->limit) return false;
    if (store->end < store->capacity) return true;
    /* Once more than half of the array has been taken, the rest moves to its start. */
    if (store->first > held) {
        memcpy(store->spans, store->spans + store->first, held * sizeof *store->spans);
        store->first = 0;
        store->end = held;
        return true;
    }
    return ARRAY_RESERVE(store->spans, store->capacity, store->end + 1, NULL) == HEPCL_OK;
}

void trace_add(span_store *store, hepcl_span span)
{
    if (!store->limit) return;
    span.size = sizeof span;
    pthread_mutex_lock(&store->lock);
    if (span.device_end) {
        span.device_start += (uint64_t)store->device_to_host;
        span.device_end += (uint64_t)store->device_to_host;
    }
    if (make_room(store)) store->spans[store->end++] = span;
    else store->dropped++;
    pthread_mutex_unlock(&store->lock);
}

bool trace_take(span_store *store, hepcl_span *span)
{
    pthread_mutex_lock(&store->lock);
    const bool any = store->first < store->end;
    if (any) copy_sized(span, &store->spans[store->first++]);
    pthread_mutex_unlock(&store->lock);
    return any;
}
