/* Pairs tracks by their seeds, and compares their numbers in units of their errors. */
#include "support/tracks.h"

#include "base/types.h"
#include "support/fixture.h"

static const char *const parameters[PERIGEE_PARAMETERS] = {"d0", "z0", "phi", "theta", "qop"};

static double value_at(const hepcl_table *tracks, const char *name, size_t row)
{
    return (double)column_value(hepcl_table_find(tracks, name), row, 0);
}

static bool has_hits(const hepcl_table *tracks, size_t row, const hit_rows *wanted)
{
    bool same = value_at(tracks, "hits_count", row) == wanted->count;
    for (size_t i = 0; i < REFERENCE_TRACK_HITS; i++)
        same &= column_value(hepcl_table_find(tracks, "hits"), row, i) ==
                (i < wanted->count ? wanted->rows[i] : UINT32_MAX);
    return same;
}

static void expect_near(double got, double wanted, double margin, const char *name,
                        const char *label)
{
    if (!(fabs(got - wanted) <= margin))
        cr_assert_fail("%s: %s is %.9g, not %.9g within %g", label, name, got, wanted, margin);
}

static void expect_numbers(const hepcl_table *tracks, size_t row, const reference_track *wanted,
                           const char *label)
{
#define EXPECT(name, value, margin) \
    expect_near(value_at(tracks, name, row), value, margin, name, label)
    for (int i = 0; i < PERIGEE_PARAMETERS; i++) {
        const double sigma = sqrt(wanted->covariance[i][i]);
        const double apart = value_at(tracks, parameters[i], row) - wanted->parameters[i];
        const double turns = strcmp(parameters[i], "phi") ? 0 : round(apart / (2 * M_PI));
        EXPECT(parameters[i], wanted->parameters[i] + turns * 2 * M_PI, 0.02 * sigma);
        for (int k = 0; k <= i; k++) {
            char name[32];
            if (k == i) snprintf(name, sizeof name, "var_%s", parameters[i]);
            else snprintf(name, sizeof name, "cov_%s_%s", parameters[k], parameters[i]);
            EXPECT(name, wanted->covariance[i][k], 0.005 * sigma * sqrt(wanted->covariance[k][k]));
        }
    }
    EXPECT("chi2", wanted->chi2, 0.05 + 0.005 * wanted->chi2);
    EXPECT("score", wanted->score, 0.05);
    EXPECT("holes", (double)wanted->holes, 0);
    EXPECT("ndf", 2 * wanted->hits.count - 5, 0);
#undef EXPECT
}

void compare_tracks(const hepcl_table *tracks, const reference_track *wanted, size_t count,
                    track_tally *tally, const char *label)
{
    size_t same = 0;
    for (size_t row = 0; row < hepcl_table_rows(tracks); row++) {
        const size_t seed = (size_t)value_at(tracks, "seed", row);
        const reference_track *track = wanted;
        while (track < wanted + count && track->seed != seed) track++;
        if (track == wanted + count || !has_hits(tracks, row, &track->hits)) continue;
        char place[128];
        snprintf(place, sizeof place, "%s, seed %zu", label, seed);
        expect_numbers(tracks, row, track, place);
        same++;
        tally->holes += track->holes;
        if (track->hits.count > tally->most_hits) tally->most_hits = track->hits.count;
    }
    tally->same += same;
    tally->different += hepcl_table_rows(tracks) + count - 2 * same;
}
