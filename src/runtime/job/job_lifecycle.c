/* Takes a job from its submit to its end: enqueues an attempt, waits for it, and runs it again
   while a capacity is too small or an input has been made anew. */
#include "base/checks.h"
#include "runtime/device/process.h"
#include "runtime/device/waiting.h"
#include "runtime/job/pass.h"

#include <stdlib.h>
#include <string.h>

/* Each attempt raises a capacity by a quarter at least, so only a wrong kernel gets this far. */
enum { MAX_ATTEMPTS = 200 };

/* Counts the job among those that the device has not finished. When the last job of a queue stops
   being busy, the blocks that were reserved for that queue become free for all. */
static void set_busy(hepcl_job *job, bool busy)
{
    if (job->busy == busy) return;
    job->busy = busy;
    /* Adding SIZE_MAX subtracts 1. */
    job->context->busy_jobs += busy ? 1 : SIZE_MAX;
    if (busy) job->queue->busy_jobs++;
    else if (!--job->queue->busy_jobs) pool_queue_is_idle(&job->context->pool, job->queue->id);
}

/* Waits until no command uses the job's memory. */
static void drain(hepcl_job *job)
{
    if (job->busy && (!job->flushed || await_event(&job->context->driver, job->last_command,
                                                   "the job", NULL) != HEPCL_OK))
        await_queue(&job->context->driver, job->queue->handle);
    set_busy(job, false);
}

static void start_enqueueing(hepcl_job *job)
{
    job->flushed = false;
    set_busy(job, true);
}

static hepcl_status flush(hepcl_job *job, hepcl_error *err)
{
    HEPCL_TRY(OPENCL(job->context->driver.cl, err, Flush, job->queue->handle));
    job->flushed = true;
    return HEPCL_OK;
}

hepcl_status job_close(hepcl_job *job, hepcl_error *err)
{
    HEPCL_TRY(job_read_report(job, err));
    return flush(job, err);
}

static hepcl_status enqueue_attempt(hepcl_job *job, bool use_learnt_capacities, hepcl_error *err)
{
    job_free_attempt(job);
    job->attempt++;
    job->phase = JOB_RUNNING;
    start_enqueueing(job);
    /* The inputs go first, so that they travel while the rest is being enqueued. */
    HEPCL_TRY(job_upload_inputs(job, err));
    HEPCL_TRY(job_take_report(job, err));
    HEPCL_TRY(job_join_inputs_on_device(job, err));
    /* A write that came only just before the first launch would hold that up. */
    if (job->processor->family->opens_by_writing) HEPCL_TRY(job_open(job, NULL, 0, err));
    HEPCL_TRY(job_enqueue_kernels(job, use_learnt_capacities, err));
    HEPCL_TRY(job_send_outputs(job, err));
    HEPCL_TRY(job_read_guards(job, err));
    /* A job of a series is flushed too, so that the device works while the next is enqueued. */
    HEPCL_TRY(job->series ? OPENCL(job->context->driver.cl, err, Flush, job->queue->handle)
                          : job_close(job, err));
    /* The queue runs in order, so its next job can take the scratch blocks at once. */
    pool_give(&job->context->pool, job->scratch, job->queue->id);
    job->scratch = NULL;
    return HEPCL_OK;
}

static hepcl_status start_attempt(hepcl_job *job, hepcl_error *err)
{
    if (job->attempt >= MAX_ATTEMPTS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "%s still lacks capacity after %d attempts",
                          job->algorithm->name, MAX_ATTEMPTS);
    const hepcl_status status = enqueue_attempt(job, true, err);
    if (status != HEPCL_E_MEMORY) return status;
    /* Memory ran out. The job may still fit without the large idle blocks and the learnt capacities
       that earlier jobs left, so it is tried once more without them. */
    drain(job);
    HEPCL_TRY(context_check(job->context, err));
    job_free_attempt(job);
    pool_drop_idle(&job->context->pool);
    return enqueue_attempt(job, false, err);
}

/* Ends the job, and releases everything but its results, its counters and log, and the blocks that
   dependent jobs read. */
static void end(hepcl_job *job, hepcl_status status)
{
    drain(job);
    job_free_attempt(job);
    while (job->pin_count) cache_unpin(&job->context->cache, &job->pins[--job->pin_count]);
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) {
        hepcl_table_release(job->inputs[i].table);
        hepcl_table_release(job->outputs[i].into);
        job->inputs[i].table = job->outputs[i].into = NULL;
    }
    job->phase = JOB_ENDED;
    job->error.status = status;
    job_trace(job, HEPCL_SPAN_JOB, job->algorithm->name, job->submitted_at);
}

static hepcl_status await_commands(hepcl_job *job, hepcl_error *err)
{
    const uint64_t start = trace_now(&job->context->trace);
    const hepcl_status status =
        await_event(&job->context->driver, job->last_command, "the job", err);
    job_trace(job, HEPCL_SPAN_HOST, "wait", start);
    if (status == HEPCL_OK) set_busy(job, false);
    for (size_t i = 0; i < job->pin_count; i++)
        HEPCL_TRY(cache_verify(&job->context->cache, &job->pins[i], err));
    /* Another job may have lost the context meanwhile. */
    return status == HEPCL_OK ? context_check(job->context, err) : status;
}

static hepcl_job *producer_of(const hepcl_job *job, size_t input)
{
    const hepcl_table *table = job->inputs[input].table;
    return table ? table->producer : NULL;
}

/* Takes the job as far as it can go: to its end if may_wait is set, and else until it would have to
   wait for the device. */
static void advance(hepcl_job *job, bool may_wait);

/* Advances the jobs that make this one's inputs, so that the earliest job of a chain runs again
   first. Clears *ended if one is unfinished, and sets *stale if one has run again since this job's
   attempt read its output. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static hepcl_status follow_producers(hepcl_job *job, bool may_wait, bool *ended, bool *stale,
                                     hepcl_error *err)
{
    for (size_t i = 0; i < job->algorithm->input_count; i++) {
        hepcl_job *producer = producer_of(job, i);
        if (!producer) continue;
        advance(producer, may_wait);
        if (producer->phase != JOB_ENDED) *ended = false;
        else if (producer->error.status != HEPCL_OK)
            return HEPCL_FAIL(err, producer->error.status, "the job that makes input %s failed: %s",
                              job->processor->inputs[i].table.name, producer->error.message);
        if (producer->attempt != job->inputs[i].producer_attempt) *stale = true;
    }
    return HEPCL_OK;
}

/* Acts on an attempt whose commands have ended: starts another, or fetches the remaining rows, or
   makes the results and sets *finished. */
static hepcl_status conclude(hepcl_job *job, bool stale, bool *finished, hepcl_error *err)
{
    if (job->phase == JOB_RUNNING) {
        bool again = stale, fetching = false;
        HEPCL_TRY(job_check_guards(job, err));
        if (!stale) HEPCL_TRY(job_judge_report(job, &again, err));
        if (again) {
            job->context->reruns++;
            return start_attempt(job, err);
        }
        start_enqueueing(job);
        HEPCL_TRY(job_read_remaining_rows(job, &fetching, err));
        if (fetching) {
            job->phase = JOB_FETCHING;
            return flush(job, err);
        }
        set_busy(job, false);
    }
    *finished = true;
    return job_make_results(job, err);
}

static void advance(hepcl_job *job, bool may_wait) /* NOLINT(misc-no-recursion) */
{
    hepcl_error *err = &job->error;
    while (job->phase != JOB_ENDED) {
        bool ready = true, stale = false, finished = false;
        hepcl_status status = context_check(job->context, err);
        if (status == HEPCL_OK) status = follow_producers(job, may_wait, &ready, &stale, err);
        if (status == HEPCL_OK && !may_wait &&
            (!ready ||
             opencl_event_state(job->context->driver.cl, job->last_command) > CL_COMPLETE))
            return;
        if (status == HEPCL_OK) status = await_commands(job, err);
        if (status == HEPCL_OK) status = conclude(job, stale, &finished, err);
        if (status != HEPCL_OK || finished) end(job, status);
    }
}

hepcl_status series_submit(job_series *series, hepcl_queue *queue, hepcl_processor *processor,
                           hepcl_table *input, const hepcl_job_options *options, hepcl_job **out,
                           hepcl_error *err)
{
    if (queue->context != processor->context)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "queue and processor are of different contexts");
    hepcl_job_options given = {.size = sizeof given};
    TAKE_OPTIONS(given, options);
    HEPCL_TRY(context_check(queue->context, err));
    hepcl_job *job = calloc(1, sizeof *job);
    if (!job) return FAIL_HOST_MEMORY(err);
    job->references = 1;
    job->context = queue->context;
    job->algorithm = processor->algorithm;
    job->submitted_at = trace_now(&job->context->trace);
    job->id = ++job->context->jobs;
    job->queue = queue_retain(queue);
    job->max_work = given.max_work ? given.max_work : HEPCL_DEFAULT_MAX_WORK;
    job->report_entries = HEPCL_FIRST_LOG_CAPACITY;

    hepcl_status status =
        records_find(processor->algorithm, given.conditions, given.key, &job->records, err);
    if (status == HEPCL_OK)
        status = processor_for_records(processor, job->records, &job->processor, err);
    if (status == HEPCL_OK) status = processor_check_records(job->processor, job->records, err);
    if (status == HEPCL_OK) status = job_take_inputs(job, input, &given, err);
    if (status == HEPCL_OK) status = job_choose_outputs(job, &given, err);
    job->series = series;
    if (status == HEPCL_OK) status = start_attempt(job, err);
    job->series = NULL;
    job_trace(job, HEPCL_SPAN_HOST, "submit", job->submitted_at);
    if (status == HEPCL_OK) {
        *out = job;
        return HEPCL_OK;
    }
    end(job, status);
    hepcl_job_release(job);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): it cannot count references */
}

hepcl_status hepcl_job_submit(hepcl_queue *queue, hepcl_processor *processor, hepcl_table *input,
                              const hepcl_job_options *options, hepcl_job **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(queue);
    REQUIRE(processor);
    REQUIRE(input);
    return series_submit(NULL, queue, processor, input, options, out, err);
}

static hepcl_status outcome(const hepcl_job *job, hepcl_error *err)
{
    if (job->phase != JOB_ENDED || job->error.status == HEPCL_OK) return HEPCL_OK;
    if (err) *err = job->error;
    return job->error.status;
}

hepcl_status hepcl_job_poll(hepcl_job *job, bool *done, hepcl_error *err)
{
    REQUIRE(job);
    REQUIRE(done);
    *done = true;
    HEPCL_TRY(process_check(err));
    advance(job, false);
    *done = job->phase == JOB_ENDED;
    return outcome(job, err);
}

hepcl_status hepcl_job_wait(hepcl_job *job, hepcl_error *err)
{
    REQUIRE(job);
    HEPCL_TRY(process_check(err));
    /* Its commands end after those of the jobs that make its inputs, so this one wait serves all. A
       failure shows again in the waits that follow. */
    bool has_producer = false;
    for (size_t i = 0; i < job->algorithm->input_count; i++) {
        const hepcl_job *producer = producer_of(job, i);
        has_producer |= producer && producer->phase != JOB_ENDED;
    }
    if (has_producer && context_check(job->context, NULL) == HEPCL_OK)
        await_event(&job->context->driver, job->last_command, "the job", NULL);
    advance(job, true);
    return outcome(job, err);
}

hepcl_status hepcl_job_event(hepcl_job *job, cl_event *out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(job);
    HEPCL_TRY(process_check(err));
    HEPCL_TRY(outcome(job, err));
    HEPCL_TRY(OPENCL(job->context->driver.cl, err, RetainEvent, job->last_command));
    *out = job->last_command;
    return HEPCL_OK;
}

void hepcl_job_release(hepcl_job *job)
{
    if (!job || process_is_forked() || --job->references) return;
    if (job->phase != JOB_ENDED) end(job, HEPCL_OK);
    opencl_drop_event(job->context->driver.cl, &job->last_command);
    pool_give(&job->context->pool, job->shared_blocks, ANY_QUEUE);
    for (size_t i = 0; i < HEPCL_MAX_TABLES; i++) hepcl_table_release(job->outputs[i].result);
    records_release(job->records);
    hepcl_processor_release(job->processor);
    hepcl_queue_release(job->queue);
    free(job->bound_records);
    free(job->traced);
    free(job->pins);
    free(job->log);
    free(job);
}

uint64_t hepcl_job_id(const hepcl_job *job)
{
    return job->id;
}
