/* Classifies the types of columns, and reads a value of any of them. */
#ifndef HEPCL_BASE_TYPES_H
#define HEPCL_BASE_TYPES_H

#include <hepcl/table.h>

#include <stdbool.h>
#include <string.h>

static inline const char *type_name(hepcl_type type)
{
    static const char *const names[] = {
        [HEPCL_F32] = "HEPCL_F32", [HEPCL_F64] = "HEPCL_F64", [HEPCL_U8] = "HEPCL_U8",
        [HEPCL_U16] = "HEPCL_U16", [HEPCL_U32] = "HEPCL_U32", [HEPCL_U64] = "HEPCL_U64",
        [HEPCL_I32] = "HEPCL_I32", [HEPCL_I64] = "HEPCL_I64"};
    return hepcl_type_size(type) ? names[type] : "of no known type";
}

static inline bool is_real(hepcl_type type)
{
    return type == HEPCL_F32 || type == HEPCL_F64;
}

static inline bool is_signed_whole(hepcl_type type)
{
    return type == HEPCL_I32 || type == HEPCL_I64;
}

static inline bool is_64_bit_whole(hepcl_type type)
{
    return type == HEPCL_U64 || type == HEPCL_I64;
}

/* The comparison with which qsort puts doubles in rising order. */
static inline int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Reads value `index` of a row. On x86-64 and Arm, a long double holds every value of every type
   exactly. */
static inline long double column_value(const hepcl_column *column, size_t row, size_t index)
{
    union {
        float f32;
        double f64;
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        int32_t i32;
        uint64_t u64;
        int64_t i64;
    } value;
    const size_t bytes = hepcl_type_size(column->type);
    /* A caller's array of structs need not be aligned. */
    memcpy(&value, (const char *)column->data + row * column->stride + index * bytes, bytes);
    switch (column->type) {
    case HEPCL_F32: return value.f32;
    case HEPCL_F64: return value.f64;
    case HEPCL_U8: return value.u8;
    case HEPCL_U16: return value.u16;
    case HEPCL_U32: return value.u32;
    case HEPCL_I32: return value.i32;
    case HEPCL_U64: return value.u64;
    default: return value.i64;
    }
}

/* Whether any value in a column of 64-bit whole numbers has its top bit set, and so is negative or
   at least 2^63. If none has, the signed and the unsigned type hold the same numbers. */
static inline bool any_has_top_bit(const hepcl_column *column, size_t rows)
{
    /* Rows that follow each other count as one long row, which makes a loop of vectors. */
    const size_t joined = rows && column->stride == column->width * sizeof(uint64_t) ? rows : 1;
    uint64_t any = 0;
    for (size_t row = 0; row < rows; row += joined)
        for (size_t i = 0; i < joined * column->width; i++) {
            uint64_t bits = 0;
            memcpy(&bits, (const char *)column->data + row * column->stride + i * sizeof bits,
                   sizeof bits);
            any |= bits;
        }
    return any >> 63;
}

#endif
