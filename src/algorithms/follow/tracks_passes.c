/* Lists the passes of the chain "tracks", and derives their keys from the layers and the field. */
#include "algorithms/follow/tracks_passes.h"

#include "algorithms/follow/records.h"
#include "base/checks.h"
#include "base/types.h"
#include "model/payloads.h"

#include <stdlib.h>

size_t plan_passes(hepcl_passes passes, bool has_graph_tables, pass_plan plans[MOST_PASSES])
{
    /* The early passes take only sure tracks, so that no false one uses up the hits of a softer
       one. Where the triplet seeder stands in for GBTS, it gives few seeds. */
    const pass_plan all[MOST_PASSES] = {
        {has_graph_tables, false, 0.9, .seeds_a_middle = 1, .least_score = 25},
        {has_graph_tables, false, 0.4, 0.015, 0.025, .work_factor = 2, .seeds_a_middle = 1,
         .least_score = 25},
        {has_graph_tables, false, 0.2, 0.03, 0.05, 0.002, .work_factor = 4, .seeds_a_middle = 1,
         .least_score = 25},
        {.seeds_a_middle = 4, .least_score = 10},
        {.seeds_a_middle = 4, .least_score = 15, .is_displaced = true}};
    for (size_t i = 0; i < MOST_PASSES; i++) plans[i] = all[i];
    if (passes != HEPCL_PASSES_FAST) return MOST_PASSES - (passes != HEPCL_PASSES_DISPLACED);
    /* The triplet seeder finds the stiff tracks that GBTS has missed. */
    plans[1] = all[0];
    plans[1].uses_graph = false;
    return 1 + has_graph_tables;
}

/* In a function with `settings` and `err`. */
#define GET(key) hepcl_settings_get(settings, key)
#define DERIVE(key, value)                     \
    if (!hepcl_settings_is_set(settings, key)) \
    HEPCL_TRY(hepcl_settings_set(settings, key, value, err))

hepcl_status derive_follower_keys(const pass_plan *plan, hepcl_payload *const *tables,
                                  hepcl_settings *settings, hepcl_error *err)
{
    enum { BARRELS_FOR_A_HIGH_SCORE = 7, HIGH_SCORE = 25, LOW_SCORE = 10 };
    size_t barrels = 0;
    for (size_t row = 0; row < payload_rows(tables[TRACK_LAYERS]); row++) {
        const track_layer layer = track_layer_at(tables[TRACK_LAYERS], row);
        barrels += !layer.is_disc && !layer.is_passive;
    }
    const bool is_too_high = plan->least_score >= HIGH_SCORE && barrels < BARRELS_FOR_A_HIGH_SCORE;
    DERIVE("minScore", is_too_high ? LOW_SCORE : plan->least_score);
    DERIVE("displaced", plan->is_displaced);
    return HEPCL_OK;
}

/* Bz in tesla at the origin. A map is interpolated as the kernels do it. */
static double central_field(const hepcl_payload *map, const hepcl_settings *settings)
{
    if (!map) return GET("bFieldInZ");
    const field_grid grid = field_grid_of(map);
    const float *places[] = {VALUES_OF(float, map, "r"), VALUES_OF(float, map, "z")},
                *fields = VALUES_OF(float, map, "bz");
    double origin[] = {hypot(GET("fieldCentreX"), GET("fieldCentreY")), 0}, field = 0;
    for (size_t axis = 0; axis < 2; axis++)
        origin[axis] = fmin(fmax(origin[axis], grid.start[axis]),
                            grid.start[axis] + grid.step[axis] * (double)(grid.points[axis] - 1));
    for (size_t row = 0; row < payload_rows(map); row++) {
        double weight = 1;
        for (size_t axis = 0; axis < 2; axis++)
            weight *= fmax(0, 1 - fabs(places[axis][row] - origin[axis]) / grid.step[axis]);
        field += weight * fields[row];
    }
    return field;
}

static hepcl_status derive_graph_keys(const pass_plan *plan, double z_range,
                                      hepcl_settings *settings, hepcl_error *err)
{
    DERIVE("minPt", plan->least_pt);
    /* This is the curvature at two thirds of minPt. */
    DERIVE("maxCurvature", 0.00045 * fabs(GET("bFieldInZ")) / GET("minPt"));
    DERIVE("zMin", -z_range);
    DERIVE("zMax", z_range);
    DERIVE("binZ0Max", 1.1 * z_range);
    DERIVE("maxZ0", 1.1 * z_range);
    if (plan->tau_ratio != 0) DERIVE("tauRatioCut", plan->tau_ratio);
    if (plan->work_factor != 0) DERIVE("maxWorkFactor", plan->work_factor);
    if (plan->most_dphi != 0) DERIVE("cutDPhiMax", plan->most_dphi);
    if (plan->most_dcurvature != 0) DERIVE("cutDCurvMax", plan->most_dcurvature);
    return HEPCL_OK;
}

/* What the triplet seeder needs to know of the seeding layers. */
typedef struct seeding_region {
    size_t layer_count, barrel_count;
    double ids[MOST_TRACK_LAYERS][2], errors[2 * MOST_TRACK_LAYERS];
    track_layer barrels[MOST_TRACK_LAYERS]; /* from the inside out */
    double outer_r, outer_z, most_material;
} seeding_region;

static int by_radius(const void *first, const void *second)
{
    const track_layer *a = first, *b = second;
    if (a->place != b->place) return a->place < b->place ? -1 : 1;
    return (a->half_depth > b->half_depth) - (a->half_depth < b->half_depth);
}

static void survey_seeding_layers(const hepcl_payload *layers, seeding_region *region)
{
    for (size_t row = 0; row < payload_rows(layers); row++) {
        const track_layer layer = track_layer_at(layers, row);
        if (!layer.is_seeding) continue;
        const size_t place = region->layer_count++;
        region->ids[place][0] = layer.volume, region->ids[place][1] = layer.layer;
        region->errors[2 * place] = layer.sigma_u, region->errors[2 * place + 1] = layer.sigma_v;
        const double across = fabsf(layer.place) + layer.half_depth,
                     along = fmaxf(fabsf(layer.least), fabsf(layer.most));
        region->outer_r = fmax(region->outer_r, layer.is_disc ? along : across);
        region->outer_z = fmax(region->outer_z, layer.is_disc ? across : along);
        if (layer.is_disc) continue;
        region->barrels[region->barrel_count++] = layer;
        region->most_material = fmax(region->most_material, layer.x_slant + layer.x_flat);
    }
    qsort(region->barrels, region->barrel_count, sizeof *region->barrels, by_radius);
    qsort(region->errors, 2 * region->layer_count, sizeof *region->errors, compare_doubles);
}

static hepcl_status derive_triplet_radii(const seeding_region *region, hepcl_settings *settings,
                                         hepcl_error *err)
{
    const track_layer *inner = region->barrels, *outer = inner + region->barrel_count - 1;
    /* A doublet may skip one barrel. */
    double longest = 0;
    for (const track_layer *barrel = inner; barrel + 2 <= outer; barrel++)
        longest = fmax(longest, barrel[2].place - barrel->place);
    DERIVE("rMinMiddle", inner->place + inner->half_depth + 0.5);
    DERIVE("rMaxMiddle", outer->place - outer->half_depth - 0.5);
    DERIVE("deltaRMin", fmax(1, 2 * inner->half_depth));
    DERIVE("deltaRMax", 1.1 * longest);
    DERIVE("rMax", fmax(region->outer_r + 1, GET("deltaRMax") + 2 * GET("impactMax")));
    return HEPCL_OK;
}

static hepcl_status derive_triplet_cuts(const pass_plan *plan, const seeding_region *region,
                                        double z_range, hepcl_settings *settings, hepcl_error *err)
{
    const double field = fabs(GET("bFieldInZ")), reach = plan->is_displaced ? 2 * z_range : z_range;
    const double wanted_pt = plan->least_pt != 0 ? plan->least_pt : fmin(0.15, 0.2 * field);
    /* A softer track would turn back before the outermost seeding layer. */
    DERIVE("minPt", fmax(wanted_pt, 0.00017 * field * region->outer_r));
    DERIVE("impactMax", plan->is_displaced ? region->outer_r / 5 : 2);
    DERIVE("maxSeedsPerSpM", plan->seeds_a_middle);
    DERIVE("zMin", -region->outer_z - 1);
    DERIVE("zMax", region->outer_z + 1);
    DERIVE("collisionRegionMin", -reach);
    DERIVE("collisionRegionMax", reach);
    DERIVE("cotThetaMax", 30);
    DERIVE("sigmaScattering", 3);
    /* The seeder takes the logarithm of the material, so there must be some. */
    DERIVE("radLengthPerSeed", fmax(region->most_material, 1e-6));
    const double *middle = region->errors + region->layer_count, error = (middle[-1] + *middle) / 2;
    DERIVE("defaultVarR", 2 * error * error);
    DERIVE("defaultVarZ", 2 * error * error);
    if (hepcl_settings_is_set(settings, "seedingLayers")) return HEPCL_OK;
    return hepcl_settings_set_list(settings, "seedingLayers", (const double *)region->ids,
                                   2 * region->layer_count, err);
}

static hepcl_status derive_triplet_keys(const pass_plan *plan, const hepcl_payload *layers,
                                        double z_range, hepcl_settings *settings, hepcl_error *err)
{
    seeding_region *region = calloc(1, sizeof *region);
    if (!region) return FAIL_HOST_MEMORY(err);
    survey_seeding_layers(layers, region);
    region->outer_r += hypot(GET("beamPosX"), GET("beamPosY"));
    const char *origin = hepcl_payload_origin(layers);
    hepcl_status status =
        region->barrel_count >= 3
            ? derive_triplet_cuts(plan, region, z_range, settings, err)
            : HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                         "%s: at least 3 barrels must have seeding set, and there are %zu",
                         origin ? origin : follow_records[TRACK_LAYERS].name, region->barrel_count);
    if (status == HEPCL_OK) status = derive_triplet_radii(region, settings, err);
    free(region);
    return status;
}

hepcl_status derive_seeder_keys(const pass_plan *plan, hepcl_payload *const *tables,
                                const hepcl_settings *follower, double z_range,
                                hepcl_settings *settings, hepcl_error *err)
{
    DERIVE("bFieldInZ", central_field(tables[FIELD_MAP], follower));
    DERIVE("beamPosX", hepcl_settings_get(follower, "beamPosX"));
    DERIVE("beamPosY", hepcl_settings_get(follower, "beamPosY"));
    if (fabs(GET("bFieldInZ")) < 1e-6)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                          "the field along z is %g T at the origin, and may not be 0",
                          GET("bFieldInZ"));
    return plan->uses_graph
               ? derive_graph_keys(plan, z_range, settings, err)
               : derive_triplet_keys(plan, tables[TRACK_LAYERS], z_range, settings, err);
}
