/* Columns that grow a row at a time. */
#ifndef HEPCL_IO_ROWS_H
#define HEPCL_IO_ROWS_H

#include "base/types.h"

#include <hepcl/algorithm.h>

#include <string.h>

typedef struct row_store {
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    uint64_t *lines; /* of each row in its file */
    size_t column_count, rows, capacity;
} row_store;

/* Call it before the first row is added. Returns the column's index. */
size_t rows_add_column(row_store *store, const char *name, hepcl_type type, size_t width);

hepcl_status rows_grow(row_store *store, size_t more, hepcl_error *err);

/* Makes room for so many more rows. */
static inline hepcl_status rows_reserve(row_store *store, size_t more, hepcl_error *err)
{
    return more <= store->capacity - store->rows ? HEPCL_OK : rows_grow(store, more, err);
}

/* Appends a row whose values are undefined. */
hepcl_status rows_append(row_store *store, uint64_t line, hepcl_error *err);

/* A column's values in the last row. */
static inline void *rows_last(const row_store *store, size_t column)
{
    return (char *)store->columns[column].data + (store->rows - 1) * store->columns[column].stride;
}

static inline uint64_t largest_of(hepcl_type type)
{
    return UINT64_MAX >> (64 - 8 * hepcl_type_size(type) + is_signed_whole(type));
}

/* Stores the low bytes of a value. */
static inline void put_whole(void *to, size_t bytes, uint64_t value)
{
    if (bytes == 1) *(uint8_t *)to = (uint8_t)value;
    else if (bytes == 2) memcpy(to, &(uint16_t){(uint16_t)value}, 2);
    else if (bytes == 4) memcpy(to, &(uint32_t){(uint32_t)value}, 4);
    else memcpy(to, &value, 8);
}

void rows_free(row_store *store);

#endif
