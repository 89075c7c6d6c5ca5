/* Matches the caller's tables to the processor's columns and gets them to the device. */
#include "base/checks.h"
#include "base/declarations.h"
#include "runtime/data/table_structs.h"
#include "runtime/job/job.h"

#include <inttypes.h>
#include <string.h>

static hepcl_status check_event_sizes(const hepcl_table *table, uint64_t max_rows, hepcl_error *err)
{
    for (size_t event = 0; table->rows > max_rows && event < table->events; event++) {
        const uint32_t rows = table->offsets[event + 1] - table->offsets[event];
        if (rows > max_rows)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                              "event %zu has %u rows, past the max_rows limit of %" PRIu64, event,
                              rows, max_rows);
    }
    return HEPCL_OK;
}

static const hepcl_column *column_for(const hepcl_column_spec *spec, const hepcl_table *table)
{
    return spec->presence == HEPCL_UNUSED ? NULL : hepcl_table_find(table, spec->name);
}

/* Borrows the table if the device can use it as it is, and else copies the columns needed. */
static hepcl_status borrow_or_copy(hepcl_context *context, const hepcl_table_spec *spec,
                                   hepcl_table *table, hepcl_table **out, hepcl_error *err)
{
    hepcl_column needed[HEPCL_MAX_SPEC_COLUMNS];
    size_t count = 0;
    bool usable = table->context == context;
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_column_spec *wanted = &spec->columns[i];
        const hepcl_column *given = column_for(wanted, table);
        if (!given && wanted->presence == HEPCL_REQUIRED)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "input %s has no column %s", spec->name,
                              wanted->name);
        if (!given) continue;
        if (wanted->width && given->width != wanted->width)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "column %s has %zu values in a row, not %zu",
                              wanted->name, given->width, wanted->width);
        if (table_is_on_device(table) && given->type != wanted->type)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "column %s is %s; on the device it must be %s",
                              wanted->name, type_name(given->type), type_name(wanted->type));
        usable = usable && given->type == wanted->type;
        needed[count++] =
            (hepcl_column){.name = wanted->name, .type = wanted->type, .width = given->width};
    }
    if (table->buffers && table->buffers->flags & CL_MEM_WRITE_ONLY)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "input %s has a write-only buffer", spec->name);
    if (!usable) return table_copy_for_jobs(context, table, needed, count, out, err);
    *out = hepcl_table_retain(table);
    return HEPCL_OK;
}

void job_bind_columns(const hepcl_column_spec *columns, size_t count, const hepcl_table *table,
                      hepcl_bound_table *out)
{
    for (size_t i = 0; i < count; i++) {
        const hepcl_column *given = column_for(&columns[i], table);
        if (!given) continue;
        out->map.words[i] = (uint32_t)(given - table->columns) + 1;
        out->widths[i] = (uint32_t)given->width;
    }
    out->events = (uint32_t)table->events;
    out->rows = (uint32_t)table->rows;
}

static hepcl_status match_names(const hepcl_algorithm *algorithm, const hepcl_job_options *options,
                                hepcl_table **tables, hepcl_error *err)
{
    if (options->input_count) REQUIRE(options->inputs);
    for (size_t i = 0; i < options->input_count; i++) {
        const hepcl_input *input = &options->inputs[i];
        REQUIRE(input->name);
        const size_t k = table_named(algorithm->inputs, algorithm->input_count, input->name);
        if (k == algorithm->input_count || tables[k])
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s has no further input named %s",
                              algorithm->name, input->name);
        tables[k] = input->table;
    }
    return HEPCL_OK;
}

hepcl_status job_take_inputs(hepcl_job *job, hepcl_table *first, const hepcl_job_options *options,
                             hepcl_error *err)
{
    const hepcl_algorithm *algorithm = job->algorithm;
    hepcl_table *tables[HEPCL_MAX_TABLES] = {first};
    HEPCL_TRY(match_names(algorithm, options, tables, err));
    for (size_t i = 0; i < algorithm->input_count; i++) {
        const hepcl_table_spec *spec = &job->processor->inputs[i].table;
        if (!tables[i] && may_lack_input(job->processor->family->settings, i)) continue;
        const char *unset_key = unset_key_of_input(job->processor->family->settings, i);
        if (unset_key)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s uses the input %s only if %s is set",
                              algorithm->name, spec->name, unset_key);
        if (!tables[i])
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s needs the input %s", algorithm->name,
                              spec->name);
        if (tables[i]->events != first->events)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "input %s has %zu events, and the first has %zu",
                              spec->name, tables[i]->events, first->events);
        HEPCL_TRY(check_event_sizes(
            tables[i], options->max_rows ? options->max_rows : HEPCL_DEFAULT_MAX_ROWS, err));
        HEPCL_TRY(borrow_or_copy(job->context, spec, tables[i], &job->inputs[i].table, err));
        job_bind_columns(spec->columns, spec->column_count, job->inputs[i].table,
                         &job->inputs[i].bound);
    }
    return HEPCL_OK;
}

/* Binds an input to the output of the job that makes it. While that job is running, this one's
   commands wait for it. */
static hepcl_status follow_producer(hepcl_job *job, job_input *input, hepcl_error *err)
{
    const hepcl_job *producer = input->table->producer;
    if (producer->phase == JOB_ENDED && producer->error.status != HEPCL_OK)
        return HEPCL_FAIL(err, producer->error.status, "the job that makes an input failed: %s",
                          producer->error.message);
    const job_output *made = &producer->outputs[input->table->producer_output];
    input->bound.buffer = made->bound.buffer;
    input->bound.rows = producer->phase == JOB_RUNNING ? made->bound.rows : made->rows;
    input->producer_attempt = producer->attempt;
    if (producer->phase != JOB_RUNNING || producer->queue == job->queue) return HEPCL_OK;
    return queue_follow(job->queue, producer->last_command, err);
}

/* Returns null unless the job is of a series in which others take the table too. */
static common_input *common_input_for(const hepcl_job *job, const hepcl_table *table)
{
    for (size_t i = 0; job->series && i < HEPCL_MAX_CHAIN_INPUTS; i++)
        if (job->series->inputs[i].table == table) return &job->series->inputs[i];
    return NULL;
}

hepcl_status job_upload_inputs(hepcl_job *job, hepcl_error *err)
{
    for (job_input *input = job->inputs; input < job->inputs + job->algorithm->input_count;
         input++) {
        const hepcl_table *table = input->table;
        if (!table || table_is_on_device(table)) continue;
        common_input *common = common_input_for(job, table);
        input->bound.buffer = common && common->uploaded ? common->uploaded : table->uploaded;
        if (input->bound.buffer) continue;
        HEPCL_TRY(job_upload_table(job, table, common ? &job->series->uploads : &job->scratch,
                                   &input->bound.buffer, err));
        if (common) common->uploaded = input->bound.buffer;
    }
    return HEPCL_OK;
}

hepcl_status job_join_inputs_on_device(hepcl_job *job, hepcl_error *err)
{
    job_input *inputs = job->inputs;
    for (size_t i = 0; i < job->algorithm->input_count; i++)
        if (inputs[i].table && inputs[i].table->producer)
            HEPCL_TRY(follow_producer(job, &inputs[i], err));
    for (uint32_t i = 0; i < job->algorithm->input_count; i++) {
        if (!inputs[i].table || !inputs[i].table->buffers) continue;
        HEPCL_TRY(job_open(job, NULL, 0, err));
        HEPCL_TRY(job_gather_input(job, i, err));
    }
    return HEPCL_OK;
}
