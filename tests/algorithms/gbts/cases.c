/* The program against Acts' own output, in both shapes. */
#include "support/fixture.h"

#include <jansson.h>
#include <math.h>

typedef struct seed_line {
    const char *hits;
    double quality;
} seed_line;

typedef struct seed_lines {
    seed_line at[5000];
    size_t count;
} seed_lines;

static int compare_hits(const void *a, const void *b)
{
    return strcmp(((const seed_line *)a)->hits, ((const seed_line *)b)->hits);
}

/* Reads a file with the columns quality and hits, and sorts its seeds by their hits. */
static void read_lines(const char *path, seed_lines *out)
{
    char *rest = strchr(file_contents(path), '\n') + 1;
    for (out->count = 0; *rest; out->count++) {
        out->at[out->count].quality = strtod(strsep(&rest, ","), NULL);
        out->at[out->count].hits = strsep(&rest, "\n");
    }
    qsort(out->at, out->count, sizeof *out->at, compare_hits);
}

/* The share of seeds that cpu.csv and the expected file have in common. */
static double share_with(const char *expected)
{
    static seed_lines ours, theirs;
    read_lines(scratch_path("cpu.csv"), &ours);
    read_lines(expected, &theirs);
    double common = 0;
    for (const seed_line *line = ours.at; line < ours.at + ours.count; line++) {
        const seed_line *match = bsearch(line, theirs.at, theirs.count, sizeof *line, compare_hits);
        if (match && fabs(match->quality - line->quality) > 0.02)
            cr_assert_fail("the quality of %s", line->hits);
        common += match != NULL;
    }
    return common / fmax((double)ours.count, (double)theirs.count);
}

/* Writes cpu.csv and gpu.csv, which must be equal, and returns the counters. */
static json_t *run_in_both_shapes(const char *arguments)
{
    for (int gpu = 0; gpu < 2; gpu++) {
        const char *shape = gpu ? "gpu" : "cpu";
        const command_result run = succeed(
            text_of("HEPCL_SHAPE=%s hepcl gbts %s --columns quality,hits -o %s.csv --stats %s.json",
                    shape, arguments, shape, shape));
        cr_assert(!strstr(run.messages, "warning"), "%s", run.messages);
    }
    succeed("cmp cpu.csv gpu.csv");
    json_t *counts = json_object_get(json_load_file(scratch_path("cpu.json"), 0, NULL), "counts");
    cr_assert(json_equal(
        counts, json_object_get(json_load_file(scratch_path("gpu.json"), 0, NULL), "counts")));
    return counts;
}

#define NUMBER(object, key) json_number_value(json_object_get(object, key))

/* Returns the counts of Acts' search, which has every bin pair and must give the same seeds. */
static json_t *run_with_and_without_all_pairs(const char *arguments, double most_edge_share)
{
    const json_t *fewer = run_in_both_shapes(arguments);
    succeed("mv cpu.csv fewer.csv");
    json_t *all = run_in_both_shapes(text_of("%s --set searchAllBinPairs=true", arguments));
    succeed("cmp cpu.csv fewer.csv");
    cr_assert_leq(NUMBER(fewer, "edges"), most_edge_share * NUMBER(all, "edges"));
    return all;
}

Test(gbts_cases, small_inputs_give_the_seeds_and_counts_of_acts)
{
    const char *const keys[] = {"eta_bins", "bin_pairs", "nodes", "edges",
                                "links",    "max_level", "seeds"};
    const int wanted[][7] = {{102, 1324, 1259, 1760, 883, 4, 113},
                             {145, 1149, 1134, 988, 817, 6, 148}};
    for (int forward = 0; forward < 2; forward++) {
        const char *stem = own_data(forward ? "gbts/forward" : "gbts/barrel");
        const json_t *counts = run_with_and_without_all_pairs(
            text_of("%s-hits.csv --layers %s-layers.csv --connections %s-connections.txt --config "
                    "%s.json %s",
                    stem, stem, stem, stem, forward ? text_of("--lut %s-widths.txt", stem) : ""),
            1);
        for (size_t i = 0; i < HEPCL_LENGTH(keys); i++)
            cr_assert_eq(NUMBER(counts, keys[i]), wanted[forward][i], "%s", keys[i]);
        cr_assert_eq(share_with(text_of("%s-expected.csv", stem)), 1);
    }
}

static void expect_physics(const char *hits, const json_t *oracle)
{
    const json_t *score =
        json_loads(succeed(text_of("hepcl score cpu.csv %s --json", hits)).output, 0, NULL);
    cr_assert_eq(NUMBER(score, "particles"), NUMBER(oracle, "particles"));
    cr_assert_geq(NUMBER(score, "efficiency"), NUMBER(oracle, "efficiency") - 0.003);
    cr_assert_leq(NUMBER(score, "fake_rate"), NUMBER(oracle, "fake_rate") + 0.003);
    cr_assert_leq(NUMBER(score, "duplicate_rate"), NUMBER(oracle, "duplicate_rate") + 0.003);
}

Test(gbts_cases, public_events_agree_with_acts)
{
    const char *folder = outside_data("gbts");
    const json_t *cases = json_load_file(text_of("%s/cases.json", folder), 0, NULL);
    cr_assert_gt(json_array_size(cases), 2);
    for (size_t i = 2; i < json_array_size(cases); i++) {
        const json_t *one = json_array_get(cases, i),
                     *definition = json_object_get(one, "definition");
#define PATH(key) text_of("%s/%s", folder, json_string_value(json_object_get(one, key)))
        const json_t *counts = run_with_and_without_all_pairs(
            text_of("%s --layers %s --connections %s --config %s", PATH("input"), PATH("layers"),
                    PATH("connections"), PATH("config")),
            strstr(PATH("input"), "trackml") ? 0.6 : 1);
        cr_assert(NUMBER(counts, "eta_bins") == NUMBER(one, "eta_bins") &&
                  NUMBER(counts, "bin_pairs") == NUMBER(one, "bin_pairs") &&
                  NUMBER(counts, "nodes") == NUMBER(one, "nodes"));
        cr_assert_float_eq(NUMBER(counts, "edges") / NUMBER(definition, "edges"), 1, 0.001);
        cr_assert_float_eq(NUMBER(counts, "links") / NUMBER(definition, "links"), 1, 0.001);
        const bool masks = json_object_get(one, "expected_definition");
        cr_assert_geq(share_with(PATH("expected")), masks ? 0.7 : 0.99);
        if (masks) cr_assert_geq(share_with(PATH("expected_definition")), 0.99);
        if (json_object_get(one, "physics"))
            expect_physics(PATH("input"), json_object_get(one, "physics"));
    }
}

Test(gbts_cases, the_tables_of_atlas_load_as_they_are)
{
    const char *folder = outside_data("gbts"), *tables = outside_data("tracking/gbts-tables");
    const char *command = text_of("hepcl gbts %s/itk-synthetic-hits.csv.gz --connections "
                                  "%s/binTables_ITK_RUN4.txt.gz --layers",
                                  folder, tables);
    const char *seeds =
        succeed(text_of("%s %s/gbts_layer_geometry.txt.gz", command, tables)).output;
    cr_assert_gt(strlen(seeds), 50000);
    cr_assert_str_eq(seeds, succeed(text_of("%s %s/itk-layers.csv", command, folder)).output);
}

Test(gbts_cases, the_preset_has_the_tables_of_the_files)
{
    const char *stem = own_data("gbts/trackml");
    succeed("hepcl simulate tracker --pileup 20 -o .");
    const char *preset = succeed("hepcl gbts *-hits.csv --preset trackml").output;
    cr_assert_gt(strlen(preset), 5000);
    cr_assert_str_eq(preset, succeed(text_of("hepcl gbts *-hits.csv --set minPt=0.9 --layers "
                                             "%s-layers.csv --connections %s-connections.txt",
                                             stem, stem))
                                 .output);
    cr_assert_str_eq(preset, succeed("hepcl gbts --preset trackml --print-config >c.json && hepcl "
                                     "gbts *-hits.csv --config c.json")
                                 .output);
}
