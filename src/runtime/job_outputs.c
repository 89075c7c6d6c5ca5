/* The tables that a job gives. Kernels lay a table out for its true number of rows, so any first
   part of its block is the start of the result, and it moves in one transfer. */
#include "runtime/error.h"
#include "runtime/job.h"

#include <stdlib.h>
#include <string.h>

static hepcl_status find_output(const hepcl_job *job, const char *name, size_t *index,
                                hepcl_error *err)
{
    const hepcl_algorithm *algorithm = job->processor->algorithm;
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

static hepcl_status choose(hepcl_job *job, const hepcl_output *request, hepcl_error *err)
{
    size_t index = 0;
    HEPCL_TRY(find_output(job, request->name, &index, err));
    const hepcl_table_spec *spec = &job->processor->outputs[index].table;
    job_output *output = &job->outputs[index];
    if (output->to_host || output->to_device)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s is asked for twice", spec->name);
    output->to_host = request->destination != HEPCL_TO_DEVICE;
    output->to_device = request->destination != HEPCL_TO_HOST;

    bool named[HEPCL_MAX_SPEC_COLUMNS] = {false};
    for (const char *const *name = request->columns; name && *name; name++)
        HEPCL_TRY(mark_named(spec, *name, named, err));
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_column_spec *column = &spec->columns[i];
        if (request->columns ? !named[i] : column->presence != HEPCL_REQUIRED) continue;
        const size_t width = column->width ? column->width : 1;
        output->columns[output->column_count++] =
            (hepcl_column){.name = column->name, .type = column->type, .width = width};
        output->bound.map[i] = (uint32_t)(width * hepcl_type_size(column->type));
        output->bound.widths[i] = (uint32_t)width;
    }
    output->bound.events = job->inputs[0].bound.events;
    return HEPCL_OK;
}

hepcl_status job_choose_outputs(hepcl_job *job, const hepcl_job_options *options, hepcl_error *err)
{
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
    if (!output->to_host && !output->to_device) return HEPCL_OK;
    uint64_t bytes = 0;
    HEPCL_TRY(bytes_for(output, capacity, &bytes, err));
    output->bound.rows = capacity;
    return job_take_block(job, bytes,
                          output->to_device ? &job->shared_blocks : &job->attempt_blocks,
                          &output->bound.buffer, err);
}

hepcl_status job_read_expected_rows(hepcl_job *job, hepcl_error *err)
{
    for (size_t i = 0; i < MAX_TABLES; i++) {
        job_output *output = &job->outputs[i];
        if (!output->to_host) continue;
        const double expected =
            1.25 * job->processor->family->rows_per_input_row[i] * job->inputs[0].bound.rows + 64;
        const uint32_t rows =
            expected < output->bound.rows ? (uint32_t)expected : output->bound.rows;
        HEPCL_TRY(bytes_for(output, rows, &output->staged_bytes, err));
        /* As large as the device block: the rest fits, and no later job needs a new one. */
        HEPCL_TRY(pool_take_host(job->context, output->bound.buffer->size, &output->staging, err));
        HEPCL_TRY(job_read(job, output->bound.buffer, 0, output->staged_bytes,
                           output->staging->address, err));
    }
    return HEPCL_OK;
}

hepcl_status job_read_remaining_rows(hepcl_job *job, bool *enqueued, hepcl_error *err)
{
    for (size_t i = 0; i < MAX_TABLES; i++) {
        job_output *output = &job->outputs[i];
        if (!output->to_host) continue;
        const table_header *header = output->staging->address;
        if (header->valid != 1 || header->rows > output->bound.rows)
            return HEPCL_FAIL(err, HEPCL_E_DEVICE, "%s did not publish its output %s",
                              job->processor->algorithm->name,
                              job->processor->outputs[i].table.name);
        if (job->inputs[0].bound.rows)
            job->processor->family->rows_per_input_row[i] =
                (float)header->rows / (float)job->inputs[0].bound.rows;
        uint64_t bytes = 0;
        HEPCL_TRY(bytes_for(output, header->rows, &bytes, err));
        if (bytes <= output->staged_bytes) continue;
        HEPCL_TRY(job_read(job, output->bound.buffer, output->staged_bytes,
                           bytes - output->staged_bytes,
                           (char *)output->staging->address + output->staged_bytes, err));
        *enqueued = true;
    }
    return HEPCL_OK;
}

hepcl_status job_make_results(hepcl_job *job, hepcl_error *err)
{
    for (size_t i = 0; i < MAX_TABLES; i++) {
        job_output *output = &job->outputs[i];
        if (!output->to_host) continue;
        hepcl_buffer *block = output->staging;
        const table_header *header = block->address;
        HEPCL_TRY(
            table_new(output->columns, output->column_count, header->rows, &output->result, err));
        output->result->records = records_retain(job->records);
        output->staging = NULL;
        HEPCL_TRY(table_attach(output->result, job->context, output->bound.events, block, err));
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
    table->events = output->bound.events;
    table->offsets = calloc(table->events + 1, sizeof *table->offsets);
    if (!table->offsets) {
        hepcl_table_release(table);
        return FAIL_HOST_MEMORY(err);
    }
    *out = table;
    return HEPCL_OK;
}
