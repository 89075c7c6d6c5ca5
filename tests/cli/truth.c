/* Tests the commands that read truth files: `hepcl score` and `hepcl train-gbts`. */
#include "support/fixture.h"

#include <jansson.h>

#define NUMBER(object, key) json_number_value(json_object_get(object, key))

static json_t *score_of(const char *arguments)
{
    return json_loads(succeed(text_of("hepcl score --json %s", arguments)).output, 0, NULL);
}

/* Writes an event of five particles with four hits each. By default only particles 1 and 2 count:
   3 is too soft, 4 is displaced, and the last, whose id is past 2^53, crosses only two layers. */
static void write_event(void)
{
    const char *hits = "hit_id,x,y,z,volume_id,layer_id\n", *truth = "hit_id,particle_id\n";
    for (int row = 19; row >= 0; row--)
        truth = text_of("%s%d,%s\n", truth, row + 1,
                        row < 16 ? text_of("%d", row / 4 + 1) : "9007199254740993");
    for (int row = 0; row < 20; row++)
        hits = text_of("%s%d,%d,%d,%d,8,%d\n", hits, row + 1, 30 + row % 4 * 40, row, row % 4 * 10,
                       row < 16 ? row % 4 : row % 2);
    scratch_file("event000000007-hits.csv", hits);
    scratch_file("event000000007-truth.csv", truth);
    scratch_file("event000000007-particles.csv",
                 "particle_id,vx,vy,vz,px,py,pz\n1,0,0,0,1.2,0,0.1\n2,0,0,9,0,4,-40\n3,0,0,0,0.9,0,"
                 "0\n4,2,0,0,5,0,0\n"
                 "9007199254740993,0,0,0,5,0,0\n9007199254740992,0,0,0,5,0,0\n");
}

Test(truth_commands, score_counts_as_the_manual_defines)
{
    write_event();
    scratch_file("s.csv", "event,hits\n7,0 1 2 7\n7,0 1 2 3\n7,4 5 10 11\n7,8 9 10 11\n");
    const json_t *score = score_of("s.csv *-hits.csv");
    cr_assert(NUMBER(score, "particles") == 2 && NUMBER(score, "efficiency") == 0.5 &&
              NUMBER(score, "fake_rate") == 0.25 && NUMBER(score, "duplicate_rate") == 0.25);
    cr_assert_eq(NUMBER(json_array_get(json_object_get(score, "by_pt"), 2), "efficiency"), 1);
    cr_assert_eq(NUMBER(json_array_get(json_object_get(score, "by_eta"), 2), "particles"), 1);
    cr_assert_eq(NUMBER(score_of("s.csv *-hits.csv --min-pt 0.5 --max-vertex-r 3 --min-layers 2"),
                        "particles"),
                 5);
    cr_assert(strstr(succeed("hepcl score s.csv *-hits.csv").output, "50.00 %"));

    scratch_file("t.csv", "bottom,middle,top\n5,6,8\n1,2,5\n");
    score = score_of("t.csv *-hits.csv --id-column hit_id");
    cr_assert(NUMBER(score, "found") == 1 && NUMBER(score, "fakes") == 1);
    cr_assert_eq(json_typeof(json_object_get(
                     json_loads(succeed("echo event,hits | hepcl score - *-hits.csv --json").output,
                                0, NULL),
                     "fake_rate")),
                 JSON_NULL);
}

Test(truth_commands, score_refuses_files_that_do_not_belong_together)
{
    write_event();
    expect_failure("printf 'event,hits\\n8,0 1 2\\n' | hepcl score - *-hits.csv", 3,
                   "event 8 is not among the hits");
    expect_failure("printf 'hits\\n0 1 20\\n' | hepcl score - *-hits.csv", 3, "names the hit 20");
    expect_failure("printf 'hits\\n0 1 x\\n' | hepcl score - *-hits.csv", 3, "is not a list");
    expect_failure("printf 'hits\\n0 1 2\\n' | hepcl score - *-hits.csv *-hits.csv", 3,
                   "cannot tell event 7");
    expect_failure("rm *-truth.csv; echo hits | hepcl score - *-hits.csv", 3,
                   "name one with --truth");
}

Test(truth_commands, score_reads_the_files_of_acts)
{
    scratch_file("event000000001-spacepoint.csv",
                 "measurement_id,geometry_id,x,y,z\n0,576460889742376960,30,1,0\n1,"
                 "576460889742376960,30,9,0\n"
                 "2,576461027181330432,70,2,0\n3,576461164620283904,110,3,0\n");
#define PARTS "particle_id_pv,particle_id_sv,particle_id_part,particle_id_gen,particle_id_subpart"
    scratch_file("event000000001-hits.csv", PARTS
                 ",geometry_id,tx,ty,tz\n1,0,2,0,0,576460889742376960,30,8.9,0\n1,0,1,0,0,"
                 "576460889742376960,30,1.1,0\n"
                 "1,0,1,0,0,576461027181330432,70,2,0\n1,0,1,0,0,576461164620283904,110,3,0\n");
    scratch_file("event000000001-particles_initial.csv",
                 PARTS ",vx,vy,vz,px,py,pz\n1,0,1,0,0,0,0,0,2,0,0\n1,0,2,0,0,0,0,0,2,0,0\n");
    scratch_file("s.csv", "hits\n0 2 3\n1 2 3\n1 2 3\n");
    const json_t *score = score_of("s.csv *-spacepoint.csv");
    cr_assert(NUMBER(score, "particles") == 1 && NUMBER(score, "found") == 1 &&
              NUMBER(score, "fakes") == 2);
    cr_assert_eq(NUMBER(score_of("s.csv *-hits.csv"), "duplicates"), 1);
}

static void expect_trained_well(const char *training, const char *hits)
{
    succeed(
        text_of("hepcl train-gbts %s -o tables && hepcl gbts %s --conditions tables -o seeds.csv",
                training, hits));
    const json_t *score = score_of(text_of("seeds.csv %s", hits));
    cr_assert(NUMBER(score, "particles") > 200 && NUMBER(score, "efficiency") >= 0.94 &&
                  NUMBER(score, "fake_rate") <= 0.015,
              "%g, %g", NUMBER(score, "efficiency"), NUMBER(score, "fake_rate"));
}

Test(truth_commands, tables_from_one_trackml_event_serve_another)
{
    expect_trained_well(outside_data("tracking/trackml/event000021000-hits.csv.gz"),
                        outside_data("tracking/trackml/event000021001-hits.csv.gz"));
}

/* Each fifth of the 100 muons is scored with tables from the other four. */
Test(truth_commands, tables_serve_the_open_data_detector)
{
    const char *stem = outside_data("tracking/acts-csv/odd/event000000092");
    double particles = 0, found = 0, fakes = 0;
    for (int fold = 0; fold < 5; fold++) {
        succeed(text_of("zcat %s-particles_initial.csv.gz | awk 'NR == 1 {print >\"a.csv\"; print "
                        ">\"b.csv\"; next} {print >(NR %% 5 == %d ? \"b.csv\" : \"a.csv\")}'",
                        stem, fold));
        const char *hits = text_of("%s-spacepoint.csv.gz", stem);
        succeed(text_of("hepcl train-gbts %s --particles a.csv -o tables && hepcl gbts %s "
                        "--conditions tables -o seeds.csv",
                        hits, hits));
        const json_t *score = score_of(text_of("seeds.csv %s --particles b.csv", hits));
        particles += NUMBER(score, "particles");
        found += NUMBER(score, "found");
        fakes += NUMBER(score, "fakes");
    }
    cr_assert(particles == 100 && found >= 94 && fakes == 0, "%g of %g, %g fakes", found, particles,
              fakes);
}

Test(truth_commands, training_measures_the_simulated_layers)
{
    succeed("hepcl simulate tracker --pileup 50 -o . && hepcl train-gbts *-hits.csv -o tables");
    cr_assert_str_eq(
        succeed("cut -d, -f1-4 tables/layers.csv | sort").output,
        succeed(text_of("cut -d, -f1-4 %s | sort", own_data("gbts/trackml-layers.csv"))).output);
    const double connections = strtod(file_contents(scratch_path("tables/connections.txt")), NULL);
    succeed("hepcl train-gbts *-hits.csv --threshold 0.2 --no-mirror -o few");
    cr_assert(connections > 25 &&
              strtod(file_contents(scratch_path("few/connections.txt")), NULL) < connections - 5);
}

Test(truth_commands, particle_columns_that_only_tracks_use_may_hold_text)
{
    succeed("hepcl simulate tracker --pileup 2 -o . && sed '1s/$/,particle_type,primary/; "
            "2,$s/$/,pi+,True/' *-particles.csv >named.csv");
    succeed("hepcl train-gbts *-hits.csv --particles named.csv -o tables && "
            "printf 'bottom,middle,top\\n0,1,2\\n' >seeds.csv");
    cr_assert_str_eq(succeed("hepcl score seeds.csv *-hits.csv --particles named.csv").output,
                     succeed("hepcl score seeds.csv *-hits.csv").output);
}

Test(truth_commands, training_breaks_a_cycle_and_says_so)
{
    scratch_file("a.csv", "x,y,z,volume_id,layer_id,particle_id\n30,0,1,1,1,1\n60,0,2,1,2,1\n0,30,-"
                          "5,1,1,2\n0,60,-9,1,2,2\n"
                          "0,60,9,1,2,3\n0,30,200,1,1,3\n");
    const command_result run = succeed("hepcl train-gbts a.csv -o tables");
    cr_assert(strstr(run.messages,
                     "from layer 81000 to 80000, with 1 step, is left out to break a cycle"),
              "%s", run.messages);
    cr_assert_str_eq(file_contents(scratch_path("tables/connections.txt")),
                     "1 0.2\n0 1 81000 80000 1 1 100\n100\n");
    succeed("hepcl gbts a.csv --conditions tables");
    expect_failure("cut -d, -f1-3,6 a.csv >b.csv; hepcl train-gbts b.csv -o none", 3,
                   "need volume_id and layer_id");
}

Test(truth_commands, truth_may_have_its_events_in_another_order_but_may_not_lack_one)
{
    succeed("hepcl simulate tracker --events 2 --pileup 1 -o e && "
            "hepcl convert e/*-hits.csv -o hits.csv && hepcl convert e/*-truth.csv -o truth.csv && "
            "hepcl convert e/*-particles.csv -o particles.csv && "
            "hepcl convert e/*1-truth.csv e/*0-truth.csv -o reversed.csv && "
            "hepcl gbts hits.csv --preset trackml -o seeds.csv");
    cr_assert_str_eq(succeed("hepcl score seeds.csv hits.csv --truth reversed.csv").output,
                     succeed("hepcl score seeds.csv e/*-hits.csv").output);
    expect_failure("hepcl score seeds.csv hits.csv --truth e/*0-truth.csv", 3,
                   "lacks event 1 of hits.csv");
}
