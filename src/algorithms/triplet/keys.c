/* The names are those of Acts' GridTripletSeedingAlgorithm::Config, and so are the defaults. */
#include "algorithms/triplet/keys.h"

#include <float.h>
#include <math.h>

#define PI 3.1415927410125732   /* as a float */
#define PI_ROUNDED_UP 3.1415928 /* still that float */
#define LARGE 1e9               /* keeps products of settings finite */
#define LEAST 1e-6              /* keeps the inverse of a squared distance finite */
#define ANY_COUNT 2e19          /* Acts writes "no limit" as the largest size_t */

/* clang-format off */
#define KEY(kind, key, value, low, high, in, text) \
    .name = (key), .type = (kind), .initial = (value), .minimum = (low), .maximum = (high), \
    .unit = (in), .meaning = (text)
#define REAL(...) {KEY(HEPCL_KEY_REAL, __VA_ARGS__)}
#define MEASURED(from, ...) {KEY(HEPCL_KEY_REAL, __VA_ARGS__), .record = (from)}
#define COUNT(key, value, low, high, text) {KEY(HEPCL_KEY_INTEGER, key, value, low, high, "", text)}
#define FLAG(key, text) {KEY(HEPCL_KEY_FLAG, key, 0, 0, 1, "", text)}
#define LIMIT(key, value, text) REAL(key, value, -INFINITY, INFINITY, "mm", text)
#define DELTA_R(key, other, text) \
    {KEY(HEPCL_KEY_REAL, key, 0, LEAST, INFINITY, "mm", text), .fallback = (other)}
#define LIST(kind, key, width, low, high, in, text) \
    {KEY(kind, key, 0, low, high, in, text), .list_width = (width)}

#define REGION(object, extent) \
    LIMIT(object ".zMinSeedConf", -FLT_MAX, extent), \
    LIMIT(object ".zMaxSeedConf", FLT_MAX, extent), \
    LIMIT(object ".rMaxSeedConf", FLT_MAX, "boundary between small and large radius"), \
    COUNT(object ".nTopForSmallR", 0, 0, ANY_COUNT, "tops required at small radius"), \
    COUNT(object ".nTopForLargeR", 0, 0, ANY_COUNT, "tops required at large radius"), \
    LIMIT(object ".seedConfMinBottomRadius", 60, "minImpactSeedConf applies to bottoms inside this radius"), \
    LIMIT(object ".seedConfMaxZOrigin", 150, "minImpactSeedConf applies to a z origin beyond this"), \
    LIMIT(object ".minImpactSeedConf", 1, "largest impact parameter of such an unconfirmed seed")

const hepcl_key triplet_keys[] = {
    MEASURED("field", "bFieldInZ", 2, -LARGE, LARGE, "T", "field along z; not 0"),
    MEASURED("beamSpot", "beamPosX", 0, -LARGE, LARGE, "mm", "position of the beam, subtracted from every x"),
    MEASURED("beamSpot", "beamPosY", 0, -LARGE, LARGE, "mm", "position of the beam, subtracted from every y"),
    REAL("minPt", 0.4, LEAST, LARGE, "GeV", "lowest transverse momentum sought"),
    REAL("cotThetaMax", 10.01788, LEAST, LARGE, "", "steepest dz/dr of a doublet; sizes automatic z bins"),
    REAL("impactMax", 20, 0, LARGE, "mm", "largest transverse impact parameter"),
    REAL("deltaRMin", 5, 0, LARGE, "mm", "default of both minima below; least separation of supporting tops"),
    REAL("deltaRMax", 270, LEAST, INFINITY, "mm", "default of both maxima below; sizes the phi and z bins"),
    DELTA_R("deltaRMinBottom", "deltaRMin", "least r(middle) - r(bottom)"),
    DELTA_R("deltaRMaxBottom", "deltaRMax", "largest r(middle) - r(bottom)"),
    DELTA_R("deltaRMinTop", "deltaRMin", "least r(top) - r(middle)"),
    DELTA_R("deltaRMaxTop", "deltaRMax", "largest r(top) - r(middle)"),
    LIMIT("rMin", 0, "no effect, as in Acts"),
    REAL("rMax", 600, LEAST, LARGE, "mm", "points at or beyond it are dropped; sizes the phi bins"),
    REAL("zMin", -2800, -LARGE, LARGE, "mm", "start of the automatic z bins"),
    REAL("zMax", 2800, -LARGE, LARGE, "mm", "end of the automatic z bins"),
    REAL("phiMin", -PI, -PI_ROUNDED_UP, PI_ROUNDED_UP, "rad", "points below it are dropped"),
    REAL("phiMax", PI, -PI_ROUNDED_UP, PI_ROUNDED_UP, "rad", "points at or above it are dropped"),
    COUNT("phiBinDeflectionCoverage", 1, 1, 1e6, "makes the phi bins this many times narrower"),
    COUNT("maxPhiBins", 10000, 1, 1e6, "cap on the number of phi bins"),
    COUNT("numPhiNeighbors", 1, 0, 1e6, "phi bins searched on each side of the middle's"),
    LIST(HEPCL_KEY_REAL, "zBinEdges", 1, -LARGE, LARGE, "mm", "ascending edges of the z bins; empty: automatic"),
    LIST(HEPCL_KEY_INTEGER, "zBinNeighborsBottom", 2, -1e6, 1e6, "", "per z bin, first and last offset of the bins searched for bottoms; empty: -1, 1"),
    LIST(HEPCL_KEY_INTEGER, "zBinNeighborsTop", 2, -1e6, 1e6, "", "the same for tops"),
    LIST(HEPCL_KEY_INTEGER, "zBinsCustomLooping", 1, 0, 1e6, "", "z bins, numbered from 1, that supply middles, in order; empty: all"),
    FLAG("useVariableMiddleSPRange", "take the middles' range of r from the event"),
    LIMIT("deltaRMiddleMinSPRange", 10, "inner margin of that range"),
    LIMIT("deltaRMiddleMaxSPRange", 10, "outer margin of that range"),
    LIST(HEPCL_KEY_REAL, "rRangeMiddleSP", 2, -INFINITY, INFINITY, "mm", "otherwise: per z bin, the middles' range of r"),
    LIMIT("rMinMiddle", 60, "otherwise: least r of a middle"),
    LIMIT("rMaxMiddle", 120, "otherwise: largest r of a middle"),
    LIMIT("deltaZMin", -INFINITY, "least z(outer) - z(inner) of a doublet"),
    LIMIT("deltaZMax", INFINITY, "largest z(outer) - z(inner) of a doublet"),
    LIMIT("collisionRegionMin", -150, "least z at which a doublet may cross r = 0"),
    LIMIT("collisionRegionMax", 150, "largest z at which a doublet may cross r = 0"),
    FLAG("interactionPointCut", "also test each doublet against the beam in the transverse plane"),
    REAL("helixCutTolerance", 1, 0, LARGE, "", "factor on the squared smallest helix diameter; below 1 loosens the cut"),
    REAL("sigmaScattering", 5, 0, LARGE, "", "allowance for multiple scattering, in standard deviations"),
    REAL("radLengthPerSeed", 0.05, 1e-12, LARGE, "X0", "material crossed along a seed"),
    FLAG("useStripInfo", "strip mode: slide each point along its strips to fit the track"),
    REAL("toleranceParam", 1.1, 0, LARGE, "half-lengths", "strip mode: how far from a strip's centre a track may pass"),
    REAL("deltaInvHelixDiameter", 3e-5, 0, LARGE, "1/mm", "window of curvature for supporting tops"),
    REAL("compatSeedWeight", 200, -LARGE, LARGE, "", "weight gained for each supporting top"),
    COUNT("compatSeedLimit", 2, 0, ANY_COUNT, "most supporting tops counted; 0 acts as 1"),
    REAL("impactWeightFactor", 1, -LARGE, LARGE, "1/mm", "weight lost for each mm of impact parameter"),
    REAL("zOriginWeightFactor", 1, -LARGE, LARGE, "1/mm", "with confirmation: weight lost for each mm of z origin"),
    REAL("numSeedIncrement", INFINITY, -INFINITY, INFINITY, "", "seedWeightIncrement applies above this many supporting tops"),
    REAL("seedWeightIncrement", 0, -LARGE, LARGE, "", "weight gained then"),
    FLAG("useDeltaRinsteadOfTopRadius", "separate supporting tops by distance from the middle in r and z, not by radius"),
    COUNT("maxSeedsPerSpM", 5, 0, ANY_COUNT, "a middle yields at most this many seeds plus one"),
    COUNT("maxSeedsPerSpMConf", 5, 0, ANY_COUNT, "unconfirmed candidates kept for a middle, also without confirmation"),
    COUNT("maxQualitySeedsPerSpMConf", 5, 0, ANY_COUNT, "confirmed candidates kept for a middle"),
    FLAG("seedConfirmation", "require supporting tops, and drop seeds whose points all have better ones"),
    REGION("centralSeedConfirmationRange", "extent of the central region"),
    REGION("forwardSeedConfirmationRange", "no effect, as in Acts"),
    FLAG("useExtraCuts", "the fixed cuts of ITk fast tracking"),
};
/* clang-format on */

_Static_assert(HEPCL_LENGTH(triplet_keys) == TRIPLET_KEYS, "the length of the list");
