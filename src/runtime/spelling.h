#ifndef HEPCL_RUNTIME_SPELLING_H
#define HEPCL_RUNTIME_SPELLING_H

#include <stddef.h>

/* The edits that turn the first 63 letters of one name into the other's, ignoring case. */
size_t spelling_distance(const char *a, const char *b);

#endif
