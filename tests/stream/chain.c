/* Chains in C: their names, the check of their wiring, and their jobs. */
#include "support/repeater.h"
#include "support/shim.h"

static hepcl_status add_step(hepcl_chain *chain, const char *name, const hepcl_algorithm *algorithm,
                             hepcl_conditions *conditions, hepcl_wire wire)
{
    hepcl_settings *settings = settings_from(algorithm, "");
    const hepcl_step step = {sizeof step, name, settings, conditions, &wire, wire.input != NULL};
    const hepcl_status status = hepcl_chain_add_step(chain, &step, &error);
    hepcl_settings_release(settings);
    return status;
}

/* The steps first, second and aside. The second takes the first's output, and aside the input. */
static hepcl_chain *repeaters(hepcl_conditions *conditions)
{
    hepcl_chain *chain = NULL;
    OK(hepcl_chain_create(&chain, &error));
    OK(add_step(chain, "first", repeater(), conditions, (hepcl_wire){0}));
    OK(add_step(chain, "second", repeater(), conditions, (hepcl_wire){"values", "first.repeats"}));
    OK(add_step(chain, "aside", repeater(), conditions, (hepcl_wire){0}));
    return chain;
}

static void expect_result(hepcl_chain_job *job, const char *name, size_t rows, uint32_t value)
{
    hepcl_table *result = NULL;
    OK(hepcl_chain_job_result(job, name, &result, &error));
    cr_assert_eq(hepcl_table_rows(result), rows);
    for (size_t row = 0; row < rows; row++)
        cr_assert_eq(((uint32_t *)hepcl_table_data(result, "value"))[row], value);
    hepcl_table_release(result);
}

Test(chain, steps_get_their_conditions_and_only_the_needed_ones_run)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    hepcl_chain *chain = repeaters(test_rig.options.conditions);
    OK(hepcl_chain_name_output(chain, "twice", "second.repeats", &error));
    OK(hepcl_chain_compile(chain, test_rig.of.context, &error));
    hepcl_chain_job *job = NULL;
    const hepcl_job_options options = {.size = sizeof options, .key = hepcl_conditions_key(1, 0)};
    OK(hepcl_chain_submit(test_rig.of.queue, chain, equal_values(5, 2), &options, &job, &error));
    hepcl_chain_release(chain);
    /* Five twos become ten threes, and those thirty fours. */
    expect_result(job, NULL, 30, 4);
    expect_result(job, "twice", 30, 4);
    cr_assert(hepcl_chain_job_step(job, 0) && !hepcl_chain_job_step(job, 2));
    hepcl_table *none = NULL;
    FAILS(hepcl_chain_job_result(job, "first.repeats", &none, &error), HEPCL_E_ARGUMENT,
          "not asked for on the host");
    FAILS(hepcl_chain_job_result(job, "aside.repeats", &none, &error), HEPCL_E_ARGUMENT,
          "not asked for");
    hepcl_chain_job_release(job);
}

Test(chain, a_table_between_steps_can_go_to_the_host_too)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    hepcl_chain *chain = repeaters(test_rig.options.conditions);
    OK(hepcl_chain_compile(chain, test_rig.of.context, &error));
    const hepcl_output outputs[] = {
        {"first.repeats", (const char *[]){"origin", NULL}}, {"second.repeats"}, {"aside.repeats"}};
    const hepcl_job_options options = {
        .size = sizeof options, .outputs = outputs, .output_count = 3};
    hepcl_chain_job *job = NULL;
    /* The first step's 30,000 rows are past its first guess, so both steps run again. */
    OK(hepcl_chain_submit(test_rig.of.queue, chain, equal_values(10000, 3), &options, &job,
                          &error));
    expect_result(job, "second.repeats", 90000, 3);
    expect_result(job, "first.repeats", 30000, 3);
    expect_result(job, NULL, 30000, 3);
    hepcl_chain_job_release(job);
    hepcl_chain_release(chain);
}

Test(chain, submit_does_not_wait_between_steps)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    hepcl_chain *chain = repeaters(test_rig.options.conditions);
    OK(hepcl_chain_name_output(chain, "twice", "second.repeats", &error));
    OK(hepcl_chain_compile(chain, test_rig.of.context, &error));
    for (int is_warm = 0; is_warm < 2; is_warm++) {
        hepcl_chain_job *job = NULL;
        const int waits = shim.waits;
        OK(hepcl_chain_submit(test_rig.of.queue, chain, equal_values(5, 2), NULL, &job, &error));
        if (is_warm) cr_assert_eq(shim.waits, waits);
        expect_result(job, NULL, 20, 2);
        hepcl_chain_job_release(job);
    }
    hepcl_chain_release(chain);
}

Test(chain, a_wrong_name_is_refused_and_leaves_the_chain_as_it_was)
{
    hepcl_chain *chain = repeaters(NULL);
    const struct {
        const char *step;
        hepcl_wire wire;
        const char *message;
    } cases[] = {
        {"first", {0}, "two steps are named first"},
        {"a.b", {0}, "'a.b' cannot name a step"},
        {"last", {"value", "x"}, "step last: repeater has no input value, only values"},
        {"last",
         {"values", "first"},
         "first is a step; name one of its outputs, such as first.repeats"},
        {"last",
         {"values", "last.repeats"},
         "step last: input values: no earlier step has an output last.repeats, only aside.repeats"},
        {"last", {"values", NULL}, "input values must have one source"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        FAILS(add_step(chain, cases[i].step, repeater(), NULL, cases[i].wire), HEPCL_E_SETTINGS,
              cases[i].message);
    FAILS(hepcl_chain_name_output(chain, "all", "repeats", &error), HEPCL_E_SETTINGS,
          "no step has an output repeats");
    cr_assert(!hepcl_chain_step(chain, 3) && !hepcl_chain_input(chain, 1) &&
              !hepcl_chain_output_at(chain, 3));
    cr_assert_str_eq(hepcl_chain_output_at(chain, 0)->spec.name, "aside.repeats");
    cr_assert_str_eq(hepcl_chain_step(chain, 2)->wires->source, "values");
    hepcl_chain_release(chain);
}

Test(chain, a_wrong_column_is_named_with_its_step_and_table)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    const struct {
        hepcl_column_spec column;
        const char *source, *message;
    } cases[] = {{{"size", HEPCL_U32},
                  "first.repeats",
                  "step last: input values: it needs the column size, which first.repeats lacks"},
                 {{"value", HEPCL_F32},
                  "first.repeats",
                  "column value as HEPCL_F32, and first.repeats has it as HEPCL_U32"},
                 {{"value", HEPCL_U32, 2},
                  "first.repeats",
                  "value with 2 values in a row, and first.repeats has 1"},
                 {{"value", HEPCL_U64},
                  "values",
                  "column value of values as HEPCL_U64, and an earlier step as HEPCL_U32"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        hepcl_algorithm other = *repeater();
        other.inputs = &(hepcl_table_spec){"values", &cases[i].column, 1};
        hepcl_chain *chain = repeaters(test_rig.options.conditions);
        OK(add_step(chain, "last", &other, test_rig.options.conditions,
                    (hepcl_wire){"values", cases[i].source}));
        FAILS(hepcl_chain_compile(chain, test_rig.of.context, &error), HEPCL_E_SETTINGS,
              cases[i].message);
        hepcl_chain_job *job = NULL;
        FAILS(hepcl_chain_submit(test_rig.of.queue, chain, equal_values(1, 1), NULL, &job, &error),
              HEPCL_E_ARGUMENT, "compile the chain first");
        hepcl_chain_release(chain);
    }
}

Test(chain, an_input_of_several_steps_is_uploaded_once_and_again_for_a_further_attempt)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    hepcl_chain *chain = repeaters(test_rig.options.conditions);
    OK(hepcl_chain_compile(chain, test_rig.of.context, &error));
    const hepcl_output outputs[] = {{"second.repeats"}, {"aside.repeats"}};
    const hepcl_job_options options = {
        .size = sizeof options, .outputs = outputs, .output_count = 2};
    /* The first run is past the first guess of every step. */
    for (int run = 0; run < 4; run++) {
        hepcl_chain_job *job = NULL;
        const uint64_t objects = rig_counts(&test_rig.of).objects_created;
        shim.writes = 0;
        OK(hepcl_chain_submit(test_rig.of.queue, chain, equal_values(10000, 3), &options, &job,
                              &error));
        expect_result(job, "second.repeats", 90000, 3);
        expect_result(job, "aside.repeats", 30000, 3);
        hepcl_chain_job_release(job);
        if (run < 3) continue;
        cr_assert_eq(shim.writes, 1);
        cr_assert_eq(rig_counts(&test_rig.of).objects_created, objects);
    }
    hepcl_chain_release(chain);
    repeater_close(&test_rig);
    cr_assert_eq(strict.live_objects, 0);
}
