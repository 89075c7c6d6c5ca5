/* Reads the columns of a spec from the fields of a CSV file. */
#ifndef HEPCL_IO_COLUMNS_H
#define HEPCL_IO_COLUMNS_H

#include "io/csv/csv.h"
#include "io/rows.h"
#include "model/column_names.h"

/* The hash of a stand-in's fields so far, with one more. After none it is that field's part itself.
 */
static inline uint64_t alias_extended(const alias *source, uint64_t hash, uint64_t field)
{
    return hash * ALIAS_HASH_FACTOR + (field >> source->shift & source->mask);
}

typedef struct column_source {
    size_t first_field, field_count; /* within column_reader's fields */
    const alias *made_from;          /* null if the file has the column itself */
    size_t count_column;             /* of a list; else 0 */
    bool is_label;                   /* see is_label_column */
    bool has_sure_sign;              /* a value so far is negative, or from 2^63 on */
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
    /* Without a declaration, a column of 64-bit whole numbers becomes signed or unsigned at the
       first value that needs it. All values before then have the same bits in both. */
    bool has_open_signs, has_changed_type;
    field_list entries; /* of the list being read */
} column_reader;

/* Call columns_free after a failure too. */
hepcl_status columns_find(column_reader *own, const csv_file *csv, const hepcl_table_spec *spec,
                          hepcl_error *err);
void columns_free(column_reader *own);

/* Appends the present row to the store. */
hepcl_status columns_read(column_reader *own, csv_file *csv, hepcl_error *err);

/* Notes which signs these first rows of the store have decided. Call it before they are dropped. */
void columns_settle_signs(column_reader *columns, size_t rows);

/* Whether the header names any of the column's values. It is false for a column that is declared
 * without a width. */
bool header_has_column(const csv_file *csv, const hepcl_column_spec *column);

bool columns_use_field(const column_reader *own, size_t field);

#endif
