/* Counts the CPU cores that the process may use. */
#ifndef HEPCL_BASE_CORES_H
#define HEPCL_BASE_CORES_H

#include <sched.h>
#include <stdint.h>

/* Returns the number of cores in the affinity mask, or `most` if that is fewer and not 0. */
static inline uint32_t allowed_cores(uint32_t most)
{
    cpu_set_t mask;
    const uint32_t cores =
        sched_getaffinity(0, sizeof mask, &mask) ? UINT32_MAX : (uint32_t)CPU_COUNT(&mask);
    return most && most < cores ? most : cores;
}

#endif
