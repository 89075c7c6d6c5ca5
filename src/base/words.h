/* Looks a name up in a short list of words, which ends with null. */
#ifndef HEPCL_UTIL_WORDS_H
#define HEPCL_UTIL_WORDS_H

#include "base/file_names.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool is_among(const char *text, const char *const *words)
{
    while (*words && strcmp(text, *words) != 0) words++;
    return *words;
}

/* Returns whether the text had the ending, in any case. */
static inline bool cut_ending(char *text, const char *ending)
{
    const bool found = ends_with(text, ending);
    if (found) text[strlen(text) - strlen(ending)] = '\0';
    return found;
}

/* Cuts only the first of the endings that fits. */
static inline bool cut_any_ending(char *text, const char *const *endings)
{
    while (*endings && !cut_ending(text, *endings)) endings++;
    return *endings;
}

#endif
