/* Opens an HDF5 input: its fields, its columns and where its events start. */
#include "base/checks.h"
#include "io/hdf5/h5_input.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SCANNED_ROWS = 1 << 16, MOST_LISTED_EVENTS = 50000000 };

static bool describes_events(const h5_dataset *dataset)
{
    for (size_t i = 0; i < EVENT_DATASETS; i++)
        if (!strcmp(dataset->name, event_dataset_names[i])) return true;
    return false;
}

static bool is_list(const h5_file *file, const h5_dataset *dataset)
{
    for (const h5_dataset *other = file->datasets; other < file->datasets + file->count; other++)
        if (other->id && is_count_of(other->name, dataset->name)) return true;
    return false;
}

static hepcl_column_spec spec_of(const h5_file *file, const h5_dataset *dataset)
{
    return (hepcl_column_spec){.name = dataset->name,
                               .type = dataset->type,
                               .width = dataset->width,
                               .numbered = dataset->width > 1 && !is_list(file, dataset)};
}

static size_t fields_of(const h5_file *file, const h5_dataset *dataset)
{
    /* A dataset that cannot serve has a field too, so that asking for it is an error. */
    if (dataset->kind == MEMBER_GROUP || dataset->kind == MEMBER_SCALAR ||
        describes_events(dataset))
        return 0;
    return is_list(file, dataset) ? 1 : dataset->width;
}

static hepcl_status name_fields(h5_input *own, csv_header *header, hepcl_error *err)
{
    const h5_file *file = &own->file;
    size_t count = 1;
    for (size_t i = 0; i < file->count; i++) count += fields_of(file, &file->datasets[i]);
    own->fields = calloc(count, sizeof *own->fields);
    header->names.at = calloc(count, sizeof *header->names.at);
    header->text = calloc(count, sizeof(value_name){0}.text);
    if (!own->fields || !header->names.at || !header->text) return FAIL_HOST_MEMORY(err);
    char *text = header->text;
    for (const h5_dataset *dataset = file->datasets; dataset < file->datasets + file->count;
         dataset++) {
        const hepcl_column_spec spec = spec_of(file, dataset);
        for (size_t index = 0, fields = fields_of(file, dataset); index < fields; index++) {
            char *end = stpcpy(text, spec.numbered ? numbered_name(spec.name, index).text
                                                   : name_of_value(&spec, 0).text);
            own->fields[header->names.count] = (h5_field){dataset, index};
            header->names.at[header->names.count++] = (text_span){text, end};
            text = end;
        }
    }
    return HEPCL_OK;
}

static void advise_on_other_members(const h5_file *file, csv_header *header)
{
    for (const h5_dataset *member = file->datasets; member < file->datasets + file->count; member++)
        if (member->kind == MEMBER_GROUP || member->kind == MEMBER_COMPOUND ||
            member->kind == MEMBER_UNREADABLE) {
            snprintf(header->advice, sizeof header->advice,
                     ". Each column must be a dataset of numbers in the top group, and %s %s",
                     member->name, h5_member_text(member->kind));
            return;
        }
}

static hepcl_status fail_member(const h5_file *file, const h5_dataset *member, hepcl_error *err)
{
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: %s %s", file->path, member->name,
                      h5_member_text(member->kind));
}

static bool gives_event(const hepcl_reader *reader, const h5_dataset *dataset)
{
    for (size_t role = FIELD_EVENT; role <= FIELD_LUMI; role++)
        if (reader->fields[role] != NO_FIELD &&
            reader->h5->fields[reader->fields[role]].dataset == dataset)
            return true;
    return describes_events(dataset);
}

static hepcl_status take_all_columns(hepcl_reader *reader, hepcl_error *err)
{
    const h5_file *file = &reader->h5->file;
    reader->all.spec.name = "columns";
    reader->event.has_open_signs = true;
    for (const h5_dataset *dataset = file->datasets; dataset < file->datasets + file->count;
         dataset++) {
        if (dataset->kind == MEMBER_UNREADABLE) return fail_member(file, dataset, err);
        if (!dataset->id) any_columns_leave_out(&reader->all, dataset->name);
        else if (!gives_event(reader, dataset))
            HEPCL_TRY(any_columns_add(&reader->all, file->path, spec_of(file, dataset), err));
    }
    if (reader->all.spec.column_count || !*reader->csv.header.advice) return HEPCL_OK;
    return header_lacks(&reader->csv.header, &reader->csv.source, "of numbers", "", err);
}

/* *first is the dataset that the others are compared with. */
static hepcl_status check_length(const h5_input *own, const h5_dataset *dataset,
                                 const h5_dataset **first, hepcl_error *err)
{
    if (dataset->kind != MEMBER_COLUMN) return fail_member(&own->file, dataset, err);
    if (!*first) *first = dataset;
    if (dataset->rows == (*first)->rows) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: %s has %" PRIu64 " rows, and %s has %" PRIu64,
                      own->file.path, dataset->name, dataset->rows, (*first)->name, (*first)->rows);
}

/* *first stays null if no column is in use. */
static hepcl_status check_lengths(const hepcl_reader *reader, const h5_dataset **first,
                                  hepcl_error *err)
{
    const h5_input *own = reader->h5;
    const column_reader *columns = &reader->event;
    for (size_t i = 0; i < columns->field_count; i++)
        HEPCL_TRY(check_length(own, own->fields[columns->fields[i]].dataset, first, err));
    for (size_t role = 0; role < PLACING_FIELDS; role++)
        if (reader->fields[role] != NO_FIELD)
            HEPCL_TRY(check_length(own, own->fields[reader->fields[role]].dataset, first, err));
    for (size_t i = 0; i < columns->store.column_count; i++) {
        const column_source *source = &columns->sources[i];
        if (!source->count_column || source->made_from) continue;
        const char *name = columns->store.columns[source->count_column].name;
        const h5_dataset *counts = h5_file_find(&own->file, name);
        if (!counts) return header_lacks(&reader->csv.header, &reader->csv.source, name, "", err);
        HEPCL_TRY(check_length(own, counts, first, err));
    }
    return HEPCL_OK;
}

static uint64_t *event_values(const h5_input *own, size_t which)
{
    return (uint64_t *)own->events.columns[which].data;
}

static hepcl_status add_event(h5_input *own, uint64_t first_row, event_key key, hepcl_error *err)
{
    HEPCL_TRY(rows_append(&own->events, 0, err));
    const uint64_t values[EVENT_DATASETS] = {first_row, key.identity.number, key.identity.run,
                                             key.identity.lumi};
    for (size_t i = 0; i < EVENT_DATASETS; i++)
        event_values(own, i)[own->events.rows - 1] = values[i];
    return HEPCL_OK;
}

static hepcl_status check_offsets(const h5_input *own, const h5_dataset *column, hepcl_error *err)
{
    const uint64_t *offsets = event_values(own, EVENT_OFFSETS),
                   last = offsets[own->events.rows - 1];
    bool rises = !offsets[0] && (!column || last == column->rows);
    for (size_t i = 1; i < own->events.rows; i++) rises &= offsets[i - 1] <= offsets[i];
    if (rises) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_INPUT,
                      "%s: event_offsets must rise from 0 to the %" PRIu64
                      " rows, with one value more than there are events",
                      own->file.path, column ? column->rows : last);
}

static hepcl_status read_listed_events(hepcl_reader *reader, const h5_dataset *offsets,
                                       const h5_dataset *column, hepcl_error *err)
{
    h5_input *own = reader->h5;
    if (!offsets->rows || offsets->rows - 1 > MOST_LISTED_EVENTS)
        return HEPCL_FAIL(err, offsets->rows ? HEPCL_E_LIMIT : HEPCL_E_INPUT,
                          "%s: event_offsets has %" PRIu64 " values, and needs one more than there "
                          "are events, whose limit is %d",
                          own->file.path, offsets->rows, MOST_LISTED_EVENTS);
    HEPCL_TRY(rows_reserve(&own->events, offsets->rows, err));
    own->events.rows = offsets->rows;
    for (size_t i = 0; i < EVENT_DATASETS; i++) {
        const h5_dataset *dataset = h5_file_find(&own->file, event_dataset_names[i]);
        const row_range all = {0, offsets->rows - (i != EVENT_OFFSETS)};
        uint64_t *values = event_values(own, i);
        for (size_t k = 0; !dataset && k < all.count; k++)
            values[k] = i == EVENT_NUMBERS ? reader->file_event + k : 0;
        if (!dataset) continue;
        if (dataset->rows != all.count || dataset->width != 1)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: %s must be a list of %zu values",
                              own->file.path, dataset->name, all.count);
        HEPCL_TRY(h5_read_wholes(own, (h5_field){dataset, 0}, all, HEPCL_U64,
                                 i >= EVENT_RUNS ? UINT32_MAX : UINT64_MAX, values, err));
        own->has_runs |= i == EVENT_RUNS;
        own->has_lumis |= i == EVENT_LUMIS;
    }
    return check_offsets(own, column, err);
}

/* `keys` has SCANNED_ROWS for each of the first four roles. */
static hepcl_status scan_rows(hepcl_reader *reader, uint64_t rows, uint64_t (*keys)[SCANNED_ROWS],
                              hepcl_error *err)
{
    h5_input *own = reader->h5;
    for (size_t i = 0; i < SCANNED_ROWS; i++) keys[FIELD_EVENT][i] = reader->file_event;
    event_key last = {0};
    for (row_range part = {0}; part.first < rows; part.first += part.count) {
        part.count = rows - part.first < SCANNED_ROWS ? rows - part.first : SCANNED_ROWS;
        for (size_t role = FIELD_EVENT; role <= FIELD_SERIES; role++)
            if (reader->fields[role] != NO_FIELD)
                HEPCL_TRY(h5_read_wholes(own, own->fields[reader->fields[role]], part, HEPCL_U64,
                                         largest_in_role(reader, role), keys[role], err));
        for (size_t i = 0; i < part.count; i++) {
            const event_key key = {{keys[FIELD_EVENT][i], keys[FIELD_RUN][i], keys[FIELD_LUMI][i],
                                    keys[FIELD_SERIES][i]},
                                   0};
            if (own->events.rows && same_event(&key, &last)) continue;
            HEPCL_TRY(reader_note_event(reader, key, part.first + i + 1, err));
            HEPCL_TRY(add_event(own, part.first + i, last = key, err));
        }
        const uint64_t start = event_values(own, EVENT_OFFSETS)[own->events.rows - 1];
        if (part.first + part.count - start > reader->max_rows)
            return reader_fail_max_rows(reader, start + reader->max_rows + 1, last.identity.number,
                                        err);
    }
    return HEPCL_OK;
}

/* Without offsets, the rows name their events as in CSV. */
static hepcl_status find_events_of_rows(hepcl_reader *reader, uint64_t rows, hepcl_error *err)
{
    h5_input *own = reader->h5;
    own->has_runs = reader->fields[FIELD_RUN] != NO_FIELD;
    own->has_lumis = reader->fields[FIELD_LUMI] != NO_FIELD;
    const bool may_be_several =
        own->has_runs || own->has_lumis || reader->fields[FIELD_SERIES] != NO_FIELD;
    if (reader->fields[FIELD_EVENT] == NO_FIELD && (!rows || !may_be_several)) {
        HEPCL_TRY(add_event(own, 0, (event_key){.identity.number = reader->file_event}, err));
    } else {
        uint64_t(*keys)[SCANNED_ROWS] = calloc(FIELD_SERIES + 1, sizeof *keys);
        const hepcl_status status =
            keys ? scan_rows(reader, rows, keys, err) : FAIL_HOST_MEMORY(err);
        free(keys);
        HEPCL_TRY(status);
    }
    return add_event(own, rows, (event_key){0}, err);
}

static bool is_column_of_wholes(hepcl_reader *reader, size_t field, uint64_t most)
{
    (void)most;
    const h5_dataset *dataset = reader->h5->fields[field].dataset;
    return dataset->id && !is_real(dataset->type);
}

/* Beside event_offsets, the columns that would give the event are data like any other. */
static hepcl_status yield_to_offsets(hepcl_reader *reader, bool has_spec, hepcl_error *err)
{
    static const char *const ours[] = {"event", "run", "lumi"};
    h5_input *input = reader->h5;
    for (size_t role = FIELD_EVENT; role <= FIELD_SERIES; role++) {
        const size_t field = reader->fields[role];
        reader->fields[role] = NO_FIELD;
        if (field == NO_FIELD || role == FIELD_SERIES) continue;
        const h5_dataset *dataset = input->fields[field].dataset;
        if (is_same_name(dataset->name, ours[role]))
            return HEPCL_FAIL(
                err, HEPCL_E_INPUT,
                "%s: %s is a column of the rows; beside event_offsets, give each event's in %s",
                input->file.path, dataset->name, event_dataset_names[EVENT_NUMBERS + role]);
        if (role == FIELD_EVENT && has_spec && dataset->id)
            input->rival_of_offsets = input->fields[field];
    }
    reader->doubts_events = false;
    return HEPCL_OK;
}

/* Gives the dataset of offsets, or null if the rows name their events. */
static hepcl_status find_event_fields(hepcl_reader *reader, const hepcl_table_spec *spec,
                                      const char *id_column, const h5_dataset **offsets,
                                      hepcl_error *err)
{
    const h5_file *file = &reader->h5->file;
    for (const h5_dataset *member = file->datasets; member < file->datasets + file->count; member++)
        if (describes_events(member) && !member->id) return fail_member(file, member, err);
    const char **names = header_names(&reader->csv.header);
    const hepcl_status status =
        names ? reader_find_event_fields(reader, names, spec, id_column, is_column_of_wholes, err)
              : FAIL_HOST_MEMORY(err);
    free((void *)names);
    HEPCL_TRY(status);
    const bool is_chosen = reader->event_column && reader->fields[FIELD_EVENT] != NO_FIELD;
    *offsets = is_chosen ? NULL : h5_file_find(file, event_dataset_names[EVENT_OFFSETS]);
    return *offsets ? yield_to_offsets(reader, spec, err) : HEPCL_OK;
}

static hepcl_status find_events(hepcl_reader *reader, const h5_dataset *offsets, hepcl_error *err)
{
    const h5_dataset *column = NULL;
    HEPCL_TRY(check_lengths(reader, &column, err));
    return offsets ? read_listed_events(reader, offsets, column, err)
                   : find_events_of_rows(reader, column ? column->rows : 0, err);
}

hepcl_status h5_events_open(hepcl_reader *reader, const char *path, const hepcl_table_spec *spec,
                            const char *id_column, hepcl_error *err)
{
    reader->csv.source.path = strdup(path);
    h5_input *own = reader->csv.source.path ? calloc(1, sizeof *own) : NULL;
    if (!own) return FAIL_HOST_MEMORY(err);
    reader->h5 = own;
    for (size_t i = 0; i < EVENT_DATASETS; i++)
        rows_add_column(&own->events, event_dataset_names[i], HEPCL_U64, 1);
    HEPCL_TRY(h5_file_open(&own->file, reader->csv.source.path, err));
    HEPCL_TRY(name_fields(own, &reader->csv.header, err));
    advise_on_other_members(&own->file, &reader->csv.header);
    const h5_dataset *offsets = NULL;
    HEPCL_TRY(find_event_fields(reader, spec, id_column, &offsets, err));
    if (spec) header_choose_dialect(&reader->csv.header, spec);
    else HEPCL_TRY(take_all_columns(reader, err));
    HEPCL_TRY(reader_find_columns(reader, spec ? spec : &reader->all.spec, id_column, err));
    return find_events(reader, offsets, err);
}

void h5_events_close(h5_input *own)
{
    if (!own) return;
    h5_file_close(&own->file);
    rows_free(&own->events);
    free(own->fields);
    free(own);
}

size_t h5_events_count(const h5_input *own)
{
    return own->events.rows - 1;
}

hepcl_status h5_events_attribute(const h5_input *own, const char *name, char **out,
                                 hepcl_error *err)
{
    return h5_file_text(&own->file, name, out, err);
}
