#ifndef HEPCL_CLI_COMPARE_REPORT_H
#define HEPCL_CLI_COMPARE_REPORT_H

#include "validation/compare.h"

typedef struct judgement {
    const char *files[2];
    double least_overlap, most_outliers; /* shares */
    bool lacks_overlap, has_outliers;
} judgement;

void print_comparison(const comparison *own, const judgement *verdict);
hepcl_status print_comparison_json(const comparison *own, const judgement *verdict,
                                   hepcl_error *err);

#endif
