/* A user's choice of hits: a list whose entries are volumes, or single layers by HEPCL_LAYER. */
#ifndef HEPCL_MODEL_VOLUMES_H
#define HEPCL_MODEL_VOLUMES_H

#include <hepcl/io.h>

enum { MOST_CHOSEN_VOLUME = INT32_MAX, MOST_VOLUME_OF_A_LAYER = INT16_MAX };

static inline bool is_single_layer(uint32_t entry)
{
    return entry > MOST_CHOSEN_VOLUME;
}

static inline uint32_t volume_of_entry(uint32_t entry)
{
    return is_single_layer(entry) ? entry >> 16 & MOST_VOLUME_OF_A_LAYER : entry;
}

static inline bool has_single_layers(const uint32_t *entries, size_t count)
{
    while (count && !is_single_layer(entries[count - 1])) count--;
    return count;
}

static inline bool is_among_volumes(uint64_t volume, uint64_t layer, const uint32_t *entries,
                                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (volume_of_entry(entries[i]) == volume &&
            (!is_single_layer(entries[i]) || (uint16_t)entries[i] == layer))
            return true;
    return false;
}

#endif
