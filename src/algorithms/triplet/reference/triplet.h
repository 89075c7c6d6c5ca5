/* Triplet seeding in serial C, a middle at a time, with the reasons for what it drops. It is
   also the tests' oracle, so it shares no code with the seeder's host code or kernels. */
#ifndef HEPCL_TRIPLET_REFERENCE_TRIPLET_H
#define HEPCL_TRIPLET_REFERENCE_TRIPLET_H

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
    X(maxQualitySeedsPerSpMConf) X(seedConfirmation) X(useExtraCuts) X(useTimeDoubletCut) \
    X(doubletTimeCutNSigma) X(useTimeTripletCut) X(tripletTimeChi2Max) X(inputVertices) \
    X(vertexZNSigma) X(vertexZMargin)
#define LIST_KEYS(X) \
    X(zBinEdges) X(zBinNeighborsBottom) X(zBinNeighborsTop) X(zBinsCustomLooping) X(rRangeMiddleSP)
/* clang-format on */

/* Its members are in the order of the seeder's first input columns. */
typedef struct space_point {
    float x, y, z, var_r, var_z;
    float top_half[3], bottom_half[3], separation[3], top_centre[3];
    float t, var_t;
} space_point;

typedef struct known_vertex {
    float z, var_z;
} known_vertex;

typedef struct vertex_list {
    known_vertex *at;
    size_t count;
} vertex_list;

typedef struct point {
    space_point given; /* with the beam position subtracted from top_centre */
    float x, y, z, r;
    uint32_t row;
    bool kept; /* it is good, and in the grid */
    /* Acts gives a cell the rRangeMiddleSP of the z bin before, if its innermost point lies on the
       edge between the two. */
    bool takes_range_before;
    int phi_bin, z_bin;
    int z_order;       /* its z bin's place in the search; negative unless it is a middle */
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
    vertex_list vertices; /* the caller sets them, once the model is made */
} triplet_model;

/* x and y are the other point as seen from the middle, with x pointing away from the beam. u and v
   are those over x^2 + y^2, in which a circle through the middle is a line. c is cot(theta), and
   `error` its variance. */
typedef struct doublet {
    point *other;
    float x, y, u, v, inverse_chord, c, error;
} doublet;

/* A pair of doublets with one middle, which may become a seed. */
typedef struct candidate {
    const doublet *bottom, *top;
    objections *why;  /* null unless it is the search's watched triplet */
    size_t of_bottom; /* the number of candidates with its bottom */
    size_t order;     /* its place when sorted by bottom, then curvature */
    float curvature, impact, weight;
    int supports;
    bool confirmed;
} candidate;

typedef struct candidate_list {
    candidate *at;
    size_t count, capacity;
} candidate_list;

/* The caller sets the first four members, and zeroes the rest. */
typedef struct middle_search {
    point *middle;
    const point *watched_bottom,
        *watched_top;        /* with the middle, the triplet to explain; or null */
    objections *why;         /* for it; it must pass the cuts on its hits alone */
    doublet *bottoms, *tops; /* each sorted by c, then row */
    size_t bottom_count, top_count;
    candidate_list candidates;
} middle_search;

/* triplet_grid.c */

/* The settings must be valid and outlive the model, whose points the caller frees. is_left_out may
   be null. The points that it marks take no part, and all others must be good. */
hepcl_status triplet_model_make(const hepcl_settings *settings, const space_point *points,
                                const bool *is_left_out, size_t count, triplet_model *model,
                                hepcl_error *err);
bool is_in_grid(const triplet_model *model, const point *p, objections *why);
bool may_be_middle(const triplet_model *model, const point *p, objections *why);
bool are_neighbours(const triplet_model *model, const point *middle, const point *other, bool top,
                    objections *why);
/* As for qsort: the order in which middles are searched. */
int compare_middles(const point *a, const point *b);

/* triplet_pairs.c */

/* FAR and KINKED pairs fail the cut on scattering, at minPt and at their own pT. Either may narrow
   the window of tops that the next bottoms try. SKIPPED pairs fail another cut. */
typedef enum pair_class { FAR, KINKED, SKIPPED, GOOD } pair_class;

/* Returns whether the doublet passes its cuts. It does not test that the points are neighbours. */
bool make_doublet(const triplet_model *model, const point *middle, point *other, bool top,
                  doublet *d, objections *why);
pair_class classify_pair(const triplet_model *model, const point *middle, candidate *pair);
hepcl_status find_doublets(const triplet_model *model, middle_search *search, hepcl_error *err);
/* Lists the candidates by bottom, then top. */
hepcl_status find_candidates(const triplet_model *model, middle_search *search, hepcl_error *err);

/* triplet_further_cuts.c. Each passes all if its key is not set. */

bool is_doublet_in_time(const triplet_model *model, const point *inner, const point *outer,
                        objections *why);
bool is_triplet_in_time(const triplet_model *model, const point *middle, const candidate *pair);
bool points_at_a_vertex(const triplet_model *model, const point *middle, const doublet *d,
                        objections *why);

/* triplet_choice.c */

/* Leaves the middle's seeds as the candidates, the best first, and raises their points' weights. */
hepcl_status seed_middle(const triplet_model *model, middle_search *search, hepcl_error *err);
void middle_search_free(middle_search *search);

static inline float z_origin(const point *middle, const candidate *pair)
{
    return middle->z - middle->r * pair->bottom->c;
}

#endif
