/* The mean of a number that only some events have. It is summed in whole numbers, so the order of
   the events changes no bit, and the sums of two sets of events add up exactly. */
#ifndef HEPCL_VALIDATION_EVENT_MEAN_H
#define HEPCL_VALIDATION_EVENT_MEAN_H

#include <math.h>
#include <stdint.h>

enum { MEAN_DIGITS = 3 };

typedef struct event_mean {
    /* The sums of the whole parts, and of the next two groups of 32 bits, in two's complement. */
    uint64_t digits[MEAN_DIGITS];
    uint64_t events;
} event_mean;

/* An event that lacks the value has NaN. One of 2^31 or more is no measurement either. */
static inline void add_to_mean(event_mean *mean, double value)
{
    if (!(fabs(value) < 0x1p31)) return;
    for (int i = 0; i < MEAN_DIGITS; i++) {
        mean->digits[i] += (uint64_t)(int64_t)value;
        value = (value - trunc(value)) * 0x1p32;
    }
    mean->events++;
}

/* NaN if no event had the number. */
static inline double mean_of(event_mean mean)
{
    double sum = 0;
    for (int i = MEAN_DIGITS; i--;) sum = sum * 0x1p-32 + (double)(int64_t)mean.digits[i];
    return mean.events ? sum / (double)mean.events : NAN;
}

#endif
