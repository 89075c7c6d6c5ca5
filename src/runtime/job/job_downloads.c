/* Brings the outputs of a job to the host. Kernels lay a table out for its true number of rows, so
   the result is the start of its block. One transfer, sized for the rows expected, usually fetches
   all of it. */
#include "runtime/job/job.h"

static hepcl_status bytes_for(const job_output *output, uint32_t rows, uint64_t *bytes,
                              hepcl_error *err)
{
    return table_layout(output->columns, output->column_count, rows, output->bound.events, NULL,
                        bytes, err);
}

/* Writing straight to host memory pays only for a job that has the device to itself. Kernels that
   wait for the bus would hold up other jobs, which a transfer does not. */
static bool gains_from_streaming(const hepcl_job *job, const job_output *output)
{
    const hepcl_context *context = job->context;
    return context->driver.device.make_placed_buffer && !context->check_memory && output->to_host &&
           !output->to_device && context->busy_jobs == 1;
}

hepcl_status job_allocate_output(hepcl_job *job, size_t index, uint32_t capacity, bool may_stream,
                                 hepcl_error *err)
{
    job_output *output = &job->outputs[index];
    if (!output->is_wanted) return HEPCL_OK;
    uint64_t bytes = 0;
    HEPCL_TRY(bytes_for(output, capacity, &bytes, err));
    output->bound.rows = capacity;
    /* The host block has room for the whole capacity, so that rows beyond those expected fit, and
       no later job needs a new block. */
    if (output->to_host) {
        pool_give(&job->context->pool, output->staging, ANY_QUEUE);
        HEPCL_TRY(pool_take_host(&job->context->pool, bytes, &output->staging, err));
    }
    if (may_stream && gains_from_streaming(job, output) && output->staging->handle) {
        output->bound.buffer = output->staging;
        output->staged_bytes = bytes;
        return HEPCL_OK;
    }
    return job_take_block(job, bytes,
                          output->to_device ? &job->shared_blocks : &job->attempt_blocks,
                          &output->bound.buffer, err);
}

hepcl_status job_send_outputs(hepcl_job *job, hepcl_error *err)
{
    for (uint32_t i = 0; i < HEPCL_MAX_TABLES; i++) {
        job_output *output = &job->outputs[i];
        if (output->into) HEPCL_TRY(job_scatter_output(job, i, err));
        if (!output->to_host || output->bound.buffer == output->staging) continue;
        /* Expect the last job's ratio of output rows to input rows, plus a quarter. */
        const double expected =
            1.25 * job->processor->family->rows_per_input_row[i] * job->inputs[0].bound.rows + 64;
        const uint32_t rows =
            expected < output->bound.rows ? (uint32_t)expected : output->bound.rows;
        HEPCL_TRY(bytes_for(output, rows, &output->staged_bytes, err));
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

hepcl_status job_make_results(hepcl_job *job, hepcl_error *err)
{
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) {
        job_output *output = &job->outputs[i];
        if (!output->to_host) continue;
        hepcl_buffer *block = output->staging;
        HEPCL_TRY(
            table_new(output->columns, output->column_count, output->rows, &output->result, err));
        records_attach(job->records, output->result);
        output->staging = NULL;
        HEPCL_TRY(table_attach(output->result, job->context, output->bound.events, block, err));
        /* Callers index the columns with the offsets, so a kernel's mistake in them must not get
           through. */
        const hepcl_table *result = output->result;
        if (table_check_events(result, result->offsets, result->events, NULL) != HEPCL_OK)
            return HEPCL_FAIL(
                err, HEPCL_E_DEVICE,
                "%s did not end the events of %s in order, with the last at its %u rows",
                job->algorithm->name, job->algorithm->outputs[i].name, output->rows);
    }
    return HEPCL_OK;
}
