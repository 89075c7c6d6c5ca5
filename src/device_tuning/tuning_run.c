/* Prepares the tuning of a device, and divides its time into rounds of building and timing. */
#include "device_tuning/tuning_run.h"

#include "base/clock.h"

#include <hepcl/catalog.h>

#include <math.h>

/* Shares of the run's time: the search starts nothing after the first, and is stopped at the
   second. The rest confirms what it has found, and is stopped at the third. */
#define SEARCH_SHARE 0.85
#define SEARCH_END_SHARE 0.92
#define END_SHARE 1.1

hepcl_status tell_progress(const tuning_run *run, hepcl_error *err)
{
    const double passed = fmin(seconds_now() - run->began, run->seconds);
    return report_progress(run->caller, "second", (uint64_t)passed, (uint64_t)run->seconds, err);
}

static hepcl_status want_algorithm(tuning_run *run, const hepcl_algorithm *algorithm,
                                   hepcl_error *err)
{
    for (size_t i = 0; i < run->count; i++) {
        algorithm_search *search = &run->searches[i];
        if (search->work.algorithm != algorithm) continue;
        if (search->is_wanted) return HEPCL_OK;
        search->is_wanted = true;
        return workloads_open(reference_at(i), &search->work, err);
    }
    WARN(run->caller.warnings, "%s is not tuned, since hepcl cannot simulate a plugin's input",
         algorithm->name);
    return HEPCL_OK;
}

static hepcl_status describe(tuning_run *run, algorithm_search *search, hepcl_error *err)
{
    worker_reply reply;
    HEPCL_TRY(ask_worker(run, &(worker_request){.kind = DESCRIBE, .work = &search->work}, INFINITY,
                         &reply, err));
    if (reply.failure.status != HEPCL_OK)
        return HEPCL_FAIL(err, reply.failure.status, "%s", reply.failure.message);
    run->device = reply.device;
    run->shape = reply.shape;
    run->kind = kind_in_shape(&run->device, run->shape);
    const hepcl_launch_size *declared = NULL;
    for (size_t size = 0; (declared = launch_size_at(search->work.algorithm, size)); size++) {
        search->built_in.values[size] = declared->built_in[run->kind];
        for (size_t candidate = 0; !declared->is_compiled && candidate < MOST_CANDIDATES;
             candidate++)
            search->changes[size][candidate] = BUILT;
    }
    search->chosen = reply.stored;
    search->best = search->start = reply.start;
    if (is_same_choice(&search->start, &search->built_in)) search->start_stage = TIMED;
    return HEPCL_OK;
}

hepcl_status tuning_open(tuning_run *run, char *const *names, size_t count, hepcl_error *err)
{
    run->began = seconds_now();
    run->file.descriptor = -1;
    for (; reference_at(run->count) && run->count < MOST_TUNED_ALGORITHMS; run->count++)
        run->searches[run->count].work.algorithm = reference_at(run->count)->algorithm();
    for (size_t i = 0; count ? i < count : hepcl_catalog_at(i) != NULL; i++) {
        const hepcl_algorithm *algorithm = hepcl_catalog_at(i);
        if (count && hepcl_catalog_find(names[i], &algorithm, err) != HEPCL_OK)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s", err->message);
        HEPCL_TRY(want_algorithm(run, algorithm, err));
    }
    for (size_t i = 0; i < run->count; i++) HEPCL_TRY(describe(run, &run->searches[i], err));
    if (*run->device.tuning_warning) WARN(run->caller.warnings, "%s", run->device.tuning_warning);
    return tuning_open_file(run, err);
}

static bool has_work_left(const tuning_run *run, const algorithm_search *search)
{
    if (!search->is_wanted || search->built_in_stage == PASSED_OVER ||
        search->built_in_stage == CUT_TWICE || search->start_stage == CUT_TWICE)
        return false;
    return search->built_in_stage < TIMED || search->start_stage < TIMED ||
           count_untimed(run, search, true);
}

/* Lists the searches with work left, the quickest first, which leave their spare time to the
   others. Returns their number. */
static size_t list_unfinished(tuning_run *run, algorithm_search *list[MOST_TUNED_ALGORITHMS])
{
    size_t count = 0;
    for (algorithm_search *search = run->searches; search < run->searches + run->count; search++) {
        if (!has_work_left(run, search)) continue;
        size_t place = count++;
        for (; place && list[place - 1]->measuring_seconds > search->measuring_seconds; place--)
            list[place] = list[place - 1];
        list[place] = search;
    }
    return count;
}

/* An equal share of the time until `end` for each of so many. */
static double end_of_share(double end, size_t sharers)
{
    const double now = seconds_now();
    return now + (end - now) / (double)sharers;
}

static hepcl_status run_round(tuning_run *run, double last_start, hepcl_error *err)
{
    const double now = seconds_now(), left = last_start - now;
    HEPCL_TRY(build_choices(run, now + 0.4 * left, now + 0.7 * left, err));
    /* Every algorithm has its first turn before any has a second. */
    const double end = run->began + SEARCH_END_SHARE * run->seconds;
    for (size_t i = 0; i < run->count && seconds_now() < last_start; i++)
        if (run->searches[i].built_in_stage == BUILT)
            HEPCL_TRY(measure_built_in(run, &run->searches[i], end, err));
    algorithm_search *unfinished[MOST_TUNED_ALGORITHMS];
    const size_t count = list_unfinished(run, unfinished);
    for (size_t i = 0; i < count && seconds_now() < last_start; i++)
        HEPCL_TRY(climb(run, unfinished[i], end_of_share(last_start, count - i), end, err));
    return HEPCL_OK;
}

hepcl_status tuning_search(tuning_run *run, hepcl_error *err)
{
    const double last_start = run->began + SEARCH_SHARE * run->seconds;
    algorithm_search *unfinished[MOST_TUNED_ALGORITHMS];
    /* The last rounds would be ever shorter, and only cut builds short. */
    while (seconds_now() < last_start - 0.02 * run->seconds && list_unfinished(run, unfinished))
        HEPCL_TRY(run_round(run, last_start, err));
    size_t changed = 0;
    for (algorithm_search *search = run->searches; search < run->searches + run->count; search++)
        changed += search->is_wanted && !is_same_choice(&search->best, &search->built_in);
    for (algorithm_search *search = run->searches; search < run->searches + run->count; search++) {
        if (!search->is_wanted) continue;
        HEPCL_TRY(confirm_best(run, search,
                               end_of_share(run->began + run->seconds, changed ? changed : 1),
                               run->began + END_SHARE * run->seconds, err));
        changed -= !is_same_choice(&search->best, &search->built_in);
    }
    return HEPCL_OK;
}

void tuning_close(tuning_run *run)
{
    for (size_t i = 0; i < MOST_WORKERS; i++) worker_stop(&run->workers[i]);
    for (size_t i = 0; i < run->count; i++) workloads_close(&run->searches[i].work);
    atomic_file_close(&run->file);
}
