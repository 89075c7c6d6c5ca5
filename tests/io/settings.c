/* Settings from JSON and from KEY=VALUE, and back. */
#include "support/events.h"

#include <math.h>

static hepcl_status read_text(hepcl_settings *settings, const char *text)
{
    return hepcl_settings_read_json(settings, scratch_file("config.json", text), &error);
}

Test(settings, json_sets_nests_and_resets)
{
    hepcl_settings *settings =
        settings_from(hepcl_triplet(), "minPt=.7 deltaZMax=5 seedConfirmation=True");
    OK(read_text(
        settings,
        "\xEF\xBB\xBF{\"deltaRMin\": 9, \"deltaZMax\": null,\r\n\"rRangeMiddleSP\": [[1, 2]],"
        "\"forwardSeedConfirmationRange\": {\"nTopForLargeR\": 2.0}}"));
    cr_assert_eq(hepcl_settings_get(settings, "minPt"), 0.7);
    cr_assert_eq(hepcl_settings_get(settings, "seedConfirmation"), 1);
    cr_assert_eq(hepcl_settings_get(settings, "deltaRMinTop"), 9);
    cr_assert_eq(hepcl_settings_get(settings, "deltaZMax"), INFINITY);
    cr_assert_eq(hepcl_settings_get(settings, "forwardSeedConfirmationRange.nTopForLargeR"), 2);
    size_t count = 0;
    cr_assert(hepcl_settings_get_list(settings, "rRangeMiddleSP", &count)[1] == 2 && count == 2);
}

Test(settings, errors_name_the_key)
{
    static const char *const cases[][2] = {
        {"{\"minpt\": 1}", "unknown key 'minpt' for triplet; the nearest is 'minPt'"},
        {"{\"nTopForLargeR\": 1}", "centralSeedConfirmationRange.nTopForLargeR"},
        {"{\"centralSeedConfirmationRange\": {\"rMax\": 1}}", "centralSeedConfirmationRange.rMax'"},
        {"{\"centralSeedConfirmationRange\": 1}", "takes an object"},
        {"{\"impactMax\": -1}", "impactMax is -1, outside its range"},
        {"{\"maxSeedsPerSpM\": 1.5}", "maxSeedsPerSpM must be a whole number"},
        {"{\"minPt\": \"low\"}", "minPt takes a number"},
        {"{\"minPt\": true}", "minPt takes a number"},
        {"{\"useExtraCuts\": 2}", "useExtraCuts must be true or false"},
        {"{\"zBinNeighborsTop\": [[0, 1], [0]]}", "entry 2 of zBinNeighborsTop"},
        {"{\"minPt\": 1,\n\"minPt\": 2}", "config.json:2:"},
        {"[]", "not a JSON object"},
    };
    hepcl_settings *settings = settings_from(hepcl_triplet(), "");
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        FAILS(read_text(settings, cases[i][0]), HEPCL_E_SETTINGS, cases[i][1]);
    FAILS(hepcl_settings_assign(settings, "minPt=0,5", &error), HEPCL_E_SETTINGS,
          "minPt takes a number");
    FAILS(hepcl_settings_preset(settings, "itk", &error), HEPCL_E_SETTINGS,
          "there are generic, traccc, itk-pixel");
    shell("head -c 67108865 /dev/zero | tr '\\0' ' ' >large.json");
    FAILS(hepcl_settings_read_json(settings, scratch_path("large.json"), &error), HEPCL_E_LIMIT,
          "64 MiB");
}

Test(settings, printed_settings_read_back)
{
    for (uint64_t trial = 0; trial < 30; trial++) {
        random_source random = random_stream(1, trial);
        hepcl_settings *first = random_settings(&random, trial % 2),
                       *second = random_settings(&random, false);
        OK(hepcl_settings_set(first, "rMaxMiddle", INFINITY, &error));
        char *text = NULL;
        OK(hepcl_settings_to_json(first, &text, &error));
        OK(read_text(second, text));
        const hepcl_key *key = NULL;
        for (size_t i = 0; (key = hepcl_settings_key(first, i)); i++) {
            size_t count = 0, other_count = 0;
            const double *values = hepcl_settings_get_list(first, key->name, &count);
            const double *others = hepcl_settings_get_list(second, key->name, &other_count);
            cr_assert_eq(count, other_count, "%s", key->name);
            for (size_t k = 0; k < count; k++) cr_assert_eq(values[k], others[k], "%s", key->name);
        }
    }
}
