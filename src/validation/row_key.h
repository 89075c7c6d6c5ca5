/* What tells a row of a result from the others of its event: the values of the columns that its
   algorithm's roles mark with identifies_row, one after another. Without such
   columns the key is empty, and only their order tells the rows apart. */
#ifndef HEPCL_VALIDATION_ROW_KEY_H
#define HEPCL_VALIDATION_ROW_KEY_H

#include <hepcl/algorithm.h>

/* An output of an algorithm. */
typedef struct result_kind {
    const hepcl_algorithm *algorithm;
    const hepcl_table_spec *output;
} result_kind;

/* The outputs of all algorithms in the catalog; zeros past the last. */
result_kind result_kind_at(size_t index);

typedef struct row_key {
    struct key_part {
        const hepcl_column_spec *declared;
        const hepcl_column *values; /* null if the table lacks the column */
        const hepcl_column *count;  /* null unless the column is a list */
    } parts[HEPCL_MAX_SPEC_COLUMNS];
    size_t part_count;
    bool is_complete; /* the table has all those columns; for an empty key, all the output's */
    bool names_rows;  /* all its values are rows of an input */
} row_key;

/* It points into the table. */
row_key row_key_of(result_kind kind, const hepcl_table *table);

/* The rest needs a complete key. */

size_t key_length(const row_key *key, size_t row);
/* A long double holds any id of 64 bits exactly. */
long double key_value(const row_key *key, size_t row, size_t index);

bool is_part_of_key(const row_key *key, const hepcl_column *column);

#endif
