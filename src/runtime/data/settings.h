#ifndef HEPCL_RUNTIME_SETTINGS_H
#define HEPCL_RUNTIME_SETTINGS_H

#include <hepcl/algorithm.h>

/* Whether the caller set the key itself, rather than by a preset. */
bool settings_key_is_chosen(const hepcl_settings *settings, const hepcl_key *key);

/* Sets a key as a preset does. */
hepcl_status settings_suggest(hepcl_settings *settings, const hepcl_key *key, const double *values,
                              size_t count, hepcl_error *err);

#endif
