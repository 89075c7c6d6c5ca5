/* What the host and the kernels of the follower share. Compiled as C and as OpenCL C. */
#ifndef HEPCL_FOLLOW_TYPES_H
#define HEPCL_FOLLOW_TYPES_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

/* The places of tables, columns, counters and log codes in the declaration, which is in
   src/algorithms/follow/follow.c. The output "rest" has the columns of the input "hits", and the
   input "earlier" those of the output "tracks". */
enum { IN_HITS, IN_SEEDS, IN_EARLIER };
enum { OUT_TRACKS, OUT_REST };
enum { HIT_X, HIT_Y, HIT_Z, HIT_VOLUME, HIT_LAYER, HIT_MODULE, HIT_VAR_U, HIT_VAR_V, HIT_ROW };
enum { SEED_HITS, SEED_HIT_COUNT, SEED_BOTTOM, SEED_MIDDLE, SEED_TOP };

enum { PARAMETERS = 5, TRIANGLE = PARAMETERS * (PARAMETERS + 1) / 2 };
enum {
    TRACK_PARAMETERS,
    TRACK_CHI2 = TRACK_PARAMETERS + PARAMETERS,
    TRACK_NDF,
    TRACK_HOLES,
    TRACK_HITS,
    TRACK_HIT_COUNT,
    TRACK_COVARIANCE,
    TRACK_SCORE = TRACK_COVARIANCE + TRIANGLE,
    TRACK_SEED,
    TRACK_PASS,
    TRACK_PT,
    TRACK_ETA,
    TRACK_CHARGE,
    TRACK_COLUMNS
};

/* Each seed ends in exactly one of the counters from COUNT_UNUSABLE to COUNT_TRACKS, its fate. */
enum {
    COUNT_HITS,
    COUNT_OFF_LAYER,
    COUNT_UNKNOWN_MODULES,
    COUNT_SEEDS,
    COUNT_STEPS,
    COUNT_CROWDED,
    COUNT_UNUSABLE,
    COUNT_NO_HELIX,
    COUNT_UNREACHED,
    COUNT_MISFITS,
    COUNT_UNSOUND,
    COUNT_WEAK,
    COUNT_CLONES,
    COUNT_TRACKS,
    COUNT_TRACK_HITS,
    COUNT_CHI2,
    COUNTERS
};

enum { LOG_NOT_FINITE, LOG_NEGATIVE_VARIANCE, LOG_TOO_MUCH_WORK };

/* The capacities that can grow: the seeds of the whole job, and the hits that are left over, in
   REST_PARTS of the bound on all hits. */
enum { NEED_SEEDS, NEED_REST, REST_PARTS = 256 };

enum {
    LEAST_SEED_HITS = 3,
    MOST_TRACK_HITS = 32,
    MOST_OUTWARD_HITS = 28, /* which leaves room for four inner ones */
    MOST_LAYER_HITS = 4,
    MOST_STEPS = 40,
    MOST_WINDOW_HITS = 16,
    MOST_HOLES_IN_A_ROW = 3,
    BANDS = 32
};

/* The budget of work is kept in units of this many steps, each a look at a hit. A seed costs one
   unit, so that only seeds with unusually full windows must touch the event's account. */
enum { WORK_UNIT = 4096 };

/* The settings, as the kernels use them. A bend is a curvature in 1/mm for each e/GeV of q/pT. */
typedef struct follow_cuts {
    float uniform_bend, field_centre_x, field_centre_y;
    float beam_x, beam_y, beam_variance;
    float mass2, energy_loss, loss_spread;
    float most_chi2, window_sigmas, hole_cost, least_gap, least_score;
    float most_shared[2]; /* in the votes after the outward and the inward sweep */
    uint32_t least_hits, is_displaced, fits_only, pass;
} follow_cuts;

/* The detector is a derived product with these columns. */
enum { DETECTOR_SIZES, DETECTOR_LAYERS, DETECTOR_NAMES, DETECTOR_MODULES, DETECTOR_FIELD };

typedef struct detector_sizes {
    /* The table of layers has the barrels by radius, a stop, the discs by z, and another stop. A
       stop's place is NaN, so no track reaches it. */
    uint32_t barrels, layers;
    uint32_t name_mask; /* one less than the slots of the hash table, which are a power of two */
    uint32_t has_modules, has_map;
    /* The field map has so many cells in r and z. A scale is the cells in one mm. */
    uint32_t r_cells, z_cells;
    float r_start, z_start, r_scale, z_scale;
} detector_sizes;

/* A layer is two rows of eight floats. The first is all that is needed to find the next layer. */
enum {
    LAYER_PLACE, /* the radius of a barrel, or z of a disc */
    LAYER_LEAST,
    LAYER_MOST,
    LAYER_HALF_DEPTH,
    LAYER_IS_DISC,
    LAYER_IS_PASSIVE,
    LAYER_BAND_SCALE, /* the bands in one mm */
    LAYER_BAND_WIDTH,
    LAYER_VARIANCE_U,
    LAYER_VARIANCE_V,
    LAYER_SLANT_MATERIAL,
    LAYER_FLAT_MATERIAL,
    LAYER_MATERIAL_DEPTH,
    LAYER_BLUR,
    LAYER_FLOATS = 16
};

/* A hash table, at most half full, leads from a hit's ids to its layer and that layer's modules. An
   empty slot has the layer UINT32_MAX. */
typedef struct name_slot {
    uint32_t name; /* volume_id * 65536 + layer_id */
    uint32_t layer, first_module, modules;
} name_slot;

#define NAME_HASH(name) ((name)*0x9E3779B1U >> 16)

/* The modules are sorted by layer, and then by id. */
typedef struct module_axes {
    uint32_t id, layer;
    float u[3], v[3];
} module_axes;

/* A cell of the field map has Br and Bz at its four corners, as bends, with r running fastest. */
enum { FIELD_CELL_FLOATS = 8 };

/* All that is known of one seed. The sweeps rewrite `hits`: the outward one fills it from the
   front, and the inward one from the back. */
typedef struct candidate {
    uint32_t seed, fate, hit_count, step_count;
    uint32_t steps_taken, crowded_windows, holes;
    float score, chi2;
    /* After the outward sweep, the state with its variances. After the inward one, the perigee's
       parameters and their covariance. */
    float values[PARAMETERS + TRIANGLE];
    float pt, eta;
    uint32_t hits[MOST_TRACK_HITS];
    uint32_t steps[MOST_STEPS];
} candidate;

/* The events of a job keep their counts apart by a cache line. */
typedef struct event_state {
    uint32_t placed_hits, placed_seeds, survivors, work;
    uint32_t unused[12];
} event_state;

/* The hits are indexed by line, which is a band of a layer, and then by cell in phi. An event has
   LEAST_CELLS in a line, or more while that keeps its cells within CELLS_A_HIT for each hit. */
enum { LEAST_CELLS = 8, MOST_CELLS = 1024, CELLS_A_HIT = 4, LINES_A_GROUP = 4 };

/* The arrays of a job lie in two buffers, of which one starts zeroed. */
enum {
    AT_PLACES,
    AT_STATES,
    AT_CELLS,
    AT_BUCKETS,
    ZEROED_ARRAYS,
    AT_HITS = ZEROED_ARRAYS,
    AT_NOTES,
    AT_BIDS,
    AT_ENTRIES,
    AT_SEED_ORDER,
    AT_SURVIVORS,
    AT_CANDIDATES,
    ARRAYS
};

enum { ARRAY_ALIGNMENT = 128 };

typedef struct follow_layout {
    detector_sizes detector;
    uint32_t rows, events;      /* the rows are an upper bound on the job's hits */
    uint32_t seed_room;         /* for the whole job */
    uint32_t seed_width;        /* of the seeds' list of hits; 0 if they have bottom, middle, top */
    uint32_t most_spread_items; /* see seed_turns in job.cl */
    uint32_t most_work;         /* in units of WORK_UNIT */
    uint32_t at[ARRAYS];        /* in units of ARRAY_ALIGNMENT */
} follow_layout;

/* An event's first group of follow_write completes the outputs. So many further groups write the
   new tracks, copy the earlier ones, and write the hits left over. */
typedef struct write_plan {
    uint32_t track_groups, copy_groups, rest_groups;
    uint32_t has_earlier;
    uint32_t rest_parts; /* the room of the output rest, in REST_PARTS */
} write_plan;

#endif
