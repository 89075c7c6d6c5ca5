/* What the self-test and `explain` know of GBTS. tests/validation/known_answers.c holds
   the answers to the truth. */
#include "validation/reference.h"

#include <hepcl/gbts.h>

extern const explainer gbts_explainer;

static const known_answer answers[] = {{"trackml", KNOWN_HITS, {219, 0x93b0c17e7c25ea9a}}};

const algorithm_reference gbts_reference = {hepcl_gbts, answers, HEPCL_LENGTH(answers),
                                            &gbts_explainer, simulate_full_hits};
