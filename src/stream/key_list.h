/* Keys from assignments and files, for a chain whose steps do not exist yet. Python parses this
   header, so it has nothing but declarations. */
#ifndef HEPCL_STREAM_KEY_LIST_H
#define HEPCL_STREAM_KEY_LIST_H

#include <hepcl/algorithm.h>

/* It starts as zeros, and owns the entries' texts and values. */
typedef struct key_list {
    hepcl_preset_value *entries; /* as hepcl_tracks_options takes them */
    size_t count, capacity;
} key_list;

/* They append [STEP.]KEY=VALUE, or the members of a JSON file. `whole` declares the chain's own
   keys. A value must suit its key there or in the catalog; an unknown key is left for the chain to
   refuse. */
hepcl_status key_list_assign(key_list *list, const hepcl_algorithm *whole, const char *assignment,
                             hepcl_error *err);
hepcl_status key_list_read(key_list *list, const hepcl_algorithm *whole, const char *path,
                           hepcl_error *err);

void key_list_clear(key_list *list);

#endif
