/* Turns the text of a row's fields into the values of its columns. */
#include "io/csv/csv_columns.h"

#include "io/numbers.h"
#include "model/alias_hash.h"

#include <stdlib.h>

void columns_start(column_reader *columns, table_match *match, row_store *store)
{
    *columns = (column_reader){.match = match, .store = store};
    for (size_t i = 0; i < match->column_count; i++)
        rows_add_column(store, match->columns[i].name, match->columns[i].type,
                        match->columns[i].width);
}

void columns_free(column_reader *columns)
{
    free(columns->entries.at);
}

static size_t field_of(const column_reader *columns, size_t index, size_t part)
{
    return columns->match->values[columns->match->columns[index].first_value + part].field;
}

static hepcl_status read_whole(const column_reader *columns, csv_file *csv, size_t field,
                               uint64_t most, uint64_t *out, bool *malformed, hepcl_error *err)
{
    const bool marks_rows = columns->match->marks_rows;
    const hepcl_status status = csv_unsigned(csv, field, most, out, marks_rows ? NULL : err);
    if (status == HEPCL_OK || !marks_rows) return status;
    *out = 0;
    *malformed = true;
    /* Text that is no number at all means a damaged file, not a corrupt readout. */
    float any = 0;
    return csv_real(csv, field, &any, err);
}

static void put_value(void *values, size_t index, hepcl_type type, uint64_t value)
{
    put_whole((char *)values + index * hepcl_type_size(type), hepcl_type_size(type), value);
}

static text_span within_brackets(text_span text)
{
    if (text.end - text.begin < 2 || *text.begin != '[' || text.end[-1] != ']') return text;
    return (text_span){text.begin + 1, text.end - 1 - (text.end[-2] == ',')};
}

/* Returns false if the text is no number of that type. */
static bool parse_entry(text_span text, hepcl_type type, void *values, size_t index)
{
    if (type == HEPCL_F32) return parse_float(text.begin, text.end, (float *)values + index);
    if (type == HEPCL_F64) return parse_double(text.begin, text.end, (double *)values + index);
    const bool has_minus = is_signed_whole(type) && text.begin != text.end && *text.begin == '-';
    uint64_t size = 0;
    if (!parse_unsigned(text.begin + has_minus, text.end, &size) ||
        size > largest_of(type) + has_minus)
        return false;
    put_value(values, index, type, has_minus ? -size : size);
    return true;
}

static hepcl_status read_list(column_reader *columns, const csv_file *csv, size_t index,
                              hepcl_error *err)
{
    const matched_column *column = &columns->match->columns[index];
    const size_t field = field_of(columns, index, 0);
    const bool is_bracketed = column->made_from;
    const text_span text =
        is_bracketed ? within_brackets(csv->fields.at[field]) : csv->fields.at[field];
    HEPCL_TRY(fields_split(&columns->entries, text, is_bracketed ? ',' : ' ', err));
    const size_t count = text.begin == text.end ? 0 : columns->entries.count;
    for (size_t i = 0; i < count; i++)
        if (i == column->width ||
            !parse_entry(columns->entries.at[i], column->type, rows_last(columns->store, index), i))
            return csv_fail_list(csv, field, column->width, column->type, err);
    *(uint8_t *)rows_last(columns->store, index + 1) = (uint8_t)count;
    return HEPCL_OK;
}

static hepcl_status read_bits(column_reader *columns, csv_file *csv, size_t index, hepcl_error *err)
{
    const matched_column *column = &columns->match->columns[index];
    uint64_t hash = 0;
    for (size_t i = 0; i < column->value_count; i++) {
        uint64_t value = 0;
        HEPCL_TRY(csv_unsigned(csv, field_of(columns, index, i), UINT64_MAX, &value, err));
        hash = alias_hash(column->made_from, hash, value);
    }
    put_value(rows_last(columns->store, index), 0, column->type, hash);
    return HEPCL_OK;
}

static hepcl_status read_product(column_reader *columns, csv_file *csv, size_t index,
                                 hepcl_error *err)
{
    double product = 1;
    for (size_t i = 0; i < columns->match->columns[index].value_count; i++) {
        double factor = 0;
        HEPCL_TRY(csv_double(csv, field_of(columns, index, i), &factor, err));
        product *= factor;
    }
    *(float *)rows_last(columns->store, index) = (float)product;
    return HEPCL_OK;
}

static hepcl_status read_label(csv_file *csv, size_t field, uint64_t *out, hepcl_error *err)
{
    *out = UINT64_MAX;
    if (field_is_missing(csv->fields.at[field]) || field_is(csv->fields.at[field], "nan"))
        return HEPCL_OK;
    return csv_whole(csv, field, out, &(bool){false}, err);
}

static bool has_open_sign(const column_reader *columns, size_t index)
{
    const matched_column *column = &columns->match->columns[index];
    return columns->has_open_signs && is_64_bit_whole(column->type) && !column->is_list &&
           column->value_count == 1;
}

void columns_settle_signs(column_reader *columns, size_t rows)
{
    for (size_t i = 0; i < columns->match->column_count; i++)
        if (has_open_sign(columns, i) && !columns->has_sure_sign[i])
            columns->has_sure_sign[i] = any_has_top_bit(&columns->store->columns[i], rows);
}

static hepcl_status read_with_open_sign(column_reader *columns, csv_file *csv, size_t index,
                                        hepcl_error *err)
{
    const size_t field = field_of(columns, index, 0);
    matched_column *column = &columns->match->columns[index];
    uint64_t *bits = rows_last(columns->store, index);
    bool is_negative = false;
    HEPCL_TRY(csv_whole(csv, field, bits, &is_negative, err));
    if (*bits <= INT64_MAX || is_negative == is_signed_whole(column->type)) return HEPCL_OK;
    columns_settle_signs(columns, columns->store->rows - 1);
    if (columns->has_sure_sign[index]) return csv_fail_sign(csv, field, err);
    column->type = columns->store->columns[index].type = is_negative ? HEPCL_I64 : HEPCL_U64;
    columns->has_changed_type = true;
    return HEPCL_OK;
}

/* Each of the column's fields gives one of its values. */
static hepcl_status read_values(const column_reader *columns, csv_file *csv, size_t index,
                                bool *malformed, hepcl_error *err)
{
    const matched_column *column = &columns->match->columns[index];
    void *values = rows_last(columns->store, index);
    for (size_t i = 0; i < column->value_count; i++) {
        const size_t field = field_of(columns, index, i);
        uint64_t whole = 0;
        if (is_real(column->type)) {
            HEPCL_TRY(column->type == HEPCL_F32
                          ? csv_real(csv, field, (float *)values + i, err)
                          : csv_double(csv, field, (double *)values + i, err));
            continue;
        }
        if (is_signed_whole(column->type))
            HEPCL_TRY(csv_signed(csv, field, largest_of(column->type), (int64_t *)&whole, err));
        else
            HEPCL_TRY(
                read_whole(columns, csv, field, largest_of(column->type), &whole, malformed, err));
        put_value(values, i, column->type, whole);
    }
    return HEPCL_OK;
}

static hepcl_status read_column(column_reader *columns, csv_file *csv, size_t index,
                                bool *malformed, hepcl_error *err)
{
    const matched_column *column = &columns->match->columns[index];
    const alias *other = column->made_from;
    void *values = rows_last(columns->store, index);
    if (column->is_list) {
        memset(values, 0, columns->store->columns[index].stride);
        if (!other || other->kind == ALIAS_BRACKETED) return read_list(columns, csv, index, err);
        *(uint8_t *)rows_last(columns->store, index + 1) = (uint8_t)column->value_count;
    } else if (other && other->kind == ALIAS_PRODUCT) {
        return read_product(columns, csv, index, err);
    } else if (other) {
        return read_bits(columns, csv, index, err);
    }
    if (has_open_sign(columns, index)) return read_with_open_sign(columns, csv, index, err);
    if (column->is_label) return read_label(csv, field_of(columns, index, 0), values, err);
    return read_values(columns, csv, index, malformed, err);
}

hepcl_status columns_read(column_reader *columns, csv_file *csv, hepcl_error *err)
{
    const table_match *match = columns->match;
    HEPCL_TRY(rows_append(columns->store, csv->source.number, err));
    bool malformed = false;
    for (size_t i = 0; i < match->column_count; i++)
        HEPCL_TRY(read_column(columns, csv, i, &malformed, err));
    const size_t marks = match->column_count - 1;
    if (match->marks_rows && (malformed || !match->columns[marks].value_count))
        *(uint8_t *)rows_last(columns->store, marks) = malformed;
    return HEPCL_OK;
}
