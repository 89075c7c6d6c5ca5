#include "io/any_columns.h"

#include "base/checks.h"
#include "base/file_names.h"
#include "io/csv/csv_sample.h"
#include "io/numbers.h"
#include "io/rows.h"
#include "model/column_names.h"
#include "model/known_tables.h"
#include "model/shard.h"

#include <hepcl/mahi.h>

hepcl_status any_columns_add(any_columns *all, const char *path, hepcl_column_spec column,
                             hepcl_error *err)
{
    if (!strcmp(column.name, "row_name") || !strcmp(column.name, "row_line"))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: the name %s is reserved; rename that column",
                          path, column.name);
    const size_t count = all->spec.column_count;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(all->columns[i].name, column.name)) return HEPCL_OK;
    if (count == HEPCL_MAX_SPEC_COLUMNS || strlen(column.name) >= sizeof all->names->text - 4)
        return HEPCL_FAIL(
            err, HEPCL_E_LIMIT,
            "%s: column %s is past the limit of %d columns, or its name past that of %zu bytes",
            path, column.name, HEPCL_MAX_SPEC_COLUMNS, sizeof all->names->text - 5);
    memcpy(all->names[count].text, column.name, strlen(column.name) + 1);
    all->columns[count] = column;
    all->columns[count].name = all->names[count].text;
    all->spec = (hepcl_table_spec){"columns", all->columns, count + 1};
    return HEPCL_OK;
}

void any_columns_leave_out(any_columns *all, const char *name)
{
    const size_t used = strlen(all->left_out);
    snprintf(all->left_out + used, sizeof all->left_out - used, "%s'%s'", used ? ", " : "", name);
}

typedef struct sampled_file {
    const csv_file *csv;
    const char *const *names;
    const field_sample *samples;
    size_t count;
} sampled_file;

static bool is_list(const hepcl_column_spec *column)
{
    return column->width > 1;
}

/* Rows may be named by an input's ids, and MAHI repeats an id that it cannot use. */
static hepcl_type type_in_files(const hepcl_column_spec *column)
{
    return column->names_input_row       ? HEPCL_U64
           : !strcmp(column->name, "id") ? HEPCL_I64
                                         : column->type;
}

static bool holds_sample(const hepcl_column_spec *column, const field_sample *sample)
{
    const hepcl_type type = type_in_files(column);
    return is_real(type) || is_list(column) ||
           (!sample->has_fraction && sample->largest <= largest_of(type) &&
            (!sample->has_negative || is_signed_whole(type)));
}

/* Whether the file could be a result that was written with only some of its columns. */
static bool is_part_of_result(const sampled_file *file, const hepcl_table_spec *result)
{
    for (size_t i = 0; i < file->count; i++) {
        const char *name = file->names[i];
        if (!name || !*name || is_bookkeeping_column(name) || !strcmp(name, "conditions")) continue;
        const hepcl_column_spec *column = column_of_value(result, name);
        if (!column || !holds_sample(column, &file->samples[i]) ||
            (column->type == HEPCL_F32 && file->samples[i].needs_double))
            return false;
    }
    return true;
}

enum { MOST_KNOWN_TABLES = 8, LONGEST_LIST = 17 };

/* The algorithms' tables that the file is; it may be the hits of both seeders. */
typedef struct recognised_tables {
    const hepcl_table_spec *at[MOST_KNOWN_TABLES];
    bool is_input[MOST_KNOWN_TABLES];
    size_t count;
    bool has_digis;
} recognised_tables;

static recognised_tables recognise(const sampled_file *file)
{
    recognised_tables found = {0};
    const hepcl_table_spec *table = NULL;
    bool is_input = false;
    for (size_t i = 0; found.count < MOST_KNOWN_TABLES && (table = known_table_at(i, &is_input));
         i++) {
        if (!names_cover(table, file->names, file->count) &&
            (is_input || !is_part_of_result(file, table)))
            continue;
        found.has_digis |= table == hepcl_mahi()->inputs;
        found.is_input[found.count] = is_input;
        found.at[found.count++] = table;
    }
    return found;
}

/* A column that no recognised table has. The sign of a whole number may still change; see
 * columns.h. */
static hepcl_column_spec column_by_sample(const char *name, const field_sample *sample)
{
    if (!strcasecmp(name, ACTS_HIT_LIST) || (!strcasecmp(name, "hits") && sample->has_list))
        return (hepcl_column_spec){.name = "hits", .type = HEPCL_U64, .width = LONGEST_LIST};
    if (is_job_column(name)) return (hepcl_column_spec){.name = name, .type = HEPCL_U8};
    const bool is_unsigned_id = is_bookkeeping_column(name) || ends_with(name, "_id_1") ||
                                ends_with(name, "_id_2") || is_same_name(name, "particle_id") ||
                                is_same_name(name, "geometry_id") || !strcmp(name, "bottom") ||
                                !strcmp(name, "middle") || !strcmp(name, "top");
    const bool is_id = is_same_name(name, "id") || ends_with(name, "_id");
    const bool is_whole = !sample->has_fraction && (is_unsigned_id || is_id ||
                                                    (double)sample->largest >= LEAST_INEXACT_WHOLE);
    const bool is_unsigned =
        !sample->has_negative && (is_unsigned_id || sample->largest > INT64_MAX);
    return (hepcl_column_spec){.name = name,
                               .type = !is_whole     ? HEPCL_F64
                                       : is_unsigned ? HEPCL_U64
                                                     : HEPCL_I64};
}

/* Returns false if no recognised table has the field. With that table's type, results stay the
 * same. */
static bool find_declared(const sampled_file *file, const recognised_tables *tables, size_t field,
                          hepcl_column_spec *out)
{
    const char *name = file->names[field];
    for (size_t i = 0; i < tables->count; i++) {
        const hepcl_column_spec *known = column_of_value(tables->at[i], name);
        /* A digi with an impossible value is marked as malformed. */
        if (!known || !(tables->has_digis || holds_sample(known, &file->samples[field]))) continue;
        *out = (hepcl_column_spec){.name = name, .type = type_in_files(known)};
        if (known->numbered && !tables->is_input[i]) return true;
        size_t named = field;
        if (!known->numbered &&
            header_find(&file->csv->header, &file->csv->source, known->name, &named, NULL))
            named = field;
        /* A dialect keeps its names, and so does a second spelling beside the first. */
        if (named == field)
            *out = (hepcl_column_spec){.name = known->name,
                                       .type = out->type,
                                       .width = is_list(known) ? LONGEST_LIST : known->width,
                                       .numbered = known->numbered};
        return true;
    }
    return false;
}

static hepcl_status add_fields(any_columns *all, const sampled_file *file, hepcl_error *err)
{
    const char *path = file->csv->source.path;
    const recognised_tables tables = recognise(file);
    for (size_t field = 0; field < file->count; field++) {
        const char *name = file->names[field];
        if (!name) continue;
        const field_sample *sample = &file->samples[field];
        hepcl_column_spec column;
        const bool is_declared = find_declared(file, &tables, field, &column);
        if (!is_declared) column = column_by_sample(name, sample);
        if (!*name || (!is_declared && !is_list(&column) && sample->begins_with_text)) {
            if (sample->has_value)
                any_columns_leave_out(all, excerpt_of(file->csv->header.names.at[field]).text);
            continue;
        }
        HEPCL_TRY(any_columns_add(all, path, column, err));
        if (!is_list(&column)) continue;
        value_name count;
        snprintf(count.text, sizeof count.text, "%s_count", column.name);
        HEPCL_TRY(any_columns_add(all, path,
                                  (hepcl_column_spec){.name = count.text, .type = HEPCL_U8}, err));
    }
    const hepcl_column_spec mark = {
        .name = "malformed", .type = HEPCL_U8, .presence = HEPCL_OPTIONAL};
    return tables.has_digis ? any_columns_add(all, path, mark, err) : HEPCL_OK;
}

hepcl_status any_columns_of_csv(any_columns *all, const csv_file *csv, const char *const *names,
                                bool has_row, hepcl_error *err)
{
    all->spec.name = "columns";
    const size_t count = csv->header.names.count;
    field_sample *samples = calloc(count + 1, sizeof *samples);
    if (!samples) return FAIL_HOST_MEMORY(err);
    hepcl_status status = has_row ? csv_sample(csv, samples, err) : HEPCL_OK;
    if (status == HEPCL_OK)
        status = add_fields(all, &(sampled_file){csv, names, samples, count}, err);
    free(samples);
    return status;
}
