/* The keys with which the triplet seeder starts on a trained detector. They are those that the
   chain "tracks" derives for its last pass, and come from that very chain. */
#ifndef HEPCL_TRAINING_STARTING_KEYS_H
#define HEPCL_TRAINING_STARTING_KEYS_H

#include "algorithms/follow/reference/detector.h"

#include <stdio.h>

#define STARTING_KEYS_FILE "tripletKeys.json"

/* A triplet's hits lie on three barrels, whose radii the keys are derived from. */
enum { LEAST_SEEDING_BARRELS = 3 };

size_t count_seeding_barrels(const serial_layer *layers, size_t count);

/* Prints them as JSON. `field` is Bz at the origin in tesla, and `beam` is x and y in mm. */
hepcl_status print_starting_keys(FILE *file, const serial_layer *layers, size_t count, double field,
                                 const double beam[2], hepcl_error *err);

#endif
