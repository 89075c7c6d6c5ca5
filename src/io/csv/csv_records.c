/* Reads records of conditions from a CSV file. */
#include "base/checks.h"
#include "base/column_specs.h"
#include "io/conditions/importer.h"
#include "io/csv/csv_columns.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct record_reader {
    table_match match;
    column_reader columns;
} record_reader;

typedef struct record_file {
    interval_files *interval;
    csv_file csv;
    /* For each record. Its store has no columns if the file does not give it. */
    record_reader *readers;
    row_store *stores;
} record_file;

/* Whether the joint table gives the record. One column is enough, so that the lack of the others is
   an error. */
static bool gives_record(const csv_file *csv, const hepcl_record_spec *record, const char *key)
{
    if (record_has_keys(record) || strcmp(record->columns->name, key) != 0) return false;
    /* A column without a declared width does not count. It has a name such as `values`, which a
       stray column could have too. */
    for (size_t i = 1; i < record->column_count; i++)
        if (record->columns[i].presence == HEPCL_REQUIRED && record->columns[i].width &&
            has_declared_column(&csv->header.fields, &record->columns[i]))
            return true;
    return false;
}

static bool has_all_columns(const csv_file *csv, const hepcl_record_spec *record)
{
    bool has_all = !record_has_keys(record);
    for (size_t i = 0; has_all && i < record->column_count; i++)
        has_all = (i && record->columns[i].presence != HEPCL_REQUIRED) ||
                  has_declared_column(&csv->header.fields, &record->columns[i]);
    return has_all;
}

void csv_find_records(const char *path, const hepcl_algorithm *algorithm, bool *has_record)
{
    /* The first column of any record marks the header. */
    hepcl_column_spec keys[HEPCL_MAX_SPEC_COLUMNS];
    hepcl_table_spec spec = {"", keys, 0};
    for (size_t i = 0; i < algorithm->record_count && spec.column_count < HEPCL_LENGTH(keys); i++) {
        if (record_has_keys(&algorithm->records[i])) continue;
        keys[spec.column_count] = *algorithm->records[i].columns;
        keys[spec.column_count++].presence = HEPCL_REQUIRED;
    }
    csv_file csv = {0};
    const bool is_open = spec.column_count && csv_open(&csv, path, &spec, NULL, NULL) == HEPCL_OK;
    for (size_t i = 0; i < algorithm->record_count; i++)
        has_record[i] = is_open && has_all_columns(&csv, &algorithm->records[i]);
    csv_close(&csv);
}

static hepcl_status start_record(record_reader *reader, const csv_file *csv,
                                 const hepcl_table_spec *spec, row_store *store, hepcl_error *err)
{
    HEPCL_TRY(table_match_find(&csv->header.fields, spec, &reader->match, err));
    columns_start(&reader->columns, &reader->match, store);
    return HEPCL_OK;
}

static void free_record(record_reader *reader)
{
    columns_free(&reader->columns);
    table_match_free(&reader->match);
}

static hepcl_status find_records(record_file *file, size_t only, const char *key, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = file->interval->algorithm;
    bool any = false;
    for (size_t i = 0; i < algorithm->record_count; i++) {
        const hepcl_record_spec *record = &algorithm->records[i];
        if (only == NO_RECORD ? !gives_record(&file->csv, record, key) : i != only) continue;
        const hepcl_table_spec spec = {record->name, record->columns, record->column_count};
        HEPCL_TRY(start_record(&file->readers[i], &file->csv, &spec, &file->stores[i], err));
        any = true;
    }
    return any ? HEPCL_OK : field_set_lack(&file->csv.header.fields, "of calibration", "", err);
}

static bool uses_field(const record_file *file, size_t field)
{
    bool used = false;
    for (size_t i = 0; i < file->interval->algorithm->record_count; i++)
        used |= table_match_uses(&file->readers[i].match, field);
    return used;
}

/* A misspelt column would otherwise leave an earlier interval's values in force unnoticed. The
   column event is no cause for a warning, since Python's write gives it to every table. */
static void warn_of_unused_columns(const record_file *file)
{
    const field_set *fields = &file->csv.header.fields;
    hepcl_error list = {0};
    for (size_t i = 0; i < fields->count; i++) {
        const char *name = fields->names[i];
        if (!uses_field(file, i) && *name && strcmp(name, "event") != 0)
            hepcl_error_set(&list, HEPCL_OK, "%s%s%s", list.message, *list.message ? ", " : "",
                            excerpt_from(name, strlen(name)).text);
    }
    if (*list.message)
        WARN(file->interval->warnings, "%s:%" PRIu64 ": columns not used: %s", fields->path,
             fields->line, list.message);
}

static hepcl_status read_rows(record_file *file, hepcl_error *err)
{
    const size_t field_count = file->csv.header.fields.count;
    bool found = false;
    size_t rows = 0;
    for (;;) {
        HEPCL_TRY(csv_next(&file->csv, &found, err));
        if (!found) break;
        HEPCL_TRY(interval_check_size(&file->csv.source, ++rows, field_count, err));
        for (size_t i = 0; i < file->interval->algorithm->record_count; i++)
            if (file->stores[i].column_count)
                HEPCL_TRY(columns_read(&file->readers[i].columns, &file->csv, err));
    }
    warn_of_unused_columns(file);
    csv_warn(&file->csv, rows && uses_field(file, field_count - 1), file->interval->warnings);
    return HEPCL_OK;
}

static hepcl_status read_file(record_file *file, const char *path, size_t only, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = file->interval->algorithm;
    const conditions_importer *importer = importer_of(algorithm);
    hepcl_column_spec key = only == NO_RECORD ? (hepcl_column_spec){.name = importer->joint_key}
                                              : *algorithm->records[only].columns;
    key.presence = HEPCL_REQUIRED;
    HEPCL_TRY(csv_open(&file->csv, path, &(hepcl_table_spec){"", &key, 1}, NULL, err));
    if (file->csv.header.fields.is_blank)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: the file is empty", path);
    HEPCL_TRY(find_records(file, only, key.name, err));
    HEPCL_TRY(read_rows(file, err));
    if (importer->complete_csv)
        HEPCL_TRY(importer->complete_csv(file->interval, file->stores, err));
    for (size_t i = 0; i < algorithm->record_count; i++)
        if (file->stores[i].column_count)
            HEPCL_TRY(interval_put_rows(file->interval, i, &file->stores[i], path, err));
    return HEPCL_OK;
}

hepcl_status interval_read_csv(interval_files *files, const char *path, size_t record,
                               hepcl_error *err)
{
    const size_t count = files->algorithm->record_count;
    record_file file = {.interval = files,
                        .readers = calloc(count, sizeof *file.readers),
                        .stores = calloc(count, sizeof *file.stores)};
    const bool has_memory = file.readers && file.stores;
    const hepcl_status status =
        has_memory ? read_file(&file, path, record, err) : FAIL_HOST_MEMORY(err);
    csv_close(&file.csv);
    for (size_t i = 0; has_memory && i < count; i++) {
        free_record(&file.readers[i]);
        rows_free(&file.stores[i]);
    }
    free(file.readers);
    free(file.stores);
    return status;
}

static hepcl_status read_choice(const csv_file *csv, size_t field, const column_choice *choice,
                                uint32_t *out, hepcl_error *err)
{
    const text_span word = csv->fields.at[field];
    *out = field_is(word, choice->words[1]) || field_is(word, "1");
    if (*out || field_is(word, choice->words[0]) || field_is(word, "0")) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                      "%s:%" PRIu64 ": column %zu (%s): '%s' is neither %s nor %s",
                      csv->source.path, csv->source.number, field + 1, choice->column,
                      excerpt_of(word).text, choice->words[0], choice->words[1]);
}

static hepcl_status read_rows_with_choice(csv_file *csv, record_reader *reader,
                                          const hepcl_table_spec *numbers,
                                          const column_choice *choice, row_store *store,
                                          hepcl_error *err)
{
    size_t field = NO_FIELD, column = 0;
    HEPCL_TRY(header_read(&csv->source, numbers, NULL, &csv->header, err));
    HEPCL_TRY(start_record(reader, csv, numbers, store, err));
    if (choice) {
        HEPCL_TRY(field_set_find(&csv->header.fields, choice->column, &field, err));
        if (field == NO_FIELD) return field_set_lack(&csv->header.fields, choice->column, "", err);
        column = rows_add_column(store, choice->column, HEPCL_U32, 1);
    }
    for (bool found = false;;) {
        HEPCL_TRY(csv_next(csv, &found, err));
        if (!found) return HEPCL_OK;
        HEPCL_TRY(interval_check_size(&csv->source, store->rows + 1, store->column_count, err));
        HEPCL_TRY(columns_read(&reader->columns, csv, err));
        if (choice) HEPCL_TRY(read_choice(csv, field, choice, rows_last(store, column), err));
    }
}

hepcl_status csv_read_record_with_choice(line_source *source, const hepcl_record_spec *record,
                                         const column_choice *choice, warning_sink warnings,
                                         row_store *store, hepcl_error *err)
{
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
    hepcl_table_spec numbers = {"", columns, 0};
    for (size_t i = 0; i < record->column_count; i++)
        if (!choice || strcmp(record->columns[i].name, choice->column) != 0)
            columns[numbers.column_count++] = record->columns[i];
    csv_file csv = {.source = *source};
    record_reader reader = {0};
    *source = (line_source){0};
    const hepcl_status status = read_rows_with_choice(&csv, &reader, &numbers, choice, store, err);
    if (status == HEPCL_OK && store->rows) csv_warn(&csv, true, warnings);
    free_record(&reader);
    csv_close(&csv);
    return status;
}
