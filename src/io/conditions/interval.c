/* Turns the rows that a file gives into the payload of a record. */
#include "io/conditions/interval.h"

#include "base/column_specs.h"

#include <inttypes.h>
#include <strings.h>

size_t interval_record(const interval_files *files, const char *name)
{
    for (size_t i = 0; i < files->algorithm->record_count; i++) {
        const hepcl_record_spec *record = &files->algorithm->records[i];
        if (!record_has_keys(record) && !strcasecmp(record->name, name)) return i;
    }
    return NO_RECORD;
}

hepcl_status interval_put(interval_files *files, size_t record, const hepcl_column *columns,
                          size_t column_count, size_t rows, const char *path, const uint64_t *lines,
                          hepcl_error *err)
{
    if (files->payloads[record])
        return HEPCL_FAIL(err, HEPCL_E_CONDITIONS,
                          "%s and %s both give the record %s from the same run on; keep one",
                          hepcl_payload_origin(files->payloads[record]), path,
                          files->algorithm->records[record].name);
    hepcl_table *view = NULL;
    HEPCL_TRY(hepcl_table_view(columns, column_count, rows, &view, err));
    const hepcl_status status =
        hepcl_payload_create_with_origin(view, path, lines, &files->payloads[record], err);
    hepcl_table_release(view);
    return status;
}

hepcl_status interval_put_rows(interval_files *files, size_t record, const row_store *store,
                               const char *path, hepcl_error *err)
{
    return interval_put(files, record, store->columns, store->column_count, store->rows, path,
                        store->lines, err);
}

hepcl_status interval_check_size(const line_source *source, size_t rows, size_t values_a_row,
                                 hepcl_error *err)
{
    if (rows <= MOST_RECORD_ROWS && rows * values_a_row <= MOST_RECORD_VALUES) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_LIMIT,
                      "%s:%" PRIu64
                      ": the file is past the limit of %d rows or %d values for conditions",
                      source->path, source->number, MOST_RECORD_ROWS, MOST_RECORD_VALUES);
}

hepcl_status interval_read_wider_csv(interval_files *files, const char *path, size_t index,
                                     const column_choice *choice, hepcl_error *err)
{
    const hepcl_record_spec *record = &files->algorithm->records[index];
    line_source source = {0};
    row_store store = {0};
    hepcl_status status = lines_open(&source, path, err);
    if (status == HEPCL_OK)
        status = csv_read_record_with_choice(&source, record, choice, files->warnings, &store, err);
    if (status == HEPCL_OK && !store.rows)
        status = HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "%s: the file has no %s", path, record->name);
    if (status == HEPCL_OK) status = interval_put_rows(files, index, &store, path, err);
    lines_close(&source);
    rows_free(&store);
    return status;
}
