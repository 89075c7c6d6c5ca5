/* Gathers a CSV file's rows into events. */
#include "io/columns.h"
#include "util/checks.h"

#include <hepcl/algorithm.h>
#include <hepcl/io.h>

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WARNINGS = 4, GEOMETRY_VOLUME_SHIFT = 56 };

typedef struct event_key {
    uint64_t run, lumi, number;
} event_key;

struct hepcl_reader {
    csv_file csv;
    uint32_t *volumes;
    size_t volume_count;
    uint64_t max_rows, file_event;
    size_t event_field, run_field, lumi_field, volume_field, geometry_field, id_field;

    column_reader event; /* so far */
    size_t name_column;

    bool has_row; /* that belongs to the next event */
    bool ended;
    void *seen; /* a search tree of event_keys */
    uint64_t file_rows, selected_rows;
    hepcl_error warnings[MAX_WARNINGS];
    size_t warning_count;
};

static uint64_t event_in_name(const char *path, uint64_t otherwise)
{
    const char *slash = strrchr(path, '/');
    for (const char *at = slash ? slash : path; (at = strstr(at, "event"));) {
        at += strlen("event");
        if (strspn(at, "0123456789") == 9) return strtoull(at, NULL, 10);
    }
    return otherwise;
}

/* The first of the names, which end with null, that the header has. */
static hepcl_status find_any(const hepcl_reader *reader, const char *const *names, size_t *field,
                             hepcl_error *err)
{
    for (*field = NO_FIELD; *names && *field == NO_FIELD; names++)
        HEPCL_TRY(header_find(&reader->csv.header, &reader->csv.source, *names, field, err));
    return HEPCL_OK;
}

#define FIND(field, ...) \
    HEPCL_TRY(find_any(reader, (const char *[]){__VA_ARGS__, NULL}, field, err))

static hepcl_status lacks(const hepcl_reader *reader, const char *name, const char *purpose,
                          hepcl_error *err)
{
    if (!reader->csv.header.text) return HEPCL_OK;
    return header_lacks(&reader->csv.header, &reader->csv.source, name, purpose, err);
}

static hepcl_status find_columns(hepcl_reader *reader, const hepcl_table_spec *spec,
                                 const char *id_column, hepcl_error *err)
{
    HEPCL_TRY(columns_find(&reader->event, &reader->csv, spec, err));
    reader->name_column = rows_add_column(&reader->event.store, "row_name",
                                          reader->event.marks_rows ? HEPCL_I64 : HEPCL_U64, 1);
    FIND(&reader->event_field, "event", "event_id");
    FIND(&reader->run_field, "run");
    FIND(&reader->lumi_field, "lumi", "luminosityBlock");
    FIND(&reader->id_field, id_column);
    if (id_column && reader->id_field == NO_FIELD)
        HEPCL_TRY(lacks(reader, id_column, " to name the rows by", err));
    FIND(&reader->volume_field, reader->volume_count ? "volume_id" : NULL);
    FIND(&reader->geometry_field, reader->volume_count ? "geometry_id" : NULL, "geometry_id_1");
    if (reader->volume_field != NO_FIELD) reader->geometry_field = NO_FIELD;
    else if (reader->volume_count && reader->geometry_field == NO_FIELD)
        HEPCL_TRY(lacks(reader, "volume_id", " or geometry_id to select volumes by", err));
    return HEPCL_OK;
}

static hepcl_status start(hepcl_reader *reader, const char *path, const hepcl_table_spec *spec,
                          const hepcl_reader_options *options, hepcl_error *err)
{
    reader->max_rows = options->max_rows ? options->max_rows : HEPCL_DEFAULT_MAX_ROWS;
    reader->file_event = event_in_name(path, options->event);
    if (options->volume_count) {
        REQUIRE(options->volumes);
        reader->volumes = calloc(options->volume_count, sizeof *reader->volumes);
        if (!reader->volumes) return FAIL_HOST_MEMORY(err);
        reader->volume_count = options->volume_count;
        memcpy(reader->volumes, options->volumes, options->volume_count * sizeof *reader->volumes);
    }
    HEPCL_TRY(csv_open(&reader->csv, path, spec, err));
    HEPCL_TRY(find_columns(reader, spec, options->id_column, err));
    return csv_next(&reader->csv, &reader->has_row, err);
}

hepcl_status hepcl_reader_open(const char *path, const hepcl_table_spec *spec,
                               const hepcl_reader_options *options, hepcl_reader **out,
                               hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(path);
    REQUIRE(spec);
    hepcl_reader_options given = {.size = sizeof given};
    TAKE_OPTIONS(given, options);
    hepcl_reader *reader = calloc(1, sizeof *reader);
    if (!reader) return FAIL_HOST_MEMORY(err);
    const hepcl_status status = start(reader, path, spec, &given, err);
    if (status == HEPCL_OK) *out = reader;
    else hepcl_reader_release(reader);
    return status;
}

void hepcl_reader_release(hepcl_reader *reader)
{
    if (!reader) return;
    csv_close(&reader->csv);
    columns_free(&reader->event);
    tdestroy(reader->seen, free);
    free(reader->volumes);
    free(reader);
}

/* Leaves *out as it is if the file has no such field. */
static hepcl_status read_number(hepcl_reader *reader, size_t field, uint64_t *out, hepcl_error *err)
{
    return field == NO_FIELD ? HEPCL_OK : csv_unsigned(&reader->csv, field, UINT64_MAX, out, err);
}

static hepcl_status read_key(hepcl_reader *reader, event_key *key, hepcl_error *err)
{
    if (reader->run_field != NO_FIELD)
        HEPCL_TRY(csv_unsigned(&reader->csv, reader->run_field, UINT32_MAX, &key->run, err));
    if (reader->lumi_field != NO_FIELD)
        HEPCL_TRY(csv_unsigned(&reader->csv, reader->lumi_field, UINT32_MAX, &key->lumi, err));
    return read_number(reader, reader->event_field, &key->number, err);
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(event_key));
}

static hepcl_status check_first_visit(hepcl_reader *reader, event_key key, hepcl_error *err)
{
    if (tfind(&key, &reader->seen, compare_keys))
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "%s:%" PRIu64 ": event %" PRIu64
                          " comes back after other events; sort the rows by event",
                          reader->csv.source.path, reader->csv.source.number, key.number);
    event_key *kept = malloc(sizeof *kept);
    if (kept) *kept = key;
    if (kept && tsearch(kept, &reader->seen, compare_keys)) return HEPCL_OK;
    free(kept);
    return FAIL_HOST_MEMORY(err);
}

static hepcl_status is_selected(hepcl_reader *reader, bool *selected, hepcl_error *err)
{
    uint64_t volume = 0;
    HEPCL_TRY(read_number(reader, reader->geometry_field, &volume, err));
    volume >>= GEOMETRY_VOLUME_SHIFT;
    HEPCL_TRY(read_number(reader, reader->volume_field, &volume, err));
    *selected = !reader->volume_count;
    for (size_t i = 0; i < reader->volume_count; i++) *selected |= reader->volumes[i] == volume;
    return HEPCL_OK;
}

/* A row that is not selected is read all the same, so that a damaged file never passes. */
static hepcl_status read_row(hepcl_reader *reader, uint64_t place, hepcl_error *err)
{
    HEPCL_TRY(columns_read(&reader->event, &reader->csv, err));
    uint64_t *name = rows_last(&reader->event.store, reader->name_column);
    *name = place;
    if (reader->event.marks_rows && reader->id_field != NO_FIELD)
        HEPCL_TRY(csv_signed(&reader->csv, reader->id_field, (int64_t *)name, err));
    else HEPCL_TRY(read_number(reader, reader->id_field, name, err));
    bool selected = false;
    HEPCL_TRY(is_selected(reader, &selected, err));
    reader->event.store.rows -= !selected;
    reader->selected_rows += selected;
    reader->file_rows++;
    return HEPCL_OK;
}

static hepcl_status read_event(hepcl_reader *reader, event_key *key, hepcl_error *err)
{
    reader->event.store.rows = 0;
    *key = (event_key){.number = reader->file_event};
    if (reader->has_row) HEPCL_TRY(read_key(reader, key, err));
    HEPCL_TRY(check_first_visit(reader, *key, err));
    event_key next = *key;
    for (uint64_t place = 0; reader->has_row && !compare_keys(&next, key); place++) {
        if (place == reader->max_rows)
            return HEPCL_FAIL(
                err, HEPCL_E_LIMIT,
                "%s:%" PRIu64 ": event %" PRIu64 " is past the max-rows limit of %" PRIu64,
                reader->csv.source.path, reader->csv.source.number, key->number, reader->max_rows);
        HEPCL_TRY(read_row(reader, place, err));
        HEPCL_TRY(csv_next(&reader->csv, &reader->has_row, err));
        if (reader->has_row) HEPCL_TRY(read_key(reader, &next, err));
    }
    return HEPCL_OK;
}

static bool uses_last_field(const hepcl_reader *reader)
{
    const size_t last = reader->csv.header.names.count - 1;
    return reader->id_field == last || reader->event_field == last || reader->run_field == last ||
           reader->lumi_field == last || reader->volume_field == last ||
           reader->geometry_field == last || columns_use_field(&reader->event, last);
}

static void keep_warning(const char *text, void *data)
{
    hepcl_reader *reader = data;
    hepcl_error_set(&reader->warnings[reader->warning_count++], HEPCL_OK, "%s", text);
}

static void collect_warnings(hepcl_reader *reader)
{
    const warning_sink kept = {keep_warning, reader};
    const csv_file *csv = &reader->csv;
    if (!csv->header.text) WARN(kept, "%s: the file has no header and no rows", csv->source.path);
    if (reader->file_rows && !reader->selected_rows)
        WARN(kept, "%s: none of the %" PRIu64 " rows is in the volumes selected", csv->source.path,
             reader->file_rows);
    csv_warn(csv, reader->file_rows && uses_last_field(reader), kept);
}

static hepcl_status make_table(const row_store *store, hepcl_table **out, hepcl_error *err)
{
    hepcl_column columns[MAX_STORED_COLUMNS + 1];
    memcpy(columns, store->columns, sizeof store->columns);
    columns[store->column_count] =
        (hepcl_column){"row_line", HEPCL_U64, store->lines, sizeof *store->lines, 1};
    HEPCL_TRY(hepcl_table_create(NULL, columns, store->column_count + 1, store->rows, 1, out, err));
    for (size_t i = 0; store->rows && i <= store->column_count; i++)
        memcpy(hepcl_table_data(*out, columns[i].name), columns[i].data,
               store->rows * columns[i].stride);
    return HEPCL_OK;
}

hepcl_status hepcl_reader_next(hepcl_reader *reader, hepcl_table **out, hepcl_event_id *event,
                               hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(reader);
    REQUIRE(event);
    if (reader->ended) return HEPCL_OK;
    /* A file without an event column is one event, even an empty one. */
    const bool has_event = reader->has_row || reader->event_field == NO_FIELD;
    event_key key = {0};
    if (has_event) HEPCL_TRY(read_event(reader, &key, err));
    reader->ended = !reader->has_row;
    if (reader->ended) collect_warnings(reader);
    if (!has_event) return HEPCL_OK;

    *event = (hepcl_event_id){key.number, (uint32_t)key.run, (uint32_t)key.lumi,
                              reader->run_field != NO_FIELD, reader->lumi_field != NO_FIELD};
    return make_table(&reader->event.store, out, err);
}

const char *hepcl_reader_warning(const hepcl_reader *reader, size_t index)
{
    return index < reader->warning_count ? reader->warnings[index].message : NULL;
}
