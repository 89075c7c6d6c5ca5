#include "binding/binding.h"
#include "stream/load.h"
#include "validation/caveat.h"

#include <signal.h>

hepcl_binding_load hepcl_binding_default_load(const hepcl_algorithm *algorithm,
                                              const hepcl_context *context)
{
    const load own = default_load(algorithm, context);
    return (hepcl_binding_load){own.batch_events, own.batch_rows, own.queues, own.rows_in_flight};
}

hepcl_status hepcl_binding_start_drivers(size_t *devices, hepcl_error *err)
{
    const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                           SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
    struct sigaction before[HEPCL_LENGTH(numbers)];
    for (size_t i = 0; i < HEPCL_LENGTH(numbers); i++) sigaction(numbers[i], NULL, &before[i]);
    const hepcl_status status = hepcl_device_count(devices, err);
    for (size_t i = 0; i < HEPCL_LENGTH(numbers); i++) sigaction(numbers[i], &before[i], NULL);
    return status;
}

const char *hepcl_binding_caveat(const hepcl_device *device, const hepcl_context_options *options)
{
    return device_caveat(device, options);
}

hepcl_status hepcl_binding_run(const hepcl_algorithm *algorithm, hepcl_queue *queue,
                               hepcl_processor *processor, const hepcl_column *columns,
                               size_t column_count, size_t rows, const hepcl_job_options *options,
                               hepcl_binding_outcome *out)
{
    hepcl_table *view = NULL;
    hepcl_job *job = NULL;
    HEPCL_TRY(hepcl_table_view(columns, column_count, rows, &view, &out->error));
    hepcl_status status = hepcl_job_submit(queue, processor, view, options, &job, &out->error);
    hepcl_table_release(view);
    if (status == HEPCL_OK) status = hepcl_job_result(job, NULL, &out->result, &out->error);
    size_t entries = 0;
    if (status == HEPCL_OK) hepcl_job_log(job, &entries);
    for (size_t i = 0; status == HEPCL_OK && i < HEPCL_MAX_COUNTERS; i++)
        hepcl_job_counter(job, i, &out->counters[i]);
    if (status == HEPCL_OK)
        out->is_review_due = review_is_due(
            algorithm, (run_yield){rows, hepcl_table_rows(out->result), out->counters});
    if (entries) out->job_with_log = job;
    else hepcl_job_release(job);
    return status;
}

void hepcl_binding_pad_with_zeros(uint32_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) rows[i] = rows[i] == UINT32_MAX ? 0 : rows[i];
}
