/* A score as JSON, which the command prints and Python returns as a dict. */
#ifndef HEPCL_VALIDATION_SCORE_JSON_H
#define HEPCL_VALIDATION_SCORE_JSON_H

#include "validation/score.h"

#include <jansson.h>

/* Null if memory ran out. */
json_t *score_json(const score_sheet *score);

#endif
