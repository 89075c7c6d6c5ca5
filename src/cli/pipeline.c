#include "cli/pipeline.h"

#include <inttypes.h>

/* Names the event as the user knows it. */
static hepcl_status wait_for(const batch_event *first, hepcl_error *err)
{
    const hepcl_status status = hepcl_job_wait(first->job, err);
    size_t count = 0;
    const hepcl_log_entry *log = hepcl_job_log(first->job, &count);
    for (size_t i = 0; status != HEPCL_OK && i < count; i++)
        if (log[i].status != HEPCL_OK)
            return HEPCL_FAIL(err, status, "%s: event %" PRIu64 ": %s%s", first[log[i].event].file,
                              first[log[i].event].id.number, log[i].text,
                              status == HEPCL_E_LIMIT ? "; --max-work raises the limit" : "");
    return status;
}

static hepcl_status submit(const pipeline *line, size_t queue, hepcl_table *input,
                           batch_event *first, hepcl_error *err)
{
    hepcl_job_options options = line->job_options;
    options.key = first->key;
    const hepcl_status status =
        hepcl_job_submit(line->queues[queue], line->processor, input, &options, &first->job, err);
    if (status != HEPCL_E_INPUT) return status;
    return HEPCL_FAIL(err, status, "%s: %s", first->file, err->message);
}

static hepcl_status run_event_by_event(const pipeline *line, batch *own, hepcl_error *err)
{
    /* Later jobs hold memory until they end. Their errors come up in their turn. */
    for (const batch *later = own->next; later; later = later->next)
        if (later->events->job) hepcl_job_wait(later->events->job, NULL);
    batch_release_jobs(own);
    for (size_t e = 0; e < own->count; e++) {
        batch_event *event = &own->events[e];
        HEPCL_TRY(submit(line, 0, event->rows, event, err));
        HEPCL_TRY(wait_for(event, err));
    }
    return HEPCL_OK;
}

static hepcl_status finish(const pipeline *line, batch *own, hepcl_error *err)
{
    const hepcl_status status = own->events->job ? wait_for(own->events, err) : HEPCL_E_MEMORY;
    return status == HEPCL_E_MEMORY ? run_event_by_event(line, own, err) : status;
}

hepcl_status pipeline_run(const pipeline *line, batch *first, bool keep, hepcl_error *err)
{
    batch *waiting = first;
    size_t submitted = 0, finished = 0;
    for (batch *oldest = first; oldest; oldest = oldest->next, finished++) {
        for (; waiting && submitted - finished < line->queue_count; waiting = waiting->next) {
            const hepcl_status status =
                submit(line, submitted++ % line->queue_count, waiting->input, waiting->events, err);
            if (status != HEPCL_E_MEMORY) HEPCL_TRY(status);
        }
        HEPCL_TRY(finish(line, oldest, err));
        if (!keep) batch_release_jobs(oldest);
        HEPCL_TRY(check_interrupt(err));
    }
    return HEPCL_OK;
}
