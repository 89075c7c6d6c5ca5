/* Warns where a run's tracks contradict the beam spot, or next to none of them takes part. */
#include "model/review.h"
#include "algorithms/vertices/finder.h"
#include "base/words.h"

#include <inttypes.h>

#define ADVICE "; measure the beam spot of each run with hepcl train-beamspot"

/* A run is tested only once, so it needs less certainty than each of its events does. */
enum { RUN_SIGMAS = 4, ENOUGH_TRACKS = 20 };

/* Returns whether it has warned. */
static bool review_beam(const hepcl_review *review)
{
    static const char *const keys[] = {"beamPosX", "beamPosY"};
    for (size_t axis = 0; axis < HEPCL_LENGTH(keys); axis++) {
        const uint64_t *votes = review->counters + COUNT_VOTES + axis * VOTES_AN_AXIS;
        const bool is_above = votes[VOTES_ABOVE] > votes[VOTES_BELOW];
        const uint64_t side = votes[is_above ? VOTES_ABOVE : VOTES_BELOW];
        if (!is_clear_majority(side, votes[VOTES_CAST], RUN_SIGMAS)) continue;
        REVIEW_DOUBT(review,
                     "the tracks contradict the beam spot, so vertices are lost: %" PRIu64
                     " of %" PRIu64 " put the beam well %s %s" ADVICE,
                     side, votes[VOTES_CAST], is_above ? "above" : "below", keys[axis]);
        return true;
    }
    const uint64_t events = review->counters[COUNT_EVENTS_OFF_BEAM];
    if (events)
        REVIEW_DOUBT(review,
                     "the tracks of %" PRIu64 " event%s contradict the beam spot, so vertices are "
                     "lost" ADVICE,
                     events, plural(events));
    return events;
}

void vertices_review_results(const hepcl_review *review)
{
    const uint64_t *counts = review->counters, tracks = review->input_rows;
    if (review_beam(review) || tracks < ENOUGH_TRACKS) return;
    if (20 * counts[COUNT_OUT_OF_RANGE] > tracks)
        REVIEW_DOUBT(review,
                     "%" PRIu64 " of %" PRIu64 " tracks take no part, since they meet the beam "
                     "beyond zRange = %g mm from beamPosZ",
                     counts[COUNT_OUT_OF_RANGE], tracks,
                     hepcl_settings_get(review->settings, "zRange"));
    else if (2 * counts[COUNT_OFF_BEAM] > tracks)
        REVIEW_DOUBT(review,
                     "%" PRIu64 " of %" PRIu64 " tracks miss the beam spot by more than chi2Max, "
                     "so it or their errors may be wrong" ADVICE,
                     counts[COUNT_OFF_BEAM], tracks);
    else if (2 * counts[COUNT_IMPRECISE] > tracks)
        REVIEW_DOUBT(review,
                     "%" PRIu64 " of %" PRIu64 " tracks take no part, since their error in z is "
                     "above errorMax; mind that lengths must be in mm",
                     counts[COUNT_IMPRECISE], tracks);
    else if (counts[COUNT_USED] && !counts[COUNT_SEEDS])
        REVIEW_REMARK(review, "no vertex: no track has an error in z below seedErrorMax");
}
