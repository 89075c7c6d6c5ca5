/* hepcl selftest: describes the host and the device, and prints the outcome of each check. */
#include "validation/selftest.h"
#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char introduction[] =
    "usage: hepcl selftest [--device SPEC]\n"
    "Checks a device's arithmetic, and that each algorithm gives the known bytes on it. The report "
    "has\n"
    "what a bug report needs. The exit status is 4 if a check fails.\n";

static void print_host(void)
{
    static const char *const prefixes[] = {"HEPCL_", "OCL_ICD_", "POCL_", "RUSTICL_",
                                           "CUDA_VISIBLE"};
    struct utsname system = {0};
    uname(&system);
    printf("hepcl      %s\nsystem     %s %s, %s\n", hepcl_version(), system.sysname, system.release,
           system.machine);
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < HEPCL_LENGTH(prefixes); i++)
            if (!strncmp(*variable, prefixes[i], strlen(prefixes[i])))
                printf("variable   %s\n", *variable);
}

static void print_device(const hepcl_context *context)
{
    const hepcl_device *device = hepcl_context_device(context);
    printf("device     %s\ndriver     %s, %s\n", device->name, device->platform, device->driver);
    printf("sizes      %u compute units, groups of %u, %u lanes, %" PRIu64 " KiB local, %.1f GiB\n",
           device->compute_units, device->max_group_size, device->float_lanes,
           device->local_bytes >> 10, (double)device->memory_bytes / 0x1p30);
    printf("rounding   %s\nshape      %s\n\n",
           device->rounds_correctly ? "promised" : "not promised",
           hepcl_context_shape(context) == HEPCL_SHAPE_GPU ? "gpu" : "cpu");
}

/* The line is flushed, so that a driver's crash leaves the name of the check. */
static void begin_check(const char *group, const char *name)
{
    printf("%-10s %-22s ", group, name);
    fflush(stdout);
}

static void end_check(bool passed, const char *findings)
{
    printf("%-8s%s\n", passed ? "ok" : "FAILED", findings);
}

static hepcl_status test_device(hepcl_context *context, hepcl_error *err)
{
    print_device(context);
    selftest test = {.on_begin = begin_check, .on_end = end_check};
    HEPCL_TRY(run_selftest(&test, context, err));
    printf("\n%zu of %zu checks passed\n", test.checks - test.failures, test.checks);
    fflush(stdout);
    if (!test.failures) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_DEVICE, "%s does not give the bytes of other devices",
                      hepcl_context_device(context)->name);
}

hepcl_status command_selftest(int argc, char **argv, hepcl_error *err)
{
    hepcl_context_options options = {
        .size = sizeof options, .check_memory = true, .junk_byte = 0xA5};
    command_line line = {.introduction = introduction};
    ADD_OPTIONS(&line, device_option(&options.device));
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    HEPCL_TRY(refuse_operands(&line, err));

    print_host();
    fflush(stdout);
    move_driver_caches();
    limit_pocl_threads(0);
    hepcl_context *context = NULL;
    HEPCL_TRY(hepcl_context_create(&options, &context, err));
    const hepcl_status status = test_device(context, err);
    hepcl_context_release(context);
    return status;
}
