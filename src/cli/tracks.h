/* What hepcl tracks has beyond the options of an algorithm. */
#ifndef HEPCL_CLI_TRACKS_H
#define HEPCL_CLI_TRACKS_H

#include "cli/cli.h"
#include "stream/chain_recipe.h"
#include "stream/key_list.h"
#include "stream/listener.h"

typedef struct tracks_request {
    hepcl_passes passes;
    key_list keys;
    bool wants_chain;
} tracks_request;

void add_tracks_options(command_line *line, tracks_request *request);

/* `whole` is a step of hepcl_tracks(), with the preset and the sources of conditions. */
hepcl_status tracks_request_build(const tracks_request *request, const step_recipe *whole,
                                  run_listener *listener, hepcl_chain **out, hepcl_error *err);

hepcl_status print_chain_file(const hepcl_chain *chain, hepcl_error *err);

#endif
