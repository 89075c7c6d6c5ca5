/* Packs the rows of a column that lie apart, as in an array of structs. */
#ifndef HEPCL_BASE_STRIDED_H
#define HEPCL_BASE_STRIDED_H

#include <stdint.h>
#include <string.h>

/* Copies each row as its first and its last `part` bytes, which may overlap. A constant `part`
   makes each of these copies one instruction. */
static inline void copy_each_row(char *to, const char *from, size_t stride, size_t bytes,
                                 size_t part, size_t rows)
{
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++, to += bytes, from += stride) {
        memcpy(to, from, part);
        if (bytes != part) memcpy(to + bytes - part, from + bytes - part, part);
    }
}

static inline uint32_t word_at(const char *place)
{
    uint32_t word;
    memcpy(&word, place, sizeof word);
    return word;
}

/* Most columns have four bytes in a row. Four rows then share one store. */
static inline void pack_words(char *to, const char *from, size_t stride, size_t rows)
{
    typedef uint32_t four_words __attribute__((vector_size(16)));
    for (; rows >= 4; rows -= 4, to += sizeof(four_words), from += 4 * stride) {
        const four_words words = {word_at(from), word_at(from + stride), word_at(from + 2 * stride),
                                  word_at(from + 3 * stride)};
        memcpy(to, &words, sizeof words);
    }
    copy_each_row(to, from, stride, 4, 4, rows);
}

/* Puts rows of `bytes` that lie `stride` apart next to each other. */
static inline void pack_rows(char *to, const char *from, size_t stride, size_t bytes, size_t rows)
{
    if (stride == bytes) memcpy(to, from, rows * bytes);
    else if (bytes == 1) copy_each_row(to, from, stride, 1, 1, rows);
    else if (bytes == 2) copy_each_row(to, from, stride, 2, 2, rows);
    else if (bytes == 4) pack_words(to, from, stride, rows);
    else if (bytes == 8) copy_each_row(to, from, stride, 8, 8, rows);
    else if (bytes > 8 && bytes <= 16) copy_each_row(to, from, stride, bytes, 8, rows);
    else if (bytes > 16 && bytes <= 32) copy_each_row(to, from, stride, bytes, 16, rows);
    else copy_each_row(to, from, stride, bytes, bytes, rows);
}

#endif
