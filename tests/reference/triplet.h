/* Triplet seeding in plain serial C, written to be read: every middle looks at every point.
   It is the tests' oracle, so it shares no code with src/triplet or the kernels. */
#ifndef HEPCL_TESTS_REFERENCE_TRIPLET_H
#define HEPCL_TESTS_REFERENCE_TRIPLET_H

#include <hepcl/settings.h>

/* In the order of the seeder's input columns. */
typedef struct space_point {
    float x, y, z, var_r, var_z;
    float top_half[3], bottom_half[3], separation[3], top_centre[3];
} space_point;

typedef struct seed {
    uint32_t bottom, middle, top;
    float quality, vertex_z;
    double phi, theta, qop;
} seed;

typedef struct seed_list {
    seed *at;
    size_t count, capacity;
} seed_list;

void seed_list_add(seed_list *list, seed added);

/* The settings must be valid and the points good. The caller frees the list. */
seed_list reference_triplet(const hepcl_settings *settings, const space_point *points,
                            size_t count);

#endif
