/* Holds the blocks that the jobs of a series have in common. */
#include "runtime/job/series.h"

#include "runtime/data/table_copy.h"
#include "runtime/data/table_structs.h"
#include "runtime/job/job.h"

hepcl_status series_copy_view(const job_series *series, const hepcl_table *view,
                              const hepcl_table_spec *spec, hepcl_table **out, hepcl_error *err)
{
    hepcl_context *context = series->queue->context;
    HEPCL_TRY(context_check(context, err));
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    const size_t count = table_columns_in_use(view, spec, columns);
    return table_copy_for_jobs(context, view, columns, count, out, err);
}

hepcl_status series_begin(job_series *series, size_t jobs, hepcl_error *err)
{
    const hepcl_queue *queue = series->queue;
    HEPCL_TRY(context_check(queue->context, err));
    while (jobs--) {
        hepcl_buffer *block = NULL;
        HEPCL_TRY(pool_take_device(&queue->context->pool, queue->id,
                                   report_bytes(HEPCL_FIRST_LOG_CAPACITY), &block, err));
        block->next = series->spare_reports;
        series->spare_reports = block;
    }
    return HEPCL_OK;
}

void series_end(job_series *series)
{
    const hepcl_queue *queue = series->queue;
    const uint64_t user = queue->busy_jobs ? queue->id : ANY_QUEUE;
    pool_give(&queue->context->pool, series->uploads, user);
    pool_give(&queue->context->pool, series->spare_reports, user);
}
