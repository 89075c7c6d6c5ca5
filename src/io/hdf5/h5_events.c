/* The format HDF5: its entry in the table of formats, and the opening of an input, which finds the
   file's fields, its columns and the first row of each event. */
#include "base/checks.h"
#include "base/file_names.h"
#include "io/hdf5/h5_input.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SCANNED_ROWS = 1 << 16, MOST_LISTED_EVENTS = 50000000 };

extern const format_writing hdf5_writing;

static bool has_hdf5_ending(const char *path)
{
    return ends_with(path, ".h5") || ends_with(path, ".hdf5");
}

/* Only a regular file is looked into, since a pipe would lose what is read. */
static bool is_hdf5_file(const char *path)
{
    static const char signature[] = "\x89HDF\r\n\x1A\n";
    struct stat about;
    FILE *file = is_regular_input(path, &about) ? fopen(path, "rbe") : NULL;
    if (!file) return false;
    char start[sizeof signature] = "";
    const bool has_signature =
        fread(start, sizeof start - 1, 1, file) == 1 && !strcmp(start, signature);
    fclose(file);
    return has_signature || has_hdf5_ending(path);
}

static bool describes_events(const h5_dataset *dataset)
{
    for (size_t i = 0; i < EVENT_DATASETS; i++)
        if (!strcmp(dataset->name, event_dataset_names[i])) return true;
    return false;
}

static hepcl_status list_fields(h5_input *input, field_set *out, hepcl_error *err)
{
    const h5_file *file = &input->file;
    input->names = (const char **)calloc(file->count + 1, sizeof *input->names);
    input->shapes = calloc(file->count + 1, sizeof *input->shapes);
    if (!input->names || !input->shapes) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < file->count; i++) {
        const h5_dataset *member = &file->datasets[i];
        const h5_member kind = member->kind;
        /* A dataset that cannot serve as a column keeps its name, so that the error says why. */
        if (kind != MEMBER_GROUP && kind != MEMBER_SCALAR && !describes_events(member))
            input->names[i] = member->name;
        input->shapes[i] = (field_shape){member->id ? member->type : 0, member->width};
        if (!*input->advice &&
            (kind == MEMBER_GROUP || kind == MEMBER_COMPOUND || kind == MEMBER_UNREADABLE))
            snprintf(input->advice, sizeof input->advice,
                     ". Each column must be a dataset of numbers in the top group, and %s %s",
                     member->name, h5_member_text(kind));
    }
    *out = (field_set){.names = input->names,
                       .shapes = input->shapes,
                       .count = file->count,
                       .lists_events = h5_file_find(file, event_dataset_names[EVENT_OFFSETS]),
                       .holder = "file's top group",
                       .path = input->path,
                       .advice = input->advice};
    return HEPCL_OK;
}

static hepcl_status fail_member(const h5_file *file, const h5_dataset *member, hepcl_error *err)
{
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: %s %s", file->path, member->name,
                      h5_member_text(member->kind));
}

static hepcl_status open_file(hepcl_reader *reader, const char *path, hepcl_error *err)
{
    h5_input *input = calloc(1, sizeof *input);
    if (!input) return FAIL_HOST_MEMORY(err);
    reader->state = input;
    *input = (h5_input){.path = strdup(path), .file.descriptor = -1, .rival_of_offsets = NO_FIELD};
    if (!input->path) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < EVENT_DATASETS; i++)
        rows_add_column(&input->events, event_dataset_names[i], HEPCL_U64, 1);
    const h5_file *file = &input->file;
    HEPCL_TRY(h5_file_open(&input->file, input->path, err));
    for (const h5_dataset *member = file->datasets; member < file->datasets + file->count; member++)
        if (describes_events(member) && !member->id) return fail_member(file, member, err);
    return list_fields(input, &reader->fields, err);
}

/* Other programs count a list's values in any type, and our tables do so in HEPCL_U8. */
static hepcl_type type_of_column(const h5_file *file, const h5_dataset *dataset)
{
    for (const h5_dataset *list = file->datasets; list < file->datasets + file->count; list++)
        if (list->id && list->width > 1 && !is_real(list->type) &&
            is_count_of(dataset->name, list->name))
            return HEPCL_U8;
    return dataset->type;
}

static hepcl_status list_columns(hepcl_reader *reader, hepcl_error *err)
{
    const h5_input *input = reader->state;
    const h5_file *file = &input->file;
    for (size_t i = 0; i < file->count; i++) {
        const h5_dataset *dataset = &file->datasets[i];
        const char *name = reader->fields.names[i];
        if (dataset->kind == MEMBER_UNREADABLE) return fail_member(file, dataset, err);
        if (!dataset->id) all_columns_leave_out(&reader->all, dataset->name);
        if (!dataset->id || describes_events(dataset) || reader_takes_for_event(reader, i) || !name)
            continue;
        const hepcl_column_spec column = {
            .name = name, .type = type_of_column(file, dataset), .width = dataset->width};
        HEPCL_TRY(all_columns_add(&reader->all, file->path, column, err));
    }
    if (reader->all.spec.column_count || !*input->advice) return HEPCL_OK;
    return field_set_lack(&reader->fields, "of numbers", "", err);
}

/* *first is the dataset that the others are compared with. */
static hepcl_status check_length(const h5_file *file, size_t field, const h5_dataset **first,
                                 hepcl_error *err)
{
    const h5_dataset *dataset = &file->datasets[field];
    if (dataset->kind != MEMBER_COLUMN) return fail_member(file, dataset, err);
    if (!*first) *first = dataset;
    if (dataset->rows == (*first)->rows) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: %s has %" PRIu64 " rows, and %s has %" PRIu64,
                      file->path, dataset->name, dataset->rows, (*first)->name, (*first)->rows);
}

/* Checks that all datasets in use have the same rows. *first stays null if none is in use. */
static hepcl_status check_lengths(const hepcl_reader *reader, const h5_dataset **first,
                                  hepcl_error *err)
{
    const h5_input *input = reader->state;
    for (size_t i = 0; i < reader->match.value_count; i++)
        HEPCL_TRY(check_length(&input->file, reader->match.values[i].field, first, err));
    for (placing_role role = 0; role < PLACING_ROLES; role++)
        if (reader_has(reader, role))
            HEPCL_TRY(check_length(&input->file, reader->placing[role].field, first, err));
    return HEPCL_OK;
}

static uint64_t *event_values(const h5_input *input, size_t which)
{
    return (uint64_t *)input->events.columns[which].data;
}

static hepcl_status add_event(h5_input *input, uint64_t first_row, event_key key, hepcl_error *err)
{
    HEPCL_TRY(rows_append(&input->events, 0, err));
    const uint64_t values[EVENT_DATASETS] = {first_row, key.identity.number, key.identity.run,
                                             key.identity.lumi};
    for (size_t i = 0; i < EVENT_DATASETS; i++)
        event_values(input, i)[input->events.rows - 1] = values[i];
    return HEPCL_OK;
}

static hepcl_status check_offsets(const h5_input *input, const h5_dataset *column, hepcl_error *err)
{
    const uint64_t *offsets = event_values(input, EVENT_OFFSETS),
                   last = offsets[input->events.rows - 1];
    bool rises = !offsets[0] && (!column || last == column->rows);
    for (size_t i = 1; i < input->events.rows; i++) rises &= offsets[i - 1] <= offsets[i];
    if (rises) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s: event_offsets must rise from 0 to the %" PRIu64
                      " rows, with one value more than there are events",
                      input->file.path, column ? column->rows : last);
}

static hepcl_status read_listed_events(hepcl_reader *reader, const h5_dataset *offsets,
                                       const h5_dataset *column, hepcl_error *err)
{
    h5_input *input = reader->state;
    if (!offsets->rows || offsets->rows - 1 > MOST_LISTED_EVENTS)
        return HEPCL_FAIL(err, offsets->rows ? HEPCL_E_LIMIT : HEPCL_E_INPUT,
                          "%s: event_offsets has %" PRIu64 " values, and needs one more than there "
                          "are events, whose limit is %d",
                          input->file.path, offsets->rows, MOST_LISTED_EVENTS);
    HEPCL_TRY(rows_reserve(&input->events, offsets->rows, err));
    input->events.rows = offsets->rows;
    for (size_t i = 0; i < EVENT_DATASETS; i++) {
        const h5_dataset *dataset = h5_file_find(&input->file, event_dataset_names[i]);
        const row_range all = {0, offsets->rows - (i != EVENT_OFFSETS)};
        uint64_t *values = event_values(input, i);
        for (size_t k = 0; !dataset && k < all.count; k++)
            values[k] = i == EVENT_NUMBERS ? reader->file_event + k : 0;
        if (!dataset) continue;
        if (dataset->rows != all.count || dataset->width != 1)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: %s must be a list of %zu values",
                              input->file.path, dataset->name, all.count);
        HEPCL_TRY(
            h5_read_wholes(input, (field_value){.field = (size_t)(dataset - input->file.datasets)},
                           all, HEPCL_U64, i >= EVENT_RUNS ? UINT32_MAX : UINT64_MAX, values, err));
        input->has_runs |= i == EVENT_RUNS;
        input->has_lumis |= i == EVENT_LUMIS;
    }
    return check_offsets(input, column, err);
}

/* Notes an event wherever the rows change their key. `keys` is room for SCANNED_ROWS values of each
   role up to PLACING_SERIES. */
static hepcl_status scan_rows(hepcl_reader *reader, uint64_t rows, uint64_t (*keys)[SCANNED_ROWS],
                              hepcl_error *err)
{
    h5_input *input = reader->state;
    for (size_t i = 0; i < SCANNED_ROWS; i++) keys[PLACING_EVENT][i] = reader->file_event;
    event_key last = {0};
    for (row_range part = {0}; part.first < rows; part.first += part.count) {
        part.count = rows - part.first < SCANNED_ROWS ? rows - part.first : SCANNED_ROWS;
        for (placing_role role = PLACING_EVENT; role <= PLACING_SERIES; role++)
            if (reader_has(reader, role))
                HEPCL_TRY(h5_read_wholes(input, reader->placing[role], part, HEPCL_U64,
                                         largest_in_role(reader, role), keys[role], err));
        for (size_t i = 0; i < part.count; i++) {
            const event_key key = {{keys[PLACING_EVENT][i], keys[PLACING_RUN][i],
                                    keys[PLACING_LUMI][i], keys[PLACING_SERIES][i]},
                                   0};
            if (input->events.rows && same_event(&key, &last)) continue;
            HEPCL_TRY(reader_note_event(reader, key, part.first + i + 1, err));
            HEPCL_TRY(add_event(input, part.first + i, last = key, err));
        }
        const uint64_t start = event_values(input, EVENT_OFFSETS)[input->events.rows - 1];
        if (part.first + part.count - start > reader->max_rows)
            return reader_fail_max_rows(reader, start + reader->max_rows + 1, last.identity.number,
                                        err);
    }
    return HEPCL_OK;
}

/* Without offsets, the rows name their events as in CSV. */
static hepcl_status find_events_of_rows(hepcl_reader *reader, uint64_t rows, hepcl_error *err)
{
    h5_input *input = reader->state;
    input->has_runs = reader_has(reader, PLACING_RUN);
    input->has_lumis = reader_has(reader, PLACING_LUMI);
    const bool may_be_several =
        input->has_runs || input->has_lumis || reader_has(reader, PLACING_SERIES);
    if (!reader_has(reader, PLACING_EVENT) && (!rows || !may_be_several)) {
        HEPCL_TRY(add_event(input, 0, (event_key){.identity.number = reader->file_event}, err));
    } else {
        uint64_t(*keys)[SCANNED_ROWS] = calloc(PLACING_SERIES + 1, sizeof *keys);
        const hepcl_status status =
            keys ? scan_rows(reader, rows, keys, err) : FAIL_HOST_MEMORY(err);
        free(keys);
        HEPCL_TRY(status);
    }
    return add_event(input, rows, (event_key){0}, err);
}

static bool is_column_of_wholes(const hepcl_reader *reader, size_t field, uint64_t most)
{
    (void)most;
    const hepcl_type type = reader->fields.shapes[field].type;
    return type && !is_real(type);
}

/* Beside event_offsets, the columns that would give the event are data like any other. */
static hepcl_status yield_to_offsets(hepcl_reader *reader, hepcl_error *err)
{
    static const char *const ours[] = {"event", "run", "lumi"};
    h5_input *input = reader->state;
    for (placing_role role = PLACING_EVENT; role <= PLACING_SERIES; role++) {
        const size_t field = reader->placing[role].field;
        reader->placing[role].field = NO_FIELD;
        if (field == NO_FIELD || role == PLACING_SERIES) continue;
        const h5_dataset *dataset = &input->file.datasets[field];
        if (is_same_name(reader->fields.names[field], ours[role]))
            return HEPCL_FAIL(
                err, HEPCL_E_INPUT,
                "%s: %s is a column of the rows; beside event_offsets, give each event's in %s",
                input->path, dataset->name, event_dataset_names[EVENT_NUMBERS + role]);
        if (role == PLACING_EVENT && reader->spec && dataset->id) input->rival_of_offsets = field;
    }
    reader->doubts_events = false;
    return HEPCL_OK;
}

/* event_offsets gives the events, unless the user has named a column for them. */
static hepcl_status find_event_fields(hepcl_reader *reader, hepcl_error *err)
{
    h5_input *input = reader->state;
    HEPCL_TRY(reader_find_event_fields(reader, is_column_of_wholes, err));
    if (!reader->event_column || !reader_has(reader, PLACING_EVENT))
        input->offsets = h5_file_find(&input->file, event_dataset_names[EVENT_OFFSETS]);
    return input->offsets ? yield_to_offsets(reader, err) : HEPCL_OK;
}

static hepcl_status find_events(hepcl_reader *reader, hepcl_error *err)
{
    const h5_input *input = reader->state;
    const h5_dataset *column = NULL;
    HEPCL_TRY(check_lengths(reader, &column, err));
    return input->offsets ? read_listed_events(reader, input->offsets, column, err)
                          : find_events_of_rows(reader, column ? column->rows : 0, err);
}

static size_t count_events(const hepcl_reader *reader)
{
    const h5_input *input = reader->state;
    return input->events.rows - 1;
}

static hepcl_status read_attribute(const hepcl_reader *reader, const char *name, char **out,
                                   hepcl_error *err)
{
    const h5_input *input = reader->state;
    return h5_file_text(&input->file, name, out, err);
}

static void close_file(void *state)
{
    h5_input *input = state;
    h5_file_close(&input->file);
    rows_free(&input->events);
    free((void *)input->names);
    free(input->shapes);
    free(input->path);
    free(input);
}

static const format_reading hdf5_reading = {.open = open_file,
                                            .find_event_fields = find_event_fields,
                                            .list_columns = list_columns,
                                            .start = find_events,
                                            .count_events = count_events,
                                            .read_at = h5_read_event,
                                            .read_attribute = read_attribute,
                                            .close = close_file};

const file_format hdf5_format = {.name = "HDF5",
                                 .endings = ".h5, .hdf5",
                                 .lists_events = true,
                                 .recognises_input = is_hdf5_file,
                                 .recognises_output = has_hdf5_ending,
                                 .reading = &hdf5_reading,
                                 .writing = &hdf5_writing};
