/* The host's clock, which never jumps, for measuring how long something takes. */
#ifndef HEPCL_BASE_CLOCK_H
#define HEPCL_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline double seconds_now(void)
{
    return 1e-9 * (double)nanoseconds_now();
}

#endif
