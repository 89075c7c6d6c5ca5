/* What the conditions need of settings beyond <hepcl/settings.h>, to give keys without overriding
   the caller. */
#ifndef HEPCL_RUNTIME_SETTINGS_H
#define HEPCL_RUNTIME_SETTINGS_H

#include <hepcl/algorithm.h>

/* Whether the caller set the key by name, rather than through a preset. */
bool settings_key_is_chosen(const hepcl_settings *settings, const hepcl_key *key);

/* Checks and sets a key as a preset does: it does not count as chosen by the caller. */
hepcl_status settings_suggest(hepcl_settings *settings, const hepcl_key *key, const double *values,
                              size_t count, hepcl_error *err);

#endif
