/* What the tools know of an algorithm beyond its declaration. The folder
   src/algorithms/NAME/reference defines it as NAME_reference, and the build lists those folders. */
#ifndef HEPCL_VALIDATION_REFERENCE_H
#define HEPCL_VALIDATION_REFERENCE_H

#include "validation/explain.h"
#include "validation/known_answers.h"

#include <hepcl/algorithm.h>

typedef struct algorithm_reference {
    const hepcl_algorithm *(*algorithm)(void);
    const known_answer *answers; /* the cases of the self-test */
    size_t answer_count;
    const explainer *explainer; /* null unless the algorithm can tell why it loses a track */
    /* Makes one of any number of events of a size that users have, for the tuning of devices. */
    hepcl_status (*simulate_full_event)(uint32_t event, known_case *out, hepcl_error *err);
} algorithm_reference;

/* In the order of the catalog; null past the last. */
const algorithm_reference *reference_at(size_t index);

/* Null if the algorithm has none. */
const algorithm_reference *reference_named(const char *name);

#endif
