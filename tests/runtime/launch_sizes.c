/* How a context gets its launch sizes: by kind, by words and from a stored file. And watchdogs. */
#include "support/fixture.h"
#include "support/shim.h"

#include "base/launch_sizes.h"
#include "base/tuning_file.h"
#include "stream/load.h"

#include <sys/stat.h>

static uint32_t size_of(const hepcl_context *context, const hepcl_algorithm *algorithm,
                        const char *name)
{
    return hepcl_context_launch_size(context, launch_size_named(algorithm, name));
}

static hepcl_context *context_in(hepcl_shape shape)
{
    return rig_open((hepcl_context_options){.device = "cpu", .shape = shape}).context;
}

Test(launch_sizes, a_cpu_poses_as_the_kind_whose_sizes_it_has_and_a_gpu_does_not)
{
    static const hepcl_launch_size size = {"size", .built_in = {10, 11, 12, 13, 14}};
    setenv("HEPCL_TUNING", "amd", 1);
    hepcl_context *posing = context_in(HEPCL_SHAPE_GPU);
    cr_assert(hepcl_context_launch_size(posing, &size) == 12 &&
              tuning_for(posing).kind == KIND_AMD_GPU);
    cr_assert_eq(hepcl_context_launch_size(context_in(HEPCL_SHAPE_CPU), &size), 10);
    shim.gpu_vendor = VENDOR_INTEL;
    hepcl_context *gpu =
        rig_open((hepcl_context_options){.device = "gpu", .shape = HEPCL_SHAPE_GPU}).context;
    OK(hepcl_context_set_tuning(gpu, "nvidia", &error));
    cr_assert(hepcl_context_launch_size(gpu, &size) == 11 && !tuning_for(gpu).groups_may_wait);
    OK(hepcl_context_set_tuning(gpu, "built-in", &error));
    cr_assert_eq(hepcl_context_launch_size(gpu, &size), 13);
}

Test(launch_sizes, wrong_words_are_refused_and_change_nothing)
{
    hepcl_context *context = context_in(HEPCL_SHAPE_GPU);
    OK(hepcl_context_set_tuning(context, "gbts.group=256, gbts.group=64", &error));
    const char *const cases[][2] = {{"arm", "'arm' is not built-in"},
                                    {"gbst.group=64", "no algorithm 'gbst'"},
                                    {"gbts.groups=64", "no launch size 'groups'"},
                                    {"gbts.group=128 gbts.group=1", "'1' is not among"},
                                    {"gbts.group=4294967360", "not among"},
                                    {"gbts.group=64x", "not among"},
                                    {"gbts.group=", "not among"},
                                    {text_of("%0200d", 0), "too long"}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        FAILS(hepcl_context_set_tuning(context, cases[i][0], &error), HEPCL_E_ARGUMENT,
              cases[i][1]);
    cr_assert_eq(size_of(context, hepcl_gbts(), "group"), 64);
}

static char path[PATH_MAX];
static tuning_lines device_lines;

static void find_file(void)
{
    unsetenv("HEPCL_TUNING");
    setenv("HEPCL_CACHE_DIR", scratch_path("."), 1);
    const hepcl_device *device = hepcl_context_device(context_in(HEPCL_SHAPE_CPU));
    cr_assert(!*device->tuning_file && !*device->tuning_warning);
    cr_assert(tuning_file_path(device, HEPCL_SHAPE_CPU, path, sizeof path));
    device_lines = tuning_device_lines(device, HEPCL_SHAPE_CPU);
}

static const char *file_of(const char *device, const char *kernels, const char *sizes)
{
    const char *text = text_of("%s%s%s", device, kernels, sizes);
    return text_of("%s%s", text, tuning_checksum_line(text, strlen(text)).text);
}

static const char *store(const char *text)
{
    scratch_file(strrchr(path, '/') + 1, text);
    return text;
}

static void expect_ignored(const char *cause)
{
    hepcl_context *context = context_in(HEPCL_SHAPE_CPU);
    const hepcl_device *device = hepcl_context_device(context);
    cr_assert(strstr(device->tuning_warning, path) && strstr(device->tuning_warning, cause), "%s",
              device->tuning_warning);
    cr_assert(!*device->tuning_file && size_of(context, hepcl_mahi(), "batch") == 100);
}

Test(launch_sizes, a_stored_file_serves_its_own_device_driver_and_shape)
{
    find_file();
    store(file_of(device_lines.text, TUNING_KERNELS_LINE, "mahi.batch=400\n"));
    hepcl_context *tuned = context_in(HEPCL_SHAPE_CPU);
    cr_assert_eq(size_of(tuned, hepcl_mahi(), "batch"), 400);
    cr_assert_str_eq(hepcl_context_device(tuned)->tuning_file, path);
    cr_assert_eq(size_of(context_in(HEPCL_SHAPE_GPU), hepcl_mahi(), "batch"), 100);
    shim.driver_version = "later";
    cr_assert_eq(size_of(context_in(HEPCL_SHAPE_CPU), hepcl_mahi(), "batch"), 100);
    shim.driver_version = NULL;
    setenv("HEPCL_TUNING", "built-in", 1);
    cr_assert_eq(size_of(context_in(HEPCL_SHAPE_CPU), hepcl_mahi(), "batch"), 100);
}

Test(launch_sizes, a_faulty_file_is_ignored_whole_with_a_warning_that_names_it)
{
    find_file();
    store(file_of(device_lines.text, TUNING_KERNELS_LINE, "mahi.batch=400\nmahi.digis=3\n"));
    expect_ignored("'3' is not among the candidates for mahi.digis");
    store(file_of(device_lines.text, "kernels 0\n", "mahi.batch=400\n"));
    expect_ignored("another version of the kernels");
    store(file_of("hepcl launch sizes\ndevice other\n", TUNING_KERNELS_LINE, "mahi.batch=400\n"));
    expect_ignored("another device or driver");
    const char *sound = file_of(device_lines.text, TUNING_KERNELS_LINE, "mahi.batch=400\n");
    for (int place = 0; place < (int)strlen(sound); place += 7) {
        store(text_of("%.*s", place, sound));
        expect_ignored("damaged");
        store(text_of("%.*s%c%s", place, sound, sound[place] ^ 1, sound + place + 1));
        expect_ignored("damaged");
    }
    store(text_of("%s%20000s", sound, ""));
    expect_ignored("damaged");
    cr_assert(!remove(path) && !mkfifo(path, 0600));
    expect_ignored("damaged");
    cr_assert(!remove(path) && !mkdir(path, 0700));
    expect_ignored("cannot be read");
}

Test(launch_sizes, a_gpus_batches_and_rows_in_flight_follow_its_size_whatever_is_tuned)
{
    skip_optimizer();
    shim.gpu_vendor = VENDOR_INTEL;
    hepcl_context *context =
        rig_open((hepcl_context_options){.device = "gpu", .shape = HEPCL_SHAPE_CPU}).context;
    hepcl_algorithm greedy = *hepcl_vertices();
    hepcl_chain *chain = NULL;
    OK(hepcl_chain_create(&chain, &error));
    const hepcl_step step = {.size = sizeof step, .settings = settings_from(&greedy, "")};
    OK(hepcl_chain_add_step(chain, &step, &error));
    OK(hepcl_chain_compile(chain, context, &error));
    const uint64_t items = resident_groups(context, 1);
    const hepcl_stream_options defaults = {0};
    cr_assert_eq(choose_load(chain, &defaults).batch_rows, items);
    OK(hepcl_context_set_tuning(context, "vertices.batch=400", &error));
    cr_assert_eq(choose_load(chain, &defaults).batch_rows, 4 * items);
    greedy.rows_per_item = 1000;
    cr_assert_eq(choose_load(chain, &defaults).batch_rows, 8 * items);
    cr_assert_eq(choose_load(chain, &defaults).rows_in_flight, 32 * items);
}

Test(launch_sizes, only_a_gpus_lost_context_names_the_watchdog)
{
    const sample job = sample_of(0);
    for (int is_gpu = 0; is_gpu < 2; is_gpu++) {
        shim.gpu_vendor = is_gpu ? VENDOR_INTEL : 0;
        shim.commands_fail = false;
        const rig losing = rig_for(&job, (hepcl_context_options){.device = is_gpu ? "gpu" : "cpu",
                                                                 .shape = HEPCL_SHAPE_CPU});
        shim.commands_fail = true;
        hepcl_table *result = NULL;
        /* The second call finds the context lost already. */
        for (int call = 0; call < 2; call++) {
            FAILS(
                hepcl_run(losing.queue, losing.processor, job.input, &job.options, &result, &error),
                HEPCL_E_LOST, "lost");
            cr_assert_eq(strstr(error.message, "watchdog") != NULL, is_gpu);
        }
    }
}
