/* Improves an algorithm's sizes one at a time, by comparing each candidate with the best so far. */
#include "device_tuning/tuning_run.h"

#include "base/clock.h"

#include <math.h>

/* Shares of the run's time: what a comparison may spend on pairs, and what any request may take
   beyond the expected before it counts as hanging. */
#define COMPARISON_SHARE (1.0 / 12)
#define PATIENCE_SHARE (1.0 / 6)

hepcl_status ask_worker(tuning_run *run, const worker_request *request, double end,
                        worker_reply *reply, hepcl_error *err)
{
    const double start = seconds_now();
    HEPCL_TRY(worker_send(run->workers, &run->setup, request, err));
    do {
        const bool has_replied = worker_receive(run->workers, 1, reply);
        HEPCL_TRY(tell_progress(run, err));
        if (has_replied) return HEPCL_OK;
    } while (seconds_now() < end);
    worker_stop(run->workers);
    *reply = (worker_reply){.is_cut_short = true};
    hepcl_error_set(&reply->failure, HEPCL_E_DEVICE, "it did not end within %.1f s",
                    seconds_now() - start);
    return HEPCL_OK;
}

/* Notes the sizes in which the choice differs from the built-in one, and the start of the reason.
 */
static void note_failure(algorithm_search *search, const size_choice *choice,
                         const hepcl_error *failure)
{
    enum { MOST_REASON = 300 };
    const size_t used = strlen(search->passed_over);
    FILE *line = fmemopen(search->passed_over + used, sizeof search->passed_over - used - 1, "w");
    if (!line) return;
    fputs("  passed over ", line);
    const hepcl_launch_size *size = NULL;
    for (size_t i = 0; (size = launch_size_at(search->work.algorithm, i)); i++)
        if (choice->values[i] != search->built_in.values[i])
            fprintf(line, " %s=%u", size->name, choice->values[i]);
    fputs(is_same_choice(choice, &search->built_in) ? " built-in sizes: " : ": ", line);
    for (const char *next = failure->message; *next && next < failure->message + MOST_REASON;
         next++)
        fputc(*next == '\n' ? ' ' : *next, line);
    fputc('\n', line);
    fclose(line);
}

/* Moves *stage on to TIMED or PASSED_OVER, unless the request was cut short by `end`. */
static hepcl_status try_choice(tuning_run *run, algorithm_search *search,
                               const worker_request *request, double end, trial_stage *stage,
                               worker_reply *reply, hepcl_error *err)
{
    const double hanging =
        request->until + PATIENCE_SHARE * run->seconds + 5 * search->measuring_seconds;
    HEPCL_TRY(ask_worker(run, request, fmin(hanging, end), reply, err));
    if (reply->is_cut_short && end < hanging) return HEPCL_OK;
    *stage = reply->failure.status == HEPCL_OK ? TIMED : PASSED_OVER;
    if (*stage == TIMED) return HEPCL_OK;
    reply->speed = (verdict_on_speed){0};
    note_failure(search, &request->candidate, &reply->failure);
    return HEPCL_OK;
}

static worker_request comparison(const tuning_run *run, const algorithm_search *search,
                                 const size_choice *present, const size_choice *candidate)
{
    return (worker_request){COMPARE,      &search->work,
                            *present,     *candidate,
                            search->hash, seconds_now() + COMPARISON_SHARE * run->seconds};
}

hepcl_status measure_built_in(tuning_run *run, algorithm_search *search, double end,
                              hepcl_error *err)
{
    const double start = seconds_now();
    const worker_request request = {.kind = MEASURE,
                                    .work = &search->work,
                                    .candidate = search->built_in,
                                    .until = start + PATIENCE_SHARE * run->seconds};
    worker_reply reply;
    HEPCL_TRY(try_choice(run, search, &request, end, &search->built_in_stage, &reply, err));
    search->measuring_seconds = seconds_now() - start;
    search->hash = reply.hash;
    search->built_in_times = reply.speed.candidate;
    return HEPCL_OK;
}

static hepcl_status check_start(tuning_run *run, algorithm_search *search, double end,
                                hepcl_error *err)
{
    const worker_request request = comparison(run, search, &search->built_in, &search->start);
    worker_reply reply;
    HEPCL_TRY(try_choice(run, search, &request, end, &search->start_stage, &reply, err));
    search->start_speed = reply.speed;
    if (search->start_stage == PASSED_OVER) adopt_choice(search, &search->built_in);
    return HEPCL_OK;
}

/* Times the built changes of the sizes from `first` to before `last` that are compiled, or of those
   that are not, and adopts the one that gains most. */
static hepcl_status try_changes(tuning_run *run, algorithm_search *search, size_t first,
                                size_t last, bool compiled, double last_start, double end,
                                hepcl_error *err)
{
    size_choice winner = search->best, choice;
    double most_gain = 0;
    const hepcl_launch_size *declared = NULL;
    for (size_t size = first;
         size < last && (declared = launch_size_at(search->work.algorithm, size)); size++)
        for (size_t candidate = 0; declared->is_compiled == compiled && candidate < MOST_CANDIDATES;
             candidate++) {
            trial_stage *stage = &search->changes[size][candidate];
            if (!changed_choice(run, search, size, candidate, &choice) || *stage != BUILT ||
                seconds_now() > last_start)
                continue;
            const worker_request request = comparison(run, search, &search->best, &choice);
            worker_reply reply;
            HEPCL_TRY(try_choice(run, search, &request, end, stage, &reply, err));
            search->timed_count += *stage == TIMED;
            if (reply.speed.is_faster && reply.speed.gain > most_gain)
                winner = choice, most_gain = reply.speed.gain;
        }
    if (most_gain > 0) adopt_choice(search, &winner);
    return HEPCL_OK;
}

hepcl_status climb(tuning_run *run, algorithm_search *search, double last_start, double end,
                   hepcl_error *err)
{
    if (search->built_in_stage != TIMED) return HEPCL_OK;
    if (search->start_stage == BUILT) HEPCL_TRY(check_start(run, search, end, err));
    if (search->start_stage < TIMED) return HEPCL_OK;
    /* The programs were all built as changes of one choice, so only one of them can be adopted. */
    HEPCL_TRY(try_changes(run, search, 0, MOST_LAUNCH_SIZES, true, last_start, end, err));
    for (size_t size = 0; launch_size_at(search->work.algorithm, size); size++)
        HEPCL_TRY(try_changes(run, search, size, size + 1, false, last_start, end, err));
    return HEPCL_OK;
}

/* Among many comparisons some gain by chance, and a new one does not repeat that. */
hepcl_status confirm_best(tuning_run *run, algorithm_search *search, double until, double end,
                          hepcl_error *err)
{
    if (search->built_in_stage != TIMED || search->start_stage < TIMED) return HEPCL_OK;
    if (is_same_choice(&search->best, &search->built_in)) {
        search->chosen = search->built_in;
        return HEPCL_OK;
    }
    worker_request request = comparison(run, search, &search->built_in, &search->best);
    request.until = until;
    worker_reply reply;
    trial_stage stage = BUILT;
    HEPCL_TRY(try_choice(run, search, &request, end, &stage, &reply, err));
    search->best_speed = reply.speed;
    if (reply.speed.is_faster) search->chosen = search->best;
    else if (reply.speed.is_settled || stage == PASSED_OVER) search->chosen = search->built_in;
    return HEPCL_OK;
}
