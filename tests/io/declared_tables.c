/* Files serve any declared table or record, not only those of the library's first inputs. */
#include "base/types.h"
#include "io/rows.h"
#include "model/table_match.h"
#include "support/fixture.h"

#include <hepcl/catalog.h>

enum { ROWS = 3 };
static const char *const endings[] = {"csv", "h5"};

/* Has every column of the spec. Each list has two values, and zeros behind them. */
static hepcl_table *table_for(const hepcl_table_spec *spec, size_t open_width)
{
    hepcl_column columns[HEPCL_MAX_SPEC_COLUMNS];
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_column_spec *column = &spec->columns[i];
        columns[i] = (hepcl_column){.name = column->name, .type = column->type};
        columns[i].width = column->width ? column->width : column->numbered ? open_width : 1;
    }
    hepcl_table *table = NULL;
    OK(hepcl_table_create(NULL, columns, spec->column_count, ROWS, 1, &table, &error));
    for (size_t i = 0; i < spec->column_count; i++) {
        const hepcl_type type = columns[i].type;
        const size_t bytes = hepcl_type_size(type), width = columns[i].width;
        char *values = hepcl_table_data(table, columns[i].name);
        for (size_t k = 0; k < ROWS * width; k++) {
            const int value = is_count_of_list(spec, &spec->columns[i]) ? 2 : (int)(i + k + 1);
            if (k % width >= 2 && count_of_list(spec, &spec->columns[i])) continue;
            if (type == HEPCL_F32) ((float *)values)[k] = (float)value / 7;
            else if (type == HEPCL_F64) ((double *)values)[k] = value / 7.0;
            else put_whole(values + k * bytes, bytes, is_signed_whole(type) ? -value : value);
        }
    }
    return table;
}

static const char *write_table(const char *name, const hepcl_table *table)
{
    hepcl_writer *writer = NULL;
    OK(hepcl_writer_open(scratch_path(name), NULL, &writer, &error));
    OK(hepcl_writer_write(writer, table, NULL, &error));
    OK(hepcl_writer_finish(writer, &error));
    return scratch_path(name);
}

static hepcl_status read_event(const char *path, const hepcl_table_spec *spec, hepcl_table **out)
{
    hepcl_reader *reader = NULL;
    HEPCL_TRY(hepcl_reader_open(path, spec, NULL, &reader, &error));
    return hepcl_reader_next(reader, out, &(hepcl_event_id){0}, &error);
}

/* Without a spec, a value of a wide column may be a column itself, and ids have 64 bits. */
static void expect_values(const hepcl_table *written, const hepcl_table *read, bool has_spec)
{
    cr_assert_eq(hepcl_table_rows(read), ROWS);
    const hepcl_column *column = NULL;
    for (size_t i = 0; (column = hepcl_table_column(written, i)); i++)
        for (size_t index = 0; index < column->width; index++) {
            const hepcl_column *whole = hepcl_table_find(read, column->name),
                               *found = whole || has_spec
                                            ? whole
                                            : hepcl_table_find(
                                                  read, text_of("%s%zu", column->name, index));
            cr_assert(found, "no column %s", column->name);
            cr_assert(found->type == column->type || (!has_spec && is_64_bit_whole(found->type)),
                      "%s has another type", column->name);
            for (size_t row = 0; row < ROWS; row++)
                cr_assert(column_value(found, row, whole ? index : 0) ==
                              column_value(column, row, index),
                          "%s differs", column->name);
        }
}

static void expect_round_trips(const hepcl_table_spec *declared, size_t open_width)
{
    /* A column that only some settings give is read once it is in use. */
    hepcl_column_spec columns[HEPCL_MAX_SPEC_COLUMNS];
    for (size_t i = 0; i < declared->column_count; i++) {
        columns[i] = declared->columns[i];
        if (columns[i].presence == HEPCL_UNUSED) columns[i].presence = HEPCL_OPTIONAL;
    }
    const hepcl_table_spec *output =
        &(hepcl_table_spec){declared->name, columns, declared->column_count};
    const hepcl_table *table = table_for(output, open_width);
    for (size_t i = 0; i < HEPCL_LENGTH(endings); i++) {
        const char *path = write_table(text_of("a.%s", endings[i]), table);
        hepcl_table *read = NULL;
        OK(read_event(path, output, &read));
        expect_values(table, read, true);
        OK(read_event(path, NULL, &read));
        expect_values(table, read, false);
    }
    succeed("hepcl convert a.csv -o b.h5 && hepcl convert b.h5 -o b.csv && "
            "cut -d, -f2- b.csv | cmp - a.csv && hepcl compare a.h5 b.csv");
}

Test(declared_tables, every_output_of_the_catalog_reads_back_converts_and_compares)
{
    size_t outputs = 0;
    const hepcl_algorithm *algorithm = NULL;
    for (size_t i = 0; (algorithm = hepcl_catalog_at(i)); i++)
        for (size_t k = 0; k < algorithm->output_count; k++, outputs++) {
            expect_round_trips(&algorithm->outputs[k], 3);
            /* These are more values than a table has columns. */
            expect_round_trips(&algorithm->outputs[k], 80);
        }
    cr_assert_geq(outputs, 6);
}

Test(declared_tables, lists_and_wide_columns_of_any_type_read_back)
{
    static const hepcl_column_spec columns[] = {
        {"weights", HEPCL_F32, 4}, {"weights_count", HEPCL_U8}, {"steps", HEPCL_I32, 3},
        {"steps_count", HEPCL_U8}, {"matrix", HEPCL_F64, 16},   {"cell", HEPCL_U16, 2},
        {"cell_count", HEPCL_U32}};
    static const hepcl_table_spec spec = {"mixed", columns, HEPCL_LENGTH(columns)};
    const hepcl_table *table = table_for(&spec, 0);
    for (size_t i = 0; i < HEPCL_LENGTH(endings); i++) {
        hepcl_table *read = NULL;
        OK(read_event(write_table(text_of("a.%s", endings[i]), table), &spec, &read));
        expect_values(table, read, true);
    }
}

static hepcl_status read_hits(const char *path, size_t width, const char **out)
{
    const hepcl_column_spec columns[] = {{"hits", HEPCL_U32, width, .names_input_row = true},
                                         {"hits_count", HEPCL_U8}};
    hepcl_table *table = NULL;
    HEPCL_TRY(read_event(path, &(hepcl_table_spec){"seeds", columns, 2}, &table));
    const hepcl_column *hits = hepcl_table_find(table, "hits");
    const uint8_t *counts = hepcl_table_data(table, "hits_count");
    *out = text_of("width %zu:", hits->width);
    for (size_t row = 0; row < hepcl_table_rows(table); row++)
        for (size_t i = 0; i < counts[row]; i++)
            *out = text_of("%s %.0Lf%s", *out, column_value(hits, row, i),
                           i + 1 == counts[row] ? ";" : "");
    return HEPCL_OK;
}

Test(declared_tables, a_list_of_hits_comes_from_the_files_of_either_seeder)
{
    static const struct {
        const char *contents, *lists;
        size_t open_width;
    } files[] = {{"event,bottom,middle,top\n0,1,2,3\n0,4,5,6\n", "1 2 3; 4 5 6;", 3},
                 {"event,quality,hits,phi,theta,qop\n0,1,1 2 3 4,0,1,1\n", "1 2 3 4;", 17},
                 {"hits\n1 2\n3\n4 5 6\n", "1 2; 3; 4 5 6;", 32}};
    const char *got = NULL;
    for (size_t i = 0; i < HEPCL_LENGTH(files); i++) {
        scratch_file("a.csv", files[i].contents);
        succeed("hepcl convert a.csv -o a.h5");
        for (size_t k = 0; k < HEPCL_LENGTH(endings); k++) {
            const char *path = scratch_path(text_of("a.%s", endings[k]));
            OK(read_hits(path, 17, &got));
            cr_assert_str_eq(got, text_of("width 17: %s", files[i].lists));
            OK(read_hits(path, 0, &got));
            cr_assert_str_eq(got, text_of("width %zu: %s", files[i].open_width, files[i].lists));
            FAILS(read_hits(path, 2, &got), HEPCL_E_INPUT, " 2");
        }
    }
    FAILS(read_hits(scratch_file("a.csv", "bottom,middle,top\n1,2,4294967296\n"), 17, &got),
          HEPCL_E_INPUT, "column 3 (top)");
    succeed("hepcl convert a.csv -o a.h5");
    FAILS(read_hits(scratch_path("a.h5"), 17, &got), HEPCL_E_INPUT, "column top");
}

Test(declared_tables, a_table_of_optional_columns_finds_its_header)
{
    static const hepcl_column_spec columns[] = {{"mass", HEPCL_F32, .presence = HEPCL_OPTIONAL},
                                                {"spin", HEPCL_U8, .presence = HEPCL_OPTIONAL}};
    hepcl_table *table = NULL;
    OK(read_event(scratch_file("a.csv", "a title\nspin\n1\n2\n"),
                  &(hepcl_table_spec){"particles", columns, 2}, &table));
    cr_assert(hepcl_table_rows(table) == 2 && !hepcl_table_find(table, "mass"));
}

Test(declared_tables, an_algorithm_without_an_importer_gets_its_records_from_a_folder)
{
    static const hepcl_column_spec columns[] = {
        {"module", HEPCL_U16}, {"shift", HEPCL_F64, 2}, {"side", HEPCL_I32}};
    static const hepcl_record_spec records[] = {{"layers", HEPCL_RECORD_REQUIRED, columns, 3},
                                                {"gains", HEPCL_RECORD_REQUIRED, columns, 3}};
    const hepcl_algorithm *model = hepcl_catalog_at(0);
    const hepcl_algorithm algorithm = {.size = sizeof algorithm,
                                       .name = "aligner",
                                       .inputs = model->inputs,
                                       .input_count = 1,
                                       .outputs = model->outputs,
                                       .output_count = 1,
                                       .records = records,
                                       .record_count = 2,
                                       .configure = model->configure,
                                       .enqueue = model->enqueue};
    succeed("mkdir folder");
    scratch_file("folder/layers.csv", "module,shift0,shift1,side\n7,0.1,0.2,-1\n");
    scratch_file("folder/conditions.json",
                 "{\"gains\": [{\"module\": 7, \"shift\": [0.1, 0.2], \"side\": -1}]}");
    const hepcl_conditions_source source = {.path = scratch_path("folder")};
    hepcl_conditions *conditions = NULL;
    OK(hepcl_conditions_read(&algorithm, &source, 1, NULL, NULL, &conditions, &error));
    for (size_t i = 0; i < HEPCL_LENGTH(records); i++) {
        hepcl_payload *payload = NULL;
        OK(hepcl_conditions_find(conditions, records[i].name, 0, &payload, &error));
        const hepcl_table *table = hepcl_payload_table(payload);
        cr_assert(column_value(hepcl_table_find(table, "module"), 0, 0) == 7 &&
                  column_value(hepcl_table_find(table, "shift"), 0, 1) == (double)0.2 &&
                  column_value(hepcl_table_find(table, "side"), 0, 0) == -1);
    }
    scratch_file("folder/conditions.json",
                 "{\"gains\": [{\"module\": 65536, \"shift\": [0, 0], \"side\": 0}]}");
    FAILS(hepcl_conditions_read(&algorithm, &source, 1, NULL, NULL, &conditions, &error),
          HEPCL_E_CONDITIONS, "module is 65536, not a whole number of 16 bits");
}
