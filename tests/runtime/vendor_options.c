/* Which devices get a vendor's defines and options. */
#include "support/fixture.h"
#include "support/shim.h"

#include "base/tuning.h"
#include "runtime/device/context.h"

static const hepcl_context_options as_gpu = {.device = "gpu", .shape = HEPCL_SHAPE_GPU};

static void pose_as_ponte_vecchio(const char *driver)
{
    setenv("HEPCL_CACHE_DIR", scratch_path("cache"), 1);
    shim.platform_name = "Intel(R) OpenCL Graphics";
    shim.driver_version = driver;
    shim.gpu_vendor = VENDOR_INTEL;
    shim.threads_of_engine = 8;
    shim.sub_group_sizes[0] = 32;
    shim.sub_group_sizes[1] = 16;
}

static void expect_options(const char *defines, bool has_many_registers)
{
    const rig posing = rig_open((hepcl_context_options){.device = shim.gpu_vendor ? "gpu" : "cpu"});
    const vendor_options *options = &posing.context->driver.device.compiler;
    cr_assert_str_eq(options->defines, defines);
    cr_assert_eq(options->has_many_registers, has_many_registers);
}

Test(vendor_options, intels_gpus_get_only_what_they_say_they_take)
{
    pose_as_ponte_vecchio("24.39.31294");
    expect_options(" -DVENDOR_INTEL -DVENDOR_SUB_GROUP=16", true);
    shim.threads_of_engine = 7;
    shim.sub_group_sizes[2] = 8;
    expect_options(" -DVENDOR_INTEL -DVENDOR_SUB_GROUP=8", false);
}

Test(vendor_options, only_intels_older_drivers_get_the_barrier_that_keeps_the_cache)
{
    const char *const drivers[] = {"22.43.24595", "23.17.26241", "23.22.26516", "25.05.32567"};
    for (size_t i = 0; i < HEPCL_LENGTH(drivers); i++) {
        pose_as_ponte_vecchio(drivers[i]);
        const rig posing = rig_open(as_gpu);
        cr_assert_eq(!!strstr(posing.context->driver.device.compiler.defines, "FLUSHES"), i < 2);
    }
}

Test(vendor_options, mesa_on_intels_gpu_and_intels_cpu_driver_get_none_of_intels)
{
    pose_as_ponte_vecchio("22.43.24595");
    shim.platform_name = "rusticl";
    expect_options(" -DRUSTICL", false);
    shim.platform_name = "Intel(R) OpenCL";
    shim.gpu_vendor = 0;
    expect_options("", false);
}

Test(small_devices, a_driver_that_refuses_more_registers_builds_without_and_gives_the_same_bytes)
{
    skip_optimizer();
    const sample job = sample_of(SAMPLE_MAHI);
    const rig usual = rig_for(&job, (hepcl_context_options){.shape = HEPCL_SHAPE_CPU});
    cr_assert_eq(shim.builds_with_many_registers, 0);
    pose_as_ponte_vecchio("22.43.24595");
    shim.builds_with_rounding = 0;
    const rig intel = rig_for(&job, as_gpu);
    cr_assert(same_bytes(run_sample(&intel, &job, job.input), run_sample(&usual, &job, job.input)));
    /* The runtime's program does not ask for them, and none loses its rounding. */
    const int programs = (int)rig_counts(&intel).programs_compiled;
    cr_assert(shim.builds_with_many_registers && shim.builds_with_many_registers < programs);
    cr_assert_geq(shim.builds_with_rounding, programs);
}
