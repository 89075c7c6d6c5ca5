/* Tests `hepcl score` and `hepcl compare` on tracks. */
#include "support/fixture.h"

#include <jansson.h>
#include <math.h>

#define HEADER "d0,z0,phi,theta,qop,hits\n"
#define FIT "0,0,0,1.5,0.5,"

static json_t *score_of(const char *arguments)
{
    return json_loads(succeed(text_of("hepcl score --json %s", arguments)).output, 0, NULL);
}

/* A path such as "by_pt/2/found" leads through objects and arrays. */
static const json_t *member_at(const json_t *value, const char *path)
{
    while (*path) {
        const size_t length = strcspn(path, "/");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        path += length + (path[length] == '/');
    }
    return value;
}

static void expect_near(const json_t *score, const char *path, double expected, double tolerance)
{
    const json_t *found = member_at(score, path);
    cr_assert(json_is_number(found), "%s is no number", path);
    cr_assert_float_eq(json_number_value(found), expected, tolerance, "%s is %g, not %g", path,
                       json_number_value(found), expected);
}

static void expect_value(const json_t *score, const char *path, double expected)
{
    expect_near(score, path, expected, 1e-5);
}

/* Writes four particles with a hit on each of the layers, so particle p has the rows from
   (p - 1) * layers on. 1 is in class A, 2 only in B, 3 only in C, and 4 is marked as a secondary.
   The truth covers the first `known` layers, and gives each hit the weight of its particle's id. */
static void write_event(int layers, int known)
{
    const char *hits = "hit_id,x,y,z,volume_id,layer_id\n", *truth = "hit_id,particle_id,weight\n";
    for (int row = 0; row < 4 * layers; row++) {
        const int particle = row / layers + 1, layer = row % layers;
        hits = text_of("%s%d,%d,%d,0,8,%d\n", hits, row + 1, 30 + 40 * layer, 10 * particle, layer);
        if (layer < known) truth = text_of("%s%d,%d,%d\n", truth, row + 1, particle, particle);
    }
    scratch_file("event000000007-hits.csv", hits);
    scratch_file("event000000007-truth.csv", truth);
    scratch_file(
        "event000000007-particles.csv",
        text_of("particle_id,vx,vy,vz,px,py,pz,q,nhits,primary\n1,0,0,0,3,0,0,1,%d,1\n"
                "2,0,0,0,3,0,24,1,%d,1\n3,0,0,0,0.3,0,0,1,%d,1\n4,0.1,0,0,3,0,0,1,%d,False\n",
                layers, layers, layers, layers));
}

Test(score_tracks, counts_as_the_manual_defines)
{
    write_event(8, 8);
    /* The tracks are: particle 1 whole; a part of it; half of particle 2, which is too little; half
       of 2 and half of 3, which is a fake; one hit of 3, five times; and the secondary. */
    scratch_file("t.csv",
                 HEADER FIT "0 1 2 3 4 5 6 7\n" FIT "0 1 2\n" FIT "8 9 10 11\n" FIT
                            "12 13 16 17\n" FIT "18 18 18 18 18\n" FIT "24 25 26 27 28 19\n");
    const json_t *score = score_of("t.csv *-hits.csv");
    expect_value(score, "min_hits", 7);
    expect_value(score, "tracks", 6);
    expect_value(score, "fakes", 1);
    expect_value(score, "duplicates", 1);
    expect_value(score, "by_class/A/efficiency", 1);
    expect_value(score, "by_class/B/efficiency", 0.5);
    expect_value(score, "by_class/C/efficiency", 1.0 / 3);
    expect_value(score, "by_class/secondaries/efficiency", 1);
    expect_value(score, "event_score", 1 / 2.2);
    expect_value(score, "trackml_score", (8 * 1 + 5 * 4) / 80.0);
    cr_assert(json_is_null(member_at(score, "resolutions/d0/width")));
    expect_value(score_of("t.csv *-hits.csv --min-pt 1 --max-vertex-r 2"), "efficiency", 2.0 / 3);
    cr_assert(strstr(succeed("hepcl score t.csv *-hits.csv").output, "TrackML's score is 0.3500"));
}

Test(score_tracks, particles_need_four_layers_in_a_detector_that_gives_few_hits)
{
    write_event(5, 5);
    scratch_file("t.csv", HEADER FIT "0 1 2 3 4\n");
    const json_t *score = score_of("t.csv *-hits.csv");
    expect_value(score, "min_layers", 4);
    expect_value(score, "efficiency", 1.0 / 3);
    cr_assert(strstr(succeed("hepcl score t.csv *-hits.csv --min-layers 6").messages, "6 layers"));
}

Test(score_tracks, hits_without_truth_take_no_part)
{
    write_event(8, 3);
    scratch_file("t.csv", HEADER FIT "0 1 2 3 4 5 6 7\n" FIT "11 12 13 14\n");
    const json_t *score = score_of("t.csv *-hits.csv");
    expect_value(score, "min_hits", 7);
    expect_value(score, "found", 1);
    expect_value(score, "fakes", 0);
    expect_value(score, "tracks_without_truth", 1);
    cr_assert(strstr(succeed("hepcl score t.csv *-hits.csv").messages, "covers 12 of the 32 hits"));
}

Test(score_tracks, tracks_of_other_hits_are_refused_and_missing_values_are_reported)
{
    write_event(8, 8);
    scratch_file("t.csv", HEADER FIT "0 1 99\n");
    expect_failure("hepcl score t.csv *-hits.csv", 3, "the track on line 2 names the hit 99");
    scratch_file("t.csv", HEADER FIT "0 9 18 27\n");
    expect_failure("hepcl score t.csv *-hits.csv", 3, "1 of 1 tracks do not point along");
    scratch_file("t.csv", HEADER "nan,0,0,1.5,0.5,0 1 2 3 4\n");
    cr_assert(strstr(succeed("hepcl score t.csv *-hits.csv").messages, "missing or not finite"));
    succeed("cut -d, -f1-7 *-particles.csv >p.csv");
    cr_assert(
        strstr(succeed("hepcl score t.csv *-hits.csv --particles p.csv").messages, "column q"));
    scratch_file("t.csv", "event," HEADER);
    expect_value(score_of("t.csv *-hits.csv"), "tracks", 0);
}

/* The expected figures come from an independent script in pandas. */
Test(score_tracks, the_tracks_of_acts_get_their_known_figures)
{
    const char *ttbar = outside_data("tracks/ttbar"), *muons = outside_data("tracks/muons");
    succeed(text_of("hepcl convert %s/*-acts-wide.csv.gz -o wide.h5", ttbar));
    const json_t *score = score_of(text_of("wide.h5 %s/*-hits.csv.gz", ttbar));
    expect_near(score, "by_class/A/efficiency", 0.9646, 5e-5);
    expect_near(score, "by_class/B/efficiency", 0.9507, 5e-5);
    expect_near(score, "by_class/C/efficiency", 0.8969, 5e-5);
    expect_near(score, "fake_rate", 0.0012, 5e-5);
    expect_near(score, "event_score", 0.896, 5e-4);
    expect_near(score, "field", 2, 0.01);
    score = score_of(text_of("%s/*1-acts-kalman.csv.gz %s/*1-hits.csv.gz", muons, muons));
    expect_near(score, "resolutions/by_abs_eta/0/d0/width", 14.7e-3, 5e-5);
    expect_near(score, "resolutions/by_abs_eta/2/z0/width", 82.2e-3, 5e-5);
    expect_near(score, "resolutions/by_abs_eta/1/phi/width", 0.346e-3, 5e-7);
    expect_near(score, "resolutions/by_abs_eta/0/theta/width", 0.202e-3, 5e-7);
    expect_near(score, "resolutions/by_abs_eta/0/qop/width", 0.986e-2, 5e-6);
    expect_near(score, "resolutions/d0/pull_width", 1, 0.05);
}

Test(score_tracks, compare_takes_long_tracks_and_tolerances_in_their_errors)
{
    const char *hits = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20";
    scratch_file("a.csv", text_of("d0,z0,phi,theta,qop,var_d0,var_phi,hits\n"
                                  "0.1,5,3.1415,1,1,0.01,1e-6,%s\n",
                                  hits));
    scratch_file("b.csv",
                 text_of("d0,z0,phi,theta,qop,sigma_d0,hits\n0.25,5,-3.1415,1,1,0.05,%s\n", hits));
    cr_assert(strstr(succeed("hepcl compare a.csv b.csv --tolerance 2sigma").output, "Within"));
    cr_assert_eq(shell("hepcl compare a.csv b.csv --tolerance 1sigma").status, 1);
    succeed("hepcl compare b.csv a.csv --tolerance 1sigma+0.06");
    expect_failure("hepcl compare a.csv b.csv --tolerance z0=1sigma", 2, "var_z0 or sigma_z0");
    expect_failure("hepcl compare a.csv b.csv --tolerance 1sig", 2, "2sigma");
}
