/* Tells how two sets of results differ. Rows are matched by their keys, in any order. */
#ifndef HEPCL_VALIDATION_COMPARE_H
#define HEPCL_VALIDATION_COMPARE_H

#include "base/feedback.h"
#include "validation/row_key.h"

#include <jansson.h>

enum { MOST_EXAMPLES = 5, MOST_COMPARED = 128 };

/* Two values agree if they differ by at most absolute + relative * the larger + sigmas * the larger
   of their errors. */
typedef struct tolerance {
    double absolute, relative, sigmas;
} tolerance;

typedef struct column_tolerance {
    const char *column; /* null for all real numbers */
    tolerance allowed;
} column_tolerance;

/* A column's name without a number, such as amp, stands for all those with one. */
typedef struct comparison_request {
    const char *files[2]; /* their paths, or what messages call tables in memory */
    const char *event_column;
    const char *rename, *units; /* of the second file, as for a reader */
    const char *columns; /* the values to compare, with commas; null for all that both files have */
    column_tolerance tolerances[MOST_COMPARED];
    size_t tolerance_count;
    double least_overlap; /* of all distinct rows, the share that both files must have */
    double most_outliers; /* of the common rows, the share that may be beyond the tolerance */
    feedback caller;
    bool speaks_of_options; /* messages say --columns, and not columns */
} comparison_request;

/* Where a row is, for a report. */
typedef struct row_place {
    uint64_t event;
    char key[512];
} row_place;

/* One value of a row, in both files. */
typedef struct compared_value {
    char name[96];
    struct {
        char column[96];
        size_t index;
        char error_column[104]; /* var_NAME or sigma_NAME; empty if the file has neither */
        bool error_is_variance;
    } in[2];
    bool is_whole;
    tolerance allowed;
    uint64_t differing, beyond;
    double largest, values_at_largest[2]; /* the difference is infinite between a number and NaN */
    row_place place_of_largest;
} compared_value;

/* Its arrays of two have an entry for each file. */
typedef struct comparison {
    result_kind kinds[2];
    char key[128]; /* what a report calls the values that rows are matched by */
    compared_value values[MOST_COMPARED];
    size_t value_count;
    char unshared[2][1024]; /* the names of the columns that only this file has */

    uint64_t events[2], rows[2], common;
    uint64_t outliers; /* common rows with a value beyond its tolerance */
    uint64_t moved;    /* common rows that have another place in their event */
    row_place lone_rows[2][MOST_EXAMPLES];
    size_t lone_count[2];
    bool lacks_overlap, has_outliers; /* the two ways to fail the request */
} comparison;

/* compare.c */

/* The comparison must start as zeros. Files that leave nothing to compare are an error. */
hepcl_status compare_files(const comparison_request *request, comparison *out, hepcl_error *err);

/* The two steps that follow plan_comparison there, for a caller that pairs the events itself and
   sets `events`. A side that lacks the event has null. `id` is either side's, and `place` counts
   that side's events from 0. */
hepcl_status compare_event(comparison *found, const hepcl_event_id *id, uint64_t place,
                           const hepcl_table *const tables[2], hepcl_error *err);
hepcl_status compare_finish(const comparison_request *request, comparison *found, hepcl_error *err);

/* The share of all distinct rows that both files have. */
double compare_overlap(const comparison *found);

bool are_identical(const comparison *found);

/* compare_columns.c */

/* Such as 0.01, 0.1%, 2sigma or 0.01+0.1%. */
hepcl_status parse_tolerance(const char *text, tolerance *out, hepcl_error *err);
/* The column may be null, and must outlive the request. */
hepcl_status add_tolerance(comparison_request *request, const char *column, const char *text,
                           hepcl_error *err);

/* Chooses the key and the values to compare, from two tables with the files' columns. */
hepcl_status plan_comparison(const comparison_request *request, const hepcl_table *const tables[2],
                             comparison *out, hepcl_error *err);

/* compare_report.c */

void print_comparison(FILE *file, const comparison *found, const comparison_request *request);
/* Null if memory runs out. */
json_t *comparison_json(const comparison *found, const comparison_request *request);

#endif
