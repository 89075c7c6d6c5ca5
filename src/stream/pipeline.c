/* Runs batches on several queues, and runs a batch that fails again an event at a time. */
#include "stream/pipeline.h"

#include "stream/steps.h"

#include <inttypes.h>
#include <stdlib.h>

static hepcl_status take_queue(pipeline *line, hepcl_queue **out, hepcl_error *err)
{
    if (!line->queues) line->queues = calloc(line->limits->queues, sizeof(hepcl_queue *));
    if (!line->queues) return FAIL_HOST_MEMORY(err);
    hepcl_queue **queue = &line->queues[line->next_queue++ % line->limits->queues];
    if (!*queue) HEPCL_TRY(hepcl_queue_create(hepcl_chain_context(line->chain), queue, err));
    *out = *queue;
    return HEPCL_OK;
}

static hepcl_status submit(pipeline *line, batch *next, hepcl_error *err)
{
    HEPCL_TRY(task_finish(next->workers, &next->packing, err));
    hepcl_input further[HEPCL_MAX_CHAIN_INPUTS];
    hepcl_job_options options = line->job_options;
    options.key = next->events->conditions.key;
    options.inputs = further;
    for (size_t i = 1; hepcl_chain_input(line->chain, i); i++)
        further[options.input_count++] =
            (hepcl_input){hepcl_chain_input(line->chain, i)->name, next->inputs[i]};
    hepcl_queue *queue = NULL;
    HEPCL_TRY(take_queue(line, &queue, err));
    return hepcl_chain_submit(queue, line->chain, next->inputs[0], &options, &next->job, err);
}

bool pipeline_has_room(const pipeline *line, const batch *next)
{
    const batch_list *running = &line->running;
    return !running->count || (running->last->job && running->count < line->limits->queues &&
                               running->rows + next->rows <= line->limits->rows_in_flight);
}

void pipeline_start(pipeline *line, batch *next)
{
    /* Jobs that follow each other stay on one queue, whose scratch blocks they can reuse at once.
     */
    if (!line->running.count) line->next_queue = 0;
    next->is_last_try = false;
    next->refusal.status = submit(line, next, &next->refusal);
    batch_list_append(&line->running, next);
}

/* The entry with which a kernel failed the job, if there is one. */
static const hepcl_log_entry *find_fatal_entry(const batch *failed, size_t *step)
{
    for (*step = 0; failed->job && hepcl_chain_step(failed->chain, *step); ++*step) {
        const hepcl_job *job = hepcl_chain_job_step(failed->job, *step);
        size_t count = 0;
        const hepcl_log_entry *log = job ? hepcl_job_log(job, &count) : NULL;
        for (size_t i = 0; i < count; i++)
            if (log[i].status != HEPCL_OK && log[i].event < failed->count) return &log[i];
    }
    return NULL;
}

static hepcl_status failed_at(const stream_event *event, hepcl_status status, hepcl_error *err)
{
    const char *file = event->inputs[0].file;
    return failed_in(status, err, "%s%sevent %" PRIu64, file ? file : "", file ? ": " : "",
                     event->id.number);
}

/* Puts a batch for each event in the place of the oldest. The later jobs hold memory, so they are
   dropped, and each batch then runs alone until the pipeline is empty. */
static hepcl_status split_oldest(pipeline *line, hepcl_error *err)
{
    batch *failed = batch_list_pop(&line->running);
    batch_list again = {0};
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && i < failed->count; i++) {
        batch *single = NULL;
        status = batch_create(failed->chain, failed->workers, &single, err);
        if (status != HEPCL_OK) break;
        status = batch_append(single, &failed->events[i], err);
        single->is_last_try = true;
        batch_list_append(&again, single);
    }
    batch_release(failed);
    for (batch *later = NULL; (later = batch_list_pop(&line->running));) {
        batch_release_job(later);
        if (later->refusal.status == HEPCL_E_MEMORY) later->refusal.status = HEPCL_OK;
        batch_list_append(&again, later);
    }
    line->running = again;
    return status;
}

static hepcl_status await_batch(pipeline *line, batch *oldest, hepcl_error *err)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a split leaves at least one batch */
    if (oldest->refusal.status != HEPCL_OK) {
        if (err) *err = oldest->refusal;
        return oldest->refusal.status;
    }
    /* After a split, a batch is submitted only now, when it has the device to itself. */
    if (!oldest->job) {
        if (line->await_empty_device) line->await_empty_device(line->owner);
        line->next_queue = 0;
        HEPCL_TRY(submit(line, oldest, err));
    }
    return hepcl_chain_job_wait(oldest->job, err);
}

hepcl_status pipeline_finish(pipeline *line, batch **out, hepcl_error *err)
{
    for (;;) {
        batch *oldest = line->running.first;
        const hepcl_status status = await_batch(line, oldest, err);
        if (status == HEPCL_OK) *out = batch_list_pop(&line->running);
        if (status == HEPCL_OK || status == HEPCL_E_LOST || status == HEPCL_E_DEVICE) return status;
        size_t step = 0;
        const hepcl_log_entry *fatal = find_fatal_entry(oldest, &step);
        if (fatal) {
            const bool hints = line->speaks_of_options && strstr(fatal->text, "max_work limit");
            hepcl_error_set(err, status, "%s%s%s", MESSAGE_PREFIX(line->chain, step), fatal->text,
                            hints ? "; --max-work raises the limit" : "");
            return failed_at(&oldest->events[fatal->event], status, err);
        }
        if (oldest->is_last_try || (oldest->count == 1 && status != HEPCL_E_MEMORY))
            return failed_at(oldest->events, status, err);
        HEPCL_TRY(split_oldest(line, err));
    }
}

void pipeline_clear(pipeline *line)
{
    batch_list_clear(&line->running);
}

void pipeline_close(pipeline *line)
{
    pipeline_clear(line);
    for (size_t i = 0; line->queues && i < line->limits->queues; i++)
        hepcl_queue_release(line->queues[i]);
    free((void *)line->queues);
}
