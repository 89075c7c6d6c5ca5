/* A job's life: batches, transfers, polling, early release, errors, capacities and the log. */
#include "support/repeater.h"
#include "support/shim.h"

static repeater_rig open_in(hepcl_shape shape, const char *assignments)
{
    return repeater_open(
        (hepcl_context_options){.shape = shape, .check_memory = true, .junk_byte = 0xFF},
        assignments);
}

TestShapes(job, a_batch_keeps_its_events_apart)
{
    const repeater_rig test_rig = open_in(shape, "");
    hepcl_table *input = equal_values(5, 2), *result = NULL;
    OK(hepcl_table_set_events(input, (uint32_t[]){0, 2, 2, 5}, 3, &error));
    OK(hepcl_run(test_rig.of.queue, test_rig.of.processor, input, &test_rig.options, &result,
                 &error));
    const uint32_t offsets[] = {0, 4, 4, 10}, origins[] = {0, 0, 1, 1, 0, 0, 1, 1, 2, 2};
    cr_assert_arr_eq(hepcl_table_offsets(result), offsets, sizeof offsets);
    cr_assert_arr_eq(hepcl_table_data(result, "origin"), origins, sizeof origins);
}

Test(job, a_warm_job_is_three_transfers_and_one_wait)
{
    const repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    for (int run = 0; run < 2; run++)
        expect_values(repeater_submit(&test_rig, NULL, equal_values(100, 7), 0), 700, 7);
    shim.reads = shim.writes = shim.waits = 0;
    shim.bytes_read = 0;
    hepcl_job *job = repeater_submit(&test_rig, NULL, equal_values(100, 7), 0);
    cr_assert_eq(shim.waits, 0, "submit must not wait");
    OK(hepcl_job_wait(job, &error));
    cr_assert(shim.writes == 1 && shim.reads == 2 && shim.waits == 1);
    cr_assert_lt(shim.bytes_read, 4096 + 2 * 700 * 8, "the rows expected, not the capacity");
    cr_assert_eq(counter_named(job, "rows_times_2_to_32"), UINT64_C(700) << 32);
}

Test(job, a_view_is_free_after_submit_and_poll_finishes_the_job)
{
    const repeater_rig test_rig = open_in(HEPCL_SHAPE_CPU, "capacity=5");
    hepcl_table *input = equal_values(100, 9);
    shim.held_write_bytes = SHIFT_BYTES;
    hepcl_job *job = repeater_submit(&test_rig, NULL, input, 0);
    memset((void *)hepcl_table_column(input, 0)->data, 0, 100 * sizeof(uint32_t));
    hepcl_table_release(input);
    bool done = true;
    OK(hepcl_job_poll(job, &done, &error));
    cr_assert_not(done);
    shim_open_gate();
    while (!done) OK(hepcl_job_poll(job, &done, &error));
    expect_values(job, 900, 9);
}

Test(job, an_unfinished_job_can_be_released)
{
    repeater_rig test_rig = open_in(HEPCL_SHAPE_CPU, "");
    uint64_t last_id = 0;
    for (int i = 0; i < 20; i++) {
        hepcl_job *job = repeater_submit(&test_rig, NULL, equal_values(1000, 9), 0);
        cr_assert_gt(hepcl_job_id(job), last_id);
        last_id = hepcl_job_id(job);
        hepcl_job_release(job);
    }
    expect_values(repeater_submit(&test_rig, NULL, equal_values(10, 3), 0), 30, 3);
    repeater_close(&test_rig);
    cr_assert_eq(strict.live_objects, 0);
}

Test(job, a_table_of_the_context_goes_in_and_a_result_outlives_everything)
{
    repeater_rig test_rig = open_in(HEPCL_SHAPE_CPU, "");
    const hepcl_column columns[] = {{.name = "other", .type = HEPCL_F64},
                                    {.name = "value", .type = HEPCL_U32}};
    hepcl_table *input = NULL, *result = NULL;
    OK(hepcl_table_create(test_rig.of.context, columns, 2, 1, 1, &input, &error));
    *(uint32_t *)hepcl_table_data(input, "value") = 4;
    OK(hepcl_run(test_rig.of.queue, test_rig.of.processor, input, &test_rig.options, &result,
                 &error));
    hepcl_table_release(input);
    repeater_close(&test_rig);
    cr_assert(hepcl_table_rows(result) == 4 &&
              ((uint32_t *)hepcl_table_data(result, "value"))[3] == 4);
    hepcl_table_release(result);
    cr_assert_eq(strict.live_objects, 0);
}

Test(job, only_the_columns_named_come_back)
{
    repeater_rig test_rig = open_in(HEPCL_SHAPE_CPU, "");
    test_rig.options.outputs =
        &(hepcl_output){"repeats", (const char *[]){"origin", NULL}, HEPCL_TO_HOST};
    test_rig.options.output_count = 1;
    hepcl_table *result = NULL;
    OK(hepcl_run(test_rig.of.queue, test_rig.of.processor, equal_values(3, 2), &test_rig.options,
                 &result, &error));
    cr_assert_null(hepcl_table_find(result, "value"));
    cr_assert_eq(((uint32_t *)hepcl_table_data(result, "origin"))[5], 2);
    test_rig.options.outputs = &(hepcl_output){NULL, (const char *[]){"nope", NULL}, HEPCL_TO_HOST};
    FAILS(hepcl_run(test_rig.of.queue, test_rig.of.processor, equal_values(3, 2), &test_rig.options,
                    &result, &error),
          HEPCL_E_ARGUMENT, "no column nope");
}

Test(job, errors_name_their_cause)
{
    repeater_rig test_rig = open_in(HEPCL_SHAPE_CPU, "");
    hepcl_job *job = NULL;
    hepcl_table *empty = NULL;
    OK(hepcl_table_view(NULL, 0, 0, &empty, &error));
    FAILS(hepcl_job_submit(NULL, test_rig.of.processor, empty, NULL, &job, &error),
          HEPCL_E_ARGUMENT, "queue is null");
    FAILS(hepcl_job_submit(test_rig.of.queue, test_rig.of.processor, empty, NULL, &job, &error),
          HEPCL_E_CONDITIONS, "record shift");
    FAILS(hepcl_job_submit(test_rig.of.queue, test_rig.of.processor, empty, &test_rig.options, &job,
                           &error),
          HEPCL_E_INPUT, "no column value");
    test_rig.options.max_rows = 9;
    FAILS(hepcl_job_submit(test_rig.of.queue, test_rig.of.processor, equal_values(10, 1),
                           &test_rig.options, &job, &error),
          HEPCL_E_LIMIT, "max_rows limit of 9");
    hepcl_processor *broken = NULL;
    FAILS(hepcl_processor_create(test_rig.of.context, settings_from(repeater(), "broken=true"),
                                 &broken, &error),
          HEPCL_E_DEVICE, "no_such_name");
    /* NVIDIA's compiler ignores #line. */
    if (hepcl_context_device(test_rig.of.context)->is_cpu)
        cr_assert(strstr(error.message, "broken.cl:2"), "%s", error.message);
    hepcl_context *context = NULL;
    const hepcl_context_options options = {.size = sizeof options, .device = "abacus"};
    FAILS(hepcl_context_create(&options, &context, &error), HEPCL_E_DEVICE, "abacus");
}

TestShapes(job, a_capacity_one_short_grows_and_is_remembered)
{
    const repeater_rig test_rig = open_in(shape, "capacity=299");
    expect_values(repeater_submit(&test_rig, NULL, equal_values(100, 3), 0), 300, 3);
    cr_assert_eq(rig_counts(&test_rig.of).reruns, 1);
    expect_values(repeater_submit(&test_rig, NULL, equal_values(100, 3), 0), 300, 3);
    cr_assert_eq(rig_counts(&test_rig.of).reruns, 1);
}

TestShapes(job, the_log_is_whole_and_sorted)
{
    const repeater_rig test_rig = open_in(shape, "");
    hepcl_table *input = equal_values(1200, 1);
    uint32_t *values = (uint32_t *)hepcl_table_column(input, 0)->data;
    for (uint32_t row = 0; row < 1200; row += 2) values[row] = REPEATER_MOST + 1 + row;
    OK(hepcl_table_set_events(input, (uint32_t[]){0, 600, 1200}, 2, &error));
    hepcl_job *job = repeater_submit(&test_rig, NULL, input, 0);
    OK(hepcl_job_wait(job, &error));
    size_t count = 0;
    const hepcl_log_entry *log = hepcl_job_log(job, &count);
    cr_assert_eq(count, 600);
    for (uint32_t i = 0; i < count; i++)
        cr_assert(log[i].event == i / 300 && log[i].row == i % 300 * 2 &&
                  log[i].value == REPEATER_MOST + 1 + 2 * i);
    cr_assert_str_eq(log->text, "the value is too large");
    expect_values(job, 600, 1);
}
