/* The reader's public functions, and the steps that do not depend on the format. */
#include "io/reader.h"

#include "base/checks.h"
#include "base/words.h"
#include "base/workers.h"
#include "model/column_mapping.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static hepcl_status match_columns(hepcl_reader *reader, const hepcl_table_spec *spec,
                                  const char *id_column, hepcl_error *err)
{
    const field_set *fields = &reader->fields;
    HEPCL_TRY(table_match_find(fields, spec, &reader->match, err));
    HEPCL_TRY(table_match_scale(&reader->match, reader->spec, reader->units, err));
    if (id_column) HEPCL_TRY(match_row_names(fields, id_column, &reader->placing[PLACING_ID], err));
    if (reader->volume_count)
        HEPCL_TRY(match_selecting(fields, "volume_id", &reader->placing[PLACING_VOLUME],
                                  &reader->volume_bits, err));
    return has_single_layers(reader->volumes, reader->volume_count)
               ? match_selecting(fields, "layer_id", &reader->placing[PLACING_LAYER],
                                 &reader->layer_bits, err)
               : HEPCL_OK;
}

static hepcl_status choose_event_columns(const hepcl_reader *reader, event_columns *out,
                                         hepcl_error *err)
{
    const field_set *fields = &reader->fields;
    bool *is_in_use = calloc(fields->count + 1, sizeof *is_in_use);
    if (!is_in_use) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < fields->count; i++)
        is_in_use[i] = table_match_uses(&reader->match, i) ||
                       reader->placing[PLACING_ID].field == i || field_set_width(fields, i) > 1;
    const hepcl_status status =
        event_columns_choose(fields->names, is_in_use, fields->count,
                             fields->is_blank ? NULL : reader->event_column, out, err);
    free(is_in_use);
    return status == HEPCL_OK ? HEPCL_OK : field_set_fail(fields, err);
}

hepcl_status reader_find_event_fields(hepcl_reader *reader, field_test *is_whole, hepcl_error *err)
{
    event_columns found;
    HEPCL_TRY(choose_event_columns(reader, &found, err));
    for (size_t role = 0; role < EVENT_ROLES; role++) {
        const size_t field = found.place[role];
        const uint64_t most = role == ROLE_DOUBTFUL ? UINT64_MAX : UINT32_MAX;
        if (field != NO_FIELD && (field_set_width(&reader->fields, field) > 1 ||
                                  (found.is_guess[role] && !is_whole(reader, field, most))))
            found.place[role] = NO_FIELD;
    }
    reader->doubts_events = found.place[ROLE_DOUBTFUL] != NO_FIELD;
    reader->placing[PLACING_EVENT].field = found.place[ROLE_EVENT];
    reader->placing[PLACING_RUN].field = found.place[ROLE_RUN];
    reader->placing[PLACING_LUMI].field = found.place[ROLE_LUMI];
    reader->placing[PLACING_SERIES].field =
        found.place[reader->doubts_events ? ROLE_DOUBTFUL : ROLE_SERIES];
    return HEPCL_OK;
}

bool reader_takes_for_event(const hepcl_reader *reader, size_t field)
{
    for (placing_role role = PLACING_EVENT; role <= PLACING_LUMI; role++)
        if (reader->placing[role].field == field) return true;
    return false;
}

hepcl_status reader_note_event(hepcl_reader *reader, event_key key, uint64_t line, hepcl_error *err)
{
    const char *path = reader->fields.path;
    if (reader->doubts_events && reader->seen.consecutive &&
        key.identity.run == reader->latest.run && key.identity.lumi == reader->latest.lumi) {
        const char *name = reader->fields.names[reader->placing[PLACING_SERIES].field];
        return failed_in(event_columns_fail_doubt(excerpt_from(name, strlen(name)).text, err), err,
                         "%s:%" PRIu64, path, line);
    }
    reader->latest = key.identity;
    const bool is_shard = reader_has(reader, PLACING_SHARD);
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
                      reader->fields.path, line, event, reader->max_rows);
}

hepcl_status reader_make_table(const hepcl_reader *reader, size_t rows, hepcl_table **out,
                               hepcl_error *err)
{
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    size_t count = 0;
    for (; count < reader->match.column_count; count++) {
        const matched_column *column = &reader->match.columns[count];
        columns[count] =
            (hepcl_column){.name = column->name, .type = column->type, .width = column->width};
    }
    columns[count++] = (hepcl_column){.name = "row_name", .type = row_name_type(reader)};
    columns[count++] = (hepcl_column){.name = "row_line", .type = HEPCL_U64};
    return hepcl_table_create(NULL, columns, count, rows, 1, out, err);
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

static hepcl_status take_all_columns(hepcl_reader *reader, const char *id_column, hepcl_error *err)
{
    reader->all.spec.name = "columns";
    HEPCL_TRY(reader->format->reading->list_columns(reader, err));
    HEPCL_TRY(match_columns(reader, &reader->all.spec, id_column, err));
    /* Labels keep the sign that the file gives them. */
    for (size_t i = 0; i < reader->match.column_count; i++)
        reader->match.columns[i].is_label = false;
    if (*reader->all.left_out)
        WARN(reader_warnings(reader), "%s: left out, for being no column of numbers: %s",
             reader->fields.path, reader->all.left_out);
    return HEPCL_OK;
}

static hepcl_status apply_renaming(hepcl_reader *reader, hepcl_error *err)
{
    HEPCL_TRY(rename_fields(&reader->fields, reader->rename, &reader->renamed, err));
    reader->fields.names = reader->renamed;
    return reader->spec ? check_renamed_fields(&reader->fields, reader->rename, reader->spec, err)
                        : HEPCL_OK;
}

/* A declared column is not taken for the event, so those are matched first. Without a spec it is
   the other way round: the columns are the fields that do not give the event. */
static hepcl_status open_file(hepcl_reader *reader, const char *path, const char *id_column,
                              hepcl_error *err)
{
    for (placing_role role = 0; role < PLACING_ROLES; role++)
        reader->placing[role].field = NO_FIELD;
    reader->format = format_of_input(path);
    const format_reading *reading = reader->format->reading;
    HEPCL_TRY(reading->open(reader, path, err));
    if (reader->rename) HEPCL_TRY(apply_renaming(reader, err));
    if (reader->spec) HEPCL_TRY(hit_modules_start(reader, err));
    if (reader->spec) HEPCL_TRY(match_columns(reader, reader->spec, id_column, err));
    if (reader->hit_modules) HEPCL_TRY(hit_modules_open(reader, err));
    HEPCL_TRY(reading->find_event_fields(reader, err));
    if (!reader->spec) HEPCL_TRY(take_all_columns(reader, id_column, err));
    return reading->start(reader, err);
}

static hepcl_status start(hepcl_reader *reader, const char *path, const hepcl_table_spec *spec,
                          const hepcl_reader_options *options, hepcl_error *err)
{
    reader->spec = spec;
    reader->max_rows = options->max_rows ? options->max_rows : HEPCL_DEFAULT_MAX_ROWS;
    reader->file_event = event_in_file_name(path, options->event);
    reader->threads = options->threads < MOST_FILE_THREADS ? options->threads + !options->threads
                                                           : MOST_FILE_THREADS;
    reader->event_column = options->event_column;
    reader->rename = options->rename;
    reader->units = options->units;
    HEPCL_TRY(mapping_check(options->rename, options->units, err));
    if (options->volume_count) {
        REQUIRE(options->volumes);
        reader->volumes = calloc(options->volume_count, sizeof *reader->volumes);
        if (!reader->volumes) return FAIL_HOST_MEMORY(err);
        reader->volume_count = options->volume_count;
        memcpy(reader->volumes, options->volumes, options->volume_count * sizeof *reader->volumes);
    }
    const hepcl_status status = open_file(reader, path, options->id_column, err);
    /* Without a spec, a fault in the columns is the file's and not the caller's. */
    return status == HEPCL_E_ARGUMENT && !spec ? failed_in(HEPCL_E_INPUT, err, "%s", path) : status;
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
    if (reader->state) reader->format->reading->close(reader->state);
    table_match_free(&reader->match);
    event_set_clear(&reader->seen);
    free((void *)reader->renamed);
    hit_modules_free(reader->hit_modules);
    free(reader->volumes);
    free(reader);
}

/* The table may be null. */
static void convert_lengths(const table_match *match, hepcl_table *table)
{
    for (size_t i = 0; table && i < match->column_count; i++) {
        const matched_column *column = &match->columns[i];
        if (column->scale != 0)
            scale_values(hepcl_table_data(table, column->name),
                         hepcl_table_rows(table) * column->width, column->type, column->scale);
    }
}

hepcl_status hepcl_reader_next(hepcl_reader *reader, hepcl_table **out, hepcl_event_id *event,
                               hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(reader);
    REQUIRE(event);
    const format_reading *reading = reader->format->reading;
    if (reading->read_next) {
        HEPCL_TRY(reading->read_next(reader, out, event, err));
        convert_lengths(&reader->match, *out);
        return hit_modules_add(reader, event, SIZE_MAX, out, err);
    }
    if (reader->next_event == hepcl_reader_events(reader)) return HEPCL_OK;
    return hepcl_reader_at(reader, reader->next_event++, out, event, err);
}

hepcl_status hepcl_reader_columns(const hepcl_reader *reader, hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(reader);
    HEPCL_TRY(reader_make_table(reader, 0, out, err));
    return hit_modules_add((hepcl_reader *)reader, NULL, SIZE_MAX, out, err);
}

size_t hepcl_reader_events(const hepcl_reader *reader)
{
    return reader->format->reading->count_events(reader);
}

hepcl_status hepcl_reader_at(hepcl_reader *reader, size_t index, hepcl_table **out,
                             hepcl_event_id *event, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(reader);
    REQUIRE(event);
    if (!reader->format->reading->read_at)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s: %s can only be read in order",
                          reader->fields.path, reader->format->name);
    if (index >= hepcl_reader_events(reader))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s has %zu events, so none at place %zu",
                          reader->fields.path, hepcl_reader_events(reader), index);
    HEPCL_TRY(reader->format->reading->read_at(reader, index, out, event, err));
    convert_lengths(&reader->match, *out);
    return hit_modules_add(reader, event, index, out, err);
}

const char *hepcl_reader_warning(hepcl_reader *reader, size_t index)
{
    const uint64_t rows = reader->file_rows;
    const bool is_news = rows && !reader->selected_rows && !reader->warned_of_selection;
    reader->warned_of_selection |= is_news;
    if (is_news)
        WARN(reader_warnings(reader), "%s: none of the %" PRIu64 " rows is in the volumes selected",
             reader->fields.path, rows);
    return index < reader->warning_count
               ? reader->warnings[index].message
               : hit_modules_warning(reader->hit_modules, index - reader->warning_count);
}

hepcl_status hepcl_reader_attribute(const hepcl_reader *reader, const char *name, char **out,
                                    hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(reader);
    REQUIRE(name);
    const format_reading *reading = reader->format->reading;
    return reading->read_attribute ? reading->read_attribute(reader, name, out, err) : HEPCL_OK;
}
