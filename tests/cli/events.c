/* Tests that the command never joins two events into one, whatever the column of their numbers is
   named and whichever files they are in. */
#include "support/fixture.h"

#define SEED "hepcl triplet --preset generic "

static void write_three_events(void)
{
    succeed("hepcl simulate tracker --events 3 --pileup 2 -o sim && "
            "hepcl convert sim/*-hits.csv --columns event,x,y,z -o plain.csv && " SEED
            "plain.csv -o plain-seeds.csv");
}

static const char *events_as_read(const char *text, const char *options)
{
    scratch_file("in.csv", text);
    return succeed(text_of("hepcl convert in.csv %s -o -", options)).output;
}

Test(events, usual_names_of_the_column_are_known)
{
    static const char *const names[] = {
        "Event", "eventID", "EVENT_ID",      "eventNumber",          "evt", "event_nr", "EvtNum",
        "ievt",  "ev_id",   "mcEventNumber", "EventInfo.eventNumber"};
    for (size_t i = 0; i < HEPCL_LENGTH(names); i++)
        cr_assert_str_eq(events_as_read(text_of("x,%s\n1,7\n2,7\n3,9\n", names[i]), ""),
                         "event,x\n7,1\n7,2\n9,3\n", "%s", names[i]);
    cr_assert_str_eq(events_as_read("entry,subentry,x\n0,0,1\n0,1,2\n1,0,3\n", "--columns event,x"),
                     "event,x\n0,1\n0,2\n1,3\n");
    cr_assert_str_eq(events_as_read("runNumber,lumiBlock,evt,x\n5,1,7,1\n6,1,7,2\n", ""),
                     "event,run,lumi,x\n7,5,1,1\n7,6,1,2\n");
}

Test(events, a_doubtful_column_is_refused_until_the_user_decides)
{
    write_three_events();
    succeed("sed 1s/event/entry/ plain.csv >entry.csv && sed 1s/event/frame/ plain.csv >frame.csv");
    expect_failure(SEED "entry.csv -o out.csv", 3, "column entry takes another value");
    expect_failure(SEED "entry.csv -o out.csv", 3, "--event-column");
    succeed(SEED "entry.csv --event-column entry | cmp - plain-seeds.csv");
    succeed(SEED "frame.csv --event-column frame | cmp - plain-seeds.csv");
    cr_assert(strstr(succeed(SEED "entry.csv --event-column none").messages, "1 event,"));
    expect_failure(SEED "plain.csv --event-column frame -o out.csv", 3, "no column frame");
    expect_failure("sed 1s/event/event_key/ plain.csv | " SEED "- -o out.csv", 3,
                   "column event_key takes another value");
    scratch_file("two.csv", "evt,eventNumber,x\n1,2,3\n");
    expect_failure("hepcl convert two.csv -o out.csv", 3, "evt and eventNumber could both");
}

Test(events, results_keep_the_run_and_the_block)
{
    write_three_events();
    succeed("awk -F, -v OFS=, '{$1 = NR == 1 ? \"run,lumi,event\" : (100 + $1) \",4,1\"} 1' "
            "plain.csv >runs.csv && " SEED "runs.csv -o seeds.csv && " SEED "runs.csv -o seeds.h5");
    cr_assert_str_eq(succeed("cut -d, -f1,10- seeds.csv | uniq").output,
                     "event,run,lumi\n1,100,4\n1,101,4\n1,102,4\n");
    succeed("hepcl convert seeds.h5 -o - | cmp - seeds.csv");
    succeed("hepcl convert runs.csv --columns event,x,y,z -o without.csv");
    cr_assert(strstr(succeed(SEED "without.csv").messages, "3 events,"));
}

Test(events, equal_numbers_of_different_files_stay_apart)
{
    succeed("for seed in 1 2; do hepcl simulate tracker --pileup 5 --seed $seed -o s$seed; done");
    succeed(SEED "s?/*-hits.csv -o seeds.csv && " SEED "s?/*-hits.csv -o seeds.h5");
    cr_assert_str_eq(succeed("cut -d, -f1,10- seeds.csv | uniq").output,
                     "event,event_series\n0,0\n0,1\n");
    succeed("hepcl compare seeds.csv seeds.h5 && hepcl convert seeds.h5 -o - | cmp - seeds.csv");
    succeed("hepcl convert seeds.csv -o - | cmp - seeds.csv");

#define FOUND(files)                                                                               \
    strtol(succeed("hepcl score --json " files " | grep -m1 '\"found' | tr -cd 0-9").output, NULL, \
           10)
    succeed(SEED "s1/*-hits.csv -o 1.csv && " SEED "s2/*-hits.csv -o 2.csv");
    const long apart = FOUND("1.csv s1/*-hits.csv") + FOUND("2.csv s2/*-hits.csv");
    cr_assert(apart > 0 && apart == FOUND("seeds.csv s?/*-hits.csv"));
    expect_failure("hepcl score 1.csv s?/*-hits.csv", 3, "cannot tell event 0");
}

/* The writer has sent its first rows by the time that the number comes again. */
Test(events, a_late_repeat_of_a_number_adds_event_series_to_files_and_streams)
{
    succeed("(echo x; seq 200000) >event000000003.csv && "
            "(echo event,x; seq 200000 | sed s/^/3,/) >numbered.csv && "
            "hepcl convert numbered.csv -o numbered.h5");
    static const char *const inputs[] = {"event000000003.csv", "numbered.csv", "numbered.h5"};
    for (size_t i = 0; i < HEPCL_LENGTH(inputs); i++) {
        const char *convert = text_of("hepcl convert %s %s -o", inputs[i], inputs[i]);
        succeed(text_of("%s a.csv && %s a.csv.gz && %s /dev/null && %s - | cmp - a.csv && "
                        "zcat a.csv.gz | cmp - a.csv",
                        convert, convert, convert, convert));
        cr_assert_str_eq(succeed("cut -d, -f1,3 a.csv | uniq -c | tr -s ' '").output,
                         " 1 event,event_series\n 200000 3,0\n 200000 3,1\n");
    }
    succeed("hepcl convert a.csv -o - | cmp - a.csv");
    expect_failure("cat numbered.csv | hepcl convert numbered.csv - -o -", 5,
                   "write to a regular file");
}

Test(events, compare_pairs_events_of_one_number_in_their_order)
{
    scratch_file("a.csv", "event,id,energy,event_series\n1,5,1,0\n1,5,2,1\n1,5,3,2\n2,5,4,2\n");
    scratch_file("b.csv", "event,id,energy,event_series\n2,5,4,0\n1,5,1,0\n1,5,2,1\n1,5,3,2\n");
    cr_assert(strstr(succeed("hepcl compare a.csv b.csv").output, "The same."));
    succeed("sed -i s/5,2,1/5,9,1/ b.csv");
    cr_assert(strstr(shell("hepcl compare b.csv a.csv").output, "Different: 1 of the common rows"));
}
