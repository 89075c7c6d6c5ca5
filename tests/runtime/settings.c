/* Copies of settings, and the preset that they remember. */
#include "support/allocations.h"
#include "support/repeater.h"

static hepcl_status remark_on_every_check(hepcl_settings *settings, hepcl_error *err)
{
    return hepcl_settings_add_remark(settings, err, HEPCL_REMARK_DERIVED, "checked");
}

/* An algorithm with two presets, a list, and two keys that the record "advice" may suggest. */
static hepcl_settings *new_settings(void)
{
    static const hepcl_key keys[] = {{"low", .initial = 1, .maximum = 9, .record = "advice"},
                                     {"high", .initial = 2, .maximum = 9, .record = "advice"},
                                     {"edges", .maximum = 9, .list_width = 1},
                                     {"untouched", .initial = 3, .maximum = 9}};
    static const double four = 4, five = 5;
    static const hepcl_preset_value loose = {"low", &four, 1}, tight = {"low", &five, 1};
    static const hepcl_preset presets[] = {{"loose", &loose, 1}, {"tight", &tight, 1}};
    static const hepcl_record_spec advice = {"advice", HEPCL_RECORD_SUGGESTED_KEYS};
    static hepcl_algorithm algorithm;
    algorithm = *repeater();
    algorithm.keys = keys;
    algorithm.key_count = HEPCL_LENGTH(keys);
    algorithm.presets = presets;
    algorithm.preset_count = HEPCL_LENGTH(presets);
    algorithm.records = &advice;
    algorithm.check = remark_on_every_check;
    return settings_from(&algorithm, "");
}

/* The key low comes from a preset, and high and edges are set by name. */
static hepcl_settings *filled_settings(void)
{
    hepcl_settings *settings = new_settings();
    OK(hepcl_settings_preset(settings, "loose", &error));
    OK(hepcl_settings_set(settings, "high", 6, &error));
    OK(hepcl_settings_set_list(settings, "edges", (double[]){1, 2, 3}, 3, &error));
    return settings;
}

static hepcl_settings *copy_of(const hepcl_settings *settings)
{
    hepcl_settings *copy = NULL;
    OK(hepcl_settings_copy(settings, &copy, &error));
    return copy;
}

Test(settings_copy, has_the_same_keys_set_and_outlives_the_original)
{
    hepcl_settings *original = filled_settings(), *copy = copy_of(original);
    cr_assert_eq(hepcl_settings_algorithm(copy), hepcl_settings_algorithm(original));
    hepcl_settings_release(original);
    cr_assert(hepcl_settings_get(copy, "low") == 4 && hepcl_settings_get(copy, "high") == 6);
    size_t count = 0;
    const double *edges = hepcl_settings_get_list(copy, "edges", &count);
    cr_assert(count == 3 && edges[0] == 1 && edges[1] == 2 && edges[2] == 3);
    cr_assert(hepcl_settings_is_set(copy, "low") && !hepcl_settings_is_set(copy, "untouched"));
    cr_assert(hepcl_settings_get(copy, "untouched") == 3);
}

Test(settings_copy, keeps_a_list_that_was_set_to_be_empty)
{
    hepcl_settings *original = new_settings();
    OK(hepcl_settings_set_list(original, "edges", NULL, 0, &error));
    cr_assert(hepcl_settings_is_set(copy_of(original), "edges"));
}

Test(settings_copy, changes_to_either_leave_the_other_alone)
{
    hepcl_settings *original = filled_settings(), *copy = copy_of(original);
    OK(hepcl_settings_set(copy, "high", 7, &error));
    OK(hepcl_settings_preset(original, "tight", &error));
    cr_assert(hepcl_settings_get(original, "high") == 6 && hepcl_settings_get(copy, "low") == 4);
    cr_assert_str_eq(hepcl_settings_last_preset(copy), "loose");
}

Test(settings_copy, has_no_remarks)
{
    hepcl_settings *original = new_settings();
    OK(hepcl_settings_check(original, &error));
    cr_assert_null(hepcl_settings_remark(copy_of(original), HEPCL_REMARK_DERIVED, 0));
    cr_assert_str_eq(hepcl_settings_remark(original, HEPCL_REMARK_DERIVED, 0), "checked");
}

Test(settings_copy, conditions_still_replace_a_presets_key_but_not_one_set_by_name)
{
    const double suggested = 8;
    const hepcl_column columns[] = {{"low", HEPCL_F64, &suggested},
                                    {"high", HEPCL_F64, &suggested}};
    hepcl_table *view = NULL;
    hepcl_payload *payload = NULL;
    hepcl_conditions *conditions = NULL;
    OK(hepcl_table_view(columns, 2, 1, &view, &error));
    OK(hepcl_payload_create(view, &payload, &error));
    OK(hepcl_conditions_create(&conditions, &error));
    OK(hepcl_conditions_add(conditions, "advice", 0, HEPCL_UNTIL_NEXT, payload, &error));
    hepcl_settings *in_force = NULL;
    OK(hepcl_conditions_settings(conditions, 0, copy_of(filled_settings()), &in_force, &error));
    cr_assert(hepcl_settings_get(in_force, "low") == 8 &&
              hepcl_settings_get(in_force, "high") == 6);
}

Test(settings_copy, null_arguments_are_named)
{
    hepcl_settings *original = new_settings(), *copy = original;
    FAILS(hepcl_settings_copy(NULL, &copy, &error), HEPCL_E_ARGUMENT, "settings is null");
    cr_assert_null(copy);
    FAILS(hepcl_settings_copy(original, NULL, &error), HEPCL_E_ARGUMENT, "out is null");
}

Test(settings_copy, any_allocation_may_fail)
{
    const hepcl_settings *original = filled_settings();
    for (int nth = 1, fired = true; fired; nth++) {
        hepcl_settings *copy = NULL;
        allocations_watch(nth, false);
        const hepcl_status status = hepcl_settings_copy(original, &copy, &error);
        const bool has_copy = copy;
        hepcl_settings_release(copy);
        fired = allocations_unwatch() >= nth;
        cr_assert(fired || nth > 1, "no allocation was seen");
        cr_assert_eq(status, fired ? HEPCL_E_MEMORY : HEPCL_OK, "allocation %d", nth);
        cr_assert_eq(has_copy, !fired, "allocation %d", nth);
        cr_assert_eq(allocations_alive(), 0, "allocation %d", nth);
    }
}

Test(last_preset, is_null_until_one_is_applied)
{
    hepcl_settings *settings = new_settings();
    OK(hepcl_settings_set(settings, "low", 4, &error));
    cr_assert_null(hepcl_settings_last_preset(settings));
    cr_assert_null(hepcl_settings_last_preset(copy_of(settings)));
}

Test(last_preset, is_the_latest_one_applied_and_points_into_the_algorithm)
{
    hepcl_settings *settings = filled_settings();
    char name[] = "tight";
    OK(hepcl_settings_preset(settings, name, &error));
    cr_assert_eq(hepcl_settings_last_preset(settings),
                 hepcl_settings_algorithm(settings)->presets[1].name);
}

Test(last_preset, survives_an_unknown_preset_and_changes_of_keys)
{
    hepcl_settings *settings = filled_settings();
    FAILS(hepcl_settings_preset(settings, "medium", &error), HEPCL_E_SETTINGS,
          "there are loose, tight");
    OK(hepcl_settings_reset(settings, "low", &error));
    cr_assert_str_eq(hepcl_settings_last_preset(settings), "loose");
}
