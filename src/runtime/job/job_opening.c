/* Opens an attempt. One command zeroes the report and the algorithm's first zeroed buffer, and
   passes on the failure of any job that is still making an input. */
#include "base/tuning.h"
#include "runtime/job/job.h"

hepcl_status job_take_report(hepcl_job *job, hepcl_error *err)
{
    const uint64_t bytes = report_bytes(job->report_entries);
    job->is_open = false;
    hepcl_buffer *spare = job->series ? job->series->spare_reports : NULL;
    if (spare && !job->context->check_memory) {
        job->series->spare_reports = spare->next;
        spare->next = job->attempt_blocks;
        job->report_block = job->attempt_blocks = spare;
    } else {
        HEPCL_TRY(job_take_block(job, bytes, job->series ? &job->attempt_blocks : &job->scratch,
                                 &job->report_block, err));
    }
    return pool_take_host(&job->context->pool, bytes, &job->report_staging, err);
}

static bool has_readers_on_device(const hepcl_job *job)
{
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++)
        if (job->outputs[i].to_device || job->outputs[i].into) return true;
    return false;
}

/* Lists the inputs whose failure must show in this job's outputs, and returns their number. The
   other places get the report, since a load from a null buffer has faulted behind a test for it. */
static uint32_t list_unfinished_inputs(const hepcl_job *job, const hepcl_buffer **tables)
{
    uint32_t count = 0;
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) {
        const hepcl_table *table = job->inputs[i].table;
        tables[i] = job->report_block;
        if (table && table->producer && table->producer->phase == JOB_RUNNING &&
            has_readers_on_device(job))
            tables[count++] = job->inputs[i].bound.buffer;
    }
    return count;
}

static size_t groups_to_zero(const hepcl_job *job, uint64_t bytes)
{
    const hepcl_context *context = job->context;
    const size_t group_size = job->processor->kernels.open_attempt->program->group_size;
    const uint64_t group_bytes = context->shape == HEPCL_SHAPE_GPU ? 32 * group_size : 1 << 20;
    const uint64_t wanted = bytes / group_bytes + 1, most = resident_groups(context, group_size);
    return wanted < most ? wanted : most;
}

hepcl_status job_open(hepcl_job *job, const hepcl_buffer *block, uint64_t bytes, hepcl_error *err)
{
    if (job->is_open) return job_fill(job, block, 0, bytes, err);
    job->is_open = true;
    const uint32_t extra_log = job->report_entries - HEPCL_FIRST_LOG_CAPACITY;
    const hepcl_buffer *tables[HEPCL_MAX_TABLES];
    const uint32_t unfinished = list_unfinished_inputs(job, tables);
    if (!bytes && !unfinished) {
        /* A GPU's driver enqueues a small write in half the time of a launch. */
        job->processor->family->opens_by_writing = true;
        hepcl_report *report = job->report_staging->address;
        *report = (hepcl_report){.extra_log_capacity = extra_log};
        return job_write(job, job->report_block, sizeof *report, report, err);
    }
    const uint64_t words = bytes / sizeof(uint32_t);
    const hepcl_argument arguments[] = {HEPCL_BUFFER(job->report_block),
                                        HEPCL_VALUE(extra_log),
                                        HEPCL_BUFFER(tables[0]),
                                        HEPCL_BUFFER(tables[1]),
                                        HEPCL_BUFFER(tables[2]),
                                        HEPCL_BUFFER(tables[3]),
                                        HEPCL_VALUE(unfinished),
                                        HEPCL_BUFFER(bytes ? block : job->report_block),
                                        HEPCL_VALUE(words)};
    return job_launch(job, job->processor->kernels.open_attempt, groups_to_zero(job, bytes), 1,
                      arguments, HEPCL_LENGTH(arguments), err);
}
