/* What a worker does on the device for each kind of request. */
#include "device_tuning/worker.h"

#include "base/clock.h"

#include <stdlib.h>

/* Far below the second or two after which the watchdog of a display ends a kernel. */
#define LONGEST_GPU_BATCH_SECONDS 0.1

static struct {
    hepcl_context *context;
    /* Many candidates in a row are compared with the same sizes. */
    trial *present;
    const workloads *present_work;
    size_choice present_choice;
} held;

static size_choice choice_in_force(const hepcl_context *context, const hepcl_algorithm *algorithm)
{
    size_choice choice = {0};
    for (size_t i = 0; launch_size_at(algorithm, i); i++)
        choice.values[i] = hepcl_context_launch_size(context, launch_size_at(algorithm, i));
    return choice;
}

static hepcl_status open_device(const worker_setup *setup, hepcl_context **out, hepcl_error *err)
{
    /* The variable would hide the stored file, and make a CPU pose as another kind than it will be
       when it uses that file. */
    unsetenv("HEPCL_TUNING");
    const hepcl_context_options options = {.size = sizeof options, .device = setup->device};
    return hepcl_context_create(&options, out, err);
}

static hepcl_status describe(const worker_setup *setup, const hepcl_algorithm *algorithm,
                             worker_reply *reply, hepcl_error *err)
{
    /* The stored sizes stay in the held context for the next algorithm. */
    static hepcl_context *started;
    reply->device = *hepcl_context_device(held.context);
    reply->shape = hepcl_context_shape(held.context);
    reply->start = reply->stored = choice_in_force(held.context, algorithm);
    if (!setup->start) return HEPCL_OK;
    if (!started) HEPCL_TRY(open_device(setup, &started, err));
    HEPCL_TRY(failed_in(hepcl_context_set_tuning(started, setup->start, err), err,
                        "the sizes to start from"));
    reply->start = choice_in_force(started, algorithm);
    return HEPCL_OK;
}

static void hold_as_present(trial *checked, const workloads *work, const size_choice *choice)
{
    trial_close(held.present);
    held.present = checked;
    held.present_work = work;
    held.present_choice = *choice;
}

static hepcl_status prepare_present(const worker_request *request, hepcl_error *err)
{
    if (held.present_work == request->work &&
        is_same_choice(&held.present_choice, &request->present))
        return HEPCL_OK;
    hold_as_present(NULL, request->work, &request->present);
    uint64_t hash = 0;
    HEPCL_TRY(trial_open(held.context, request->work, &request->present, &held.present, err));
    return trial_check(held.present, &hash, err);
}

/* Where events are large, another "batch" may change no job. */
static bool runs_the_same_jobs(const worker_request *request, const trial *candidate)
{
    const hepcl_launch_size *size = NULL;
    for (size_t i = 0; (size = launch_size_at(request->work->algorithm, i)); i++)
        if (request->present.values[i] != request->candidate.values[i] &&
            strcmp(size->name, "batch") != 0)
            return false;
    return trial_batch_events(candidate) == trial_batch_events(held.present);
}

static hepcl_status compare(const worker_request *request, trial *candidate, worker_reply *reply,
                            hepcl_error *err)
{
    HEPCL_TRY(prepare_present(request, err));
    if (runs_the_same_jobs(request, candidate)) {
        reply->speed.is_settled = true;
        return HEPCL_OK;
    }
    HEPCL_TRY(trial_check(candidate, &reply->hash, err));
    if (reply->hash != request->hash)
        return HEPCL_FAIL(err, HEPCL_E_DEVICE, "it gives other bytes than the built-in sizes");
    timed_pairs pairs = {0};
    do {
        /* The two take turns at going first. */
        const size_t pair = pairs.count++;
        if (pair % 2) HEPCL_TRY(trial_time(held.present, &pairs.present[pair], err));
        HEPCL_TRY(trial_time(candidate, &pairs.candidate[pair], err));
        if (pair % 2 == 0) HEPCL_TRY(trial_time(held.present, &pairs.present[pair], err));
        reply->speed = judge_pairs(&pairs);
    } while (!reply->speed.is_settled && seconds_now() < request->until);
    if (hepcl_context_device(held.context)->is_gpu &&
        trial_batch_events(candidate) > trial_batch_events(held.present) &&
        reply->speed.candidate.in_batches * (double)trial_batch_events(candidate) >
            LONGEST_GPU_BATCH_SECONDS)
        reply->speed.is_faster = false;
    return HEPCL_OK;
}

static hepcl_status measure(trial *candidate, worker_reply *reply, hepcl_error *err)
{
    enum { SAMPLES = 9 };
    HEPCL_TRY(trial_check(candidate, &reply->hash, err));
    timed_pairs pairs = {0};
    for (const double end = seconds_now() + 0.2;
         !pairs.count || (pairs.count < SAMPLES && seconds_now() < end); pairs.count++) {
        HEPCL_TRY(trial_time(candidate, &pairs.candidate[pairs.count], err));
        pairs.present[pairs.count] = pairs.candidate[pairs.count];
    }
    reply->speed = judge_pairs(&pairs);
    return HEPCL_OK;
}

hepcl_status serve_on_device(const worker_setup *setup, const worker_request *request,
                             worker_reply *reply, hepcl_error *err)
{
    if (!held.context) HEPCL_TRY(open_device(setup, &held.context, err));
    if (request->kind == DESCRIBE) return describe(setup, request->work->algorithm, reply, err);
    trial *candidate = NULL;
    hepcl_status status =
        trial_open(held.context, request->work, &request->candidate, &candidate, err);
    if (status == HEPCL_OK)
        status = request->kind == BUILD     ? trial_run_all_outputs(candidate, &reply->hash, err)
                 : request->kind == MEASURE ? measure(candidate, reply, err)
                                            : compare(request, candidate, reply, err);
    if (status == HEPCL_OK && request->kind == MEASURE)
        hold_as_present(candidate, request->work, &request->candidate);
    else trial_close(candidate);
    return status;
}
