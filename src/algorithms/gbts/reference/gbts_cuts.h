/* Lists all that can keep a track's hits from being a seed of GBTS, in the order of blame. */
#ifndef HEPCL_GBTS_REFERENCE_GBTS_CUTS_H
#define HEPCL_GBTS_REFERENCE_GBTS_CUTS_H

/* clang-format off */
#define GBTS_CUTS(X) \
    X(FEW_LAYERS, "minLevel", "the number of its layers, less one") \
    X(LAYERS, "layers", "a hit is bad, or on no listed layer") \
    X(ENDCAP_WIDTH, "maxEndcapClusterWidth", "the width of a cluster") \
    X(CONNECTIONS, "connections", "two of its layers have no connection in use") \
    X(DELTA_R, "minDeltaRadius", "an edge's step in r") \
    X(TAU, "maxAbsTau", "|dz/dr| of an edge") \
    X(WIDTHS, "clusterWidths", "|dz/dr| of an edge, against its cluster's range") \
    X(Z_MIN, "zMin", "z of an edge at r = 0") \
    X(Z_MAX, "zMax", "z of an edge at r = 0") \
    X(ETA_MIN, "etaMin", "eta of an edge, seen from zMin") \
    X(ETA_MAX, "etaMax", "eta of an edge, seen from zMax") \
    X(BIN_PAIR, "binZ0Max", "the least |z| at r = 0 of a line through an edge's bins") \
    X(MIN_PT, "minPt", "the threshold whose window and curvature cut admit an edge") \
    X(PHI_SLICE, "nMaxPhiSlice", "pi over an edge's step in phi") \
    X(TAU_RATIO, "tauRatioCut", "the relative change of exp(-eta) in a link") \
    X(D_PHI, "cutDPhiMax", "the change of direction in a link") \
    X(D_CURVATURE, "cutDCurvMax", "the change of dphi/dr in a link") \
    X(PRECUT, "tauRatioPrecut", "the relative change of exp(-eta) to the next edge") \
    X(GATE_CLOSED, "gateLayers", "no edge from its next hit continues one further out") \
    X(GATE, "z0Resolution", "the gate's distance in z0 to a linked edge further out") \
    X(CHI2_X, "maxDChi2X", "chi2 of a hit across the beam") \
    X(CHI2_Y, "maxDChi2Y", "chi2 of a hit along the beam") \
    X(CURVATURE, "maxCurvature", "the filter's 1/R") \
    X(Z0, "maxZ0", "the filter's |z| at r = 0") \
    X(LONGER_CHAIN, "longerChain", "the hits of its longest path, against those of one through other hits") \
    X(BETTER_PATH, "betterPath", "its score, against that of a path through other hits") \
    X(MASKED, "edgeMaskMinEta", "its |eta|, at which longer candidates use up their edges") \
    X(SHARED, "hitShareThreshold", "the share of its hits that better candidates have") \
    X(ROUNDING, "rounding", "a value lies so near its limit that single precision decides")
/* clang-format on */

#define CUT_NUMBER(id, name, quantity) GBTS_##id,
enum { GBTS_CUTS(CUT_NUMBER) GBTS_CUT_COUNT };
#undef CUT_NUMBER

#endif
