/* How much work to keep in flight. */
#ifndef HEPCL_UTIL_LOAD_H
#define HEPCL_UTIL_LOAD_H

#include "base/tuning.h"

#include <hepcl/gbts.h>

typedef struct load {
    uint64_t batch_events, batch_rows; /* a batch ends before it passes either */
    uint64_t queues, rows_in_flight;   /* likewise, but one job always runs */
} load;

/* A GPU wants jobs that fill it, and enough of them to hide the transfers. A CPU wants an event for
   each core, and joins only small ones. Large events get fewer queues, to spare memory. */
static inline load default_load(const hepcl_algorithm *algorithm, const hepcl_context *context)
{
    enum {
        MOST_EVENTS = 256,
        GPU_QUEUES = 4,
        MOST_CPU_QUEUES = 64,
        LEAST_ROWS = 1 << 14,
        ROWS_A_CORE = 1 << 17
    };
    const hepcl_device *device = hepcl_context_device(context);
    const uint64_t cores =
        device->compute_units < MOST_CPU_QUEUES ? device->compute_units : MOST_CPU_QUEUES;
    load own = {MOST_EVENTS, LEAST_ROWS, cores > 1 ? cores + cores / 4 + 1 : 1,
                ROWS_A_CORE * cores};
    if (device->is_gpu) {
        const uint64_t rows_an_item = algorithm == hepcl_gbts() ? 2 : 1;
        const uint64_t rows = rows_an_item * resident_groups(context, 1);
        own =
            (load){MOST_EVENTS, rows, GPU_QUEUES, UINT64_C(2) * GPU_QUEUES * (rows + ROWS_A_CORE)};
    }
    return own;
}

#endif
