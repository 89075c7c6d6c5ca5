/* The names that files and messages give to the values of a numbered column. */
#ifndef HEPCL_RUNTIME_NUMBERED_H
#define HEPCL_RUNTIME_NUMBERED_H

#include <hepcl/processor.h>

#include <stdio.h>

typedef struct value_name {
    char text[96];
} value_name;

/* Sixteen values are a square, from name00 to name33. */
static inline value_name name_of_value(const hepcl_column_spec *column, size_t index)
{
    value_name name;
    if (!column->numbered) snprintf(name.text, sizeof name.text, "%s", column->name);
    else if (column->width != 16)
        snprintf(name.text, sizeof name.text, "%s%zu", column->name, index);
    else snprintf(name.text, sizeof name.text, "%s%zu%zu", column->name, index / 4, index % 4);
    return name;
}

#endif
