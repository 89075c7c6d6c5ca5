/* Makes a table of the caller's OpenCL buffers, after checking that they can hold its rows. */
#include "base/checks.h"
#include "runtime/data/table.h"
#include "runtime/device/context.h"

#include <stdlib.h>

/* Checks that a buffer is of the table's context and has the bytes needed, and retains it. */
static hepcl_status keep_buffer(hepcl_table *table, cl_mem buffer, size_t needed, cl_mem *out,
                                hepcl_error *err)
{
    if (!buffer) return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the buffer is null");
    const opencl_api *cl = table->context->driver.cl;
    cl_context owner = NULL;
    size_t bytes = 0;
    cl_mem_flags flags = 0;
    HEPCL_TRY(OPENCL(cl, err, GetMemObjectInfo, buffer, CL_MEM_CONTEXT, sizeof(cl_context), &owner,
                     NULL));
    HEPCL_TRY(OPENCL(cl, err, GetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL));
    HEPCL_TRY(OPENCL(cl, err, GetMemObjectInfo, buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    if (owner != table->context->driver.handle)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the buffer is of another context");
    if (bytes < needed)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the buffer has %zu bytes, and needs %zu", bytes,
                          needed);
    HEPCL_TRY(OPENCL(cl, err, RetainMemObject, buffer));
    table->buffers->flags |= flags;
    *out = buffer;
    return HEPCL_OK;
}

static hepcl_status keep_column(hepcl_table *table, size_t index, const hepcl_buffer_column *given,
                                hepcl_error *err)
{
    hepcl_column *column = &table->columns[index];
    const size_t row_bytes = column_row_bytes(column);
    if (given->stride) column->stride = given->stride;
    if (column->stride < row_bytes)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the stride is %zu bytes, and a row has %zu",
                          column->stride, row_bytes);
    size_t end = 0;
    if (table->rows && (__builtin_mul_overflow(table->rows - 1, column->stride, &end) ||
                        __builtin_add_overflow(end, given->offset, &end) ||
                        __builtin_add_overflow(end, row_bytes, &end)))
        end = SIZE_MAX;
    table->buffers->offsets[index] = given->offset;
    return keep_buffer(table, given->buffer, end, &table->buffers->of_column[index], err);
}

static hepcl_status keep_all(hepcl_table *table, const hepcl_buffer_column *columns, cl_mem ends,
                             size_t events, hepcl_error *err)
{
    table->buffers = calloc(1, sizeof *table->buffers);
    if (!table->buffers) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < table->column_count; i++)
        HEPCL_TRY(
            failed_in(keep_column(table, i, &columns[i], err), err, "column %s", columns[i].name));
    if (!ends && events != 1)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "without ends there is 1 event, until hepcl_table_set_events");
    HEPCL_TRY(table_add_empty_events(table, events, err));
    if (ends)
        return failed_in(
            keep_buffer(table, ends, events * sizeof(cl_uint), &table->buffers->ends, err), err,
            "the ends");
    table->offsets[1] = (uint32_t)table->rows;
    return HEPCL_OK;
}

hepcl_status hepcl_table_adopt(hepcl_context *context, const hepcl_buffer_column *columns,
                               size_t column_count, size_t rows, cl_mem ends, size_t events,
                               hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(context);
    REQUIRE(columns);
    HEPCL_TRY(context_check(context, err));
    hepcl_column layout[HEPCL_MAX_COLUMNS];
    for (size_t i = 0; i < column_count && i < HEPCL_MAX_COLUMNS; i++)
        layout[i] = (hepcl_column){
            .name = columns[i].name, .type = columns[i].type, .width = columns[i].width};
    hepcl_table *table = NULL;
    HEPCL_TRY(table_new(layout, column_count, rows, &table, err));
    table->context = context_retain(context);
    const hepcl_status status = keep_all(table, columns, ends, events, err);
    if (status == HEPCL_OK) *out = table;
    else hepcl_table_release(table);
    return status;
}
