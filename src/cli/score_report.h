/* Prints a score as tables, on standard output. */
#ifndef HEPCL_CLI_SCORE_REPORT_H
#define HEPCL_CLI_SCORE_REPORT_H

#include "validation/score.h"
#include "validation/vertex_score.h"

void print_score(const score_sheet *score);
hepcl_status print_vertex_score(const vertex_sheet *sheet, hepcl_error *err);

#endif
