#include "support/repeater.h"
#include "support/shim.h"

enum { PROGRAMS = 2 };

static void expect_loaded(uint64_t loaded)
{
    repeater_rig own = repeater_open((hepcl_context_options){.shape = HEPCL_SHAPE_CPU}, "");
    expect_values(repeater_submit(&own, NULL, equal_values(10, 3), 1), 30, 4);
    cr_assert_eq(rig_counts(&own.of).programs_loaded, loaded);
    cr_assert_eq(rig_counts(&own.of).programs_compiled, PROGRAMS - loaded);
    repeater_close(&own);
}

Test(program_cache, a_doubtful_binary_is_built_again)
{
    shim.platform_name = "A driver without a cache";
    setenv("HEPCL_CACHE_DIR", scratch_path("deep/cache"), 1);
    expect_loaded(0);
    expect_loaded(PROGRAMS);
    cr_assert_eq(
        shell("for f in deep/cache/*; do truncate -s $(($(wc -c <$f) / 2)) $f; done").status, 0);
    expect_loaded(0);
    cr_assert_eq(
        shell("for f in deep/cache/*; do printf damage | dd of=$f bs=1 seek=999 conv=notrunc; done")
            .status,
        0);
    expect_loaded(0);
    expect_loaded(PROGRAMS);
    shim.driver_version = "newer";
    expect_loaded(0);
    setenv("HEPCL_CACHE_DIR", scratch_file("not-a-folder", ""), 1);
    expect_loaded(0);
}

Test(program_cache, a_context_builds_a_program_once)
{
    rig own = rig_open((hepcl_context_options){0});
    rig_configure(&own, settings_from(hepcl_triplet(), "minPt=0.5"));
    const hepcl_context_counts first = rig_counts(&own);
    rig_configure(&own, settings_from(hepcl_triplet(), "minPt=0.7 seedConfirmation=true"));
    cr_assert_eq(rig_counts(&own).objects_created, first.objects_created);
}
