/* Turns the triplet seeder's keys into the numbers that its kernels compare with. */
#include "algorithms/triplet/cuts.h"

#include <math.h>
#include <stdio.h>

/* Each work-item keeps the supporting tops of a candidate in private memory. */
enum { MAX_SUPPORTS = 1024 };

#define REAL(key) triplet_real(settings, key)
#define FLAG(key) (hepcl_settings_get(settings, key) != 0)

static uint32_t count_of(const hepcl_settings *settings, const char *key)
{
    return (uint32_t)fmin(hepcl_settings_get(settings, key), INT32_MAX);
}

static hepcl_status check_intervals(const hepcl_settings *settings, hepcl_error *err)
{
    static const char *const intervals[][2] = {{"deltaRMinBottom", "deltaRMaxBottom"},
                                               {"deltaRMinTop", "deltaRMaxTop"},
                                               {"deltaZMin", "deltaZMax"},
                                               {"collisionRegionMin", "collisionRegionMax"},
                                               {"zMin", "zMax"},
                                               {"rMinMiddle", "rMaxMiddle"}};
    size_t ranges = 0;
    hepcl_settings_get_list(settings, "rRangeMiddleSP", &ranges);
    const bool last_is_unused = ranges || FLAG("useVariableMiddleSPRange");
    for (size_t i = 0; i < HEPCL_LENGTH(intervals) - last_is_unused; i++) {
        const float low = REAL(intervals[i][0]), high = REAL(intervals[i][1]);
        if (low > high || low == INFINITY || high == -INFINITY)
            return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "nothing lies between %s %g and %s %g",
                              intervals[i][0], low, intervals[i][1], high);
    }
    if (fminf(REAL("deltaRMinBottom"), REAL("deltaRMinTop")) < 1e-6F)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                          "deltaRMin must be at least 1e-06 mm, or a point would pair with itself, "
                          "unless deltaRMinBottom and deltaRMinTop are both set");
    return HEPCL_OK;
}

static void set_index(const hepcl_settings *settings, const triplet_grid *grid, triplet_cuts *cuts)
{
    cuts->phi_bins = grid->phi_bins;
    cuts->z_bins = grid->z_bins;
    cuts->middle_z_bins = grid->middle_z_bins;
    const uint32_t searched = 2 * count_of(settings, "numPhiNeighbors") + 1;
    cuts->neighbourhoods = searched < grid->phi_bins ? grid->phi_bins : 1;
    cuts->copies = searched < grid->phi_bins ? searched : 1;
    cuts->phi_bins_per_rad = (float)grid->phi_bins / fmaxf(REAL("phiMax") - REAL("phiMin"), 1e-6F);
    cuts->r_max = REAL("rMax");
    cuts->inverse_r_max = 1 / cuts->r_max;
    cuts->slices_per_mm = SLICES / cuts->r_max;
    cuts->slice_mm = cuts->r_max / SLICES;

    const float luminous = fmaxf(fabsf(cuts->collision_min), fabsf(cuts->collision_max));
    const float dense = fminf(luminous, 2 * cuts->r_max) + cuts->r_max;
    const float low = grid->z_edges[0], high = grid->z_edges[grid->z_bins];
    cuts->z_dense = dense;
    cuts->z_stretched_low = low + 2 * fminf(fmaxf(low, -dense), dense);
    const float stretched_high = high + 2 * fminf(fmaxf(high, -dense), dense);
    cuts->z_stretched_scale = 1 / fmaxf(stretched_high - cuts->z_stretched_low, 1e-6F);

    size_t ranges = 0, edges = 0;
    hepcl_settings_get_list(settings, "rRangeMiddleSP", &ranges);
    hepcl_settings_get_list(settings, "zBinEdges", &edges);
    cuts->middles_from_event = FLAG("useVariableMiddleSPRange");
    cuts->middles_by_z_bin = !cuts->middles_from_event && ranges && edges;
    cuts->middle_margin_low = REAL("deltaRMiddleMinSPRange");
    cuts->middle_margin_high = REAL("deltaRMiddleMaxSPRange");
}

static void set_momentum_cuts(const hepcl_settings *settings, triplet_cuts *cuts)
{
    const float pt = REAL("minPt"), sigma = REAL("sigmaScattering");
    const double thickness = sqrt((double)REAL("radLengthPerSeed"));
    const float highland = (float)(0.0136 * thickness * (1 + 0.076 * log(thickness)));
    const float diameter = pt * 2 / cuts->field;
    const float angle = highland / pt, angle_per_curvature = highland / cuts->field;
    cuts->diameter2 = diameter * diameter * REAL("helixCutTolerance");
    cuts->inverse_diameter = cuts->diameter2 > 0 ? 1 / sqrtf(cuts->diameter2) : INFINITY;
    cuts->scattering = angle * angle * (sigma * sigma);
    cuts->scattering_per_curvature =
        angle_per_curvature * angle_per_curvature * (2 * sigma * (2 * sigma));
}

static confirmation_region region_of(const hepcl_settings *settings, const char *side)
{
    static const char *const members[] = {"rMaxSeedConf",       "nTopForSmallR",
                                          "nTopForLargeR",      "seedConfMinBottomRadius",
                                          "seedConfMaxZOrigin", "minImpactSeedConf"};
    char keys[HEPCL_LENGTH(members)][64];
    for (size_t i = 0; i < HEPCL_LENGTH(members); i++)
        snprintf(keys[i], sizeof keys[i], "%sSeedConfirmationRange.%s", side, members[i]);
    return (confirmation_region){REAL(keys[0]),
                                 count_of(settings, keys[1]),
                                 count_of(settings, keys[2]),
                                 REAL(keys[3]),
                                 REAL(keys[4]),
                                 REAL(keys[5])};
}

/* Supporting tops lie apart, so the geometry bounds their number whatever the key says. */
static hepcl_status set_support_limit(const hepcl_settings *settings, triplet_cuts *cuts,
                                      hepcl_error *err)
{
    const double span = fmin((double)cuts->r_max, cuts->top_dr_max) *
                        (cuts->separate_in_rz ? 1 + (double)cuts->cot_max : 1);
    double limit = fmax(hepcl_settings_get(settings, "compatSeedLimit"), 1);
    if (cuts->support_separation > 0)
        limit = fmin(limit, 1.001 * span / cuts->support_separation + 2);
    if (limit > MAX_SUPPORTS)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                          "compatSeedLimit may be at most %d with a deltaRMin this small",
                          MAX_SUPPORTS);
    cuts->support_limit = (uint32_t)limit;
    return HEPCL_OK;
}

hepcl_status triplet_cuts_make(const hepcl_settings *settings, const triplet_grid *grid,
                               triplet_cuts *out, hepcl_error *err)
{
    HEPCL_TRY(check_intervals(settings, err));
    *out = (triplet_cuts){
        .beam_x = REAL("beamPosX"),
        .beam_y = REAL("beamPosY"),
        .field = triplet_field(settings),
        .var_r = REAL("defaultVarR"),
        .var_z = REAL("defaultVarZ"),
        .var_t = REAL("defaultVarT"),
        .bottom_dr_min = REAL("deltaRMinBottom"),
        .bottom_dr_max = REAL("deltaRMaxBottom"),
        .top_dr_min = REAL("deltaRMinTop"),
        .top_dr_max = REAL("deltaRMaxTop"),
        .dz_min = REAL("deltaZMin"),
        .dz_max = REAL("deltaZMax"),
        .collision_min = REAL("collisionRegionMin"),
        .collision_max = REAL("collisionRegionMax"),
        .cot_max = REAL("cotThetaMax"),
        .impact_max = REAL("impactMax"),
        .interaction_point_cut = FLAG("interactionPointCut"),
        .extra_cuts = FLAG("useExtraCuts"),
        /* Acts has room for one further cut on doublets, which the vertices take. */
        .extra_doublet_cut = FLAG("useExtraCuts") && !FLAG("inputVertices"),
        .doublet_time_cut = FLAG("useTimeDoubletCut"),
        .triplet_time_cut = FLAG("useTimeTripletCut"),
        .vertex_cut = FLAG("inputVertices"),
        .doublet_time_sigmas2 = REAL("doubletTimeCutNSigma") * REAL("doubletTimeCutNSigma"),
        .triplet_time_chi2 = REAL("tripletTimeChi2Max"),
        .vertex_sigmas = REAL("vertexZNSigma"),
        .vertex_margin = REAL("vertexZMargin"),
        .strip_tolerance = REAL("toleranceParam"),
        .curvature_window = REAL("deltaInvHelixDiameter"),
        .support_separation = REAL("deltaRMin"),
        .support_weight = REAL("compatSeedWeight"),
        .impact_weight = REAL("impactWeightFactor"),
        .z_origin_weight = REAL("zOriginWeightFactor"),
        .increment_above = REAL("numSeedIncrement"),
        .increment = REAL("seedWeightIncrement"),
        .separate_in_rz = FLAG("useDeltaRinsteadOfTopRadius"),
        .most_seeds = count_of(settings, "maxSeedsPerSpM") + 1,
        .most_ordinary = count_of(settings, "maxSeedsPerSpMConf"),
        .most_confirmed = count_of(settings, "maxQualitySeedsPerSpMConf"),
        .confirmation = FLAG("seedConfirmation"),
        .central_z_min = REAL("centralSeedConfirmationRange.zMinSeedConf"),
        .central_z_max = REAL("centralSeedConfirmationRange.zMaxSeedConf"),
        .central = region_of(settings, "central"),
        .forward = region_of(settings, "forward"),
    };
    set_index(settings, grid, out);
    set_momentum_cuts(settings, out);
    if (!isfinite(out->diameter2 + out->scattering + out->scattering_per_curvature))
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                          "minPt, bFieldInZ, sigmaScattering and radLengthPerSeed give cuts that "
                          "overflow single precision");
    return set_support_limit(settings, out, err);
}
