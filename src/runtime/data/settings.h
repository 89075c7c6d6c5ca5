#ifndef HEPCL_RUNTIME_SETTINGS_H
#define HEPCL_RUNTIME_SETTINGS_H

#include <hepcl/algorithm.h>

/* Without the remarks. Release *out after a failure too. */
hepcl_status settings_copy(const hepcl_settings *settings, hepcl_settings **out, hepcl_error *err);

/* Whether the caller set the key itself, rather than by a preset. */
bool settings_key_is_chosen(const hepcl_settings *settings, const hepcl_key *key);

/* Sets a key as a preset does. */
hepcl_status settings_suggest(hepcl_settings *settings, const hepcl_key *key, const double *values,
                              size_t count, hepcl_error *err);

#endif
