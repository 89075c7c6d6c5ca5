#include "io/rows.h"

#include "base/checks.h"

#include <stdlib.h>

size_t rows_add_column(row_store *store, const char *name, hepcl_type type, size_t width)
{
    store->columns[store->column_count] =
        (hepcl_column){name, type, NULL, width * hepcl_type_size(type), width};
    return store->column_count++;
}

hepcl_status rows_grow(row_store *store, size_t more, hepcl_error *err)
{
    const size_t capacity = 2 * store->capacity + more + 16;
    uint64_t *lines = realloc(store->lines, capacity * sizeof *lines);
    if (!lines) return FAIL_HOST_MEMORY(err);
    store->lines = lines;
    for (size_t i = 0; i < store->column_count; i++) {
        void *grown = realloc((void *)store->columns[i].data, capacity * store->columns[i].stride);
        if (!grown) return FAIL_HOST_MEMORY(err);
        store->columns[i].data = grown;
    }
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
