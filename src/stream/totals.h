/* What a run has done so far: its events, counters, bad rows and sets of payloads. From these come
   the warnings at its end. */
#ifndef HEPCL_STREAM_TOTALS_H
#define HEPCL_STREAM_TOTALS_H

#include "stream/results.h"
#include "stream/step_review.h"

typedef struct step_tally {
    uint64_t input_rows, output_rows; /* of its first input and its first output */
    uint64_t bad_rows;
    bool gives_first_output;
} step_tally;

/* Payloads that events were processed with. */
typedef struct payload_set {
    conditions_place place; /* of the first such event */
    uint64_t events;
} payload_set;

typedef struct run_totals {
    const hepcl_chain *chain;
    run_listener *listener;
    step_review *reviews; /* for each step */
    size_t step_count;
    bool is_silent[HEPCL_MAX_STEPS]; /* about rows and results, since it takes selected rows */
    char **counter_names;            /* of all steps, in their order */
    size_t counter_count;

    /* Of the present run. */
    uint64_t events, *counters;
    uint64_t output_rows; /* of the first output that is wanted */
    step_tally *steps;
    payload_set *sets; /* in the order of their first use */
    size_t set_count, set_capacity;
    stream_event largest; /* by the rows of the first input; the earliest of equals */
} run_totals;

/* Close them after a failure too. */
hepcl_status totals_open(const hepcl_chain *chain, run_listener *listener, run_totals *out,
                         hepcl_error *err);
void totals_close(run_totals *totals);

/* Sets all to zero, and lets go of the last run's input. */
void totals_restart(run_totals *totals);

/* Adds a batch whose job has succeeded, warns of its bad rows, and gives its results their counters
   and their set of payloads. */
hepcl_status totals_add(run_totals *totals, const batch *ended, hepcl_results *results,
                        hepcl_error *err);

/* After the last batch: sums up the bad rows, and lets each algorithm review its results. */
hepcl_status totals_review(run_totals *totals, hepcl_error *err);

#endif
