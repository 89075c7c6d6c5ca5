#ifndef HEPCL_UTIL_TYPES_H
#define HEPCL_UTIL_TYPES_H

#include <hepcl/table.h>

#include <stdbool.h>

static inline bool is_real(hepcl_type type)
{
    return type == HEPCL_F32 || type == HEPCL_F64;
}

static inline bool is_signed_whole(hepcl_type type)
{
    return type == HEPCL_I32 || type == HEPCL_I64;
}

#endif
