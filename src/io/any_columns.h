/* The spec of all the columns that a file has. */
#ifndef HEPCL_IO_ANY_COLUMNS_H
#define HEPCL_IO_ANY_COLUMNS_H

#include "io/csv.h"
#include "util/column_specs.h"

typedef struct any_columns {
    hepcl_table_spec spec;
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
    value_name names[HEPCL_MAX_SPEC_COLUMNS];
    char left_out[256]; /* names, for a warning */
} any_columns;

/* Copies the name. It skips a column that gives the event, and one that it has already. */
hepcl_status any_columns_add(any_columns *own, const char *path, hepcl_column_spec column,
                             hepcl_error *err);

void any_columns_leave_out(any_columns *own, const char *name);

/* Types follow from the names. Without has_row, no column counts as text. */
hepcl_status any_columns_of_csv(any_columns *own, const csv_file *csv, bool has_row,
                                hepcl_error *err);

#endif
