/* Tests that `score` and `explain` count the right particles, whatever the field, the position of
   the beam and the numbering of the particles. */
#include "support/fixture.h"

#include <jansson.h>

static json_t *score_of(const char *arguments)
{
    return json_loads(succeed(text_of("hepcl score --json %s", arguments)).output, 0, NULL);
}

static json_int_t count_in(const json_t *score, const char *name)
{
    return json_integer_value(json_object_get(score, name));
}

static void expect_all_six_found(const char *name, const char *settings)
{
    succeed(text_of("cp %s/%s-* . && hepcl triplet %s-hits.csv --preset generic %s -o seeds.csv",
                    own_data("dialects/truth"), name, name, settings));
    const json_t *score = score_of(text_of("seeds.csv %s-hits.csv", name));
    cr_assert(count_in(score, "particles") == 6 && count_in(score, "found") == 6, "%s", name);
    cr_assert(count_in(score, "fakes") == 0, "%s", name);
    cr_assert(strstr(
        succeed(text_of("hepcl explain triplet %s-hits.csv --preset generic %s", name, settings))
            .output,
        "6 particles: 6 found"));
}

Test(judging, a_listed_particle_0_counts_and_minus_1_is_noise)
{
    expect_all_six_found("from-zero", "");
    expect_all_six_found("noise", "");
}

Test(judging, vertices_are_measured_from_the_beam)
{
    expect_all_six_found("beam", "--set beamPosX=-0.72 --set beamPosY=1.41");
    cr_assert(count_in(score_of("seeds.csv beam-hits.csv --beam -0.72,1.41"), "found") == 6);
    cr_assert(strstr(succeed("hepcl score seeds.csv beam-hits.csv --beam 0,0").messages,
                     "--max-vertex-r"));
    cr_assert(
        strstr(succeed("hepcl score seeds.csv beam-hits.csv --min-pt 50").messages, "--min-pt"));
}

Test(judging, seeds_are_binned_by_their_own_momenta)
{
    succeed("hepcl simulate tracker --pileup 5 -o sim && hepcl triplet sim/*-hits.csv "
            "--preset generic --set bFieldInZ=0.5 --set minPt=0.125 -o seeds.csv");
    const json_t *bins = json_object_get(score_of("seeds.csv sim/*-hits.csv"), "by_pt");
    cr_assert(json_equal(
        bins, json_object_get(score_of("seeds.csv sim/*-hits.csv --field 0.5"), "by_pt")));
    const char *soft =
        succeed("awk -F, 'NR > 1 && (sin($8) / $9) ^ 2 < 0.25' seeds.csv | wc -l").output;
    cr_assert_eq(count_in(json_array_get(bins, 0), "seeds"), strtol(soft, NULL, 10));
}

Test(judging, hit_ids_are_not_mistaken_for_row_numbers)
{
    succeed("hepcl simulate tracker --pileup 5 -o sim && for out in ids.csv ids.h5; do "
            "hepcl triplet sim/*-hits.csv --id-column hit_id -o $out || exit; done && "
            "hepcl triplet sim/*-hits.csv -o rows.csv");
    cr_assert(json_equal(score_of("ids.h5 sim/*-hits.csv"), score_of("rows.csv sim/*-hits.csv")));
    expect_failure("hepcl score ids.csv sim/*-hits.csv", 3, "--id-column");
}
