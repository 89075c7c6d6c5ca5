/* Columns that grow a row at a time. */
#ifndef HEPCL_IO_ROWS_H
#define HEPCL_IO_ROWS_H

#include <hepcl/algorithm.h>

enum { MAX_STORED_COLUMNS = HEPCL_MAX_SPEC_COLUMNS + 2 };

typedef struct row_store {
    hepcl_column columns[MAX_STORED_COLUMNS];
    uint64_t *lines; /* of each row in its file */
    size_t column_count, rows, capacity;
} row_store;

/* Before the first row. Returns the column's index. */
size_t rows_add_column(row_store *store, const char *name, hepcl_type type, size_t width);

/* Appends a row whose values are undefined. */
hepcl_status rows_append(row_store *store, uint64_t line, hepcl_error *err);

/* A column's values in the last row. */
static inline void *rows_last(const row_store *store, size_t column)
{
    return (char *)store->columns[column].data + (store->rows - 1) * store->columns[column].stride;
}

void rows_free(row_store *store);

#endif
