/* What the triplet seeder's host side and kernels share. Compiled as C and as OpenCL C. */
#ifndef HEPCL_TRIPLET_TYPES_H
#define HEPCL_TRIPLET_TYPES_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

/* The places of columns, counters and log codes in the declaration, which is in
 * src/algorithms/triplet/triplet.c. */
enum triplet_input_column {
    IN_X,
    IN_Y,
    IN_Z,
    IN_VAR_R,
    IN_VAR_Z,
    IN_STRIP,
    IN_STRIP_END = IN_STRIP + 12,
    IN_T = IN_STRIP_END,
    IN_VAR_T,
    IN_VOLUME,
    IN_LAYER,
    IN_END
};

enum triplet_input { INPUT_POINTS, INPUT_VERTICES };
enum triplet_vertex_column { VERTEX_Z, VERTEX_VAR_Z };

enum triplet_output_column {
    OUT_BOTTOM,
    OUT_MIDDLE,
    OUT_TOP,
    OUT_QUALITY,
    OUT_VERTEX_Z,
    OUT_PHI,
    OUT_THETA,
    OUT_QOP,
    OUT_HITS,
    OUT_HIT_COUNT
};

enum { SEED_HITS = 3 };

/* The columns of the payload that holds the cuts and the grid, in one row. */
enum triplet_grid_column { GRID_CUTS, GRID_PHI_EDGES, GRID_Z_EDGES, GRID_Z_BINS, GRID_LAYERS };

enum triplet_counter {
    COUNT_POINTS,
    COUNT_MIDDLES,
    COUNT_PARTNERS,
    COUNT_TOPS,
    COUNT_BOTTOMS,
    COUNT_CANDIDATES,
    COUNT_SEEDS
};

enum triplet_log_code {
    LOG_NOT_FINITE,
    LOG_ON_BEAM_LINE,
    LOG_NEGATIVE_VARIANCE,
    LOG_TOO_MUCH_WORK,
    LOG_BAD_VERTEX,
    LOG_TOO_MANY_VERTICES
};

enum triplet_capacity { NEED_PICKS, NEED_LARGE_TIER, NEED_TOPS, NEED_CANDIDATES, NEED_ROUNDS };

/* The search kernels: packs of middles in local memory, one large middle in local memory, and one
   in global memory. The CPU shape has only the last. */
enum triplet_tier { TIER_PACKED, TIER_LARGE, TIER_GLOBAL, TIERS };

/* The most middles in the pack of a group of so many items. */
#define PACK_OF(items) ((items) >= 128 ? 8U : (items) >= 64 ? 4U : (items) >= 32 ? 2U : 1U)

/* The lists of middles that wait for those kernels. A packed list has the middles with so few tops
 * that MIDDLES_A_PACK of them fit in a pack: 1, 2, 3, 4, 6 or 8. */
enum triplet_list { PACKED_LISTS = 6, LIST_LARGE = PACKED_LISTS, LIST_GLOBAL, LISTS };
#define MIDDLES_A_PACK(list) ((list) < 4 ? (list) + 1U : 2U * (list)-2U)

/* The partner index cuts r into SLICES. A middle looks at one range of z in each, and at two in the
 * slice that it lies in. The ranges up to that slice's number hold bottoms, and the later ones
 * tops. */
#define SLICES 31
#define RANGES 32

/* An event has at most this many cells for each row, beyond one for each bin and slice. */
#define ORDER_CELLS_PER_ROW 2
#define PARTNER_CELLS_PER_ROW 6

/* The sizes of the sort in index_gpu.cl. The limits are for one event. */
#define MOST_TILES(local_cells) ((local_cells) / 4)
#define MOST_PILES 512
#define ENTRIES_A_PILE 768
#define TILE_NOTE_WORDS (4 + MOST_PILES + 1)

/* A group that confirms seeds takes so many picks, and the rest of its last middle's. */
#define PICKS_A_GROUP(items) ((items) - (items) / 4)

/* The budget of work is counted in units of this many steps. */
#define WORK_UNIT 256

/* Of an event. Each is ranked against all the others. */
#define MOST_VERTICES 10000

#define MM_PER_NS 299.792458f

/* Spare entries behind an array that is read or written a vector at a time. */
#define PADDING 16

/* The sizes of the kernels' structs and lists, for which the host makes room. */
#define MIDDLE_BYTES 64
#define PICK_BYTES 32
#define PICK_RUN_WORDS 4
#define CANDIDATE_WORDS 7
#define BUCKETS_PER_TOP 1
#define BOTTOM_BATCH 256
#define BOTTOM_BATCH_ARRAYS 13

/* The words of a group's lists. Both capacities are multiples of 4, which keeps vectors aligned.
   In the GPU shape, the errors of tops take the last third of their list. */
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define TOP_WORDS(gpu) ((gpu) ? 4U : 6U)
#define TOPS_WITH_ERRORS(tops) ((tops) / 3 * 2)
#define SORT_WORDS(tops, candidates) LARGER(2 * ((tops) + PADDING), (candidates) + 4 * PADDING)
#define PASSING_WORDS(gpu, tops) ((TOP_WORDS(gpu) + 1) * ((tops) + PADDING))
#define LIST_WORDS(gpu, tops, candidates)                                                     \
    ((TOP_WORDS(gpu) + BUCKETS_PER_TOP) * ((tops) + PADDING) + SORT_WORDS(tops, candidates) + \
     LARGER(PASSING_WORDS(gpu, tops), CANDIDATE_WORDS * (candidates)))
#define QUEUE_WORDS(tops) (2 * (tops)) /* in local memory only; see queue_gpu.cl */
#define BOTTOM_BATCH_WORDS (BOTTOM_BATCH_ARRAYS * (BOTTOM_BATCH + 2 * PADDING))

typedef struct confirmation_region {
    float r_large;
    uint32_t tops_small_r, tops_large_r;
    float least_bottom_r, most_z_origin, most_impact;
} confirmation_region;

/* The settings, as the kernels use them. */
typedef struct triplet_cuts {
    float beam_x, beam_y, field; /* the field in GeV/mm, whose sign matters only to q/p */
    float var_r, var_z, var_t;   /* for input without those columns */
    uint32_t layer_count;        /* of GRID_LAYERS; 0 if points on any layer take part */

    uint32_t phi_bins, z_bins, middle_z_bins;
    /* A point is filed under each neighbourhood in phi that it belongs to. */
    uint32_t neighbourhoods, copies;
    float phi_bins_per_rad, r_max, inverse_r_max, slices_per_mm, slice_mm;
    float z_dense, z_stretched_low, z_stretched_scale; /* see z_bucket */
    uint32_t middles_from_event, middles_by_z_bin;
    float middle_margin_low, middle_margin_high;

    float bottom_dr_min, bottom_dr_max, top_dr_min, top_dr_max, dz_min, dz_max;
    float collision_min, collision_max, cot_max, impact_max;
    uint32_t interaction_point_cut, extra_cuts, extra_doublet_cut;
    uint32_t doublet_time_cut, triplet_time_cut, vertex_cut;
    float doublet_time_sigmas2, triplet_time_chi2, vertex_sigmas, vertex_margin;

    float diameter2, inverse_diameter; /* of the smallest helix */
    float scattering, scattering_per_curvature, strip_tolerance;

    float curvature_window, support_separation, support_weight, impact_weight, z_origin_weight;
    float increment_above, increment;
    uint32_t support_limit, separate_in_rz;

    uint32_t most_seeds, most_ordinary, most_confirmed;
    uint32_t confirmation;
    float central_z_min, central_z_max;
    confirmation_region central, forward;
} triplet_cuts;

typedef struct triplet_z_bin {
    float bottom_z_low, bottom_z_high, top_z_low, top_z_high; /* the high ends are excluded */
    float middle_r_low, middle_r_high;
    uint32_t order; /* its place in the loop over middles, or UINT32_MAX */
} triplet_z_bin;

/* The zeroed block starts with this, and then has an event_state for each event. */
typedef struct triplet_state {
    uint32_t listed[LISTS];
    uint32_t taken[TIERS]; /* packs, or in the CPU shape places, that groups have claimed */
    uint32_t picks;
    uint32_t planned_too_much;
} triplet_state;

typedef struct event_state {
    uint32_t work;              /* in WORK_UNITs */
    uint32_t r_high, not_r_low; /* bits of the extreme radii; the lowest complemented */
    uint32_t has_variances;
} event_state;

/* The sizes of one attempt. */
typedef struct triplet_layout {
    uint32_t events, rows, index_stride;
    uint32_t work_limit, pick_capacity, rounds;
    uint32_t most_tops[LISTS - 1]; /* the most partners above a middle of each list */
    uint32_t large_tier;           /* whether it is launched */
    uint32_t global_tops, global_list_tops, global_candidates;
    uint32_t first_partner_cell;
    /* In the GPU shape: the tiles of an event, and the log2 of the ranks that a group writes. */
    uint32_t tiles, write_shift;
    /* Where arrays start in the zeroed block, in words. The cell_bounds come last, since the GPU
       shape does not zero them. */
    uint32_t cell_bounds, seed_counts, seeds_by_group, searched, innermost, pick_runs, point_marks,
        round_changed;
    uint32_t windows_of_event, window_lows, window_highs; /* the first has their start and number */
} triplet_layout;

#endif
