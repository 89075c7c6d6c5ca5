#include "io/columns.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "io/numbers.h"

#include <stdlib.h>

static bool has_field(const csv_file *csv, const char *name)
{
    size_t field = NO_FIELD;
    header_find(&csv->header, &csv->source, name, &field, NULL);
    return field != NO_FIELD;
}

/* The writer counts sixteen values straight through, and gives a single one no number. */
static value_name name_in_file(const csv_file *csv, const hepcl_column_spec *column, size_t index)
{
    if (!column->numbered) return name_of_value(column, index);
    if (has_field(csv, numbered_name(column->name, 0).text))
        return numbered_name(column->name, index);
    const hepcl_column_spec single = {.name = column->name};
    return name_of_value(
        !index && column->width <= 1 && has_field(csv, column->name) ? &single : column, index);
}

static hepcl_status find_value(const csv_file *csv, const hepcl_column_spec *column, size_t index,
                               size_t *field, hepcl_error *err)
{
    return header_find(&csv->header, &csv->source, name_in_file(csv, column, index).text, field,
                       err);
}

bool header_has_column(const csv_file *csv, const hepcl_column_spec *column)
{
    for (size_t i = 0; i < column->width; i++)
        if (has_field(csv, name_in_file(csv, column, i).text)) return true;
    return false;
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

/* Appends the field with this name to those of the column being added. */
static hepcl_status add_field(column_reader *own, const csv_file *csv, const char *name,
                              hepcl_error *err)
{
    size_t *fields = realloc(own->fields, (own->field_count + 1) * sizeof *fields);
    if (!fields) return FAIL_HOST_MEMORY(err);
    own->fields = fields;
    size_t *field = &fields[own->field_count++];
    own->sources[own->store.column_count].field_count++;
    HEPCL_TRY(header_find(&csv->header, &csv->source, name, field, err));
    return *field == NO_FIELD && csv->header.text
               ? header_lacks(&csv->header, &csv->source, name, "", err)
               : HEPCL_OK;
}

static const alias *alias_present(const csv_file *csv, const hepcl_column_spec *column)
{
    const alias *other = NULL;
    for (size_t i = 0; (other = alias_for(column->name, i)); i++) {
        const bool suits = other->kind == ALIAS_PRODUCT
                               ? column->type == HEPCL_F32
                               : !is_real(column->type) && !is_signed_whole(column->type);
        if (suits && has_field(csv, other->fields[0])) break;
    }
    return other;
}

/* `count` is that of a list, or else null. */
static hepcl_status find_column(column_reader *own, const csv_file *csv,
                                const hepcl_column_spec *declared, const hepcl_column_spec *count,
                                hepcl_error *err)
{
    hepcl_column_spec spec = *declared;
    const hepcl_column_spec *column = &spec;
    spec.width = declared_width(declared);
    const bool is_unsigned = column->type >= HEPCL_U8 && column->type <= HEPCL_U64;
    if (count ? !is_unsigned || column->width > UINT8_MAX || !column->width
              : column->width != 1 && !column->numbered)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "column %s cannot be read: it must have one value, be numbered or be a "
                          "list of unsigned ones",
                          column->name);
    size_t width = 0;
    HEPCL_TRY(count_values(csv, column, &width, err));
    const alias *other = width ? NULL : alias_present(csv, column);
    if (!width && !other && column->presence == HEPCL_OPTIONAL) return HEPCL_OK;
    width = column->width ? column->width : width + !width;
    column_source *source = &own->sources[own->store.column_count];
    *source = (column_source){.first_field = own->field_count,
                              .made_from = other,
                              .is_label = !own->has_open_signs && column->type == HEPCL_U64 &&
                                          is_label_column(column->name)};
    for (size_t i = 0; other && i < MOST_PARTS && other->fields[i]; i++)
        HEPCL_TRY(add_field(own, csv, other->fields[i], err));
    for (size_t i = 0; !other && i < (count ? 1 : width); i++)
        HEPCL_TRY(add_field(own, csv, name_in_file(csv, column, i).text, err));
    rows_add_column(&own->store, column->name, column->type, width);
    if (count) source->count_column = rows_add_column(&own->store, count->name, HEPCL_U8, 1);
    return HEPCL_OK;
}

/* The list that the column counts if `counted` is set, and else the column that counts it. */
static const hepcl_column_spec *partner_of(const hepcl_table_spec *spec, const char *name,
                                           bool counted)
{
    for (const hepcl_column_spec *other = spec->columns; other < spec->columns + spec->column_count;
         other++)
        if (counted ? is_count_of(name, other->name) : is_count_of(other->name, name)) return other;
    return NULL;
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
        if (column->presence == HEPCL_UNUSED || partner_of(spec, column->name, true)) continue;
        if (column->type == HEPCL_U8 && !strcmp(column->name, "malformed")) mark = column;
        else HEPCL_TRY(find_column(own, csv, column, partner_of(spec, column->name, false), err));
    }
    own->mark_column = own->store.column_count;
    if (mark) HEPCL_TRY(find_column(own, csv, mark, NULL, err));
    own->marks_rows = mark;
    if (mark && own->mark_column == own->store.column_count)
        rows_add_column(&own->store, mark->name, HEPCL_U8, 1);
    return HEPCL_OK;
}

void columns_free(column_reader *own)
{
    rows_free(&own->store);
    free(own->fields);
    free(own->entries.at);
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

static void put_value(void *values, size_t index, hepcl_type type, uint64_t value)
{
    put_whole((char *)values + index * hepcl_type_size(type), hepcl_type_size(type), value);
}

static text_span within_brackets(text_span text)
{
    if (text.end - text.begin < 2 || *text.begin != '[' || text.end[-1] != ']') return text;
    return (text_span){text.begin + 1, text.end - 1 - (text.end[-2] == ',')};
}

static hepcl_status read_list(column_reader *own, const csv_file *csv, size_t index,
                              hepcl_error *err)
{
    const hepcl_column *column = &own->store.columns[index];
    const size_t field = own->fields[own->sources[index].first_field];
    const bool is_bracketed = own->sources[index].made_from;
    const text_span text =
        is_bracketed ? within_brackets(csv->fields.at[field]) : csv->fields.at[field];
    HEPCL_TRY(fields_split(&own->entries, text, is_bracketed ? ',' : ' ', err));
    const size_t count = text.begin == text.end ? 0 : own->entries.count;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = 0;
        if (i == column->width ||
            !parse_unsigned(own->entries.at[i].begin, own->entries.at[i].end, &value) ||
            value > largest_of(column->type))
            return csv_fail_list(csv, field, column->width, err);
        put_value(rows_last(&own->store, index), i, column->type, value);
    }
    *(uint8_t *)rows_last(&own->store, own->sources[index].count_column) = (uint8_t)count;
    return HEPCL_OK;
}

static hepcl_status read_alias(column_reader *own, csv_file *csv, size_t index, hepcl_error *err)
{
    const column_source *source = &own->sources[index];
    const hepcl_column *column = &own->store.columns[index];
    uint64_t hash = 0;
    for (size_t i = 0; i < source->field_count; i++) {
        uint64_t value = 0;
        HEPCL_TRY(csv_unsigned(csv, own->fields[source->first_field + i], UINT64_MAX, &value, err));
        hash = alias_extended(source->made_from, source->count_column ? 0 : hash, value);
        if (!source->count_column) put_value(rows_last(&own->store, index), 0, column->type, hash);
        else if (i < column->width) put_value(rows_last(&own->store, index), i, column->type, hash);
    }
    if (source->count_column)
        *(uint8_t *)rows_last(&own->store, source->count_column) = (uint8_t)source->field_count;
    return HEPCL_OK;
}

static hepcl_status read_product(column_reader *columns, csv_file *csv, size_t index,
                                 hepcl_error *err)
{
    const column_source *source = &columns->sources[index];
    double product = 1;
    for (size_t i = 0; i < source->field_count; i++) {
        double factor = 0;
        HEPCL_TRY(csv_double(csv, columns->fields[source->first_field + i], &factor, err));
        product *= factor;
    }
    *(float *)rows_last(&columns->store, index) = (float)product;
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
    const hepcl_column *column = &columns->store.columns[index];
    return columns->has_open_signs && is_64_bit_whole(column->type) &&
           columns->sources[index].field_count == 1 && column->width == 1;
}

void columns_settle_signs(column_reader *columns, size_t rows)
{
    for (size_t i = 0; i < columns->store.column_count; i++)
        if (has_open_sign(columns, i) && !columns->sources[i].has_sure_sign)
            columns->sources[i].has_sure_sign = any_has_top_bit(&columns->store.columns[i], rows);
}

static hepcl_status read_with_open_sign(column_reader *columns, csv_file *csv, size_t index,
                                        hepcl_error *err)
{
    const size_t field = columns->fields[columns->sources[index].first_field];
    hepcl_column *column = &columns->store.columns[index];
    uint64_t *bits = rows_last(&columns->store, index);
    bool is_negative = false;
    HEPCL_TRY(csv_whole(csv, field, bits, &is_negative, err));
    if (*bits <= INT64_MAX || is_negative == is_signed_whole(column->type)) return HEPCL_OK;
    columns_settle_signs(columns, columns->store.rows - 1);
    if (columns->sources[index].has_sure_sign) return csv_fail_sign(csv, field, err);
    column->type = is_negative ? HEPCL_I64 : HEPCL_U64;
    columns->has_changed_type = true;
    return HEPCL_OK;
}

static hepcl_status read_column(column_reader *own, csv_file *csv, size_t index, bool *malformed,
                                hepcl_error *err)
{
    const column_source *source = &own->sources[index];
    const hepcl_column *column = &own->store.columns[index];
    void *values = rows_last(&own->store, index);
    if (source->made_from && source->made_from->kind == ALIAS_PRODUCT)
        return read_product(own, csv, index, err);
    if (has_open_sign(own, index)) return read_with_open_sign(own, csv, index, err);
    if (source->count_column) memset(values, 0, column->stride);
    if (source->made_from && !(source->made_from->kind == ALIAS_BRACKETED && source->count_column))
        return read_alias(own, csv, index, err);
    if (source->count_column) return read_list(own, csv, index, err);
    if (source->is_label) return read_label(csv, own->fields[source->first_field], values, err);
    for (size_t i = 0; i < source->field_count; i++) {
        const size_t field = own->fields[source->first_field + i];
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
                read_whole(own, csv, field, largest_of(column->type), &whole, malformed, err));
        put_value(values, i, column->type, whole);
    }
    return HEPCL_OK;
}

hepcl_status columns_read(column_reader *own, csv_file *csv, hepcl_error *err)
{
    HEPCL_TRY(rows_append(&own->store, csv->source.number, err));
    bool malformed = false;
    for (size_t i = 0; i < own->store.column_count; i++)
        HEPCL_TRY(read_column(own, csv, i, &malformed, err));
    if (own->marks_rows && (malformed || !own->sources[own->mark_column].field_count))
        *(uint8_t *)rows_last(&own->store, own->mark_column) = malformed;
    return HEPCL_OK;
}

bool columns_use_field(const column_reader *own, size_t field)
{
    for (size_t i = 0; i < own->field_count; i++)
        if (own->fields[i] == field) return true;
    return false;
}
