/* The cuts of GBTS in serial C and double precision, with the reasons for what they drop.
   They are also the tests' oracle, so they share no code with the seeder's host code or kernels. */
#ifndef HEPCL_GBTS_REFERENCE_GBTS_H
#define HEPCL_GBTS_REFERENCE_GBTS_H

#include "algorithms/gbts/reference/gbts_cuts.h"
#include "validation/objections.h"

#include <hepcl/conditions.h>

/* clang-format off */
#define GBTS_KEYS(X) \
    X(lrtMode) X(bFieldInZ) X(beamPosX) X(beamPosY) X(minPt) X(etaMin) X(etaMax) X(zMin) X(zMax) \
    X(doubletFilterRZ) X(maxOuterRadius) X(etaBinWidthOverride) X(binZ0Max) X(useMl) \
    X(maxEndcapClusterWidth) X(minWidthTableId) X(moduleHalfLengthY) X(moduleEdgeTolerance) \
    X(minDeltaRadius) X(maxAbsTau) X(useEtaBinning) X(nMaxPhiSlice) X(phiWindowNear) \
    X(phiWindowNearSlope) X(phiWindowSwitch) X(phiWindowFar) X(phiWindowFarSlope) \
    X(maxKappaLowEta) X(maxKappaHighEta) X(kappaSwitchTau) X(useOldTunings) X(ptCoeff) \
    X(minDeltaPhi) X(z0Resolution) X(matchBeforeCreate) X(tauRatioPrecut) X(tauRatioCut) \
    X(cutDPhiMax) X(cutDCurvMax) X(minLevel) X(edgeMaskMinEta) X(hitShareThreshold) X(sigmaMS) \
    X(radLen) X(sigmaX) X(sigmaY) X(maxDChi2X) X(maxDChi2Y) X(weightX) X(weightY) X(addHit) \
    X(maxCurvature) X(maxZ0)
/* clang-format on */

typedef struct reference_layer {
    uint32_t volume_id, layer_id, gbts_id, type;
    float ref_coord, min_bound, max_bound;
} reference_layer;

typedef struct reference_point {
    float x, y, z, cluster_width, local_position_y;
    uint32_t volume_id, layer_id;
} reference_point;

typedef struct interval {
    double low, high;
} interval;

typedef struct reference_node {
    const reference_layer *layer; /* null if the hit is on no listed layer, or is left out */
    bool takes_part;
    int bin;
    double x, y, z, r, phi, cluster_width;
    interval tau, radii_of_bin;
} reference_node;

typedef struct reference_edge {
    uint32_t inner, outer;
    double kappa, z0, slope;                 /* dphi/dr, z at r = 0, and exp(-eta) */
    double inner_direction, outer_direction; /* the azimuth of the track at each node */
} reference_edge;

/* The caller sets the first five members. */
typedef struct gbts_model {
    const hepcl_settings *settings;
    /* The tables of the records. `widths` may be null. */
    const hepcl_table *layer_table, *connections, *widths;
    /* 1 widens every cut by what single precision could make of it, and -1 narrows it. */
    double slack;

#define DECLARE(key) double key;
    GBTS_KEYS(DECLARE)
#undef DECLARE
    reference_layer *layers;
    reference_node *nodes; /* by row */
    size_t layer_count, node_count;
} gbts_model;

/* gbts_layers.c */

/* is_left_out may be null; the points that it marks take no part. Free the model after a failure
   too. */
hepcl_status gbts_model_fill(gbts_model *model, const reference_point *points,
                             const bool *is_left_out, size_t count, hepcl_error *err);
void gbts_model_free(gbts_model *model);
bool is_listed_in(const gbts_model *model, const char *key, uint32_t value);
bool takes_part(const gbts_model *model, uint32_t row, objections *why);
bool are_connected(const gbts_model *model, const reference_layer *inner,
                   const reference_layer *outer);
/* The least |z| at which a line through the bins of both nodes crosses the beam. */
double nearest_crossing(const gbts_model *model, const reference_node *inner,
                        const reference_node *outer);

/* gbts_edges.c */

interval beam_range(const gbts_model *model);
/* Returns whether the edge passes its cuts. The nodes must be on connected layers. The gate and the
   precut depend on other edges, and are not tested. */
bool make_edge(const gbts_model *model, uint32_t inner, uint32_t outer, reference_edge *out,
               objections *why);
bool slopes_agree(const gbts_model *model, const reference_edge *inner, const reference_edge *outer,
                  double tolerance);
bool are_linked(const gbts_model *model, const reference_edge *inner, const reference_edge *outer,
                objections *why);

static inline double slope_change(const reference_edge *inner, const reference_edge *outer)
{
    return fabs(outer->slope / inner->slope - 1);
}

/* gbts_filter.c */

/* Fits a path, whose rows go from the inside out, and gives its score. */
bool passes_filter(const gbts_model *model, const uint32_t *rows, size_t count, double *score,
                   objections *why);

#endif
