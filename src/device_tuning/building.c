/* Builds the candidates' programs ahead, a process for each core. They reach the worker that times
   them through the cache on disk, and nothing is timed meanwhile. */
#include "device_tuning/tuning_run.h"

#include "base/clock.h"
#include "base/cores.h"

#include <unistd.h>

typedef struct wanted_build {
    algorithm_search *search;
    size_choice choice;
    trial_stage *stage;
} wanted_build;

/* A worker's compiler takes up to 1 GiB of the host, and its context and event as much of a GPU.
   They may have half of each. */
static size_t builder_count(const tuning_run *run)
{
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    if (run->device.is_gpu && run->device.memory_bytes < memory) memory = run->device.memory_bytes;
    const uint64_t affordable = memory >> 31;
    return allowed_cores(affordable < 1              ? 1
                         : affordable < MOST_WORKERS ? (uint32_t)affordable
                                                     : MOST_WORKERS);
}

static bool waits_for_build(trial_stage stage)
{
    return stage == UNBUILT || stage == CUT_ONCE;
}

/* The places are the built-in choice, the start, and then each size's first candidate, each size's
   second, and so on. Returns false if there is nothing to build at this one. */
enum { PLACES = 2 + MOST_LAUNCH_SIZES * MOST_CANDIDATES };

static bool build_at(const tuning_run *run, algorithm_search *search, size_t place,
                     wanted_build *out)
{
    if (!search->is_wanted || search->built_in_stage == PASSED_OVER ||
        search->built_in_stage == CUT_TWICE)
        return false;
    if (place < 2) {
        *out = place ? (wanted_build){search, search->start, &search->start_stage}
                     : (wanted_build){search, search->built_in, &search->built_in_stage};
        return waits_for_build(*out->stage);
    }
    const size_t size = (place - 2) % MOST_LAUNCH_SIZES,
                 candidate = (place - 2) / MOST_LAUNCH_SIZES;
    for (size_t before = 0; before <= size; before++)
        if (!launch_size_at(search->work.algorithm, before)) return false;
    *out = (wanted_build){.search = search, .stage = &search->changes[size][candidate]};
    return waits_for_build(*out->stage) &&
           changed_choice(run, search, size, candidate, &out->choice);
}

/* The algorithms take turns, so that each gets some candidates if the time runs out. */
static bool next_build(tuning_run *run, size_t *turn, wanted_build *out)
{
    wanted_build found;
    for (; *turn < PLACES * run->count; ++*turn)
        if (build_at(run, &run->searches[*turn % run->count], *turn / run->count, &found)) {
            *out = found;
            ++*turn;
            return true;
        }
    return false;
}

hepcl_status build_choices(tuning_run *run, double last_start, double end, hepcl_error *err)
{
    const size_t builders = builder_count(run);
    wanted_build builds[MOST_WORKERS] = {0}; /* that of an idle worker has no stage */
    size_t turn = 0, busy = 0;
    do {
        for (size_t i = 0; i < builders && seconds_now() < last_start; i++) {
            if (builds[i].stage || !next_build(run, &turn, &builds[i])) continue;
            const worker_request request = {
                .kind = BUILD, .work = &builds[i].search->work, .candidate = builds[i].choice};
            HEPCL_TRY(worker_send(&run->workers[i], &run->setup, &request, err));
            busy++;
        }
        if (!busy) break;
        /* A failure here may come from the other builders, as on a GPU that serves one process at a
           time. So it is left for the worker that times to meet again. */
        worker_reply reply;
        const worker_process *done = worker_receive(run->workers, builders, &reply);
        if (done) {
            *builds[done - run->workers].stage = BUILT;
            builds[done - run->workers].stage = NULL;
            busy--;
        }
        HEPCL_TRY(tell_progress(run, err));
    } while (seconds_now() < end);
    for (size_t i = 0; i < builders; i++) {
        if (builds[i].stage) *builds[i].stage = *builds[i].stage == UNBUILT ? CUT_ONCE : CUT_TWICE;
        if (i || run->workers[i].is_busy) worker_stop(&run->workers[i]);
    }
    return HEPCL_OK;
}
