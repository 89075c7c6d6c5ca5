/* What the host and the kernels of the vertex finder share. Compiled as C and as OpenCL C. */
#ifndef HEPCL_VERTICES_TYPES_H
#define HEPCL_VERTICES_TYPES_H

#ifndef __OPENCL_VERSION__
#include <stdbool.h>
#include <stdint.h>
#endif

/* The places of tables, columns, counters and log codes in the declaration, which is in
   src/algorithms/vertices/vertices.c. */
enum { OUT_VERTICES, OUT_LINKS };
enum { IN_D0, IN_Z0, IN_PHI, IN_THETA, IN_QOP, IN_VAR_D0, IN_COV_D0_Z0, IN_VAR_Z0, IN_COLUMNS };
enum {
    VERTEX_X,
    VERTEX_Y,
    VERTEX_Z,
    VERTEX_VAR_X,
    VERTEX_VAR_Y,
    VERTEX_VAR_Z,
    VERTEX_COV_X_Y,
    VERTEX_COV_X_Z,
    VERTEX_COV_Y_Z,
    VERTEX_CHI2,
    VERTEX_NDF,
    VERTEX_TRACKS,
    VERTEX_SUM_PT2,
    VERTEX_COLUMNS
};
enum { LINK_VERTEX, LINK_WEIGHT };

/* A track that crosses an axis steeply tells where on that axis the beam is, and votes. */
enum { VOTES_CAST, VOTES_ABOVE, VOTES_BELOW, VOTES_AN_AXIS, VOTES = 2 * VOTES_AN_AXIS };

/* The first four are the fates of a sound track. */
enum {
    COUNT_USED,
    COUNT_IMPRECISE,
    COUNT_OUT_OF_RANGE,
    COUNT_OFF_BEAM,
    COUNT_VOTES,
    COUNT_SEEDS = COUNT_VOTES + VOTES,
    COUNT_TRACKS_OF_VERTICES,
    COUNT_EVENTS_OFF_BEAM,
    COUNTERS
};

enum { LOG_NOT_FINITE, LOG_BAD_ANGLE, LOG_BAD_COVARIANCE, LOG_TOO_MUCH_WORK };

typedef struct vertex_cuts {
    float beam_x, beam_y, beam_z, beam_var_x, beam_var_y;
    float vote_margin_x, vote_margin_y;
    float z_range, cell_size, most_seed_error, most_variance;
    float most_chi2, inverse_chi2, most_sigmas, background;
    float vertex_cost, merge_chi2, merge_floor2, most_pt;
    /* What the beam adds to a fit: its inverse variances, and the parameters that stay free. */
    float constraint_x, constraint_y, free_parameters;
    uint32_t cells, passes, least_tracks;
} vertex_cuts;

/* Whether so many more than half of the votes are on one side that it is this many standard
   deviations from chance. */
static inline bool is_clear_majority(uint64_t side, uint64_t cast, uint32_t sigmas)
{
    const float lead = (float)(2 * side) - (float)cast;
    return lead > 0 && lead * lead > (float)(sigmas * sigmas) * (float)cast;
}

typedef struct event_state {
    uint32_t pairs[2]; /* of tracks and centres that a pass may weigh, as a low and a high word */
    uint32_t used_tracks;
    uint32_t centres[2]; /* their number, after even and after odd launches */
    uint32_t votes[VOTES];
} event_state;

/* A pass sums the weights w, w a and w a r for each centre, with a track's inverse variance a and
   its distance r. A launch reads one set of these, adds to the next, and clears the third. */
enum { SUM_WEIGHT, SUM_PRECISION, SUM_PULL, PASS_SUMS, SETS_OF_SUMS = 3 };

/* The fit sums the products of x, y, z and the residual r with each other, and three more. */
enum {
    FIT_XX,
    FIT_XY,
    FIT_XZ,
    FIT_XR,
    FIT_YY,
    FIT_YZ,
    FIT_YR,
    FIT_ZZ,
    FIT_ZR,
    FIT_RR,
    FIT_WEIGHT,
    FIT_PT2,
    FIT_TRACKS,
    FIT_SUMS
};

/* The arrays of a job. Those up to ZEROED_ARRAYS start as zeros. */
enum {
    AT_FIRST_VERTICES,
    AT_STATES,
    AT_OCCUPIED_CELLS,
    ZEROED_ARRAYS,
    AT_POINTS = ZEROED_ARRAYS,
    AT_DIRECTIONS,
    AT_TRACK_ORDER,
    AT_LINKS,
    AT_CENTRES,
    AT_SUMS,
    AT_FITS,
    AT_SOLUTIONS,
    AT_HARDNESS,
    AT_RANKS,
    ARRAYS,
    ARRAY_ALIGNMENT = 128
};

typedef struct vertex_layout {
    uint64_t most_work;
    uint32_t events;
    uint32_t slots;  /* the most centres that all events together can have */
    uint32_t copies; /* of the centres: one for each group that shares an event */
    uint32_t at[ARRAYS];
} vertex_layout;

#endif
