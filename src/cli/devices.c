/* hepcl devices, and the setup of the drivers for every command that opens a device. */
#include "base/cores.h"
#include "base/drivers.h"
#include "base/folders.h"
#include "cli/cli.h"
#include "stream/building.h"
#include "validation/caveat.h"

#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

static const char *kind_of(const hepcl_device *device)
{
    return device->is_gpu ? "gpu" : device->is_cpu ? "cpu" : "other";
}

/* The context keeps to the limit anyway, but PoCL would start a thread for each core of the
   machine, and wake them all for each command. */
void limit_pocl_threads(uint32_t threads)
{
    char count[16];
    snprintf(count, sizeof count, "%u", allowed_cores(threads));
    if (!threads && (getenv("POCL_MAX_PTHREAD_COUNT") || getenv("POCL_CPU_MAX_CU_COUNT"))) return;
    setenv("POCL_MAX_PTHREAD_COUNT", count, 1);
    setenv("POCL_CPU_MAX_CU_COUNT", count, 1);
}

/* PoCL and NVIDIA cache programs themselves, each under a variable of its own. */
void move_driver_caches(void)
{
    const char *folder = getenv("HEPCL_CACHE_DIR");
    if (!folder || !*folder) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/pocl", folder);
    /* With a cache that it cannot write, PoCL would show no device. */
    if (make_folder(path, NULL) != HEPCL_OK || access(path, W_OK)) {
        say("hepcl: warning: HEPCL_CACHE_DIR: %s cannot be written, so the drivers keep their own "
            "caches",
            folder);
        return;
    }
    setenv("POCL_CACHE_DIR", path, 0);
    snprintf(path, sizeof path, "%s/nvidia", folder);
    setenv("CUDA_CACHE_PATH", path, 0);
}

static void print_device(size_t index, const hepcl_device *device)
{
    printf("%zu  %s  %s\n   %s, driver %s; %u compute units, %.1f GiB\n", index, kind_of(device),
           device->name, device->platform, device->driver, device->compute_units,
           (double)device->memory_bytes / 0x1p30);
    if (*device->tuning_file) printf("   tuned by %s\n", device->tuning_file);
    if (cuts_loops(device)) puts("   " CUTS_LOOPS_CAVEAT);
}

static json_t *device_json(size_t index, const hepcl_device *device)
{
    return json_pack("{sI ss ss ss ss sI sI sI sb so?}", "index", (json_int_t)index, "name",
                     device->name, "type", kind_of(device), "platform", device->platform, "driver",
                     device->driver, "compute_units", (json_int_t)device->compute_units,
                     "memory_bytes", (json_int_t)device->memory_bytes, "local_bytes",
                     (json_int_t)device->local_bytes, "rounds_correctly", device->rounds_correctly,
                     "tuning_file", *device->tuning_file ? json_string(device->tuning_file) : NULL);
}

/* Appends the devices to the JSON list, or prints them as text if that is null. */
static hepcl_status list_devices(json_t *list, size_t *count, hepcl_error *err)
{
    HEPCL_TRY(hepcl_device_count(count, err));
    for (size_t i = 0; i < *count; i++) {
        hepcl_device device = {.size = sizeof device};
        HEPCL_TRY(hepcl_device_describe(i, &device, err));
        if (*device.tuning_warning) print_warning(device.tuning_warning, NULL);
        if (!list) print_device(i, &device);
        else if (json_array_append_new(list, device_json(i, &device))) return FAIL_MEMORY();
    }
    return HEPCL_OK;
}

hepcl_status command_devices(int argc, char **argv, hepcl_error *err)
{
    bool as_json = false;
    command_line line = {.introduction =
                             "usage: hepcl devices [--json]\n"
                             "Lists the OpenCL devices, with the index that --device takes.\n"};
    ADD_OPTIONS(&line, json_option(&as_json));
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    HEPCL_TRY(refuse_operands(&line, err));

    move_driver_caches();
    json_t *list = as_json ? json_array() : NULL;
    if (as_json && !list) return FAIL_MEMORY();
    size_t count = 0;
    const hepcl_status status = list_devices(list, &count, err);
    if (status == HEPCL_OK && list && !json_dumpf(list, stdout, JSON_INDENT(2))) putchar('\n');
    json_decref(list);
    fflush(stdout);
    hepcl_error remedy;
    if (status == HEPCL_OK && advise_on_drivers(count, &remedy)) say("hepcl: %s", remedy.message);
    return status;
}

static hepcl_status create_context(const hepcl_context_options *wanted, hepcl_context **out,
                                   hepcl_error *err)
{
    catch_interrupts();
    HEPCL_TRY(hepcl_context_create(wanted, out, err));
    const char *ignored = hepcl_context_device(*out)->tuning_warning;
    if (*ignored) print_warning(ignored, NULL);
    const char *caveat = device_caveat(hepcl_context_device(*out), wanted);
    if (caveat) say("hepcl: warning: %s %s", hepcl_context_device(*out)->name, caveat);
    return HEPCL_OK;
}

hepcl_status open_context(const hepcl_context_options *wanted, hepcl_context **out,
                          hepcl_error *err)
{
    move_driver_caches();
    limit_pocl_threads(wanted->threads);
    return create_context(wanted, out, err);
}

hepcl_status open_context_for(hepcl_chain *chain, const hepcl_context_options *wanted,
                              builders *team, hepcl_context **out, hepcl_error *err)
{
    move_driver_caches();
    limit_pocl_threads(wanted->threads);
    hepcl_context_options options = *wanted;
    builders_prepare(chain, &options, team);
    const hepcl_status status = create_context(&options, out, err);
    builders_run(team, status == HEPCL_OK ? *out : NULL);
    HEPCL_TRY(status);
    HEPCL_TRY(check_interrupt(err));
    return chain_compile_at_once(chain, *out, options.threads, err);
}
