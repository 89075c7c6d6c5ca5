/* Reads the columns of a spec from the fields of a CSV file. */
#ifndef HEPCL_IO_COLUMNS_H
#define HEPCL_IO_COLUMNS_H

#include "io/csv.h"
#include "io/rows.h"
#include "io/stand_ins.h"

typedef struct column_source {
    size_t first_field, field_count; /* within column_reader's fields */
    const stand_in *made_from;       /* null if the file has the column itself */
    size_t count_column;             /* of a list; else 0 */
} column_source;

typedef struct column_reader {
    row_store store;
    /* For each column of the store. One without fields is filled in some other way. */
    column_source sources[MAX_STORED_COLUMNS];
    size_t *fields;
    size_t field_count;
    /* If the spec has the column `malformed`, an impossible whole number marks its row there. */
    bool marks_rows;
    size_t mark_column;
    field_list entries; /* of the list being read */
} column_reader;

/* Call columns_free after a failure too. */
hepcl_status columns_find(column_reader *own, const csv_file *csv, const hepcl_table_spec *spec,
                          hepcl_error *err);
void columns_free(column_reader *own);

/* Appends the present row to the store. */
hepcl_status columns_read(column_reader *own, csv_file *csv, hepcl_error *err);

bool columns_use_field(const column_reader *own, size_t field);

#endif
