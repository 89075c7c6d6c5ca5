/* What the host and the kernels of the clustering share. This file is compiled as C and as OpenCL
   C. */
#ifndef HEPCL_CLUSTERS_TYPES_H
#define HEPCL_CLUSTERS_TYPES_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

enum { OUT_HITS, OUT_LABELS };
enum { CELL_VOLUME, CELL_LAYER, CELL_MODULE, CELL_CH0, CELL_CH1, CELL_VALUE, CELL_HIT_ID };
enum {
    HIT_X,
    HIT_Y,
    HIT_Z,
    HIT_VOLUME,
    HIT_LAYER,
    HIT_MODULE,
    HIT_CELLS,
    HIT_CHARGE,
    HIT_ID,
    HIT_WIDTH_U,
    HIT_WIDTH_V,
    HIT_CLUSTER_WIDTH,
    HIT_LOCAL_Y
};
enum { LABEL_CELL, LABEL_CLUSTER };

/* Every row of the input is in exactly one of the counters before COUNT_WEAK_CLUSTERS. */
enum {
    COUNT_UNKNOWN_MODULE,
    COUNT_OUTSIDE,
    COUNT_MASKED,
    COUNT_BAD_VALUES,
    COUNT_REPEATS,
    COUNT_WEAK_CELLS,
    COUNT_CELLS,
    COUNT_WEAK_CLUSTERS,
    COUNT_CLUSTERS,
    COUNTERS
};
enum { LOG_BAD_VALUE };

/* The room for hits is a capacity, in so many parts of the cells. */
enum { NEED_HITS, HIT_PARTS = 64 };

/* A channel has 16 bits, of which the last number stays free so that no neighbour wraps round. */
enum { MOST_CHANNELS = 65535, MOST_MODULES = 1 << 24 };

/* From the top, a cell's key has the module's index, ch0 << lift in 16 bits, ch1 in 16 bits, and
   lift in 4. A module's lift makes its ch0 fill the field, so that the first bits spread the cells.
 */
enum { CH1_SHIFT = 4, CH0_SHIFT = 20, MODULE_SHIFT = 36 };

/* Even 2^32 such values have a finite sum. */
#define LARGEST_VALUE 1e28F

typedef struct clusters_cuts {
    float least_cell, least_cluster;
    uint32_t joins_corners;
} clusters_cuts;

/* The columns of the derived detector. Its modules are sorted by their three ids, and followed by
   one that has only first_mask. A mask is ch0 << 16 | ch1, and those of a module are sorted. */
enum { DETECTOR_SIZES, DETECTOR_SLOTS, DETECTOR_MODULES, DETECTOR_MASKS };

typedef struct detector_sizes {
    uint32_t modules, masks, slot_bits;
} detector_sizes;

/* An entry of the hash table of the modules. `name` is volume_id << 16 | layer_id, and `channels`
   has the numbers of channels along u and v in the same way. An empty slot has no channels. */
typedef struct module_slot {
    uint32_t name, id, index, channels;
} module_slot;

#define FIRST_SLOT(name, id, slot_bits) \
    (((name)*0x85EBCA6BU + (id)) * 0x9E3779B1U >> (32 - (slot_bits)))

typedef struct module_frame {
    uint32_t name, id, first_mask;
    float centre[3], u[3], v[3], half_u, half_v, pitch_u, pitch_v;
} module_frame;

/* A job's arrays. Those before ZEROED_ARRAYS lie in a zeroed buffer, and the rest in scratch. */
enum { AT_BIN_STARTS, AT_SHARE_STARTS, ZEROED_ARRAYS };
enum { AT_BINNED = ZEROED_ARRAYS, AT_WORK, AT_FOUND, AT_LABELS, ARRAYS };
enum { ARRAY_ALIGNMENT = 128 };

/* What an input row takes of AT_BINNED, AT_WORK and AT_FOUND. */
enum { CELL_BYTES = 16, WORK_BYTES = 104, FOUND_BYTES = 32 };
/* What a group takes of AT_WORK besides, since a CPU reads so many keys past the end of a list. */
enum { KEYS_AT_ONCE = 12, SPARE_WORK_BYTES = 128 };

typedef struct clusters_layout {
    detector_sizes detector;
    /* An event has so many bins, and a cell's bin is its key shifted by so many bits. */
    uint32_t bins, bin_shift;
    uint32_t tile_cells; /* a tile ends with the module in which it reaches this size */
    uint32_t hit_parts, hits_a_part;
    uint32_t wants_widths, wants_labels;
    uint32_t at[ARRAYS]; /* in units of ARRAY_ALIGNMENT */
} clusters_layout;

#endif
