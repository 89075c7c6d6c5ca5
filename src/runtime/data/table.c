/* Lays out, creates and releases tables, and answers questions about their columns and events. */
#include "runtime/data/table.h"

#include "base/checks.h"
#include "runtime/device/context.h"
#include "runtime/device/process.h"

#include <stdlib.h>
#include <string.h>

/* These limits keep the bytes of a row times the number of rows within 64 bits. */
#define MAX_WIDTH (UINT32_MAX / 8)
#define MAX_ROWS (UINT32_MAX - 1)

size_t hepcl_type_size(hepcl_type type)
{
    switch (type) {
    case HEPCL_U8: return 1;
    case HEPCL_U16: return 2;
    case HEPCL_F32:
    case HEPCL_U32:
    case HEPCL_I32: return 4;
    case HEPCL_F64:
    case HEPCL_U64:
    case HEPCL_I64: return 8;
    }
    return 0;
}

size_t column_row_bytes(const hepcl_column *column)
{
    return hepcl_type_size(column->type) * (column->width ? column->width : 1);
}

static uint64_t aligned_units(uint64_t bytes)
{
    return (bytes + HEPCL_ALIGNMENT - 1) / HEPCL_ALIGNMENT;
}

static hepcl_status check_event_count(size_t events, hepcl_error *err)
{
    if (events && events <= MAX_ROWS) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "a table has 1 to %u events, not %zu", MAX_ROWS,
                      events);
}

hepcl_status table_layout(const hepcl_column *columns, size_t column_count, size_t rows,
                          size_t events, hepcl_table_header *header, uint64_t *bytes,
                          hepcl_error *err)
{
    HEPCL_TRY(check_event_count(events, err));
    if (header)
        *header =
            (hepcl_table_header){.rows = (uint32_t)rows, .events = (uint32_t)events, .valid = 1};
    uint64_t units = aligned_units(sizeof(hepcl_table_header) + (events + 1) * sizeof(uint32_t));
    for (size_t i = 0; i < column_count; i++) {
        if (header) header->start[i] = (uint32_t)units;
        units += aligned_units((uint64_t)rows * column_row_bytes(&columns[i]));
        if (units > UINT32_MAX)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                              "a table of %zu rows is past the limit of 512 GiB", rows);
    }
    *bytes = units * HEPCL_ALIGNMENT;
    return HEPCL_OK;
}

static hepcl_status check_columns(const hepcl_column *columns, size_t count, hepcl_error *err)
{
    if (count > HEPCL_MAX_COLUMNS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a table has at most %d columns, not %zu",
                          HEPCL_MAX_COLUMNS, count);
    if (count) REQUIRE(columns);
    for (size_t i = 0; i < count; i++) {
        const hepcl_column *column = &columns[i];
        if (!column->name) return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "column %zu has no name", i);
        if (!hepcl_type_size(column->type))
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "column %s has no known type", column->name);
        if (column->width > MAX_WIDTH)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT, "column %s is past the width limit of %u",
                              column->name, MAX_WIDTH);
        for (size_t j = 0; j < i; j++)
            if (!strcmp(columns[j].name, column->name))
                return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "two columns are named %s", column->name);
    }
    return HEPCL_OK;
}

hepcl_status table_new(const hepcl_column *columns, size_t column_count, size_t rows,
                       hepcl_table **out, hepcl_error *err)
{
    HEPCL_TRY(check_columns(columns, column_count, err));
    if (rows > MAX_ROWS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a table has at most %u rows, not %zu", MAX_ROWS,
                          rows);
    size_t size = sizeof(hepcl_table) + column_count * sizeof *columns;
    for (size_t i = 0; i < column_count; i++) size += strlen(columns[i].name) + 1;
    hepcl_table *table = calloc(1, size);
    if (!table) return FAIL_HOST_MEMORY(err);
    table->references = 1;
    table->rows = rows;
    table->column_count = column_count;
    char *name = (char *)&table->columns[column_count];
    for (size_t i = 0; i < column_count; i++) {
        table->columns[i] = (hepcl_column){.name = name,
                                           .type = columns[i].type,
                                           .stride = column_row_bytes(&columns[i]),
                                           .width = columns[i].width ? columns[i].width : 1};
        name = stpcpy(name, columns[i].name) + 1;
    }
    *out = table;
    return HEPCL_OK;
}

/* Returns null for a table without a context, whose block is ordinary memory. */
static memory_pool *pool_of(const hepcl_table *table)
{
    return table->context ? &table->context->pool : NULL;
}

hepcl_status table_attach(hepcl_table *table, hepcl_context *context, size_t events,
                          hepcl_buffer *block, hepcl_error *err)
{
    table->context = context ? context_retain(context) : NULL;
    table->block = block;
    hepcl_table_header header;
    HEPCL_TRY(table_layout(table->columns, table->column_count, table->rows, events, &header,
                           &table->bytes, err));
    if (!block) HEPCL_TRY(pool_take_host(pool_of(table), table->bytes, &table->block, err));
    char *base = table->block->address;
    memcpy(base, &header, sizeof header);
    table->events = events;
    table->offsets = (uint32_t *)(base + sizeof header);
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].data = base + (size_t)header.start[i] * HEPCL_ALIGNMENT;
    return HEPCL_OK;
}

hepcl_status table_add_empty_events(hepcl_table *table, size_t events, hepcl_error *err)
{
    HEPCL_TRY(check_event_count(events, err));
    table->events = events;
    table->offsets = calloc(events + 1, sizeof *table->offsets);
    return table->offsets ? HEPCL_OK : FAIL_HOST_MEMORY(err);
}

hepcl_status hepcl_table_view(const hepcl_column *columns, size_t column_count, size_t rows,
                              hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    hepcl_table *table = NULL;
    HEPCL_TRY(table_new(columns, column_count, rows, &table, err));
    hepcl_status status = hepcl_table_set_events(table, (uint32_t[]){0, (uint32_t)rows}, 1, err);
    for (size_t i = 0; status == HEPCL_OK && i < column_count; i++) {
        table->columns[i].data = columns[i].data;
        if (columns[i].stride) table->columns[i].stride = columns[i].stride;
        if (rows && !columns[i].data)
            status = HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "column %s has no data", columns[i].name);
    }
    if (status == HEPCL_OK) *out = table;
    else hepcl_table_release(table);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): the last reference is gone */
}

hepcl_status hepcl_table_create(hepcl_context *context, const hepcl_column *columns,
                                size_t column_count, size_t rows, size_t events, hepcl_table **out,
                                hepcl_error *err)
{
    REQUIRE_OUT(out);
    if (context) HEPCL_TRY(context_check(context, err));
    hepcl_table *table = NULL;
    HEPCL_TRY(table_new(columns, column_count, rows, &table, err));
    const hepcl_status status = table_attach(table, context, events, NULL, err);
    if (status != HEPCL_OK) {
        hepcl_table_release(table);
        return status; /* NOLINT(clang-analyzer-unix.Malloc): it cannot count references */
    }
    memset(table->offsets, 0, table->bytes - sizeof(hepcl_table_header));
    for (size_t event = 1; event <= events; event++) table->offsets[event] = (uint32_t)rows;
    *out = table;
    return HEPCL_OK;
}

hepcl_status table_check_events(const hepcl_table *table, const uint32_t *offsets, size_t events,
                                hepcl_error *err)
{
    if (offsets[0] != 0 || offsets[events] != table->rows)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "event offsets must run from 0 to the %zu rows, not from %u to %u",
                          table->rows, offsets[0], offsets[events]);
    for (size_t event = 0; event < events; event++)
        if (offsets[event] > offsets[event + 1])
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "event %zu ends before it starts", event);
    return HEPCL_OK;
}

hepcl_status hepcl_table_set_events(hepcl_table *table, const uint32_t *offsets, size_t events,
                                    hepcl_error *err)
{
    REQUIRE(table);
    REQUIRE(offsets);
    if (table->producer || (table->buffers && table->buffers->ends))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the events of this table are on the device");
    HEPCL_TRY(check_event_count(events, err));
    HEPCL_TRY(table_check_events(table, offsets, events, err));
    const size_t bytes = (events + 1) * sizeof *offsets;
    if (events != table->events) {
        if (table->block)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the table was made for %zu events, not %zu",
                              table->events, events);
        uint32_t *resized = realloc(table->offsets, bytes);
        if (!resized) return FAIL_HOST_MEMORY(err);
        table->offsets = resized;
        table->events = events;
    }
    memmove(table->offsets, offsets, bytes);
    return HEPCL_OK;
}

hepcl_table *hepcl_table_retain(hepcl_table *table)
{
    if (table) table->references++;
    return table;
}

static void release_buffers(hepcl_table *table)
{
    callers_buffers *buffers = table->buffers;
    if (!buffers) return;
    for (size_t i = 0; i < table->column_count; i++)
        if (buffers->of_column[i])
            table->context->driver.cl->ReleaseMemObject(buffers->of_column[i]);
    if (buffers->ends) table->context->driver.cl->ReleaseMemObject(buffers->ends);
    free(buffers);
}

void hepcl_table_release(hepcl_table *table)
{
    if (!table || (table->context && process_is_forked()) || --table->references) return;
    if (table->block) pool_give(pool_of(table), table->block, ANY_QUEUE);
    else free(table->offsets);
    if (table->uploaded) pool_free_block(pool_of(table), table->uploaded);
    if (table->context) release_buffers(table);
    if (table->records) table->release_records(table->records);
    if (table->producer) table->release_producer(table->producer);
    hepcl_context_release(table->context);
    free(table);
}

size_t hepcl_table_rows(const hepcl_table *table)
{
    return table->rows;
}

size_t hepcl_table_events(const hepcl_table *table)
{
    return table->events;
}

const uint32_t *hepcl_table_offsets(const hepcl_table *table)
{
    return table->offsets;
}

const hepcl_column *hepcl_table_column(const hepcl_table *table, size_t index)
{
    return index < table->column_count ? &table->columns[index] : NULL;
}

const hepcl_column *hepcl_table_find(const hepcl_table *table, const char *name)
{
    for (size_t i = 0; name && i < table->column_count; i++)
        if (!strcmp(table->columns[i].name, name)) return &table->columns[i];
    return NULL;
}

void *hepcl_table_data(hepcl_table *table, const char *name)
{
    const hepcl_column *column = hepcl_table_find(table, name);
    return column && table->block ? (void *)column->data : NULL;
}
