/* A queue is an in-order stream of jobs. One thread at a time may use a queue and its jobs.
   Jobs on different queues overlap. */
#ifndef HEPCL_QUEUE_H
#define HEPCL_QUEUE_H

#include <hepcl/context.h>

typedef struct hepcl_queue hepcl_queue;

HEPCL_API hepcl_status hepcl_queue_create(hepcl_context *context, hepcl_queue **out,
                                          hepcl_error *err);
HEPCL_API void hepcl_queue_release(hepcl_queue *queue);

#endif
