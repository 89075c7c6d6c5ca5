/* A configured finder of clusters, and the functions that its declaration names. */
#ifndef HEPCL_CLUSTERS_FINDER_H
#define HEPCL_CLUSTERS_FINDER_H

#include "algorithms/clusters/records.h"
#include "clusters/types.h"

typedef enum clusters_stage {
    COUNT,
    SCATTER,
    FIND,
    WRITE_HITS,
    WRITE_LABELS,
    STAGES
} clusters_stage;

typedef struct cluster_finder {
    clusters_cuts cuts;
    const hepcl_kernel *kernels[STAGES];
    bool gpu_shape;
    size_t compute_units, resident_groups;
    uint32_t group_cells, tile_cells; /* the fewest cells that are worth a group, and a tile */
    /* A GPU splits a module into 2^bits bins, since atomics on one line of its cache take turns. */
    uint32_t most_split_bits;
} cluster_finder;

/* compile.c */
extern const hepcl_launch_size clusters_launch_sizes[];
hepcl_status clusters_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                                hepcl_error *err);

/* detector.c: makes the kernels' tables from a recipe whose inputs are the records. */
hepcl_host_producer clusters_make_detector;

/* enqueue.c */
hepcl_status clusters_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err);

/* review.c */
void clusters_review_conditions(const hepcl_review *review);
void clusters_review_results(const hepcl_review *review);

#endif
