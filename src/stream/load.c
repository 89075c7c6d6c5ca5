/* Chooses the sizes of batches and the numbers of queues and threads for a device. */
#include "stream/load.h"

#include "base/cores.h"
#include "base/tuning.h"
#include "stream/steps.h"

enum {
    MOST_BATCH_EVENTS = 256,
    GPU_QUEUES = 4,
    MOST_CPU_QUEUES = 64,
    CPU_BATCH_ROWS = 1 << 14,
    ROWS_PER_CORE = 1 << 17
};

/* A GPU wants jobs that fill it, and enough of them to hide the transfers. */
static load load_for_gpu(const hepcl_chain *chain)
{
    size_t rows_per_item = 1;
    for (size_t i = 0; hepcl_chain_step(chain, i); i++) {
        const size_t wanted =
            full_declaration(algorithm_of(hepcl_chain_step(chain, i))).rows_per_item;
        if (wanted > rows_per_item) rows_per_item = wanted;
    }
    const uint64_t rows = rows_per_item * resident_groups(hepcl_chain_context(chain), 1);
    return (load){.batch_events = MOST_BATCH_EVENTS,
                  .batch_rows = rows,
                  .queues = GPU_QUEUES,
                  .rows_in_flight = UINT64_C(2) * GPU_QUEUES * (rows + ROWS_PER_CORE)};
}

/* A CPU wants an event for each core, and joins only small ones. Large events get fewer queues, to
   spare memory. */
static load load_for_cpu(const hepcl_device *device)
{
    const uint64_t cores =
        device->compute_units < MOST_CPU_QUEUES ? device->compute_units : MOST_CPU_QUEUES;
    return (load){.batch_events = MOST_BATCH_EVENTS,
                  .batch_rows = CPU_BATCH_ROWS,
                  .queues = cores > 1 ? cores + cores / 4 + 1 : 1,
                  .rows_in_flight = ROWS_PER_CORE * cores};
}

load choose_load(const hepcl_chain *chain, const hepcl_stream_options *options)
{
    const hepcl_device *device = hepcl_context_device(hepcl_chain_context(chain));
    load chosen = device->is_gpu ? load_for_gpu(chain) : load_for_cpu(device);
    if (options->batch_events) {
        chosen.batch_events = options->batch_events;
        chosen.batch_rows = UINT64_MAX;
    }
    if (options->queues) {
        chosen.queues = options->queues;
        chosen.rows_in_flight = UINT64_MAX;
    }
    /* A CPU device that was given only some of the cores takes turns on them with the files. */
    chosen.threads = allowed_cores(options->threads);
    const bool has_spare_cores =
        chosen.threads > 1 && (!device->is_cpu || chosen.threads == allowed_cores(0));
    chosen.workers = has_spare_cores ? chosen.threads : 0;
    return chosen;
}
