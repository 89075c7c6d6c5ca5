/* Checks GBTS's keys against each other, and turns them into the numbers that kernels compare with.
 */
#include "algorithms/gbts/keys.h"
#include "model/declare.h"
#include "model/key_checks.h"

#include <math.h>

#define GET(key) hepcl_settings_get(settings, key)
#define REAL(key) (float)GET(key)
#define IS_ON(key) (GET(key) != 0)

#define GEV_PER_TESLA_MM 0.000299792458

static void set_windows(const hepcl_settings *settings, gbts_cuts *cuts)
{
    const bool large_radius = IS_ON("lrtMode"), old = IS_ON("useOldTunings");
    const double scale = 0.9 / GET("minPt") * fabs(GET("bFieldInZ")) / 2;
    const double curvature = GET("ptCoeff") / (0.8 * GET("minPt"));
    for (size_t far = 0; far < 2; far++) {
        double offset = GET(far ? "phiWindowFar" : "phiWindowNear");
        double slope = scale * GET(far ? "phiWindowFarSlope" : "phiWindowNearSlope");
        if (old) offset = GET("minDeltaPhi"), slope = (large_radius ? 1 : 0.68) * curvature;
        if (!IS_ON("useEtaBinning")) offset = M_PI / GET("nMaxPhiSlice"), slope = 0;
        cuts->window_offset[far] = (float)offset;
        cuts->window_slope[far] = (float)slope;
    }
    for (size_t steep = 0; steep < 2; steep++)
        cuts->most_kappa[steep] =
            (float)(large_radius ? curvature
                    : old        ? sqrt(steep ? 0.8 : 0.6) * curvature
                                 : scale * GET(steep ? "maxKappaHighEta" : "maxKappaLowEta"));
}

static void set_region(const hepcl_settings *settings, gbts_cuts *cuts)
{
    const double least = IS_ON("lrtMode") ? -600 : GET("zMin"),
                 most = IS_ON("lrtMode") ? 600 : GET("zMax");
    const bool filters = IS_ON("doubletFilterRZ");
    cuts->gate_start = (float)least;
    cuts->gate_scale = (float)(GATE_CELLS / (most - least + 1e-6));
    cuts->outer_radius = REAL("maxOuterRadius");
    cuts->least_z0 = filters ? (float)least : -INFINITY;
    cuts->most_z0 = filters ? (float)most : INFINITY;
    cuts->least_outer_z =
        filters ? (float)(least + GET("maxOuterRadius") * sinh(GET("etaMin"))) : -INFINITY;
    cuts->most_outer_z =
        filters ? (float)(most + GET("maxOuterRadius") * sinh(GET("etaMax"))) : INFINITY;
}

gbts_cuts gbts_cuts_from(const hepcl_settings *settings)
{
    /* Masks are off if edgeMaskMinEta is beyond the steepest edge, with a margin for the rounding
     * of its slope. */
    const bool masks =
        GET("edgeMaskMinEta") < (GET("maxAbsTau") < 1000 ? asinh(GET("maxAbsTau")) + 1 : 80);
    gbts_cuts cuts = {
        .beam_x = REAL("beamPosX"),
        .beam_y = REAL("beamPosY"),
        .field = (float)(GET("bFieldInZ") * GEV_PER_TESLA_MM),
        .uses_widths = IS_ON("useMl"),
        .widest_endcap_cluster = REAL("maxEndcapClusterWidth"),
        .module_half_length = REAL("moduleHalfLengthY"),
        .module_edge = REAL("moduleEdgeTolerance"),
        .window_switch = REAL("phiWindowSwitch"),
        .least_dr = REAL("minDeltaRadius"),
        .most_tau = REAL("maxAbsTau"),
        .kappa_switch = REAL("kappaSwitchTau"),
        .gate_tolerance = REAL("z0Resolution"),
        .precut_ratio = REAL("tauRatioPrecut"),
        .link_ratio = IS_ON("lrtMode") ? 0.015F : REAL("tauRatioCut"),
        .link_dphi = REAL("cutDPhiMax"),
        .link_dkappa = REAL("cutDCurvMax"),
        .scattering_angle = (float)(GET("sigmaMS") / GET("maxCurvature")),
        .material = REAL("radLen"),
        .sigma_x = REAL("sigmaX"),
        .sigma_y = REAL("sigmaY"),
        .most_chi2_x = REAL("maxDChi2X"),
        .most_chi2_y = REAL("maxDChi2Y"),
        .weight_x = REAL("weightX"),
        .weight_y = REAL("weightY"),
        .hit_reward = REAL("addHit"),
        .most_curvature = REAL("maxCurvature"),
        .most_fitted_z0 = REAL("maxZ0"),
        .least_unmasking = masks ? (float)exp(-GET("edgeMaskMinEta")) : -INFINITY,
        .most_unmasking = masks ? (float)exp(GET("edgeMaskMinEta")) : INFINITY,
        .hit_share = REAL("hitShareThreshold"),
        /* The buckets span the qualities from the longest perfect chain to the shortest with poor
           hits. */
        .best_quality = -REAL("addHit"),
        .quality_buckets_per_unit =
            (float)(QUALITY_BUCKETS /
                    (GET("addHit") / 3 +
                     (GET("weightX") * GET("maxDChi2X") + GET("weightY") * GET("maxDChi2Y")) / 3 +
                     1e-6)),
        .least_level = (uint32_t)GET("minLevel"),
    };
    set_windows(settings, &cuts);
    set_region(settings, &cuts);
    return cuts;
}

static hepcl_status refuse_contradictions(const hepcl_settings *settings, hepcl_error *err)
{
    if (fabs(GET("bFieldInZ")) < 1e-6)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "bFieldInZ may not be 0");
    const char *const ranges[][2] = {{"etaMin", "etaMax"}, {"zMin", "zMax"}};
    for (size_t i = 0; i < HEPCL_LENGTH(ranges); i++)
        if (GET(ranges[i][0]) > GET(ranges[i][1]))
            return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s is %g, above %s at %g", ranges[i][0],
                              GET(ranges[i][0]), ranges[i][1], GET(ranges[i][1]));
    const char *const lists[] = {"stripVolumes", "gateLayers", "precutLayers"};
    for (size_t i = 0, count = 0; i < HEPCL_LENGTH(lists); i++)
        if (hepcl_settings_get_list(settings, lists[i], &count) && count > MAX_LISTED)
            return HEPCL_FAIL(err, HEPCL_E_SETTINGS, "%s has %zu values, and takes at most %d",
                              lists[i], count, MAX_LISTED);
    return HEPCL_OK;
}

hepcl_status gbts_check_keys(hepcl_settings *settings, hepcl_error *err)
{
    HEPCL_TRY(refuse_contradictions(settings, err));
    const double field = fabs(GET("bFieldInZ")),
                 softest = field * GEV_PER_TESLA_MM / GET("maxCurvature");
    HEPCL_TRY(warn_of_field_unit(settings, field, err));
    HEPCL_TRY(warn_of_energy_unit(settings, "minPt", err));
    if (softest > GET("minPt"))
        REMARK_ON_KEYS(WARNING, "maxCurvature drops tracks below %.3g GeV, which is above minPt",
                       softest);
    if (GET("ptCoeff") > 0.01 && (IS_ON("lrtMode") || IS_ON("useOldTunings")))
        REMARK_ON_KEYS(WARNING,
                       "ptCoeff is in GeV/mm, and %g looks like Acts' default, which is in MeV/mm",
                       GET("ptCoeff"));
    const gbts_cuts cuts = gbts_cuts_from(settings);
    REMARK_ON_KEYS(DERIVED, "largest dphi/dr of an edge: %.6g /mm, and %.6g /mm if it is steep",
                   (double)cuts.most_kappa[0], (double)cuts.most_kappa[1]);
    REMARK_ON_KEYS(DERIVED, "lowest pT that the filter passes: %.3g GeV", softest);
    return HEPCL_OK;
}
