/* Gathers a CSV file's rows into events. They come as runs of plain rows, and any other row alone.
 */
#include "base/checks.h"
#include "io/csv/plain_rows.h"
#include "io/numbers.h"

#include <stdlib.h>
#include <string.h>

/* Leaves *out as it is if the file has no such field. */
static hepcl_status read_number(hepcl_reader *reader, size_t role, uint64_t *out, hepcl_error *err)
{
    const size_t field = reader->fields[role];
    const uint64_t most = largest_in_role(reader, role);
    return field == NO_FIELD ? HEPCL_OK : csv_unsigned(&reader->csv, field, most, out, err);
}

/* Of the row or run that comes next. */
static hepcl_status read_key(hepcl_reader *reader, event_key *key, hepcl_error *err)
{
    const plain_run *run = plain_rows_front(reader->plain);
    *key = run ? run->key : (event_key){.identity.number = reader->file_event};
    if (run || !reader->has_row) return HEPCL_OK;
    HEPCL_TRY(read_number(reader, FIELD_RUN, &key->identity.run, err));
    HEPCL_TRY(read_number(reader, FIELD_LUMI, &key->identity.lumi, err));
    HEPCL_TRY(read_number(reader, FIELD_SERIES, &key->identity.series, err));
    HEPCL_TRY(read_number(reader, FIELD_SHARD, &key->shard_place, err));
    return read_number(reader, FIELD_EVENT, &key->identity.number, err);
}

static uint64_t next_line(const hepcl_reader *reader)
{
    const plain_run *run = plain_rows_front(reader->plain);
    return run ? run->first_line : reader->csv.source.number;
}

/* A row that is not selected is read all the same, so that a damaged file never passes. */
static hepcl_status read_row(hepcl_reader *reader, uint64_t place, hepcl_error *err)
{
    HEPCL_TRY(columns_read(&reader->event, &reader->csv, err));
    uint64_t *name = rows_last(&reader->event.store, reader->name_column), volume = 0;
    *name = place;
    if (reader->event.marks_rows && reader->fields[FIELD_ID] != NO_FIELD)
        HEPCL_TRY(
            csv_signed(&reader->csv, reader->fields[FIELD_ID], INT64_MAX, (int64_t *)name, err));
    else HEPCL_TRY(read_number(reader, FIELD_ID, name, err));
    HEPCL_TRY(read_number(reader, FIELD_GEOMETRY, &volume, err));
    volume >>= GEOMETRY_VOLUME_SHIFT;
    HEPCL_TRY(read_number(reader, FIELD_VOLUME, &volume, err));
    reader->event.store.rows -= !reader_selects(reader, volume);
    if (!reader->event.has_changed_type) return HEPCL_OK;
    /* The fast way was planned for the numbers that the earlier type holds. */
    reader->event.has_changed_type = false;
    plain_rows_free(reader->plain);
    reader->plain = NULL;
    return plain_rows_make(reader, &reader->plain, err);
}

static hepcl_status advance(hepcl_reader *reader, hepcl_error *err)
{
    if (!plain_rows_front(reader->plain)) HEPCL_TRY(plain_rows_parse(reader->plain, err));
    return plain_rows_front(reader->plain) ? HEPCL_OK
                                           : csv_next(&reader->csv, &reader->has_row, err);
}

static hepcl_status read_event(hepcl_reader *reader, event_key *key, hepcl_error *err)
{
    columns_settle_signs(&reader->event, reader->event.store.rows);
    reader->event.store.rows = 0;
    HEPCL_TRY(read_key(reader, key, err));
    HEPCL_TRY(reader_note_event(reader, *key, next_line(reader), err));
    uint64_t place = 0;
    for (event_key next = *key; reader->has_row && same_event(&next, key);) {
        const plain_run *run = plain_rows_front(reader->plain);
        const uint64_t rows = run ? run->lines : 1;
        if (rows > reader->max_rows - place)
            return reader_fail_max_rows(reader, next_line(reader) + reader->max_rows - place,
                                        key->identity.number, err);
        HEPCL_TRY(run ? plain_rows_take(reader->plain, place, err) : read_row(reader, place, err));
        place += rows;
        HEPCL_TRY(advance(reader, err));
        HEPCL_TRY(read_key(reader, &next, err));
    }
    /* A file that seems to be one event is asked for no second, so the doubt must come up now. */
    if (reader->has_row && hepcl_reader_events(reader) == 1)
        return reader_note_event(reader, *key, next_line(reader), err);
    reader->file_rows += place;
    reader->selected_rows += reader->event.store.rows;
    return HEPCL_OK;
}

static bool uses_last_field(const hepcl_reader *reader)
{
    const size_t last = reader->csv.header.names.count - 1;
    for (size_t role = 0; role < PLACING_FIELDS; role++)
        if (reader->fields[role] == last) return true;
    return columns_use_field(&reader->event, last);
}

static void collect_warnings(hepcl_reader *reader)
{
    const csv_file *csv = &reader->csv;
    if (!csv->header.text)
        WARN(reader_warnings(reader), "%s: the file has no header and no rows", csv->source.path);
    csv_warn(csv, reader->file_rows && uses_last_field(reader), reader_warnings(reader));
}

static bool begins_with_whole(hepcl_reader *reader, size_t field, uint64_t most)
{
    if (!reader->has_row) return true;
    const text_span text = reader->csv.fields.at[field];
    uint64_t value = 0;
    return parse_unsigned(text.begin, text.end, &value) && value <= most;
}

/* Once the first row is there, since some of the choices depend on its values. */
static hepcl_status find_remaining_fields(hepcl_reader *reader, const char **names,
                                          const hepcl_table_spec *spec, const char *id_column,
                                          hepcl_error *err)
{
    HEPCL_TRY(reader_find_event_fields(reader, names, spec, spec ? id_column : NULL,
                                       begins_with_whole, err));
    if (spec) return HEPCL_OK;
    HEPCL_TRY(any_columns_of_csv(&reader->all, &reader->csv, names, reader->has_row, err));
    reader->event.has_open_signs = true;
    return reader_find_columns(reader, &reader->all.spec, id_column, err);
}

hepcl_status csv_events_open(hepcl_reader *reader, const char *path, const hepcl_table_spec *spec,
                             const char *id_column, hepcl_error *err)
{
    HEPCL_TRY(csv_open(&reader->csv, path, spec, err));
    if (spec) HEPCL_TRY(reader_find_columns(reader, spec, id_column, err));
    HEPCL_TRY(csv_next(&reader->csv, &reader->has_row, err));
    const char **names = header_names(&reader->csv.header);
    const hepcl_status status =
        names ? find_remaining_fields(reader, names, spec, id_column, err) : FAIL_HOST_MEMORY(err);
    free((void *)names);
    HEPCL_TRY(status);
    return plain_rows_make(reader, &reader->plain, err);
}

hepcl_status csv_events_next(hepcl_reader *reader, hepcl_table **out, hepcl_event_id *event,
                             hepcl_error *err)
{
    if (reader->ended) return HEPCL_OK;
    /* A file without an event column is one event, even an empty one. */
    const bool has_event = reader->has_row || reader->fields[FIELD_EVENT] == NO_FIELD;
    event_key key = {0};
    if (has_event) HEPCL_TRY(read_event(reader, &key, err));
    reader->ended = !reader->has_row;
    if (reader->ended) collect_warnings(reader);
    if (!has_event) return HEPCL_OK;

    *event = (hepcl_event_id){key.identity.number, (uint32_t)key.identity.run,
                              (uint32_t)key.identity.lumi, reader->fields[FIELD_RUN] != NO_FIELD,
                              reader->fields[FIELD_LUMI] != NO_FIELD};
    const row_store *store = &reader->event.store;
    HEPCL_TRY(reader_make_table(reader, store->rows, out, err));
    if (!store->rows) return HEPCL_OK;
    for (const hepcl_column *own = store->columns; own < store->columns + store->column_count;
         own++)
        memcpy(hepcl_table_data(*out, own->name), own->data, store->rows * own->stride);
    memcpy(hepcl_table_data(*out, "row_line"), store->lines, store->rows * sizeof *store->lines);
    return HEPCL_OK;
}
