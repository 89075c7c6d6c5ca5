/* Small helpers for names: lists of words that end with null, endings, and excerpts. */
#ifndef HEPCL_BASE_WORDS_H
#define HEPCL_BASE_WORDS_H

#include "base/file_names.h"

#include <stdint.h>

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

/* The ending of a noun. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

typedef struct excerpt {
    char text[64];
} excerpt;

/* The start of a text from a file, with its control characters replaced, for a message. */
static inline excerpt excerpt_from(const char *text, size_t length)
{
    excerpt start = {""};
    const size_t room = sizeof start.text - sizeof "...";
    for (size_t i = 0; i < length && i < room; i++)
        start.text[i] = (char)((unsigned char)text[i] < ' ' ? '?' : text[i]);
    if (length > room) memcpy(start.text + room, "...", sizeof "...");
    return start;
}

#endif
