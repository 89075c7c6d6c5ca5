/* The layout of tables, the checks on their columns and events, and the conversion of views. */
#include "base/types.h"
#include "runtime/data/table_copy.h"
#include "support/fixture.h"

Test(table, columns_start_at_multiples_of_128)
{
    const hepcl_column columns[] = {{.name = "a", .type = HEPCL_U8},
                                    {.name = "b", .type = HEPCL_F32, .width = 3},
                                    {.name = "c", .type = HEPCL_U64}};
    hepcl_table *table = NULL;
    OK(hepcl_table_create(NULL, columns, 3, 129, 1, &table, &error));
    const char *a = hepcl_table_data(table, "a"), *b = hepcl_table_data(table, "b"),
               *c = hepcl_table_data(table, "c");
    cr_assert_eq((uintptr_t)a % 128, 0);
    cr_assert_eq(b - a, 256);
    cr_assert_eq(c - b, 1664);
    cr_assert_eq(hepcl_table_find(table, "b")->stride, 12);
    cr_assert_null(hepcl_table_data(table, "d"));
    hepcl_table_release(table);
    OK(hepcl_table_create(NULL, columns, 3, 0, 1, &table, &error));
    cr_assert_eq(hepcl_table_rows(table), 0);
}

Test(table, sizes_that_overflow_are_refused)
{
    hepcl_table *table = NULL;
    hepcl_column column = {.name = "a", .type = HEPCL_F64, .width = 1U << 28};
    FAILS(hepcl_table_create(NULL, &column, 1, 4000000000, 1, &table, &error), HEPCL_E_LIMIT,
          "512 GiB");
    FAILS(hepcl_table_create(NULL, &column, 1, SIZE_MAX, 1, &table, &error), HEPCL_E_LIMIT, "rows");
    FAILS(hepcl_table_create(NULL, &column, 1, 1, SIZE_MAX, &table, &error), HEPCL_E_ARGUMENT,
          "events");
    column.width = SIZE_MAX;
    FAILS(hepcl_table_create(NULL, &column, 1, 1, 1, &table, &error), HEPCL_E_LIMIT, "width");
    cr_assert_null(table);
}

Test(table, bad_columns_and_offsets_are_named)
{
    const float values[3] = {0};
    hepcl_column columns[] = {{.name = "x", .type = HEPCL_F32, .data = values},
                              {.name = "x", .type = HEPCL_F32}};
    hepcl_table *table = NULL;
    FAILS(hepcl_table_view(columns, 2, 3, &table, &error), HEPCL_E_ARGUMENT,
          "two columns are named x");
    columns[1].name = "y";
    FAILS(hepcl_table_view(columns, 2, 3, &table, &error), HEPCL_E_ARGUMENT, "y has no data");
    OK(hepcl_table_view(columns, 1, 3, &table, &error));
    FAILS(hepcl_table_set_events(table, (uint32_t[]){0, 2}, 1, &error), HEPCL_E_ARGUMENT, "3 rows");
    FAILS(hepcl_table_set_events(table, (uint32_t[]){0, 5, 3}, 2, &error), HEPCL_E_ARGUMENT,
          "event 1");
    OK(hepcl_table_set_events(table, (uint32_t[]){0, 0, 3}, 2, &error));
    cr_assert_eq(hepcl_table_events(table), 2);
}

Test(table, views_of_structs_are_packed_and_converted)
{
    const struct {
        double x;
        int64_t id;
    } hits[] = {{0.1, 7}, {-2.5, 300}};
    const hepcl_column given[] = {{"x", HEPCL_F64, &hits->x, sizeof *hits, 1},
                                  {"id", HEPCL_I64, &hits->id, sizeof *hits, 1}};
    hepcl_column wanted[] = {{.name = "id", .type = HEPCL_U16}, {.name = "x", .type = HEPCL_F32}};
    hepcl_table *view = NULL, *copy = NULL;
    OK(hepcl_table_view(given, 2, 2, &view, &error));
    OK(table_copy(NULL, view, wanted, 2, &copy, &error));
    const float *x = hepcl_table_data(copy, "x");
    const uint16_t *id = hepcl_table_data(copy, "id");
    cr_assert(x[0] == 0.1F && x[1] == -2.5F && id[0] == 7 && id[1] == 300);
    wanted[0].type = HEPCL_U8;
    FAILS(table_copy(NULL, view, wanted, 2, &copy, &error), HEPCL_E_INPUT, "column id, row 1: 300");
}

static void put_number(char *to, hepcl_type type, int number)
{
    const int64_t whole = number;
    if (type == HEPCL_F32) memcpy(to, &(float){(float)number}, sizeof(float));
    else if (type == HEPCL_F64) memcpy(to, &(double){number}, sizeof(double));
    else memcpy(to, &whole, hepcl_type_size(type));
}

/* The rows are more than are copied at a time, and no multiple of four. */
static void check_copy(hepcl_type from, hepcl_type to, size_t width, size_t gap)
{
    enum { ROWS = 8192 + 7 };
    const size_t size = hepcl_type_size(from), stride = width * size + gap;
    char *values = calloc(ROWS, stride), *last = values + ROWS * stride - gap - size;
    for (size_t i = 0; i < ROWS * width; i++)
        put_number(values + i / width * stride + i % width * size, from, (int)(i % 251));
    const hepcl_column given = {"a", from, values, stride, width},
                       wanted = {"a", to, .width = width};
    hepcl_table *view = NULL, *copy = NULL;
    OK(hepcl_table_view(&given, 1, ROWS, &view, &error));
    OK(table_copy(NULL, view, &wanted, 1, &copy, &error));
    size_t wrong = 0;
    for (size_t i = 0; i < ROWS * width; i++)
        wrong += column_value(hepcl_table_column(copy, 0), i / width, i % width) != i % 251;
    cr_assert_eq(wrong, 0, "type %d to %d, width %zu, gap %zu", from, to, width, gap);
    hepcl_table_release(copy);
    /* All bits set are a negative number, or one too large for a narrower type. */
    put_number(last, from, -1);
    const bool is_negative = is_real(from) || is_signed_whole(from);
    if (!is_real(to) && !is_signed_whole(to) && (is_negative || size > hepcl_type_size(to)))
        FAILS(table_copy(NULL, view, &wanted, 1, &copy, &error), HEPCL_E_INPUT, "row 8198");
    hepcl_table_release(view);
    free(values);
}

Test(table, every_type_becomes_every_other_at_any_width_and_stride)
{
    for (hepcl_type from = HEPCL_F32; from <= HEPCL_I64; from++)
        for (hepcl_type to = HEPCL_F32; to <= HEPCL_I64; to++)
            for (size_t width = 1; width <= (from == to ? 9 : 2); width++) {
                check_copy(from, to, width, 0);
                check_copy(from, to, width, 3);
            }
}

Test(table, a_copy_has_the_used_columns_of_the_spec_in_their_types_and_keeps_the_events)
{
    const int64_t ids[] = {7, 300};
    const hepcl_column given[] = {
        {"id", HEPCL_I64, ids}, {"unused", HEPCL_I64, ids}, {"undeclared", HEPCL_I64, ids}};
    hepcl_column_spec declared[] = {{"id", HEPCL_U16},
                                    {"unused", HEPCL_U16, .presence = HEPCL_UNUSED},
                                    {"absent", HEPCL_U16, .presence = HEPCL_OPTIONAL}};
    const hepcl_table_spec spec = {"hits", declared, HEPCL_LENGTH(declared)};
    const uint32_t offsets[] = {0, 1, 2};
    hepcl_table *view = NULL, *copy = NULL;
    OK(hepcl_table_view(given, HEPCL_LENGTH(given), 2, &view, &error));
    OK(hepcl_table_set_events(view, offsets, 2, &error));
    OK(hepcl_table_copy(NULL, view, &spec, &copy, &error));
    const uint16_t *id = hepcl_table_data(copy, "id");
    cr_assert(id[0] == 7 && id[1] == 300 && !hepcl_table_column(copy, 1));
    cr_assert_arr_eq(hepcl_table_offsets(copy), offsets, sizeof offsets);
    declared[0].type = HEPCL_U8;
    FAILS(hepcl_table_copy(NULL, view, &spec, &copy, &error), HEPCL_E_INPUT, "row 1: 300");
}
