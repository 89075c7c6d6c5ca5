/* Runs a chain: one job for each step, all submitted at once and joined by device tables. */
#include "runtime/chain/chain.h"

#include "runtime/job/series.h"

#include <stdlib.h>

struct hepcl_chain_job {
    hepcl_chain *chain;
    hepcl_job *jobs[]; /* for each step */
};

/* Who wants one output of a step. */
typedef struct output_demand {
    const hepcl_output *of_caller; /* null if the caller does not */
    bool is_taken;                 /* by a later step that runs */
    column_set taken_columns;
} output_demand;

typedef struct submission {
    job_series series;
    hepcl_job_options options;
    hepcl_table *inputs[HEPCL_MAX_CHAIN_INPUTS];
    output_demand demands[HEPCL_MAX_STEPS][HEPCL_MAX_TABLES];
    hepcl_chain_job *job;
} submission;

static hepcl_status match_inputs(const hepcl_chain *chain, submission *request, hepcl_error *err)
{
    const hepcl_job_options *options = &request->options;
    if (options->input_count) REQUIRE(options->inputs);
    for (size_t i = 0; i < options->input_count; i++) {
        const hepcl_input *input = &options->inputs[i];
        REQUIRE(input->name);
        size_t place = 0;
        while (place < chain->input_count &&
               strcmp(chain->inputs[place].spec.name, input->name) != 0)
            place++;
        if (place == chain->input_count || request->inputs[place])
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the chain has no further input named %s",
                              input->name);
        request->inputs[place] = input->table;
    }
    for (size_t i = 0; i < chain->input_count; i++)
        if (!request->inputs[i])
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the chain needs the input %s",
                              chain->inputs[i].spec.name);
    return HEPCL_OK;
}

static bool is_needed(const output_demand *demands)
{
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++)
        if (demands[i].of_caller || demands[i].is_taken) return true;
    return false;
}

/* Goes from the outputs wanted back through the steps that they depend on. */
static hepcl_status find_demands(const hepcl_chain *chain, submission *request, hepcl_error *err)
{
    static const hepcl_output first_output = {0};
    const hepcl_job_options *options = &request->options;
    if (options->output_count) REQUIRE(options->outputs);
    for (size_t i = 0; !i || i < options->output_count; i++) {
        const hepcl_output *wanted = options->output_count ? &options->outputs[i] : &first_output;
        const hepcl_chain_output *output = NULL;
        HEPCL_TRY(hepcl_chain_find_output(chain, wanted->name, &output, err));
        output_demand *demand = &request->demands[output->step][output->index];
        if (demand->of_caller)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s is asked for twice",
                              output->spec.name);
        demand->of_caller = wanted;
    }
    for (size_t place = chain->step_count; place--;) {
        const chain_step *step = chain->steps[place];
        for (size_t i = 0; is_needed(request->demands[place]) && i < step->algorithm->input_count;
             i++) {
            const step_output *producer = step->inputs[i].producer;
            if (!producer) continue;
            output_demand *demand = &request->demands[producer->shown.step][producer->shown.index];
            demand->is_taken = true;
            demand->taken_columns |= step->inputs[i].taken_columns;
        }
    }
    return HEPCL_OK;
}

/* Lists the columns that the caller and the later steps want together, ending with null. */
static hepcl_status list_columns(const step_output *output, const output_demand *demand,
                                 const char **names, hepcl_error *err)
{
    const hepcl_table_spec *spec = &output->shown.spec;
    const hepcl_output *wanted = demand->of_caller;
    column_set columns = demand->taken_columns;
    for (const char *const *name = wanted ? wanted->columns : NULL; name && *name; name++) {
        const hepcl_column_spec *column = declared_column(spec, *name);
        if (!column)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s has no column %s", spec->name,
                              *name);
        columns |= (column_set)1 << (column - spec->columns);
    }
    for (size_t i = 0; i < spec->column_count; i++)
        if (columns >> i & 1 ||
            (wanted && !wanted->columns && spec->columns[i].presence == HEPCL_REQUIRED))
            *names++ = spec->columns[i].name;
    *names = NULL;
    return HEPCL_OK;
}

typedef struct output_requests {
    hepcl_output outputs[HEPCL_MAX_TABLES];
    const char *columns[HEPCL_MAX_TABLES][HEPCL_MAX_SPEC_COLUMNS + 1];
    size_t count;
} output_requests;

static hepcl_status request_outputs(const chain_step *step, const output_demand *demands,
                                    output_requests *requests, hepcl_error *err)
{
    requests->count = 0;
    for (size_t i = 0; i < step->algorithm->output_count; i++) {
        const output_demand *demand = &demands[i];
        if (!demand->of_caller && !demand->is_taken) continue;
        hepcl_output *output = &requests->outputs[requests->count++];
        *output =
            demand->of_caller ? *demand->of_caller : (hepcl_output){.destination = HEPCL_TO_DEVICE};
        output->name = step->algorithm->outputs[i].name;
        if (!demand->is_taken) continue;
        if (output->into)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                              "output %s goes to a later step, and so cannot go into buffers",
                              output->name);
        if (output->destination == HEPCL_TO_HOST) output->destination = HEPCL_TO_BOTH;
        output->columns = requests->columns[i];
        HEPCL_TRY(list_columns(&step->outputs[i], demand, requests->columns[i], err));
    }
    return HEPCL_OK;
}

static hepcl_status table_for(const submission *request, const step_input *input, hepcl_table **out,
                              hepcl_error *err)
{
    if (!input->producer) {
        *out = hepcl_table_retain(request->inputs[input->chain_input]);
        return HEPCL_OK;
    }
    const hepcl_chain_output *output = &input->producer->shown;
    const hepcl_algorithm *maker = request->job->chain->steps[output->step]->algorithm;
    return hepcl_job_device_table(request->job->jobs[output->step],
                                  maker->outputs[output->index].name, out, err);
}

static hepcl_status submit_step(submission *request, size_t place, bool is_alone, hepcl_error *err)
{
    const chain_step *step = request->job->chain->steps[place];
    output_requests requests;
    HEPCL_TRY(request_outputs(step, request->demands[place], &requests, err));
    hepcl_input inputs[HEPCL_MAX_TABLES] = {0};
    const size_t input_count = step->algorithm->input_count;
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && i < input_count; i++) {
        inputs[i].name = step->algorithm->inputs[i].name;
        if (step->wires[i].source)
            status = table_for(request, &step->inputs[i], &inputs[i].table, err);
    }
    hepcl_job_options options = request->options;
    options.inputs = inputs + 1;
    options.input_count = input_count - 1;
    options.outputs = requests.outputs;
    options.output_count = requests.count;
    options.conditions = step->shown.conditions;
    if (status == HEPCL_OK)
        status = series_submit(is_alone ? NULL : &request->series, request->series.queue,
                               step->processor, inputs->table, &options, &request->job->jobs[place],
                               err);
    for (size_t i = 0; i < input_count; i++) hepcl_table_release(inputs[i].table);
    return status;
}

/* Notes an input that several steps take, so that it is uploaded once. Each job would also copy a
   view into pinned memory for itself, so that is done here. *copy stays null for any other table.
 */
static hepcl_status share_input(submission *request, size_t input, hepcl_table **copy,
                                hepcl_error *err)
{
    const hepcl_chain *chain = request->job->chain;
    size_t takers = 0;
    for (size_t i = 0; i < chain->step_count; i++) {
        const chain_step *step = chain->steps[i];
        for (size_t k = 0; is_needed(request->demands[i]) && k < step->shown.wire_count; k++)
            takers += step->wires[k].source == chain->inputs[input].spec.name;
    }
    if (takers < 2) return HEPCL_OK;
    hepcl_table *table = request->inputs[input];
    const hepcl_column *column = hepcl_table_column(table, 0);
    if (column && column->data && !hepcl_table_data(table, column->name)) {
        HEPCL_TRY(series_copy_view(&request->series, table, &chain->inputs[input].spec, copy, err));
        request->inputs[input] = *copy;
    }
    request->series.inputs[input].table = request->inputs[input];
    return HEPCL_OK;
}

static hepcl_status submit_steps(submission *request, hepcl_error *err)
{
    const hepcl_chain *chain = request->job->chain;
    size_t needed = 0;
    for (size_t i = 0; i < chain->step_count; i++) needed += is_needed(request->demands[i]);
    const bool is_alone = needed == 1;
    hepcl_status status = series_begin(&request->series, is_alone ? 0 : needed, err);
    for (size_t i = 0; status == HEPCL_OK && i < chain->step_count; i++)
        if (is_needed(request->demands[i]))
            status = failed_in_step(chain, i, submit_step(request, i, is_alone, err), err);
    for (size_t i = 0; status == HEPCL_OK && !is_alone && i < chain->step_count; i++)
        if (request->job->jobs[i]) status = job_close(request->job->jobs[i], err);
    series_end(&request->series);
    return status;
}

hepcl_status hepcl_chain_submit(hepcl_queue *queue, hepcl_chain *chain, hepcl_table *input,
                                const hepcl_job_options *options, hepcl_chain_job **out,
                                hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(queue);
    REQUIRE(chain);
    REQUIRE(input);
    if (!chain->context) return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "compile the chain first");
    submission request = {
        .series.queue = queue, .options = {.size = sizeof request.options}, .inputs = {input}};
    TAKE_OPTIONS(request.options, options);
    if (request.options.conditions)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "a chain's conditions belong to its steps, not to the options");
    HEPCL_TRY(match_inputs(chain, &request, err));
    HEPCL_TRY(find_demands(chain, &request, err));
    request.job = calloc(1, sizeof *request.job + chain->step_count * sizeof(hepcl_job *));
    if (!request.job) return FAIL_HOST_MEMORY(err);
    request.job->chain = hepcl_chain_retain(chain);
    hepcl_status status = HEPCL_OK;
    hepcl_table *copies[HEPCL_MAX_CHAIN_INPUTS] = {0};
    for (size_t i = 0; status == HEPCL_OK && i < chain->input_count; i++)
        status = share_input(&request, i, &copies[i], err);
    if (status == HEPCL_OK) status = submit_steps(&request, err);
    for (size_t i = 0; i < chain->input_count; i++) hepcl_table_release(copies[i]);
    if (status == HEPCL_OK) *out = request.job;
    else hepcl_chain_job_release(request.job);
    return status;
}

hepcl_status hepcl_chain_job_wait(hepcl_chain_job *job, hepcl_error *err)
{
    REQUIRE(job);
    /* Waiting for the last step first lets the host block only once. An error is then taken from
       the first step that has it. */
    for (size_t i = job->chain->step_count; i--;)
        if (job->jobs[i]) hepcl_job_wait(job->jobs[i], NULL);
    for (size_t i = 0; i < job->chain->step_count; i++)
        if (job->jobs[i])
            HEPCL_TRY(failed_in_step(job->chain, i, hepcl_job_wait(job->jobs[i], err), err));
    return HEPCL_OK;
}

hepcl_status hepcl_chain_job_result(hepcl_chain_job *job, const char *name, hepcl_table **out,
                                    hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(job);
    const hepcl_chain_output *output = NULL;
    HEPCL_TRY(hepcl_chain_find_output(job->chain, name, &output, err));
    if (!job->jobs[output->step])
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s was not asked for", output->spec.name);
    HEPCL_TRY(hepcl_chain_job_wait(job, err));
    const hepcl_algorithm *maker = job->chain->steps[output->step]->algorithm;
    return hepcl_job_result(job->jobs[output->step], maker->outputs[output->index].name, out, err);
}

hepcl_job *hepcl_chain_job_step(const hepcl_chain_job *job, size_t index)
{
    return index < job->chain->step_count ? job->jobs[index] : NULL;
}

void hepcl_chain_job_release(hepcl_chain_job *job)
{
    if (!job) return;
    for (size_t i = job->chain->step_count; i--;) hepcl_job_release(job->jobs[i]);
    hepcl_chain_release(job->chain);
    free(job);
}
