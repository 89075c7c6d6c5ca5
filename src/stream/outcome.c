#include "stream/outcome.h"

#include "base/types.h"
#include "stream/review.h"

#include <hepcl/hepcl.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Sound settings give a seed for every few dozen hits, so one in a thousand is suspect. A survey of
 * the first hits tells as much as one of all. */
enum { SUSPECT_HITS_PER_SEED = 1000, MOST_SURVEYED_HITS = 200000 };

static uint64_t counter(const hepcl_algorithm *algorithm, run_yield yield, const char *name)
{
    for (size_t i = 0; i < algorithm->counter_count; i++)
        if (!strcmp(algorithm->counters[i], name)) return yield.counters[i];
    return 0;
}

bool review_is_due(const hepcl_algorithm *algorithm, run_yield yield)
{
    if (algorithm == hepcl_mahi()) return counter(algorithm, yield, "shifted_offsets");
    return SUSPECT_HITS_PER_SEED * yield.output_rows < yield.input_rows;
}

typedef struct radius_range {
    double least, most;
    const char *keys;
} radius_range;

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
    for (size_t i = 0; i < count; i += 2)
        if (pairs[i] < pairs[i + 1])
            range = (radius_range){fmin(range.least, pairs[i]), fmax(range.most, pairs[i + 1]),
                                   range.keys};
    return range;
}

static void survey_layer(hit_survey *survey, const hepcl_table *layers, double volume, double layer,
                         double r, double z)
{
    const uint32_t *volumes = hepcl_table_find(layers, "volume_id")->data,
                   *numbers = hepcl_table_find(layers, "layer_id")->data;
    size_t row = 0;
    bool has_volume = false;
    for (; row < hepcl_table_rows(layers); row++) {
        has_volume |= volumes[row] == volume;
        if (volumes[row] == volume && numbers[row] == layer) break;
    }
    survey->in_volumes += has_volume;
    if (row == hepcl_table_rows(layers)) return;
    survey->on_layers++;
    const double place = (double)column_value(hepcl_table_find(layers, "ref_coord"), row, 0);
    const bool is_endcap = column_value(hepcl_table_find(layers, "type"), row, 0) != 0;
    survey->far_from_layers += fabs((is_endcap ? z : r) - place) > 0.25 * fabs(place);
}

/* layers is null for the triplet seeder. */
static void survey_hits(hit_survey *survey, const hepcl_settings *settings,
                        const hepcl_table *layers, const hepcl_table *input)
{
    enum { X, Y, Z, VOLUME, LAYER };
    const hepcl_column *columns[] = {
        hepcl_table_find(input, "x"), hepcl_table_find(input, "y"), hepcl_table_find(input, "z"),
        hepcl_table_find(input, "volume_id"), hepcl_table_find(input, "layer_id")};
    const double beam_x = hepcl_settings_get(settings, "beamPosX"),
                 beam_y = hepcl_settings_get(settings, "beamPosY");
    const radius_range middles = layers ? (radius_range){0} : range_of_middles(settings);
    for (size_t row = 0; row < hepcl_table_rows(input) && survey->hits < MOST_SURVEYED_HITS;
         row++) {
#define VALUE(which) (double)column_value(columns[which], row, 0)
        const double r = hypot(VALUE(X) - beam_x, VALUE(Y) - beam_y), z = VALUE(Z);
        if (!isfinite(r + z)) continue;
        if (!survey->hits++)
            survey->least_r = survey->most_r = r, survey->least_z = survey->most_z = z;
        survey->least_r = fmin(survey->least_r, r), survey->most_r = fmax(survey->most_r, r);
        survey->least_z = fmin(survey->least_z, z), survey->most_z = fmax(survey->most_z, z);
        survey->middles += r >= middles.least && r <= middles.most;
        if (layers) survey_layer(survey, layers, VALUE(VOLUME), VALUE(LAYER), r, z);
#undef VALUE
    }
}

hepcl_status review_survey(hit_survey *survey, const run_setup *setup, uint64_t key,
                           const hepcl_table *input, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = hepcl_settings_algorithm(setup->given);
    if (algorithm == hepcl_mahi() || survey->hits >= MOST_SURVEYED_HITS) return HEPCL_OK;
    hepcl_settings *settings = NULL;
    hepcl_payload *layers = NULL;
    hepcl_status status = setup_settings_at(setup, key, &settings, err);
    if (status == HEPCL_OK && algorithm == hepcl_gbts())
        status = gbts_table_at(setup->conditions, key, settings, "layers", &layers, err);
    if (status == HEPCL_OK)
        survey_hits(survey, settings, layers ? hepcl_payload_table(layers) : NULL, input);
    hepcl_payload_release(layers);
    hepcl_settings_release(settings);
    return status;
}

/* Few trackers begin within 12 mm of the beam. */
static const char *unit_hint(const hit_survey *survey)
{
    if (survey->most_r < 2) return ", so the input may be in m and not in mm";
    if (survey->least_r < 12) return ", so the input may be in cm and not in mm";
    return survey->least_r > 5000 ? ", so the input may be in micrometres and not in mm" : "";
}

/* These two return true if the hits do not lie where the seeder looks. */

static bool doubt_triplet_hits(const hit_survey *survey, const hepcl_settings *settings,
                               run_yield yield, const review_listener *listener)
{
    const radius_range middles = range_of_middles(settings);
    if (!counter(hepcl_triplet(), yield, "points"))
        DOUBT(listener,
              "no seed: no hit is inside the grid (rMax, zMin, zMax, phiMin, phiMax); the hits "
              "have z from %.4g to %.4g "
              "and radii from %.4g to %.4g%s",
              survey->least_z, survey->most_z, survey->least_r, survey->most_r, unit_hint(survey));
    else if (!survey->middles && !counter(hepcl_triplet(), yield, "middles"))
        DOUBT(listener,
              "no seed: no hit has the radius of a middle, which is %g to %g mm by %s; the hits "
              "have radii from %.3g to %.3g%s",
              middles.least, middles.most, middles.keys, survey->least_r, survey->most_r,
              unit_hint(survey));
    else return false;
    return true;
}

static bool doubt_gbts_hits(const hit_survey *survey, const review_listener *listener)
{
    const bool lacks_layers = 10 * survey->on_layers < 9 * survey->in_volumes;
    const bool is_far = 2 * survey->far_from_layers > survey->on_layers;
    if (!survey->in_volumes)
        DOUBT(listener, "no seed: none of the hits is in a volume that the table of layers has");
    if (lacks_layers)
        DOUBT(listener,
              "%" PRIu64 " of %" PRIu64
              " hits have a layer_id that the table of layers lacks in their volume",
              survey->in_volumes - survey->on_layers, survey->in_volumes);
    if (is_far)
        DOUBT(listener,
              "%" PRIu64 " of %" PRIu64
              " hits lie far from their layers in the table; they have radii from %.3g to %.3g%s",
              survey->far_from_layers, survey->on_layers, survey->least_r, survey->most_r,
              unit_hint(survey));
    return !survey->in_volumes || lacks_layers || is_far;
}

typedef struct stage {
    const char *counter, *lack;
} stage;

static const stage triplet_stages[] = {
    {"middles", "no hit has partners both inside and outside it (deltaRMin, deltaRMax)"},
    {"top_doublets", "no pair of a middle and an outer hit passes (minPt, deltaRMax, cotThetaMax, "
                     "collisionRegionMin and Max)"},
    {"bottom_doublets",
     "no pair of a middle and an inner hit passes (minPt, deltaRMax, cotThetaMax, "
     "collisionRegionMin and Max)"},
    {"candidates",
     "no three hits lie on a helix that passes (minPt, bFieldInZ, impactMax, sigmaScattering)"},
    {"seeds", "the filter keeps no candidate (seedConfirmation)"}};

static const stage gbts_stages[] = {
    {"nodes", "no hit is on a layer that is in use"},
    {"edges",
     "no two hits on connected layers pass (the connections, minPt, maxCurvature, zMin and zMax)"},
    {"links", "no two edges continue each other (tauRatioCut, cutDPhiMax, cutDCurvMax)"},
    {"candidates",
     "no chain of edges is long enough and passes the filter (minLevel, sigmaX, sigmaY)"},
    {"seeds", "all candidates are dropped"}};

static void remark_on_empty_stage(const hit_survey *survey, const hepcl_algorithm *algorithm,
                                  run_yield yield, const review_listener *listener)
{
    const stage *first = algorithm == hepcl_gbts() ? gbts_stages : triplet_stages;
    while (strcmp(first->counter, "seeds") != 0 && counter(algorithm, yield, first->counter))
        first++;
    REMARK(listener, "no seed: %s, so the counter %s is 0%s", first->lack, first->counter,
           *unit_hint(survey) ? "; mind that lengths must be in mm" : "");
}

/* CMS expects a shift for the few digis with an early soi. So it is worth a warning only if it
 * meets all digis, or offsets that the user chose. */
static void doubt_shifted_offsets(const run_setup *setup, run_yield yield,
                                  const review_listener *listener)
{
    const hepcl_algorithm *mahi = hepcl_mahi();
    const uint64_t shifted = counter(mahi, yield, "shifted_offsets");
    const uint64_t good = counter(mahi, yield, "digis") - counter(mahi, yield, "corrupt") -
                          counter(mahi, yield, "masked");
    if (shifted >= good || setup_has_own_value(setup, "pulseOffsets"))
        DOUBT(listener,
              "pulseOffsets were shifted up for %s digis, since with their soi the first offset "
              "would peak before the "
              "window; amp0 is then that of a later offset",
              shifted >= good ? "all" : "some");
}

void review_outcome(const hit_survey *survey, const run_setup *setup, run_yield yield,
                    const review_listener *listener)
{
    const hepcl_algorithm *algorithm = hepcl_settings_algorithm(setup->given);
    if (!review_is_due(algorithm, yield)) return;
    if (algorithm == hepcl_mahi()) doubt_shifted_offsets(setup, yield, listener);
    /* Rows that were all left out have their own warnings. */
    if (!survey->hits) return;
    const bool is_explained = algorithm == hepcl_gbts()
                                  ? doubt_gbts_hits(survey, listener)
                                  : doubt_triplet_hits(survey, setup->given, yield, listener);
    if (!is_explained && !yield.output_rows)
        remark_on_empty_stage(survey, algorithm, yield, listener);
}
