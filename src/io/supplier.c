/* The format whose events come from a supplier, a block at a time. */
#include "io/supplier.h"

#include "base/checks.h"
#include "base/declarations.h"
#include "io/reader.h"

#include <stdlib.h>

typedef struct supplied_file {
    const event_supplier *supplier;
    size_t ticket;
    supplied_block block;
    size_t taken; /* of the block's events */
} supplied_file;

/* The reader's columns follow the block's, whose widths may change within a file. */
static hepcl_status take_block(hepcl_reader *reader, hepcl_error *err)
{
    supplied_file *file = reader->state;
    file->taken = file->block.count = 0;
    file->block.table = NULL;
    HEPCL_TRY(file->supplier->next(file->ticket, &file->block, err));
    if (!file->block.table) return HEPCL_OK;
    table_match *match = &reader->match;
    match->column_count = 0;
    const hepcl_column *given = NULL;
    for (size_t i = 0; (given = hepcl_table_column(file->block.table, i)); i++) {
        const hepcl_column_spec *declared = declared_column(reader->spec, given->name);
        if (declared)
            match->columns[match->column_count++] = (matched_column){
                .name = declared->name, .type = given->type, .width = given->width};
    }
    return HEPCL_OK;
}

static hepcl_status read_next(hepcl_reader *reader, hepcl_table **out, hepcl_event_id *event,
                              hepcl_error *err)
{
    supplied_file *file = reader->state;
    const supplied_block *block = &file->block;
    while (block->table && file->taken == block->count) HEPCL_TRY(take_block(reader, err));
    if (!block->table) return HEPCL_OK;
    const uint32_t *offset = hepcl_table_offsets(block->table) + file->taken;
    const size_t rows = offset[1] - offset[0];
    *event = block->ids[file->taken++];
    HEPCL_TRY(reader_make_table(reader, rows, out, err));
    const hepcl_column *column = NULL;
    for (size_t i = 0; rows && (column = hepcl_table_column(*out, i)); i++) {
        const char *values = hepcl_table_find(block->table, column->name)->data;
        memcpy(hepcl_table_data(*out, column->name), values + offset[0] * column->stride,
               rows * column->stride);
    }
    return HEPCL_OK;
}

static size_t count_events(const hepcl_reader *reader)
{
    (void)reader;
    return SIZE_MAX;
}

static const format_reading supplied_reading = {
    .count_events = count_events, .read_next = read_next, .close = free};
static const file_format supplied_format = {.name = "this format", .reading = &supplied_reading};

hepcl_status reader_open_with(const event_supplier *supplier, size_t file, const char *path,
                              const hepcl_table_spec *spec, const hepcl_reader_options *options,
                              hepcl_reader **out, hepcl_error *err)
{
    size_t ticket = 0;
    *out = NULL;
    if (supplier) HEPCL_TRY(supplier->open(file, options, &ticket, err));
    if (!ticket) return hepcl_reader_open(path, spec, options, out, err);
    hepcl_reader *reader = calloc(1, sizeof *reader);
    supplied_file *state = calloc(1, sizeof *state);
    if (!reader || !state) {
        free(reader);
        free(state);
        return FAIL_HOST_MEMORY(err);
    }
    *state = (supplied_file){.supplier = supplier, .ticket = ticket};
    reader->format = &supplied_format;
    reader->state = state;
    reader->spec = spec;
    reader->fields.path = path;
    reader->match.marks_rows = marks_of(spec);
    const hepcl_status status = take_block(reader, err);
    if (status == HEPCL_OK) *out = reader;
    else hepcl_reader_release(reader);
    return status;
}

uint64_t reader_expected_events(const hepcl_reader *reader)
{
    if (reader->format == &supplied_format)
        return ((const supplied_file *)reader->state)->block.expected_events;
    const size_t events = hepcl_reader_events(reader);
    return events == SIZE_MAX ? 0 : events;
}
