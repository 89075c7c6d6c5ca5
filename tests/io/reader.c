/* The reader on CSV: the forms that it takes, its events and rows, and its errors. */
#include "support/fixture.h"

#include <inttypes.h>

static hepcl_reader *reader;

/* The file as "event: name@x,y,z ...", an event to a line. */
static hepcl_status read_all(const char *path, hepcl_reader_options options, const char **out)
{
    options.size = sizeof options;
    *out = "";
    HEPCL_TRY(hepcl_reader_open(path, hepcl_triplet()->inputs, &options, &reader, &error));
    for (;;) {
        hepcl_table *table = NULL;
        hepcl_event_id event;
        HEPCL_TRY(hepcl_reader_next(reader, &table, &event, &error));
        if (!table) return HEPCL_OK;
        *out = text_of("%s%" PRIu64 ":", *out, event.number);
#define AT(type, name) ((type *)hepcl_table_data(table, name))[i]
        for (size_t i = 0; i < hepcl_table_rows(table) && i < 5; i++)
            *out = text_of("%s %" PRIu64 "@%g,%g,%g", *out, AT(uint64_t, "row_name"),
                           AT(float, "x"), AT(float, "y"), AT(float, "z"));
        *out = text_of("%s\n", *out);
        hepcl_table_release(table);
    }
}

static void expect_read(const char *contents, hepcl_reader_options options, const char *wanted)
{
    const char *got = NULL;
    const hepcl_status status = read_all(scratch_file("hits.csv", contents), options, &got);
    cr_assert_eq(status, HEPCL_OK, "%s\nfor\n%s", error.message, contents);
    cr_assert_str_eq(got, wanted, "%s\nfor\n%s", got, contents);
}

static hepcl_status status_of(const char *path)
{
    const char *got = NULL;
    return read_all(path, (hepcl_reader_options){0}, &got);
}

#define DEFAULTS           \
    (hepcl_reader_options) \
    {                      \
        0                  \
    }

Test(reader, files_as_people_save_them)
{
    static const char *const files[] = {
        "x,y,z\n1.5,-2,30\n4,5.25,6\n",
        "\xEF\xBB\xBFx,y,z\r\n1.5,-2,30\r\n4,5.25,6",
        "x,y,z\r1.5,-2,30\r4,5.25,6\r",
        "Z;X;Y\n30;1.5;-2\n6;4;5.25\n",
        "x;y;z\n1,5;-2;30\n4;5,250;6\n",
        "x\ty\tz\n1,5\t-2\t30\n4\t5,25\t6\n",
        "\"x\",\"y\",\"z\"\n\"1.5\",\"-2\",\"30\"\n\"4\",\"5.25\",\"6\"\n",
        " x , y , z \n 1.5 , -2 , +3e1 \n4,5.25,6.\n",
        "# x y z\n1.5e+00  -2.0e+00 3.0e+01\n  4 5.25 6\n",
        "# x,y,z\n1.5,-2,30\n4,5.25,6\n",
        "run 12\nHits with x y z in mm,,\n\nx,y,z\n# x y z in mm\n1.5,-2,30\n\n,,\n// "
        "note\n4,5.25,6\n\n",
        "sep=;\nx;y;z;;\n1.5;-2;30;;\n4;5.25;6;;\n",
        ",x,y,z,note\n0,1.5,-2,30,\"a, \"\"b\"\"\nc\"\n1,4,5.25,6,5\" wide\n",
        "x,y,z\n1.5,-2,30,\n4,5.25,6,\n",
        "tx,ty,tz,x,y,z\n0,0,0,1.5,-2,30\n0,0,0,4,5.25,6\n",
        "particle_id,tx,ty,tz\n9,1.5,-2,30\n9,4,5.25,6\n",
        "sp_x,sp_y,sp_z,sp_covr\n1.5,-2,30,1e-50\n4,5.25,6,0\n",
    };
    for (size_t i = 0; i < HEPCL_LENGTH(files); i++)
        expect_read(files[i], DEFAULTS, "0: 0@1.5,-2,30 1@4,5.25,6\n");
}

Test(reader, other_names_and_lengths_are_mapped)
{
    const hepcl_reader_options mapped = {.rename = "n=event,Pos X=x,b=y,c=z", .units = "cm"};
    expect_read("Hits of run 3\nn;pos_x;x;b;c\n7;1,5;9;-2;30\n", mapped, "7: 0@15,-20,300\n");
    expect_read("position.x,position.y,position.z\n1500,2,3\n",
                (hepcl_reader_options){.units = "um"}, "0: 0@1.5,0.002,0.003\n");
    const char *got = NULL, *path = scratch_file("hits.csv", "event,pos_x,b,C,c\n7,1,2,3,4\n");
    FAILS(read_all(path, mapped, &got), HEPCL_E_INPUT, "columns 4 and 5 are both named c");
    FAILS(read_all(path, (hepcl_reader_options){.rename = "b=y,"}, &got), HEPCL_E_ARGUMENT,
          "rename takes pairs");
}

Test(reader, a_length_is_converted_by_its_power_in_the_declared_unit)
{
    static const hepcl_column_spec columns[] = {
        {.name = "a", .type = HEPCL_F64, .unit = "mm^2"},
        {.name = "b", .type = HEPCL_F64, .unit = "rad/mm"},
        {.name = "c", .type = HEPCL_F64, .unit = "mm e/GeV"},
        {.name = "d", .type = HEPCL_F64, .unit = "mmol"},
        {.name = "e", .type = HEPCL_F64},
        {.name = "f", .type = HEPCL_U32, .unit = "mm"}};
    static const double expected[] = {100, 0.1, 10, 1, 1};
    const char *path = scratch_file("table.csv", "a,b,c,d,e,f\n1,1,1,1,1,1\n");
    const hepcl_reader_options options = {.size = sizeof options, .units = "cm"};
    hepcl_table_spec spec = {"table", columns, HEPCL_LENGTH(columns)};
    FAILS(hepcl_reader_open(path, &spec, &options, &reader, &error), HEPCL_E_ARGUMENT,
          "column f takes whole numbers");
    spec.column_count--;
    OK(hepcl_reader_open(path, &spec, &options, &reader, &error));
    hepcl_table *table = NULL;
    OK(hepcl_reader_next(reader, &table, &(hepcl_event_id){0}, &error));
    for (size_t i = 0; i < spec.column_count; i++)
        cr_assert_eq(*(double *)hepcl_table_data(table, columns[i].name), expected[i]);
    hepcl_table_release(table);
    hepcl_reader_release(reader);
}

Test(reader, bad_files_are_refused_with_line_and_column)
{
    static const char *const cases[][2] = {
        {"x,y,z\n1,2,3\n1,two,3\n", "hits.csv:3: column 2 (y): 'two' is not a number"},
        {"x,y,z\n1,2,3 mm\n", "hits.csv:2: column 3 (z)"},
        {"x,y,z\nmm,mm,mm\n1,2,3\n", "hits.csv:2: column 1 (x)"},
        {"x,y,w\n1,2,3\n", "hits.csv:1: no column z; the header has x, y, w"},
        {"y,z,tx,ty,tz\n1,2,3,4,5\n", "no column x"},
        {"x,y,z,X\n1,2,3,4\n", "columns 1 and 4 are both named x"},
        {"1,2,3\n4,5,6\n", "hits.csv:1: no header line names the columns x, y, z"},
        {"x,y,z\n1,2,3\n4,5", "hits.csv:3: column 3 (z) is missing, and the file seems cut off"},
        {"x,y,z\n1,5,2,5,3,5\n", "has 6 fields, and the header has 3"},
        {"x,y,z\n1,2,\"3\n4,5,6\n", "hits.csv:2: column 3: a quote is never closed"},
        {"x,y,z,note\n1,2,3,\"a\nb\"\n1,2,c,d\n", "hits.csv:4: column 3"},
        {"x;y;z\n1.5;2;3\n1,234;2;3\n", "ambiguous"},
        {"x\ty\tz\n1,234\t2\t3\n", "decimals or thousands"},
        {"event,x,y,z\n1.5,1,2,3\n", "column 1 (event): '1.5' is not an exact whole number"},
        {"event,x,y,z\n1,1,2,3\n2,1,2,3\n1,1,2,3\n", "hits.csv:4: event 1 comes back"},
    };
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        FAILS(status_of(scratch_file("hits.csv", cases[i][0])), HEPCL_E_INPUT, cases[i][1]);
    FAILS(status_of(scratch_path("absent.csv")), HEPCL_E_INPUT, "absent.csv: cannot open");
    FAILS(status_of(scratch_path("")), HEPCL_E_INPUT, "Is a directory");
    shell("printf 'x,y,z\\n' | iconv -t UTF-16 >wide.csv; gzip -c %s | head -c 3000 >cut.csv.gz",
          own_data("triplet/pixel.csv"));
    FAILS(status_of(scratch_path("wide.csv")), HEPCL_E_INPUT, "UTF-16");
    FAILS(status_of(scratch_path("cut.csv.gz")), HEPCL_E_INPUT, "cut off");
}

Test(reader, limits_are_named)
{
    FAILS(status_of(scratch_file("long.csv", text_of("x,y,z\n1,2,%*d\n", 1 << 20, 3))),
          HEPCL_E_LIMIT, "long.csv:2: the line is past the limit of 1 MiB");
    expect_read(text_of("x,y,z\n1,2,%*d\n", (1 << 20) - 4, 3), DEFAULTS, "0: 0@1,2,3\n");
    const char *got = NULL, *path = scratch_file("three.csv", "x,y,z\n1,2,3\n1,2,3\n1,2,3\n");
    OK(read_all(path, (hepcl_reader_options){.max_rows = 3}, &got));
    FAILS(read_all(path, (hepcl_reader_options){.max_rows = 2}, &got), HEPCL_E_LIMIT,
          "max-rows limit of 2");
}

Test(reader, events_come_from_a_column_then_the_name_then_the_caller)
{
    expect_read("event,x,y,z\n7,1,2,3\n7.0,4,5,6\n2,7,8,9\n", DEFAULTS,
                "7: 0@1,2,3 1@4,5,6\n2: 0@7,8,9\n");
    expect_read("run,event,x,y,z\n1,7,1,2,3\n2,7,4,5,6\n", DEFAULTS, "7: 0@1,2,3\n7: 0@4,5,6\n");
    expect_read("event,x,y,z\n", DEFAULTS, "");
    expect_read("x,y,z\n", (hepcl_reader_options){.event = 4}, "4:\n");
    const char *got = NULL;
    OK(read_all(scratch_file("event000021000-hits.csv", "x,y,z\n1,,3\n"),
                (hepcl_reader_options){.event = 4}, &got));
    cr_assert_str_eq(got, "21000: 0@1,nan,3\n");
}

Test(reader, selected_rows_keep_their_names)
{
    hepcl_reader_options options = {.volumes = (uint32_t[]){8, 17}, .volume_count = 2};
    expect_read("x,y,z,volume_id\n1,2,3,7\n4,5,6,8\n", options, "0: 1@4,5,6\n");
    expect_read("geometry_id,x,y,z\n1152922191801617152,1,2,3\n1224979236083763200,4,5,6\n",
                options, "0: 1@4,5,6\n");
    const char *got = NULL;
    FAILS(read_all(scratch_file("a.csv", "x,y,z\n"), options, &got), HEPCL_E_INPUT,
          "no column volume_id");
    options = (hepcl_reader_options){.id_column = "hit_id"};
    expect_read("x,y,z,Hit_ID\n1,2,3,18446744073709551615\n", options,
                "0: 18446744073709551615@1,2,3\n");
    FAILS(read_all(scratch_file("a.csv", "x,y,z,hit_id\n1,2,3,1.2E+18\n"), options, &got),
          HEPCL_E_INPUT, "not an exact whole number");
}

Test(reader, doubts_become_warnings)
{
    static const char *const cases[][2] = {{"", "no header and no rows"},
                                           {"x,y,z\n1,2,3", "may be cut off"},
                                           {"x,y,z\n#1,2,3\n", ":2: skipped as a comment"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        OK(status_of(scratch_file("hits.csv", cases[i][0])));
        cr_assert(strstr(hepcl_reader_warning(reader, 0), cases[i][1]));
        cr_assert_null(hepcl_reader_warning(reader, 1));
    }
}

Test(reader, public_files)
{
    static const char *const readable[][2] = {
        {"wild/merged-columns/h", "0: 0@-31.161,-7.63403,-1.41331"},
        {"wild/sparse-ids/event000000001-hits", "1: 0@-76.566,"},
        {"wild/early-trackml/event000000000-hits", "0: 0@-24.229,"},
        {"acts-csv/generic-1000-muons/hits", "0: 0@77.9585,"},
        {"acts-csv/odd/event000000093-spacepoint", "93: 0@-48.776,"},
        {"atlas/event000000000-spacepoints_pixel", "0: 0@32.6756,"},
    };
    for (size_t i = 0; i < HEPCL_LENGTH(readable); i++) {
        const char *got = NULL;
        OK(read_all(outside_data(text_of("tracking/%s.csv.gz", readable[i][0])), DEFAULTS, &got));
        cr_assert_eq(strstr(got, readable[i][1]), got, "%s", got);
    }
    FAILS(status_of(outside_data("tracking/wild/merge-conflict/event000001000-hits.csv.gz")),
          HEPCL_E_INPUT, "<<<<<<< HEAD");
    FAILS(status_of(outside_data("tracking/wild/no-header/spacepoints.txt.gz")), HEPCL_E_INPUT,
          "no header line");
    FAILS(status_of(outside_data("tracking/atlas/sp.txt.gz")), HEPCL_E_INPUT, "no header line");
}
