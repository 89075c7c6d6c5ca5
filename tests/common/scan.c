#include "support/repeater.h"

/* The repeater's output is laid out by a scan, so any wrong sum moves a row. */
TestShapes(scan, every_length_round_a_tile)
{
    const repeater_rig own =
        repeater_open((hepcl_context_options){.shape = shape, .check_memory = true}, "");
    const size_t lengths[] = {0, 1, 3, 4, 255, 1023, 1024, 1025, 16383, 16384, 16385, 1100000};
    for (size_t i = 0; i < HEPCL_LENGTH(lengths); i++) {
        hepcl_table *input = equal_values(lengths[i], 0), *result = NULL;
        uint32_t *values = (uint32_t *)hepcl_table_column(input, 0)->data;
        for (uint32_t row = 0; row < lengths[i]; row++) values[row] = row * 7919 % 11 % 3;
        OK(hepcl_run(own.of.queue, own.of.processor, input, &own.options, &result, &error));
        const uint32_t *origins = hepcl_table_data(result, "origin");
        size_t place = 0, wrong = 0;
        for (uint32_t row = 0; row < lengths[i]; row++)
            for (uint32_t copy = 0; copy < values[row]; copy++, place++)
                wrong += place >= hepcl_table_rows(result) || origins[place] != row;
        cr_assert(!wrong && place == hepcl_table_rows(result), "%zu values", lengths[i]);
    }
}
