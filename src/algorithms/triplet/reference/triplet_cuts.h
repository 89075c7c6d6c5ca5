/* Lists all that can keep three hits from being a triplet seed, in the order of blame. The grid
   comes after the physical cuts, from which its bins are sized. */
#ifndef HEPCL_TRIPLET_REFERENCE_TRIPLET_CUTS_H
#define HEPCL_TRIPLET_REFERENCE_TRIPLET_CUTS_H

/* clang-format off */
#define CONFIRMATION_CUT(X, id, member, quantity) \
    X(id, "centralSeedConfirmationRange." member, quantity) \
    X(id##_FORWARD, "forwardSeedConfirmationRange." member, quantity)

#define TRIPLET_CUTS(X) \
    X(HITS, "hits", "the number of good hits") \
    X(R_MAX, "rMax", "r of a hit") \
    X(Z_MIN, "zMin", "z of a hit") \
    X(Z_MAX, "zMax", "z of a hit") \
    X(Z_EDGES, "zBinEdges", "z of a hit") \
    X(PHI_MIN, "phiMin", "phi of a hit") \
    X(PHI_MAX, "phiMax", "phi of a hit") \
    X(EXTRA_POINT, "useExtraCuts", "a hit is too far forward") \
    X(DELTA_R_MIN_BOTTOM, "deltaRMinBottom", "the step in r from the bottom") \
    X(DELTA_R_MAX_BOTTOM, "deltaRMaxBottom", "the step in r from the bottom") \
    X(DELTA_R_MIN_TOP, "deltaRMinTop", "the step in r to the top") \
    X(DELTA_R_MAX_TOP, "deltaRMaxTop", "the step in r to the top") \
    X(MIDDLE_MIN, "rMinMiddle", "r of the middle") \
    X(MIDDLE_MAX, "rMaxMiddle", "r of the middle") \
    X(MIDDLE_RANGE_MIN, "rRangeMiddleSP", "r of the middle, which is too small") \
    X(MIDDLE_RANGE_MAX, "rRangeMiddleSP", "r of the middle, which is too large") \
    X(INNER_MARGIN, "deltaRMiddleMinSPRange", "the middle's step from the innermost hits") \
    X(OUTER_MARGIN, "deltaRMiddleMaxSPRange", "the middle's step to the outermost hits") \
    X(LOOPING, "zBinsCustomLooping", "the middle's z bin, which is not listed") \
    X(DELTA_Z_MIN, "deltaZMin", "a doublet's step in z") \
    X(DELTA_Z_MAX, "deltaZMax", "a doublet's step in z") \
    X(COLLISION_MIN, "collisionRegionMin", "z of a doublet at r = 0") \
    X(COLLISION_MAX, "collisionRegionMax", "z of a doublet at r = 0") \
    X(COT_THETA, "cotThetaMax", "|dz/dr| of a doublet") \
    X(EXTRA_DOUBLET, "useExtraCuts", "a doublet from inside 45 mm is steeper than 1.5") \
    X(VERTEX, "vertexZMargin", "a doublet's distance in z from a vertex, beyond vertexZNSigma") \
    X(DOUBLET_TIME, "doubletTimeCutNSigma", "a doublet's delay, in standard deviations") \
    X(TRIPLET_TIME, "tripletTimeChi2Max", "the chi2 of the three times") \
    X(STRIPS, "toleranceParam", "the track's distance from a strip's centre") \
    X(NO_CIRCLE, "circle", "the doublets have the same u, so Acts fits no circle") \
    X(MIN_PT, "minPt", "pT of the circle") \
    X(IMPACT, "impactMax", "the impact parameter") \
    X(SCATTERING, "sigmaScattering", "the kink in r-z") \
    X(INTERACTION_POINT, "interactionPointCut", "a doublet cannot reach impactMax with minPt") \
    X(PHI_NEIGHBOURS, "numPhiNeighbors", "a doublet's step in phi bins") \
    X(Z_NEIGHBOURS_BOTTOM, "zBinNeighborsBottom", "the step in z bins to the bottom") \
    X(Z_NEIGHBOURS_TOP, "zBinNeighborsTop", "the step in z bins to the top") \
    X(WINDOW, "window", "another pair's kink closed Acts' window over the tops") \
    X(QUOTA, "seedConfirmation", "the number of candidates with its bottom") \
    CONFIRMATION_CUT(X, TOPS_SMALL_R, "nTopForSmallR", "the number of tops") \
    CONFIRMATION_CUT(X, TOPS_LARGE_R, "nTopForLargeR", "the number of tops") \
    CONFIRMATION_CUT(X, UNCONFIRMED_IMPACT, "minImpactSeedConf", "the unconfirmed impact parameter") \
    X(DISPLACED, "seedConfirmation", "a confirmed or better candidate takes its place") \
    X(OUTCLASSED, "seedConfirmation", "its weight, against the best seeds of all three hits") \
    X(KEPT, "maxSeedsPerSpMConf", "its rank at the middle") \
    X(KEPT_CONFIRMED, "maxQualitySeedsPerSpMConf", "its rank at the middle") \
    X(SEEDS_A_MIDDLE, "maxSeedsPerSpM", "the number of better seeds at the middle") \
    X(ROUNDING, "rounding", "a hit lies so near the edge of a phi bin that single precision decides")
/* clang-format on */

#define CUT_NUMBER(id, name, quantity) TRIPLET_##id,
enum { TRIPLET_CUTS(CUT_NUMBER) TRIPLET_CUT_COUNT };
#undef CUT_NUMBER

#endif
