/* The declaration of all the columns that a file has, for a reader that was given none. */
#ifndef HEPCL_IO_ANY_COLUMNS_H
#define HEPCL_IO_ANY_COLUMNS_H

#include "base/column_specs.h"
#include "io/csv/csv.h"

typedef struct any_columns {
    hepcl_table_spec spec;
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
    value_name names[HEPCL_MAX_SPEC_COLUMNS];
    char left_out[256]; /* names, for a warning */
} any_columns;

/* Copies the name. It skips a column that it has already. */
hepcl_status any_columns_add(any_columns *all, const char *path, hepcl_column_spec column,
                             hepcl_error *err);

void any_columns_leave_out(any_columns *all, const char *name);

/* `names` has one for each field of the header, or null for a field that gives the event. A column
   gets an algorithm's type only if the file is that algorithm's table. */
hepcl_status any_columns_of_csv(any_columns *all, const csv_file *csv, const char *const *names,
                                bool has_row, hepcl_error *err);

#endif
