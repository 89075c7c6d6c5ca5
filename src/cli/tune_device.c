/* hepcl tune-device: its options. */
#include "cli/cli.h"
#include "cli/feedback.h"
#include "device_tuning/tuning_run.h"

#include <stdlib.h>

static const char introduction[] =
    "usage: hepcl tune-device [ALGORITHM]... [--device SPEC] [--seconds N] [--from SIZES]\n"
    "Tries the launch sizes and batches of all algorithms, or of those named, on simulated "
    "events,\n"
    "and stores the fastest for this device and driver. Later runs use them, and give the same\n"
    "results. Leave the device idle meanwhile. The report is fit to send to hepcl's developers.\n";

static hepcl_status tune(tuning_run *run, const command_line *line, hepcl_error *err)
{
    HEPCL_TRY(tuning_open(run, line->operands, line->operand_count, err));
    end_progress();
    tuning_print_device(run, stdout);
    HEPCL_TRY(tuning_search(run, err));
    end_progress();
    tuning_print_findings(run, stdout);
    HEPCL_TRY(tuning_store(run, err));
    say("The sizes are in %s", run->file.path);
    return HEPCL_OK;
}

hepcl_status command_tune_device(int argc, char **argv, hepcl_error *err)
{
    const char *forced = getenv("HEPCL_TUNING");
    if (forced && !*forced) forced = NULL;
    worker_setup setup = {.start = forced, .serve = serve_on_device};
    double seconds = 120;
    command_line line = {.introduction = introduction};
    ADD_OPTIONS(&line, device_option(&setup.device),
                {"seconds", "N", "about the most time to take (120)", TO_REAL(&seconds, 1, 1e6)},
                {"from", "SIZES",
                 "start from the built-in sizes of nvidia, amd, intel or other, or from built-in; "
                 "default: $HEPCL_TUNING, else those that the device has now",
                 TO_TEXT(&setup.start)});
    HEPCL_TRY(parse_options(&line, argc, argv, err));
    if (line.wants_help) return print_help(&line);

    move_driver_caches();
    limit_pocl_threads(0);
    catch_interrupts();
    tuning_run *run = calloc(1, sizeof *run);
    if (!run) return FAIL_MEMORY();
    run->setup = setup;
    run->seconds = seconds;
    run->caller = terminal_feedback();
    const hepcl_status status = tune(run, &line, err);
    if (status == HEPCL_OK && forced)
        print_warning("they are not used while HEPCL_TUNING is set", NULL);
    tuning_close(run);
    free(run);
    return status;
}
