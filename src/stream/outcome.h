/* Says why a run gave nothing, or not what was asked for. */
#ifndef HEPCL_REVIEW_OUTCOME_H
#define HEPCL_REVIEW_OUTCOME_H

#include "stream/setup.h"

/* Where the hits lie in the events that gave next to no seeds. It starts zeroed. */
typedef struct hit_survey {
    uint64_t hits;
    double least_r, most_r, least_z, most_z;
    uint64_t middles; /* that have the radius of a triplet's middle */
    uint64_t in_volumes, on_layers, far_from_layers; /* of GBTS's table */
} hit_survey;

typedef struct run_yield {
    uint64_t input_rows, output_rows;
    const uint64_t *counters; /* all of the algorithm's */
} run_yield;

/* False for a job or a run that the two calls below would find nothing in. */
bool review_is_due(const hepcl_algorithm *algorithm, run_yield yield);

/* Adds an input on the host, of any types, whose conditions are those at the key. */
hepcl_status review_survey(hit_survey *survey, const run_setup *setup, uint64_t key,
                           const hepcl_table *input, hepcl_error *err);

void review_outcome(const hit_survey *survey, const run_setup *setup, run_yield yield,
                    const review_listener *listener);

#endif
