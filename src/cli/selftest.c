/* hepcl selftest: its options. */
#include "validation/selftest.h"
#include "cli/cli.h"

static const char introduction[] =
    "usage: hepcl selftest [--device SPEC]\n"
    "Checks a device's arithmetic, and that each algorithm gives the known bytes on it. The report "
    "has\n"
    "what a bug report needs. The exit status is 4 if a check fails.\n";

static hepcl_status test_device(selftest *test, const char *device, hepcl_error *err)
{
    HEPCL_TRY(selftest_open(test, device, err));
    while (selftest_next(test)) continue;
    return selftest_finish(test, err);
}

hepcl_status command_selftest(int argc, char **argv, hepcl_error *err)
{
    const char *device = NULL;
    command_line line = {.introduction = introduction};
    ADD_OPTIONS(&line, device_option(&device));
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);
    HEPCL_TRY(refuse_operands(&line, err));

    move_driver_caches();
    limit_pocl_threads(0);
    selftest test = {.text = stdout};
    const hepcl_status status = test_device(&test, device, err);
    selftest_close(&test);
    return status;
}
