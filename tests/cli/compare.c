/* Tests `hepcl compare`: how it matches rows, applies tolerances and reports. */
#include "support/fixture.h"

#include <jansson.h>

#define SEEDS "event,bottom,middle,top,quality,phi\n"

static void expect_report(const char *arguments, int status, const char *words)
{
    const command_result run = shell("hepcl compare %s", arguments);
    cr_assert(run.status == status && strstr(run.output, words), "%s: %d\n%s%s", arguments,
              run.status, run.output, run.messages);
}

Test(compare, rows_and_events_match_in_any_order_and_format)
{
    scratch_file("a.csv", SEEDS "1,1,2,3,0.1,nan\n1,1,2,4,7,0\n2,1,2,3,5,0\n");
    scratch_file("b.csv",
                 "PHI;quality;top;middle;bottom;event\n0;5;3;2;1;2\n0;7;4;2;1;1\n;0,1;3;2;1;1\n");
    succeed("hepcl convert b.csv -o b.h5");
    expect_report("a.csv a.csv", 0, "The same.");
    expect_report("a.csv b.h5", 0, "overlap of 1, in another order");
    expect_report("- a.csv <b.csv", 0, "The same.");
}

Test(compare, lone_rows_repeats_and_events_lower_the_overlap)
{
    scratch_file("a.csv", SEEDS "1,1,2,3,0,0\n1,1,2,3,0,0\n2,4,5,6,0,0\n3,7,8,9,0,0\n");
    scratch_file("b.csv", SEEDS "1,1,2,3,0,0\n3,7,8,9,0,0\n4,4,5,6,0,0\n");
    expect_report("a.csv b.csv", 1,
                  "2 only here\n     event 1, hits 1 2 3\n     event 2, hits 4 5 6\n");
    expect_report("a.csv b.csv --min-overlap 0.41", 1, "the overlap is below 0.41");
    expect_report("a.csv b.csv --min-overlap 0.4", 0, "Within the tolerance.");
    json_int_t common = 0, lone = 0;
    int agree = 1;
    cr_assert(!json_unpack(json_loads(shell("hepcl compare a.csv b.csv --json").output, 0, NULL),
                           "{sb sI s{sI}}", "agree", &agree, "common", &common, "b", "only_here",
                           &lone));
    cr_assert(!agree && common == 2 && lone == 1);
}

Test(compare, tolerances_decide_the_status)
{
    scratch_file("a.csv",
                 "id,fit,energy,amp0,amp1,phi,time\n1,1,100,1,2,3.1415,0\n2,2,1,0,0,0,0\n");
    scratch_file("b.csv",
                 "id,fit,energy,amp0,amp1,phi,time\n1,1,101,1,2.5,-3.1415,0\n2,1,1,0,0,0,nan\n");
    static const struct {
        const char *options;
        int status;
    } cases[] = {{"--columns energy", 1},
                 {"--columns energy --tolerance 1", 0},
                 {"--columns energy --tolerance 0.9%", 1},
                 {"--columns energy --tolerance 0.1+0.9%", 0},
                 {"--columns energy --tolerance energy=0.5 --tolerance 9", 1},
                 {"--columns energy --max-outliers 0.5", 0},
                 {"--columns energy --max-outliers 0.4", 1},
                 {"--columns amp --tolerance amp0=1", 1},
                 {"--columns amp --tolerance amp=1", 0},
                 {"--columns phi --tolerance 0.001", 0},
                 {"--columns fit --tolerance 5", 1},
                 {"--columns fit --tolerance fit=1", 0},
                 {"--columns time --tolerance inf", 1}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        expect_report(text_of("a.csv b.csv %s", cases[i].options), cases[i].status,
                      "2 rows in both");
    expect_report("a.csv b.csv", 1, "100 and 101 in event 0, id 1");
}

Test(compare, large_ids_keep_all_their_digits)
{
    scratch_file("a.csv", "quality,hits\n1,18446744073709551615 2 3\n");
    scratch_file("b.csv", "quality,hits\n1,18446744073709551614 2 3\n");
    expect_report("a.csv b.csv", 1, "hits 18446744073709551614 2 3");
}

Test(compare, reads_the_seed_files_of_acts)
{
    scratch_file("a.csv", "event,bottom,middle,top,quality,vertex_z\n7,4,17,52,-2,1.5\n");
    scratch_file("event000000007-seed.csv",
                 "seed_id,pT,good/duplicate/fake,vertexZ,quality,Hits_ID\n"
                 "0,1,good,1.5,-2,\"[4,17,52,]\"\n");
    expect_report("a.csv event000000007-seed.csv", 0, "vertex_z               0");
    const char *data = own_data("");
    succeed(text_of("hepcl triplet %striplet/pixel.csv --config %striplet/pixel.json -o seeds.csv",
                    data, data));
    expect_report(text_of("seeds.csv %striplet/pixel.seeds.csv --tolerance 1e-3", data), 0,
                  "554 rows in both");
    expect_report(text_of("seeds.csv %striplet/pixel-confirm.seeds.csv", data), 1, "Different");
}

Test(compare, errors_name_their_cause)
{
    scratch_file("seeds.csv", SEEDS);
    scratch_file("hits.csv", "id,energy\n1,2\n");
    scratch_file("points.csv", "x,y,z\n");
    scratch_file("cut.csv", "id,energy\n1,2\n3");
    expect_failure("hepcl compare seeds.csv", 2, "name two files");
    expect_failure("hepcl compare - -", 2, "standard input");
    expect_failure("hepcl compare hits.csv hits.csv --tolerance -1", 2, "0.01+0.1%");
    expect_failure("hepcl compare hits.csv hits.csv --tolerance enrgy=1", 2, "they share energy");
    expect_failure("hepcl compare hits.csv seeds.csv", 3,
                   "hits.csv has rechits, and seeds.csv has seeds");
    expect_failure("hepcl compare points.csv seeds.csv", 3, "points.csv: rows are matched by");
    expect_failure("hepcl compare hits.csv cut.csv", 3, "cut.csv:3");
}

Test(compare, files_with_nothing_to_compare_are_an_error)
{
    scratch_file("a.csv", "event,id,energy\n0,1,5\n");
    scratch_file("b.csv", "event,id,E\n0,1,999\n");
    scratch_file("none.csv", "event,id,energy\n");
    expect_failure("hepcl compare a.csv b.csv", 3, "nothing can be compared");
    expect_failure("hepcl compare none.csv none.csv", 3, "nothing was compared");
}

Test(compare, two_texts_of_one_float_are_equal_and_finer_values_are_not)
{
    scratch_file("a.csv", "id,quality,time\n1,-0.24483453,1700000000.25\n");
    scratch_file("b.csv", "id,quality,time\n1,-0.244834527,1700000031.5\n");
    expect_report("a.csv b.csv --columns quality", 0, "The same.");
    expect_report("a.csv b.csv --columns time", 1, "Different");
}

Test(compare, any_output_is_matched_by_the_columns_that_identify_its_rows)
{
    scratch_file("a.csv", "event,inner,outer,level\n0,1,2,3\n0,2,5,1\n0,2,6,1\n");
    scratch_file("b.csv", "event,outer,inner,level\n0,5,2,1\n0,2,1,4\n");
    expect_report("a.csv b.csv", 1, "event 0, inner, outer 2 6\n");
    expect_report("a.csv b.csv --tolerance 5", 1, "3 and 4 in event 0, inner, outer 1 2\n");
    scratch_file("c.csv", "event,outer_edge,inner_edge\n0,1,0\n0,2,1\n");
    scratch_file("d.csv", "event,inner_edge,outer_edge\n0,1,2\n0,0,1\n");
    expect_report("c.csv d.csv", 0, "The same.");
    expect_failure("hepcl compare a.csv c.csv", 3, "a.csv has edges, and c.csv has links");
}

Test(compare, seeds_of_three_columns_match_lists_of_hits)
{
    scratch_file("three.csv", "bottom,middle,top\n1,2,3\n");
    scratch_file("list.csv", "event,hits\n7,1 2 3\n7,1 2 3 4\n");
    expect_report("three.csv list.csv", 1, "1 only here\n     event 7, hits 1 2 3 4\n");
    scratch_file("both.csv", "bottom,middle,top,hits\n1,2,3,1 2 3\n");
    expect_report("three.csv both.csv", 0, "overlap of 1\n\nThe same.");
}
