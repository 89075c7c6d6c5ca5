/* A configured vertex finder, and the functions that its declaration names. */
#ifndef HEPCL_VERTICES_FINDER_H
#define HEPCL_VERTICES_FINDER_H

#include "vertices/types.h"

#include <hepcl/algorithm.h>

typedef enum vertex_stage { PREPARE, SEED, WEIGH, ASSIGN, SOLVE, WRITE, STAGES } vertex_stage;

typedef struct vertex_finder {
    vertex_cuts cuts;
    const hepcl_kernel *kernels[STAGES];
    bool gpu_shape;
    size_t group_size, most_groups;
} vertex_finder;

/* keys.c */
enum { VERTEX_KEYS = 18 };
extern const hepcl_key vertex_keys[VERTEX_KEYS];
hepcl_status vertices_check_keys(hepcl_settings *settings, hepcl_error *err);
vertex_cuts vertex_cuts_from(const hepcl_settings *settings);

/* compile.c */
extern const hepcl_launch_size vertices_launch_sizes[];
hepcl_status vertices_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                                hepcl_error *err);

/* enqueue.c */
hepcl_status vertices_enqueue(hepcl_pass *pass, const void *state, hepcl_error *err);

/* review.c */
void vertices_review_results(const hepcl_review *review);

#endif
