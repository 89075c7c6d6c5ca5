/* A configured follower, and the functions that its declaration names. */
#ifndef HEPCL_FOLLOW_FOLLOWER_H
#define HEPCL_FOLLOW_FOLLOWER_H

#include "algorithms/follow/keys.h"
#include "algorithms/follow/records.h"

typedef enum follow_stage {
    COUNT_CELLS,
    START_CELLS,
    FILL_CELLS,
    SWEEP_OUTWARDS,
    BREAK_TIES,
    JUDGE,
    SWEEP_INWARDS,
    WRITE,
    STAGES
} follow_stage;

typedef struct follower {
    follow_cuts cuts;
    hepcl_payload *preset_tables[FOLLOW_TABLES];
    const hepcl_kernel *kernels[STAGES]; /* null for a stage that the device does not need */
    bool gpu_shape;
    size_t group_size, compute_units, resident_groups;
    uint32_t most_spread_items;
} follower;

/* compile.c */
extern const hepcl_launch_size follow_launch_sizes[];
hepcl_status follow_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err);
void follow_release(void *state);

/* detector.c: makes the kernels' tables from a recipe whose inputs are the FOLLOW_TABLES. */
hepcl_host_producer follow_make_detector;

/* enqueue.c */
hepcl_status follow_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err);

/* review.c */
void follow_review_conditions(const hepcl_review *review);
void follow_review_results(const hepcl_review *review);

#endif
