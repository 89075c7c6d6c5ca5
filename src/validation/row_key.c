/* Finds the columns that identify a row, and reads them as one sequence of values. */
#include "validation/row_key.h"

#include "base/column_specs.h"
#include "base/declarations.h"
#include "base/types.h"

#include <hepcl/catalog.h>

result_kind result_kind_at(size_t index)
{
    const hepcl_algorithm *algorithm = NULL;
    for (size_t i = 0; (algorithm = hepcl_catalog_at(i)); i++) {
        if (index < algorithm->output_count)
            return (result_kind){algorithm, &algorithm->outputs[index]};
        index -= algorithm->output_count;
    }
    return (result_kind){0};
}

/* Null if the column is no list. */
static const char *count_name_of(const hepcl_table_spec *output, const char *column)
{
    for (size_t i = 0; i < output->column_count; i++)
        if (is_count_of(output->columns[i].name, column)) return output->columns[i].name;
    return NULL;
}

row_key row_key_of(result_kind kind, const hepcl_table *table)
{
    const hepcl_algorithm declaration = full_declaration(kind.algorithm);
    row_key key = {.is_complete = true, .names_rows = true};
    for (size_t i = 0; i < declaration.role_count && key.part_count < HEPCL_LENGTH(key.parts);
         i++) {
        const hepcl_column_role *role = &declaration.roles[i];
        if (!role->identifies_row || strcmp(role->output, kind.output->name) != 0) continue;
        const char *count = count_name_of(kind.output, role->column);
        const struct key_part part = {declared_column(kind.output, role->column),
                                      hepcl_table_find(table, role->column),
                                      count ? hepcl_table_find(table, count) : NULL};
        if (!part.declared) continue;
        key.is_complete &= part.values && (part.count || !count);
        key.names_rows &= part.declared->names_input_row;
        key.parts[key.part_count++] = part;
    }
    if (key.part_count) return key;
    key.names_rows = false;
    for (size_t i = 0; i < kind.output->column_count; i++) {
        const hepcl_column_spec *column = &kind.output->columns[i];
        key.is_complete &=
            column->presence != HEPCL_REQUIRED || hepcl_table_find(table, column->name);
    }
    return key;
}

static size_t part_length(const struct key_part *part, size_t row)
{
    return part->count ? (size_t)column_value(part->count, row, 0) : part->values->width;
}

size_t key_length(const row_key *key, size_t row)
{
    size_t length = 0;
    for (size_t i = 0; i < key->part_count; i++) length += part_length(&key->parts[i], row);
    return length;
}

long double key_value(const row_key *key, size_t row, size_t index)
{
    const struct key_part *part = key->parts;
    for (; part < key->parts + key->part_count - 1 && index >= part_length(part, row); part++)
        index -= part_length(part, row);
    return column_value(part->values, row, index);
}

bool is_part_of_key(const row_key *key, const hepcl_column *column)
{
    for (size_t i = 0; i < key->part_count; i++)
        if (column == key->parts[i].values || column == key->parts[i].count) return true;
    return false;
}
