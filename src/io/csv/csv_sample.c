/* Notes the kinds of values in the first rows of a file, without consuming those rows. */
#include "io/csv/csv_sample.h"

#include "io/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLED_LINES = 100 };

/* Commas do not count, since a number may have a decimal comma. */
static bool has_letters(text_span text)
{
    for (const char *at = text.begin; at < text.end; at++)
        if (!isdigit((unsigned char)*at) && !strchr("+-,.eE", *at)) return true;
    return false;
}

static bool is_shortest_float(double value)
{
    char text[NUMBER_TEXT_MAX];
    const float narrow = (float)value;
    double read_back = 0;
    return isnan(value) ||
           (parse_double(text, format_number(text, &narrow, HEPCL_F32), &read_back) &&
            read_back == value);
}

static void note_value(text_span text, field_sample *sample)
{
    const bool is_negative = text.begin != text.end && *text.begin == '-';
    uint64_t size = 0;
    double real = 0;
    const bool is_whole = parse_unsigned(text.begin + is_negative, text.end, &size);
    const bool is_number = parse_double(text.begin, text.end, &real);
    sample->has_fraction |= !is_whole;
    if (field_is_missing(text)) return;
    if (!sample->has_value) sample->begins_with_text = !is_number && has_letters(text);
    sample->has_value = true;
    sample->has_list |= isdigit((unsigned char)*text.begin) &&
                        memchr(text.begin, ' ', (size_t)(text.end - text.begin));
    sample->has_negative |= is_negative;
    sample->needs_double = sample->needs_double || !is_number || !is_shortest_float(real);
    if (is_whole && size > sample->largest) sample->largest = size;
}

static void note_row(const field_list *fields, size_t header_fields, field_sample *out)
{
    for (size_t i = 0; i < fields->count && i < header_fields; i++)
        note_value(fields->at[i], &out[i]);
}

hepcl_status csv_sample(const csv_file *csv, field_sample *out, hepcl_error *err)
{
    note_row(&csv->fields, csv->header.fields.count, out);
    field_list fields = {0};
    hepcl_status status = HEPCL_OK;
    text_span rest = csv->source.unread;
    for (size_t lines = 0; status == HEPCL_OK && lines < SAMPLED_LINES; lines++) {
        text_span line = {rest.begin,
                          memchr(rest.begin, csv->source.newline, (size_t)(rest.end - rest.begin))};
        if (!line.end) break;
        rest.begin = line.end + 1;
        while (line.end > line.begin && line.end[-1] == '\r') line.end--;
        if (line_is_blank(line) || line_comment(line).begin) continue;
        status = fields_split(&fields, line, csv->header.delimiter, err);
        /* The lines that follow would be the rest of a quoted text. */
        if (fields.open_quote) break;
        if (status == HEPCL_OK) note_row(&fields, csv->header.fields.count, out);
    }
    free(fields.at);
    return status;
}
