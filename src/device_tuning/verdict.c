/* A test of the pairs' mean gain against its standard error. */
#include "device_tuning/verdict.h"

#include "base/types.h"

#include <math.h>
#include <stdlib.h>

/* A smaller gain may not hold on other events. A loss is in batches or for a lone event. */
#define LEAST_GAIN 0.015
#define MOST_LOSS 0.03
enum { LEAST_PAIRS_TO_REFUSE = 2, LEAST_PAIRS_TO_TAKE = 4 };

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static event_times median_times(const event_times *times, size_t count)
{
    double in_batches[MOST_PAIRS], alone[MOST_PAIRS];
    for (size_t i = 0; i < count; i++)
        in_batches[i] = times[i].in_batches, alone[i] = times[i].alone;
    return (event_times){median(in_batches, count), median(alone, count)};
}

static double gain_of(event_times present, event_times candidate)
{
    return (2 * log(present.in_batches / candidate.in_batches) +
            log(present.alone / candidate.alone)) /
           3;
}

verdict_on_speed judge_pairs(const timed_pairs *pairs)
{
    const double count = (double)pairs->count;
    double mean = 0, squares = 0;
    for (size_t i = 0; i < pairs->count; i++)
        mean += gain_of(pairs->present[i], pairs->candidate[i]) / count;
    for (size_t i = 0; i < pairs->count; i++)
        squares += pow(gain_of(pairs->present[i], pairs->candidate[i]) - mean, 2);
    const double error = sqrt(squares / fmax(count - 1, 1) / count);
    /* This is near Student's t for one chance in a thousand, from four pairs on. */
    const double sure_errors = 3 + 14 / fmax(count - 2, 1);

    verdict_on_speed found = {.present = median_times(pairs->present, pairs->count),
                              .candidate = median_times(pairs->candidate, pairs->count),
                              .gain = mean};
    found.is_faster = pairs->count >= LEAST_PAIRS_TO_TAKE && mean >= LEAST_GAIN &&
                      mean > sure_errors * error &&
                      found.candidate.in_batches <= (1 + MOST_LOSS) * found.present.in_batches &&
                      found.candidate.alone <= (1 + MOST_LOSS) * found.present.alone;
    /* It would not pass even with the most pairs, if the noise stays as it is. */
    const double needed = fmax(LEAST_GAIN, 3 * error * sqrt(count / MOST_PAIRS));
    const bool is_hopeless = pairs->count >= LEAST_PAIRS_TO_REFUSE && mean + 1.5 * error < needed;
    found.is_settled = found.is_faster || is_hopeless || pairs->count == MOST_PAIRS;
    return found;
}
