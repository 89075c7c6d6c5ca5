/* Declares the triplet seeder's keys. The names are those of Acts'
 * GridTripletSeedingAlgorithm::Config, and so are the defaults. */
#include "algorithms/triplet/keys.h"

#include "model/declare.h"

#include <float.h>
#include <math.h>

#define PI 3.1415927410125732   /* as a float */
#define PI_ROUNDED_UP 3.1415928 /* still that float */

/* clang-format off */
#define LIMIT_KEY(key, value, meaning) REAL_KEY(key, value, -INFINITY, INFINITY, "mm", meaning)
#define DELTA_R_KEY(key, default_key, meaning) \
    REAL_KEY(key, 0, LEAST, INFINITY, "mm", meaning, .fallback = (default_key))
#define REGION(object, extent) \
    LIMIT_KEY(object ".zMinSeedConf", -FLT_MAX, extent), \
    LIMIT_KEY(object ".zMaxSeedConf", FLT_MAX, extent), \
    LIMIT_KEY(object ".rMaxSeedConf", FLT_MAX, "boundary between small and large radius"), \
    INTEGER_KEY(object ".nTopForSmallR", 0, 0, ANY_COUNT, "tops required at small radius"), \
    INTEGER_KEY(object ".nTopForLargeR", 0, 0, ANY_COUNT, "tops required at large radius"), \
    LIMIT_KEY(object ".seedConfMinBottomRadius", 60, "minImpactSeedConf applies to bottoms inside this radius"), \
    LIMIT_KEY(object ".seedConfMaxZOrigin", 150, "minImpactSeedConf applies to a z origin beyond this"), \
    LIMIT_KEY(object ".minImpactSeedConf", 1, "largest impact parameter of such an unconfirmed seed")

const hepcl_key triplet_keys[] = {
    SIGNED_KEY("bFieldInZ", 2, "T", "field along z; not 0", .record = "field"),
    SIGNED_KEY("beamPosX", 0, "mm", "position of the beam, subtracted from every x", .record = "beamSpot"),
    SIGNED_KEY("beamPosY", 0, "mm", "position of the beam, subtracted from every y", .record = "beamSpot"),
    REAL_KEY("minPt", 0.4, LEAST, LARGE, "GeV", "lowest transverse momentum sought"),
    REAL_KEY("cotThetaMax", 10.01788, LEAST, LARGE, "", "steepest dz/dr of a doublet; sizes automatic z bins"),
    SIZE_KEY("impactMax", 20, "mm", "largest transverse impact parameter"),
    SIZE_KEY("deltaRMin", 5, "mm", "default of both minima below; least separation of supporting tops"),
    REAL_KEY("deltaRMax", 270, LEAST, INFINITY, "mm", "default of both maxima below; sizes the phi and z bins"),
    DELTA_R_KEY("deltaRMinBottom", "deltaRMin", "least r(middle) - r(bottom)"),
    DELTA_R_KEY("deltaRMaxBottom", "deltaRMax", "largest r(middle) - r(bottom)"),
    DELTA_R_KEY("deltaRMinTop", "deltaRMin", "least r(top) - r(middle)"),
    DELTA_R_KEY("deltaRMaxTop", "deltaRMax", "largest r(top) - r(middle)"),
    LIMIT_KEY("rMin", 0, "no effect, as in Acts"),
    REAL_KEY("rMax", 600, LEAST, LARGE, "mm", "points at or beyond it are dropped; sizes the phi bins"),
    SIGNED_KEY("zMin", -2800, "mm", "start of the automatic z bins"),
    SIGNED_KEY("zMax", 2800, "mm", "end of the automatic z bins"),
    REAL_KEY("phiMin", -PI, -PI_ROUNDED_UP, PI_ROUNDED_UP, "rad", "points below it are dropped"),
    REAL_KEY("phiMax", PI, -PI_ROUNDED_UP, PI_ROUNDED_UP, "rad", "points at or above it are dropped"),
    INTEGER_KEY("phiBinDeflectionCoverage", 1, 1, 1e6, "makes the phi bins this many times narrower"),
    INTEGER_KEY("maxPhiBins", 10000, 1, 1e6, "cap on the number of phi bins"),
    INTEGER_KEY("numPhiNeighbors", 1, 0, 1e6, "phi bins searched on each side of the middle's"),
    LIST_KEY(REAL, "zBinEdges", 1, -LARGE, LARGE, "mm", "ascending edges of the z bins; empty: automatic"),
    LIST_KEY(INTEGER, "zBinNeighborsBottom", 2, -1e6, 1e6, "", "per z bin, first and last offset of the bins searched for bottoms; empty: -1, 1"),
    LIST_KEY(INTEGER, "zBinNeighborsTop", 2, -1e6, 1e6, "", "the same for tops"),
    LIST_KEY(INTEGER, "zBinsCustomLooping", 1, 0, 1e6, "", "z bins, numbered from 1, that supply middles, in order; empty: all"),
    FLAG_KEY("useVariableMiddleSPRange", 0, "take the middles' range of r from the event"),
    LIMIT_KEY("deltaRMiddleMinSPRange", 10, "inner margin of that range"),
    LIMIT_KEY("deltaRMiddleMaxSPRange", 10, "outer margin of that range"),
    LIST_KEY(REAL, "rRangeMiddleSP", 2, -INFINITY, INFINITY, "mm", "otherwise: per z bin, the middles' range of r"),
    LIMIT_KEY("rMinMiddle", 60, "otherwise: least r of a middle"),
    LIMIT_KEY("rMaxMiddle", 120, "otherwise: largest r of a middle"),
    LIMIT_KEY("deltaZMin", -INFINITY, "least z(outer) - z(inner) of a doublet"),
    LIMIT_KEY("deltaZMax", INFINITY, "largest z(outer) - z(inner) of a doublet"),
    LIMIT_KEY("collisionRegionMin", -150, "least z at which a doublet may cross r = 0"),
    LIMIT_KEY("collisionRegionMax", 150, "largest z at which a doublet may cross r = 0"),
    FLAG_KEY("interactionPointCut", 0, "also test each doublet against the beam in the transverse plane"),
    SIZE_KEY("helixCutTolerance", 1, "", "factor on the squared smallest helix diameter; below 1 loosens the cut"),
    SIZE_KEY("sigmaScattering", 5, "", "allowance for multiple scattering, in standard deviations"),
    REAL_KEY("radLengthPerSeed", 0.05, 1e-12, LARGE, "X0", "material crossed along a seed"),
    FLAG_KEY("useStripInfo", 0, "strip mode: slide each point along its strips to fit the track"),
    SIZE_KEY("toleranceParam", 1.1, "half-lengths", "strip mode: how far from a strip's centre a track may pass"),
    SIZE_KEY("deltaInvHelixDiameter", 3e-5, "1/mm", "window of curvature for supporting tops"),
    SIGNED_KEY("compatSeedWeight", 200, "", "weight gained for each supporting top"),
    INTEGER_KEY("compatSeedLimit", 2, 0, ANY_COUNT, "most supporting tops counted; 0 acts as 1"),
    SIGNED_KEY("impactWeightFactor", 1, "1/mm", "weight lost for each mm of impact parameter"),
    SIGNED_KEY("zOriginWeightFactor", 1, "1/mm", "with confirmation: weight lost for each mm of z origin"),
    REAL_KEY("numSeedIncrement", INFINITY, -INFINITY, INFINITY, "", "seedWeightIncrement applies above this many supporting tops"),
    SIGNED_KEY("seedWeightIncrement", 0, "", "weight gained then"),
    FLAG_KEY("useDeltaRinsteadOfTopRadius", 0, "separate supporting tops by distance from the middle in r and z, not by radius"),
    INTEGER_KEY("maxSeedsPerSpM", 5, 0, ANY_COUNT, "a middle yields at most this many seeds plus one"),
    INTEGER_KEY("maxSeedsPerSpMConf", 5, 0, ANY_COUNT, "unconfirmed candidates kept for a middle, also without confirmation"),
    INTEGER_KEY("maxQualitySeedsPerSpMConf", 5, 0, ANY_COUNT, "confirmed candidates kept for a middle"),
    FLAG_KEY("seedConfirmation", 0, "require supporting tops, and drop seeds whose points all have better ones"),
    REGION("centralSeedConfirmationRange", "extent of the central region"),
    REGION("forwardSeedConfirmationRange", "no effect, as in Acts"),
    FLAG_KEY("useExtraCuts", 0, "the fixed cuts of ITk fast tracking"),
    FLAG_KEY("useTimeDoubletCut", 0, "require a doublet's times to differ by the flight of light"),
    SIZE_KEY("doubletTimeCutNSigma", 5, "", "tolerance of that cut, in standard deviations"),
    FLAG_KEY("useTimeTripletCut", 0, "require a triplet's times to agree, less the flight of light"),
    SIZE_KEY("tripletTimeChi2Max", 15, "", "largest chi2 of that cut, which has two degrees of freedom"),
    FLAG_KEY("inputVertices", 0, "take the input vertices, and require each doublet to point at one in z"),
    SIZE_KEY("vertexZNSigma", 3, "", "half the window around a vertex, in standard deviations of its z"),
    SIZE_KEY("vertexZMargin", 0, "mm", "added to that half"),

    /* Acts leaves these to the code that makes its space points. */
    LIST_KEY(INTEGER, "seedingLayers", 2, 0, UINT16_MAX, "", "volume_id and layer_id of the points that take part; empty: all"),
    SIZE_KEY("defaultVarR", 0, "mm^2", "var_r of input without that column"),
    SIZE_KEY("defaultVarZ", 0, "mm^2", "var_z of input without that column"),
    SIZE_KEY("defaultVarT", 0, "ns^2", "var_t of input without that column; 0: the cuts on time need the column"),
};
/* clang-format on */

_Static_assert(HEPCL_LENGTH(triplet_keys) == TRIPLET_KEYS, "the length of the list");
