/* The device copies of payloads, which jobs and hepcl_payload_prefetch share. */
#ifndef HEPCL_RUNTIME_UPLOADS_H
#define HEPCL_RUNTIME_UPLOADS_H

#include "runtime/device/cache.h"

/* Pins the device copy of a payload, starts its upload if there is none, and makes the queue wait
   for that upload. The host does not wait. Call cache_unpin even if this fails. */
hepcl_status upload_acquire(hepcl_queue *queue, hepcl_payload *payload, cache_pin *out,
                            hepcl_error *err);

#endif
