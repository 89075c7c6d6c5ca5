/* The accuracy of hepcl_atan2 and hepcl_ln, against the C library's functions in double. */
#include "simulation/random.h"
#include "support/fixture.h"

#include <math.h>

static const char *formula;

static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    (void)settings, (void)err;
    const char *text =
        "KERNEL results(global const uchar *input, global uchar *table, hepcl_map map, uint rows,\n"
        "              global hepcl_report *report) {\n"
        "    const hepcl_output output = hepcl_output_of(table, &map, rows);\n"
        "    global const float2 *points = hepcl_column_at(input, 0);\n"
        "    global float *results = hepcl_output_column(output, 0);\n"
        "    for (uint i = 0; i < rows; i++) results[i] = FORMULA;\n"
        "    hepcl_output_end_event(output, 0, rows);\n"
        "    hepcl_output_publish(output, report);\n"
        "}\n";
    return set_up_kernel(setup, "results", text, text_of("-DFORMULA=%s", formula), state);
}

static hepcl_status enqueue(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    (void)err;
    const hepcl_bound_table *input = hepcl_pass_input(pass, 0),
                            *output = hepcl_pass_output(pass, 0, input->rows);
    HEPCL_LAUNCH(pass, *(const hepcl_kernel *const *)state, 1, 1, HEPCL_BUFFER(input->buffer),
                 HEPCL_TABLE(output), HEPCL_VALUE(input->rows),
                 HEPCL_BUFFER(hepcl_pass_report(pass)));
    return HEPCL_OK;
}

static const float *results_of(const char *expression, const void *points, size_t count)
{
    formula = expression;
    static const hepcl_column_spec point = {.name = "xy", .type = HEPCL_F32, .width = 2},
                                   result = {.name = "result", .type = HEPCL_F32};
    static const hepcl_table_spec input = {"points", &point, 1}, output = {"results", &result, 1};
    static const hepcl_algorithm algorithm = {.size = sizeof algorithm,
                                              .name = "results",
                                              .inputs = &input,
                                              .input_count = 1,
                                              .outputs = &output,
                                              .output_count = 1,
                                              .state_size = sizeof(hepcl_kernel *),
                                              .configure = configure,
                                              .enqueue = enqueue};
    rig test_rig = rig_in_shape(HEPCL_SHAPE_GPU);
    rig_configure(&test_rig, settings_from(&algorithm, ""));
    hepcl_table *view = NULL;
    OK(hepcl_table_view(&(hepcl_column){"xy", HEPCL_F32, points, 0, 2}, 1, count, &view, &error));
    return hepcl_table_data(rig_run(&test_rig, view), "result");
}

#define ANGLE "hepcl_atan2(points[i].y,points[i].x)"

Test(atan2, is_close_to_correctly_rounded)
{
    enum { COUNT = 1000000 };
    static float points[COUNT][2];
    random_source random = random_stream(1, 0);
    for (size_t i = 0; i < COUNT; i++)
        for (int axis = 0; axis < 2; axis++)
            points[i][axis] = (float)random_normal(&random, i % 8 == (size_t)axis ? 1e-3 : 100);
    const float *results = results_of(ANGLE, points, COUNT);
    double worst = 0;
    size_t misrounded = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const double exact = atan2((double)points[i][1], (double)points[i][0]);
        worst = fmax(worst, fabs(results[i] - exact) / ldexp(1, ilogb(exact) - 23));
        misrounded += results[i] != (float)exact;
    }
    cr_assert_leq(worst, 1.1, "%g units in the last place", worst);
    cr_assert_lt(misrounded, COUNT / 20, "%zu", misrounded);
}

Test(atan2, is_exact_on_the_axes)
{
    const float points[][2] = {{1, 0}, {-1, 0}, {-1, -0.0F}, {0, 2}, {0, -2}, {0, 0}, {-5, 1e-30F}};
    const float pi = (float)M_PI, wanted[] = {0, pi, -pi, pi / 2, -pi / 2, 0, pi};
    cr_assert_arr_eq(results_of(ANGLE, points, HEPCL_LENGTH(points)), wanted, sizeof wanted);
}

Test(ln, is_within_four_units_in_the_last_place)
{
    enum { COUNT = 1000000 };
    static float points[COUNT][2] = {{1}};
    random_source random = random_stream(2, 0);
    for (size_t i = 1; i < COUNT; i++)
        points[i][0] =
            (float)exp(random_uniform(&random, 1e-6, i % 2 ? 1 : 85) * (i % 4 < 2 ? 1 : -1));
    const float *results = results_of("hepcl_ln(points[i].x)", points, COUNT);
    cr_assert_eq(results[0], 0);
    double worst = 0;
    for (size_t i = 1; i < COUNT; i++) {
        if (points[i][0] == 1) continue;
        const double exact = log((double)points[i][0]);
        worst = fmax(worst, fabs(results[i] - exact) / ldexp(1, ilogb(exact) - 23));
    }
    cr_assert_leq(worst, 4, "%g units in the last place", worst);
}
