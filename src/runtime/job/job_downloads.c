/* Brings the outputs of a job to the host. Kernels lay a table out for its true number of rows, so
   the result is the start of its block. One transfer, sized for the rows expected, usually fetches
   all of it. */
#include "runtime/job/job.h"

/* Up to this size, the host's block has room for an output's whole capacity, so that no later job
   needs a new one. A larger capacity is often many times the result, and pinned memory is slow to
   make and limited. Its block has room only for half as many rows again as are expected. */
enum { MOST_BYTES_FOR_CAPACITY = 1 << 23, SPARE_ROWS = 64 };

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

/* The bytes for about so many rows and a few more, within the capacity. */
static hepcl_status bytes_for_about(const job_output *output, double rows, uint64_t *bytes,
                                    hepcl_error *err)
{
    rows += SPARE_ROWS;
    return bytes_for(output, rows < output->bound.rows ? (uint32_t)rows : output->bound.rows, bytes,
                     err);
}

static hepcl_status take_staging(hepcl_job *job, job_output *output, uint64_t bytes,
                                 hepcl_error *err)
{
    pool_give(&job->context->pool, output->staging, ANY_QUEUE);
    output->staging = NULL;
    return pool_take_host(&job->context->pool, bytes, &output->staging, err);
}

/* Expects the last job's ratio of output rows to input rows, and downloads a quarter more. The
   first job expects a row for each of the input's, or none if that could take much memory. */
static hepcl_status plan_download(hepcl_job *job, size_t index, uint64_t bytes, hepcl_error *err)
{
    job_output *output = &job->outputs[index];
    const bool is_large = bytes > MOST_BYTES_FOR_CAPACITY;
    const double ratio = job->processor->family->rows_per_input_row[index],
                 expected = (ratio < 0 ? !is_large : ratio) * job->inputs[0].bound.rows;
    if (is_large) HEPCL_TRY(bytes_for_about(output, 1.5 * expected, &bytes, err));
    HEPCL_TRY(bytes_for_about(output, 1.25 * expected, &output->staged_bytes, err));
    return take_staging(job, output, bytes, err);
}

hepcl_status job_allocate_output(hepcl_job *job, size_t index, uint32_t capacity, bool may_stream,
                                 hepcl_error *err)
{
    job_output *output = &job->outputs[index];
    if (!output->is_wanted) return HEPCL_OK;
    uint64_t bytes = 0;
    HEPCL_TRY(bytes_for(output, capacity, &bytes, err));
    output->bound.rows = capacity;
    if (may_stream && gains_from_streaming(job, output)) {
        HEPCL_TRY(take_staging(job, output, bytes, err));
        if (output->staging->handle) {
            output->bound.buffer = output->staging;
            output->staged_bytes = bytes;
            return HEPCL_OK;
        }
    }
    if (output->to_host) HEPCL_TRY(plan_download(job, index, bytes, err));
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
        if (bytes > output->staging->size) {
            /* The new block will also hold what the next job of this size expects. */
            uint64_t room = 0;
            HEPCL_TRY(bytes_for_about(output, 1.5 * output->rows + SPARE_ROWS, &room, err));
            HEPCL_TRY(take_staging(job, output, room, err));
            output->staged_bytes = 0;
        }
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
