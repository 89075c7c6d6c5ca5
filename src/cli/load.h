/* How much work is in flight, where the options leave that open. */
#ifndef HEPCL_CLI_LOAD_H
#define HEPCL_CLI_LOAD_H

#include "cli/run_options.h"
#include "util/tuning.h"

typedef struct load {
    uint64_t batch_events, batch_rows; /* a batch ends before it passes either */
    uint64_t queues, rows_in_flight;   /* likewise, but one job always runs */
} load;

/* A GPU wants jobs that fill it, and enough of them to hide the transfers. A CPU wants an event for
   each core, and joins only small ones. Large events get fewer queues, to spare memory. */
static inline load choose_load(const run_options *options, const hepcl_context *context)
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
        const uint64_t rows = options->command->rows_an_item * resident_groups(context, 1);
        own =
            (load){MOST_EVENTS, rows, GPU_QUEUES, UINT64_C(2) * GPU_QUEUES * (rows + ROWS_A_CORE)};
    }
    if (options->batch) own = (load){options->batch, UINT64_MAX, own.queues, own.rows_in_flight};
    if (options->queues)
        own = (load){own.batch_events, own.batch_rows, options->queues, UINT64_MAX};
    return own;
}

#endif
