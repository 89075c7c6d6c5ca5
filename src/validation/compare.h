/* Tells how two sets of results differ. Rows are matched by their hits or their id, in any order.
 */
#ifndef HEPCL_ANALYSIS_COMPARE_H
#define HEPCL_ANALYSIS_COMPARE_H

#include "model/column_names.h"

#include <hepcl/algorithm.h>

enum { MOST_EXAMPLES = 5, MOST_COMPARED = 128, MOST_KEY_VALUES = 17 };

/* Two values agree if they differ by at most absolute + relative * the larger. */
typedef struct tolerance {
    double absolute, relative;
} tolerance;

typedef struct row_place {
    uint64_t event;
    char key[MOST_KEY_VALUES * 21];
} row_place;

/* One value of a row, in both tables. */
typedef struct compared_value {
    char name[96];
    struct {
        char column[96];
        size_t index;
    } in[2];
    bool is_whole;
    tolerance allowed;
    uint64_t differing, beyond;
    double largest, values_at_largest[2]; /* infinite between a number and NaN */
    row_place place_of_largest;
} compared_value;

typedef struct comparison {
    const char *key; /* what the rows are matched by */
    compared_value values[MOST_COMPARED];
    size_t value_count;
    char unshared[2][1024]; /* the columns that only this side has */

    uint64_t events[2], rows[2], common;
    uint64_t outliers; /* common rows with a value beyond its tolerance */
    uint64_t moved;    /* common rows that have another place in their event */
    row_place lone_rows[2][MOST_EXAMPLES];
    size_t lone_count[2];
} comparison;

/* The tables have the columns of the two sides, and `names` are those of their files. */
hepcl_status compare_start(comparison *own, const hepcl_table *const tables[2],
                           const char *const names[2], hepcl_error *err);

/* A side that lacks the event has null. */
hepcl_status compare_event(comparison *own, uint64_t event, const hepcl_table *const tables[2],
                           hepcl_error *err);

/* The share of all distinct rows that both sides have. */
double compare_overlap(const comparison *own);

#endif
