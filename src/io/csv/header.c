/* Tries each of a file's first lines with each delimiter, and takes the one that names the most
   columns for its header. */
#include "io/csv/header.h"

#include "base/checks.h"
#include "base/column_specs.h"
#include "io/numbers.h"
#include "model/column_mapping.h"
#include "model/known_tables.h"
#include "model/table_match.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_TITLE_LINES = 1000 };

/* Without a spec, a line with any of these is a header, and so is one that names a known result. */
#define USUAL(text)                                                   \
    {                                                                 \
        .name = (text), .type = HEPCL_U64, .presence = HEPCL_OPTIONAL \
    }
static const hepcl_column_spec usual_columns[] = {
    USUAL("event"),       USUAL("x"),           USUAL("y"),       USUAL("z"),  USUAL("hit_id"),
    USUAL("particle_id"), USUAL("hits"),        USUAL("quality"), USUAL("id"), USUAL("energy"),
    USUAL("bottom"),      USUAL(ACTS_HIT_LIST), USUAL("ch0")};
static const hepcl_table_spec usual_table = {"usual", usual_columns, HEPCL_LENGTH(usual_columns)};

static const char delimiters[] = {',', ';', '\t', ' '};

/* Copies the texts, with their pointers, into one block that header_free releases. */
static hepcl_status header_of(const field_list *texts, char delimiter, csv_header *out,
                              hepcl_error *err)
{
    size_t bytes = 0;
    for (size_t i = 0; i < texts->count; i++) bytes += span_length(texts->at[i]) + 1;
    const char **names = calloc(1, (texts->count + 1) * sizeof *names + bytes);
    if (!names) return FAIL_HOST_MEMORY(err);
    char *next = (char *)(names + texts->count + 1);
    for (size_t i = 0; i < texts->count; i++) {
        names[i] = next;
        next = (char *)mempcpy(next, texts->at[i].begin, span_length(texts->at[i])) + 1;
    }
    *out = (csv_header){
        {.names = names, .count = texts->count}, fields_without_padding(texts, 1), delimiter};
    return HEPCL_OK;
}

void header_free(csv_header *header)
{
    free((void *)header->fields.names);
    header->fields.names = NULL;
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

/* The best reading of one line as a header. */
typedef struct line_reading {
    size_t found; /* columns that it names; see count_columns_found */
    char delimiter;
    bool is_row;
} line_reading;

static hepcl_status count_named(field_set fields, const hepcl_table_spec *spec, const char *rename,
                                size_t *found, hepcl_error *err)
{
    const char **renamed = NULL;
    /* Two fields with a name of `rename` are an error only once the line is known as the header. */
    if (rename && rename_fields(&fields, rename, &renamed, NULL) == HEPCL_E_MEMORY)
        return FAIL_HOST_MEMORY(err);
    if (renamed) fields.names = renamed;
    *found = count_columns_found(&fields, spec);
    if (!*found && spec == &usual_table) *found = names_cover_a_result(fields.names, fields.count);
    free((void *)renamed);
    return HEPCL_OK;
}

static hepcl_status read_line(text_span line, const hepcl_table_spec *spec, const char *rename,
                              field_list *texts, line_reading *out, hepcl_error *err)
{
    *out = (line_reading){0};
    for (size_t i = 0; i < sizeof delimiters; i++) {
        csv_header trial;
        HEPCL_TRY(fields_split(texts, line, delimiters[i], err));
        HEPCL_TRY(header_of(texts, delimiters[i], &trial, err));
        out->is_row |= mostly_numbers(texts);
        size_t found = 0;
        const hepcl_status status = count_named(trial.fields, spec, rename, &found, err);
        header_free(&trial);
        HEPCL_TRY(status);
        if (found > out->found) *out = (line_reading){found, delimiters[i], false};
    }
    return HEPCL_OK;
}

static hepcl_status adopt(csv_header *header, text_span line, char delimiter, uint64_t number,
                          field_list *texts, hepcl_error *err)
{
    header_free(header);
    HEPCL_TRY(fields_split(texts, line, delimiter, err));
    HEPCL_TRY(header_of(texts, delimiter, header, err));
    header->fields.line = number;
    return HEPCL_OK;
}

/* The header is the line that names the most required columns, and the last of its kind before the
   rows, since a title may name them too. A comment counts, as numpy writes its header so. */
static hepcl_status search(line_source *source, const hepcl_table_spec *spec, const char *rename,
                           csv_header *out, field_list *texts, uint64_t *first_text,
                           hepcl_error *err)
{
    size_t required = count_required_columns(spec);
    const bool takes_any = !required;
    size_t best = 0; /* twice the columns named, and one more for not being a comment */
    for (size_t titles = 0; titles < MAX_TITLE_LINES;) {
        text_span line;
        HEPCL_TRY(lines_next(source, 0, &line, err));
        if (!line.begin) break;
        if (line_is_blank(line)) continue;
        const text_span comment = line_comment(line), text = comment.begin ? comment : line;
        line_reading reading;
        HEPCL_TRY(read_line(text, spec, rename, texts, &reading, err));
        const size_t merit = reading.found ? 2 * reading.found + !comment.begin : 0;
        if (!comment.begin && !*first_text) *first_text = source->number;
        if (comment.begin && reading.is_row && best > 2 * required) {
            lines_put_back(source, line);
            break;
        }
        if (merit && merit >= best) {
            best = merit;
            if (takes_any) required = reading.found;
            HEPCL_TRY(adopt(out, text, reading.delimiter, source->number, texts, err));
        } else if (!comment.begin) {
            HEPCL_TRY(fields_split(texts, line, best ? out->delimiter : ',', err));
            const bool under_comment = best == 2 * required && texts->count == out->fields.count;
            if (best > 2 * required || reading.is_row || under_comment) {
                lines_put_back(source, line);
                break;
            }
            titles++;
        }
    }
    return HEPCL_OK;
}

static hepcl_status fail_without_header(const char *path, uint64_t line,
                                        const hepcl_table_spec *spec, hepcl_error *err)
{
    const bool takes_any = !count_required_columns(spec);
    hepcl_error_set(err, HEPCL_E_INPUT, "%s:%" PRIu64 ": no header line names %sthe columns", path,
                    line, takes_any ? "any of " : "");
    for (size_t i = 0, listed = 0; err && i < spec->column_count; i++) {
        const hepcl_column_spec *column = &spec->columns[i];
        if (column->presence == (takes_any ? HEPCL_OPTIONAL : HEPCL_REQUIRED) &&
            !is_count_of_list(spec, column))
            hepcl_error_set(err, HEPCL_E_INPUT, "%s%s %s", err->message, listed++ ? "," : "",
                            count_of_list(spec, column) ? column->name
                                                        : name_of_value(column, 0).text);
    }
    if (err)
        hepcl_error_set(err, HEPCL_E_INPUT, "%s; --rename (rename in Python) maps other names",
                        err->message);
    return HEPCL_E_INPUT;
}

hepcl_status header_read(line_source *source, const hepcl_table_spec *spec, const char *rename,
                         csv_header *out, hepcl_error *err)
{
    *out = (csv_header){0};
    field_list texts = {0};
    uint64_t first_text = 0;
    if (!spec) spec = &usual_table;
    const hepcl_status status = search(source, spec, rename, out, &texts, &first_text, err);
    free(texts.at);
    out->fields.is_blank = !out->fields.names;
    out->fields.holder = "header";
    out->fields.path = source->path;
    if (status != HEPCL_OK || !out->fields.is_blank || !first_text) return status;
    return fail_without_header(source->path, first_text, spec, err);
}
