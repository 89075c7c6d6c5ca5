/* A list is a wide column NAME with a column NAME_count. */
#ifndef HEPCL_RUNTIME_LISTS_H
#define HEPCL_RUNTIME_LISTS_H

#include <stdbool.h>
#include <string.h>

static inline bool is_count_of(const char *name, const char *list)
{
    const size_t length = strlen(list);
    return !strncmp(name, list, length) && !strcmp(name + length, "_count");
}

#endif
