/* Has the programs of a chain's steps built before the chain is compiled, by making processors and
   dropping them. The context keeps the programs. */
#include "stream/building.h"

#include "base/column_specs.h"
#include "base/cores.h"
#include "base/intervals.h"
#include "base/workers.h"
#include "stream/step_review.h"
#include "stream/steps.h"

/* Returns null on a failure. */
static hepcl_processor *processor_for(const hepcl_step *step, hepcl_context *context)
{
    hepcl_settings *settings = NULL;
    hepcl_processor *processor = NULL;
    if (earliest_settings(step, &settings, NULL) == HEPCL_OK)
        hepcl_processor_create(context, settings, &processor, NULL);
    hepcl_settings_release(settings);
    return processor;
}

void step_build(const hepcl_chain *chain, size_t index, hepcl_context *context)
{
    hepcl_processor_release(processor_for(hepcl_chain_step(chain, index), context));
}

/* Returns a view with all columns in use, or null. */
static hepcl_table *row_of_zeros(const hepcl_table_spec *spec)
{
    static const uint64_t zeros[256];
    hepcl_column columns[HEPCL_MAX_SPEC_COLUMNS];
    size_t count = 0;
    for (const hepcl_column_spec *column = spec->columns;
         column < spec->columns + spec->column_count; column++)
        if (column->presence != HEPCL_UNUSED && declared_width(column) <= HEPCL_LENGTH(zeros))
            columns[count++] =
                (hepcl_column){column->name, column->type, zeros, 0, declared_width(column)};
    hepcl_table *view = NULL;
    hepcl_table_view(columns, count, 1, &view, NULL);
    return view;
}

static bool feeds_a_step(const hepcl_chain *chain, size_t index, size_t output)
{
    const hepcl_step *later = NULL;
    for (size_t i = index + 1; (later = hepcl_chain_step(chain, i)); i++)
        for (size_t input = 0; input < later->wire_count; input++) {
            const hepcl_chain_output *source = producer_of(chain, later, input);
            if (source && source->step == index && source->index == output) return true;
        }
    return false;
}

static void run_on_zeros(const hepcl_chain *chain, size_t index, hepcl_processor *processor,
                         hepcl_queue *queue)
{
    const hepcl_step *step = hepcl_chain_step(chain, index);
    const hepcl_algorithm *algorithm = algorithm_of(step);
    hepcl_input inputs[HEPCL_MAX_TABLES] = {0};
    hepcl_output outputs[HEPCL_MAX_TABLES];
    size_t input_count = 0, output_count = 0;
    for (size_t i = 0; i < step->wire_count; i++)
        if (step->wires[i].source)
            inputs[input_count++] = (hepcl_input){
                step->wires[i].input, row_of_zeros(hepcl_processor_input(processor, i))};
    for (size_t i = 0; i < algorithm->output_count; i++)
        if (i == 0 || feeds_a_step(chain, index, i))
            outputs[output_count++] = (hepcl_output){.name = algorithm->outputs[i].name};
    hepcl_job_options options = {.size = sizeof options,
                                 .inputs = inputs + 1,
                                 .input_count = input_count - 1,
                                 .outputs = outputs,
                                 .output_count = output_count,
                                 .conditions = step->conditions};
    first_start_of(step->conditions, algorithm, &options.key);
    hepcl_job *job = NULL;
    if (hepcl_job_submit(queue, processor, inputs->table, &options, &job, NULL) == HEPCL_OK)
        hepcl_job_wait(job, NULL);
    hepcl_job_release(job);
    while (input_count) hepcl_table_release(inputs[--input_count].table);
}

void step_rehearse(const hepcl_chain *chain, size_t index, hepcl_context *context)
{
    hepcl_processor *processor = processor_for(hepcl_chain_step(chain, index), context);
    hepcl_queue *queue = NULL;
    if (processor && hepcl_queue_create(context, &queue, NULL) == HEPCL_OK)
        run_on_zeros(chain, index, processor, queue);
    hepcl_queue_release(queue);
    hepcl_processor_release(processor);
}

typedef struct first_steps {
    const hepcl_chain *chain;
    hepcl_context *context;
    size_t at[HEPCL_MAX_STEPS]; /* the first of each algorithm */
    size_t count;
} first_steps;

static void build_first_step(void *data, size_t index)
{
    const first_steps *steps = data;
    step_build(steps->chain, steps->at[index], steps->context);
}

hepcl_status chain_compile_at_once(hepcl_chain *chain, hepcl_context *context, uint32_t threads,
                                   hepcl_error *err)
{
    first_steps steps = {.chain = chain, .context = context};
    const hepcl_step *step = NULL;
    for (size_t i = 0; (step = hepcl_chain_step(chain, i)); i++) {
        size_t first = 0;
        while (algorithm_of(hepcl_chain_step(chain, first)) != algorithm_of(step)) first++;
        if (first == i) steps.at[steps.count++] = i;
    }
    threads = allowed_cores(threads);
    if (steps.count > 1 && threads > 1) {
        workers pool = {0};
        workers_for_each(&pool, threads, steps.count, build_first_step, &steps);
        workers_stop(&pool);
    }
    return hepcl_chain_compile(chain, context, err);
}
