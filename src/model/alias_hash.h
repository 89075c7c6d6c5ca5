/* The value of an ALIAS_BITS. It is apart from column_names.h, which cffi must be able to read. */
#ifndef HEPCL_MODEL_ALIAS_HASH_H
#define HEPCL_MODEL_ALIAS_HASH_H

#include "model/column_names.h"

#define ALIAS_HASH_FACTOR UINT64_C(0x9E3779B97F4A7C15)

/* Adds a field to the hash so far. That starts at 0, so a lone field gives just its bits. */
static inline uint64_t alias_hash(const alias *bits, uint64_t hash, uint64_t field)
{
    return hash * ALIAS_HASH_FACTOR + (field >> bits->shift & bits->mask);
}

#endif
