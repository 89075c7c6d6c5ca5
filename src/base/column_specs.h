/* What the declaration of a column or a record implies. */
#ifndef HEPCL_UTIL_COLUMN_SPECS_H
#define HEPCL_UTIL_COLUMN_SPECS_H

#include <hepcl/algorithm.h>

#include <stdio.h>
#include <string.h>

/* 0 if any will do. */
static inline size_t declared_width(const hepcl_column_spec *column)
{
    return column->width ? column->width : !column->numbered;
}

/* A list is a wide column NAME with a column NAME_count. */
static inline bool is_count_of(const char *name, const char *list)
{
    const size_t length = strlen(list);
    return !strncmp(name, list, length) && !strcmp(name + length, "_count");
}

/* Its columns are then keys of the settings, and are not declared. */
static inline bool record_has_keys(const hepcl_record_spec *record)
{
    return record->role == HEPCL_RECORD_SUGGESTED_KEYS ||
           record->role == HEPCL_RECORD_MEASURED_KEYS;
}

typedef struct value_name {
    char text[96];
} value_name;

/* As the writer names a value of a wide column. */
static inline value_name numbered_name(const char *column, size_t index)
{
    value_name name;
    snprintf(name.text, sizeof name.text, "%s%zu", column, index);
    return name;
}

/* As tables of conditions and messages give it. There, sixteen values are a square, from name00 to
   name33. */
static inline value_name name_of_value(const hepcl_column_spec *column, size_t index)
{
    value_name name;
    if (!column->numbered) snprintf(name.text, sizeof name.text, "%s", column->name);
    else if (column->width != 16) name = numbered_name(column->name, index);
    else snprintf(name.text, sizeof name.text, "%s%zu%zu", column->name, index / 4, index % 4);
    return name;
}

#endif
