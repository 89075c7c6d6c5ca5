/* Grows all the columns of a store together. */
#include "io/rows.h"

#include "base/array.h"

#include <stdlib.h>

size_t rows_add_column(row_store *store, const char *name, hepcl_type type, size_t width)
{
    store->columns[store->column_count] =
        (hepcl_column){name, type, NULL, width * hepcl_type_size(type), width};
    return store->column_count++;
}

hepcl_status rows_grow(row_store *store, size_t more, hepcl_error *err)
{
    /* Each array starts from the store's capacity, and so ends with the same new one. */
    const size_t wanted = store->rows + more + 16;
    size_t capacity = store->capacity;
    HEPCL_TRY(ARRAY_RESERVE(store->lines, capacity, wanted, err));
    for (size_t i = 0; i < store->column_count; i++)
        HEPCL_TRY(array_reserve((void *)&store->columns[i].data, &(size_t){store->capacity}, wanted,
                                store->columns[i].stride, err));
    store->capacity = capacity;
    return HEPCL_OK;
}

hepcl_status rows_append(row_store *store, uint64_t line, hepcl_error *err)
{
    HEPCL_TRY(rows_reserve(store, 1, err));
    store->lines[store->rows++] = line;
    return HEPCL_OK;
}

void rows_free(row_store *store)
{
    for (size_t i = 0; i < store->column_count; i++) free((void *)store->columns[i].data);
    free(store->lines);
}
