/* The program against Acts' own output, in both shapes. */
#include "support/seeds.h"

#include <jansson.h>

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

Test(cases, small)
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

/* The expected files count the selected rows. In these inputs those come first, so all rows do too.
 */
Test(cases, public_events)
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
