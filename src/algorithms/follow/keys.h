/* The follower's keys and presets, and the cuts that they give. */
#ifndef HEPCL_FOLLOW_KEYS_H
#define HEPCL_FOLLOW_KEYS_H

#include "follow/types.h"

#include <hepcl/algorithm.h>

enum { FOLLOW_KEYS = 21, FOLLOW_PRESETS = 1 };

/* A track of q/pT = 1 e/GeV in a field of 1 T has this curvature, in 1/mm, and turns clockwise. */
#define BEND_OF_A_TESLA 2.99792e-4

/* The value of bFieldInZ that stands for the preset's map, so that printed settings read back
 * alike. */
#define TRACKML_CENTRAL_FIELD 1.997

extern const hepcl_key follow_keys[FOLLOW_KEYS];
extern const hepcl_preset follow_presets[FOLLOW_PRESETS];

hepcl_status follow_check_keys(hepcl_settings *settings, hepcl_error *err);
follow_cuts follow_cuts_from(const hepcl_settings *settings);

#endif
