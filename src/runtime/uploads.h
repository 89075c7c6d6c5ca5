/* The per-context cache that uploads each payload once, on first use. */
#ifndef HEPCL_RUNTIME_UPLOADS_H
#define HEPCL_RUNTIME_UPLOADS_H

#include "runtime/pool.h"

typedef struct upload_slot upload_slot;

typedef struct upload_cache {
    pthread_mutex_t lock; /* of the list and the pins; never held during an upload */
    upload_slot *first;
    atomic_uint_least64_t uploads, bytes, hits, waits, failures, evictions;
} upload_cache;

/* Keeps a device copy from being evicted. */
typedef struct upload_pin {
    upload_slot *slot;
    const hepcl_buffer *buffer;
    cl_event transfer; /* null if it had completed when the pin was made */
} upload_pin;

/* Commands that are put on the queue after this see the whole payload. The host does not wait. */
hepcl_status upload_acquire(hepcl_queue *queue, hepcl_payload *payload, upload_pin *out,
                            hepcl_error *err);

/* Once the commands that used the pin have ended: did they get the whole payload? */
hepcl_status upload_verify(hepcl_context *context, const upload_pin *pin, hepcl_error *err);

void upload_unpin(hepcl_context *context, upload_pin *pin);

/* Returns the blocks of unpinned payloads to the pool. */
void uploads_evict(hepcl_context *context);

void uploads_destroy(hepcl_context *context);

#endif
