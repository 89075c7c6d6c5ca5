/* The host's clock, for the trace and for the length of naps. */
#ifndef HEPCL_RUNTIME_CLOCK_H
#define HEPCL_RUNTIME_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
