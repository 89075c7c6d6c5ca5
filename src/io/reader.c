/* The reader's public functions, and the steps that do not depend on the format. */
#include "io/reader.h"

#include "base/checks.h"
#include "base/file_names.h"
#include "base/workers.h"
#include "io/csv/plain_rows.h"
#include "io/hdf5/h5_events.h"
#include "model/known_tables.h"
#include "model/shard.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The first of the names, which end with null, that the header has. */
static hepcl_status find_any(const hepcl_reader *reader, const char *const *names, size_t *field,
                             hepcl_error *err)
{
    for (*field = NO_FIELD; *names && *field == NO_FIELD; names++)
        HEPCL_TRY(header_find(&reader->csv.header, &reader->csv.source, *names, field, err));
    return HEPCL_OK;
}

#define FIND(role, ...) \
    HEPCL_TRY(find_any(reader, (const char *[]){__VA_ARGS__, NULL}, &reader->fields[role], err))

static hepcl_status lacks(const hepcl_reader *reader, const char *name, const char *purpose,
                          hepcl_error *err)
{
    if (!reader->csv.header.text) return HEPCL_OK;
    return header_lacks(&reader->csv.header, &reader->csv.source, name, purpose, err);
}

static const char *shard_column(const hepcl_table_spec *spec)
{
    for (size_t i = 0; i < spec->column_count; i++)
        if (shard_of_column(spec->columns[i].name).count) return spec->columns[i].name;
    return NULL;
}

hepcl_status reader_find_columns(hepcl_reader *reader, const hepcl_table_spec *spec,
                                 const char *id_column, hepcl_error *err)
{
    HEPCL_TRY(columns_find(&reader->event, &reader->csv, spec, err));
    reader->name_column = rows_add_column(&reader->event.store, "row_name",
                                          reader->event.marks_rows ? HEPCL_I64 : HEPCL_U64, 1);
    FIND(FIELD_SHARD, reader->h5 ? NULL : shard_column(spec));
    FIND(FIELD_ID, id_column, id_column ? other_id_column(id_column) : NULL);
    if (id_column && reader->fields[FIELD_ID] == NO_FIELD)
        HEPCL_TRY(lacks(reader, id_column, " to name the rows by", err));
    FIND(FIELD_VOLUME, reader->volume_count ? "volume_id" : NULL);
    FIND(FIELD_GEOMETRY, reader->volume_count ? "geometry_id" : NULL, "geometry_id_1");
    if (reader->fields[FIELD_VOLUME] != NO_FIELD) reader->fields[FIELD_GEOMETRY] = NO_FIELD;
    else if (reader->volume_count && reader->fields[FIELD_GEOMETRY] == NO_FIELD)
        HEPCL_TRY(lacks(reader, "volume_id", " or geometry_id to select volumes by", err));
    return HEPCL_OK;
}

/* A column that is read for its own sake does not give the event, unless it has our name for that.
 */
static bool is_in_use(const char *name, const hepcl_table_spec *spec, const char *id_column)
{
    static const char *const ours[] = {"event", "event_id", "run", "lumi", SERIES_COLUMN};
    for (size_t i = 0; i < HEPCL_LENGTH(ours); i++)
        if (is_same_name(name, ours[i])) return false;
    return (id_column && is_same_name(name, id_column)) || (spec && column_of_value(spec, name));
}

hepcl_status reader_find_event_fields(hepcl_reader *reader, const char **names,
                                      const hepcl_table_spec *spec, const char *id_column,
                                      field_test *is_whole, hepcl_error *err)
{
    const csv_file *csv = &reader->csv;
    for (size_t i = 0; i < csv->header.names.count; i++)
        if (is_in_use(names[i], spec, id_column)) names[i] = NULL;
    event_columns found;
    if (event_columns_choose(names, csv->header.names.count,
                             csv->header.text ? reader->event_column : NULL, &found, err))
        return fail_in_header(&csv->header, &csv->source, err);
    for (size_t role = 0; role < EVENT_ROLES; role++)
        if (found.place[role] != NO_FIELD && found.is_guess[role] &&
            !is_whole(reader, found.place[role], role == ROLE_DOUBTFUL ? UINT64_MAX : UINT32_MAX))
            found.place[role] = NO_FIELD;
    reader->doubts_events = found.place[ROLE_DOUBTFUL] != NO_FIELD;
    reader->fields[FIELD_EVENT] = found.place[ROLE_EVENT];
    reader->fields[FIELD_RUN] = found.place[ROLE_RUN];
    reader->fields[FIELD_LUMI] = found.place[ROLE_LUMI];
    reader->fields[FIELD_SERIES] = found.place[reader->doubts_events ? ROLE_DOUBTFUL : ROLE_SERIES];
    for (size_t role = FIELD_EVENT; role <= FIELD_LUMI; role++)
        if (reader->fields[role] != NO_FIELD) names[reader->fields[role]] = NULL;
    return HEPCL_OK;
}

hepcl_status reader_note_event(hepcl_reader *reader, event_key key, uint64_t line, hepcl_error *err)
{
    const char *path = reader->csv.source.path;
    if (reader->doubts_events && reader->seen.consecutive &&
        key.identity.run == reader->latest.run && key.identity.lumi == reader->latest.lumi)
        return failed_in(
            event_columns_fail_doubt(
                excerpt_of(reader->csv.header.names.at[reader->fields[FIELD_SERIES]]).text, err),
            err, "%s:%" PRIu64, path, line);
    reader->latest = key.identity;
    const bool is_shard = reader->fields[FIELD_SHARD] != NO_FIELD;
    bool is_new = false;
    HEPCL_TRY(event_set_add(&reader->seen,
                            is_shard ? (event_identity){.number = key.shard_place} : key.identity,
                            &is_new, err));
    if (is_new) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s:%" PRIu64 ": event %" PRIu64
                      " comes back after other events; sort the rows by event",
                      path, line, key.identity.number);
}

hepcl_status reader_fail_max_rows(const hepcl_reader *reader, uint64_t line, uint64_t event,
                                  hepcl_error *err)
{
    return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                      "%s:%" PRIu64 ": event %" PRIu64 " is past the max-rows limit of %" PRIu64,
                      reader->csv.source.path, line, event, reader->max_rows);
}

hepcl_status reader_make_table(const hepcl_reader *reader, size_t rows, hepcl_table **out,
                               hepcl_error *err)
{
    const row_store *store = &reader->event.store;
    hepcl_column columns[MAX_STORED_COLUMNS + 1];
    memcpy(columns, store->columns, sizeof store->columns);
    columns[store->column_count] = (hepcl_column){.name = "row_line", .type = HEPCL_U64};
    return hepcl_table_create(NULL, columns, store->column_count + 1, rows, 1, out, err);
}

static void keep_warning(const char *text, void *data)
{
    hepcl_reader *reader = data;
    hepcl_error_set(&reader->warnings[reader->warning_count++], HEPCL_OK, "%s", text);
}

warning_sink reader_warnings(hepcl_reader *reader)
{
    return (warning_sink){keep_warning, reader};
}

/* Only a regular file is looked into, since a pipe would lose what is read. */
static bool is_hdf5(const char *path)
{
    static const char signature[] = "\x89HDF\r\n\x1A\n";
    struct stat about;
    FILE *file = is_regular_input(path, &about) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    char start[sizeof signature] = "";
    const bool is_signed =
        fread(start, sizeof start - 1, 1, file) == 1 && !strcmp(start, signature);
    fclose(file);
    return is_signed || names_hdf5(path);
}

static hepcl_status start(hepcl_reader *reader, const char *path, const hepcl_table_spec *spec,
                          const hepcl_reader_options *options, hepcl_error *err)
{
    reader->max_rows = options->max_rows ? options->max_rows : HEPCL_DEFAULT_MAX_ROWS;
    reader->file_event = event_in_file_name(path, options->event);
    reader->threads = options->threads < MOST_FILE_THREADS ? options->threads + !options->threads
                                                           : MOST_FILE_THREADS;
    reader->event_column = options->event_column;
    if (options->volume_count) {
        REQUIRE(options->volumes);
        reader->volumes = calloc(options->volume_count, sizeof *reader->volumes);
        if (!reader->volumes) return FAIL_HOST_MEMORY(err);
        reader->volume_count = options->volume_count;
        memcpy(reader->volumes, options->volumes, options->volume_count * sizeof *reader->volumes);
    }
    const hepcl_status status = is_hdf5(path)
                                    ? h5_events_open(reader, path, spec, options->id_column, err)
                                    : csv_events_open(reader, path, spec, options->id_column, err);
    /* Without a spec, the columns are the file's own. */
    if (status == HEPCL_E_ARGUMENT && !spec) return failed_in(HEPCL_E_INPUT, err, "%s", path);
    HEPCL_TRY(status);
    if (*reader->all.left_out)
        WARN(reader_warnings(reader), "%s: left out, for being no column of numbers: %s",
             reader->csv.source.path, reader->all.left_out);
    return HEPCL_OK;
}

hepcl_status hepcl_reader_open(const char *path, const hepcl_table_spec *spec,
                               const hepcl_reader_options *options, hepcl_reader **out,
                               hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(path);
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
    h5_events_close(reader->h5);
    plain_rows_free(reader->plain);
    csv_close(&reader->csv);
    columns_free(&reader->event);
    event_set_clear(&reader->seen);
    free(reader->volumes);
    free(reader);
}

hepcl_status hepcl_reader_next(hepcl_reader *reader, hepcl_table **out, hepcl_event_id *event,
                               hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(reader);
    REQUIRE(event);
    if (!reader->h5) return csv_events_next(reader, out, event, err);
    if (reader->next_event == hepcl_reader_events(reader)) return HEPCL_OK;
    return hepcl_reader_at(reader, reader->next_event++, out, event, err);
}

hepcl_status hepcl_reader_columns(const hepcl_reader *reader, hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(reader);
    return reader_make_table(reader, 0, out, err);
}

size_t hepcl_reader_events(const hepcl_reader *reader)
{
    if (reader->h5) return h5_events_count(reader->h5);
    const size_t *fields = reader->fields;
    const bool is_one_event = fields[FIELD_EVENT] == NO_FIELD && fields[FIELD_RUN] == NO_FIELD &&
                              fields[FIELD_LUMI] == NO_FIELD && fields[FIELD_SHARD] == NO_FIELD &&
                              (fields[FIELD_SERIES] == NO_FIELD || reader->doubts_events);
    return is_one_event ? 1 : SIZE_MAX;
}

hepcl_status hepcl_reader_at(hepcl_reader *reader, size_t index, hepcl_table **out,
                             hepcl_event_id *event, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(reader);
    REQUIRE(event);
    if (!reader->h5)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s: CSV can only be read in order",
                          reader->csv.source.path);
    if (index >= hepcl_reader_events(reader))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s has %zu events, so none at place %zu",
                          reader->csv.source.path, hepcl_reader_events(reader), index);
    return h5_events_read(reader, index, out, event, err);
}

const char *hepcl_reader_warning(hepcl_reader *reader, size_t index)
{
    const uint64_t rows = reader->file_rows;
    const bool is_news = rows && !reader->selected_rows && !reader->warned_of_selection;
    reader->warned_of_selection |= is_news;
    if (is_news)
        WARN(reader_warnings(reader), "%s: none of the %" PRIu64 " rows is in the volumes selected",
             reader->csv.source.path, rows);
    return index < reader->warning_count ? reader->warnings[index].message : NULL;
}

hepcl_status hepcl_reader_attribute(const hepcl_reader *reader, const char *name, char **out,
                                    hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(reader);
    REQUIRE(name);
    return reader->h5 ? h5_events_attribute(reader->h5, name, out, err) : HEPCL_OK;
}
