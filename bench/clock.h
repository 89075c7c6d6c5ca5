/* The clock and the median that the C programs of the benchmark share. */
#ifndef HEPCL_BENCH_CLOCK_H
#define HEPCL_BENCH_CLOCK_H

#include <stdlib.h>
#include <time.h>

static inline double microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static inline int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median(double *times, size_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    return times[count / 2];
}

#endif
