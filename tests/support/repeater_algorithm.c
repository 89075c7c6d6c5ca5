/* The declaration and host side of the repeater, the algorithm that tests the runtime. */
#include "support/repeater_algorithm.h"

#include <stdio.h>

typedef struct repeater_state {
    const hepcl_kernel *count, *judge, *repeat;
    uint64_t first_capacity;
    bool overrun;
} repeater_state;

static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings,
                              void *untyped_state, hepcl_error *err)
{
    char text[4096] = "", defines[32];
    FILE *file = fopen(SOURCE_FOLDER "/tests/support/repeater.cl", "r");
    if (!file || !fread(text, 1, sizeof text - 1, file) || fclose(file))
        return HEPCL_FAIL(err, HEPCL_E_INPUT, "cannot read repeater.cl");
    snprintf(defines, sizeof defines, "-DMOST=%d", REPEATER_MOST);
    const hepcl_source source = {"repeater.cl", text};
    const hepcl_source broken = {"broken.cl", "\nKERNEL nothing(void) { no_such_name = 1; }"};
    const hepcl_source *sources[] = {&source,
                                     hepcl_settings_get(settings, "broken") ? &broken : NULL, NULL};
    hepcl_program *program =
        hepcl_setup_program(setup, sources, hepcl_setup_group_size(setup, 32), defines);
    repeater_state *state = untyped_state;
    state->count = hepcl_setup_kernel(setup, program, "count");
    state->judge = hepcl_setup_kernel(setup, program, "judge");
    state->repeat = hepcl_setup_kernel(setup, program, "repeat");
    state->first_capacity = (uint64_t)hepcl_settings_get(settings, "capacity");
    state->overrun = hepcl_settings_get(settings, "overrun") != 0;
    return HEPCL_OK;
}

static hepcl_status enqueue(hepcl_pass *pass, const void *untyped_state, hepcl_error *err)
{
    (void)err;
    const repeater_state *state = untyped_state;
    const hepcl_bound_table *input = hepcl_pass_input(pass, 0);
    const uint32_t words = input->rows + 1, overrun_at = state->overrun ? words : 0;
    const uint32_t capacity = hepcl_pass_capacity(pass, 0, state->first_capacity);
    const hepcl_bound_table *shift = hepcl_pass_record(pass, 0);
    const hepcl_buffer *starts = hepcl_pass_zeroed(pass, words * sizeof(uint32_t));
    const hepcl_bound_table *output = hepcl_pass_output(pass, 0, capacity);
#define ARGUMENTS HEPCL_TABLE(input), HEPCL_BUFFER(starts), HEPCL_BUFFER(hepcl_pass_report(pass))
    HEPCL_LAUNCH(pass, state->count, 1, input->events, ARGUMENTS);
    hepcl_pass_scan(pass, starts, 0, words);
    HEPCL_LAUNCH(pass, state->judge, 1, 1, ARGUMENTS, HEPCL_VALUE(input->rows),
                 HEPCL_VALUE(capacity), HEPCL_VALUE(overrun_at));
    HEPCL_LAUNCH(pass, state->repeat, 1, input->events, ARGUMENTS, HEPCL_VALUE(input->rows),
                 HEPCL_TABLE(shift), HEPCL_TABLE(output));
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
    static const hepcl_column_spec columns[] = {{.name = "value", .type = HEPCL_U32},
                                                {.name = "origin", .type = HEPCL_U32}};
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
