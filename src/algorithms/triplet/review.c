/* Tells the user why a run of the triplet seeder gave next to no seeds. */
#include "model/review.h"

#include "algorithms/triplet/seeder.h"

static const seeding_stage stages[] = {
    {COUNT_POINTS, "no hit is inside the grid (rMax, zMin, zMax, phiMin, phiMax, seedingLayers)"},
    {COUNT_MIDDLES, "no hit has partners both inside and outside it (deltaRMin, deltaRMax)"},
    {COUNT_TOPS, "no pair of a middle and an outer hit passes (minPt, deltaRMax, cotThetaMax, "
                 "collisionRegionMin and Max, any cut on time or vertices)"},
    {COUNT_BOTTOMS, "no pair of a middle and an inner hit passes (minPt, deltaRMax, cotThetaMax, "
                    "collisionRegionMin and Max, any cut on time or vertices)"},
    {COUNT_CANDIDATES, "no three hits lie on a helix that passes (minPt, bFieldInZ, impactMax, "
                       "sigmaScattering, any cut on time)"},
    {COUNT_SEEDS, "the filter keeps no candidate (seedConfirmation)"}};

typedef struct radius_range {
    double least, most;
    const char *keys; /* those that set it */
} radius_range;

/* The radii that a middle may have in any z bin. */
static radius_range range_of_middles(const hepcl_settings *settings)
{
    if (hepcl_settings_get(settings, "useVariableMiddleSPRange") != 0)
        return (radius_range){0, INFINITY, ""};
    size_t count = 0;
    const double *pairs = hepcl_settings_get_list(settings, "rRangeMiddleSP", &count);
    if (!count)
        return (radius_range){hepcl_settings_get(settings, "rMinMiddle"),
                              hepcl_settings_get(settings, "rMaxMiddle"),
                              "rMinMiddle and rMaxMiddle"};
    radius_range range = {INFINITY, 0, "rRangeMiddleSP"};
    for (size_t i = 0; i < count; i += 2) {
        if (pairs[i] >= pairs[i + 1]) continue;
        range.least = fmin(range.least, pairs[i]);
        range.most = fmax(range.most, pairs[i + 1]);
    }
    return range;
}

static void review_hits(const hepcl_review *review)
{
    const radius_range middles = range_of_middles(review->settings);
    bool has_middle = review->counters[COUNT_MIDDLES];
    hit_survey survey = survey_start(review);
    while (survey_next(&survey))
        has_middle |= survey.r >= middles.least && survey.r <= middles.most;
    /* If no hit has a finite position, the job's log has said so already. */
    if (!survey.hits) return;

    if (!review->counters[COUNT_POINTS])
        REVIEW_DOUBT(review,
                     "no seed: %s; the hits have z from %.4g to %.4g and radii from %.4g to %.4g%s",
                     stages[0].why_it_is_empty, survey.least_z, survey.most_z, survey.least_r,
                     survey.most_r, unit_hint(&survey));
    else if (!has_middle)
        REVIEW_DOUBT(review,
                     "no seed: no hit has the radius of a middle, which is %g to %g mm by %s; the "
                     "hits have radii from %.3g to %.3g%s",
                     middles.least, middles.most, middles.keys, survey.least_r, survey.most_r,
                     unit_hint(&survey));
    else remark_on_empty_stage(review, stages, HEPCL_LENGTH(stages), &survey);
}

void triplet_review_results(const hepcl_review *review)
{
    if (!has_too_few_seeds(review)) return;
    if (review->event) review_hits(review);
    else remark_on_empty_stage(review, stages, HEPCL_LENGTH(stages), NULL);
}
