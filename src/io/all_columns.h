/* The declaration of all the columns that a file has, for a reader that was given none. */
#ifndef HEPCL_IO_ALL_COLUMNS_H
#define HEPCL_IO_ALL_COLUMNS_H

#include "base/column_specs.h"
#include "model/table_match.h"

typedef struct all_columns {
    hepcl_table_spec spec;
    hepcl_column_spec columns[MOST_MATCHED_COLUMNS];
    value_name names[MOST_MATCHED_COLUMNS];
    char left_out[256]; /* the names of the fields that hold no numbers, for a warning */
} all_columns;

/* Copies the column's name. A second column of one name is skipped. */
hepcl_status all_columns_add(all_columns *all, const char *path, hepcl_column_spec column,
                             hepcl_error *err);

void all_columns_leave_out(all_columns *all, const char *name);

#endif
