/* Records from a CSV file with a row for each channel. */
#include "base/checks.h"
#include "base/column_specs.h"
#include "io/columns.h"
#include "io/conditions/interval.h"

#include <hepcl/mahi.h>

#include <inttypes.h>
#include <stdlib.h>

typedef struct record_file {
    interval_files *interval;
    csv_file csv;
    column_reader *readers; /* for each record; without columns if the file does not give it */
} record_file;

/* One column is enough, so that the lack of the others is an error. */
static bool gives_record(const csv_file *csv, const hepcl_record_spec *record)
{
    if (record_has_keys(record) || strcmp(record->columns->name, "id") != 0) return false;
    for (size_t i = 1; i < record->column_count; i++)
        if (record->columns[i].presence == HEPCL_REQUIRED &&
            header_has_column(csv, &record->columns[i]))
            return true;
    return false;
}

static bool has_all_columns(const csv_file *csv, const hepcl_record_spec *record)
{
    bool has_all = !record_has_keys(record);
    for (size_t i = 0; has_all && i < record->column_count; i++) {
        hepcl_column_spec column = record->columns[i];
        column.width += !column.width;
        has_all = (i && column.presence != HEPCL_REQUIRED) || header_has_column(csv, &column);
    }
    return has_all;
}

void csv_find_records(const char *path, const hepcl_algorithm *algorithm, bool *has_record)
{
    /* Any record's key marks the header. */
    hepcl_column_spec keys[HEPCL_MAX_SPEC_COLUMNS];
    hepcl_table_spec spec = {"", keys, 0};
    for (size_t i = 0; i < algorithm->record_count && spec.column_count < HEPCL_LENGTH(keys); i++) {
        if (record_has_keys(&algorithm->records[i])) continue;
        keys[spec.column_count] = *algorithm->records[i].columns;
        keys[spec.column_count++].presence = HEPCL_REQUIRED;
    }
    csv_file csv = {0};
    const bool is_open = spec.column_count && csv_open(&csv, path, &spec, NULL) == HEPCL_OK;
    for (size_t i = 0; i < algorithm->record_count; i++)
        has_record[i] = is_open && has_all_columns(&csv, &algorithm->records[i]);
    csv_close(&csv);
}

static hepcl_status find_records(record_file *own, size_t only, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = own->interval->algorithm;
    bool any = false;
    for (size_t i = 0; i < algorithm->record_count; i++) {
        const hepcl_record_spec *record = &algorithm->records[i];
        if (only == NO_RECORD ? !gives_record(&own->csv, record) : i != only) continue;
        const hepcl_table_spec spec = {record->name, record->columns, record->column_count};
        HEPCL_TRY(columns_find(&own->readers[i], &own->csv, &spec, err));
        any = true;
    }
    return any ? HEPCL_OK
               : header_lacks(&own->csv.header, &own->csv.source, "of calibration", "", err);
}

static bool uses_field(const record_file *own, size_t field)
{
    bool used = false;
    for (size_t i = 0; i < own->interval->algorithm->record_count; i++)
        used |= columns_use_field(&own->readers[i], field);
    return used;
}

/* A misspelt column would otherwise leave an earlier interval's values in force unnoticed. Python's
 * write gives every table the column event. */
static void warn_of_unused_columns(const record_file *own)
{
    const field_list *names = &own->csv.header.names;
    hepcl_error list = {0};
    for (size_t i = 0; i < names->count; i++)
        if (!uses_field(own, i) && names->at[i].begin != names->at[i].end &&
            strcmp(excerpt_of(names->at[i]).text, "event") != 0)
            hepcl_error_set(&list, HEPCL_OK, "%s%s%s", list.message, *list.message ? ", " : "",
                            excerpt_of(names->at[i]).text);
    if (*list.message)
        WARN(own->interval->warnings, "%s:%" PRIu64 ": columns not used: %s", own->csv.source.path,
             own->csv.header.line, list.message);
}

/* An HPD's effective pedestal follows its pedestal, in later intervals too, unless a file sets the
   two apart. The column forHPD says where one did. */
static hepcl_status mark_own_pedestals(const record_file *own, row_store *effective,
                                       hepcl_error *err)
{
    if (!strcmp(effective->columns[effective->column_count - 1].name, "forHPD")) return HEPCL_OK;
    uint32_t *apart = calloc(effective->rows + 1, sizeof *apart);
    if (!apart) return FAIL_HOST_MEMORY(err);
    effective->columns[rows_add_column(effective, "forHPD", HEPCL_U32, 1)].data = apart;
    const size_t record = interval_record(own->interval, "pedestals");
    const char *plain = record == NO_RECORD ? NULL : own->readers[record].store.columns[1].data;
    const hepcl_column *values = &effective->columns[1];
    for (size_t row = 0, at = 0; row < effective->rows; row++, at += values->stride)
        apart[row] =
            !plain || memcmp(plain + at, (const char *)values->data + at, values->stride) != 0;
    return HEPCL_OK;
}

static hepcl_status read_rows(record_file *own, hepcl_error *err)
{
    bool found = false;
    size_t rows = 0;
    for (;;) {
        HEPCL_TRY(csv_next(&own->csv, &found, err));
        if (!found) break;
        HEPCL_TRY(interval_check_size(&own->csv.source, ++rows, own->csv.header.names.count, err));
        for (size_t i = 0; i < own->interval->algorithm->record_count; i++)
            if (own->readers[i].store.column_count)
                HEPCL_TRY(columns_read(&own->readers[i], &own->csv, err));
    }
    warn_of_unused_columns(own);
    csv_warn(&own->csv, rows && uses_field(own, own->csv.header.names.count - 1),
             own->interval->warnings);
    return HEPCL_OK;
}

static hepcl_status read_file(record_file *own, const char *path, size_t only, hepcl_error *err)
{
    const hepcl_algorithm *algorithm = own->interval->algorithm;
    hepcl_column_spec key = only == NO_RECORD ? (hepcl_column_spec){.name = "id", .width = 1}
                                              : *algorithm->records[only].columns;
    key.presence = HEPCL_REQUIRED;
    HEPCL_TRY(csv_open(&own->csv, path, &(hepcl_table_spec){"", &key, 1}, err));
    if (!own->csv.header.text)
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: the file is empty", path);
    HEPCL_TRY(find_records(own, only, err));
    HEPCL_TRY(read_rows(own, err));
    for (size_t i = 0; i < algorithm->record_count; i++) {
        row_store *store = &own->readers[i].store;
        if (!store->column_count) continue;
        if (algorithm == hepcl_mahi() && !strcmp(algorithm->records[i].name, "effectivePedestals"))
            HEPCL_TRY(mark_own_pedestals(own, store, err));
        HEPCL_TRY(interval_put(own->interval, i, store->columns, store->column_count, store->rows,
                               path, store->lines, err));
    }
    return HEPCL_OK;
}

hepcl_status interval_read_csv(interval_files *own, const char *path, size_t record,
                               hepcl_error *err)
{
    const size_t count = own->algorithm->record_count;
    record_file file = {.interval = own, .readers = calloc(count, sizeof *file.readers)};
    if (!file.readers) return FAIL_HOST_MEMORY(err);
    const hepcl_status status = read_file(&file, path, record, err);
    csv_close(&file.csv);
    for (size_t i = 0; i < count; i++) columns_free(&file.readers[i]);
    free(file.readers);
    return status;
}
