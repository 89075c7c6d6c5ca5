/* Tests `hepcl mahi` and `hepcl simulate hcal` as a user runs them. */
#include "support/fixture.h"

#include <jansson.h>

#define HEADER "event,id,capid,soi,adc0,adc1,adc2,adc3,adc4,adc5,adc6,adc7\n"
#define CODES "30,30,30,90,60,40,30,30"

static const char *id; /* of a channel that the conditions have */

static void set_up(void)
{
    succeed(text_of("cp -r %s base", own_data("mahi/run3")));
    id = succeed("sed -n 2p base/channels.csv | cut -d, -f1 | tr -d '\\n'").output;
}

TestSuite(mahi_command, .init = set_up);

Test(mahi_command, columns_can_be_chosen_and_wrong_usage_is_refused)
{
#define FIRST_LINE(options) \
    succeed("hepcl mahi base/digis.csv --conditions base " options " | head -1").output
    cr_assert_str_eq(
        FIRST_LINE(""),
        "event,id,status,fit,energy,time,chi2,energyM0,amp0,amp1,amp2,amp3,amp4,amp5,amp6,amp7\n");
    cr_assert_str_eq(FIRST_LINE("--set pulseOffsets=0 --columns amp,iterations,run"),
                     "amp0,iterations,run\n");
    cr_assert_str_eq(
        succeed("hepcl mahi base/digis.csv --conditions base --columns amp3 | tail -n+2").output,
        succeed("hepcl mahi base/digis.csv --conditions base --columns energy | tail -n+2").output);
    cr_assert_str_eq(
        succeed("hepcl mahi base/digis.csv --conditions base --columns event,id").output,
        succeed("cut -d, -f1,2 base/digis.csv").output);
    expect_failure("hepcl mahi base/digis.csv --conditions base --columns amp8 -o out.csv", 2,
                   "no column 'amp8'");
    expect_failure("hepcl mahi base/digis.csv -o out.csv", 2, "--conditions DIR");
    expect_failure("hepcl mahi base/digis.csv --conditions base --strips", 2,
                   "unknown option --strips");
}

Test(mahi_command, a_corrupt_row_keeps_its_id_and_gets_a_status)
{
    scratch_file("a.csv",
                 text_of(HEADER "0,%s,0,3," CODES "\n0,%s,0,," CODES "\n0,-5,0,3," CODES
                                "\n0,7,0,3," CODES "\n0,%s,0,3,256,1,1,1,1,1,1,1\n0,%s,0,-1," CODES
                                "\n0,%s,0.0,3.0," CODES "\n",
                         id, id, id, id, id));
    const command_result run =
        succeed("hepcl mahi a.csv --conditions base --columns id,status,fit");
    cr_assert_str_eq(
        run.output,
        text_of("id,status,fit\n%s,0,2\n%s,6,0\n-5,6,0\n7,1,0\n%s,6,0\n%s,6,0\n%s,0,2\n", id, id,
                id, id, id));
    cr_assert(strstr(run.messages, "a.csv:5: digi not fitted: the conditions have no channel") &&
                  strstr(run.messages, "5 digis not fitted in all"),
              "%s", run.messages);
    expect_failure("hepcl mahi a.csv --conditions base --strict -o out.csv", 3,
                   "a.csv:3: a value is missing");
    expect_failure("sed 2s/90/x/ a.csv | hepcl mahi - --conditions base -o out.csv", 3,
                   ":2: column 8 (adc3): 'x'");
    expect_failure("cut -d, -f1-11 a.csv | hepcl mahi - --conditions base -o out.csv", 3,
                   "8 or 10 values of adc, not 7");
    expect_failure("sed 1s/adc4/adc8/ a.csv | hepcl mahi - --conditions base -o out.csv", 3,
                   "no column adc4");
}

Test(mahi_command, each_event_gets_its_own_conditions_in_any_batch)
{
    succeed("mkdir double few && awk -F, -v OFS=, 'NR == 1 {print \"id,respCorr\"} NR > 1 {print "
            "$1, 2}' "
            "base/channels.csv >double/respCorrs.csv && echo '{\"pulseOffsets\": [0]}' "
            ">few/conditions.json");
    const char *rows = "run,lumi," HEADER;
    const int places[][2] = {{300, 1}, {100, 9}, {200, 5}, {200, 4}, {200, 6}, {199, 99}};
    for (size_t i = 0; i < HEPCL_LENGTH(places); i++)
        rows = text_of("%s%d,%d,1,%s,0,3," CODES "\n", rows, places[i][0], places[i][1], id);
    scratch_file("a.csv", rows);
#define FOLDERS "--conditions few@300 --conditions base@100 --conditions double@200:5"
#define ALONE(run, folders) \
    text_of("sed -n '1p;/^%s,/p' a.csv | hepcl mahi - %s --columns energy | tail -1", run, folders)
    const char *unchanged = succeed(ALONE("100", "--conditions base")).output;
    const char *doubled = succeed(ALONE("100", "--conditions base --conditions double@1")).output;
    const char *single =
        succeed(ALONE("100", "--conditions base --conditions double@1 --set pulseOffsets=0"))
            .output;
    cr_assert(strcmp(unchanged, doubled) != 0 && strcmp(doubled, single) != 0);
    const char *wanted = text_of("conditions,energy\n0,%s1,%s2,%s1,%s2,%s1,%s", single, unchanged,
                                 doubled, unchanged, doubled, unchanged);
    for (int batch = 1; batch < 8; batch += 3)
        cr_assert_str_eq(
            succeed(text_of("hepcl mahi a.csv " FOLDERS
                            " --columns conditions,energy --queues 2 --batch %d --stats s.json",
                            batch))
                .output,
            wanted);
    cr_assert_str_eq(succeed("hepcl mahi a.csv " FOLDERS " --columns amp7 | head -2").output,
                     "amp7\n0\n");

    json_int_t uploads = 0, events = 0;
    const char *file = NULL;
    json_t *stats = json_load_file(scratch_path("s.json"), 0, NULL);
    cr_assert(!json_unpack(stats, "{s{sI} s[{} {} {sI s{s{ss}}}]}", "conditions_cache", "uploads",
                           &uploads, "conditions", "events", &events, "payloads", "respCorrs",
                           "file", &file));
    cr_assert(uploads == 15 && events == 2 && !strcmp(file, "double/respCorrs.csv"));

    expect_failure("hepcl mahi a.csv --conditions base@150 -o out.csv", 3,
                   "is of run 100, block 9, and the conditions start at run 150");
    expect_failure("hepcl mahi a.csv --conditions base@first -o out.csv", 2,
                   "DIR@RUN takes a whole number");
    expect_failure("hepcl mahi base/digis.csv -o out.csv " FOLDERS, 3, "has no column run");
}

Test(mahi_command, conditions_come_between_the_preset_and_the_users_keys)
{
#define CONFIG(options) succeed("hepcl mahi --conditions base --print-config " options).output
    cr_assert(strstr(CONFIG("--preset run2"), "\"chiSqSwitch\": -1,"));
    cr_assert(strstr(CONFIG("--set chiSqSwitch=4"), "\"chiSqSwitch\": 4,"));
    expect_failure("hepcl mahi base/digis.csv --conditions base --set dynamicPed=true", 3,
                   "with the conditions of base/conditions.json: 8 pulseOffsets");
}

Test(mahi_command, files_of_8_and_10_samples_share_a_run)
{
    succeed(text_of("cp -r %s mixed", own_data("mahi/mixed")));
    succeed("cut -d, -f1-12 mixed/digis.csv | sed '2,$s/^\\([0-9]*,[0-9]*,[0-9]*\\),4/\\1,3/' "
            ">short.csv");
    const char *apart = succeed("hepcl mahi short.csv --conditions mixed | "
                                "sed '1s/$/,event_series/;2,$s/$/,0/'; "
                                "hepcl mahi mixed/digis.csv --conditions mixed | sed '1d;s/$/,1/'")
                            .output;
    cr_assert_str_eq(
        succeed("hepcl mahi short.csv mixed/digis.csv --conditions mixed --batch 100").output,
        apart);
}

/* The fit has only the in-time pulse, since further pulses would take a share of the fluctuations
   and so lower the energy. */
Test(mahi_command, the_fit_finds_the_simulated_energies)
{
    succeed("for f in a b; do hepcl simulate hcal --events 2 --pileup 0 -o $f; done; diff -r "
            "a b");
    cr_assert_str_eq(succeed("wc -l <a/digis.csv").output, "31681\n");
    const command_result run =
        succeed("hepcl mahi a/digis.csv --conditions a --strict --set pulseOffsets=0 --columns "
                "energy | paste -d, - "
                "a/truth.csv | "
                "awk -F, 'NR > 1 && $4 > 5 {n++; sum += $1 / $4} END {print n, sum / n}'");
    char *rest = NULL;
    cr_assert_gt(strtod(run.output, &rest), 30);
    cr_assert_float_eq(strtod(rest, NULL), 1, 0.03, "%s", run.output);
    cr_assert(!strstr(run.messages, "warning"));
}
