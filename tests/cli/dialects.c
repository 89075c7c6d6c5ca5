/* Tests that the command reads files in the forms in which Acts, ATLAS and CMSSW write them. */
#include "support/fixture.h"

#include <math.h>

static void copy_files(const char *folder)
{
    succeed(text_of("cp -r %s/%s/* .", own_data("dialects"), folder));
}

static void expect_same_rows(const char *command, const char *ours, const char *theirs)
{
    const char *expected = succeed(text_of("%s %s", command, ours)).output;
    cr_assert(strchr(expected, '\n')[1], "%s %s gives no row", command, ours);
    cr_assert_str_eq(succeed(text_of("%s %s", command, theirs)).output, expected);
}

Test(dialects, files_of_acts_and_atlas_give_the_same_seeds_as_ours)
{
    copy_files("acts");
    expect_same_rows("hepcl triplet --config strips.json --strips", "strips-own.csv",
                     "strips-atlas.csv");
    succeed("sed -E '1s/_([012])(,|$)/[\\1]\\2/g' strips-atlas.csv >brackets.csv");
    expect_same_rows("hepcl triplet --config strips.json --strips", "strips-own.csv",
                     "brackets.csv");
    expect_same_rows("hepcl gbts hits.csv --layers layers.csv --connections", "long.txt",
                     "pairs.txt");
    succeed("sed -E '1s/\\b([xyz])\\b/global_\\1/g' hits.csv >measurements.csv");
    expect_same_rows("hepcl triplet --preset generic", "hits.csv", "measurements.csv");
    cr_assert_str_eq(
        succeed("hepcl convert *-spacepoint.csv --columns measurement_id_2 -o - | uniq").output,
        "measurement_id_2\n18446744073709551615\n");
    succeed("hepcl triplet *-spacepoint.csv --id-column measurement_id");
}

Test(dialects, pedestal_tables_may_omit_their_widths)
{
    copy_files("pedestals");
    succeed("cp -r four eight && cp with-widths.txt eight/Pedestals.txt");
    expect_same_rows("hepcl mahi digis.csv --conditions", "eight", "four");
}

/* Returns the last digi's energy when the conditions in `folder` take over from run 5 on. */
static double energy_with(const char *folder)
{
    return strtod(succeed(text_of("hepcl mahi digis.csv --conditions base --conditions %s@5 "
                                  "--strict --columns energy | tail -n 1",
                                  folder))
                      .output,
                  NULL);
}

Test(dialects, text_tables_of_cms_reach_the_fit)
{
    copy_files("cms");
    cr_assert(fabs(energy_with("reco") - 11.04) < 0.005);

    succeed("mkdir plain dumped && grep -v CALIB calib/Gains.txt >plain/Gains.txt && "
            "gzip <plain/Gains.txt >dumped/db_gains.txt.gz");
    const double with_gains = energy_with("plain");
    cr_assert(with_gains != energy_with("base"));
    cr_assert(energy_with("calib") == with_gains && energy_with("dumped") == with_gains);

    succeed(
        "mkdir stronger && sed s/7.84089e-06/7e-04/ sipmchar/* >stronger/SiPMCharacteristics.txt");
    cr_assert(energy_with("stronger") > energy_with("sipmchar"));
}

/* The dumps are from before the upgrade, when each tower of the barrel had one channel. */
Test(dialects, real_dumps_of_cms_load_without_being_renamed)
{
    const char *dumps = outside_data("others/cms-tables");
    copy_files("cms");
    succeed(text_of("sed -i '3,$d' base/channels.csv && mkdir dumps renamed && cp %s/db_* dumps && "
                    "cp dumps/db_gains.txt.gz renamed/Gains.txt.gz && "
                    "cp dumps/db_pedestals.txt.gz renamed/Pedestals.txt.gz && "
                    "cp dumps/db_pedestalWidths.txt.gz renamed/PedestalWidths.txt.gz && "
                    "cp dumps/db_chan_qual.txt.gz renamed/ChannelQuality.txt.gz",
                    dumps));
    cr_assert(energy_with("dumps") == energy_with("renamed"));
    cr_assert(energy_with("dumps") != energy_with("base"));
}
