/* Tests that a run warns if it finds nothing, or does not use its input as the user meant, and that
   --strict makes such a warning an error. */
#include "support/fixture.h"

/* Asserts that the command warns with these words, and fails with them under --strict. */
static void expect_doubt(const char *command, const char *words)
{
    const command_result run = succeed(command);
    cr_assert(strstr(run.messages, words), "%s: %s", command, run.messages);
    expect_failure(text_of("%s --strict -o out.csv", command), 3, words);
}

static void copy_hits(void)
{
    succeed(text_of("cp %s/* .", own_data("dialects/acts")));
    succeed("awk -F, -v OFS=, 'NR > 1 {$1 /= 10; $2 /= 10; $3 /= 10} 1' hits.csv >cm.csv");
}

Test(doubts, hits_outside_the_triplet_cuts_get_a_warning)
{
    copy_hits();
    cr_assert(
        !strstr(succeed("hepcl triplet hits.csv --preset generic --strict").messages, "warning"));
    expect_doubt("hepcl triplet cm.csv --preset generic", "may be in cm");
    expect_doubt("hepcl triplet hits.csv --set rMinMiddle=180 --set rMaxMiddle=190", "rMinMiddle");
    cr_assert(strstr(succeed("hepcl triplet hits.csv --preset generic --set minPt=40").messages,
                     "hit passes (minPt"));
}

Test(doubts, hits_that_do_not_fit_the_tables_of_gbts_get_a_warning)
{
    copy_hits();
    expect_doubt("hepcl gbts cm.csv --preset trackml", "far from their layers");
    succeed("awk -F, -v OFS=, 'NR > 1 {$5 /= 2} 1' hits.csv >renumbered.csv");
    expect_doubt("hepcl gbts renumbered.csv --preset trackml",
                 "layer_id that the table of layers lacks");
    expect_doubt("hepcl gbts hits.csv --layers layers.csv --connections swapped.txt",
                 "src lies inside dst");
}

#define FIT "hepcl mahi digis.csv --conditions base "
#define FIT_WITH_LATER FIT "--conditions later@100 "

/* Makes the conditions `base`, an empty folder `later`, digis of run 200, and a table of response
   corrections that the tests copy into `later` under various names. */
static void write_corrections(void)
{
    succeed(text_of("cp -r %s base && mkdir later", own_data("mahi/run3")));
    succeed("sed '1s/^/run,/;2,$s/^/200,/' base/digis.csv >digis.csv && "
            "awk -F, '{print $1 \",\" (NR == 1 ? $7 : 1.25)}' base/channels.csv >corrections");
}

Test(doubts, no_file_of_conditions_is_passed_over)
{
    write_corrections();
    const char *corrected = succeed("cp corrections later/respCorrs.csv && " FIT_WITH_LATER).output;
    cr_assert_str_neq(corrected, succeed(FIT).output);
    static const char *const names[] = {"respCorr.csv", "RespCorrs_v2.csv", "hcal-resp-corrs.csv"};
    for (size_t i = 0; i < HEPCL_LENGTH(names); i++)
        cr_assert_str_eq(
            succeed(text_of("rm later/* && cp corrections later/%s && " FIT_WITH_LATER "--strict",
                            names[i]))
                .output,
            corrected);
    succeed("cp corrections later/respCorrs_v3.csv");
    expect_failure(FIT_WITH_LATER "-o out.csv", 3, "respCorrs_v3.csv");
    succeed("rm later/* && echo {} >later/conditions.json && cp corrections later/new.csv");
    expect_failure(FIT_WITH_LATER "-o out.csv", 3, "new.csv");
    succeed("rm later/* && head -c -2 corrections >later/respCorrs.csv");
    expect_doubt(FIT_WITH_LATER, "may be cut off");
}

Test(doubts, conditions_past_the_limit_are_refused)
{
    write_corrections();
    succeed("(echo id,respCorr; yes 1,1 | head -n 16777217) | gzip -1 >later/respCorrs.csv.gz");
    expect_failure(FIT_WITH_LATER "-o out.csv", 3, "past the limit of 16777216 rows");
}

Test(doubts, settings_that_are_not_used_as_given_get_a_warning)
{
    write_corrections();
    cr_assert(strstr(succeed(FIT "--preset run2").messages, "override the preset"));
    expect_doubt(FIT "--set pulseOffsets=-4,-3,-2,-1,0,1,2,3", "shifted up for all digis");
}
