/* Payloads, their identities, and their intervals of validity. */
#include "support/repeater.h"
#include "support/shim.h"

static bool same_identity(const hepcl_payload *a, const hepcl_payload *b)
{
    return hepcl_payload_identity(a).high == hepcl_payload_identity(b).high &&
           hepcl_payload_identity(a).low == hepcl_payload_identity(b).low;
}

static hepcl_payload *payload_of(hepcl_column column, size_t rows)
{
    hepcl_table *view = NULL;
    hepcl_payload *payload = NULL;
    OK(hepcl_table_view(&column, 1, rows, &view, &error));
    OK(hepcl_payload_create(view, &payload, &error));
    hepcl_table_release(view);
    return payload;
}

Test(conditions, a_payload_is_a_copy_that_needs_no_device)
{
    setenv("OCL_ICD_VENDORS", scratch_path(""), 1);
    uint32_t values[] = {4, 5};
    const hepcl_payload *payload = payload_of((hepcl_column){"gain", HEPCL_U32, values, 0, 1}, 2);
    values[1] = 0;
    cr_assert_eq(
        ((const uint32_t *)hepcl_table_find(hepcl_payload_table(payload), "gain")->data)[1], 5);
}

Test(conditions, identity_follows_layout_and_contents)
{
    const uint32_t values[] = {4, 5}, spaced[] = {4, 9, 5, 9};
    const hepcl_payload *first = payload_of((hepcl_column){"gain", HEPCL_U32, values, 0, 1}, 2);
    cr_assert(same_identity(first, payload_of((hepcl_column){"gain", HEPCL_U32, spaced, 8, 1}, 2)));
    cr_assert_not(
        same_identity(first, payload_of((hepcl_column){"gain", HEPCL_U32, spaced, 0, 1}, 2)));
    cr_assert_not(
        same_identity(first, payload_of((hepcl_column){"loss", HEPCL_U32, values, 0, 1}, 2)));
    cr_assert_not(
        same_identity(first, payload_of((hepcl_column){"gain", HEPCL_I32, values, 0, 1}, 2)));
    cr_assert_not(
        same_identity(first, payload_of((hepcl_column){"gain", HEPCL_U32, values, 0, 2}, 1)));
}

Test(conditions, a_key_gets_its_interval_or_an_error)
{
    hepcl_conditions *conditions = NULL;
    hepcl_payload *early = shift_payload(1), *late = shift_payload(2), *found = NULL;
    const uint64_t five = hepcl_conditions_key(5, 0), nine = hepcl_conditions_key(9, 3);
    OK(hepcl_conditions_create(&conditions, &error));
    OK(hepcl_conditions_add(conditions, "b", nine, nine + 1, late, &error));
    OK(hepcl_conditions_add(conditions, "a", 0, HEPCL_UNTIL_NEXT, late, &error));
    OK(hepcl_conditions_add(conditions, "b", five, HEPCL_UNTIL_NEXT, early, &error));
    FAILS(hepcl_conditions_add(conditions, "b", five, five, late, &error), HEPCL_E_CONDITIONS,
          "two intervals");
    OK(hepcl_conditions_find(conditions, "b", nine - 1, &found, &error));
    cr_assert_eq(found, early);
    OK(hepcl_conditions_find(conditions, "b", nine + 1, &found, &error));
    cr_assert_eq(found, late);
    FAILS(hepcl_conditions_find(conditions, "b", nine + 2, &found, &error), HEPCL_E_CONDITIONS,
          "record b has no payload for run 9, block 5");
    FAILS(hepcl_conditions_find(conditions, "b", five - 1, &found, &error), HEPCL_E_CONDITIONS,
          "record b");
    FAILS(hepcl_conditions_find(conditions, "c", five, &found, &error), HEPCL_E_CONDITIONS,
          "record c");
}

Test(conditions, a_job_keeps_its_payloads)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "capacity=1");
    hepcl_job *job = repeater_submit(&test_rig, NULL, equal_values(10, 3), 2);
    repeater_close(&test_rig);
    expect_values(job, 30, 5);
    cr_assert_eq(strict.live_objects, 0);
}

Test(conditions, the_next_start_is_that_of_the_named_record_at_or_after_the_key)
{
    hepcl_conditions *conditions = NULL;
    hepcl_payload *payload = shift_payload(1);
    OK(hepcl_conditions_create(&conditions, &error));
    uint64_t start = 0;
    cr_assert_not(hepcl_conditions_next_start(conditions, "b", 0, &start));
    const struct {
        const char *record;
        uint64_t since;
    } intervals[] = {{"a", 3}, {"b", 9}, {"b", 5}, {"c", 12}};
    for (size_t i = 0; i < HEPCL_LENGTH(intervals); i++)
        OK(hepcl_conditions_add(conditions, intervals[i].record, intervals[i].since,
                                HEPCL_UNTIL_NEXT, payload, &error));
    cr_assert(hepcl_conditions_next_start(conditions, "b", 0, &start) && start == 5);
    cr_assert(hepcl_conditions_next_start(conditions, "b", 5, &start) && start == 5);
    cr_assert(hepcl_conditions_next_start(conditions, "b", 6, &start) && start == 9);
    cr_assert_not(hepcl_conditions_next_start(conditions, "b", 10, &start));
    cr_assert_not(hepcl_conditions_next_start(conditions, "absent", 0, &start));
}
