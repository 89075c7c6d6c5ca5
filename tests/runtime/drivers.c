/* Drivers and devices that offer less than the usual ones. */
#include "support/repeater.h"
#include "support/shim.h"

#include "runtime/device/context.h"
#include "validation/caveat.h"

static const hepcl_context_options gpu_shape = {.shape = HEPCL_SHAPE_GPU};

Test(small_devices, groups_shrink_to_what_a_kernel_allows)
{
    const char *const kernels[SAMPLES] = {"triplet_find",    "gbts_follow",    "mahi_reconstruct",
                                          "follow_outwards", "vertices_weigh", "clusters_find"};
    skip_optimizer();
    for (size_t which = 0; which < SAMPLES; which++) {
        const sample job = sample_of(which);
        shim.narrow_kernel = NULL;
        const rig usual = rig_for(&job, gpu_shape);
        const rig quick = rig_for(&job, (hepcl_context_options){.shape = HEPCL_SHAPE_CPU});
        hepcl_table *expected = run_sample(&quick, &job, job.input);
        shim.narrow_kernel = kernels[which];
        shim.narrow_group_size = 40;
        rig narrow = rig_for(&job, gpu_shape);
        cr_assert(same_bytes(run_sample(&narrow, &job, job.input), expected), "%s", kernels[which]);
        cr_assert_gt(rig_counts(&narrow).programs_compiled, rig_counts(&usual).programs_compiled);
        shim.narrow_group_size = 16;
        narrow = rig_open(gpu_shape);
        FAILS(hepcl_processor_create(narrow.context, job.settings, &narrow.processor, &error),
              HEPCL_E_DEVICE, "the device allows it 16");
    }
}

Test(drivers, a_cpu_that_cannot_be_divided_is_not_asked_to_be)
{
    const hepcl_context_options whole = {.size = sizeof whole, .device = "cpu"},
                                part = {.size = sizeof part, .device = "cpu", .threads = 1};
    shim.is_indivisible = true;
    hepcl_context *context = rig_open(whole).context;
    const bool has_more = hepcl_context_device(context)->compute_units > 1;
    FAILS(context_create_with(shim_table(), &part, &context, &error),
          has_more ? HEPCL_E_DEVICE : HEPCL_OK, has_more ? "cannot divide it" : "");
}

Test(drivers, correct_rounding_is_asked_for_wherever_a_build_takes_it)
{
    skip_optimizer();
    shim.promises_no_rounding = true;
    repeater_rig willing = repeater_open((hepcl_context_options){0}, "");
    const hepcl_context_counts counts = rig_counts(&willing.of);
    cr_assert_eq(shim.builds_with_rounding, counts.programs_compiled + counts.programs_loaded);
    shim.refuses_rounding = true;
    repeater_rig refusing = repeater_open((hepcl_context_options){0}, "");
    expect_values(repeater_submit(&refusing, NULL, equal_values(5, 2), 0), 10, 2);
}

Test(drivers, a_device_is_doubted_for_what_it_computes_and_not_for_what_it_promises)
{
    const hepcl_context_options options = {.size = sizeof options};
    const hepcl_device modest = {.size = sizeof modest, .rounds_correctly = false};
    cr_assert_null(device_caveat(&modest, &options));
    setenv(
        "POCL_EXTRA_BUILD_FLAGS",
        "-DVENDOR_ORDINARY_ARITHMETIC -Dordinary_sqrt=lanes_sqrt -Dordinary_reciprocal=1.0000002f/",
        1);
    cr_assert(strstr(device_caveat(&modest, &options), "does not round correctly"));
}

Test(drivers, llvmpipe_gets_only_the_shape_with_short_loops)
{
    shim.device_name = "llvmpipe (LLVM 15.0.6, 256 bits)";
    unsetenv("HEPCL_SHAPE");
    hepcl_context *context = rig_open((hepcl_context_options){.device = "cpu"}).context;
    cr_assert_eq(hepcl_context_shape(context), HEPCL_SHAPE_GPU);
    const hepcl_context_options forced = {.size = sizeof forced, .shape = HEPCL_SHAPE_CPU};
    FAILS(context_create_with(shim_table(), &forced, &context, &error), HEPCL_E_DEVICE, "65,535");
}

Test(small_devices, a_smaller_device_gives_the_same_file)
{
    const char *const commands[] = {
        "triplet triplet/pixel.csv --config triplet/pixel-confirm.json",
        "gbts gbts/barrel-hits.csv --layers gbts/barrel-layers.csv --connections "
        "gbts/barrel-connections.txt",
        "mahi mahi/run3/digis.csv --conditions mahi/run3"};
    skip_optimizer();
    for (size_t i = 0; i < HEPCL_LENGTH(commands); i++) {
        const char *run = text_of("cd %s; hepcl %s --device cpu", own_data(""), commands[i]);
        cr_assert_str_eq(
            succeed(text_of("export POCL_MAX_WORK_GROUP_SIZE=32 HEPCL_SHAPE=gpu; %s", run)).output,
            succeed(run).output);
    }
}

/* Any library that is not loaded yet can pose as NVIDIA's driver. */
Test(drivers, an_unregistered_driver_is_named_with_its_remedy)
{
    succeed("mkdir vendors && echo libpocl.so.2 >vendors/pocl.icd && "
            "ln -s " PROGRAM_FOLDER "/libhepcl-oclgrind.so libnvidia-opencl.so.1");
#define HIDDEN "LD_LIBRARY_PATH=$PWD OCL_ICD_VENDORS=$PWD/vendors hepcl "
#define REMEDY "echo libnvidia-opencl.so.1 >icd/gpu.icd && export OCL_ICD_VENDORS="
    const command_result list = succeed(HIDDEN "devices");
    cr_assert(strstr(list.messages, "NVIDIA's OpenCL driver is installed, but no .icd file") &&
              strstr(list.messages, REMEDY) && strstr(list.output, "cpu"));
    expect_failure(HIDDEN "triplet - --device gpu -o out.csv", 4, REMEDY);
    succeed("echo libnvidia-opencl.so.1 >vendors/gpu.icd");
    cr_assert(!strstr(succeed(HIDDEN "devices").messages, "NVIDIA"));
    expect_failure(HIDDEN "triplet - --device gpu -o out.csv", 4, "no OpenCL device matches 'gpu'");
}
