/* Reads the launch sizes that an algorithm declares. */
#ifndef HEPCL_BASE_LAUNCH_SIZES_H
#define HEPCL_BASE_LAUNCH_SIZES_H

#include "base/declarations.h"
#include "base/tuning.h"

enum { MOST_LAUNCH_SIZES = 16, MOST_CANDIDATES = 8 };

/* Null past the last. */
static inline const hepcl_launch_size *launch_size_at(const hepcl_algorithm *algorithm,
                                                      size_t index)
{
    const hepcl_launch_size *sizes = full_declaration(algorithm).launch_sizes;
    return sizes && sizes[index].name ? &sizes[index] : NULL;
}

/* Null if there is none. */
static inline const hepcl_launch_size *launch_size_named(const hepcl_algorithm *algorithm,
                                                         const char *name)
{
    const hepcl_launch_size *size = NULL;
    for (size_t i = 0; (size = launch_size_at(algorithm, i)); i++)
        if (!strcmp(size->name, name)) break;
    return size;
}

/* A candidate for the shape that this kind runs, or 0 past the last. */
static inline uint32_t candidate_at(const hepcl_launch_size *size, device_kind kind, size_t index)
{
    if (index >= MOST_CANDIDATES) return 0;
    return kind == KIND_CPU ? size->cpu_candidates[index] : size->gpu_candidates[index];
}

/* Whether the value is a candidate, or is built in for a kind of the same shape. The kernels are
   tested with no other. */
static inline bool is_allowed_size(const hepcl_launch_size *size, device_kind kind, uint64_t value)
{
    for (size_t i = 0; candidate_at(size, kind, i); i++)
        if (candidate_at(size, kind, i) == value) return true;
    for (device_kind other = KIND_CPU; other < DEVICE_KINDS; other++)
        if ((other == KIND_CPU) == (kind == KIND_CPU) && size->built_in[other] == value)
            return true;
    return false;
}

#endif
