/* Sets up, submits and checks jobs of the repeater, the algorithm that tests the runtime. */
#include "support/repeater.h"

hepcl_table *equal_values(size_t rows, uint32_t value)
{
    uint32_t *values = calloc(rows + 1, sizeof *values);
    for (size_t i = 0; i < rows; i++) values[i] = value;
    hepcl_table *view = NULL;
    OK(hepcl_table_view(&(hepcl_column){.name = "value", .type = HEPCL_U32, .data = values}, 1,
                        rows, &view, &error));
    return view; /* NOLINT(clang-analyzer-unix.Malloc): the view points at the values */
}

hepcl_payload *shift_payload(uint32_t shift)
{
    hepcl_payload *payload = NULL;
    OK(hepcl_payload_create(equal_values(SHIFT_ROWS, shift), &payload, &error));
    return payload;
}

repeater_rig repeater_open(hepcl_context_options options, const char *assignments)
{
    return repeater_on(rig_open(options), assignments);
}

repeater_rig repeater_on(rig base, const char *assignments)
{
    repeater_rig test_rig = {base, {.size = sizeof test_rig.options}};
    rig_configure(&test_rig.of, settings_from(repeater(), assignments));
    OK(hepcl_conditions_create(&test_rig.options.conditions, &error));
    for (uint32_t run = 0; run < 3; run++) {
        hepcl_payload *payload = shift_payload(run);
        OK(hepcl_conditions_add(test_rig.options.conditions, "shift", hepcl_conditions_key(run, 0),
                                HEPCL_UNTIL_NEXT, payload, &error));
        hepcl_payload_release(payload);
    }
    return test_rig;
}

void repeater_close(repeater_rig *test_rig)
{
    hepcl_conditions_release(test_rig->options.conditions);
    rig_close(&test_rig->of);
}

hepcl_job *repeater_submit(const repeater_rig *test_rig, hepcl_queue *queue, hepcl_table *input,
                           uint32_t run)
{
    hepcl_job_options options = test_rig->options;
    options.key = hepcl_conditions_key(run, 7);
    hepcl_job *job = NULL;
    OK(hepcl_job_submit(queue ? queue : test_rig->of.queue, test_rig->of.processor, input, &options,
                        &job, &error));
    return job;
}

hepcl_table *repeater_on_device(repeater_rig test_rig, hepcl_queue *queue, hepcl_table *input)
{
    test_rig.options.outputs = &(hepcl_output){.destination = HEPCL_TO_DEVICE};
    test_rig.options.output_count = 1;
    hepcl_job *job = repeater_submit(&test_rig, queue, input, 0);
    hepcl_table *output = NULL;
    OK(hepcl_job_device_table(job, NULL, &output, &error));
    hepcl_job_release(job);
    hepcl_table_release(input);
    return output;
}

void expect_values(hepcl_job *job, size_t rows, uint32_t value)
{
    hepcl_table *result = NULL;
    OK(hepcl_job_result(job, NULL, &result, &error));
    hepcl_job_release(job);
    const uint32_t *values = hepcl_table_data(result, "value");
    size_t right = 0;
    for (size_t i = 0; i < hepcl_table_rows(result); i++) right += values[i] == value;
    if (hepcl_table_rows(result) != rows || right != rows)
        cr_assert_fail("%zu rows, %zu of them %u; wanted %zu", hepcl_table_rows(result), right,
                       value, rows);
    hepcl_table_release(result);
}
