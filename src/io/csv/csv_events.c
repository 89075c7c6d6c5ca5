/* The format CSV: its entry in the table of formats, and the gathering of its rows into events.
   They come as runs of fast rows, and any other row comes alone. */
#include "base/checks.h"
#include "io/csv/fast_rows.h"
#include "io/numbers.h"
#include "model/shard.h"

extern const format_writing csv_writing;

static hepcl_status open_file(hepcl_reader *reader, const char *path, hepcl_error *err)
{
    csv_input *input = calloc(1, sizeof *input);
    if (!input) return FAIL_HOST_MEMORY(err);
    input->reader = reader;
    reader->state = input;
    HEPCL_TRY(csv_open(&input->csv, path, reader->spec, reader->rename, err));
    reader->fields = input->csv.header.fields;
    return HEPCL_OK;
}

static bool begins_with_whole(const hepcl_reader *reader, size_t field, uint64_t most)
{
    const csv_input *input = reader->state;
    if (!input->has_row) return true;
    const text_span text = input->csv.fields.at[field];
    uint64_t value = 0;
    return parse_unsigned(text.begin, text.end, &value) && value <= most;
}

/* Reads the first row, since some of the choices depend on its values. */
static hepcl_status find_event_fields(hepcl_reader *reader, hepcl_error *err)
{
    csv_input *input = reader->state;
    HEPCL_TRY(csv_next(&input->csv, &input->has_row, err));
    return reader_find_event_fields(reader, begins_with_whole, err);
}

static hepcl_status start(hepcl_reader *reader, hepcl_error *err)
{
    csv_input *input = reader->state;
    table_match *match = &reader->match;
    for (size_t i = 0; i < match->column_count && !reader_has(reader, PLACING_SHARD); i++)
        if (shard_of_column(match->columns[i].name).count)
            reader->placing[PLACING_SHARD] = match->values[match->columns[i].first_value];
    columns_start(&input->columns, match, &input->store);
    input->columns.has_open_signs = !reader->spec;
    rows_add_column(&input->store, "row_name", row_name_type(reader), 1);
    return fast_rows_create(input, err);
}

static size_t count_events(const hepcl_reader *reader)
{
    const bool may_be_several =
        reader_has(reader, PLACING_EVENT) || reader_has(reader, PLACING_RUN) ||
        reader_has(reader, PLACING_LUMI) || reader_has(reader, PLACING_SHARD) ||
        (reader_has(reader, PLACING_SERIES) && !reader->doubts_events);
    return may_be_several ? SIZE_MAX : 1;
}

/* Leaves *out as it is if no field has the role. */
static hepcl_status read_placing(csv_input *input, placing_role role, uint64_t *out,
                                 hepcl_error *err)
{
    const hepcl_reader *reader = input->reader;
    if (!reader_has(reader, role)) return HEPCL_OK;
    const size_t field = reader->placing[role].field;
    const uint64_t most = largest_in_role(reader, role);
    return role == PLACING_ID && is_signed_whole(row_name_type(reader))
               ? csv_signed(&input->csv, field, most, (int64_t *)out, err)
               : csv_unsigned(&input->csv, field, most, out, err);
}

/* Gives the event of the row or the run that comes next. */
static hepcl_status read_key(csv_input *input, event_key *key, hepcl_error *err)
{
    const fast_run *run = fast_rows_front(input->fast);
    *key = run ? run->key : (event_key){.identity.number = input->reader->file_event};
    if (run || !input->has_row) return HEPCL_OK;
    HEPCL_TRY(read_placing(input, PLACING_RUN, &key->identity.run, err));
    HEPCL_TRY(read_placing(input, PLACING_LUMI, &key->identity.lumi, err));
    HEPCL_TRY(read_placing(input, PLACING_SERIES, &key->identity.series, err));
    HEPCL_TRY(read_placing(input, PLACING_SHARD, &key->shard_place, err));
    return read_placing(input, PLACING_EVENT, &key->identity.number, err);
}

static uint64_t next_line(const csv_input *input)
{
    const fast_run *run = fast_rows_front(input->fast);
    return run ? run->first_line : input->csv.source.number;
}

/* A row that is not selected is read all the same, so that a damaged file never passes. */
static hepcl_status read_row(csv_input *input, uint64_t place, hepcl_error *err)
{
    HEPCL_TRY(columns_read(&input->columns, &input->csv, err));
    uint64_t *name = rows_last(&input->store, input->store.column_count - 1), volume = 0, layer = 0;
    *name = place;
    HEPCL_TRY(read_placing(input, PLACING_ID, name, err));
    HEPCL_TRY(read_placing(input, PLACING_VOLUME, &volume, err));
    HEPCL_TRY(read_placing(input, PLACING_LAYER, &layer, err));
    input->store.rows -= !reader_selects(input->reader, volume, layer);
    if (!input->columns.has_changed_type) return HEPCL_OK;
    /* The fast way was planned for the numbers that the earlier type holds. */
    input->columns.has_changed_type = false;
    fast_rows_free(input->fast);
    return fast_rows_create(input, err);
}

static hepcl_status advance(csv_input *input, hepcl_error *err)
{
    if (!fast_rows_front(input->fast)) HEPCL_TRY(fast_rows_parse(input->fast, err));
    return fast_rows_front(input->fast) ? HEPCL_OK : csv_next(&input->csv, &input->has_row, err);
}

static hepcl_status gather_event(csv_input *input, event_key *key, hepcl_error *err)
{
    hepcl_reader *reader = input->reader;
    columns_settle_signs(&input->columns, input->store.rows);
    input->store.rows = 0;
    HEPCL_TRY(read_key(input, key, err));
    HEPCL_TRY(reader_note_event(reader, *key, next_line(input), err));
    uint64_t place = 0;
    for (event_key next = *key; input->has_row && same_event(&next, key);) {
        const fast_run *run = fast_rows_front(input->fast);
        const uint64_t rows = run ? run->lines : 1;
        if (rows > reader->max_rows - place)
            return reader_fail_max_rows(reader, next_line(input) + reader->max_rows - place,
                                        key->identity.number, err);
        HEPCL_TRY(run ? fast_rows_take(input->fast, place, err) : read_row(input, place, err));
        place += rows;
        HEPCL_TRY(advance(input, err));
        HEPCL_TRY(read_key(input, &next, err));
    }
    /* Nobody asks a file that seems to be one event for a second. So if a doubtful column has ended
       the event, the error must come now. */
    if (input->has_row && count_events(reader) == 1)
        return reader_note_event(reader, *key, next_line(input), err);
    reader->file_rows += place;
    reader->selected_rows += input->store.rows;
    return HEPCL_OK;
}

static bool uses_last_field(const hepcl_reader *reader)
{
    const size_t last = reader->fields.count - 1;
    for (placing_role role = 0; role < PLACING_ROLES; role++)
        if (reader->placing[role].field == last) return true;
    return table_match_uses(&reader->match, last);
}

static hepcl_status read_next(hepcl_reader *reader, hepcl_table **out, hepcl_event_id *event,
                              hepcl_error *err)
{
    csv_input *input = reader->state;
    if (input->has_ended) return HEPCL_OK;
    /* A file without an event column is one event, even an empty one. */
    const bool has_event = input->has_row || !reader_has(reader, PLACING_EVENT);
    event_key key = {0};
    if (has_event) HEPCL_TRY(gather_event(input, &key, err));
    input->has_ended = !input->has_row;
    if (reader->fields.is_blank)
        WARN(reader_warnings(reader), "%s: the file has no header and no rows",
             reader->fields.path);
    if (input->has_ended)
        csv_warn(&input->csv, reader->file_rows && uses_last_field(reader),
                 reader_warnings(reader));
    if (!has_event) return HEPCL_OK;

    *event = (hepcl_event_id){key.identity.number, (uint32_t)key.identity.run,
                              (uint32_t)key.identity.lumi, reader_has(reader, PLACING_RUN),
                              reader_has(reader, PLACING_LUMI)};
    const row_store *store = &input->store;
    HEPCL_TRY(reader_make_table(reader, store->rows, out, err));
    if (!store->rows) return HEPCL_OK;
    for (size_t i = 0; i < store->column_count; i++)
        memcpy(hepcl_table_data(*out, store->columns[i].name), store->columns[i].data,
               store->rows * store->columns[i].stride);
    memcpy(hepcl_table_data(*out, "row_line"), store->lines, store->rows * sizeof *store->lines);
    return HEPCL_OK;
}

static void close_file(void *state)
{
    csv_input *input = state;
    fast_rows_free(input->fast);
    columns_free(&input->columns);
    rows_free(&input->store);
    csv_close(&input->csv);
    free(input);
}

static const format_reading csv_reading = {.open = open_file,
                                           .find_event_fields = find_event_fields,
                                           .list_columns = csv_list_columns,
                                           .start = start,
                                           .count_events = count_events,
                                           .read_next = read_next,
                                           .close = close_file};

const file_format csv_format = {
    .name = "CSV", .endings = ".csv, .csv.gz", .reading = &csv_reading, .writing = &csv_writing};
