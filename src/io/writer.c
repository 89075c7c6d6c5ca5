/* The writer's public functions: they match tables to the file's columns, and fill the blocks. */
#include "io/writer.h"

#include "base/array.h"
#include "base/checks.h"
#include "base/column_specs.h"
#include "base/huge_pages.h"
#include "base/strided.h"
#include "base/types.h"
#include "model/event_columns.h"

#include <stdlib.h>

#define MOST_BLOCK_BYTES ((size_t)1 << 26)

written_column *writer_column_named(hepcl_writer *writer, const char *name)
{
    for (size_t i = 0; i < writer->column_count; i++)
        if (!strcmp(writer->columns[i].name, name)) return &writer->columns[i];
    return NULL;
}

hepcl_status writer_add_column(hepcl_writer *writer, const char *name, hepcl_error *err)
{
    if (writer_column_named(writer, name))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "column %s is named twice", name);
    if (writer->column_count == HEPCL_MAX_COLUMNS)
        return HEPCL_FAIL(err, HEPCL_E_LIMIT, "a file has at most %d columns", HEPCL_MAX_COLUMNS);
    char *copy = strdup(name);
    if (!copy) return FAIL_HOST_MEMORY(err);
    writer->columns[writer->column_count++].name = copy;
    return HEPCL_OK;
}

static hepcl_status set_attribute(hepcl_writer *writer, const char *name, const char *text,
                                  hepcl_error *err)
{
    size_t place = 0;
    while (place < writer->attribute_count && strcmp(writer->attributes[place].name, name) < 0)
        place++;
    if (place == writer->attribute_count || strcmp(writer->attributes[place].name, name) != 0) {
        HEPCL_TRY(ARRAY_RESERVE(writer->attributes, writer->attribute_capacity,
                                writer->attribute_count + 1, err));
        attribute *all = writer->attributes;
        char *copy = strdup(name);
        if (!copy) return FAIL_HOST_MEMORY(err);
        memmove(all + place + 1, all + place, (writer->attribute_count++ - place) * sizeof *all);
        all[place] = (attribute){copy, NULL};
    }
    char *copy = text ? strdup(text) : NULL;
    if (text && !copy) return FAIL_HOST_MEMORY(err);
    free(writer->attributes[place].text);
    writer->attributes[place].text = copy;
    return HEPCL_OK;
}

static hepcl_status start(hepcl_writer *writer, const char *path,
                          const hepcl_writer_options *options, hepcl_error *err)
{
    writer->file.descriptor = -1;
    HEPCL_TRY(check_table_file_name(path, err));
    writer->format = format_of_output(path);
    HEPCL_TRY(atomic_file_open(&writer->file, path, err));
    if (options->algorithm) HEPCL_TRY(set_attribute(writer, "algorithm", options->algorithm, err));
    if (options->settings) HEPCL_TRY(set_attribute(writer, "settings", options->settings, err));
    writer->threads = options->threads;
    for (const char *const *name = options->columns; name && *name; name++)
        HEPCL_TRY(writer_add_column(writer, *name, err));
    if (writer->format->writing->open) HEPCL_TRY(writer->format->writing->open(writer, err));
    writer->is_open = true;
    return HEPCL_OK;
}

hepcl_status hepcl_writer_open(const char *path, const hepcl_writer_options *options,
                               hepcl_writer **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(path);
    hepcl_writer_options given = {.size = sizeof given};
    TAKE_OPTIONS(given, options);
    hepcl_writer *writer = calloc(1, sizeof *writer);
    if (!writer) return FAIL_HOST_MEMORY(err);
    const hepcl_status status = start(writer, path, &given, err);
    if (status == HEPCL_OK) *out = writer;
    else hepcl_writer_release(writer);
    return status;
}

static hepcl_status describe_column(written_column *column, const hepcl_table *table,
                                    hepcl_error *err)
{
    static const char *const parts[] = {[PART_NUMBER] = "event",
                                        [PART_RUN] = "run",
                                        [PART_LUMI] = "lumi",
                                        [PART_SERIES] = SERIES_COLUMN};
    const hepcl_column *given = hepcl_table_find(table, column->name);
    for (id_part part = PART_NUMBER; !given && part <= PART_SERIES; part++)
        if (!strcmp(column->name, parts[part])) column->part = part;
    if (!given && !column->part)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the table has no column %s", column->name);
    column->type = given ? given->type : HEPCL_U64;
    column->width = given ? given->width : 1;
    column->stride = column->width * hepcl_type_size(column->type);
    return HEPCL_OK;
}

/* If the column is a list, adds its count to the file's columns, unless it is among them. */
static hepcl_status pair_lists(hepcl_writer *writer, written_column *list, const hepcl_table *table,
                               hepcl_error *err)
{
    const hepcl_column *other = NULL;
    for (size_t i = 0; (other = hepcl_table_column(table, i)); i++) {
        if (other->type != HEPCL_U8 || !is_count_of(other->name, list->name)) continue;
        if (!writer_column_named(writer, other->name))
            HEPCL_TRY(writer_add_column(writer, other->name, err));
        writer_column_named(writer, other->name)->is_count = true;
        list->counts = writer_column_named(writer, other->name);
    }
    return HEPCL_OK;
}

hepcl_status writer_allocate_blocks(const hepcl_writer *writer, written_column *column,
                                    hepcl_error *err)
{
    column->values = malloc(writer->block_rows * column->stride);
    column->next_values = malloc(writer->block_rows * column->stride);
    if (!column->values || !column->next_values) return FAIL_HOST_MEMORY(err);
    ask_for_huge_pages(column->values, writer->block_rows * column->stride);
    ask_for_huge_pages(column->next_values, writer->block_rows * column->stride);
    return HEPCL_OK;
}

static hepcl_status take_columns(hepcl_writer *writer, const hepcl_table *table, hepcl_error *err)
{
    const hepcl_column *given = NULL;
    const bool takes_all = !writer->column_count;
    for (size_t i = 0; takes_all && (given = hepcl_table_column(table, i)); i++)
        HEPCL_TRY(writer_add_column(writer, given->name, err));
    if (!writer->column_count) return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "a file needs a column");
    writer->table_columns = takes_all ? writer->column_count : 0;
    for (written_column *column = writer->columns; column < writer->columns + writer->column_count;
         column++) {
        HEPCL_TRY(describe_column(column, table, err));
        HEPCL_TRY(pair_lists(writer, column, table, err));
        writer->row_bytes += column->stride;
    }
    writer->could_join_events = writer_could_join_events(writer);
    size_t rows = writer->format->writing->block_rows;
    while (rows > 1 && rows * writer->row_bytes > MOST_BLOCK_BYTES) rows /= 2;
    writer->block_rows = rows;
    for (written_column *column = writer->columns; column < writer->columns + writer->column_count;
         column++) {
        if (!(column->part && writer->format->lists_events))
            HEPCL_TRY(writer_allocate_blocks(writer, column, err));
    }
    return writer->format->writing->start(writer, err);
}

static hepcl_status check_counts(const hepcl_column *counts, size_t rows, size_t width,
                                 hepcl_error *err)
{
    for (size_t row = 0; row < rows; row++) {
        const uint8_t count = ((const uint8_t *)counts->data)[row * counts->stride];
        if (count > width)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "row %zu: %s is %u, past the list's width",
                              row, counts->name, count);
    }
    return HEPCL_OK;
}

/* The sign of 64-bit ids may differ from table to table; see writer_settle_signs. */
static bool is_same_kind(const hepcl_column *given, const written_column *column)
{
    return given->width == column->width &&
           (given->type == column->type ||
            (is_64_bit_whole(given->type) && is_64_bit_whole(column->type)));
}

static hepcl_status check_table(const hepcl_writer *writer, const hepcl_table *table,
                                hepcl_error *err)
{
    const size_t rows = hepcl_table_rows(table);
    const char *path = writer->file.path;
    if (writer->table_columns && hepcl_table_column(table, writer->table_columns))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "%s: a table has other columns than the first, and more", path);
    for (const written_column *column = writer->columns;
         column < writer->columns + writer->column_count; column++) {
        const hepcl_column *given = hepcl_table_find(table, column->name);
        if (column->part == PART_SERIES) continue;
        if (column->part ? given != NULL : !given || !is_same_kind(given, column))
            return HEPCL_FAIL(
                err, HEPCL_E_ARGUMENT,
                "%s: a table has other columns than the first: %s differs or is missing", path,
                column->name);
        if (given && rows && !given->data)
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                              "the table is on a device, and cannot be written");
    }
    for (const written_column *column = writer->columns;
         column < writer->columns + writer->column_count; column++)
        if (column->counts)
            HEPCL_TRY(check_counts(hepcl_table_find(table, column->counts->name), rows,
                                   column->width, err));
    return HEPCL_OK;
}

typedef struct added_rows {
    const hepcl_writer *writer;
    const hepcl_table *table;
    const hepcl_event_id *event;
    size_t first, count, shares;
} added_rows;

static void append_share(void *data, size_t share)
{
    const added_rows *added = data;
    const hepcl_writer *writer = added->writer;
    const size_t start = added->count * share / added->shares,
                 count = added->count * (share + 1) / added->shares - start;
    for (const written_column *column = writer->columns;
         column < writer->columns + writer->column_count; column++) {
        if (!column->next_values) continue;
        char *to = column->next_values + (writer->next_rows + start) * column->stride;
        const uint64_t part = column->part == PART_SERIES ? writer->events.series
                                                          : part_of(added->event, column->part);
        const hepcl_column *given =
            column->part ? NULL : hepcl_table_find(added->table, column->name);
        const size_t stride = given ? given->stride : 0;
        const char *from = given ? (const char *)given->data + (added->first + start) * stride
                                 : (const char *)&part;
        pack_rows(to, from, stride, column->stride, count);
    }
}

/* One thread fills a block no faster than another writes it, so a few share many rows. */
static void append_rows(hepcl_writer *writer, const hepcl_table *table, const hepcl_event_id *event,
                        size_t first, size_t count)
{
    enum { BYTES_IN_A_SHARE = 1 << 19, MOST_FILLING_THREADS = 4 };
    added_rows added = {writer, table, event,
                        first,  count, 1 + count * writer->row_bytes / BYTES_IN_A_SHARE};
    const size_t threads =
        writer->threads / 2 < MOST_FILLING_THREADS ? writer->threads / 2 : MOST_FILLING_THREADS;
    /* The caller is one of the threads, and one of the pool's is busy writing. */
    if (threads > 1 && added.shares > 1) workers_start(&writer->pool, threads);
    workers_for_each(&writer->pool, threads, added.shares, append_share, &added);
    writer->next_rows += count;
}

static hepcl_status write_in_background(void *data, hepcl_error *err)
{
    hepcl_writer *writer = data;
    return writer->format->writing->write_block(writer, false, err);
}

hepcl_status writer_await_background(hepcl_writer *writer, hepcl_error *err)
{
    return writer->background.run ? task_finish(&writer->pool, &writer->background, err) : HEPCL_OK;
}

static hepcl_status send_block(hepcl_writer *writer, bool is_last, hepcl_error *err)
{
    HEPCL_TRY(writer_await_background(writer, err));
    for (written_column *column = writer->columns; column < writer->columns + writer->column_count;
         column++) {
        char *written = column->values;
        column->values = column->next_values;
        column->next_values = written;
    }
    writer->rows = writer->next_rows;
    writer->next_rows = 0;
    writer->has_sent_block = true;
    if (is_last || writer->threads < 2)
        return writer->format->writing->write_block(writer, is_last, err);
    workers_start(&writer->pool, 1);
    writer->background = (task){.run = write_in_background, .data = writer};
    task_queue(&writer->pool, &writer->background, false);
    return HEPCL_OK;
}

static hepcl_status check_open(const hepcl_writer *writer, hepcl_error *err)
{
    REQUIRE(writer);
    if (writer->is_open) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_OUTPUT, "%s: the file is finished, or a write has failed",
                      writer->file.path);
}

hepcl_status hepcl_writer_write(hepcl_writer *writer, const hepcl_table *table,
                                const hepcl_event_id *event, hepcl_error *err)
{
    HEPCL_TRY(check_open(writer, err));
    REQUIRE(table);
    const size_t rows = hepcl_table_rows(table);
    if (event ? writer->has_loose_rows : rows && writer->has_events)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s: some rows have an event and others none",
                          writer->file.path);
    if (!writer->block_rows) {
        writer->is_open = false;
        HEPCL_TRY(take_columns(writer, table, err));
        writer->is_open = true;
    }
    HEPCL_TRY(check_table(writer, table, err));
    writer->has_events |= event != NULL;
    writer->has_loose_rows |= !event && rows;
    /* A failure from here on leaves part of the table in the file. */
    writer->is_open = false;
    HEPCL_TRY(writer_settle_signs(writer, table, err));
    if (event && writer->format->lists_events)
        HEPCL_TRY(writer->format->writing->write_event(writer, event, rows, err));
    if (event && rows && writer->could_join_events)
        HEPCL_TRY(writer_keep_event_apart(writer, event, err));
    for (size_t first = 0, count = 0; first < rows; first += count) {
        if (writer->next_rows == writer->block_rows) HEPCL_TRY(send_block(writer, false, err));
        const size_t room = writer->block_rows - writer->next_rows;
        count = rows - first < room ? rows - first : room;
        append_rows(writer, table, event, first, count);
    }
    writer->is_open = true;
    return HEPCL_OK;
}

hepcl_status hepcl_writer_attribute(hepcl_writer *writer, const char *name, const char *text,
                                    hepcl_error *err)
{
    HEPCL_TRY(check_open(writer, err));
    REQUIRE(name);
    if (!*name || !strncmp(name, "hepcl_", strlen("hepcl_")))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "'%s' cannot name an attribute", name);
    /* No lock is needed: attributes go out with the last block, which no worker writes. */
    return set_attribute(writer, name, text, err);
}

hepcl_status hepcl_writer_finish(hepcl_writer *writer, hepcl_error *err)
{
    HEPCL_TRY(check_open(writer, err));
    if (!writer->block_rows)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s: no table has given the columns",
                          writer->file.path);
    writer->is_open = false;
    HEPCL_TRY(send_block(writer, true, err));
    return atomic_file_finish(&writer->file, err);
}

void hepcl_writer_release(hepcl_writer *writer)
{
    if (!writer) return;
    writer_await_background(writer, NULL);
    workers_stop(&writer->pool);
    if (writer->state) writer->format->writing->close(writer->state);
    atomic_file_close(&writer->file);
    for (size_t i = 0; i < writer->column_count; i++) {
        free(writer->columns[i].name);
        free(writer->columns[i].values);
        free(writer->columns[i].next_values);
    }
    for (size_t i = 0; i < writer->attribute_count; i++) {
        free(writer->attributes[i].name);
        free(writer->attributes[i].text);
    }
    free(writer->attributes);
    event_set_clear(&writer->events.seen);
    free(writer);
}
