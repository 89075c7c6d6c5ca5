/* A queue runs jobs in the order of their submission. Jobs on different queues overlap, so give
   each thread its own. "Threads: queue" covers a queue together with its unfinished jobs. */
#ifndef HEPCL_QUEUE_H
#define HEPCL_QUEUE_H

#include <hepcl/context.h>

typedef struct hepcl_queue hepcl_queue;

/* Threads: any. Errors: HEPCL_E_DEVICE, HEPCL_E_LOST. */
HEPCL_API hepcl_status hepcl_queue_create(hepcl_context *context, hepcl_queue **out,
                                          hepcl_error *err);

/* Threads: any. */
HEPCL_API void hepcl_queue_release(hepcl_queue *queue);

#endif
