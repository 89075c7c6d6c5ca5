#include "io/columns.h"

#include "runtime/error.h"
#include "runtime/numbered.h"

#include <stdlib.h>

static hepcl_status find_value(const csv_file *csv, const hepcl_column_spec *column, size_t index,
                               size_t *field, hepcl_error *err)
{
    return header_find(&csv->header, &csv->source, name_of_value(column, index).text, field, err);
}

/* Up to the last value that the header has, so that a gap is noticed. */
static hepcl_status count_values(const csv_file *csv, const hepcl_column_spec *column,
                                 size_t *count, hepcl_error *err)
{
    enum { WIDEST_GAP = 16 };
    *count = 0;
    for (size_t i = 0; i < (column->width ? column->width : *count + WIDEST_GAP); i++) {
        size_t field = NO_FIELD;
        HEPCL_TRY(find_value(csv, column, i, &field, err));
        if (field != NO_FIELD) *count = i + 1;
    }
    return HEPCL_OK;
}

static hepcl_status find_column(column_reader *own, const csv_file *csv,
                                const hepcl_column_spec *column, hepcl_error *err)
{
    const bool readable =
        column->type == HEPCL_F32 || column->type == HEPCL_U8 || column->type == HEPCL_U32;
    if (!readable || (column->width != 1 && !column->numbered))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "column %s cannot be read: it must be HEPCL_F32, HEPCL_U8 or HEPCL_U32, "
                          "and have one value or be numbered",
                          column->name);
    size_t width = 0;
    HEPCL_TRY(count_values(csv, column, &width, err));
    if (!width && column->presence == HEPCL_OPTIONAL) return HEPCL_OK;
    width = column->width ? column->width : width + !width;
    size_t *fields = realloc(own->fields, (own->field_count + width) * sizeof *fields);
    if (!fields) return FAIL_HOST_MEMORY(err);
    own->fields = fields;
    for (size_t i = 0; i < width; i++) {
        size_t *field = &fields[own->field_count++];
        HEPCL_TRY(find_value(csv, column, i, field, err));
        if (*field == NO_FIELD && csv->header.text)
            return header_lacks(&csv->header, &csv->source, name_of_value(column, i).text, "", err);
    }
    rows_add_column(&own->store, column->name, column->type, width);
    return HEPCL_OK;
}

hepcl_status columns_find(column_reader *own, const csv_file *csv, const hepcl_table_spec *spec,
                          hepcl_error *err)
{
    if (spec->column_count > HEPCL_MAX_SPEC_COLUMNS)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "table %s has more than %d columns", spec->name,
                          HEPCL_MAX_SPEC_COLUMNS);
    const hepcl_column_spec *mark = NULL;
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_column_spec *column = &spec->columns[i];
        if (column->presence == HEPCL_UNUSED) continue;
        if (column->type == HEPCL_U8 && !strcmp(column->name, "malformed")) mark = column;
        else HEPCL_TRY(find_column(own, csv, column, err));
    }
    own->mark_column = own->store.column_count;
    if (mark) HEPCL_TRY(find_column(own, csv, mark, err));
    own->column_count = own->store.column_count;
    own->marks_rows = mark;
    if (mark && own->mark_column == own->column_count)
        rows_add_column(&own->store, mark->name, HEPCL_U8, 1);
    return HEPCL_OK;
}

void columns_free(column_reader *own)
{
    rows_free(&own->store);
    free(own->fields);
}

static hepcl_status read_whole(const column_reader *own, csv_file *csv, size_t field, uint64_t most,
                               uint64_t *out, bool *malformed, hepcl_error *err)
{
    const hepcl_status status = csv_unsigned(csv, field, most, out, own->marks_rows ? NULL : err);
    if (status == HEPCL_OK || !own->marks_rows) return status;
    *out = 0;
    *malformed = true;
    /* Text that is no number at all means a damaged file, not a corrupt readout. */
    float any = 0;
    return csv_real(csv, field, &any, err);
}

hepcl_status columns_read(column_reader *own, csv_file *csv, hepcl_error *err)
{
    HEPCL_TRY(rows_append(&own->store, csv->source.number, err));
    const size_t *field = own->fields;
    bool malformed = false;
    for (size_t i = 0; i < own->column_count; i++) {
        const hepcl_type type = own->store.columns[i].type;
        void *values = rows_last(&own->store, i);
        for (size_t k = 0; k < own->store.columns[i].width; k++, field++) {
            if (type == HEPCL_F32) {
                HEPCL_TRY(csv_real(csv, *field, (float *)values + k, err));
                continue;
            }
            uint64_t whole = 0;
            HEPCL_TRY(read_whole(own, csv, *field, type == HEPCL_U8 ? UINT8_MAX : UINT32_MAX,
                                 &whole, &malformed, err));
            if (type == HEPCL_U8) ((uint8_t *)values)[k] = (uint8_t)whole;
            else ((uint32_t *)values)[k] = (uint32_t)whole;
        }
    }
    if (own->marks_rows && (malformed || own->mark_column == own->column_count))
        *(uint8_t *)rows_last(&own->store, own->mark_column) = malformed;
    return HEPCL_OK;
}

bool columns_use_field(const column_reader *own, size_t field)
{
    for (size_t i = 0; i < own->field_count; i++)
        if (own->fields[i] == field) return true;
    return false;
}
