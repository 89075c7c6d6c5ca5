/* The vertex finder on bad tracks and keys, on huge events, and against a wrong beam spot. */
#include "algorithms/vertices/reference/collisions.h"
#include "support/fixture.h"

#include <math.h>

#define HEADER "d0,z0,phi,theta,qop,var_d0,cov_d0_z0,var_z0\n"
#define TWO_TRACKS "0,5,1,1,1,1e-3,0,1e-3\n0,5,2,2,-1,1e-3,0,1e-3\n"

Test(vertex_failures, a_bad_track_is_named_and_changes_no_vertex)
{
    scratch_file("good.csv", HEADER TWO_TRACKS);
    scratch_file("bad.csv", HEADER "0,nan,1,1,1,1e-3,0,1e-3\n0,5,90,1,1,1e-3,0,1e-3\n"
                                   "0,5,1,1,1,1e-3,2e-3,1e-3\n" TWO_TRACKS);
    const command_result bad = succeed("hepcl vertices bad.csv --output links=links.csv");
    cr_assert_str_eq(bad.output, succeed("hepcl vertices good.csv").output);
    cr_assert(strstr(bad.messages, "bad.csv:2: track left out: a value is missing or not finite") &&
                  strstr(bad.messages, "bad.csv:3: track left out: phi or theta") &&
                  strstr(bad.messages, "bad.csv:4: track left out: the covariance"),
              "%s", bad.messages);
    cr_assert(strstr(file_contents(scratch_path("links.csv")),
                     "event,vertex,weight\n0,-1,0\n0,-1,0\n0,-1,0\n0,0,0.9"));
    expect_failure("hepcl vertices bad.csv --strict -o out.csv", 3, "bad.csv:2");
}

Test(vertex_failures, impossible_keys_and_missing_columns_are_named)
{
    scratch_file("good.csv", HEADER TWO_TRACKS);
    const char *const keys[] = {"cellSize=2.1", "errorMax=11",  "chi2Max=101",
                                "background=0", "beamSigmaX=0", "zRange=-1"};
    for (size_t i = 0; i < HEPCL_LENGTH(keys); i++)
        expect_failure(text_of("hepcl vertices good.csv --set %s -o out.csv", keys[i]), 3,
                       text_of("%.*s", (int)strcspn(keys[i], "="), keys[i]));
    expect_failure("hepcl vertices good.csv --set cellSize=1e-5 -o out.csv", 3,
                   "the limit is 8388608");
    expect_failure("cut -d, -f1-7 good.csv >cut.csv; hepcl vertices cut.csv -o out.csv", 3,
                   "var_z0");
}

Test(vertex_failures, the_names_in_acts_files_of_tracks_are_read)
{
    scratch_file("good.csv", HEADER TWO_TRACKS);
    cr_assert_str_eq(succeed("sed 1s/cov_d0_z0/cov_d0z0/ good.csv | hepcl vertices -").output,
                     succeed("hepcl vertices good.csv").output);
}

static hepcl_table *many_tracks(const collision_model *model, size_t count)
{
    perigee *tracks = calloc(count, sizeof *tracks);
    random_source random = random_stream(3, 0);
    simulate_collisions(model, &random, tracks, count);
    hepcl_table *view = NULL;
    OK(view_of_perigees(tracks, count, &view, &error));
    return view;
}

/* The sums of so many precise tracks pass 32 bits thousands of times. */
TestShapes(vertex_failures, one_collision_of_200000_tracks_is_found_where_it_is)
{
    rig device = rig_in_shape(shape);
    rig_configure(&device, settings_from(hepcl_vertices(), ""));
    const collision_model model = {.beam = {0, 0, 12.5}, .mean_tracks = 1e9};
    const hepcl_table *found = rig_run(&device, many_tracks(&model, 200000));
    cr_assert_float_eq(*(const float *)hepcl_table_find(found, "z")->data, 12.5, 1e-3);
    cr_assert_gt(*(const uint32_t *)hepcl_table_find(found, "tracks")->data, 180000);
}

TestShapes(vertex_failures, too_many_pairs_of_tracks_and_centres_are_refused)
{
    rig device = rig_in_shape(shape);
    rig_configure(&device, settings_from(hepcl_vertices(), "cellSize=1e-4"));
    const collision_model model = {.sigmas = {0, 0, 50}, .mean_tracks = 2};
    hepcl_table *found = NULL;
    FAILS(hepcl_run(device.queue, device.processor, many_tracks(&model, 200000), NULL, &found,
                    &error),
          HEPCL_E_LIMIT, "max_work");
    cr_assert(hepcl_table_rows(rig_run(&device, many_tracks(&model, 100))));
}
