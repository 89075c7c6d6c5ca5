/* The program against Acts' own output, and against the truth for settings that Acts refuses, in
   both shapes. */
#include "support/seeds.h"

#include <jansson.h>
#include <math.h>

static void expect_as_acts(const char *name, const char *arguments, const char *expected)
{
    const char *const shapes[] = {"cpu", "gpu"};
    for (size_t i = 0; i < HEPCL_LENGTH(shapes); i++) {
        const command_result run =
            shell("HEPCL_SHAPE=%s hepcl triplet %s -o %s.csv --stats %s.json", shapes[i], arguments,
                  shapes[i], shapes[i]);
        cr_assert_eq(run.status, 0, "%s: %s", name, run.messages);
    }
    cr_assert_eq(shell("cmp cpu.csv gpu.csv").status, 0, "%s: the shapes differ", name);
    cr_assert(
        json_equal(json_object_get(json_load_file(scratch_path("cpu.json"), 0, NULL), "counts"),
                   json_object_get(json_load_file(scratch_path("gpu.json"), 0, NULL), "counts")));

    const agreement with =
        compare_with_acts(seeds_of_file(scratch_path("cpu.csv")), seeds_of_file(expected));
    const size_t different = with.missing + with.extra;
    cr_assert_gt(with.common, 0);
    if (with.common + with.missing < 1000)
        cr_assert_eq(different, 0, "%s: %zu seeds differ", name, different);
    cr_assert_geq((double)with.common, 0.997 * (double)(with.common + different), "%s: overlap",
                  name);
    cr_assert_eq(with.untied, 0, "%s: %zu differences are not ties", name, with.untied);
    cr_assert_leq((double)with.imprecise, 0.001 * (double)with.common, "%s: values", name);
}

Test(cases, small_inputs_give_the_seeds_of_acts)
{
    static const char *const cases[][3] = {
        {"pixel", "pixel", ""}, {"pixel-confirm", "pixel", ""}, {"strip", "strip", "--strips"}};
    const char *folder = own_data("triplet");
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        expect_as_acts(cases[i][0],
                       text_of("%s/%s.csv --config %s/%s.json %s", folder, cases[i][1], folder,
                               cases[i][0], cases[i][2]),
                       text_of("%s/%s.seeds.csv", folder, cases[i][0]));
}

/* The expected files number only the selected rows, and hepcl numbers all. In these inputs the
 * selected rows come first, so the numbers are equal. */
Test(cases, public_events_agree_with_acts)
{
    const char *folder = outside_data("triplet");
    const json_t *cases = json_load_file(text_of("%s/cases.json", folder), 0, NULL);
    cr_assert_gt(json_array_size(cases), 0);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *one = json_array_get(cases, i);
#define FIELD(key) json_string_value(json_object_get(one, key))
        const char *arguments =
            text_of("%s/%s --config %s/%s%s", folder, FIELD("input"), folder, FIELD("config"),
                    json_is_true(json_object_get(one, "strips")) ? " --strips" : "");
        const json_t *volumes = json_object_get(json_object_get(one, "selection"), "volume_id");
        for (size_t k = 0; k < json_array_size(volumes); k++)
            arguments = text_of("%s --volumes %lld", arguments,
                                json_integer_value(json_array_get(volumes, k)));
        expect_as_acts(FIELD("name"), arguments, text_of("%s/%s", folder, FIELD("expected")));
    }
}

Test(cases, presets_have_the_published_values)
{
    const char *folder = outside_data("triplet");
    for (size_t i = 0; i < hepcl_triplet()->preset_count; i++) {
        const char *name = hepcl_triplet()->presets[i].name;
        const char *preset = shell("hepcl triplet --preset %s --print-config", name).output;
        cr_assert(strstr(preset, "minPt"));
        cr_assert_str_eq(
            preset, shell("hepcl triplet --config %s/%s.json --print-config", folder, name).output);
    }
}

static seed_list seeds_in_both_shapes(const char *arguments)
{
    succeed(
        text_of("HEPCL_SHAPE=cpu hepcl triplet %s -o cpu.csv && HEPCL_SHAPE=gpu hepcl triplet %s "
                "-o gpu.csv && cmp cpu.csv gpu.csv",
                arguments, arguments));
    return seeds_of_file(scratch_path("cpu.csv"));
}

static void expect_six_particles_found(const char *arguments)
{
    const char *explained =
        succeed(text_of("hepcl explain triplet %s --min-pt 0 --max-vertex-r 60", arguments)).output;
    cr_assert(strstr(explained, "6 particles: 6 found"), "%s", explained);
}

Test(cases, a_reversed_field_reverses_the_charges)
{
    /* Those of reversed-particles.csv, whose particles have four hits each. */
    static const int charges[] = {1, -1, -1, -1, -1, 1};
    const char *input = text_of("%s --preset generic", own_data("triplet/reversed-hits.csv"));
    const seed_list forward = seeds_in_both_shapes(text_of("%s --set bFieldInZ=1.7", input)),
                    reversed = seeds_in_both_shapes(text_of("%s --set bFieldInZ=-1.7", input));
    cr_assert(forward.count == 24 && reversed.count == 24);
    for (size_t i = 0; i < reversed.count; i++) {
        const seed *a = &forward.at[i], *b = &reversed.at[i];
        cr_assert(a->bottom == b->bottom && a->middle == b->middle && a->top == b->top &&
                  a->quality == b->quality && a->vertex_z == b->vertex_z && a->phi == b->phi &&
                  a->theta == b->theta && a->qop == -b->qop);
        const size_t particle = b->middle / 4;
        cr_assert_gt(b->qop * charges[particle], 0);
    }
    succeed(text_of("mkdir run && echo '{\"bFieldInZ\": -1.7}' >run/conditions.json && "
                    "hepcl triplet %s --conditions run | cmp - cpu.csv",
                    input));
    expect_six_particles_found(text_of("%s --conditions run", input));
    const char *explain =
        text_of("hepcl explain triplet %s --set minPt=1.5 --set bFieldInZ", input);
    const char *lost = succeed(text_of("%s=-1.7", explain)).output;
    cr_assert(strstr(lost, "minPt"));
    cr_assert_str_eq(lost, succeed(text_of("%s=1.7", explain)).output);
}

Test(cases, a_straight_track_has_no_charge_in_either_field)
{
    scratch_file("line.csv", "x,y,z\n40,0,0\n90,0,0\n150,0,0\n");
    for (int field = -2; field <= 2; field += 4) {
        const seed_list seeds = seeds_in_both_shapes(text_of("line.csv --set bFieldInZ=%d", field));
        cr_assert(seeds.count == 1 && seeds.at[0].qop == 0 && !signbit(seeds.at[0].qop));
    }
}

/* With soft.json the softest helix turns back before rMax, and displaced.json has an impactMax
   above rMax - deltaRMax. */
Test(cases, soft_and_displaced_settings_seed_every_particle)
{
    const char *const stems[] = {own_data("triplet/soft"), own_data("triplet/displaced")};
    for (size_t i = 0; i < HEPCL_LENGTH(stems); i++) {
        const char *arguments = text_of("%s-hits.csv --config %s.json", stems[i], stems[i]);
        cr_assert_geq(seeds_in_both_shapes(arguments).count, 6);
        expect_six_particles_found(arguments);
    }
}
