/* What the self-test and `explain` know of the triplet seeder. tests/validation/known_answers.c
   holds the answers to the serial reference. */
#include "validation/reference.h"

#include <hepcl/triplet.h>

extern const explainer triplet_explainer;

static const known_answer answers[] = {{"generic", KNOWN_HITS, {1138, 0xa5151e904c85735d}},
                                       {"itk-pixel", KNOWN_HITS, {500, 0x356c0c4245a526f6}}};

const algorithm_reference triplet_reference = {hepcl_triplet, answers, HEPCL_LENGTH(answers),
                                               &triplet_explainer, simulate_full_hits};
