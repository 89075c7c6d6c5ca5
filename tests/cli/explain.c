/* Tests `hepcl explain`, which tells which cut loses a track. */
#include "support/fixture.h"

#include <jansson.h>
#include <math.h>

#define NUMBER(object, key) json_number_value(json_object_get(object, key))

static json_t *json_from(const char *command)
{
    return json_loads(succeed(text_of("hepcl %s --json", command)).output, 0, NULL);
}

/* Writes track.csv with the hits that a track from the origin leaves on TrackML's four pixel
   barrels in 2 T, the outermost first. */
static void write_helix(double pt)
{
    const double radii[] = {32, 72, 116, 172}, radius = pt / (2 * 0.000299792458);
    const char *text = "hit_id,x,y,z,volume_id,layer_id\n";
    for (int i = 3; i >= 0; i--) {
        const double turn = asin(radii[i] / (2 * radius));
        text = text_of("%s%d,%.6f,%.6f,%.6f,8,%d\n", text, 10 + i, radii[i] * cos(turn),
                       radii[i] * sin(turn), radius * turn, 2 + 2 * i);
    }
    scratch_file("track.csv", text);
}

Test(explain, names_the_cut_its_value_and_its_limit)
{
    write_helix(0.49);
#define TRIPLET "hepcl explain triplet track.csv --preset generic --hits 1,2,3"
    cr_assert_str_eq(succeed(TRIPLET).output,
                     "Event 0: lost to minPt. Nearest to a seed: hits 3,2,1\n"
                     "  minPt: pT of the circle: 0.49 GeV, limit 0.5 GeV; hits 3,2,1\n");
    cr_assert_str_eq(succeed(TRIPLET " --set minPt=0.48").output,
                     "Event 0: found, as the seed of hits 3,2,1\n");
    cr_assert(strstr(succeed(TRIPLET " --set 'seedingLayers=[[8,2],[8,6],[8,8]]'").output,
                     "the number of good hits: 2, limit 3"));

    write_helix(2);
#define GBTS "hepcl explain gbts track.csv --preset trackml --id-column hit_id --hits 10,11,12"
    cr_assert(strstr(succeed(GBTS ",13 --set minLevel=4").output,
                     "minLevel: the number of its layers, less one: 3, limit 4"));
    cr_assert(strstr(succeed(GBTS ",13").output, "found, as the seed of hits 10,11,12,13"));
    cr_assert(strstr(succeed(GBTS ",13 --set maxAbsTau=0.49").output, "limit 0.49; hits 12,13"));
}

Test(explain, the_ranking_adds_up_to_what_score_misses)
{
    succeed("hepcl simulate tracker --events 2 --pileup 20 -o .");
    const char *const seeders[] = {"triplet --preset itk-pixel", "gbts --preset trackml"};
    for (size_t i = 0; i < HEPCL_LENGTH(seeders); i++) {
        succeed(text_of("hepcl %s *-hits.csv -o seeds.csv", seeders[i]));
        const json_t *score = json_from("score seeds.csv *-hits.csv --min-pt 0.6");
        const json_t *all = json_from(text_of("explain %s *-hits.csv --min-pt 0.6", seeders[i]));
        cr_assert(NUMBER(all, "particles") == NUMBER(score, "particles") &&
                  NUMBER(all, "found") == NUMBER(score, "found"));
        const json_t *cuts = json_object_get(all, "cuts"), *tracks = json_object_get(all, "tracks");
        double lost = 0;
        for (size_t k = 0; k < json_array_size(cuts); k++) {
            lost += NUMBER(json_array_get(cuts, k), "lost");
            cr_assert(!k || NUMBER(json_array_get(cuts, k), "lost") <=
                                NUMBER(json_array_get(cuts, k - 1), "lost"));
        }
        cr_assert(lost > 0 && lost == NUMBER(all, "particles") - NUMBER(all, "found") &&
                  lost == json_array_size(tracks));

        const json_t *first = json_array_get(tracks, 0);
        const json_t *one =
            json_from(text_of("explain %s *-hits.csv --event 0 --particle %s", seeders[i],
                              json_string_value(json_object_get(first, "particle"))));
        cr_assert(json_equal(json_array_get(json_object_get(one, "tracks"), 0), first));
        cr_assert(strstr(succeed(text_of("hepcl explain %s *-hits.csv", seeders[i])).output,
                         "lost  alone  cut"));
    }
}

Test(explain, takes_conditions_and_bad_hits_into_account)
{
    write_helix(0.55);
    succeed("mkdir weak && echo '{\"bFieldInZ\": 1.5}' > weak/conditions.json && echo "
            "9,nan,1,1,8,2 >> track.csv");
    cr_assert(strstr(succeed(TRIPLET " --conditions weak").output, "0.4125 GeV, limit 0.5 GeV"));
    cr_assert(strstr(succeed("hepcl explain triplet track.csv --hits 2,3,4").output,
                     "good hits: 2, limit 3"));
    cr_assert(strstr(succeed("hepcl explain gbts track.csv --preset trackml --hits 1,2,3,4").output,
                     "a hit is bad"));
}

Test(explain, refuses_what_it_cannot_answer)
{
    write_helix(1);
    expect_failure("hepcl explain track.csv", 2, "triplet or gbts");
    expect_failure("hepcl explain triplet track.csv", 3, "--truth");
    expect_failure("hepcl explain triplet track.csv --hits 0,1,4", 3, "no hit 4");
    expect_failure("hepcl explain triplet track.csv --hits 0,1,1", 2, "twice");
    expect_failure("hepcl explain triplet track.csv track.csv --hits 0,1,2", 2, "--event");
    expect_failure("hepcl explain triplet track.csv --hits 0,1,2 --event 5", 3, "no event 5");
    succeed("echo x,y,z,particle_id > long.csv && seq -f %g,1,1,7 201 >> long.csv");
    expect_failure("hepcl explain triplet long.csv", 3, "limit of 200 hits");
    expect_failure("hepcl explain triplet long.csv --particle 8", 3, "particle 8 has no hit");
}
