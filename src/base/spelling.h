/* Tells a mistyped name from a different one. */
#ifndef HEPCL_BASE_SPELLING_H
#define HEPCL_BASE_SPELLING_H

#include <ctype.h>
#include <string.h>

/* Counts the insertions, deletions and replacements that turn one name into the other (their
   Levenshtein distance). It ignores case, and all but the first 63 letters. */
static inline size_t spelling_distance(const char *a, const char *b)
{
    enum { LONGEST = 63 };
    const size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST);
    size_t edits[LONGEST + 1];
    for (size_t j = 0; j <= LONGEST; j++) edits[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = edits[0]++;
        for (size_t j = 0; j < b_length; j++) {
            const size_t replaced =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = edits[j + 1];
            const size_t shifted = 1 + (edits[j] < diagonal ? edits[j] : diagonal);
            edits[j + 1] = replaced < shifted ? replaced : shifted;
        }
    }
    return edits[b_length];
}

/* Returns the most edits by which a name still counts as a misspelling of another. */
static inline size_t most_slips_in(const char *name)
{
    return strlen(name) < 5 ? 1 : 2;
}

#endif
