/* The writer: exact numbers, atomic files, lists, and what it refuses. */
#include "simulation/random.h"
#include "support/fixture.h"

#include <math.h>

static hepcl_writer *start_file(const char *name, const hepcl_column *columns, size_t count,
                                size_t rows)
{
    hepcl_table *view = NULL;
    hepcl_writer *writer = NULL;
    OK(hepcl_table_view(columns, count, rows, &view, &error));
    OK(hepcl_writer_open(scratch_path(name), NULL, &writer, &error));
    OK(hepcl_writer_write(writer, view, NULL, &error));
    return writer;
}

/* Each table is large enough for several threads to copy, and one straddles two blocks. */
Test(writer, threads_that_share_a_large_table_change_no_byte)
{
    enum { ROWS = 100003, WIDTH = 5 };
    static uint32_t values[ROWS * WIDTH];
    for (uint32_t i = 0; i < ROWS * WIDTH; i++) values[i] = i;
    const hepcl_column columns[] = {{"wide", HEPCL_U32, values, 0, WIDTH},
                                    {"apart", HEPCL_U32, values + 1, sizeof *values * WIDTH, 1}};
    hepcl_table *view = NULL;
    OK(hepcl_table_view(columns, HEPCL_LENGTH(columns), ROWS, &view, &error));
    for (uint32_t threads = 1; threads <= 8; threads += 7) {
        const hepcl_writer_options options = {.size = sizeof options, .threads = threads};
        hepcl_writer *writer = NULL;
        OK(hepcl_writer_open(scratch_path(text_of("%u.h5", threads)), &options, &writer, &error));
        for (uint64_t event = 0; event < 3; event++)
            OK(hepcl_writer_write(writer, view, &(hepcl_event_id){.number = event}, &error));
        OK(hepcl_writer_finish(writer, &error));
        hepcl_writer_release(writer);
    }
    succeed("cmp 1.h5 8.h5");
    cr_assert_str_eq(succeed("hepcl convert 8.h5 -o - | tail -1").output,
                     "2,500010,500011,500012,500013,500014,500011\n");
}

Test(writer, floats_read_back_exactly)
{
    enum { COUNT = 50000 };
    static float values[COUNT];
    random_source random = random_stream(1, 0);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = (float)random_normal(&random, pow(10, random_uniform(&random, -42, 36)));
    OK(hepcl_writer_finish(
        start_file("a.csv.gz", &(hepcl_column){"v", HEPCL_F32, values, 0, 1}, 1, COUNT), &error));
    cr_assert_eq(shell("gzip -t a.csv.gz").status, 0);
    char *text = (char *)file_contents(scratch_path("a.csv.gz")) + strlen("v\n");
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT; i++) wrong += strtof(text, &text) != values[i];
    cr_assert_eq(wrong, 0);
}

Test(writer, a_file_appears_whole_or_not_at_all)
{
    const int32_t values[] = {-1, 2, 3, 4};
    const hepcl_column columns[] = {{"n", HEPCL_I32, values, 0, 1},
                                    {"amp", HEPCL_I32, values, 0, 2}};
    const char *path = scratch_file("a.csv", "old");
    hepcl_writer *writer = start_file("a.csv", columns, 2, 2);
    cr_assert_str_eq(file_contents(path), "old");
    hepcl_writer_release(writer);
    cr_assert_str_eq(shell("ls -A | grep -v -e .output -e .messages; cat a.csv").output,
                     "a.csv\nold");
    OK(hepcl_writer_finish(start_file("a.csv", columns, 2, 2), &error));
    cr_assert_str_eq(file_contents(path), "n,amp0,amp1\n-1,-1,2\n2,3,4\n");
}

Test(writer, other_columns_and_unsafe_names_are_refused)
{
    hepcl_column column = {.name = "a", .type = HEPCL_U8};
    hepcl_writer *writer = start_file("a.csv", &column, 1, 0);
    const char *const cases[][2] = {
        {"b", "other columns"}, {"=1+1", "cannot name"}, {"a,b", "cannot name"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        hepcl_table *view = NULL;
        column.name = cases[i][0];
        if (i) OK(hepcl_writer_open(scratch_path("b.csv"), NULL, &writer, &error));
        OK(hepcl_table_view(&column, 1, 0, &view, &error));
        FAILS(hepcl_writer_write(writer, view, NULL, &error), HEPCL_E_ARGUMENT, cases[i][1]);
    }
}

Test(writer, a_list_is_one_field)
{
    const uint32_t values[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
    uint8_t counts[] = {3, 0, 1};
    const hepcl_column columns[] = {{"hits_count", HEPCL_U8, counts, 0, 1},
                                    {"hits", HEPCL_U32, values, 0, 3},
                                    {"first", HEPCL_U32, values, sizeof *values, 1}};
    hepcl_table *table = NULL;
    hepcl_writer *writer = NULL;
    OK(hepcl_table_view(columns, 3, 3, &table, &error));
    OK(hepcl_writer_open(scratch_path("a.csv"), NULL, &writer, &error));
    OK(hepcl_writer_write(writer, table, NULL, &error));
    OK(hepcl_writer_finish(writer, &error));
    cr_assert_str_eq(file_contents(scratch_path("a.csv")), "hits,first\n1 2 3,1\n,4\n7,7\n");
    counts[1] = 4;
    OK(hepcl_writer_open(scratch_path("b.csv"), NULL, &writer, &error));
    FAILS(hepcl_writer_write(writer, table, NULL, &error), HEPCL_E_ARGUMENT,
          "past the list's width");
}
