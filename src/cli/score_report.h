/* Prints a score on standard output. */
#ifndef HEPCL_CLI_SCORE_REPORT_H
#define HEPCL_CLI_SCORE_REPORT_H

#include "validation/score.h"

void print_score_table(const seed_score *score);
hepcl_status print_score_json(const seed_score *score, hepcl_error *err);

#endif
