/* Declares GBTS's keys. The names and defaults are those of Acts' GraphBasedTrackSeeder and its
   tracking filter, as far as they have the keys. */
#include "algorithms/gbts/keys.h"

#include "model/declare.h"

/* clang-format off */
#define IN_LRT_MODE(value) .mode = "lrtMode", .mode_initial = (value)
#define IDS_KEY(key, meaning, ...) LIST_KEY(INTEGER, key, 1, 0, UINT32_MAX, "", meaning, DEFAULT_LIST(__VA_ARGS__))

const hepcl_key gbts_keys[] = {
    SIGNED_KEY("bFieldInZ", 2, "T", "field along z; not 0", .record = "field"),
    SIGNED_KEY("beamPosX", 0, "mm", "position of the beam, subtracted from every x", .record = "beamSpot"),
    SIGNED_KEY("beamPosY", 0, "mm", "position of the beam, subtracted from every y", .record = "beamSpot"),
    FLAG_KEY("useTrackmlTables", 0, "where the conditions give no layers or connections, take those of TrackML's pixels"),
    REAL_KEY("minPt", 1, LEAST, LARGE, "GeV", "scales the windows and curvature cuts; not a sharp threshold"),
    REAL_KEY("etaMin", -4.5, -20, 20, "", "region of interest"),
    REAL_KEY("etaMax", 4.5, -20, 20, "", "region of interest"),
    SIGNED_KEY("zMin", -150, "mm", "where tracks may cross the beam line"),
    SIGNED_KEY("zMax", 150, "mm", "where tracks may cross the beam line"),
    FLAG_KEY("doubletFilterRZ", 1, "apply the region of interest to edges"),
    SIZE_KEY("maxOuterRadius", 550, "mm", "radius at which the range of eta is tested", IN_LRT_MODE(1050)),
    FLAG_KEY("lrtMode", 0, "large-radius tracking on the strip layers, with zMin and zMax at 600 mm and tauRatioCut 0.015"),
    IDS_KEY("stripVolumes", "a layer has strips if its gbts_id divided by 1000 is listed", 12, 13, 14),
    SIZE_KEY("etaBinWidthOverride", 0, "", "if not 0, replaces the connection table's width of bins"),
    SIZE_KEY("binZ0Max", 173, "mm", "two bins pair if a line through them can cross the beam within this"),
    FLAG_KEY("searchAllBinPairs", 0, "also search those on no chain long enough for a seed, as Acts does; changes only counts"),

    FLAG_KEY("useMl", 0, "use cluster widths"),
    SIZE_KEY("maxEndcapClusterWidth", 0.35, "mm", "with useMl, wider endcap hits take no part"),
    INTEGER_KEY("minWidthTableId", 20000, 0, UINT32_MAX, "least gbts_id of a barrel layer that the width table serves"),
    SIZE_KEY("moduleHalfLengthY", 10, "mm", "half the length of a module"),
    SIZE_KEY("moduleEdgeTolerance", 0.3, "mm", "a cluster this near its end takes the table's wider range"),

    REAL_KEY("minDeltaRadius", 2, LEAST, LARGE, "mm", "least radial length of an edge"),
    SIZE_KEY("maxAbsTau", 36, "", "steepest dz/dr of an edge"),
    FLAG_KEY("useEtaBinning", 1, "if false, all bin pairs have one window in phi"),
    INTEGER_KEY("nMaxPhiSlice", 53, 1, LARGE, "that window is pi divided by this"),
    SIZE_KEY("phiWindowNear", 0.002, "rad", "window of a bin pair, less its term in the pair's depth in r"),
    SIZE_KEY("phiWindowNearSlope", 4.33e-4, "rad/mm", "that term at 0.9 GeV and 2 T"),
    SIZE_KEY("phiWindowSwitch", 60, "mm", "depth from which the next two apply instead"),
    SIZE_KEY("phiWindowFar", 0.015, "rad", "as phiWindowNear"),
    SIZE_KEY("phiWindowFarSlope", 2.2e-4, "rad/mm", "as phiWindowNearSlope"),
    SIZE_KEY("maxKappaLowEta", 3.75e-4, "1/mm", "largest dphi/dr of an edge at 0.9 GeV and 2 T"),
    SIZE_KEY("maxKappaHighEta", 4.75e-4, "1/mm", "the same from kappaSwitchTau on"),
    SIZE_KEY("kappaSwitchTau", 4, "", "dz/dr between the two"),
    FLAG_KEY("useOldTunings", 0, "take windows and curvature cuts from the next two keys instead"),
    SIZE_KEY("ptCoeff", 2.9955e-4, "GeV/mm", "1.499e-4 times the field in tesla; for useOldTunings and lrtMode"),
    SIZE_KEY("minDeltaPhi", 0.001, "rad", "least window of useOldTunings", IN_LRT_MODE(0.01)),

    IDS_KEY("gateLayers", "edges from these layers must point where a linked edge further out does", 80000),
    SIZE_KEY("z0Resolution", 2.5, "mm", "tolerance of that gate"),
    FLAG_KEY("matchBeforeCreate", 0, "edges from precutLayers must agree in slope with an edge further out"),
    IDS_KEY("precutLayers", "the layers of that precut", 80000, 81000),
    SIZE_KEY("tauRatioPrecut", 0.009, "", "its tolerance"),
    SIZE_KEY("tauRatioCut", 0.007, "", "largest relative change of exp(-eta) in a link"),
    SIZE_KEY("cutDPhiMax", 0.012, "rad", "largest change of direction in a link", IN_LRT_MODE(0.07)),
    SIZE_KEY("cutDCurvMax", 0.001, "1/mm", "largest change of dphi/dr in a link", IN_LRT_MODE(0.015)),
    REAL_KEY("maxWorkFactor", 1, 1, 1e6, "", "multiplies the budget of work, for cuts so loose that sound events pass it"),
    INTEGER_KEY("nMaxEdges", 2000000, 0, ANY_COUNT, "limits only the first size of a buffer, and never a result"),

    INTEGER_KEY("minLevel", 3, 2, MAX_LEVEL, "fewest edges of a seed", IN_LRT_MODE(2)),
    SIZE_KEY("edgeMaskMinEta", 1.5, "", "candidates beyond this eta use up their edges; 99 turns that off"),
    SIZE_KEY("hitShareThreshold", 0.49, "", "largest share of its hits that a seed may lose to better candidates"),
    SIZE_KEY("sigmaMS", 0.016, "rad", "filter: scale of the scattering angle"),
    SIZE_KEY("radLen", 0.025, "", "filter: radiation lengths of a layer"),
    SIZE_KEY("sigmaX", 0.08, "mm", "filter: resolution across the beam"),
    SIZE_KEY("sigmaY", 0.25, "mm", "filter: resolution along the beam"),
    SIZE_KEY("maxDChi2X", 5, "", "filter: largest chi2 of a hit across the beam"),
    SIZE_KEY("maxDChi2Y", 6, "", "filter: largest chi2 of a hit along the beam"),
    SIZE_KEY("weightX", 0.5, "", "filter: weight of the first in the score"),
    SIZE_KEY("weightY", 0.5, "", "filter: weight of the second in the score"),
    SIZE_KEY("addHit", 14, "", "filter: reward for a hit"),
    REAL_KEY("maxCurvature", 0.001, 1e-12, LARGE, "1/mm", "filter: largest 1/R; 0.6 GeV at 2 T"),
    SIZE_KEY("maxZ0", 170, "mm", "filter: largest distance in z at the beam line"),
};
/* clang-format on */

static const hepcl_preset_value trackml[] = {HEPCL_PRESET_VALUE("minPt", 0.9),
                                             HEPCL_PRESET_VALUE("useTrackmlTables", 1)};

const hepcl_preset gbts_presets[] = {{"trackml", trackml, HEPCL_LENGTH(trackml)}};
