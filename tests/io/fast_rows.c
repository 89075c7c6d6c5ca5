/* The fast way through CSV must give what the slow one does, which a blank before each line
   forces. */
#include "io/csv/short_numbers.h"
#include "simulation/random.h"
#include "support/fixture.h"

#include <math.h>

enum { ROWS = 60000 };

static void write_file(const char *path, const char *indent, double odd_share, size_t bad_row)
{
    static const char *const odd[] = {"+1.5", "\"2.5\"", "", " 3", "1e60", "nan", "4.", ".5", "-0"};
    FILE *file = fopen(path, "w");
    fputs("note,event,x,y,geometry_id,z,hit_id\n", file);
    random_source random = random_stream(3, 0);
#define RARELY (random_uniform(&random, 0, 1) < odd_share)
    for (size_t row = 0, event = 0; row < ROWS; row++) {
        event += random_uniform(&random, 0, 1) < (row < ROWS / 2 ? 1e-4 : 0.01);
        if (RARELY) fputs(row % 2 ? "# a,1,2,3,4,5,6\n" : "\n", file);
        fprintf(file, "%s%s,%zu,%.9g,", indent, RARELY ? "\"a,\nb\"" : "a", event,
                random_normal(&random, 100));
        fputs(row == bad_row ? "1x" : RARELY ? odd[row % HEPCL_LENGTH(odd)] : "7.25", file);
        fprintf(file, ",%zu,%zu,%zu", (row % 3 + 7) << 56 | row % 5 << 36, row, 3 * row);
        fputs(RARELY ? "\r\n" : "\n", file);
    }
    fclose(file);
}

static hepcl_reader *open_file(const char *name, uint32_t threads, const char *id_column)
{
    const hepcl_reader_options options = {.size = sizeof options,
                                          .volumes = (uint32_t[]){7, 9},
                                          .volume_count = 2,
                                          .id_column = id_column,
                                          .threads = threads};
    hepcl_reader *reader = NULL;
    OK(hepcl_reader_open(scratch_path(name), hepcl_gbts()->inputs, &options, &reader, &error));
    return reader;
}

/* Returns the number of rows. */
static size_t expect_same_events(hepcl_reader *fast, hepcl_reader *slow)
{
    for (size_t rows = 0;;) {
        hepcl_table *tables[2] = {0};
        hepcl_event_id ids[2];
        OK(hepcl_reader_next(fast, &tables[0], &ids[0], &error));
        OK(hepcl_reader_next(slow, &tables[1], &ids[1], &error));
        if (!tables[0] && !tables[1]) return rows;
        cr_assert(tables[0] && tables[1] && ids[0].number == ids[1].number &&
                  same_bytes(tables[0], tables[1]));
        rows += hepcl_table_rows(tables[0]);
    }
}

Test(fast_rows, give_the_tables_of_the_slow_way)
{
    const double odd_shares[] = {0, 2e-5, 0.1};
    for (size_t i = 0; i < HEPCL_LENGTH(odd_shares); i++) {
        write_file(scratch_path("fast.csv"), "", odd_shares[i], SIZE_MAX);
        write_file(scratch_path("slow.csv"), " ", odd_shares[i], SIZE_MAX);
        for (uint32_t threads = 1; threads <= 7; threads += 3) {
            const char *id_column = threads == 4 ? "hit_id" : NULL;
            cr_assert_eq(expect_same_events(open_file("fast.csv", threads, id_column),
                                            open_file("slow.csv", 1, id_column)),
                         2 * ROWS / 3);
        }
    }
}

Test(fast_rows, an_error_in_a_later_slice_has_its_line)
{
    write_file(scratch_path("fast.csv"), "", 0, 45000);
    hepcl_reader *reader = open_file("fast.csv", 5, NULL);
    hepcl_table *table = NULL;
    hepcl_event_id id;
    hepcl_status status = HEPCL_OK;
    do status = hepcl_reader_next(reader, &table, &id, &error);
    while (table);
    FAILS(status, HEPCL_E_INPUT, "fast.csv:45002: column 4 (y): '1x'");
}

Test(fast_rows, short_floats_round_as_strtof_does_even_next_to_a_tie)
{
    random_source random = random_stream(4, 0);
    size_t wrong = 0;
    for (int i = 0; i < 400000; i++) {
        const float low = (float)random_normal(&random, pow(10, i % 12 - 3));
        char text[64];
        const int length = snprintf(text, sizeof text, "%.*f,", i % 17,
                                    ((double)low + nextafterf(low, INFINITY)) / 2);
        float got = 0;
        const float wanted = strtof(text, NULL);
        wrong += scan_short_float(text, text + length, &got) != text + length - 1 ||
                 got != wanted || signbit(got) != signbit(wanted);
    }
    cr_assert_eq(wrong, 0);
}
