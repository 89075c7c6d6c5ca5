/* Packs the columns of a table on the host into a new block, and converts their types. */
#include "runtime/data/table_copy.h"

#include "base/checks.h"
#include "base/strided.h"
#include "base/types.h"
#include "runtime/data/table.h"

#include <hepcl/processor.h>

#include <string.h>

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

/* The fast path from integers of 32 or 64 bits to narrower unsigned ones, which is what ids and
   codes usually need. Returns false for other types, or if a value does not fit; convert then takes
   over and names the value. */
static bool narrow(const hepcl_column *to, const hepcl_column *from, size_t rows)
{
    const size_t from_size = hepcl_type_size(from->type), to_size = hepcl_type_size(to->type);
    if (is_real(from->type) || to->type < HEPCL_U8 || to->type > HEPCL_U32 ||
        from_size <= to_size || from_size < 4)
        return false;
    uint64_t all_bits = 0;
    for (size_t row = 0, place = 0; row < rows; row++)
        for (size_t i = 0; i < to->width; i++, place++) {
            const char *source = (const char *)from->data + row * from->stride + i * from_size;
            any_value value;
            if (from_size == 4) memcpy(&value, source, 4);
            else memcpy(&value, source, 8);
            const uint64_t bits = from_size == 4 ? value.u32 : value.u64;
            all_bits |= bits;
            if (to_size == 1) ((uint8_t *)to->data)[place] = (uint8_t)bits;
            else if (to_size == 2) ((uint16_t *)to->data)[place] = (uint16_t)bits;
            else ((uint32_t *)to->data)[place] = (uint32_t)bits;
        }
    return !(all_bits >> 8 * to_size);
}

static hepcl_status copy_column(const hepcl_column *to, const hepcl_column *from, size_t rows,
                                hepcl_error *err)
{
    char *target = (char *)to->data;
    const char *source = from->data;
    const size_t stride = from->stride;
    if (to->type == from->type) {
        pack_rows(target, source, stride, to->stride, rows);
    } else if (from->type == HEPCL_F64 && to->type == HEPCL_F32 && to->width == 1) {
        for (size_t row = 0; row < rows; row++) {
            double value;
            memcpy(&value, source + row * stride, sizeof value);
            ((float *)target)[row] = (float)value;
        }
    } else if (!narrow(to, from, rows)) {
        return convert(to, from, rows, err);
    }
    return HEPCL_OK;
}

static void zero_padding(const void *start, size_t bytes)
{
    memset((char *)start + bytes, 0, (HEPCL_ALIGNMENT - bytes % HEPCL_ALIGNMENT) % HEPCL_ALIGNMENT);
}

static hepcl_status fill(hepcl_table *table, const hepcl_table *source, hepcl_error *err)
{
    const size_t offset_bytes = (source->events + 1) * sizeof(uint32_t);
    memcpy(table->offsets, source->offsets, offset_bytes);
    zero_padding(table->offsets, offset_bytes);
    for (size_t i = 0; table->rows && i < table->column_count; i++) {
        const hepcl_column *column = &table->columns[i];
        HEPCL_TRY(copy_column(column, hepcl_table_find(source, column->name), table->rows, err));
        zero_padding(column->data, table->rows * column->stride);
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

hepcl_status hepcl_table_copy(hepcl_context *context, const hepcl_table *table,
                              const hepcl_table_spec *spec, hepcl_table **out, hepcl_error *err)
{
    REQUIRE_OUT(out);
    REQUIRE(table);
    REQUIRE(spec);
    hepcl_column columns[HEPCL_MAX_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < spec->column_count && count < HEPCL_MAX_COLUMNS; i++) {
        const hepcl_column_spec *declared = &spec->columns[i];
        const hepcl_column *given = hepcl_table_find(table, declared->name);
        if (given && declared->presence != HEPCL_UNUSED)
            columns[count++] = (hepcl_column){
                .name = declared->name, .type = declared->type, .width = given->width};
    }
    return table_copy(context, table, columns, count, out, err);
}
