/* Packs the rows of a column that lie apart, as in an array of structs. */
#ifndef HEPCL_BASE_STRIDED_H
#define HEPCL_BASE_STRIDED_H

#include <string.h>

static inline void copy_each_row(char *to, const char *from, size_t stride, size_t bytes,
                                 size_t rows)
{
    for (size_t row = 0; row < rows; row++) memcpy(to + row * bytes, from + row * stride, bytes);
}

/* Puts rows of `bytes` that lie `stride` apart next to each other. */
static inline void pack_rows(char *to, const char *from, size_t stride, size_t bytes, size_t rows)
{
    if (stride == bytes) memcpy(to, from, rows * bytes);
    /* A constant size makes each copy one instruction. */
    else if (bytes == 1) copy_each_row(to, from, stride, 1, rows);
    else if (bytes == 2) copy_each_row(to, from, stride, 2, rows);
    else if (bytes == 4) copy_each_row(to, from, stride, 4, rows);
    else if (bytes == 8) copy_each_row(to, from, stride, 8, rows);
    else copy_each_row(to, from, stride, bytes, rows);
}

#endif
