/* Checks the shape of each row, and parses its numbers in either convention of decimal marks. */
#include "io/csv/csv.h"

#include "base/types.h"
#include "io/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FAIL_AT(csv, line, format, ...) \
    HEPCL_FAIL(err, HEPCL_E_INPUT, "%s:%" PRIu64 ": " format, (csv)->source.path, line, __VA_ARGS__)

#define FAIL_FIELD(csv, field, format, ...)                                          \
    FAIL_AT(csv, (csv)->source.number, "column %zu (%s): '%s' " format, (field) + 1, \
            name_of_field(csv, field).text, excerpt_of((csv)->fields.at[field]).text, __VA_ARGS__)

static excerpt name_of_field(const csv_file *csv, size_t field)
{
    const char *name = csv->header.fields.names[field];
    return excerpt_from(name, strlen(name));
}

hepcl_status csv_open(csv_file *csv, const char *path, const hepcl_table_spec *spec,
                      const char *rename, hepcl_error *err)
{
    *csv = (csv_file){0};
    HEPCL_TRY(lines_open(&csv->source, path, err));
    return header_read(&csv->source, spec, rename, &csv->header, err);
}

void csv_close(csv_file *csv)
{
    lines_close(&csv->source);
    header_free(&csv->header);
    free(csv->fields.at);
}

static hepcl_status check_field_count(const csv_file *csv, text_span line, hepcl_error *err)
{
    const size_t expected = csv->header.named_count;
    const size_t count = fields_without_padding(&csv->fields, expected);
    if (csv->fields.open_quote)
        return FAIL_AT(csv, csv->source.number, "column %zu: a quote is never closed",
                       csv->fields.count);
    if (count < expected)
        return FAIL_AT(csv, csv->source.number,
                       "column %zu (%s) is missing%s: '%s' has %zu of the header's %zu fields",
                       count + 1, name_of_field(csv, count).text,
                       csv->source.lacks_newline ? ", and the file seems cut off" : "",
                       excerpt_of(line).text, count, expected);
    if (count > csv->header.fields.count)
        return FAIL_AT(csv, csv->source.number, "'%s' has %zu fields, and the header has %zu",
                       excerpt_of(line).text, count, expected);
    return HEPCL_OK;
}

hepcl_status csv_next(csv_file *csv, bool *found, hepcl_error *err)
{
    *found = false;
    while (!csv->header.fields.is_blank) {
        text_span line;
        HEPCL_TRY(lines_next(&csv->source, csv->header.delimiter, &line, err));
        if (!line.begin) break;
        if (line_is_blank(line)) continue;
        HEPCL_TRY(fields_split(&csv->fields, line, csv->header.delimiter, err));
        *found = !line_comment(line).begin;
        if (*found) return check_field_count(csv, line, err);
        if (!csv->row_like_comment && csv->header.delimiter != ' ' &&
            csv->fields.count == csv->header.fields.count)
            csv->row_like_comment = csv->source.number;
    }
    /* A file uses semicolons because its decimal mark is the comma, so there is no doubt then. */
    if (csv->doubtful_comma && !csv->decimal_comma && csv->header.delimiter != ';')
        return FAIL_AT(csv, csv->doubtful_comma, "%s",
                       "a comma in a number could mark decimals or thousands; save the numbers "
                       "with a decimal point and no other mark");
    if (csv->decimal_point && !csv->has_sure_point && csv->has_whole_real)
        return FAIL_AT(csv, csv->decimal_point, "%s",
                       "a point in a number could mark decimals or thousands; save the file with "
                       "commas between the fields and no thousands mark");
    return HEPCL_OK;
}

static void note_line(const csv_file *csv, uint64_t *first)
{
    if (!*first) *first = csv->source.number;
}

static bool could_mark_thousands(text_span field, const char *mark)
{
    const char *digits = field.begin + (*field.begin == '-' || *field.begin == '+');
    return field.end - mark == 4 && mark > digits && mark - digits <= 3 && *digits != '0';
}

/* Gives a copy of the field with a point for its one comma, or else the field itself. */
static text_span with_decimal_point(csv_file *csv, text_span field, char copy[static 64])
{
    const size_t length = (size_t)(field.end - field.begin);
    const char *comma = memchr(field.begin, ',', length);
    if (!comma || length > 64) return field;
    note_line(csv, could_mark_thousands(field, comma) ? &csv->doubtful_comma : &csv->decimal_comma);
    memcpy(copy, field.begin, length);
    copy[comma - field.begin] = '.';
    return (text_span){copy, copy + length};
}

static hepcl_status check_one_decimal_mark(const csv_file *csv, size_t field, hepcl_error *err)
{
    const uint64_t comma = csv->decimal_comma ? csv->decimal_comma : csv->doubtful_comma;
    if (!comma || !csv->decimal_point) return HEPCL_OK;
    return FAIL_FIELD(csv, field,
                      "is ambiguous: numbers have a point on line %" PRIu64
                      " and a comma on line %" PRIu64 "; save them with one decimal mark and no "
                      "thousands mark",
                      csv->decimal_point, comma);
}

/* Stores the number in `narrow`, or if that is null in `wide`. */
static bool parse_either(text_span text, float *narrow, double *wide)
{
    return narrow ? parse_float(text.begin, text.end, narrow)
                  : parse_double(text.begin, text.end, wide);
}

static hepcl_status read_real(csv_file *csv, size_t field, float *narrow, double *wide,
                              hepcl_error *err)
{
    text_span text = csv->fields.at[field];
    if (parse_either(text, narrow, wide)) {
        if (csv->has_sure_point) return HEPCL_OK;
        const char *point = memchr(text.begin, '.', (size_t)(text.end - text.begin));
        csv->has_whole_real |= !point;
        if (!point) return HEPCL_OK;
        csv->has_sure_point = csv->header.delimiter != ';' || !could_mark_thousands(text, point);
        note_line(csv, &csv->decimal_point);
    } else if (field_is_missing(text)) {
        if (narrow) *narrow = NAN;
        else *wide = NAN;
    } else {
        char copy[64];
        text = with_decimal_point(csv, text, copy);
        if (!parse_either(text, narrow, wide))
            return FAIL_FIELD(csv, field, "is not a %s", "number");
    }
    return check_one_decimal_mark(csv, field, err);
}

hepcl_status csv_real(csv_file *csv, size_t field, float *out, hepcl_error *err)
{
    return read_real(csv, field, out, &(double){0}, err);
}

hepcl_status csv_double(csv_file *csv, size_t field, double *out, hepcl_error *err)
{
    HEPCL_TRY(read_real(csv, field, NULL, out, err));
    const text_span text = csv->fields.at[field];
    uint64_t whole = 0;
    if (!(fabs(*out) >= LEAST_INEXACT_WHOLE) ||
        scan_unsigned(text.begin + (*out < 0), text.end, &whole) != text.end)
        return HEPCL_OK;
    return FAIL_FIELD(
        csv, field, "%s",
        "would lose digits as a real; whole numbers need a column whose name ends in _id");
}

hepcl_status csv_unsigned(csv_file *csv, size_t field, uint64_t most, uint64_t *out,
                          hepcl_error *err)
{
    text_span text = csv->fields.at[field];
    bool parsed = parse_unsigned(text.begin, text.end, out);
    if (!parsed) {
        char copy[64];
        text = with_decimal_point(csv, text, copy);
        parsed = parse_unsigned(text.begin, text.end, out);
        if (parsed) HEPCL_TRY(check_one_decimal_mark(csv, field, err));
    }
    /* pandas writes a flag as True or False. */
    if (!parsed && (parsed = field_is(text, "true") || field_is(text, "false")))
        *out = field_is(text, "true");
    if (parsed && *out <= most) return HEPCL_OK;
    return FAIL_FIELD(csv, field, "is not an exact whole number from 0 to %" PRIu64, most);
}

hepcl_status csv_whole(csv_file *csv, size_t field, uint64_t *bits, bool *is_negative,
                       hepcl_error *err)
{
    text_span *text = &csv->fields.at[field];
    const bool has_minus = text->begin != text->end && *text->begin == '-';
    uint64_t size = 0;
    text->begin += has_minus;
    const hepcl_status status =
        csv_unsigned(csv, field, has_minus ? UINT64_C(1) << 63 : UINT64_MAX, &size, NULL);
    text->begin -= has_minus;
    *bits = has_minus ? -size : size;
    *is_negative = has_minus && size;
    return status == HEPCL_OK ? HEPCL_OK
                              : FAIL_FIELD(csv, field, "is not an exact %s", "whole number");
}

hepcl_status csv_signed(csv_file *csv, size_t field, uint64_t most, int64_t *out, hepcl_error *err)
{
    uint64_t bits = 0;
    bool is_negative = false;
    HEPCL_TRY(csv_whole(csv, field, &bits, &is_negative, err));
    *out = (int64_t)bits;
    if ((is_negative ? -bits - 1 : bits) <= most) return HEPCL_OK;
    return FAIL_FIELD(csv, field, "is not an exact whole number of a size up to %" PRIu64, most);
}

hepcl_status csv_fail_sign(const csv_file *csv, size_t field, hepcl_error *err)
{
    return FAIL_FIELD(csv, field, "%s",
                      "fits no type that the rows before fit: the column has both negative numbers "
                      "and numbers from 2^63 on");
}

hepcl_status csv_fail_list(const csv_file *csv, size_t field, size_t most, hepcl_type type,
                           hepcl_error *err)
{
    return FAIL_FIELD(csv, field, "is not a list of up to %zu %snumbers with blanks between them",
                      most, is_real(type) ? "" : "whole ");
}

void csv_warn(const csv_file *csv, bool used_last_field, warning_sink warnings)
{
    if (used_last_field) lines_warn_if_cut_off(&csv->source, warnings);
    if (csv->row_like_comment)
        WARN(warnings, "%s:%" PRIu64 ": skipped as a comment, though it has the fields of a row",
             csv->source.path, csv->row_like_comment);
}
