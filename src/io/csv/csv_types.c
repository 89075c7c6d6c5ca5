/* Gives types to the columns of a CSV file that is read without a declaration. If the file is a
   table of an algorithm in the catalog, they are that table's, so that results stay the same. Any
   other column gets the type that its name and its first values suggest. */
#include "base/array.h"
#include "base/declarations.h"
#include "io/csv/csv_input.h"
#include "io/csv/csv_sample.h"
#include "io/numbers.h"
#include "model/known_tables.h"
#include "model/shard.h"

typedef struct sampled_file {
    hepcl_reader *reader;
    const char **names; /* null for a field that gives the event */
    field_sample *samples;
    size_t count;
    known_table *tables; /* that the file is; it may be the hits of several seeders */
    size_t table_count, table_capacity;
    bool marks_rows; /* one of them is an input with the column `malformed` */
} sampled_file;

/* A file may name rows by 64-bit ids. And an algorithm that marks malformed rows repeats their ids,
   even negative ones. */
static hepcl_type type_in_files(known_table table, const hepcl_column_spec *column)
{
    const char *id_column = full_declaration(table.algorithm).id_column;
    if (column->names_input_row) return HEPCL_U64;
    if (!id_column || strcmp(column->name, id_column) != 0) return column->type;
    return marks_of(table.algorithm->inputs) ? HEPCL_I64 : column->type;
}

static bool holds_sample(known_table table, const hepcl_column_spec *column,
                         const field_sample *sample)
{
    const hepcl_type type = type_in_files(table, column);
    return is_real(type) || count_of_list(table.spec, column) ||
           (!sample->has_fraction && sample->largest <= largest_of(type) + sample->has_negative &&
            (!sample->has_negative || is_signed_whole(type)));
}

/* Whether every column of the file could come from this output. */
static bool is_part_of_output(const sampled_file *file, known_table table)
{
    for (size_t i = 0; i < file->count; i++) {
        const char *name = file->names[i];
        if (!name || !*name || is_bookkeeping_column(name) || !strcmp(name, "conditions")) continue;
        const hepcl_column_spec *column = column_of_value(table.spec, name);
        if (!column || !holds_sample(table, column, &file->samples[i]) ||
            (column->type == HEPCL_F32 && file->samples[i].needs_double &&
             !count_of_list(table.spec, column)))
            return false;
    }
    return true;
}

/* An output that fits exactly goes first, since it may have the columns of some input in other
   types. The command can also write only some columns of an algorithm's first output. */
static hepcl_status recognise(sampled_file *file, hepcl_error *err)
{
    size_t exact_count = 0;
    known_table table;
    for (size_t i = 0; (table = known_table_at(i)).spec; i++) {
        /* An input that a key turns on has too few columns to tell a file by. */
        if (table.is_input &&
            key_of_input(table.algorithm, (size_t)(table.spec - table.algorithm->inputs)))
            continue;
        const bool is_part = !table.is_input && is_part_of_output(file, table);
        const bool is_covered = names_cover(table.spec, file->names, file->count);
        if (!is_covered && !(is_part && table.spec == table.algorithm->outputs)) continue;
        HEPCL_TRY(ARRAY_RESERVE(file->tables, file->table_capacity, file->table_count + 1, err));
        const size_t place = is_covered && is_part ? exact_count++ : file->table_count;
        memmove(file->tables + place + 1, file->tables + place,
                (file->table_count++ - place) * sizeof table);
        file->tables[place] = table;
        file->marks_rows |= table.is_input && marks_of(table.spec);
    }
    file->marks_rows &= !exact_count;
    return HEPCL_OK;
}

/* For a column that no recognised table has. The sign of its whole numbers may still change; see
   csv_columns.h. */
static hepcl_column_spec column_by_sample(const char *name, const field_sample *sample)
{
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

/* Null if no recognised table has the field, or its values do not fit there. In a table that marks
   rows, an impossible value is marked, and so always fits. */
static const hepcl_column_spec *find_declared(const sampled_file *file, size_t field,
                                              known_table *table)
{
    for (size_t i = 0; i < file->table_count; i++) {
        *table = file->tables[i];
        const hepcl_column_spec *column = column_of_value(table->spec, file->names[field]);
        /* The user's own times stay in double precision, since they may have a large offset. */
        if (column && table->is_input && column->unit && !strncmp(column->unit, "ns", 2)) continue;
        /* The ids of hits are the user's too, and may need 64 bits. */
        if (column && !strcmp(column->name, "hit_id")) continue;
        if (column && (file->marks_rows || holds_sample(*table, column, &file->samples[field])))
            return column;
    }
    return NULL;
}

static hepcl_status add_column(const sampled_file *file, hepcl_column_spec column, hepcl_error *err)
{
    return all_columns_add(&file->reader->all, file->reader->fields.path, column, err);
}

/* A file with only some columns could be the output of several algorithms, so the widest of their
   lists counts. Without any, the width is left to the matcher. */
static hepcl_status add_list(const sampled_file *file, const char *name, hepcl_type type,
                             hepcl_error *err)
{
    size_t width = 0;
    for (size_t i = 0; i < file->table_count; i++) {
        const hepcl_column_spec *list = declared_column(file->tables[i].spec, name);
        if (!list || !count_of_list(file->tables[i].spec, list)) continue;
        if (list->width > width) width = list->width;
        if (!file->tables[i].is_input &&
            names_cover(file->tables[i].spec, file->names, file->count)) {
            width = list->width;
            break;
        }
    }
    HEPCL_TRY(
        add_column(file, (hepcl_column_spec){.name = name, .type = type, .width = width}, err));
    value_name count;
    snprintf(count.text, sizeof count.text, "%s_count", name);
    return add_column(file, (hepcl_column_spec){.name = count.text, .type = HEPCL_U8}, err);
}

static hepcl_status add_declared(const sampled_file *file, size_t field, known_table table,
                                 const hepcl_column_spec *declared, hepcl_error *err)
{
    const hepcl_type type = type_in_files(table, declared);
    if (count_of_list(table.spec, declared)) return add_list(file, declared->name, type, err);
    const bool is_numbered = has_numbered_values(table.spec, declared);
    size_t best_spelling = field;
    if (!is_numbered &&
        field_set_find(&file->reader->fields, declared->name, &best_spelling, NULL) != HEPCL_OK)
        best_spelling = field;
    /* An output's numbered values stay separate columns, as long as a table has room for them. A
       dialect's column keeps its name, and so does a second spelling beside the first. */
    const bool stays_separate = !table.is_input && file->count <= MOST_MATCHED_COLUMNS;
    if (is_numbered ? stays_separate : best_spelling != field)
        return add_column(file, (hepcl_column_spec){.name = file->names[field], .type = type}, err);
    return add_column(
        file,
        (hepcl_column_spec){.name = declared->name,
                            .type = type,
                            .width = is_numbered && !table.is_input ? 0 : declared->width,
                            .numbered = is_numbered},
        err);
}

static hepcl_status add_field(const sampled_file *file, size_t field, hepcl_error *err)
{
    const char *name = file->names[field];
    const field_sample *sample = &file->samples[field];
    known_table table;
    const hepcl_column_spec *declared = find_declared(file, field, &table);
    if (declared) return add_declared(file, field, table, declared, err);
    if (!strcasecmp(name, ACTS_HIT_LIST) || (!strcasecmp(name, "hits") && sample->has_list))
        return add_list(file, "hits", HEPCL_U64, err);
    if (*name && !sample->begins_with_text)
        return add_column(file, column_by_sample(name, sample), err);
    if (sample->has_value) all_columns_leave_out(&file->reader->all, name);
    return HEPCL_OK;
}

static hepcl_status add_fields(sampled_file *file, hepcl_error *err)
{
    const csv_input *input = file->reader->state;
    for (size_t i = 0; i < file->count; i++)
        if (!reader_takes_for_event(file->reader, i))
            file->names[i] = file->reader->fields.names[i];
    if (input->has_row) HEPCL_TRY(csv_sample(&input->csv, file->samples, err));
    HEPCL_TRY(recognise(file, err));
    for (size_t i = 0; i < file->count; i++)
        if (file->names[i]) HEPCL_TRY(add_field(file, i, err));
    const hepcl_column_spec marks = {
        .name = "malformed", .type = HEPCL_U8, .presence = HEPCL_OPTIONAL};
    return file->marks_rows ? add_column(file, marks, err) : HEPCL_OK;
}

hepcl_status csv_list_columns(hepcl_reader *reader, hepcl_error *err)
{
    const size_t count = reader->fields.count;
    sampled_file file = {.reader = reader,
                         .names = (const char **)calloc(count + 1, sizeof *file.names),
                         .samples = calloc(count + 1, sizeof *file.samples),
                         .count = count};
    const hepcl_status status =
        file.names && file.samples ? add_fields(&file, err) : FAIL_HOST_MEMORY(err);
    free((void *)file.names);
    free(file.samples);
    free(file.tables);
    return status;
}
