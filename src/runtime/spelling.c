#include "runtime/spelling.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST = 63 };

size_t spelling_distance(const char *a, const char *b)
{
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
