/* Gathers the columns that a format finds in its file. */
#include "io/all_columns.h"

#include "base/words.h"

hepcl_status all_columns_add(all_columns *all, const char *path, hepcl_column_spec column,
                             hepcl_error *err)
{
    if (!strcmp(column.name, "row_name") || !strcmp(column.name, "row_line"))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "%s: the name %s is reserved; rename that column",
                          path, column.name);
    const size_t count = all->spec.column_count;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(all->columns[i].name, column.name)) return HEPCL_OK;
    if (count == MOST_MATCHED_COLUMNS || strlen(column.name) >= sizeof all->names->text - 4)
        return HEPCL_FAIL(
            err, HEPCL_E_LIMIT,
            "%s: column %s is past the limit of %d columns, or its name past that of %zu bytes",
            path, column.name, MOST_MATCHED_COLUMNS, sizeof all->names->text - 5);
    memcpy(all->names[count].text, column.name, strlen(column.name) + 1);
    all->columns[count] = column;
    all->columns[count].name = all->names[count].text;
    all->spec = (hepcl_table_spec){"columns", all->columns, count + 1};
    return HEPCL_OK;
}

void all_columns_leave_out(all_columns *all, const char *name)
{
    const size_t used = strlen(all->left_out);
    snprintf(all->left_out + used, sizeof all->left_out - used, "%s'%s'", used ? ", " : "",
             excerpt_from(name, strlen(name)).text);
}
