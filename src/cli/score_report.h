/* Prints a score as tables, on standard output. */
#ifndef HEPCL_CLI_SCORE_REPORT_H
#define HEPCL_CLI_SCORE_REPORT_H

#include "validation/score.h"

void print_score(const score_sheet *score);

#endif
