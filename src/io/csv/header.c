#include "io/csv/header.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "io/numbers.h"
#include "model/column_names.h"

#include <hepcl/algorithm.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TITLE_LINES = 1000 };

/* Without a spec, a line with any of these is a header. */
static const hepcl_column_spec usual_columns[] = {
    {.name = "event"},  {.name = "x"},           {.name = "y"},     {.name = "z"},
    {.name = "hit_id"}, {.name = "particle_id"}, {.name = "hits"},  {.name = "quality"},
    {.name = "id"},     {.name = "energy"},      {.name = "bottom"}};
static const hepcl_table_spec usual_table = {"usual", usual_columns, HEPCL_LENGTH(usual_columns)};

static const char delimiters[] = {',', ';', '\t', ' '};

/* With `loosely`, blanks, underscores and brackets do not count either. */
static size_t field_named(const field_list *names, size_t from, const char *name, bool loosely)
{
    for (size_t i = from; i < names->count; i++) {
        const text_span text = names->at[i];
        if (loosely ? is_spelling_of(text.begin, (size_t)(text.end - text.begin), name)
                    : field_is(text, name))
            return i;
    }
    return NO_FIELD;
}

static bool has_field(const field_list *names, const char *name)
{
    return field_named(names, 0, name, true) != NO_FIELD;
}

/* The best reading of one line. */
typedef struct line_reading {
    size_t found; /* required columns that it names */
    char delimiter;
    size_t dialect;
    bool is_row;
} line_reading;

static bool names_column(const field_list *names, size_t dialect, const hepcl_column_spec *column)
{
    bool found = has_field(names, name_in_dialect(dialect, name_of_value(column, 0).text)) ||
                 (column->numbered && (has_field(names, numbered_name(column->name, 0).text) ||
                                       has_field(names, column->name)));
    const alias *other = NULL;
    for (size_t i = 0; !found && (other = alias_for(column->name, i)); i++)
        found = has_field(names, other->fields[0]);
    return found;
}

static size_t count_required(const hepcl_table_spec *spec, const field_list *names, size_t dialect)
{
    size_t count = 0;
    for (size_t i = 0; i < spec->column_count; i++)
        count += spec->columns[i].presence == HEPCL_REQUIRED &&
                 (!names || names_column(names, dialect, &spec->columns[i]));
    return count;
}

/* Keeps the reading unless a dialect finds more columns among these names. */
static void try_dialects(const hepcl_table_spec *spec, const field_list *names, char delimiter,
                         line_reading *best)
{
    for (size_t dialect = 0; dialect < DIALECTS; dialect++) {
        const size_t found = count_required(spec, names, dialect);
        if (found > best->found) *best = (line_reading){found, delimiter, dialect, false};
        /* Some of x, y and z beside all of tx, ty and tz is a missing column, not a dialect. */
        if (found && found + 1 >= count_required(spec, NULL, 0)) break;
    }
}

void header_choose_dialect(csv_header *header, const hepcl_table_spec *spec)
{
    line_reading best = {0};
    try_dialects(spec, &header->names, 0, &best);
    header->dialect = best.dialect;
}

static bool mostly_numbers(const field_list *fields)
{
    size_t numbers = 0, words = 0;
    for (size_t i = 0; i < fields->count; i++) {
        double value = 0;
        if (parse_double(fields->at[i].begin, fields->at[i].end, &value)) numbers++;
        else words += fields->at[i].begin != fields->at[i].end;
    }
    return numbers >= 2 && numbers > words;
}

static hepcl_status read_line(text_span line, const hepcl_table_spec *spec, field_list *fields,
                              line_reading *out, hepcl_error *err)
{
    *out = (line_reading){0};
    for (size_t i = 0; i < sizeof delimiters; i++) {
        HEPCL_TRY(fields_split(fields, line, delimiters[i], err));
        out->is_row |= mostly_numbers(fields);
        try_dialects(spec, fields, delimiters[i], out);
    }
    return HEPCL_OK;
}

static hepcl_status adopt(csv_header *header, text_span line, line_reading reading, uint64_t number,
                          hepcl_error *err)
{
    const size_t length = (size_t)(line.end - line.begin);
    free(header->text);
    header->text = malloc(length + 1);
    if (!header->text) return FAIL_HOST_MEMORY(err);
    memcpy(header->text, line.begin, length);
    header->delimiter = reading.delimiter;
    header->dialect = reading.dialect;
    header->line = number;
    return fields_split(&header->names, (text_span){header->text, header->text + length},
                        reading.delimiter, err);
}

/* The header is the line that names the most required columns, and the last of its kind before the
   rows, since a title may name them too. A comment counts, as numpy writes its header so. */
static hepcl_status search(line_source *source, const hepcl_table_spec *spec, csv_header *out,
                           field_list *fields, uint64_t *first_text, hepcl_error *err)
{
    size_t required = count_required(spec, NULL, 0);
    size_t best = 0; /* twice the columns named, and one more for not being a comment */
    for (size_t titles = 0; titles < MAX_TITLE_LINES;) {
        text_span line;
        HEPCL_TRY(lines_next(source, 0, &line, err));
        if (!line.begin) break;
        if (line_is_blank(line)) continue;
        const text_span comment = line_comment(line);
        line_reading reading;
        HEPCL_TRY(read_line(comment.begin ? comment : line, spec, fields, &reading, err));
        const size_t merit = reading.found ? 2 * reading.found + !comment.begin : 0;
        if (!comment.begin && !*first_text) *first_text = source->number;
        if (comment.begin && reading.is_row && best > 2 * required) {
            lines_put_back(source, line);
            break;
        }
        if (merit && merit >= best) {
            best = merit;
            if (spec == &usual_table) required = reading.found;
            HEPCL_TRY(adopt(out, comment.begin ? comment : line, reading, source->number, err));
        } else if (!comment.begin) {
            HEPCL_TRY(fields_split(fields, line, out->text ? out->delimiter : ',', err));
            const bool under_comment = best == 2 * required && fields->count == out->names.count;
            if (best > 2 * required || reading.is_row || under_comment) {
                lines_put_back(source, line);
                break;
            }
            titles++;
        }
    }
    return HEPCL_OK;
}

hepcl_status header_read(line_source *source, const hepcl_table_spec *spec, csv_header *out,
                         hepcl_error *err)
{
    *out = (csv_header){0};
    field_list fields = {0};
    uint64_t first_text = 0;
    if (!spec) spec = &usual_table;
    const hepcl_status status = search(source, spec, out, &fields, &first_text, err);
    if (spec == &usual_table) out->dialect = 0;
    free(fields.at);
    if (status != HEPCL_OK || out->text || !first_text) return status;
    hepcl_error_set(err, HEPCL_E_INPUT, "%s:%" PRIu64 ": no header line names %sthe columns",
                    source->path, first_text, spec == &usual_table ? "any of " : "");
    for (size_t i = 0; err && i < spec->column_count; i++)
        if (spec->columns[i].presence == HEPCL_REQUIRED)
            hepcl_error_set(err, HEPCL_E_INPUT, "%s%s %s", err->message, i ? "," : "",
                            name_of_value(&spec->columns[i], 0).text);
    return HEPCL_E_INPUT;
}

void header_free(csv_header *header)
{
    free(header->text);
    free(header->names.at);
}

const char **header_names(const csv_header *header)
{
    const field_list *fields = &header->names;
    size_t bytes = 0;
    for (size_t i = 0; i < fields->count; i++)
        bytes += (size_t)(fields->at[i].end - fields->at[i].begin) + 1;
    const char **names = calloc(1, (fields->count + 1) * sizeof *names + bytes);
    char *text = names ? (char *)(names + fields->count + 1) : NULL;
    for (size_t i = 0; names && i < fields->count; i++) {
        names[i] = text;
        text = (char *)mempcpy(text, fields->at[i].begin,
                               (size_t)(fields->at[i].end - fields->at[i].begin)) +
               1;
    }
    return names;
}

/* HDF5 has no lines. */
hepcl_status fail_in_header(const csv_header *header, const line_source *source, hepcl_error *err)
{
    return header->line ? failed_in(HEPCL_E_INPUT, err, "%s:%" PRIu64, source->path, header->line)
                        : failed_in(HEPCL_E_INPUT, err, "%s", source->path);
}

hepcl_status header_find(const csv_header *header, const line_source *source, const char *name,
                         size_t *field, hepcl_error *err)
{
    name = name_in_dialect(header->dialect, name);
    const bool loosely = field_named(&header->names, 0, name, false) == NO_FIELD;
    *field = field_named(&header->names, 0, name, loosely);
    const size_t twin =
        *field == NO_FIELD ? NO_FIELD : field_named(&header->names, *field + 1, name, loosely);
    if (twin == NO_FIELD) return HEPCL_OK;
    hepcl_error_set(err, HEPCL_E_INPUT, "columns %zu and %zu are both named %s", *field + 1,
                    twin + 1, name);
    return fail_in_header(header, source, err);
}

hepcl_status header_lacks(const csv_header *header, const line_source *source, const char *name,
                          const char *purpose, hepcl_error *err)
{
    enum { MOST_SHOWN = 24 };
    hepcl_error_set(err, HEPCL_E_INPUT, "no column %s%s; the %s has%s",
                    name_in_dialect(header->dialect, name), purpose,
                    header->line ? "header" : "file's top group",
                    header->names.count ? "" : " no column at all");
    for (size_t i = 0; err && i < header->names.count && i <= MOST_SHOWN; i++)
        hepcl_error_set(err, HEPCL_E_INPUT, "%s%s %s", err->message, i ? "," : "",
                        i < MOST_SHOWN ? excerpt_of(header->names.at[i]).text : "...");
    if (err) hepcl_error_set(err, HEPCL_E_INPUT, "%s%s", err->message, header->advice);
    return fail_in_header(header, source, err);
}
