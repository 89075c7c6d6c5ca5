/* The triplet seeder's keys and presets. */
#ifndef HEPCL_TRIPLET_KEYS_H
#define HEPCL_TRIPLET_KEYS_H

#include <hepcl/algorithm.h>

enum { TRIPLET_KEYS = 81, TRIPLET_PRESETS = 3 };

extern const hepcl_key triplet_keys[];
extern const hepcl_preset triplet_presets[];

#endif
