/* hepcl run, and the options for further outputs. tests/python/test_plugins.py has the plugins. */
#include "support/fixture.h"

#define RUN "hepcl run chains/both.json hits.csv"

/* Both seeders on one input. The triplet seeder has a folder of conditions beside the chain. */
static void make_files(void)
{
    succeed("hepcl simulate tracker --events 3 --pileup 3 -o made && hepcl convert made/*-hits.csv "
            "-o hits.csv && mkdir -p chains/spot");
    scratch_file("chains/spot/conditions.json", "{\"beamPosX\": 0.25}");
    scratch_file("chains/both.json",
                 "{\"steps\": [{\"name\": \"short\", \"algorithm\": \"triplet\", \"preset\": "
                 "\"generic\", \"settings\": {\"minPt\": 0.6},"
                 " \"conditions\": \"spot\", \"inputs\": {\"points\": \"hits\"}},"
                 " {\"algorithm\": \"gbts\", \"preset\": \"trackml\"}], \"outputs\": "
                 "{\"triplets\": \"short.seeds\"}}");
}

Test(run_command, each_step_gives_what_it_does_alone, .init = make_files)
{
    succeed(
        RUN
        " -o triplets.csv --output gbts.seeds=long.csv --output edges=edges.h5 --stats stats.json");
    succeed("hepcl triplet hits.csv --preset generic --set minPt=0.6 --conditions chains/spot | "
            "cmp - triplets.csv");
    succeed("hepcl gbts hits.csv --preset trackml --output edges=edges.csv | cmp - long.csv");
    succeed("hepcl convert edges.h5 -o - | cmp - edges.csv && test $(wc -l <edges.csv) -gt 100");
    const char *stats = file_contents(scratch_path("stats.json"));
    cr_assert(strstr(stats, "\"short.rows\"") && strstr(stats, "\"gbts.edges\"") &&
                  strstr(stats, "\"short.beamSpot\""),
              "%s", stats);
}

Test(run_command, a_key_reaches_every_step_that_has_it_or_the_one_named, .init = make_files)
{
    const char *all = succeed(RUN " --set minPt=2 --print-config | grep minPt").output;
    cr_assert_str_eq(all, "  \"minPt\": 2,\n  \"minPt\": 2,\n");
    const char *one =
        succeed(RUN " --set gbts.minPt=2 --print-config | tee keys.json | grep minPt").output;
    cr_assert_str_eq(one, "  \"minPt\": 0.6,\n  \"minPt\": 2,\n");
    succeed(RUN " --config keys.json --print-config | cmp - keys.json");
    succeed(RUN " --preset itk-pixel --print-config | grep '\"seedConfirmation\": true'");
    expect_failure(RUN " --set minP=2", 3, "no step has the key 'minP'; the steps are short, gbts");
    expect_failure(RUN " --set gbts.impactMaxx=2", 3, "step gbts: unknown key 'impactMaxx'");
    expect_failure(RUN " --conditions chains/spot", 2, "name one, as in STEP=DIR");
    cr_assert(strstr(
        succeed(RUN " --conditions gbts=chains/spot --print-config | grep -c '\"beamPosX\": 0.25'")
            .output,
        "2"));
}

Test(run_command, outputs_are_chosen_by_name, .init = make_files)
{
#define GBTS "hepcl gbts hits.csv --preset trackml"
    cr_assert_str_eq(
        succeed(GBTS " --output links=- --columns links=inner_edge,event | sed -n 1p").output,
        "inner_edge,event\n");
    cr_assert_str_eq(
        succeed(GBTS " --output seeds=a.csv && " GBTS " --output b.csv && cmp a.csv b.csv").output,
        "");
    expect_failure(GBTS " --output edgs=out.csv", 2,
                   "there is no output edgs, only seeds, edges, links");
    expect_failure(GBTS " -o out.csv --output seeds=b.csv", 2, "seeds is given two files");
    expect_failure(GBTS " -o out.csv --output edges=./out.csv", 2, "both name");
    expect_failure(GBTS " -o out.csv --columns edges=level", 2, "no --output names");
    expect_failure(GBTS " -o out.csv --output edges=missing/edges.csv", 5, "cannot write");
    expect_failure(RUN " -o out.csv --output edges=hits.csv", 2, "would be overwritten");
    expect_failure(RUN " -o out.csv --stats chains/both.json", 2, "would be overwritten");
    expect_failure(RUN " -o out.csv --stats chains/spot/conditions.json", 2,
                   "would be overwritten");
}

Test(run_command, two_tables_never_mix_on_standard_output, .init = make_files)
{
    succeed(GBTS " --output edges=- >edges.csv");
    succeed(GBTS " --output edges=/dev/stdout | cmp - edges.csv");
    expect_failure(GBTS " -o - --output edges=/dev/stdout >both.csv", 2, "both name");
    expect_failure(GBTS " --output edges=/dev/fd/3 >both.csv 3>&1", 2, "both name");
    succeed(GBTS " -o /dev/null --output edges=/dev/null");
}

Test(run_command, shards_of_every_output_merge, .init = make_files)
{
    succeed(RUN " -o whole.h5 --output edges=whole-edges.h5");
    succeed("for i in 0 1; do " RUN " --shard $i/2 -o part$i.h5 --output edges=edges$i.h5; done");
    succeed("hepcl convert part?.h5 -o merged.h5 && cmp merged.h5 whole.h5");
    succeed("hepcl convert edges?.h5 -o merged.h5 && cmp merged.h5 whole-edges.h5");
}

Test(run_command, a_wrong_chain_is_refused_before_any_event_is_read)
{
    const char *const cases[][2] = {
        {"{\"step\": []}", "chain.json: unknown member 'step'; there may be steps, outputs"},
        {"{\"steps\": []}", "it needs a list of steps"},
        {"{\"steps\": [\"gbts\"]}", "step 1: it must be an object"},
        {"{\"steps\": [{\"algorithm\": \"gtbs\"}]}",
         "step 1: no algorithm is named 'gtbs'; the catalog has clusters, triplet"},
        {"{\"steps\": [{\"name\": \"a\", \"algorithm\": \"gbts\", \"keys\": {}}]}",
         "step a: unknown member 'keys'"},
        {"{\"steps\": [{\"algorithm\": \"gbts\", \"settings\": {\"minPt\": -1}}]}",
         "step 1: minPt is -1"},
        {"{\"steps\": [{\"algorithm\": \"gbts\", \"conditions\": {\"path\": \"a\", \"run\": "
         "1.5}}]}",
         "conditions: run must be a whole number"},
        {"{\"steps\": [{\"algorithm\": \"gbts\", \"inputs\": {\"hits\": \"seeder.seeds\"}}]}",
         "step gbts: input hits: no earlier step has an output seeder.seeds"},
        {"{\"steps\": [{\"algorithm\": \"gbts\", \"preset\": \"trackml\"}, {\"algorithm\": "
         "\"triplet\", \"inputs\": {\"points\": \"gbts.seeds\"}}]}",
         "step triplet: input points: it needs the column x, which gbts.seeds lacks"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        scratch_file("chain.json", cases[i][0]);
        expect_failure("hepcl run chain.json missing.csv -o out.csv", 3, cases[i][1]);
    }
    scratch_file("chain.json", "{\"steps\": [{\"algorithm\": \"gbts\", \"preset\": \"trackml\"}, "
                               "{\"algorithm\": \"triplet\"}]}");
    expect_failure("hepcl run chain.json missing.csv -o out.csv", 2,
                   "--input points=FILE, or give the steps that take it another source");
}
