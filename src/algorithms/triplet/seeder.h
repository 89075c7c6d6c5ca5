/* A configured triplet seeder, and the functions that its declaration names. */
#ifndef HEPCL_TRIPLET_SEEDER_H
#define HEPCL_TRIPLET_SEEDER_H

#include "triplet/types.h"

#include <hepcl/algorithm.h>

typedef struct search_tier {
    const hepcl_kernel *find;  /* null if the shape has no such tier */
    uint32_t tops;             /* 0 for lists in global memory */
    size_t group_size, groups; /* SIZE_MAX groups: one for each pack of middles */
} search_tier;

typedef struct triplet_seeder {
    hepcl_payload *grid;
    bool gpu_shape;
    size_t compute_units;
    size_t group_size, most_groups;      /* of all kernels but the searches */
    uint32_t local_cells;                /* see index_gpu.cl */
    const hepcl_kernel *count, *scatter; /* make the index in the CPU shape */
    const hepcl_kernel *deal, *sort;     /* and these in the GPU shape */
    const hepcl_kernel *plan, *confirm, *write;
    const hepcl_kernel *windows; /* null without inputVertices */
    search_tier tiers[TIERS], packed_without_variances;
} triplet_seeder;

/* compile.c */
extern const hepcl_launch_size triplet_launch_sizes[];
void triplet_compile(hepcl_setup *setup, const triplet_cuts *cuts, bool strips,
                     triplet_seeder *seeder);

/* enqueue.c */
hepcl_status triplet_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err);

/* review.c */
void triplet_review_results(const hepcl_review *review);

#endif
