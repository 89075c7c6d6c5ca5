/* Hands the outputs of a job to the caller, as tables on the host or on the device. */
#include "base/checks.h"
#include "runtime/job/job.h"

hepcl_status hepcl_job_result(hepcl_job *job, const char *name, hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(job);
    size_t index = 0;
    HEPCL_TRY(job_find_output(job, name, &index, err));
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
    HEPCL_TRY(job_find_output(job, name, &index, err));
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
    HEPCL_TRY(job_find_output(job, name, &index, err));
    const job_output *output = &job->outputs[index];
    if (!output->to_device)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "output %s was not asked for on the device",
                          job->processor->outputs[index].table.name);
    hepcl_table *table = NULL;
    HEPCL_TRY(table_new(output->columns, output->column_count, 0, &table, err));
    job->references++;
    records_attach(job->records, table);
    table->producer = job;
    table->release_producer = hepcl_job_release;
    table->producer_output = index;
    table->context = context_retain(job->context);
    const hepcl_status status = table_add_empty_events(table, output->bound.events, err);
    if (status == HEPCL_OK) *out = table;
    else hepcl_table_release(table);
    return status;
}

hepcl_status hepcl_run(hepcl_queue *queue, hepcl_processor *processor, hepcl_table *input,
                       const hepcl_job_options *options, hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    hepcl_job *job = NULL;
    HEPCL_TRY(hepcl_job_submit(queue, processor, input, options, &job, err));
    const hepcl_status status = hepcl_job_result(job, NULL, out, err);
    hepcl_job_release(job);
    return status;
}
