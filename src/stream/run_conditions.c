/* The intervals in which no step of a chain gets other conditions, and which of them an event is
 * in.
 */
#include "stream/run_conditions.h"

#include "base/array.h"
#include "base/intervals.h"
#include "stream/steps.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Moves *start on to the next key at which the conditions of any step change. */
static bool next_change(const hepcl_chain *chain, uint64_t *start)
{
    const uint64_t from = *start;
    const hepcl_step *step = NULL;
    for (size_t i = 0; (step = hepcl_chain_step(chain, i)); i++) {
        uint64_t next = from;
        if (start_after(step->conditions, algorithm_of(step), &next) &&
            (*start == from || next < *start))
            *start = next;
    }
    return *start != from;
}

hepcl_status run_conditions_open(const hepcl_chain *chain, run_conditions *out, hepcl_error *err)
{
    *out = (run_conditions){.chain = chain};
    uint64_t start = 0;
    const hepcl_step *step = NULL;
    for (size_t i = 0; (step = hepcl_chain_step(chain, i)); i++) {
        uint64_t first = 0;
        out->has_records |= first_start_of(step->conditions, algorithm_of(step), &first);
        if (first > start) start = first;
    }
    size_t capacity = 0;
    do {
        HEPCL_TRY(ARRAY_RESERVE(out->starts, capacity, out->count + 1, err));
        out->starts[out->count++] = start;
        out->has_start_within_run |= (uint32_t)start != 0;
    } while (next_change(chain, &start));
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): the loop has added a start */
    out->is_used = calloc(out->count, sizeof *out->is_used);
    return out->is_used ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

void run_conditions_close(run_conditions *conditions)
{
    free(conditions->starts);
    free(conditions->is_used);
}

void run_conditions_restart(run_conditions *conditions)
{
    memset(conditions->is_used, 0, conditions->count * sizeof *conditions->is_used);
    conditions->has_warned = conditions->has_latest = false;
}

hepcl_status run_conditions_identity(const run_conditions *conditions, uint64_t key,
                                     hepcl_identity *out, hepcl_error *err)
{
    hepcl_identity of_step[HEPCL_MAX_STEPS];
    const hepcl_step *step = NULL;
    size_t count = 0;
    for (; (step = hepcl_chain_step(conditions->chain, count)); count++)
        HEPCL_TRY(hepcl_conditions_identity(step->conditions, key, algorithm_of(step),
                                            &of_step[count], err));
    const XXH128_hash_t hash = XXH3_128bits(of_step, count * sizeof *of_step);
    *out = (hepcl_identity){hash.high64, hash.low64};
    return HEPCL_OK;
}

/* The place of the last start that is not after the key. */
static size_t interval_of(const run_conditions *conditions, uint64_t key)
{
    size_t low = 0, high = conditions->count;
    while (low + 1 < high) {
        const size_t middle = (low + high) / 2;
        if (conditions->starts[middle] <= key) low = middle;
        else high = middle;
    }
    return low;
}

/* Warns once if the event lacks a run or block that would decide its interval. */
static void doubt_missing_ids(run_conditions *conditions, const char *file,
                              const hepcl_event_id *event, run_listener *listener)
{
    const bool matters = event->has_run ? !event->has_lumi && conditions->has_start_within_run
                                        : conditions->starts[conditions->count - 1] != 0;
    if (!matters || conditions->has_warned) return;
    listener_tell(listener, WARNING_DOUBT, "%s has no column %s", file ? file : "the input",
                  event->has_run ? "lumi, so its events count as of block 0"
                                 : "run, so its events count as of run 0");
    conditions->has_warned = true;
}

hepcl_status run_conditions_place(run_conditions *conditions, const char *file,
                                  const hepcl_event_id *event, run_listener *listener,
                                  conditions_place *out, hepcl_error *err)
{
    doubt_missing_ids(conditions, file, event, listener);
    const uint64_t key = hepcl_conditions_key(event->run, event->lumi),
                   first = conditions->starts[0];
    if (key < first)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "%s%sevent %" PRIu64 " is of run %" PRIu32 ", block %" PRIu32
                          ", and the conditions start at run %" PRIu64 ", block %" PRIu32,
                          file ? file : "", file ? ": " : "", event->number, event->run,
                          event->lumi, first >> 32, (uint32_t)first);
    if (!conditions->has_latest || conditions->latest.key != key) {
        conditions_place place = {.key = key, .interval = interval_of(conditions, key)};
        HEPCL_TRY(run_conditions_identity(conditions, key, &place.identity, err));
        conditions->latest = place;
        conditions->has_latest = conditions->is_used[place.interval] = true;
    }
    *out = conditions->latest;
    return HEPCL_OK;
}
