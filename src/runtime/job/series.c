/* Holds the blocks that the jobs of a series have in common. */
#include "runtime/job/series.h"

#include "runtime/job/job.h"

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
