/* Derived products that need each other or fail, and eviction from the conditions cache.
   tests/algorithms/mahi/intervals.c has the cache at work in a real algorithm. */
#include "support/repeater.h"

static hepcl_algorithm deriving;
static hepcl_host_producer *outermost;
static int made;

static hepcl_status make_shift(hepcl_pass *pass, const hepcl_recipe *recipe, hepcl_payload **out,
                               hepcl_error *err)
{
    (void)pass, (void)recipe;
    if (!made++) return HEPCL_FAIL(err, HEPCL_E_CONDITIONS, "not yet");
    *out = shift_payload(9);
    return HEPCL_OK;
}

static hepcl_status make_from_other(hepcl_pass *pass, const hepcl_recipe *recipe,
                                    hepcl_payload **out, hepcl_error *err)
{
    (void)err;
    *out = hepcl_payload_retain(hepcl_pass_derive(pass, make_shift, recipe));
    return HEPCL_OK;
}

static hepcl_status make_from_itself(hepcl_pass *pass, const hepcl_recipe *recipe,
                                     hepcl_payload **out, hepcl_error *err)
{
    (void)err;
    *out = hepcl_payload_retain(hepcl_pass_derive(pass, make_from_itself, recipe));
    return HEPCL_OK;
}

static hepcl_status enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    hepcl_pass_derive(
        pass, outermost,
        &(hepcl_recipe){.name = "table", .inputs = hepcl_pass_payloads(pass), .input_count = 1});
    return repeater()->enqueue(pass, state, err);
}

static repeater_rig open_with(hepcl_host_producer *producer)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    outermost = producer;
    deriving = *repeater();
    deriving.enqueue = enqueue;
    rig_configure(&test_rig.of, settings_from(&deriving, ""));
    return test_rig;
}

static hepcl_status try_job(const repeater_rig *test_rig)
{
    hepcl_table *result = NULL;
    return hepcl_run(test_rig->of.queue, test_rig->of.processor, equal_values(5, 2),
                     &test_rig->options, &result, &error);
}

Test(products, a_product_may_need_another_and_a_failure_is_not_kept)
{
    const repeater_rig test_rig = open_with(make_from_other);
    FAILS(try_job(&test_rig), HEPCL_E_CONDITIONS, "not yet");
    for (uint32_t i = 0; i < 6; i++)
        expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), i % 2), 10, 2 + i % 2);
    cr_assert_eq(made, 3);
    const hepcl_context_counts counts = rig_counts(&test_rig.of);
    cr_assert(counts.products == 4 && counts.product_hits == 4);
}

Test(products, a_cycle_is_an_error)
{
    const repeater_rig test_rig = open_with(make_from_itself);
    FAILS(try_job(&test_rig), HEPCL_E_CONDITIONS, "table is needed to make itself");
}

Test(products, the_least_recently_used_payload_leaves_first)
{
    const repeater_rig test_rig =
        repeater_open((hepcl_context_options){.conditions_limit = 2 * (uint64_t)SHIFT_BYTES}, "");
    const uint32_t runs[] = {0, 1, 0, 2, 0, 1};
    for (size_t i = 0; i < HEPCL_LENGTH(runs); i++)
        expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), runs[i]), 10,
                      2 + runs[i]);
    const hepcl_context_counts counts = rig_counts(&test_rig.of);
    cr_assert(counts.uploads == 4 && counts.evictions == 2 &&
              counts.conditions_bytes == 2 * (uint64_t)SHIFT_BYTES);
}

Test(products, a_payload_in_use_stays_past_the_budget)
{
    const repeater_rig test_rig = repeater_open((hepcl_context_options){.conditions_limit = 1}, "");
    hepcl_job *first = repeater_submit(&test_rig, NULL, equal_values(5, 2), 1);
    expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), 2), 10, 4);
    cr_assert_eq(rig_counts(&test_rig.of).conditions_bytes, SHIFT_BYTES);
    expect_values(first, 10, 3);
    cr_assert_eq(rig_counts(&test_rig.of).conditions_bytes, 0);
}
