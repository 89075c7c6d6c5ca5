/* Makes up the fitted tracks of many collisions, for the self-test and the tests. */
#ifndef HEPCL_VERTICES_COLLISIONS_H
#define HEPCL_VERTICES_COLLISIONS_H

#include "simulation/random.h"

#include <hepcl/table.h>

typedef struct perigee {
    float d0, z0, phi, theta, qop, var_d0, cov_d0_z0, var_z0;
} perigee;

typedef struct collision_model {
    double beam[3], sigmas[3]; /* in x, y and z */
    double mean_tracks;        /* of a collision */
} collision_model;

/* Fills all `count` tracks, collision by collision. One in twenty comes from a decay. */
void simulate_collisions(const collision_model *model, random_source *random, perigee *tracks,
                         size_t count);

hepcl_status view_of_perigees(const perigee *tracks, size_t count, hepcl_table **out,
                              hepcl_error *err);

#endif
