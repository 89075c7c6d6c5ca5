/* The prefix sums of hepcl_pass_scan, for lengths and ranges at the edges of its tiles. */
#include "support/repeater.h"

/* The repeater's output is laid out by a scan, so any wrong sum moves a row. */
TestShapes(scan, lengths_near_the_end_of_a_tile_give_the_right_sums)
{
    const repeater_rig test_rig =
        repeater_open((hepcl_context_options){.shape = shape, .check_memory = true}, "");
    const size_t lengths[] = {0, 1, 3, 4, 255, 1023, 1024, 1025, 16383, 16384, 16385, 1100000};
    for (size_t i = 0; i < HEPCL_LENGTH(lengths); i++) {
        hepcl_table *input = equal_values(lengths[i], 0), *result = NULL;
        uint32_t *values = (uint32_t *)hepcl_table_column(input, 0)->data;
        for (uint32_t row = 0; row < lengths[i]; row++) values[row] = row * 7919 % 11 % 3;
        OK(hepcl_run(test_rig.of.queue, test_rig.of.processor, input, &test_rig.options, &result,
                     &error));
        const uint32_t *origins = hepcl_table_data(result, "origin");
        size_t place = 0, wrong = 0;
        for (uint32_t row = 0; row < lengths[i]; row++)
            for (uint32_t copy = 0; copy < values[row]; copy++, place++)
                wrong += place >= hepcl_table_rows(result) || origins[place] != row;
        cr_assert(!wrong && place == hepcl_table_rows(result), "%zu values", lengths[i]);
    }
}

static uint32_t range[2];

static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    (void)settings, (void)err;
    const char *text =
        "KERNEL copy(global const uchar *input, global uint *words, global uchar *table,\n"
        "            hepcl_map map, global hepcl_report *report, uint back) {\n"
        "    const hepcl_output output = hepcl_output_of(table, &map, hepcl_table_rows(input));\n"
        "    for (uint i = 0; i < output.rows; i++)\n"
        "        if (back) HEPCL_PUT(output, uint, 0, i, words[i]); else words[i] = i + 1;\n"
        "    hepcl_output_end_event(output, 0, output.rows);\n"
        "    hepcl_output_publish(output, report);\n"
        "}\n";
    return set_up_kernel(setup, "copy", text, NULL, state);
}

static hepcl_status scan_range(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    (void)err;
    const hepcl_bound_table *input = hepcl_pass_input(pass, 0),
                            *output = hepcl_pass_output(pass, 0, input->rows);
    const hepcl_buffer *words = hepcl_pass_scratch(pass, input->rows * sizeof(uint32_t));
    for (uint32_t back = 0; back < 2; back++) {
        if (back) hepcl_pass_scan(pass, words, range[0], range[1]);
        HEPCL_LAUNCH(pass, *(const hepcl_kernel *const *)state, 1, 1, HEPCL_BUFFER(input->buffer),
                     HEPCL_BUFFER(words), HEPCL_TABLE(output),
                     HEPCL_BUFFER(hepcl_pass_report(pass)), HEPCL_VALUE(back));
    }
    return HEPCL_OK;
}

TestShapes(scan, any_range_leaves_its_neighbours_alone)
{
    enum { WORDS = 20000 };
    hepcl_algorithm algorithm = *repeater();
    algorithm.record_count = 0;
    algorithm.configure = configure;
    algorithm.enqueue = scan_range;
    rig test_rig = rig_in_shape(shape);
    rig_configure(&test_rig, settings_from(&algorithm, ""));
    const uint32_t counts[] = {0, 1, 2, 3, 4, 5, 1023, 1024, 16383, WORDS - 5};
    for (range[0] = 0; range[0] <= 5; range[0]++)
        for (size_t i = 0; i < HEPCL_LENGTH(counts); i++) {
            range[1] = counts[i];
            const uint32_t *words =
                hepcl_table_data(rig_run(&test_rig, equal_values(WORDS, 0)), "value");
            size_t wrong = 0;
            for (uint32_t k = 0, sum = 0; k < WORDS; k++) {
                const bool within = k >= range[0] && k - range[0] < range[1];
                wrong += words[k] != (within ? sum : k + 1);
                sum += within ? k + 1 : 0;
            }
            cr_assert_eq(wrong, 0, "%u words from %u", range[1], range[0]);
        }
    FAILS(hepcl_run(test_rig.queue, test_rig.processor, equal_values(WORDS, 0), NULL,
                    &(hepcl_table *){NULL}, &error),
          HEPCL_E_ARGUMENT, "passes the end");
}
