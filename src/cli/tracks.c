/* hepcl tracks: its own options, and the chain that they ask for. run.c does the rest. */
#include "cli/tracks.h"

#include "stream/chain_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hepcl_status store_passes(const option_row *row, char *text, hepcl_error *err)
{
    hepcl_passes *out = row->to.data;
    if (!strcmp(text, "fast")) *out = HEPCL_PASSES_FAST;
    else if (!strcmp(text, "full")) *out = HEPCL_PASSES_FULL;
    else if (!strcmp(text, "displaced")) *out = HEPCL_PASSES_DISPLACED;
    else return FAIL_USAGE("--passes takes fast, full or displaced, not '%s'", text);
    return HEPCL_OK;
}

void add_tracks_options(command_line *line, tracks_request *request)
{
    ADD_OPTIONS(line,
                {"passes", "fast|full|displaced",
                 "down to 0.9 GeV; to 0.15 GeV, the default; or also away from the beam",
                 TO_FUNCTION(store_passes, &request->passes)},
                {"print-chain", NULL, "print the steps as a file for hepcl run, and stop",
                 TO_FLAG(&request->wants_chain)});
}

hepcl_status tracks_request_build(const tracks_request *request, const step_recipe *whole,
                                  run_listener *listener, hepcl_chain **out, hepcl_error *err)
{
    hepcl_tracks_options options = {.size = sizeof options,
                                    .preset = hepcl_settings_last_preset(whole->settings),
                                    .passes = request->passes,
                                    .keys = request->keys.entries,
                                    .key_count = request->keys.count};
    if (whole->source_count)
        HEPCL_TRY(hepcl_conditions_read(hepcl_tracks(), whole->sources, whole->source_count,
                                        listener_take_doubt, listener, &options.conditions, err));
    const hepcl_status status = hepcl_tracks_chain(&options, out, err);
    hepcl_conditions_release(options.conditions);
    if (status != HEPCL_E_CONDITIONS || whole->source_count) return status;
    return FAIL_USAGE("name the detector with --preset trackml, or with --conditions DIR, a folder "
                      "that hepcl train-tracks makes");
}

hepcl_status print_chain_file(const hepcl_chain *chain, hepcl_error *err)
{
    char *text = NULL;
    HEPCL_TRY(chain_to_text(chain, &text, err));
    fputs(text, stdout);
    free(text);
    return HEPCL_OK;
}

hepcl_status command_tracks(int argc, char **argv, hepcl_error *err)
{
    return command_algorithm(hepcl_tracks(), argc, argv, err);
}
