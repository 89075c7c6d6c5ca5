/* Reads the matched columns from the fields of a CSV file, a row at a time. This way takes any row
   and diagnoses every fault; fast_rows.h has a faster one for the usual rows. */
#ifndef HEPCL_IO_CSV_COLUMNS_H
#define HEPCL_IO_CSV_COLUMNS_H

#include "io/csv/csv.h"
#include "io/rows.h"
#include "model/table_match.h"

typedef struct column_reader {
    table_match *match;
    row_store *store; /* begins with the matched columns */
    /* Without a declaration, a column of 64-bit whole numbers becomes signed or unsigned at the
       first value that needs it. All values before then have the same bits in both types. */
    bool has_open_signs, has_changed_type;
    bool has_sure_sign[MOST_MATCHED_COLUMNS]; /* a value so far is negative, or from 2^63 on */
    field_list entries;                       /* of the list being read */
} column_reader;

/* Adds the matched columns to an empty store. Both must outlive the column reader. */
void columns_start(column_reader *columns, table_match *match, row_store *store);
void columns_free(column_reader *columns);

/* Appends the present row to the store. */
hepcl_status columns_read(column_reader *columns, csv_file *csv, hepcl_error *err);

/* Notes which signs the store's first rows have decided. Call it before those rows are dropped. */
void columns_settle_signs(column_reader *columns, size_t rows);

#endif
