/* Compiled programs are reused, and a damaged or shared cache on disk never gives wrong code. */
#include "support/repeater.h"
#include "support/shim.h"

#include "base/cores.h"
#include "runtime/device/context.h"

#include <sys/wait.h>
#include <unistd.h>

enum { PROGRAMS = 2 };

static void expect_loaded(uint64_t loaded)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){.shape = HEPCL_SHAPE_CPU}, "");
    expect_values(repeater_submit(&test_rig, NULL, equal_values(10, 3), 1), 30, 4);
    cr_assert_eq(rig_counts(&test_rig.of).programs_loaded, loaded);
    cr_assert_eq(rig_counts(&test_rig.of).programs_compiled, PROGRAMS - loaded);
    repeater_close(&test_rig);
}

Test(program_cache, a_damaged_or_outdated_binary_is_built_again)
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

static void fill_cache_and_exit(void)
{
    const hepcl_context_options options = {.size = sizeof options, .shape = HEPCL_SHAPE_CPU};
    hepcl_context *context = NULL;
    hepcl_settings *settings = NULL;
    hepcl_processor *processor = NULL;
    _exit(context_create_with(shim_table(), &options, &context, NULL) ||
          hepcl_settings_create(repeater(), &settings, NULL) ||
          hepcl_processor_create(context, settings, &processor, NULL));
}

Test(program_cache, eight_processes_fill_it_at_once)
{
    shim.platform_name = "A driver without a cache";
    setenv("HEPCL_CACHE_DIR", scratch_path("cache"), 1);
    for (int i = 0; i < 8; i++)
        if (!fork()) fill_cache_and_exit();
    for (int i = 0, status = 1; i < 8; i++) cr_assert(wait(&status) > 0 && !status);
    expect_loaded(PROGRAMS);
    cr_assert_str_eq(shell("ls cache | wc -l").output, "2\n");
}

Test(program_cache, the_program_guards_pocls_cache)
{
    const char *stem = own_data("gbts/barrel");
    const char *run =
        text_of("hepcl gbts %s-hits.csv --layers %s-layers.csv --connections %s-connections.txt "
                "--device cpu",
                stem, stem, stem);
    const char *seeds = succeed(run).output;
    skip_optimizer();
    setenv("HEPCL_SHAPE", "cpu", 1);
    unsetenv("POCL_CACHE_DIR");
    setenv("HEPCL_CACHE_DIR", scratch_path("cache"), 1);
    succeed(text_of("for i in 1 2 3 4 5 6 7 8; do %s -o $i.csv & done; wait", run));
    for (int i = 1; i <= 8; i++)
        cr_assert_str_eq(file_contents(scratch_path(text_of("%d.csv", i))), seeds);
    const char *const damages[] = {
        "find cache -name gbts_edges.so -exec sh -c 'truncate -s $(($(wc -c <$0) / 2)) $0' {} ';'",
        "find cache -name '*.bc' -o -name gbts_links.so | xargs -I{} dd if=/bin/sh of={} bs=1 "
        "seek=4999 count=9 conv=notrunc",
        /* Without usable notes of where the programs lie, the whole cache is inspected. */
        "for note in cache/pocl/hepcl/*; do echo AA/AAAA >$note; done && "
        "find cache -name gbts_place.so -exec truncate -s 999 {} +"};
    for (size_t i = 0; i < HEPCL_LENGTH(damages); i++)
        cr_assert_str_eq(succeed(text_of("%s && %s", damages[i], run)).output, seeds);
    setenv("HEPCL_CACHE_DIR", scratch_file("not-a-folder", ""), 1);
    const command_result unwritable = succeed(run);
    cr_assert(!strcmp(unwritable.output, seeds) &&
              strstr(unwritable.messages, "cannot be written"));
}

Test(program_cache, a_context_builds_a_program_once)
{
    rig test_rig = rig_open((hepcl_context_options){0});
    rig_configure(&test_rig, settings_from(hepcl_triplet(), "minPt=0.5"));
    const hepcl_context_counts first = rig_counts(&test_rig);
    rig_configure(&test_rig, settings_from(hepcl_triplet(), "minPt=0.7 seedConfirmation=true"));
    cr_assert_eq(rig_counts(&test_rig).objects_created, first.objects_created);
}

Test(program_cache, after_the_command_compile_a_run_compiles_nothing)
{
    const char *stem = own_data("gbts/barrel");
    const char *run =
        text_of("hepcl gbts %s-hits.csv --layers %s-layers.csv --connections %s-connections.txt",
                stem, stem, stem);
    const char *list = "find \"$POCL_CACHE_DIR\" -name '*.so' -printf '%P\\n' | sort";
    setenv("HEPCL_DEVICE", "cpu", 1);
    const char *seeds = succeed(run).output;
    skip_optimizer();
    setenv("HEPCL_SHAPE", "cpu", 1);
    setenv("HEPCL_CACHE_DIR", scratch_path("cache"), 1);
    setenv("POCL_CACHE_DIR", scratch_path("first"), 1);
    cr_assert(strstr(succeed("hepcl compile gbts").messages, "2 programs"));
    const char *compiled = succeed(list).output;
    cr_assert(strstr(compiled, "gbts_edges.so"));
    /* The binaries bring the kernels into an empty cache of PoCL's, even those never launched. */
    setenv("POCL_CACHE_DIR", scratch_path("second"), 1);
    cr_assert_str_eq(succeed(run).output, seeds);
    cr_assert_str_eq(succeed(list).output, compiled);
}

Test(program_cache, the_command_compile_refuses_a_wrong_name_or_folder_before_it_opens_a_device)
{
    expect_failure("hepcl compile gbts tripled --device none", 2,
                   "no algorithm is named 'tripled'");
    expect_failure("hepcl compile absent.json --device none", 3, "absent.json");
    setenv("HEPCL_CACHE_DIR", scratch_file("not-a-folder", ""), 1);
    expect_failure("hepcl compile --device none", 5, "cannot be written");
}

static bool postpone_and_count(void *questions, uint64_t program)
{
    (void)program;
    ++*(int *)questions;
    return true;
}

Test(program_cache, a_context_may_postpone_only_what_the_drivers_cache_lacks)
{
    skip_optimizer();
    setenv("POCL_CACHE_DIR", scratch_path("pocl"), 1);
    setenv("HEPCL_CACHE_DIR", scratch_path("cache"), 1);
    for (int round = 0; round < 2; round++) {
        int questions = 0;
        repeater_rig test_rig =
            repeater_open((hepcl_context_options){.shape = HEPCL_SHAPE_CPU,
                                                  .postpones_build = postpone_and_count,
                                                  .postponing_data = &questions},
                          "");
        cr_assert_eq(questions > 0, round == 0);
        cr_assert_eq(rig_counts(&test_rig.of).programs_compiled, round == 0 ? 0 : PROGRAMS);
        expect_values(repeater_submit(&test_rig, NULL, equal_values(10, 3), 1), 30, 4);
        cr_assert_eq(rig_counts(&test_rig.of).programs_compiled, PROGRAMS);
        repeater_close(&test_rig);
    }
}

Test(program_cache, other_processes_compile_a_chains_kernels_before_its_first_event)
{
    const char *folder = own_data("follow");
    const char *run = text_of("hepcl tracks --conditions %s/tables --passes fast", folder);
    const char *sweeps = "find cache -name follow_inwards.so -o -name gbts_edges.so | wc -l";
    setenv("HEPCL_DEVICE", "cpu", 1);
    setenv("HEPCL_SHAPE", "cpu", 1);
    const char *tracks = succeed(text_of("%s %s/hits.csv", run, folder)).output;
    skip_optimizer();
    unsetenv("POCL_CACHE_DIR");
    setenv("HEPCL_CACHE_DIR", scratch_path("cache"), 1);

    /* The command itself launches nothing, since its input is unusable. */
    scratch_file("no-hits.csv", "energy\n1\n");
    cr_assert(strstr(shell("%s no-hits.csv --threads 1", run).messages, "no-hits.csv"));
    cr_assert_str_eq(succeed(sweeps).output, "0\n");
    succeed("rm -r cache/pocl/hepcl");
    cr_assert(strstr(shell("%s no-hits.csv", run).messages, "no-hits.csv"));
    cr_assert_str_eq(succeed(sweeps).output, allowed_cores(0) > 1 ? "2\n" : "0\n");
    cr_assert_str_eq(succeed(text_of("%s %s/hits.csv", run, folder)).output, tracks);
}
