/* Packs the columns of a table on the host into a new block, and converts their types. */
#include "runtime/data/table_copy.h"

#include "base/checks.h"
#include "base/strided.h"
#include "base/types.h"
#include "runtime/data/table.h"
#include "runtime/device/context.h"

#include <hepcl/processor.h>

#include <string.h>

enum { STRUCTS_AT_A_TIME = 8192 };

typedef union any_value {
    float f32;
    double f64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    int32_t i32;
    int64_t i64;
} any_value;

/* Returns false if the type is an integer that cannot hold the number exactly. */
static bool store(char *to, hepcl_type type, long double number)
{
#define STORE_INTEGER(member, kind, least, most)         \
    if (!(number >= (least) && number <= (most))) break; \
    value.member = (kind)number;                         \
    fits = value.member == number;                       \
    break
    any_value value = {.u64 = 0};
    bool fits = is_real(type);
    switch (type) {
    case HEPCL_F32: value.f32 = (float)number; break;
    case HEPCL_F64: value.f64 = (double)number; break;
    case HEPCL_U8: STORE_INTEGER(u8, uint8_t, 0, UINT8_MAX);
    case HEPCL_U16: STORE_INTEGER(u16, uint16_t, 0, UINT16_MAX);
    case HEPCL_U32: STORE_INTEGER(u32, uint32_t, 0, UINT32_MAX);
    case HEPCL_U64: STORE_INTEGER(u64, uint64_t, 0, UINT64_MAX);
    case HEPCL_I32: STORE_INTEGER(i32, int32_t, INT32_MIN, INT32_MAX);
    case HEPCL_I64: STORE_INTEGER(i64, int64_t, INT64_MIN, INT64_MAX);
    }
    memcpy(to, &value, hepcl_type_size(type));
    return fits;
#undef STORE_INTEGER
}

static hepcl_status convert(const hepcl_column *to, const hepcl_column *from, size_t rows,
                            hepcl_error *err)
{
    const size_t to_size = hepcl_type_size(to->type);
    char *target = (char *)to->data;
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < to->width; i++, target += to_size) {
            const long double number = column_value(from, row, i);
            if (!store(target, to->type, number))
                return HEPCL_FAIL(err, HEPCL_E_INPUT,
                                  "column %s, row %zu: %.20Lg does not fit an integer of %zu bits",
                                  to->name, row, number, 8 * to_size);
        }
    return HEPCL_OK;
}

/* Some values of a column, and their place in the block, where they follow each other. */
typedef struct stretch {
    char *to;
    const char *from;
    size_t stride, count;
} stretch;

/* The following functions are inlined with constant sizes, and with a constant stride for values
   that follow each other. The compiler then makes a loop of vectors for each case. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED void round_doubles(stretch values, size_t stride)
{
    for (size_t i = 0; i < values.count; i++) {
        double value;
        memcpy(&value, values.from + i * stride, sizeof value);
        ((float *)values.to)[i] = (float)value;
    }
}

/* Stores the low bytes of each whole number, and returns all the bits that any of them has. */
SPECIALISED uint64_t store_low_bytes(stretch values, size_t stride, size_t from_size,
                                     size_t to_size)
{
    uint64_t all_bits = 0;
    for (size_t i = 0; i < values.count; i++) {
        any_value value;
        memcpy(&value, values.from + i * stride, from_size);
        const uint64_t bits = from_size == 1   ? value.u8
                              : from_size == 2 ? value.u16
                              : from_size == 4 ? value.u32
                                               : value.u64;
        all_bits |= bits;
        if (to_size == 1) ((uint8_t *)values.to)[i] = (uint8_t)bits;
        else if (to_size == 2) ((uint16_t *)values.to)[i] = (uint16_t)bits;
        else ((uint32_t *)values.to)[i] = (uint32_t)bits;
    }
    return all_bits;
}

SPECIALISED uint64_t resize_spaced(stretch values, size_t stride, size_t from_size, size_t to_size)
{
    return to_size == 1   ? store_low_bytes(values, stride, from_size, 1)
           : to_size == 2 ? store_low_bytes(values, stride, from_size, 2)
                          : store_low_bytes(values, stride, from_size, 4);
}

SPECIALISED uint64_t resize_from(stretch values, size_t from_size, size_t to_size)
{
    return values.stride == from_size ? resize_spaced(values, from_size, from_size, to_size)
                                      : resize_spaced(values, values.stride, from_size, to_size);
}

/* The quick ways from doubles to floats, and from whole numbers to unsigned ones of up to 32 bits,
   which is what ids and codes need. Returns false for other types, or if a value does not fit. */
static bool convert_quickly(stretch values, hepcl_type from, hepcl_type to)
{
    const size_t from_size = hepcl_type_size(from), to_size = hepcl_type_size(to);
    if (from == HEPCL_F64 && to == HEPCL_F32) {
        if (values.stride == sizeof(double)) round_doubles(values, sizeof(double));
        else round_doubles(values, values.stride);
        return true;
    }
    if (is_real(from) || is_real(to) || is_signed_whole(to) || to_size > 4) return false;
    const uint64_t all_bits = from_size == 1   ? resize_from(values, 1, to_size)
                              : from_size == 2 ? resize_from(values, 2, to_size)
                              : from_size == 4 ? resize_from(values, 4, to_size)
                                               : resize_from(values, 8, to_size);
    const bool has_negative = is_signed_whole(from) && all_bits >> (8 * from_size - 1);
    return !has_negative && !(all_bits >> 8 * to_size);
}

/* Returns false if the column needs convert, which also names a value that does not fit. */
static bool copy_quickly(const hepcl_column *to, const hepcl_column *from, size_t first,
                         size_t rows)
{
    stretch values = {(char *)to->data + first * to->stride,
                      (const char *)from->data + first * from->stride, from->stride, rows};
    if (to->type == from->type) {
        pack_rows(values.to, values.from, from->stride, to->stride, rows);
        return true;
    }
    if (to->width == 1) return convert_quickly(values, from->type, to->type);
    /* Wide rows are one stretch if they follow each other, and else one each. */
    const size_t joined = from->stride == column_row_bytes(from) ? rows : 1;
    values.stride = hepcl_type_size(from->type);
    values.count = joined * to->width;
    for (size_t row = 0; row < rows; row += joined) {
        if (!convert_quickly(values, from->type, to->type)) return false;
        values.to += to->stride;
        values.from += from->stride;
    }
    return true;
}

static void zero_padding(const void *start, size_t bytes)
{
    memset((char *)start + bytes, 0, (HEPCL_ALIGNMENT - bytes % HEPCL_ALIGNMENT) % HEPCL_ALIGNMENT);
}

/* The members of an array of structs are copied as many rows at a time as a core's cache holds, so
   that they come from memory once, and not once for each column. */
static size_t rows_at_a_time(const hepcl_column *const *given, size_t count, size_t rows)
{
    for (size_t i = 0; i < count; i++)
        if (given[i]->stride > column_row_bytes(given[i])) return STRUCTS_AT_A_TIME;
    return rows;
}

static hepcl_status fill(hepcl_table *table, const hepcl_table *source, hepcl_error *err)
{
    const size_t offset_bytes = (source->events + 1) * sizeof(uint32_t);
    memcpy(table->offsets, source->offsets, offset_bytes);
    zero_padding(table->offsets, offset_bytes);
    const size_t rows = table->rows, count = table->column_count;
    const hepcl_column *given[HEPCL_MAX_COLUMNS];
    bool is_slow[HEPCL_MAX_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) given[i] = hepcl_table_find(source, table->columns[i].name);
    const size_t step = rows_at_a_time(given, count, rows);
    for (size_t first = 0; first < rows; first += step)
        for (size_t i = 0; i < count; i++)
            is_slow[i] = is_slow[i] || !copy_quickly(&table->columns[i], given[i], first,
                                                     rows - first < step ? rows - first : step);
    for (size_t i = 0; i < count; i++) {
        const hepcl_column *column = &table->columns[i];
        if (is_slow[i]) HEPCL_TRY(convert(column, given[i], rows, err));
        zero_padding(column->data, rows * column->stride);
    }
    return HEPCL_OK;
}

hepcl_status table_copy(hepcl_context *context, const hepcl_table *source,
                        const hepcl_column *columns, size_t column_count, hepcl_table **out,
                        hepcl_error *err)
{
    if (table_is_on_device(source))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "a table on a device serves only the jobs of its own context");
    hepcl_table *table = NULL;
    HEPCL_TRY(table_new(columns, column_count, source->rows, &table, err));
    hepcl_status status = table_attach(table, context, source->events, NULL, err);
    if (status == HEPCL_OK) status = fill(table, source, err);
    if (status == HEPCL_OK) *out = table;
    else hepcl_table_release(table);
    return status;
}

size_t table_columns_in_use(const hepcl_table *table, const hepcl_table_spec *spec,
                            hepcl_column columns[HEPCL_MAX_COLUMNS])
{
    size_t count = 0;
    for (size_t i = 0; i < spec->column_count && count < HEPCL_MAX_COLUMNS; i++) {
        const hepcl_column_spec *declared = &spec->columns[i];
        const hepcl_column *given = hepcl_table_find(table, declared->name);
        if (given && declared->presence != HEPCL_UNUSED)
            columns[count++] = (hepcl_column){
                .name = declared->name, .type = declared->type, .width = given->width};
    }
    return count;
}

hepcl_status hepcl_table_copy(hepcl_context *context, const hepcl_table *table,
                              const hepcl_table_spec *spec, hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(table);
    REQUIRE(spec);
    if (context) HEPCL_TRY(context_check(context, err));
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    return table_copy(context, table, columns, table_columns_in_use(table, spec, columns), out,
                      err);
}
