/* The layout of tables, the checks on their columns and events, and the conversion of views. */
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
