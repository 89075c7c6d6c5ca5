/* GBTS's keys and presets, and the cuts that follow from them. */
#ifndef HEPCL_GBTS_KEYS_H
#define HEPCL_GBTS_KEYS_H

#include "gbts/types.h"

#include <hepcl/algorithm.h>

enum { GBTS_KEYS = 60, GBTS_PRESETS = 1, MAX_LISTED = 64 };

extern const hepcl_key gbts_keys[GBTS_KEYS];
extern const hepcl_preset gbts_presets[GBTS_PRESETS];

/* cuts.c */

hepcl_status gbts_check_keys(hepcl_settings *settings, hepcl_error *err);
/* The settings must have passed that check. */
gbts_cuts gbts_cuts_from(const hepcl_settings *settings);

#endif
