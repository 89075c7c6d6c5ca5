/* Runs the same operations on random operands on the device and on the host. */
#include "validation/arithmetic.h"

#include "simulation/random.h"

#include "embedded/validation.h"

#include <math.h>
#include <string.h>

/* A job is kept this small for the drivers that limit the steps of a work-item. */
enum { SETS_A_JOB = 1 << 13 };

static const char *const names[OPERATIONS] = {"a + b",
                                              "a * b",
                                              "a * b + c, not fused",
                                              "fma(a, b, c)",
                                              "a / b",
                                              "1 / a, fast form",
                                              "sqrt(a)",
                                              "sqrt(a), fast form",
                                              "integer to float"};

static void work_out(const float operands[3], float out[OPERATIONS])
{
    const float a = operands[0], b = operands[1], c = operands[2], size = fabsf(a);
    int32_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    const float all[OPERATIONS] = {a + b,    a * b,       a * b + c,   fmaf(a, b, c), a / b,
                                   1 / size, sqrtf(size), sqrtf(size), (float)bits};
    memcpy(out, all, sizeof all);
}

/* Its size is from 2^-40 to 2^41. A quarter of the operands lie next to a power of two, where
   approximations fail first. */
static float random_operand(random_source *random)
{
    const double kind = random_uniform(random, 0, 8), steps = floor(random_uniform(random, 0, 64));
    const double size = kind < 1   ? 1 + steps * 0x1p-23
                        : kind < 2 ? 2 - steps * 0x1p-23
                                   : random_uniform(random, 1, 2);
    const int exponent = (int)random_uniform(random, -41, 41);
    return ldexpf((float)(random_uniform(random, 0, 2) < 1 ? size : -size), exponent);
}

static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    (void)settings, (void)err;
    const hepcl_source *const sources[] = {&validation_arithmetic_cl, NULL};
    hepcl_program *program =
        hepcl_setup_program(setup, sources, hepcl_setup_group_size(setup, 128), NULL);
    *(const hepcl_kernel **)state = hepcl_setup_kernel(setup, program, "arithmetic");
    return HEPCL_OK;
}

static hepcl_status enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    (void)err;
    const hepcl_bound_table *input = hepcl_pass_input(pass, 0),
                            *output = hepcl_pass_output(pass, 0, input->rows);
    HEPCL_LAUNCH(pass, *(const hepcl_kernel *const *)state, 1, 1, HEPCL_TABLE(input),
                 HEPCL_TABLE(output), HEPCL_BUFFER(hepcl_pass_report(pass)));
    return HEPCL_OK;
}

static const hepcl_column_spec operand_columns[] = {{.name = "a", .type = HEPCL_F32},
                                                    {.name = "b", .type = HEPCL_F32},
                                                    {.name = "c", .type = HEPCL_F32}};
static const hepcl_column_spec result_column = {
    .name = "result", .type = HEPCL_F32, .width = OPERATIONS};
static const hepcl_table_spec operand_table = {"operands", operand_columns, 3},
                              result_table = {"results", &result_column, 1};
static const hepcl_algorithm algorithm = {.size = sizeof algorithm,
                                          .name = "arithmetic",
                                          .inputs = &operand_table,
                                          .input_count = 1,
                                          .outputs = &result_table,
                                          .output_count = 1,
                                          .state_size = sizeof(hepcl_kernel *),
                                          .configure = configure,
                                          .enqueue = enqueue};

static void judge(const float operands[3], const float *got, operation_check checks[OPERATIONS])
{
    float expected[OPERATIONS];
    work_out(operands, expected);
    for (size_t i = 0; i < OPERATIONS; i++) {
        if (got[i] == expected[i] || checks[i].wrong++) continue;
        memcpy(checks[i].operands, operands, sizeof checks[i].operands);
        checks[i].got = got[i];
        checks[i].expected = expected[i];
    }
}

static hepcl_status check_some(hepcl_queue *queue, hepcl_processor *processor,
                               random_source *random, operation_check checks[OPERATIONS],
                               hepcl_error *err)
{
    float sets[SETS_A_JOB][3];
    for (size_t row = 0; row < SETS_A_JOB; row++) {
        for (size_t i = 0; i < 3; i++) sets[row][i] = random_operand(random);
        /* A fused a * b + c differs most from a rounded one where the sum cancels. */
        if (row % 2) sets[row][2] = -(sets[row][0] * sets[row][1]);
    }
    hepcl_column columns[3];
    for (size_t i = 0; i < 3; i++)
        columns[i] =
            (hepcl_column){operand_columns[i].name, HEPCL_F32, &sets[0][i], sizeof *sets, 1};
    hepcl_table *view = NULL, *results = NULL;
    hepcl_status status = hepcl_table_view(columns, 3, SETS_A_JOB, &view, err);
    if (status == HEPCL_OK) status = hepcl_run(queue, processor, view, NULL, &results, err);
    if (status == HEPCL_OK && hepcl_table_rows(results) != SETS_A_JOB)
        status = HEPCL_FAIL(err, HEPCL_E_DEVICE, "%d rows came back as %zu", SETS_A_JOB,
                            hepcl_table_rows(results));
    for (size_t row = 0; status == HEPCL_OK && row < SETS_A_JOB; row++)
        judge(sets[row], (const float *)hepcl_table_data(results, "result") + row * OPERATIONS,
              checks);
    hepcl_table_release(results);
    hepcl_table_release(view);
    return status;
}

hepcl_status check_arithmetic(hepcl_context *context, hepcl_queue *queue,
                              operation_check out[OPERATIONS], hepcl_error *err)
{
    for (size_t i = 0; i < OPERATIONS; i++) out[i] = (operation_check){.name = names[i]};
    hepcl_settings *settings = NULL;
    hepcl_processor *processor = NULL;
    hepcl_status status = hepcl_settings_create(&algorithm, &settings, err);
    if (status == HEPCL_OK) status = hepcl_processor_create(context, settings, &processor, err);
    random_source random = random_stream(1, 0);
    for (size_t done = 0; status == HEPCL_OK && done < OPERAND_SETS; done += SETS_A_JOB)
        status = check_some(queue, processor, &random, out, err);
    hepcl_processor_release(processor);
    hepcl_settings_release(settings);
    return status;
}
