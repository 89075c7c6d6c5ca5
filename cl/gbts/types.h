/* What the host and the kernels of GBTS share. Compiled as C and as OpenCL C. */
#ifndef HEPCL_GBTS_TYPES_H
#define HEPCL_GBTS_TYPES_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

/* The places of columns, tables, counters and log codes in the declaration, which is in
 * src/algorithms/gbts/gbts.c. */
enum { IN_X, IN_Y, IN_Z, IN_VOLUME, IN_LAYER, IN_WIDTH, IN_LOCAL_Y };
enum { OUT_SEEDS, OUT_EDGES, OUT_LINKS };
enum { SEED_QUALITY, SEED_HITS, SEED_HIT_COUNT, SEED_PHI, SEED_THETA, SEED_QOP };
enum { EDGE_INNER, EDGE_OUTER, EDGE_LEVEL };
enum { LINK_OUTER_EDGE, LINK_INNER_EDGE };

enum {
    COUNT_BINS,
    COUNT_BIN_PAIRS,
    COUNT_NODES,
    COUNT_EDGES,
    COUNT_LINKS,
    COUNT_TOP_LEVEL,
    COUNT_CANDIDATES,
    COUNT_SEEDS
};

enum { LOG_NOT_FINITE, LOG_ON_BEAM_LINE, LOG_TOO_MUCH_WORK, LOG_TOO_MANY_PATHS };

/* The capacities that can grow. That of seeds is for the whole job, and the others for each event.
 * A head is an edge whose level is high enough to start a seed, and takes slots in the list of its
 * level. */
enum { NEED_EDGES, NEED_LINKS, NEED_SLOTS, NEED_LEVELS, NEED_CANDIDATES, NEED_SEEDS };

enum { MAX_LEVEL = 16, MAX_HITS = MAX_LEVEL + 1, MAX_PASSES = 32, GATE_CELLS = 16 };
/* Seeds are put in order through buckets of quality. These are so many because the qualities of
 * good seeds crowd at one value for each length. */
enum { BUCKET_RUNS = 1024, BUCKETS_A_RUN = 16, QUALITY_BUCKETS = BUCKET_RUNS * BUCKETS_A_RUN };
enum { PHI_CELLS = 256, CELL_STRIDE = PHI_CELLS + 1 };

/* The settings, as the kernels use them; cuts.c derives them from the keys. */
typedef struct gbts_cuts {
    float beam_x, beam_y, field;
    uint32_t uses_widths;
    float widest_endcap_cluster, module_half_length, module_edge;
    /* A bin pair's window in phi is offset + slope * D, where D is its depth in r. The second
     * offset and slope apply from D = window_switch on. */
    float window_offset[2], window_slope[2], window_switch;
    float least_dr, most_tau, most_kappa[2], kappa_switch;
    /* The region of interest, at the beam line and at outer_radius. */
    float least_z0, most_z0, outer_radius, least_outer_z, most_outer_z;
    float gate_start, gate_scale, gate_tolerance, precut_ratio;
    float link_ratio, link_dphi, link_dkappa;
    float scattering_angle, material, sigma_x, sigma_y, most_chi2_x, most_chi2_y;
    float weight_x, weight_y, hit_reward, most_curvature, most_fitted_z0;
    /* A head whose exp(-eta) is outside these masks its edges. */
    float least_unmasking, most_unmasking;
    float hit_share;
    float best_quality, quality_buckets_per_unit;
    uint32_t least_level;
} gbts_cuts;

/* The columns of the geometry, a payload of one row. */
enum {
    GEOMETRY_SIZES,
    GEOMETRY_LAYERS,
    GEOMETRY_BINS,
    GEOMETRY_SLOPES,
    GEOMETRY_PAIRS,
    GEOMETRY_WIDTHS
};

typedef struct gbts_sizes {
    uint32_t layer_bits, bins, pairs, width_lines, passes;
    uint32_t longest_chain; /* of bin pairs, up to MAX_LEVEL */
    uint32_t gated_passes;  /* a bit for each */
} gbts_sizes;

enum { IS_ENDCAP = 1, IS_GATED = 2, IS_PRECUT = 4, HAS_WIDTH_TABLE = 8 };

/* A slot of a hash table with 2^layer_bits of them. An empty one has no bins. */
typedef struct gbts_layer {
    uint32_t key, first_bin, bins, flags;
} gbts_layer;

static inline uint32_t layer_key(uint32_t volume, uint32_t layer)
{
    return volume << 16 | layer;
}

static inline uint32_t first_layer_slot(uint32_t key, uint32_t bits)
{
    return key * 0x9E3779B1U >> (32 - bits);
}

/* An eta bin of a layer. Its range of GEOMETRY_PAIRS lists the outer bins that it pairs with. Its
 * edges are made in a pass no earlier than those of these bins. */
typedef struct gbts_bin {
    uint32_t first_pair, pairs, pass, flags;
} gbts_bin;

/* A load waits behind the atomics on its cache line, so busy words have lines of their own. */
#define STARTS_LINE __attribute__((aligned(128)))

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the padding is on purpose */
typedef struct event_state {
    uint32_t stopped; /* the complement of the first launch that could not finish; else 0 */
    uint32_t spent, too_many_paths, top_level;
    STARTS_LINE uint32_t work[2];
    STARTS_LINE uint32_t nodes;
    uint32_t links, candidates, seeds;
    STARTS_LINE uint32_t continued;
    STARTS_LINE uint32_t slots[MAX_LEVEL + 1]; /* those taken in each level's list of heads */
    STARTS_LINE uint32_t turns_taken;          /* see follow_gpu.cl */
    STARTS_LINE uint32_t turns_done;
    STARTS_LINE uint32_t edges[MAX_PASSES];
    uint32_t tasks[MAX_PASSES];
} event_state;

enum { LEAST_TASK_NODES = 4 };

/* Nodes of one bin whose edges a group makes. */
typedef struct edge_task {
    uint32_t first_node, nodes, first_pair, pairs, flags;
    float least_r; /* of the bin */
    uint32_t unused[2];
} edge_task;

/* `edge` continues the edge `of` inwards. The links of an edge form a list through `next`. Links
 * are numbered from 1, so that 0 ends a list. */
typedef struct gbts_link {
    uint32_t edge, inner_node, next, of;
} gbts_link;

/* A continuation one level down, with all that a path needs to take it. The branches of an edge
 * form a list that starts at the place of its first link. `below` starts the continuation's list in
 * turn. */
typedef struct gbts_branch {
    float point[4];
    uint32_t edge, next, below, paths;
} gbts_branch;

typedef struct gbts_candidate {
    float quality;
    uint32_t next_tie;
    uint32_t hits, rows[MAX_HITS];
} gbts_candidate;

/* The first of these arrays are in the zeroed block, and the others in the scratch block. */
enum {
    AT_STATES,
    AT_CELLS,
    AT_BUCKETS,
    AT_RUN_SEEDS,
    AT_OWNERS,
    AT_FIRST_TIES,
    AT_OPEN_GATES,
    AT_GRAPH_STARTS,
    ZEROED_ARRAYS,
    AT_STAGED = ZEROED_ARRAYS,
    AT_NODES,
    AT_TAU_RANGES,
    AT_POINTS,
    AT_ROWS,
    AT_OUTGOING,
    AT_EXTENTS,
    AT_TASKS,
    AT_ENDS,
    AT_SLOPES,
    AT_EDGE_STATES,
    AT_LINKS,
    AT_CONTINUED,
    AT_BRANCHES,
    AT_HEADS,
    AT_CANDIDATES,
    AT_SEEDS,
    ARRAYS
};

enum { ARRAY_ALIGNMENT = 128, NODE_PADDING = 16 };

/* The sizes of one attempt, and where its arrays start. */
typedef struct gbts_layout {
    uint64_t most_work;
    gbts_sizes sizes;
    uint32_t rows, events;
    uint32_t edges, links, slots, levels, candidates, seeds; /* the capacities */
    uint32_t task_windows;                                   /* see task_size in nodes.cl */
    uint32_t event_groups; /* those that a GPU can run at once for each event */
    uint32_t most_looks;   /* how long an item of gbts_levels waits for others */
    uint32_t graph_stride; /* of AT_GRAPH_STARTS; 0 if the graph is not wanted */
    uint32_t at[ARRAYS];   /* in units of ARRAY_ALIGNMENT */
} gbts_layout;

#endif
