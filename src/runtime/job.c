#include "runtime/job.h"

#include "runtime/error.h"

#include <stdlib.h>
#include <string.h>

/* Each attempt raises a capacity by a quarter at least, so only a wrong kernel gets this far. */
enum { MAX_ATTEMPTS = 200 };

static void set_busy(hepcl_job *job, bool busy)
{
    if (job->busy == busy) return;
    job->busy = busy;
    if (busy) job->queue->busy_jobs++;
    else if (!--job->queue->busy_jobs) pool_queue_is_idle(job->context, job->queue->id);
}

/* Waits until no command uses the job's memory, when there may be no event to say so. */
static void drain(hepcl_job *job)
{
    if (job->busy) job->context->cl->Finish(job->queue->handle);
    set_busy(job, false);
}

static hepcl_status enqueue_attempt(hepcl_job *job, bool use_learnt_capacities, hepcl_error *err)
{
    job_free_attempt(job);
    job->attempt++;
    job->phase = JOB_RUNNING;
    set_busy(job, true);
    HEPCL_TRY(job_send_inputs(job, err));
    HEPCL_TRY(job_zero_report(job, err));
    HEPCL_TRY(job_enqueue_kernels(job, use_learnt_capacities, err));
    HEPCL_TRY(job_read_guards(job, err));
    HEPCL_TRY(job_read_report(job, err));
    HEPCL_TRY(job_read_expected_rows(job, err));
    HEPCL_TRY(OPENCL(job->context->cl, err, Flush, job->queue->handle));
    pool_give(job->context, job->scratch, job->queue->id);
    job->scratch = NULL;
    return HEPCL_OK;
}

static hepcl_status start_attempt(hepcl_job *job, hepcl_error *err)
{
    if (job->attempt >= MAX_ATTEMPTS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "%s still lacks capacity after %d attempts",
                          job->processor->algorithm->name, MAX_ATTEMPTS);
    const hepcl_status status = enqueue_attempt(job, true, err);
    if (status != HEPCL_E_MEMORY) return status;
    /* The job may fit without the large blocks and capacities that earlier jobs left. */
    drain(job);
    job_free_attempt(job);
    pool_drop_idle(job->context);
    return enqueue_attempt(job, false, err);
}

/* Lets go of all but the results, the report and what dependent jobs read. */
static void end(hepcl_job *job, hepcl_status status)
{
    drain(job);
    job_free_attempt(job);
    while (job->pin_count) cache_unpin(job->context, &job->pins[--job->pin_count]);
    for (size_t i = 0; i < MAX_TABLES; i++) {
        hepcl_table_release(job->inputs[i].table);
        job->inputs[i].table = NULL;
    }
    job->phase = JOB_ENDED;
    job->error.status = status;
}

static hepcl_status await_commands(hepcl_job *job, hepcl_error *err)
{
    const hepcl_status status = opencl_await(job->context->cl, job->last_command, "the job", err);
    for (size_t i = 0; i < job->pin_count; i++)
        HEPCL_TRY(cache_verify(job->context, &job->pins[i], err));
    if (status == HEPCL_OK) set_busy(job, false);
    return status;
}

static void advance(hepcl_job *job, bool block);

/* Advances the jobs that make this one's inputs, so that the oldest runs again first. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static hepcl_status follow_producers(hepcl_job *job, bool block, bool *ended, bool *stale,
                                     hepcl_error *err)
{
    for (size_t i = 0; i < job->processor->algorithm->input_count; i++) {
        hepcl_job *producer = job->inputs[i].table->producer;
        if (!producer) continue;
        advance(producer, block);
        if (producer->phase != JOB_ENDED) *ended = false;
        else if (producer->error.status != HEPCL_OK)
            return HEPCL_FAIL(err, producer->error.status, "the job that makes input %s failed: %s",
                              job->processor->inputs[i].table.name, producer->error.message);
        if (producer->attempt != job->inputs[i].producer_attempt) *stale = true;
    }
    return HEPCL_OK;
}

/* Acts on an attempt whose commands have ended. */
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
        set_busy(job, true);
        HEPCL_TRY(job_read_remaining_rows(job, &fetching, err));
        if (fetching) {
            job->phase = JOB_FETCHING;
            return OPENCL(job->context->cl, err, Flush, job->queue->handle);
        }
        set_busy(job, false);
    }
    *finished = true;
    return job_make_results(job, err);
}

static void advance(hepcl_job *job, bool block) /* NOLINT(misc-no-recursion) */
{
    hepcl_error *err = &job->error;
    while (job->phase != JOB_ENDED) {
        bool ready = true, stale = false, finished = false;
        hepcl_status status = follow_producers(job, block, &ready, &stale, err);
        if (status == HEPCL_OK && !block &&
            (!ready || opencl_event_state(job->context->cl, job->last_command) > CL_COMPLETE))
            return;
        if (status == HEPCL_OK) status = await_commands(job, err);
        if (status == HEPCL_OK) status = conclude(job, stale, &finished, err);
        if (status != HEPCL_OK || finished) end(job, status);
    }
}

hepcl_status hepcl_job_submit(hepcl_queue *queue, hepcl_processor *processor, hepcl_table *input,
                              const hepcl_job_options *options, hepcl_job **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(queue);
    REQUIRE(processor);
    REQUIRE(input);
    if (queue->context != processor->context)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "queue and processor are of different contexts");
    hepcl_job_options given = {.size = sizeof given};
    TAKE_OPTIONS(given, options);
    hepcl_job *job = calloc(1, sizeof *job);
    if (!job) return FAIL_HOST_MEMORY(err);
    job->references = 1;
    job->context = queue->context;
    job->id = ++job->context->jobs;
    job->queue = queue_retain(queue);
    job->max_work = given.max_work ? given.max_work : HEPCL_DEFAULT_MAX_WORK;
    job->log_capacity = REPORT_FIRST_LOG_CAPACITY;

    hepcl_status status =
        records_find(processor->algorithm, given.conditions, given.key, &job->records, err);
    if (status == HEPCL_OK)
        status = processor_for_records(processor, job->records, &job->processor, err);
    if (status == HEPCL_OK) status = processor_check_records(job->processor, job->records, err);
    if (status == HEPCL_OK) status = job_take_inputs(job, input, &given, err);
    if (status == HEPCL_OK) status = job_choose_outputs(job, &given, err);
    if (status == HEPCL_OK) status = start_attempt(job, err);
    if (status == HEPCL_OK) *out = job;
    else hepcl_job_release(job);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): it cannot count references */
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
    advance(job, false);
    *done = job->phase == JOB_ENDED;
    return outcome(job, err);
}

hepcl_status hepcl_job_wait(hepcl_job *job, hepcl_error *err)
{
    REQUIRE(job);
    advance(job, true);
    return outcome(job, err);
}

void hepcl_job_release(hepcl_job *job)
{
    if (!job || --job->references) return;
    end(job, HEPCL_OK);
    pool_give(job->context, job->shared_blocks, ANY_QUEUE);
    for (size_t i = 0; i < MAX_TABLES; i++) hepcl_table_release(job->outputs[i].result);
    records_release(job->records);
    hepcl_processor_release(job->processor);
    hepcl_queue_release(job->queue);
    free(job->pins);
    free(job->log);
    free(job);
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

uint64_t hepcl_job_id(const hepcl_job *job)
{
    return job->id;
}
