/* Makes and drops a processor for each algorithm of a chain, each on a thread. The context keeps
   their programs, so that compiling the chain then finds them built. */
#include "stream/building.h"

#include "base/cores.h"
#include "base/workers.h"
#include "stream/step_review.h"
#include "stream/steps.h"

typedef struct first_steps {
    hepcl_context *context;
    const hepcl_step *at[HEPCL_MAX_STEPS]; /* the first of each algorithm */
    size_t count;
} first_steps;

/* A failure is left for hepcl_chain_compile to meet again, which reports the first in the order of
   the steps. */
static void build_step(void *data, size_t index)
{
    const first_steps *steps = data;
    hepcl_settings *settings = NULL;
    hepcl_processor *processor = NULL;
    if (earliest_settings(steps->at[index], &settings, NULL) == HEPCL_OK)
        hepcl_processor_create(steps->context, settings, &processor, NULL);
    hepcl_processor_release(processor);
    hepcl_settings_release(settings);
}

hepcl_status chain_compile_at_once(hepcl_chain *chain, hepcl_context *context, uint32_t threads,
                                   hepcl_error *err)
{
    first_steps steps = {.context = context};
    const hepcl_step *step = NULL;
    for (size_t i = 0; (step = hepcl_chain_step(chain, i)); i++) {
        size_t place = 0;
        while (place < steps.count && algorithm_of(steps.at[place]) != algorithm_of(step)) place++;
        if (place == steps.count) steps.at[steps.count++] = step;
    }
    threads = allowed_cores(threads);
    if (steps.count > 1 && threads > 1) {
        workers pool = {0};
        workers_for_each(&pool, threads, steps.count, build_step, &steps);
        workers_stop(&pool);
    }
    return hepcl_chain_compile(chain, context, err);
}
