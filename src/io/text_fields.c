/* Splits lines at delimiters outside quotes, and tells comments and missing values from data. */
#include "io/text_fields.h"

#include "base/array.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static char *skip_blanks(char *at, const char *end, char delimiter)
{
    while (at < end && is_blank(*at) && (*at != delimiter || delimiter == ' ')) at++;
    return at;
}

static text_span trimmed(text_span span)
{
    span.begin = skip_blanks(span.begin, span.end, ' ');
    while (span.end > span.begin && is_blank(span.end[-1])) span.end--;
    return span;
}

/* The quote that closes the one at `at`, or end. */
static char *closing_quote(char *at, char *end)
{
    for (at++; at < end; at++) {
        if (*at != '"') continue;
        if (at + 1 == end || at[1] != '"') return at;
        at++; /* a doubled quote is text */
    }
    return end;
}

static char *field_end(char *at, const char *end, char delimiter)
{
    if (delimiter == ' ')
        while (at < end && !is_blank(*at)) at++;
    else
        while (at < end && *at != delimiter) at++;
    return at;
}

hepcl_status fields_split(field_list *fields, text_span line, char delimiter, hepcl_error *err)
{
    fields->count = 0;
    fields->open_quote = false;
    if (delimiter == ' ') line = trimmed(line);
    for (char *at = line.begin;; at++) {
        HEPCL_TRY(ARRAY_RESERVE(fields->at, fields->capacity, fields->count + 1, err));
        char *begin = skip_blanks(at, line.end, delimiter);
        const bool quoted = begin < line.end && *begin == '"';
        char *closing = quoted ? closing_quote(begin, line.end) : begin;
        fields->open_quote = quoted && closing == line.end;
        at = field_end(closing, line.end, delimiter);
        text_span field = trimmed((text_span){begin, at});
        if (quoted && field.end == closing + 1) field = trimmed((text_span){begin + 1, closing});
        fields->at[fields->count++] = field;
        if (at == line.end) return HEPCL_OK;
    }
}

size_t fields_without_padding(const field_list *fields, size_t least)
{
    size_t count = fields->count;
    while (count > least && !span_length(fields->at[count - 1])) count--;
    return count;
}

bool line_is_blank(text_span line)
{
    for (const char *at = line.begin; at < line.end; at++)
        if (!is_blank(*at) && *at != ',' && *at != ';' && *at != '"') return false;
    return true;
}

/* A spreadsheet saves a failed formula as #N/A, or as a word in capitals such as #DIV/0! or #NAME?,
   in the user's language. Returns its end, or null if the text does not begin with one. */
static const char *spreadsheet_error_end(const char *at, const char *end)
{
    static const char *const not_available[] = {"#N/A", "#N/D", "#N/B", "#NV", "#NA"};
    if (at == end || *at != '#') return NULL;
    const char *mark = at + 1;
    while (mark < end && (isupper((unsigned char)*mark) || *mark == '/' || *mark == '0' ||
                          (unsigned char)*mark > 127))
        mark++;
    if (mark > at + 2 && mark < end && (*mark == '!' || *mark == '?')) return mark + 1;
    for (size_t i = 0; i < sizeof not_available / sizeof *not_available; i++)
        if (strlen(not_available[i]) == (size_t)(mark - at) &&
            !memcmp(at, not_available[i], (size_t)(mark - at)))
            return mark;
    return NULL;
}

bool field_is_missing(text_span field)
{
    return field.begin == field.end || spreadsheet_error_end(field.begin, field.end) == field.end;
}

/* Tells a row that begins with a failed formula from a comment such as #NOTE! by what follows: a
   row goes on with a delimiter or a number, and a comment with words. */
static bool begins_with_failed_cell(char *at, const char *end)
{
    const char *after = spreadsheet_error_end(at, end);
    if (!after || after == end) return false;
    const char *next = skip_blanks(at + (after - at), end, ' ');
    return next < end && (*after == '\t' || strchr(",;", *next) ||
                          (next > after && strchr("#+-.0123456789", *next)));
}

text_span line_comment(text_span line)
{
    char *at = skip_blanks(line.begin, line.end, ' ');
    if (begins_with_failed_cell(at, line.end)) return (text_span){NULL, NULL};
    if (line.end - at >= 1 && at[0] == '#') return (text_span){at + 1, line.end};
    if (line.end - at >= 2 && at[0] == '/' && at[1] == '/') return (text_span){at + 2, line.end};
    return (text_span){NULL, NULL};
}

bool field_is(text_span field, const char *name)
{
    const size_t length = (size_t)(field.end - field.begin);
    return length == strlen(name) && !strncasecmp(field.begin, name, length);
}
