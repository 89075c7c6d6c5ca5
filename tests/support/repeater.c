#include "support/repeater.h"

typedef struct repeater_state {
    const hepcl_kernel *count, *judge, *repeat;
    uint64_t first_capacity;
    bool overrun;
} repeater_state;

static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    (void)err;
    const hepcl_source source = {"repeater.cl",
                                 file_contents(SOURCE_FOLDER "/tests/support/repeater.cl")};
    const hepcl_source broken = {"broken.cl", "\nKERNEL nothing(void) { no_such_name = 1; }"};
    const hepcl_source *sources[] = {&source,
                                     hepcl_settings_get(settings, "broken") ? &broken : NULL, NULL};
    hepcl_program *program = hepcl_setup_program(setup, sources, hepcl_setup_group_size(setup, 32),
                                                 text_of("-DMOST=%d", REPEATER_MOST));
    repeater_state *own = state;
    own->count = hepcl_setup_kernel(setup, program, "count");
    own->judge = hepcl_setup_kernel(setup, program, "judge");
    own->repeat = hepcl_setup_kernel(setup, program, "repeat");
    own->first_capacity = (uint64_t)hepcl_settings_get(settings, "capacity");
    own->overrun = hepcl_settings_get(settings, "overrun") != 0;
    return HEPCL_OK;
}

static hepcl_status enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    (void)err;
    const repeater_state *own = state;
    const hepcl_bound_table *input = hepcl_pass_input(pass, 0);
    const uint32_t words = input->rows / 4 * 4 + 4, overrun_at = own->overrun ? words : 0;
    const uint32_t capacity = hepcl_pass_capacity(pass, 0, own->first_capacity);
    const hepcl_buffer *shift = hepcl_pass_upload(pass, hepcl_pass_records(pass)[0]);
    const hepcl_buffer *starts = hepcl_pass_zeroed(pass, words * sizeof(uint32_t));
    const hepcl_bound_table *output = hepcl_pass_output(pass, 0, capacity);
#define ARGUMENTS                                                               \
    HEPCL_BUFFER(input->buffer), HEPCL_VALUE(input->map), HEPCL_BUFFER(starts), \
        HEPCL_BUFFER(hepcl_pass_report(pass))
    HEPCL_LAUNCH(pass, own->count, 1, input->events, ARGUMENTS);
    hepcl_pass_scan(pass, starts, 0, words);
    HEPCL_LAUNCH(pass, own->judge, 1, 1, ARGUMENTS, HEPCL_VALUE(input->rows), HEPCL_VALUE(capacity),
                 HEPCL_VALUE(overrun_at));
    HEPCL_LAUNCH(pass, own->repeat, 1, input->events, ARGUMENTS, HEPCL_VALUE(input->rows),
                 HEPCL_BUFFER(shift), HEPCL_BUFFER(output->buffer), HEPCL_VALUE(output->map));
    return HEPCL_OK;
}

const hepcl_algorithm *repeater(void)
{
    static const hepcl_key keys[] = {{.name = "capacity",
                                      .type = HEPCL_KEY_INTEGER,
                                      .initial = 10000,
                                      .maximum = 1e9,
                                      .unit = ""},
                                     {.name = "overrun", .type = HEPCL_KEY_FLAG, .unit = ""},
                                     {.name = "broken", .type = HEPCL_KEY_FLAG, .unit = ""}};
    static const hepcl_column_spec columns[] = {{.name = "value", .type = HEPCL_U32, .width = 1},
                                                {.name = "origin", .type = HEPCL_U32, .width = 1}};
    static const hepcl_table_spec input = {"values", columns, 1}, output = {"repeats", columns, 2};
    static const hepcl_record_spec records[] = {{"shift", HEPCL_RECORD_REQUIRED, columns, 1}};
    static const char *const counters[] = {"rows_times_2_to_32"};
    static const hepcl_log_code codes[] = {{HEPCL_OK, "the value is too large"}};
    static const hepcl_algorithm algorithm = {
        .size = sizeof algorithm,
        .name = "repeater",
        .keys = keys,
        .key_count = HEPCL_LENGTH(keys),
        .inputs = &input,
        .input_count = 1,
        .outputs = &output,
        .output_count = 1,
        .records = records,
        .record_count = 1,
        .counters = counters,
        .counter_count = 1,
        .codes = codes,
        .code_count = 1,
        .state_size = sizeof(repeater_state),
        .configure = configure,
        .enqueue = enqueue,
    };
    return &algorithm;
}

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
    repeater_rig own = {rig_open(options), {.size = sizeof own.options}};
    rig_configure(&own.of, settings_from(repeater(), assignments));
    OK(hepcl_conditions_create(&own.options.conditions, &error));
    for (uint32_t run = 0; run < 3; run++) {
        hepcl_payload *payload = shift_payload(run);
        OK(hepcl_conditions_add(own.options.conditions, "shift", hepcl_conditions_key(run, 0),
                                HEPCL_UNTIL_NEXT, payload, &error));
        hepcl_payload_release(payload);
    }
    return own;
}

void repeater_close(repeater_rig *own)
{
    hepcl_conditions_release(own->options.conditions);
    rig_close(&own->of);
}

hepcl_job *repeater_submit(const repeater_rig *own, hepcl_queue *queue, hepcl_table *input,
                           uint32_t run)
{
    hepcl_job_options options = own->options;
    options.key = hepcl_conditions_key(run, 7);
    hepcl_job *job = NULL;
    OK(hepcl_job_submit(queue ? queue : own->of.queue, own->of.processor, input, &options, &job,
                        &error));
    return job;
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
