/* The names and defaults are those of Acts' GraphBasedTrackSeeder and its tracking filter, as far
   as they have the keys. */
#include "algorithms/gbts/keys.h"

#define LARGE 1e9  /* keeps products of settings finite */
#define LEAST 1e-6 /* keeps inverses finite */

/* clang-format off */
#define KEY(kind, key, value, low, high, in, text) \
    .name = (key), .type = (kind), .initial = (value), .minimum = (low), .maximum = (high), \
    .unit = (in), .meaning = (text)
#define REAL(...) {KEY(HEPCL_KEY_REAL, __VA_ARGS__)}
#define SIZE(key, value, in, text) REAL(key, value, 0, LARGE, in, text)
#define MEASURED(from, key, value, in, text) \
    {KEY(HEPCL_KEY_REAL, key, value, -LARGE, LARGE, in, text), .record = (from)}
#define COUNT(key, value, low, high, text) {KEY(HEPCL_KEY_INTEGER, key, value, low, high, "", text)}
#define FLAG(key, value, text) {KEY(HEPCL_KEY_FLAG, key, value, 0, 1, "", text)}
#define BY_MODE(kind, key, value, in_lrt, low, high, in, text) \
    {KEY(kind, key, value, low, high, in, text), .mode = "lrtMode", .mode_initial = (in_lrt)}
#define SIZE_BY_MODE(key, value, in_lrt, in, text) \
    BY_MODE(HEPCL_KEY_REAL, key, value, in_lrt, 0, LARGE, in, text)
#define IDS(key, text, ...) \
    {KEY(HEPCL_KEY_INTEGER, key, 0, 0, UINT32_MAX, "", text), .list_width = 1, \
     .initial_list = (const double[]){__VA_ARGS__}, \
     .initial_count = sizeof((double[]){__VA_ARGS__}) / sizeof(double)}

const hepcl_key gbts_keys[] = {
    MEASURED("field", "bFieldInZ", 2, "T", "field along z; not 0"),
    MEASURED("beamSpot", "beamPosX", 0, "mm", "position of the beam, subtracted from every x"),
    MEASURED("beamSpot", "beamPosY", 0, "mm", "position of the beam, subtracted from every y"),
    FLAG("useTrackmlTables", 0, "where the conditions give no layers or connections, take those of TrackML's pixels"),
    REAL("minPt", 1, LEAST, LARGE, "GeV", "scales the windows and curvature cuts; not a sharp threshold"),
    REAL("etaMin", -4.5, -20, 20, "", "region of interest"),
    REAL("etaMax", 4.5, -20, 20, "", "region of interest"),
    REAL("zMin", -150, -LARGE, LARGE, "mm", "where tracks may cross the beam line"),
    REAL("zMax", 150, -LARGE, LARGE, "mm", "where tracks may cross the beam line"),
    FLAG("doubletFilterRZ", 1, "apply the region of interest to edges"),
    SIZE_BY_MODE("maxOuterRadius", 550, 1050, "mm", "radius at which the range of eta is tested"),
    FLAG("lrtMode", 0, "large-radius tracking on the strip layers, with zMin and zMax at 600 mm and tauRatioCut 0.015"),
    IDS("stripVolumes", "a layer has strips if its gbts_id divided by 1000 is listed", 12, 13, 14),
    SIZE("etaBinWidthOverride", 0, "", "if not 0, replaces the connection table's width of bins"),
    SIZE("binZ0Max", 173, "mm", "two bins pair if a line through them can cross the beam within this"),
    FLAG("searchAllBinPairs", 0, "also search those on no chain long enough for a seed, as Acts does; changes only counts"),

    FLAG("useMl", 0, "use cluster widths"),
    SIZE("maxEndcapClusterWidth", 0.35, "mm", "with useMl, wider endcap hits take no part"),
    COUNT("minWidthTableId", 20000, 0, UINT32_MAX, "least gbts_id of a barrel layer that the width table serves"),
    SIZE("moduleHalfLengthY", 10, "mm", "half the length of a module"),
    SIZE("moduleEdgeTolerance", 0.3, "mm", "a cluster this near its end takes the table's wider range"),

    REAL("minDeltaRadius", 2, LEAST, LARGE, "mm", "least radial length of an edge"),
    SIZE("maxAbsTau", 36, "", "steepest dz/dr of an edge"),
    FLAG("useEtaBinning", 1, "if false, all bin pairs have one window in phi"),
    COUNT("nMaxPhiSlice", 53, 1, LARGE, "that window is pi divided by this"),
    SIZE("phiWindowNear", 0.002, "rad", "window of a bin pair, less its term in the pair's depth in r"),
    SIZE("phiWindowNearSlope", 4.33e-4, "rad/mm", "that term at 0.9 GeV and 2 T"),
    SIZE("phiWindowSwitch", 60, "mm", "depth from which the next two apply instead"),
    SIZE("phiWindowFar", 0.015, "rad", "as phiWindowNear"),
    SIZE("phiWindowFarSlope", 2.2e-4, "rad/mm", "as phiWindowNearSlope"),
    SIZE("maxKappaLowEta", 3.75e-4, "1/mm", "largest dphi/dr of an edge at 0.9 GeV and 2 T"),
    SIZE("maxKappaHighEta", 4.75e-4, "1/mm", "the same from kappaSwitchTau on"),
    SIZE("kappaSwitchTau", 4, "", "dz/dr between the two"),
    FLAG("useOldTunings", 0, "take windows and curvature cuts from the next two keys instead"),
    SIZE("ptCoeff", 2.9955e-4, "GeV/mm", "1.499e-4 times the field in tesla; for useOldTunings and lrtMode"),
    SIZE_BY_MODE("minDeltaPhi", 0.001, 0.01, "rad", "least window of useOldTunings"),

    IDS("gateLayers", "edges from these layers must point where a linked edge further out does", 80000),
    SIZE("z0Resolution", 2.5, "mm", "tolerance of that gate"),
    FLAG("matchBeforeCreate", 0, "edges from precutLayers must agree in slope with an edge further out"),
    IDS("precutLayers", "the layers of that precut", 80000, 81000),
    SIZE("tauRatioPrecut", 0.009, "", "its tolerance"),
    SIZE("tauRatioCut", 0.007, "", "largest relative change of exp(-eta) in a link"),
    SIZE_BY_MODE("cutDPhiMax", 0.012, 0.07, "rad", "largest change of direction in a link"),
    SIZE_BY_MODE("cutDCurvMax", 0.001, 0.015, "1/mm", "largest change of dphi/dr in a link"),
    COUNT("nMaxEdges", 2000000, 0, 2e19, "limits only the first size of a buffer, and never a result"),

    BY_MODE(HEPCL_KEY_INTEGER, "minLevel", 3, 2, 2, MAX_LEVEL, "", "fewest edges of a seed"),
    SIZE("edgeMaskMinEta", 1.5, "", "candidates beyond this eta use up their edges; 99 turns that off"),
    SIZE("hitShareThreshold", 0.49, "", "largest share of its hits that a seed may lose to better candidates"),
    SIZE("sigmaMS", 0.016, "rad", "filter: scale of the scattering angle"),
    SIZE("radLen", 0.025, "", "filter: radiation lengths of a layer"),
    SIZE("sigmaX", 0.08, "mm", "filter: resolution across the beam"),
    SIZE("sigmaY", 0.25, "mm", "filter: resolution along the beam"),
    SIZE("maxDChi2X", 5, "", "filter: largest chi2 of a hit across the beam"),
    SIZE("maxDChi2Y", 6, "", "filter: largest chi2 of a hit along the beam"),
    SIZE("weightX", 0.5, "", "filter: weight of the first in the score"),
    SIZE("weightY", 0.5, "", "filter: weight of the second in the score"),
    SIZE("addHit", 14, "", "filter: reward for a hit"),
    REAL("maxCurvature", 0.001, 1e-12, LARGE, "1/mm", "filter: largest 1/R; 0.6 GeV at 2 T"),
    SIZE("maxZ0", 170, "mm", "filter: largest distance in z at the beam line"),
};
/* clang-format on */

static const hepcl_preset_value trackml[] = {HEPCL_PRESET_VALUE("minPt", 0.9),
                                             HEPCL_PRESET_VALUE("useTrackmlTables", 1)};

const hepcl_preset gbts_presets[] = {{"trackml", trackml, HEPCL_LENGTH(trackml)}};
