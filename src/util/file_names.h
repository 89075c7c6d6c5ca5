#ifndef HEPCL_UTIL_FILE_NAMES_H
#define HEPCL_UTIL_FILE_NAMES_H

#include <stdbool.h>
#include <string.h>

static inline bool ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && !strcasecmp(text + length - tail, ending);
}

static inline bool names_hdf5(const char *path)
{
    return ends_with(path, ".h5") || ends_with(path, ".hdf5");
}

#endif
