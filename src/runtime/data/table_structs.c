/* Recognises an array of structs in a view, and copies it behind the header of a block. */
#include "runtime/data/table_structs.h"

#include "base/checks.h"
#include "runtime/data/table.h"
#include "runtime/data/table_copy.h"
#include "runtime/device/context.h"

#include <string.h>

/* Fewer bytes are split on the host in the time of one launch. */
enum { LEAST_BYTES = 1 << 16, LARGEST_STRUCT = 256 };

typedef struct struct_array {
    const char *start; /* of the first member in use */
    size_t stride, bytes;
} struct_array;

/* The columns must have their types already, and fill at least half of a struct. */
static bool find_structs(const hepcl_table *source, const hepcl_column *columns, size_t count,
                         struct_array *out)
{
    uintptr_t end = 0;
    size_t used = 0;
    *out = (struct_array){0};
    for (size_t i = 0; i < count; i++) {
        const hepcl_column *given = hepcl_table_find(source, columns[i].name);
        if (given->type != columns[i].type || (i && given->stride != out->stride)) return false;
        const uintptr_t start = (uintptr_t)given->data;
        if (!i || start < (uintptr_t)out->start) out->start = given->data;
        if (start + column_row_bytes(given) > end) end = start + column_row_bytes(given);
        out->stride = given->stride;
        used += column_row_bytes(given);
    }
    const size_t span = end - (uintptr_t)out->start;
    if (count < 2 || !source->rows || span > out->stride || out->stride > LARGEST_STRUCT ||
        out->stride > 2 * used)
        return false;
    /* The last struct may end with its last member. */
    out->bytes = (source->rows - 1) * out->stride + span;
    return out->bytes >= LEAST_BYTES;
}

static hepcl_status fill(hepcl_table *table, const hepcl_table *source, const struct_array *structs,
                         hepcl_error *err)
{
    hepcl_table_header header;
    HEPCL_TRY(table_layout(table->columns, table->column_count, table->rows, source->events,
                           &header, &table->split_bytes, err));
    /* The structs take the place of the first column, and all columns move behind them. */
    const size_t place = (size_t)header.start[0] * HEPCL_ALIGNMENT,
                 units = structs->bytes / HEPCL_ALIGNMENT + 1;
    if (table->split_bytes / HEPCL_ALIGNMENT + units > UINT32_MAX)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a table of %zu rows is past the limit of 512 GiB",
                          table->rows);
    for (size_t i = 0; i < table->column_count; i++) header.start[i] += (uint32_t)units;
    table->split_bytes += units * HEPCL_ALIGNMENT;
    table->bytes = place + structs->bytes;
    HEPCL_TRY(pool_take_host(&table->context->pool, table->bytes, &table->block, err));
    char *base = memset(table->block->address, 0, place);
    table->events = source->events;
    table->offsets = memcpy(mempcpy(base, &header, sizeof header), source->offsets,
                            (source->events + 1) * sizeof *source->offsets);
    memcpy(base + place, structs->start, structs->bytes);
    for (hepcl_column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        const char *member = hepcl_table_find(source, column->name)->data;
        column->data = base + place + (member - structs->start);
        column->stride = structs->stride;
    }
    return HEPCL_OK;
}

hepcl_status table_copy_for_jobs(hepcl_context *context, const hepcl_table *source,
                                 const hepcl_column *columns, size_t column_count,
                                 hepcl_table **out, hepcl_error *err)
{
    struct_array structs;
    if (context->shape != HEPCL_SHAPE_GPU || table_is_on_device(source) ||
        !find_structs(source, columns, column_count, &structs))
        return table_copy(context, source, columns, column_count, out, err);
    hepcl_table *table = NULL;
    HEPCL_TRY(table_new(columns, column_count, source->rows, &table, err));
    table->context = context_retain(context);
    const hepcl_status status = fill(table, source, &structs, err);
    if (status == HEPCL_OK) *out = table;
    else hepcl_table_release(table);
    return status;
}
