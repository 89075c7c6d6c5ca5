/* The seeds of a whole event by src/algorithms/triplet/reference, with track parameters in double
   precision. */
#ifndef HEPCL_TESTS_REFERENCE_TRIPLET_H
#define HEPCL_TESTS_REFERENCE_TRIPLET_H

#include "algorithms/triplet/reference/triplet.h"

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
seed_list reference_triplet(const hepcl_settings *settings, const space_point *points, size_t count,
                            vertex_list vertices);

#endif
