/* Copies what a score has gathered out and in again, so that scores of parts can be added up. */
#ifndef HEPCL_VALIDATION_SCORE_TALLY_H
#define HEPCL_VALIDATION_SCORE_TALLY_H

#include "validation/score.h"

/* Writes the score's counters, unless `counters` is null, and returns their number. Those of two
   scores with the same choice and bins add up, with wrap-around, to those of all their events. */
size_t score_get_counters(score_sheet *score, uint64_t *counters);

/* The reverse, for a score that has been started and has no events. */
void score_set_counters(score_sheet *score, const uint64_t *counters);

#endif
