/* What the declaration of a column or a record implies. */
#ifndef HEPCL_BASE_COLUMN_SPECS_H
#define HEPCL_BASE_COLUMN_SPECS_H

#include <hepcl/algorithm.h>

#include <stdio.h>
#include <string.h>

/* Returns the number of values that a row must have, or 0 if any number will do. */
static inline size_t declared_width(const hepcl_column_spec *column)
{
    return column->width ? column->width : !column->numbered;
}

/* Whether `name` is the column that counts the values of the list column `list`: NAME_count for
   NAME. */
static inline bool is_count_of(const char *name, const char *list)
{
    const size_t length = strlen(list);
    return !strncmp(name, list, length) && !strcmp(name + length, "_count");
}

/* Whether the record's columns are keys of the settings. Such a record declares no columns. */
static inline bool record_has_keys(const hepcl_record_spec *record)
{
    return record->role == HEPCL_RECORD_SUGGESTED_KEYS ||
           record->role == HEPCL_RECORD_MEASURED_KEYS || record->role == HEPCL_RECORD_STARTING_KEYS;
}

typedef struct value_name {
    char text[96];
} value_name;

/* Returns the name that a written file gives one value of a wide column, such as adc3. */
static inline value_name numbered_name(const char *column, size_t index)
{
    value_name name;
    snprintf(name.text, sizeof name.text, "%s%zu", column, index);
    return name;
}

/* Returns the name that tables of conditions and messages give one value of a column. There,
   sixteen values are a square matrix, from name00 to name33. */
static inline value_name name_of_value(const hepcl_column_spec *column, size_t index)
{
    value_name name;
    if (!column->numbered) snprintf(name.text, sizeof name.text, "%s", column->name);
    else if (column->width != 16) name = numbered_name(column->name, index);
    else snprintf(name.text, sizeof name.text, "%s%zu%zu", column->name, index / 4, index % 4);
    return name;
}

#endif
