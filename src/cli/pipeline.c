#include "cli/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>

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

static hepcl_status submit(const pipeline *line, hepcl_queue *queue, hepcl_table *input,
                           batch_event *first, hepcl_error *err)
{
    hepcl_job_options options = line->job_options;
    options.key = first->key;
    const hepcl_status status =
        hepcl_job_submit(queue, line->processor, input, &options, &first->job, err);
    if (status != HEPCL_E_INPUT) return status;
    return HEPCL_FAIL(err, status, "%s: %s", first->file, err->message);
}

static lane *lane_after(const pipeline *line, size_t steps)
{
    return &line->lanes[(line->oldest + steps) % line->limits.queues];
}

static hepcl_status run_event_by_event(const pipeline *line, batch *own, hepcl_error *err)
{
    /* Later jobs hold memory until they end. Their errors come up in their turn. */
    for (size_t i = 0; i < line->running; i++) {
        hepcl_job *later = lane_after(line, i)->running->events->job;
        if (later) hepcl_job_wait(later, NULL);
    }
    batch_release_jobs(own);
    for (size_t e = 0; e < own->count; e++) {
        batch_event *event = &own->events[e];
        HEPCL_TRY(submit(line, line->lanes->queue, event->rows, event, err));
        HEPCL_TRY(wait_for(event, err));
    }
    return HEPCL_OK;
}

bool pipeline_has_room(const pipeline *line, const batch *own)
{
    return !line->running || (line->running < line->limits.queues &&
                              line->rows + own->rows <= line->limits.rows_in_flight);
}

hepcl_status pipeline_start(pipeline *line, batch *own, hepcl_error *err)
{
    if (!line->lanes) line->lanes = calloc(line->limits.queues, sizeof *line->lanes);
    if (!line->lanes) return FAIL_MEMORY();
    if (!line->running) line->oldest = 0;
    lane *free_lane = lane_after(line, line->running);
    if (!free_lane->queue) HEPCL_TRY(hepcl_queue_create(line->context, &free_lane->queue, err));
    const hepcl_status status = submit(line, free_lane->queue, own->input, own->events, err);
    if (status != HEPCL_E_MEMORY) HEPCL_TRY(status);
    free_lane->running = own;
    line->running++;
    line->rows += own->rows;
    return HEPCL_OK;
}

hepcl_status pipeline_finish(pipeline *line, batch **out, hepcl_error *err)
{
    batch *own = *out = lane_after(line, 0)->running;
    line->oldest++;
    line->running--;
    line->rows -= own->rows;
    const hepcl_status status = own->events->job ? wait_for(own->events, err) : HEPCL_E_MEMORY;
    HEPCL_TRY(status == HEPCL_E_MEMORY ? run_event_by_event(line, own, err) : status);
    return check_interrupt(err);
}

hepcl_status pipeline_run(pipeline *line, batch *first, bool keep, hepcl_error *err)
{
    for (batch *waiting = first; waiting || line->running;) {
        for (; waiting && pipeline_has_room(line, waiting); waiting = waiting->next)
            HEPCL_TRY(pipeline_start(line, waiting, err));
        batch *ended = NULL;
        HEPCL_TRY(pipeline_finish(line, &ended, err));
        if (!keep) batch_release_jobs(ended);
    }
    return HEPCL_OK;
}

void pipeline_close(pipeline *line)
{
    for (size_t i = 0; line->lanes && i < line->limits.queues; i++)
        hepcl_queue_release(line->lanes[i].queue);
    free(line->lanes);
    hepcl_processor_release(line->processor);
}
