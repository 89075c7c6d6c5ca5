/* Programs are built when they are needed, several at once, or ahead of time. */
#include "support/fixture.h"
#include "support/shim.h"

#include "base/program_parts.h"
#include "base/tuning.h"
#include "stream/building.h"

#include <hepcl/triplet.h>

static const char broken[] = "KERNEL broken(void) { undeclared = 1; }";
static bool defers = true;

static hepcl_status configure_broken(hepcl_setup *setup, const hepcl_settings *settings,
                                     void *state, hepcl_error *err)
{
    (void)settings, (void)err;
    if (defers) hepcl_setup_defer(setup);
    return set_up_kernel(setup, "broken", broken, NULL, state);
}

static hepcl_status launch_it(hepcl_pass *pass, const void *state, hepcl_error *err)
{
    (void)err;
    hepcl_pass_launch(pass, *(const hepcl_kernel *const *)state, 1, 1, NULL, 0);
    return HEPCL_OK;
}

static hepcl_settings *broken_settings(void)
{
    static const hepcl_column_spec column = {.name = "x", .type = HEPCL_F32};
    static const hepcl_table_spec input = {"hits", &column, 1}, output = {"copies", &column, 1};
    static const hepcl_algorithm algorithm = {.size = sizeof algorithm,
                                              .name = "broken",
                                              .inputs = &input,
                                              .input_count = 1,
                                              .outputs = &output,
                                              .output_count = 1,
                                              .state_size = sizeof(hepcl_kernel *),
                                              .configure = configure_broken,
                                              .enqueue = launch_it};
    return settings_from(&algorithm, "");
}

Test(building, a_deferred_program_is_built_by_its_first_job)
{
    const sample job = sample_of(SAMPLE_VERTICES);
    const rig test_rig = rig_for(&job, (hepcl_context_options){.shape = HEPCL_SHAPE_CPU});
    const hepcl_context_counts before = rig_counts(&test_rig);
    cr_assert_eq(before.programs_compiled + before.programs_loaded, 1);
    for (int i = 0; i < 2; i++)
        cr_assert_gt(hepcl_table_rows(run_sample(&test_rig, &job, job.input)), 0);
    const hepcl_context_counts after = rig_counts(&test_rig);
    cr_assert_eq(after.programs_compiled + after.programs_loaded, 2);
}

Test(building, each_job_reports_the_error_of_a_deferred_program)
{
    rig test_rig = rig_open((hepcl_context_options){.shape = HEPCL_SHAPE_CPU});
    rig_configure(&test_rig, broken_settings());
    hepcl_table *input = NULL, *result = NULL;
    OK(hepcl_table_view(&(hepcl_column){"x", HEPCL_F32, &(float){1}}, 1, 1, &input, &error));
    for (int i = 0; i < 2; i++)
        FAILS(hepcl_run(test_rig.queue, test_rig.processor, input, NULL, &result, &error),
              HEPCL_E_DEVICE, "undeclared");
}

Test(building, nothing_is_deferred_in_a_context_that_builds_ahead)
{
    setenv("HEPCL_CACHE_DIR", scratch_path("cache"), 1);
    rig test_rig =
        rig_open((hepcl_context_options){.shape = HEPCL_SHAPE_CPU, .builds_ahead = true});
    FAILS(hepcl_processor_create(test_rig.context, broken_settings(), &test_rig.processor, &error),
          HEPCL_E_DEVICE, "undeclared");
}

Test(building, nvidia_builds_a_search_of_the_triplet_seeder_once_a_job_needs_it)
{
    const sample job = sample_of(SAMPLE_TRIPLET);
    const hepcl_context_options options = {.device = "0", .shape = HEPCL_SHAPE_GPU};
    const rig eager = rig_for(&job, options);
    hepcl_table *expected = run_sample(&eager, &job, job.input);
    shim.gpu_vendor = VENDOR_NVIDIA;
    const rig lazy = rig_for(&job, options);
    cr_assert_eq(rig_counts(&lazy).programs_compiled + 3, rig_counts(&eager).programs_compiled);
    cr_assert(same_bytes(run_sample(&lazy, &job, job.input), expected));
}

Test(building, a_chain_that_is_built_at_once_names_the_step_that_fails)
{
    defers = false;
    const rig test_rig = rig_open((hepcl_context_options){0});
    hepcl_settings *const settings[] = {settings_from(hepcl_triplet(), ""), broken_settings()};
    hepcl_chain *chain = NULL;
    OK(hepcl_chain_create(&chain, &error));
    for (size_t i = 0; i < HEPCL_LENGTH(settings); i++)
        OK(hepcl_chain_add_step(
            chain, &(hepcl_step){.size = sizeof(hepcl_step), .settings = settings[i]}, &error));
    FAILS(chain_compile_at_once(chain, test_rig.context, 0, &error), HEPCL_E_DEVICE,
          "step broken: clBuildProgram");
    cr_assert(strstr(error.message, "undeclared"), "%s", error.message);
}

static hepcl_status configure_in_parts(hepcl_setup *setup, const hepcl_settings *settings,
                                       void *state, hepcl_error *err)
{
    (void)settings, (void)state;
    static const hepcl_source source = {
        "two", "KERNEL first(global uint *to) { local uint word; word = *to; to[1] = word; }\n"
               "KERNEL second(global uint *to) { *to = 2; }"};
    static const char *const names[] = {"first", "second"};
    parted_program program = {(const hepcl_source *const[]){&source, NULL},
                              1,
                              NULL,
                              names,
                              (const uint8_t[]){0, 1},
                              2,
                              {0}};
    if (!parted_kernel(setup, &program, 0) || !parted_kernel(setup, &program, 1))
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "a part lacks its own kernel");
    hepcl_setup_kernel(setup, program.parts[0], "second");
    return HEPCL_OK;
}

Test(building, a_part_of_a_program_lacks_the_other_kernels_on_nvidia_alone)
{
    hepcl_algorithm algorithm = *hepcl_settings_algorithm(broken_settings());
    algorithm.configure = configure_in_parts;
    const hepcl_context_options options = {.device = "0", .shape = HEPCL_SHAPE_CPU};
    rig whole = rig_open(options);
    rig_configure(&whole, settings_from(&algorithm, ""));
    shim.gpu_vendor = VENDOR_NVIDIA;
    rig parted = rig_open(options);
    FAILS(hepcl_processor_create(parted.context, settings_from(&algorithm, ""), &parted.processor,
                                 &error),
          HEPCL_E_DEVICE, "kernel second");
}
