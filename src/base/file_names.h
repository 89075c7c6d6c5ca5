/* Questions about a file's name. */
#ifndef HEPCL_BASE_FILE_NAMES_H
#define HEPCL_BASE_FILE_NAMES_H

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

static inline bool ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && !strcasecmp(text + length - tail, ending);
}

/* As an input's name, "-" is standard input. */
static inline bool is_regular_input(const char *path, struct stat *about)
{
    return strcmp(path, "-") != 0 && !stat(path, about) && S_ISREG(about->st_mode);
}

#endif
