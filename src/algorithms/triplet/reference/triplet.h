/* Triplet seeding in plain serial C, a middle at a time, with the reasons for what it drops. It is
   also the tests' oracle, so it shares no code with src/triplet or the kernels. */
#ifndef HEPCL_PLAIN_TRIPLET_H
#define HEPCL_PLAIN_TRIPLET_H

#include "algorithms/triplet/reference/triplet_cuts.h"
#include "validation/objections.h"

#include <hepcl/settings.h>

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
#define LIST_KEYS(X) \
    X(zBinEdges) X(zBinNeighborsBottom) X(zBinNeighborsTop) X(zBinsCustomLooping) X(rRangeMiddleSP)
/* clang-format on */

/* In the order of the seeder's input columns. */
typedef struct space_point {
    float x, y, z, var_r, var_z;
    float top_half[3], bottom_half[3], separation[3], top_centre[3];
} space_point;

typedef struct point {
    space_point given; /* with the beam position subtracted from top_centre */
    float x, y, z, r;
    uint32_t row;
    bool kept;
    bool takes_range_before; /* of rRangeMiddleSP: its cell's innermost point is on the z edge */
    int phi_bin, z_bin;
    int z_order;       /* negative unless it is a middle */
    float best_weight; /* of the seeds so far that contain it */
} point;

typedef struct key_list {
    const double *at;
    size_t count;
} key_list;

typedef struct triplet_model {
    const hepcl_settings *settings;
#define DECLARE(key) float key;
    SINGLE_KEYS(DECLARE)
#undef DECLARE
#define DECLARE(key) key_list key;
    LIST_KEYS(DECLARE)
#undef DECLARE
    float field, diameter2, kink_at_min_pt, kink_per_curvature;
    float r_low, r_high; /* of the points kept */
    int phi_bins, z_bins;
    point *points; /* by row */
    size_t count;
} triplet_model;

typedef struct doublet {
    point *other;
    float x, y, u, v, inverse_chord, c, error;
} doublet;

typedef struct candidate {
    const doublet *bottom, *top;
    objections *why;  /* null unless it is the one that is watched */
    size_t of_bottom; /* candidates that its bottom has */
    size_t order;     /* by bottom, then curvature */
    float curvature, impact, weight;
    int supports;
    bool confirmed;
} candidate;

typedef struct candidate_list {
    candidate *at;
    size_t count;
} candidate_list;

/* The caller sets the first four members, and zeroes the rest. */
typedef struct middle_search {
    point *middle;
    const point *watched_bottom, *watched_top; /* may be null */
    objections *why;                           /* of that triplet, which passes its own cuts */
    doublet *bottoms, *tops;                   /* each sorted by c, then row */
    size_t bottom_count, top_count;
    candidate_list candidates;
} middle_search;

/* triplet_grid.c */

/* The settings must be valid and outlive the model, whose points the caller frees. Points that are
   left out, which may be null, take no part; all others must be good. */
hepcl_status triplet_model_make(const hepcl_settings *settings, const space_point *points,
                                const bool *is_left_out, size_t count, triplet_model *m,
                                hepcl_error *err);
bool is_in_grid(const triplet_model *m, const point *p, objections *why);
bool may_be_middle(const triplet_model *m, const point *p, objections *why);
bool are_neighbours(const triplet_model *m, const point *middle, const point *other, bool top,
                    objections *why);
/* As for qsort: the order in which middles are searched. */
int compare_middles(const point *a, const point *b);

/* triplet_pairs.c */

typedef enum pair_class { FAR, KINKED, SKIPPED, GOOD } pair_class;

/* Without the test of the grid. */
bool make_doublet(const triplet_model *m, const point *middle, point *other, bool top, doublet *d,
                  objections *why);
pair_class classify_pair(const triplet_model *m, const point *middle, candidate *pair);
hepcl_status find_doublets(const triplet_model *m, middle_search *search, hepcl_error *err);
/* By bottom, then top. */
hepcl_status find_candidates(const triplet_model *m, middle_search *search, hepcl_error *err);

/* triplet_choice.c */

/* Leaves the middle's seeds as the candidates, the best first, and raises their points' weights. */
hepcl_status seed_middle(const triplet_model *m, middle_search *search, hepcl_error *err);
void middle_search_free(middle_search *search);

static inline float z_origin(const point *middle, const candidate *own)
{
    return middle->z - middle->r * own->bottom->c;
}

#endif
