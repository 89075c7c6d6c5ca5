/* A configured GBTS seeder, and the functions that its declaration names. */
#ifndef HEPCL_GBTS_SEEDER_H
#define HEPCL_GBTS_SEEDER_H

#include "algorithms/gbts/network.h"

typedef enum gbts_stage {
    STAGE_HITS,
    PLACE_NODES,
    MAKE_EDGES,
    MAKE_LINKS,
    FIND_LEVELS,
    FOLLOW_PATHS,
    DROP_CLONES,
    WRITE_SEEDS,
    COUNT_GRAPH,
    WRITE_GRAPH,
    STAGES
} gbts_stage;

typedef struct gbts_seeder {
    gbts_cuts cuts;
    geometry_keys geometry;
    hepcl_payload *preset_tables[GBTS_TABLES]; /* for those that the conditions lack; or null */
    const hepcl_kernel *kernels[STAGES];
    bool gpu_shape, groups_may_wait;
    size_t group_size, compute_units, resident_groups;
    uint32_t task_windows;
    double most_first_edges, work_factor;
} gbts_seeder;

/* compile.c */
extern const hepcl_launch_size gbts_launch_sizes[];
hepcl_status gbts_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                            hepcl_error *err);

/* enqueue.c */
hepcl_status gbts_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err);

/* review.c */
void gbts_review_conditions(const hepcl_review *review);
void gbts_review_results(const hepcl_review *review);
hepcl_status gbts_list_volumes(const hepcl_review *review, uint32_t *volumes, size_t room,
                               size_t *count, hepcl_error *err);

#endif
