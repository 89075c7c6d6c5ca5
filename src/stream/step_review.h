/* What a step's algorithm is shown when it is asked to review a run; see hepcl_review. */
#ifndef HEPCL_STREAM_STEP_REVIEW_H
#define HEPCL_STREAM_STEP_REVIEW_H

#include "stream/listener.h"
#include "stream/steps.h"

/* The warnings so far, which are not given twice. */
typedef struct warning_list {
    uint64_t *hashes;
    size_t count, capacity;
} warning_list;

typedef struct step_review {
    hepcl_review shown; /* first, so that its `warn` can find the rest */
    const hepcl_chain *chain;
    size_t place;
    const hepcl_step *step;
    hepcl_algorithm declaration; /* with all fields */
    run_listener *listener;
    hepcl_identity identity; /* of the payloads that are loaded, if shown.settings is not null */
    warning_list told;
} step_review;

/* Close it after a failure too. */
hepcl_status step_review_open(const hepcl_chain *chain, size_t step, run_listener *listener,
                              step_review *out, hepcl_error *err);
void step_review_close(step_review *review);

/* Puts the settings and payloads of this key into `shown`. */
hepcl_status step_review_load(step_review *review, uint64_t key, hepcl_error *err);

void step_review_tell(step_review *review, warning_kind kind, const char *format, ...)
    HEPCL_PRINTF(3, 4);

/* chain_review.c */

/* Checks each step's settings in every interval, and warns of keys that the conditions override and
   of whatever the algorithm finds. It needs no device. */
hepcl_status chain_review_conditions(const hepcl_chain *chain, run_listener *listener,
                                     hepcl_error *err);

/* Lists up to `room` volumes outside which no step uses the rows of the chain's first input.
 *count is 0 if all rows may matter. */
hepcl_status chain_list_volumes(const hepcl_chain *chain, uint32_t *volumes, size_t room,
                                size_t *count, hepcl_error *err);

/* A copy of a step's settings, with the keys that its earliest conditions give. */
hepcl_status earliest_settings(const hepcl_step *step, hepcl_settings **out, hepcl_error *err);

#endif
