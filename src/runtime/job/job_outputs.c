/* Works out which outputs and columns the caller asks for, and checks them against the
   processor's. */
#include "base/checks.h"
#include "base/declarations.h"
#include "runtime/job/job.h"

hepcl_status job_find_output(const hepcl_job *job, const char *name, size_t *index,
                             hepcl_error *err)
{
    const hepcl_algorithm *algorithm = job->algorithm;
    *index = name ? table_named(algorithm->outputs, algorithm->output_count, name) : 0;
    if (*index < algorithm->output_count) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s has no output named %s", algorithm->name, name);
}

static hepcl_status mark_named(const hepcl_table_spec *spec, const char *name, bool *wanted,
                               hepcl_error *err)
{
    for (size_t i = 0; i < spec->column_count; i++)
        if (spec->columns[i].presence != HEPCL_UNUSED && !strcmp(spec->columns[i].name, name)) {
            wanted[i] = true;
            return HEPCL_OK;
        }
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s has no column %s", spec->name, name);
}

static hepcl_status check_buffers(const hepcl_job *job, const hepcl_output *request,
                                  hepcl_error *err)
{
    const hepcl_table *into = request->into;
    if (!into->buffers || into->context != job->context)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "`into` must come from hepcl_table_adopt, on the job's context");
    if (request->columns || request->destination)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "with `into`, leave columns and destination unset");
    if (into->buffers->flags & CL_MEM_READ_ONLY)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "`into` has a read-only buffer");
    if (into->events != job->inputs[0].bound.events)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "`into` has %zu events, and the input has %u",
                          into->events, job->inputs[0].bound.events);
    return HEPCL_OK;
}

static hepcl_status mark_wanted(const hepcl_table_spec *spec, const hepcl_output *request,
                                bool *wanted, hepcl_error *err)
{
    for (size_t i = 0; request->into && i < request->into->column_count; i++)
        HEPCL_TRY(mark_named(spec, request->into->columns[i].name, wanted, err));
    for (const char *const *name = request->columns; name && *name; name++)
        HEPCL_TRY(mark_named(spec, *name, wanted, err));
    for (size_t i = 0; !request->into && !request->columns && i < spec->column_count; i++)
        wanted[i] = spec->columns[i].presence == HEPCL_REQUIRED;
    return HEPCL_OK;
}

static hepcl_status add_column(job_output *output, const hepcl_column_spec *spec, size_t index,
                               hepcl_error *err)
{
    const hepcl_column column = {
        .name = spec->name, .type = spec->type, .width = spec->width ? spec->width : 1};
    const hepcl_column *given = output->into ? hepcl_table_find(output->into, spec->name) : &column;
    if (given->type != column.type || given->width != column.width)
        return HEPCL_FAIL(
            err, HEPCL_E_ARGUMENT, "column %s has %zu of %s in a row, and its buffer %zu of %s",
            spec->name, column.width, type_name(column.type), given->width, type_name(given->type));
    output->columns[output->column_count++] = column;
    output->bound.map.words[index] = (uint32_t)column_row_bytes(&column);
    output->bound.widths[index] = (uint32_t)column.width;
    return HEPCL_OK;
}

static hepcl_status choose(hepcl_job *job, const hepcl_output *request, hepcl_error *err)
{
    size_t index = 0;
    HEPCL_TRY(job_find_output(job, request->name, &index, err));
    const hepcl_table_spec *spec = &job->processor->outputs[index].table;
    job_output *output = &job->outputs[index];
    if (output->is_wanted)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s is asked for twice", spec->name);
    if (request->into) HEPCL_TRY(check_buffers(job, request, err));
    output->is_wanted = true;
    output->into = hepcl_table_retain(request->into);
    output->to_host = !request->into && request->destination != HEPCL_TO_DEVICE;
    output->to_device = request->destination != HEPCL_TO_HOST;

    bool wanted[HEPCL_MAX_SPEC_COLUMNS] = {false};
    HEPCL_TRY(mark_wanted(spec, request, wanted, err));
    for (size_t i = 0; i < spec->column_count; i++)
        if (wanted[i]) HEPCL_TRY(add_column(output, &spec->columns[i], i, err));
    return HEPCL_OK;
}

hepcl_status job_choose_outputs(hepcl_job *job, const hepcl_job_options *options, hepcl_error *err)
{
    for (uint32_t i = 0; i < job->algorithm->output_count; i++) {
        hepcl_bound_table *bound = &job->outputs[i].bound;
        bound->map.words[HEPCL_MAP_EVENTS] = bound->events = job->inputs[0].bound.events;
        bound->map.words[HEPCL_MAP_OUTPUT] = i;
    }
    if (!options->output_count) return choose(job, &(hepcl_output){0}, err);
    REQUIRE(options->outputs);
    for (size_t i = 0; i < options->output_count; i++)
        HEPCL_TRY(choose(job, &options->outputs[i], err));
    return HEPCL_OK;
}
