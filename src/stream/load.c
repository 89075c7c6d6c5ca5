/* Chooses the sizes of batches and the numbers of queues and threads for a device. */
#include "stream/load.h"

#include "base/cores.h"
#include "base/launch_sizes.h"
#include "stream/steps.h"

enum { GPU_QUEUES = 4, MOST_CPU_QUEUES = 64, CPU_BATCH_ROWS = 1 << 14, ROWS_PER_CORE = 1 << 17 };

/* A GPU that drives a display ends a kernel after a second or two. A kernel's time follows the rows
   for each item that the device holds at once, so these are bounded for a batch, and for all the
   jobs that share the device. docs/devices.md has the estimate. */
enum { MOST_BATCH_ROWS_AN_ITEM = 8, MOST_FLYING_ROWS_AN_ITEM = 32 };

static uint64_t least(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

/* The largest batch that any step asks for, in per cent of the device's usual one. */
static uint64_t batch_percent(const hepcl_chain *chain, bool is_gpu)
{
    uint64_t most = 1;
    for (size_t i = 0; hepcl_chain_step(chain, i); i++) {
        const hepcl_algorithm *algorithm = algorithm_of(hepcl_chain_step(chain, i));
        const hepcl_launch_size *batch = launch_size_named(algorithm, "batch");
        const uint64_t rows_per_item = full_declaration(algorithm).rows_per_item;
        uint64_t wanted =
            batch ? hepcl_context_launch_size(hepcl_chain_context(chain), batch) : 100;
        if (is_gpu && rows_per_item) wanted *= least(rows_per_item, MOST_BATCH_ROWS_AN_ITEM);
        if (wanted > most) most = wanted;
    }
    return most;
}

/* A GPU wants jobs that fill it, and enough of them to hide the transfers. */
static load load_for_gpu(const hepcl_chain *chain)
{
    const uint64_t items = resident_groups(hepcl_chain_context(chain), 1);
    const uint64_t rows =
        least((items * batch_percent(chain, true) + 99) / 100, items * MOST_BATCH_ROWS_AN_ITEM);
    return (load){.batch_events = MOST_BATCH_EVENTS,
                  .batch_rows = rows,
                  .queues = GPU_QUEUES,
                  .rows_in_flight = least(UINT64_C(2) * GPU_QUEUES * (rows + ROWS_PER_CORE),
                                          items * MOST_FLYING_ROWS_AN_ITEM)};
}

/* A CPU wants an event for each core, and joins only small ones. Large events get fewer queues, to
   spare memory. */
static load load_for_cpu(const hepcl_chain *chain, const hepcl_device *device)
{
    const uint64_t cores =
        device->compute_units < MOST_CPU_QUEUES ? device->compute_units : MOST_CPU_QUEUES;
    return (load){.batch_events = MOST_BATCH_EVENTS,
                  .batch_rows = CPU_BATCH_ROWS * batch_percent(chain, false) / 100,
                  .queues = cores > 1 ? cores + cores / 4 + 1 : 1,
                  .rows_in_flight = ROWS_PER_CORE * cores};
}

load choose_load(const hepcl_chain *chain, const hepcl_stream_options *options)
{
    const hepcl_device *device = hepcl_context_device(hepcl_chain_context(chain));
    load chosen = device->is_gpu ? load_for_gpu(chain) : load_for_cpu(chain, device);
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
