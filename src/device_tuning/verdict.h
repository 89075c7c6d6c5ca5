/* Judges from pairs of timings whether new launch sizes are faster than old ones, or only seem so.
 */
#ifndef HEPCL_DEVICE_TUNING_VERDICT_H
#define HEPCL_DEVICE_TUNING_VERDICT_H

#include "device_tuning/trial.h"

enum { MOST_PAIRS = 24 };

/* The two of a pair are timed one after the other, so that a drift of the clock cancels. */
typedef struct timed_pairs {
    event_times present[MOST_PAIRS], candidate[MOST_PAIRS];
    size_t count;
} timed_pairs;

typedef struct verdict_on_speed {
    event_times present, candidate; /* the medians */
    double gain;                    /* the share of the time that is saved; batches count twice */
    bool is_faster;                 /* beyond the noise, and neither time is much worse */
    bool is_settled;                /* more pairs would hardly change that */
} verdict_on_speed;

/* There must be a pair. */
verdict_on_speed judge_pairs(const timed_pairs *pairs);

#endif
