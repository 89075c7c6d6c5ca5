/* The tables that a job gives. Kernels lay a table out for its true number of rows, so any first
   part of its block is the start of the result, and it moves in one transfer. */
#include "runtime/job.h"
#include "util/checks.h"

#include <stdlib.h>
#include <string.h>

static hepcl_status find_output(const hepcl_job *job, const char *name, size_t *index,
                                hepcl_error *err)
{
    const hepcl_algorithm *algorithm = job->algorithm;
    for (*index = 0; *index < algorithm->output_count; ++*index)
        if (!name || !strcmp(algorithm->outputs[*index].name, name)) return HEPCL_OK;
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
    HEPCL_TRY(find_output(job, request->name, &index, err));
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

static hepcl_status bytes_for(const job_output *output, uint32_t rows, uint64_t *bytes,
                              hepcl_error *err)
{
    return table_layout(output->columns, output->column_count, rows, output->bound.events, NULL,
                        bytes, err);
}

hepcl_status job_allocate_output(hepcl_job *job, size_t index, uint32_t capacity, hepcl_error *err)
{
    job_output *output = &job->outputs[index];
    if (!output->is_wanted) return HEPCL_OK;
    uint64_t bytes = 0;
    HEPCL_TRY(bytes_for(output, capacity, &bytes, err));
    output->bound.rows = capacity;
    return job_take_block(job, bytes,
                          output->to_device ? &job->shared_blocks : &job->attempt_blocks,
                          &output->bound.buffer, err);
}

hepcl_status job_send_outputs(hepcl_job *job, hepcl_error *err)
{
    for (uint32_t i = 0; i < HEPCL_MAX_TABLES; i++) {
        job_output *output = &job->outputs[i];
        if (output->into) HEPCL_TRY(job_scatter_output(job, i, err));
        if (!output->to_host) continue;
        const double expected =
            1.25 * job->processor->family->rows_per_input_row[i] * job->inputs[0].bound.rows + 64;
        const uint32_t rows =
            expected < output->bound.rows ? (uint32_t)expected : output->bound.rows;
        HEPCL_TRY(bytes_for(output, rows, &output->staged_bytes, err));
        /* As large as the device block: the rest fits, and no later job needs a new one. */
        HEPCL_TRY(pool_take_host(job->context, output->bound.buffer->size, &output->staging, err));
        HEPCL_TRY(job_read(job, output->bound.buffer, 0, output->staged_bytes,
                           output->staging->address, false, err));
    }
    return HEPCL_OK;
}

hepcl_status job_read_remaining_rows(hepcl_job *job, bool *enqueued, hepcl_error *err)
{
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) {
        job_output *output = &job->outputs[i];
        if (!output->to_host) continue;
        if (job->inputs[0].bound.rows)
            job->processor->family->rows_per_input_row[i] =
                (float)output->rows / (float)job->inputs[0].bound.rows;
        uint64_t bytes = 0;
        HEPCL_TRY(bytes_for(output, output->rows, &bytes, err));
        if (bytes <= output->staged_bytes) continue;
        HEPCL_TRY(job_read(job, output->bound.buffer, output->staged_bytes,
                           bytes - output->staged_bytes,
                           (char *)output->staging->address + output->staged_bytes, true, err));
        *enqueued = true;
    }
    return HEPCL_OK;
}

/* Callers index with them, so a kernel's slip must not get through. */
static bool has_sound_events(const hepcl_table *table)
{
    bool rising = table->offsets[0] == 0;
    for (size_t event = 0; event < table->events; event++)
        rising &= table->offsets[event] <= table->offsets[event + 1];
    return rising && table->offsets[table->events] == table->rows;
}

hepcl_status job_make_results(hepcl_job *job, hepcl_error *err)
{
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) {
        job_output *output = &job->outputs[i];
        if (!output->to_host) continue;
        hepcl_buffer *block = output->staging;
        HEPCL_TRY(
            table_new(output->columns, output->column_count, output->rows, &output->result, err));
        output->result->records = records_retain(job->records);
        output->staging = NULL;
        HEPCL_TRY(table_attach(output->result, job->context, output->bound.events, block, err));
        if (!has_sound_events(output->result))
            return HEPCL_FAIL(
                err, HEPCL_E_DEVICE,
                "%s did not end the events of %s in order, with the last at its %u rows",
                job->algorithm->name, job->algorithm->outputs[i].name, output->rows);
    }
    return HEPCL_OK;
}

hepcl_status hepcl_job_result(hepcl_job *job, const char *name, hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(job);
    size_t index = 0;
    HEPCL_TRY(find_output(job, name, &index, err));
    if (!job->outputs[index].to_host)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s was not asked for on the host",
                          job->processor->outputs[index].table.name);
    HEPCL_TRY(hepcl_job_wait(job, err));
    *out = hepcl_table_retain(job->outputs[index].result);
    return HEPCL_OK;
}

hepcl_status hepcl_job_rows(hepcl_job *job, const char *name, size_t *rows, hepcl_error *err)
{
    REQUIRE(job);
    REQUIRE(rows);
    *rows = 0;
    size_t index = 0;
    HEPCL_TRY(find_output(job, name, &index, err));
    if (!job->outputs[index].is_wanted)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s was not asked for",
                          job->algorithm->outputs[index].name);
    HEPCL_TRY(hepcl_job_wait(job, err));
    *rows = job->outputs[index].rows;
    return HEPCL_OK;
}

hepcl_status hepcl_job_device_table(hepcl_job *job, const char *name, hepcl_table **out,
                                    hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(job);
    size_t index = 0;
    HEPCL_TRY(find_output(job, name, &index, err));
    const job_output *output = &job->outputs[index];
    if (!output->to_device)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s was not asked for on the device",
                          job->processor->outputs[index].table.name);
    hepcl_table *table = NULL;
    HEPCL_TRY(table_new(output->columns, output->column_count, 0, &table, err));
    job->references++;
    table->records = records_retain(job->records);
    table->producer = job;
    table->producer_output = index;
    table->context = context_retain(job->context);
    const hepcl_status status = table_add_empty_events(table, output->bound.events, err);
    if (status == HEPCL_OK) *out = table;
    else hepcl_table_release(table);
    return status;
}
