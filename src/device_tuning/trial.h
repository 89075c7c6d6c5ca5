/* A trial is one algorithm with one choice of launch sizes, ready to be checked and timed. */
#ifndef HEPCL_DEVICE_TUNING_TRIAL_H
#define HEPCL_DEVICE_TUNING_TRIAL_H

#include "base/launch_sizes.h"
#include "validation/reference.h"

enum { WORKLOAD_EVENTS = 2, MOST_WORKLOADS = 2 };

/* The simulated events of an algorithm, and the settings that it is tuned with: those of its cases
   in the self-test. */
typedef struct workloads {
    const hepcl_algorithm *algorithm;
    known_case events[WORKLOAD_EVENTS]; /* the first has the conditions for all */
    hepcl_settings *settings[MOST_WORKLOADS];
    size_t count;
} workloads;

/* Call workloads_close after a failure too. */
hepcl_status workloads_open(const algorithm_reference *reference, workloads *out, hepcl_error *err);
void workloads_close(const workloads *work);

/* A value for each launch size of an algorithm, in their order, and then zeros. */
typedef struct size_choice {
    uint32_t values[MOST_LAUNCH_SIZES];
} size_choice;

static inline bool is_same_choice(const size_choice *first, const size_choice *second)
{
    return !memcmp(first, second, sizeof *first);
}

/* Writes ALGORITHM.SIZE=VALUE for each size, with `separator` after it. */
void print_choice(FILE *file, const hepcl_algorithm *algorithm, const size_choice *choice,
                  char separator);

/* Seconds for an event, in batches as a stream runs them and alone. Each is the geometric mean over
   the workloads. */
typedef struct event_times {
    double in_batches, alone;
} event_times;

typedef struct trial trial;

/* Compiles, which leaves the context with these sizes. Call trial_close after a failure too. */
hepcl_status trial_open(hepcl_context *context, const workloads *work, const size_choice *choice,
                        trial **out, hepcl_error *err);
void trial_close(trial *closed);

/* Runs one event with every output, which makes the driver build all that it has put off. *hash
   takes in the results. */
hepcl_status trial_run_all_outputs(trial *tried, uint64_t *hash, hepcl_error *err);

/* Does that once, and runs batches on all queues. The hash of the results is the same for any sizes
   that give the right bytes. It is an error if an event gives two different results. */
hepcl_status trial_check(trial *tried, uint64_t *hash, hepcl_error *err);

/* Takes some tens of milliseconds, or else a job on each queue. Check the trial first, which also
   warms it up. */
hepcl_status trial_time(trial *tried, event_times *out, hepcl_error *err);

size_t trial_batch_events(const trial *tried);

#endif
