/* What the parts of the reference share. */
#ifndef HEPCL_TESTS_REFERENCE_TRIPLET_MODEL_H
#define HEPCL_TESTS_REFERENCE_TRIPLET_MODEL_H

#include "reference/triplet.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
#define SINGLE_KEYS(X) \
    X(beamPosX) X(beamPosY) X(minPt) X(cotThetaMax) X(impactMax) X(deltaRMin) X(deltaRMax) \
    X(deltaRMinBottom) X(deltaRMaxBottom) X(deltaRMinTop) X(deltaRMaxTop) X(rMax) X(zMin) X(zMax) \
    X(phiMin) X(phiMax) X(phiBinDeflectionCoverage) X(maxPhiBins) X(numPhiNeighbors) \
    X(useVariableMiddleSPRange) X(deltaRMiddleMinSPRange) X(deltaRMiddleMaxSPRange) X(rMinMiddle) \
    X(rMaxMiddle) X(deltaZMin) X(deltaZMax) X(collisionRegionMin) X(collisionRegionMax) \
    X(interactionPointCut) X(helixCutTolerance) X(sigmaScattering) X(radLengthPerSeed) \
    X(useStripInfo) X(toleranceParam) X(deltaInvHelixDiameter) X(compatSeedWeight) \
    X(compatSeedLimit) X(impactWeightFactor) X(zOriginWeightFactor) X(numSeedIncrement) \
    X(seedWeightIncrement) X(useDeltaRinsteadOfTopRadius) X(maxSeedsPerSpM) X(maxSeedsPerSpMConf) \
    X(maxQualitySeedsPerSpMConf) X(seedConfirmation) X(useExtraCuts)
/* clang-format on */

typedef struct point {
    space_point given; /* with the beam position subtracted */
    float x, y, z, r;
    uint32_t row;
    bool kept;
    int phi_bin, z_bin;
    int z_order;       /* negative unless it is a middle */
    float best_weight; /* of the seeds so far that contain it */
} point;

typedef struct model {
    const hepcl_settings *settings;
#define DECLARE(key) float key;
    SINGLE_KEYS(DECLARE)
#undef DECLARE
    float field, diameter2, kink_at_min_pt, kink_per_curvature;
    int phi_bins;
    point *points;
    size_t count;
} model;

typedef struct doublet {
    point *other;
    float x, y, u, v, inverse_chord, c, error;
} doublet;

typedef struct candidate {
    const doublet *bottom, *top;
    float curvature, impact, weight;
    size_t of_bottom; /* candidates that its bottom has */
    size_t order;     /* by bottom, then curvature */
    int supports;
    bool confirmed;
} candidate;

typedef struct candidate_list {
    candidate *at;
    size_t count;
} candidate_list;

/* triplet_grid.c */

/* Sets kept, the bins and z_order. */
void reference_bin_points(model *m);
bool reference_are_neighbours(const model *m, const point *middle, const point *other, bool top);

/* triplet_pairs.c */

/* Sorted by c, then row. `out` has room for every point. */
size_t reference_doublets(const model *m, const point *middle, bool top, doublet *out);
/* By bottom, then top. The caller frees them. */
candidate_list reference_candidates(const model *m, const point *middle, const doublet *bottoms,
                                    size_t bottom_count, const doublet *tops, size_t top_count);

#endif
