#ifndef HEPCL_ANALYSIS_SCORE_JSON_H
#define HEPCL_ANALYSIS_SCORE_JSON_H

#include "validation/score.h"

#include <jansson.h>

/* Null if memory ran out. */
json_t *score_json(const seed_score *score);

#endif
