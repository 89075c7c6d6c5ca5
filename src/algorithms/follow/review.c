/* Warns of conditions that have no effect, and of hits or tracks that disagree with the tables, as
   they do in a wrong field or unit. Later passes see only the leftovers, so only pass 1 speaks. */
#include "algorithms/follow/follower.h"

#include "model/payloads.h"
#include "model/review.h"

#include <inttypes.h>

/* Fewer tracks or seeds than this can look odd by chance. */
enum { ENOUGH_TO_JUDGE = 20 };

static bool is_first_pass(const hepcl_review *review)
{
    return hepcl_settings_get(review->settings, "pass") == 1;
}

/* A trained folder gives bFieldInZ beside its map, for the seeders. Only a value that differs from
   that one shows that the user wants a uniform field. */
static bool asks_for_uniform_field(const hepcl_review *review)
{
    const hepcl_payload *record = review->payloads[FIELD_KEYS];
    if (!payload_rows(record)) return hepcl_settings_is_set(review->settings, "bFieldInZ");
    return hepcl_settings_get(review->settings, "bFieldInZ") !=
           *VALUES_OF(double, record, "bFieldInZ");
}

void follow_review_conditions(const hepcl_review *review)
{
    if (is_first_pass(review) && payload_rows(review->payloads[FIELD_MAP]) &&
        asks_for_uniform_field(review))
        REVIEW_DOUBT(review, "bFieldInZ has no effect, since the conditions have a field map");
}

/* Returns whether it has warned that the hits do not match the layers. */
static bool review_hits(const hepcl_review *review)
{
    const uint64_t *counts = review->counters;
    if (review->input_rows && !counts[COUNT_HITS]) {
        REVIEW_DOUBT(review, "no hit has the volume_id and layer_id of a layer in trackLayers");
        return true;
    }
    if (10 * counts[COUNT_OFF_LAYER] > counts[COUNT_HITS]) {
        hit_survey survey = review->event ? survey_start(review) : (hit_survey){0};
        while (survey_next(&survey)) continue;
        REVIEW_DOUBT(review,
                     "%" PRIu64 " of %" PRIu64 " hits lie far from their layers in trackLayers%s",
                     counts[COUNT_OFF_LAYER], counts[COUNT_HITS],
                     survey.hits && *unit_hint(&survey) ? unit_hint(&survey)
                                                        : ", which may be of another detector");
        return true;
    }
    if (100 * (review->input_rows - counts[COUNT_HITS]) > review->input_rows)
        REVIEW_REMARK(review,
                      "%" PRIu64 " of %" PRIu64 " hits take no part, since trackLayers lacks their "
                      "layers or their values are bad",
                      review->input_rows - counts[COUNT_HITS], review->input_rows);
    if (counts[COUNT_UNKNOWN_MODULES])
        REVIEW_DOUBT(review,
                     "%" PRIu64 " of %" PRIu64 " hits have no module_id that the record modules "
                     "lists, so their axes are taken to be those of their layers",
                     counts[COUNT_UNKNOWN_MODULES], counts[COUNT_HITS]);
    return false;
}

static void review_seeds(const hepcl_review *review)
{
    const uint64_t *counts = review->counters;
    const uint64_t failed = counts[COUNT_NO_HELIX] + counts[COUNT_UNREACHED] +
                            counts[COUNT_MISFITS] + counts[COUNT_UNSOUND];
    if (counts[COUNT_UNUSABLE])
        REVIEW_DOUBT(review,
                     "%" PRIu64 " of %" PRIu64 " seeds are left out, since a seed needs %d to %d "
                     "different hits of its event, all on layers of trackLayers%s",
                     counts[COUNT_UNUSABLE], counts[COUNT_SEEDS], LEAST_SEED_HITS, MOST_TRACK_HITS,
                     hepcl_settings_get(review->settings, "fitOnly") != 0 ? ", and at most 4 on one"
                                                                          : "");
    if (failed && hepcl_settings_get(review->settings, "fitOnly") != 0)
        REVIEW_REMARK(review,
                      "%" PRIu64 " of %" PRIu64 " seeds could not be fitted: %" PRIu64
                      " no_helix, %" PRIu64 " unreached, %" PRIu64 " misfits and %" PRIu64
                      " unsound",
                      failed, counts[COUNT_SEEDS], counts[COUNT_NO_HELIX], counts[COUNT_UNREACHED],
                      counts[COUNT_MISFITS], counts[COUNT_UNSOUND]);
    else if (counts[COUNT_SEEDS] >= ENOUGH_TO_JUDGE && !counts[COUNT_TRACKS])
        REVIEW_DOUBT(review,
                     "none of %" PRIu64 " seeds became a track, so the field, the beam's position "
                     "or trackLayers may be wrong",
                     counts[COUNT_SEEDS]);
}

/* A field that is off by some factor misjudges all momenta, and so the scattering, by that factor.
 */
static void review_fits(const hepcl_review *review)
{
    const uint64_t *counts = review->counters;
    if (counts[COUNT_TRACKS] < ENOUGH_TO_JUDGE) return;
    const double freedom =
        (double)(2 * counts[COUNT_TRACK_HITS] - PARAMETERS * counts[COUNT_TRACKS]);
    const double ratio = (double)counts[COUNT_CHI2] / freedom;
    /* Right tables give about 1.03, half the field 0.73 and 1.5 times the field 1.46. The bounds
       widen by four standard deviations of the ratio. */
    const double margin = 1 + 4 * sqrt(2 / freedom);
    if (ratio > 1.3 * margin || ratio < 0.8 / margin)
        REVIEW_DOUBT(review,
                     "the tracks disagree with the tables: their chi2 is %.2f for each degree of "
                     "freedom, so the field may be too %s, or the errors and material too %s",
                     ratio, ratio > 1 ? "strong" : "weak", ratio > 1 ? "small" : "large");
}

void follow_review_results(const hepcl_review *review)
{
    if (!is_first_pass(review) || review_hits(review)) return;
    review_seeds(review);
    review_fits(review);
}
