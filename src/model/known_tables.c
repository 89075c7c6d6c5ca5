/* Compares a list of names with the tables that the catalog's algorithms declare. */
#include "model/known_tables.h"

#include "base/declarations.h"
#include "model/event_columns.h"
#include "model/shard.h"
#include "model/table_match.h"

#include <hepcl/catalog.h>

known_table known_table_at(size_t index)
{
    const hepcl_algorithm *algorithm = NULL;
    for (size_t i = 0; (algorithm = hepcl_catalog_at(i)); i++) {
        if (index < algorithm->input_count)
            return (known_table){&algorithm->inputs[index], algorithm, true};
        index -= algorithm->input_count;
        if (index < algorithm->output_count)
            return (known_table){&algorithm->outputs[index], algorithm, false};
        index -= algorithm->output_count;
    }
    return (known_table){0};
}

const hepcl_column_spec *column_of_value(const hepcl_table_spec *table, const char *name)
{
    const hepcl_column_spec *const end = table->columns + table->column_count;
    const size_t length = strlen(name);
    for (const hepcl_column_spec *column = table->columns; column < end; column++)
        if (is_spelling_of(name, length, column->name)) return column;
    size_t stem = length;
    while (stem && strchr("0123456789]", name[stem - 1])) stem--;
    for (const hepcl_column_spec *column = table->columns; stem < length && column < end; column++)
        if (is_spelling_of(name, stem, column->name) && has_numbered_values(table, column))
            return column;
    const char *ours = our_name_for(name);
    return ours ? declared_column(table, ours) : NULL;
}

bool names_cover(const hepcl_table_spec *table, const char *const *names, size_t count)
{
    bool is_named[HEPCL_MAX_SPEC_COLUMNS] = {0}, names_any = false;
    for (size_t i = 0; i < count; i++) {
        const hepcl_column_spec *column = names[i] ? column_of_value(table, names[i]) : NULL;
        if (column) names_any = is_named[column - table->columns] = true;
    }
    /* In CSV, a list's count has no field. */
    for (size_t i = 0; names_any && i < table->column_count; i++)
        if (table->columns[i].presence == HEPCL_REQUIRED && !is_named[i] &&
            !is_count_of_list(table, &table->columns[i]))
            return false;
    return names_any;
}

bool names_cover_a_result(const char *const *names, size_t count)
{
    known_table table;
    for (size_t i = 0; (table = known_table_at(i)).spec; i++)
        if (!table.is_input && names_cover(table.spec, names, count)) return true;
    return false;
}

static size_t count_names_in(const hepcl_table_spec *table, const char *const *names, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) found += names[i] && column_of_value(table, names[i]);
    return found;
}

size_t width_of_list(const char *const *names, size_t count, const char *list)
{
    enum { MOST_HITS_OF_A_SEED = 17 };
    size_t covered_width = 0, likest_width = 0, most_shared = 0;
    known_table table;
    for (size_t i = 0; (table = known_table_at(i)).spec; i++) {
        const hepcl_column_spec *column = table.is_input ? NULL : declared_column(table.spec, list);
        if (!column || !count_of_list(table.spec, column)) continue;
        if (column->width > covered_width && names_cover(table.spec, names, count))
            covered_width = column->width;
        const size_t shared = count_names_in(table.spec, names, count);
        if (shared > most_shared || (shared == most_shared && column->width > likest_width))
            most_shared = shared, likest_width = column->width;
    }
    if (covered_width) return covered_width;
    return likest_width > MOST_HITS_OF_A_SEED ? likest_width : MOST_HITS_OF_A_SEED;
}

bool is_bookkeeping_column(const char *name)
{
    return !strcmp(name, SERIES_COLUMN) || shard_of_column(name).count || is_job_column(name);
}
