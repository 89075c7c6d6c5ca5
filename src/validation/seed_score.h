/* The part of a score that is for seeds. */
#ifndef HEPCL_VALIDATION_SEED_SCORE_H
#define HEPCL_VALIDATION_SEED_SCORE_H

#include "validation/score.h"

/* Whether a seed of so many hits matches a particle that made `shared` of them. */
static inline bool is_match(size_t shared, size_t hits)
{
    return 4 * shared >= 3 * hits;
}

/* Adds an event whose particles have been chosen. `seeds` may be null. */
hepcl_status score_seeds(score_sheet *score, const true_event *event, const hepcl_table *seeds,
                         hepcl_error *err);

#endif
