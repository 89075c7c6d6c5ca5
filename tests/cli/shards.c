/* Tests --shard, and the merging of the shards' files by `hepcl convert`. */
#include "support/fixture.h"

/* Writes files of one event and of several, in both formats. Together they repeat event numbers,
   and few.csv is an event that gives no seed. */
static void write_hits(void)
{
    succeed("hepcl simulate tracker --events 7 --pileup 2 -o sim && "
            "hepcl convert sim/event00000000[0-4]-hits.csv -o many.csv && "
            "hepcl convert sim/event00000000[2-6]-hits.csv -o many.h5 && "
            "head -n 3 sim/event000000000-hits.csv > few.csv");
}

#define INPUT "few.csv many.csv sim/*[56]-hits.csv many.h5 few.csv many.csv"

/* Asserts that the shards, merged in reverse order, give the file of a run without --shard. */
static void expect_as_one_run(const char *command, int shards, const char *ending)
{
    succeed(text_of("rm -f part* && %s -o whole.%s && for i in $(seq 0 %d); do "
                    "%s --shard $i/%d -o part$i.%s || exit; done",
                    command, ending, shards - 1, command, shards, ending));
    succeed(text_of("hepcl convert $(ls -r part*) -o merged.%s && cmp whole.%s merged.%s", ending,
                    ending, ending));
}

Test(shards, merged_seeds_are_those_of_one_run)
{
    write_hits();
    expect_as_one_run("hepcl triplet --preset generic " INPUT, 5, "csv");
    expect_as_one_run("hepcl triplet --preset generic " INPUT, 3, "h5");
    expect_as_one_run("hepcl gbts --preset trackml --id-column hit_id " INPUT, 2, "csv.gz");
    expect_as_one_run("hepcl gbts --preset trackml --threads 1 " INPUT, 4, "h5");
    succeed("hepcl gbts --preset trackml " INPUT " -o whole.csv && "
            "hepcl convert part* -o - | cmp - whole.csv");
    expect_as_one_run("hepcl triplet few.csv", 2, "csv");
    expect_as_one_run("hepcl triplet few.csv", 2, "h5");
}

Test(shards, merged_rec_hits_are_those_of_one_run)
{
    succeed("hepcl simulate hcal --events 3 -o hcal");
    expect_as_one_run("hepcl mahi hcal/digis.csv --conditions hcal", 4, "csv");
    expect_as_one_run("hepcl mahi hcal/digis.csv --conditions hcal --columns event,run,id,amp", 2,
                      "h5");
}

Test(shards, a_shard_is_every_nth_event)
{
    write_hits();
    cr_assert_str_eq(succeed("hepcl triplet " INPUT " --shard 2/5 --columns event,top | "
                             "cut -d, -f1,3 | uniq | xargs")
                         .output,
                     "event,shard_2_of_5 1,2 6,7 6,12 3,17\n");
    /* A shard reads only the header of a file whose event is another's, so it misses the bad row.
     */
    succeed("printf 'x,y,z\\n1,2,three\\n' > bad.csv && hepcl triplet few.csv bad.csv --shard 0/2");
    expect_failure("hepcl triplet few.csv bad.csv --shard 1/2 -o out.csv", 3, "bad.csv:2");
}

Test(shards, files_that_do_not_make_a_whole_are_refused)
{
    write_hits();
    succeed("for s in 0/3 1/3 2/3 1/2; do for e in csv h5; do "
            "hepcl triplet many.h5 --shard $s -o $(echo $s | tr -d /).$e; done; done; "
            "hepcl triplet many.h5 -o whole.csv; hepcl triplet few.csv --shard 2/3 -o short.h5; "
            "hepcl triplet many.h5 --shard 2/3 --set minPt=1 -o other.h5; "
            "(head -n 1 03.csv; tail -n +2 03.csv | tac) > sorted.csv");
    static const char *const cases[][2] = {
        {"03.csv 23.csv", "shard 1/3 is missing"},
        {"03.csv 13.csv 13.csv", "are both shard 1/3"},
        {"03.csv 12.csv 23.csv", "is one of 3 shards, and 12.csv one of 2"},
        {"03.csv 13.csv whole.csv", "whole.csv is no shard"},
        {"whole.csv 03.csv", "03.csv is a shard"},
        {"03.csv 13.h5 23.csv", "is HDF5"},
        {"03.h5 13.h5 short.h5", "short.h5 has 0 events"},
        {"03.h5 13.h5 other.h5", "differ in their settings"},
        {"sorted.csv 13.csv 23.csv", "cannot come next"},
        {"- 13.csv 23.csv < 03.csv", "regular files"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        expect_failure(text_of("hepcl convert -o out.csv %s", cases[i][0]), 3, cases[i][1]);
    expect_failure("hepcl triplet few.csv --shard 3/3", 2, "I counts from 0");
    expect_failure("hepcl triplet few.csv --shard 3", 2, "takes I/N");
    expect_failure("hepcl triplet few.csv --shard 0/3 --columns top", 2, "must begin with event");
}

Test(shards, shards_of_different_jobs_do_not_merge)
{
    succeed("hepcl simulate tracker --events 2 --pileup 2 -o sim");
    static const char *const others[] = {"sim/*1-hits.csv sim/*0-hits.csv",
                                         "sim/*-hits.csv --set minPt=2",
                                         "sim/*-hits.csv --id-column hit_id"};
    for (size_t i = 0; i < 2 * HEPCL_LENGTH(others); i++) {
        const char *ending = i % 2 ? "h5" : "csv";
        succeed(text_of("rm -f part* && hepcl triplet sim/*-hits.csv --shard 0/2 -o part0.%s && "
                        "hepcl triplet %s --shard 1/2 -o part1.%s",
                        ending, others[i / 2], ending));
        expect_failure("hepcl convert part* -o out.csv", 3, "different jobs");
    }
}
