#include "model/known_tables.h"

#include "base/column_specs.h"
#include "model/column_names.h"
#include "model/event_columns.h"
#include "model/shard.h"

#include <hepcl/hepcl.h>

const hepcl_table_spec *known_table_at(size_t index, bool *is_input)
{
    const hepcl_algorithm *const algorithms[] = {hepcl_triplet(), hepcl_gbts(), hepcl_mahi()};
    if (index / 2 >= HEPCL_LENGTH(algorithms)) return NULL;
    *is_input = index % 2 == 0;
    return *is_input ? algorithms[index / 2]->inputs : algorithms[index / 2]->outputs;
}

const hepcl_column_spec *column_of_value(const hepcl_table_spec *table, const char *name)
{
    name = plain_name_of(name);
    size_t stem = strlen(name);
    while (stem && strchr("0123456789]", name[stem - 1])) stem--;
    for (const hepcl_column_spec *column = table->columns;
         column < table->columns + table->column_count; column++)
        if (is_spelling_of(name, column->numbered ? stem : strlen(name), column->name))
            return column;
    return NULL;
}

bool names_cover(const hepcl_table_spec *table, const char *const *names, size_t count)
{
    bool is_named[HEPCL_MAX_SPEC_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
        const hepcl_column_spec *column = names[i] ? column_of_value(table, names[i]) : NULL;
        if (column) is_named[column - table->columns] = true;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        /* In CSV, a list's count has no field. */
        const bool is_count = i && is_count_of(table->columns[i].name, table->columns[i - 1].name);
        if (table->columns[i].presence == HEPCL_REQUIRED && !is_named[i] && !is_count) return false;
    }
    return true;
}

bool names_cover_a_result(const char *const *names, size_t count)
{
    const hepcl_table_spec *table = NULL;
    bool is_input = false;
    for (size_t i = 0; (table = known_table_at(i, &is_input)); i++)
        if (!is_input && names_cover(table, names, count)) return true;
    return false;
}

bool is_bookkeeping_column(const char *name)
{
    return !strcmp(name, SERIES_COLUMN) || shard_of_column(name).count || is_job_column(name);
}
