/* Chooses the source's dialect, and then the fields of each declared column. */
#include "model/table_match.h"

#include "base/array.h"
#include "base/column_specs.h"
#include "base/declarations.h"
#include "base/types.h"
#include "model/column_mapping.h"
#include "model/known_tables.h"

const hepcl_column_spec *count_of_list(const hepcl_table_spec *spec,
                                       const hepcl_column_spec *column)
{
    for (size_t i = 0; i < spec->column_count; i++)
        if (spec->columns[i].type == HEPCL_U8 && is_count_of(spec->columns[i].name, column->name))
            return &spec->columns[i];
    return NULL;
}

bool is_count_of_list(const hepcl_table_spec *spec, const hepcl_column_spec *column)
{
    for (size_t i = 0; column->type == HEPCL_U8 && i < spec->column_count; i++)
        if (is_count_of(column->name, spec->columns[i].name)) return true;
    return false;
}

bool has_numbered_values(const hepcl_table_spec *spec, const hepcl_column_spec *column)
{
    return (column->numbered || column->width > 1) && !count_of_list(spec, column);
}

const hepcl_column_spec *marks_of(const hepcl_table_spec *spec)
{
    const hepcl_column_spec *marks = declared_column(spec, "malformed");
    return marks && marks->type == HEPCL_U8 && marks->presence != HEPCL_UNUSED ? marks : NULL;
}

/* A declared column, as it is looked for in one dialect. */
typedef struct wanted_column {
    const char *name;
    hepcl_type type;
    size_t width; /* 0 if any will do */
    bool is_list, is_numbered;
} wanted_column;

static wanted_column wanted_in(size_t dialect, const hepcl_table_spec *spec,
                               const hepcl_column_spec *column)
{
    const bool is_list = count_of_list(spec, column);
    return (wanted_column){name_in_dialect(dialect, column->name), column->type,
                           is_list ? column->width : declared_width(column), is_list,
                           has_numbered_values(spec, column)};
}

static const alias *alias_present(const field_set *fields, wanted_column column)
{
    const bool is_unsigned = !is_real(column.type) && !is_signed_whole(column.type);
    const alias *other = NULL;
    for (size_t i = 0; (other = alias_for(column.name, i)); i++) {
        const bool gives_list = other->kind == ALIAS_LIST || other->kind == ALIAS_BRACKETED;
        const bool has_type = other->kind == ALIAS_PRODUCT ? column.type == HEPCL_F32 : is_unsigned;
        if (has_type && gives_list == column.is_list && !column.is_numbered &&
            field_set_has_value(fields, other->fields[0]))
            break;
    }
    return other;
}

/* The ways in which a source may name the values of a numbered column. */
typedef enum numbering {
    COUNTED, /* NAME0 to NAME15, as the writer does */
    SQUARE,  /* NAME00 to NAME33, as tables of conditions do */
    UNNUMBERED
} numbering;

static value_name name_in(numbering scheme, const char *column, size_t index)
{
    const hepcl_column_spec named = {
        .name = column, .width = scheme == SQUARE ? 16 : 1, .numbered = scheme != UNNUMBERED};
    return name_of_value(&named, index);
}

static numbering numbering_of(const field_set *fields, wanted_column column)
{
    if (!column.is_numbered) return UNNUMBERED;
    if (field_set_has_value(fields, name_in(COUNTED, column.name, 0).text)) return COUNTED;
    if (column.width == 16 ||
        (!column.width && field_set_has_value(fields, name_in(SQUARE, column.name, 0).text)))
        return SQUARE;
    /* The writer gives a single value no number. */
    return column.width <= 1 && field_set_has_value(fields, column.name) ? UNNUMBERED : COUNTED;
}

/* Counts up to the last value that the source has, so that a gap before it is noticed. */
static size_t count_values(const field_set *fields, wanted_column column, numbering scheme)
{
    enum { WIDEST_GAP = 16 };
    const size_t width = scheme == UNNUMBERED ? 1 : scheme == SQUARE ? 16 : column.width;
    size_t count = 0;
    for (size_t i = 0; i < (width ? width : count + WIDEST_GAP); i++)
        if (field_set_has_value(fields, name_in(scheme, column.name, i).text)) count = i + 1;
    return count;
}

bool has_declared_column(const field_set *fields, const hepcl_column_spec *column)
{
    const wanted_column wanted = wanted_in(0, &(hepcl_table_spec){"", column, 1}, column);
    return count_values(fields, wanted, numbering_of(fields, wanted));
}

size_t count_required_columns(const hepcl_table_spec *spec)
{
    size_t count = 0;
    for (size_t i = 0; i < spec->column_count; i++)
        count += spec->columns[i].presence == HEPCL_REQUIRED &&
                 !is_count_of_list(spec, &spec->columns[i]);
    return count;
}

static bool seems_present(const field_set *fields, wanted_column column)
{
    size_t field = NO_FIELD;
    field_set_find(fields, column.name, &field, NULL);
    return field != NO_FIELD || alias_present(fields, column) ||
           (column.is_numbered &&
            field_set_has_value(fields,
                                name_in(numbering_of(fields, column), column.name, 0).text));
}

/* Sets *most_found to the number of columns that the dialect finds. */
static size_t choose_dialect(const field_set *fields, const hepcl_table_spec *spec,
                             size_t *most_found)
{
    const size_t required = count_required_columns(spec);
    size_t best = 0;
    *most_found = 0;
    for (size_t dialect = 0; dialect < DIALECTS; dialect++) {
        size_t found = 0;
        for (size_t i = 0; i < spec->column_count; i++) {
            const hepcl_column_spec *column = &spec->columns[i];
            found += column->presence == (required ? HEPCL_REQUIRED : HEPCL_OPTIONAL) &&
                     !is_count_of_list(spec, column) &&
                     seems_present(fields, wanted_in(dialect, spec, column));
        }
        if (found > *most_found) *most_found = found, best = dialect;
        /* Two of x, y and z beside all of tx, ty and tz means a missing column, not a dialect. */
        if (found && required && found + 1 >= required) break;
    }
    return best;
}

size_t count_columns_found(const field_set *fields, const hepcl_table_spec *spec)
{
    size_t found = 0;
    choose_dialect(fields, spec, &found);
    return found;
}

static matched_column *add_column(table_match *match, const char *name, hepcl_type type,
                                  size_t width)
{
    match->columns[match->column_count] =
        (matched_column){name, type, width, .first_value = match->value_count};
    return &match->columns[match->column_count++];
}

/* Appends a value to those of the last column. */
static hepcl_status add_value(table_match *match, field_value value, hepcl_error *err)
{
    HEPCL_TRY(ARRAY_RESERVE(match->values, match->value_capacity, match->value_count + 1, err));
    match->values[match->value_count++] = value;
    match->columns[match->column_count - 1].value_count++;
    return HEPCL_OK;
}

static hepcl_status add_named_value(table_match *match, const field_set *fields, const char *name,
                                    hepcl_error *err)
{
    field_value value;
    HEPCL_TRY(field_set_find_value(fields, name, &value, err));
    if (value.field == NO_FIELD) HEPCL_TRY(field_set_lack(fields, name, "", err));
    return add_value(match, value, err);
}

static hepcl_status add_alias(table_match *match, const field_set *fields, const alias *other,
                              hepcl_error *err)
{
    matched_column *column = &match->columns[match->column_count - 1];
    column->made_from = other;
    for (size_t i = 0; i < MOST_PARTS && other->fields[i]; i++)
        HEPCL_TRY(add_named_value(match, fields, other->fields[i], err));
    if (other->kind != ALIAS_LIST) return HEPCL_OK;
    if (!column->width) column->width = column->value_count;
    if (column->width >= column->value_count) return HEPCL_OK;
    hepcl_error_set(err, HEPCL_E_INPUT, "the list %s has room for %zu values, and a row has %zu",
                    column->name, column->width, column->value_count);
    return field_set_fail(fields, err);
}

/* A list is one field, with a second for its count unless it is text. */
static hepcl_status match_list(table_match *match, const field_set *fields,
                               const hepcl_column_spec *declared, const hepcl_column_spec *count,
                               wanted_column wanted, hepcl_error *err)
{
    if (wanted.width > UINT8_MAX)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "the list %s is wider than %s can count",
                          declared->name, count->name);
    field_value list = {0}, counts = {NO_FIELD, 0};
    HEPCL_TRY(field_set_find(fields, wanted.name, &list.field, err));
    const alias *other = list.field == NO_FIELD ? alias_present(fields, wanted) : NULL;
    if (list.field == NO_FIELD && !other) {
        if (declared->presence == HEPCL_OPTIONAL) return HEPCL_OK;
        HEPCL_TRY(field_set_lack(fields, wanted.name, "", err));
    }
    matched_column *column = add_column(match, declared->name, declared->type, wanted.width);
    column->is_list = true;
    HEPCL_TRY(other ? add_alias(match, fields, other, err) : add_value(match, list, err));
    if (list.field != NO_FIELD && fields->shapes) {
        const size_t given_width = fields->shapes[list.field].width;
        if (!column->width) column->width = given_width;
        HEPCL_TRY(field_set_find_value(fields, count->name, &counts, err));
        /* An array of unknown shape may have a list of varying length in each row. */
        if (counts.field == NO_FIELD && given_width)
            return field_set_lack(fields, count->name, "", err);
    }
    if (!column->width) column->width = width_of_list(fields->names, fields->count, wanted.name);
    add_column(match, count->name, HEPCL_U8, 1)->is_count = true;
    return counts.field == NO_FIELD ? HEPCL_OK : add_value(match, counts, err);
}

/* A numbered column whose values are all in one field. */
static hepcl_status match_wide_field(table_match *match, const field_set *fields, size_t field,
                                     const hepcl_column_spec *declared, hepcl_error *err)
{
    const size_t given_width = field_set_width(fields, field);
    const size_t width = declared->width ? declared->width : given_width;
    if (given_width && given_width < width)
        return field_set_lack(fields, numbered_name(declared->name, given_width).text, "", err);
    add_column(match, declared->name, declared->type, width);
    for (size_t i = 0; i < (given_width ? width : 1); i++)
        HEPCL_TRY(add_value(match, (field_value){field, i}, err));
    return HEPCL_OK;
}

static hepcl_status match_column(table_match *match, const field_set *fields,
                                 const hepcl_column_spec *declared, wanted_column wanted,
                                 hepcl_error *err)
{
    size_t field = NO_FIELD;
    if (wanted.is_numbered && fields->shapes)
        HEPCL_TRY(field_set_find(fields, wanted.name, &field, err));
    if (field != NO_FIELD && field_set_width(fields, field) != 1)
        return match_wide_field(match, fields, field, declared, err);
    const numbering scheme = numbering_of(fields, wanted);
    const size_t found = count_values(fields, wanted, scheme);
    const alias *other = found ? NULL : alias_present(fields, wanted);
    if (!found && !other && declared->presence == HEPCL_OPTIONAL) return HEPCL_OK;
    const size_t width = wanted.width ? wanted.width : found ? found : 1;
    add_column(match, declared->name, declared->type, width)->is_label =
        declared->type == HEPCL_U64 && width == 1 && is_label_column(declared->name);
    if (other) return add_alias(match, fields, other, err);
    for (size_t i = 0; i < width; i++)
        HEPCL_TRY(add_named_value(match, fields, name_in(scheme, wanted.name, i).text, err));
    return HEPCL_OK;
}

hepcl_status table_match_find(const field_set *fields, const hepcl_table_spec *spec,
                              table_match *out, hepcl_error *err)
{
    if (spec->column_count > MOST_MATCHED_COLUMNS)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "table %s has more than %d columns", spec->name,
                          MOST_MATCHED_COLUMNS);
    const size_t dialect = choose_dialect(fields, spec, &(size_t){0});
    const hepcl_column_spec *marks = marks_of(spec);
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_column_spec *column = &spec->columns[i];
        if (column->presence == HEPCL_UNUSED || column == marks || is_count_of_list(spec, column))
            continue;
        const wanted_column wanted = wanted_in(dialect, spec, column);
        HEPCL_TRY(wanted.is_list
                      ? match_list(out, fields, column, count_of_list(spec, column), wanted, err)
                      : match_column(out, fields, column, wanted, err));
    }
    out->marks_rows = marks;
    if (!marks) return HEPCL_OK;
    const size_t others = out->column_count;
    HEPCL_TRY(match_column(out, fields, marks, wanted_in(dialect, spec, marks), err));
    if (out->column_count == others) add_column(out, marks->name, HEPCL_U8, 1);
    return HEPCL_OK;
}

void table_match_free(table_match *match)
{
    free(match->values);
}

hepcl_status table_match_scale(table_match *match, const hepcl_table_spec *spec, const char *units,
                               hepcl_error *err)
{
    for (size_t i = 0; i < match->column_count; i++) {
        matched_column *column = &match->columns[i];
        const double scale = scale_of_column(units, spec, column->name);
        if (scale == 1) continue;
        if (spec && !is_real(column->type))
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                              "column %s takes whole numbers, so units cannot convert it",
                              column->name);
        if (!is_real(column->type)) column->type = HEPCL_F64;
        column->scale = scale;
    }
    return HEPCL_OK;
}

bool table_match_uses(const table_match *match, size_t field)
{
    for (size_t i = 0; i < match->value_count; i++)
        if (match->values[i].field == field) return true;
    return false;
}

hepcl_status match_row_names(const field_set *fields, const char *id_column, field_value *out,
                             hepcl_error *err)
{
    HEPCL_TRY(field_set_find_value(fields, id_column, out, err));
    if (out->field == NO_FIELD && other_id_column(id_column))
        HEPCL_TRY(field_set_find_value(fields, other_id_column(id_column), out, err));
    return out->field == NO_FIELD ? field_set_lack(fields, id_column, " to name the rows by", err)
                                  : HEPCL_OK;
}

hepcl_status match_selecting(const field_set *fields, const char *column, field_value *out,
                             value_bits *bits, hepcl_error *err)
{
    const wanted_column wanted = {.name = column, .type = HEPCL_U64, .width = 1};
    const alias *other = field_set_has_value(fields, column) ? NULL : alias_present(fields, wanted);
    *bits = other ? (value_bits){other->mask, other->shift} : (value_bits){UINT64_MAX, 0};
    HEPCL_TRY(field_set_find_value(fields, other ? other->fields[0] : column, out, err));
    return out->field == NO_FIELD
               ? field_set_lack(fields, column, " or geometry_id to select volumes by", err)
               : HEPCL_OK;
}
