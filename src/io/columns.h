/* Reads the columns of a spec from the fields of a CSV file. */
#ifndef HEPCL_IO_COLUMNS_H
#define HEPCL_IO_COLUMNS_H

#include "io/csv.h"
#include "io/rows.h"

typedef struct column_reader {
    row_store store;
    size_t column_count; /* those of the store that come from the file */
    size_t *fields;      /* of each of their values */
    size_t field_count;
    /* If the spec has the column `malformed`, an impossible whole number marks its row there. */
    bool marks_rows;
    size_t mark_column;
} column_reader;

/* Call columns_free after a failure too. */
hepcl_status columns_find(column_reader *own, const csv_file *csv, const hepcl_table_spec *spec,
                          hepcl_error *err);
void columns_free(column_reader *own);

/* Appends the present row to the store. */
hepcl_status columns_read(column_reader *own, csv_file *csv, hepcl_error *err);

bool columns_use_field(const column_reader *own, size_t field);

#endif
