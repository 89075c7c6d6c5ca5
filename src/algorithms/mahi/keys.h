/* MAHI's keys and presets, and the numbers that the kernels get from them. */
#ifndef HEPCL_MAHI_KEYS_H
#define HEPCL_MAHI_KEYS_H

#include "mahi/types.h"

#include <hepcl/algorithm.h>

enum { MAHI_KEYS = 24, MAHI_PRESETS = 3 };

extern const hepcl_key mahi_keys[MAHI_KEYS];
extern const hepcl_preset mahi_presets[MAHI_PRESETS];
extern const char *const mahi_key_aliases[];

hepcl_status mahi_check_keys(hepcl_settings *settings, hepcl_error *err);

/* The settings must have passed that check. */
fit_settings mahi_fit_settings(const hepcl_settings *settings);

#endif
