/* The options that give a chain's steps their settings and conditions, and the chain that results.
   The commands that run algorithms have them, and so does explain. */
#ifndef HEPCL_CLI_STEP_OPTIONS_H
#define HEPCL_CLI_STEP_OPTIONS_H

#include "cli/cli.h"
#include "cli/tracks.h"
#include "stream/chain_recipe.h"
#include "stream/listener.h"

/* It starts as zeros. The caller puts the steps into the recipe before step_options_apply. */
typedef struct step_options {
    chain_recipe recipe;
    struct given_option *given; /* in the order of the command line */
    size_t given_count, given_capacity;
    /* Not null if the recipe's only step stands for that whole chain. It then takes the keys. */
    tracks_request *tracks;

    run_listener listener; /* prints the warnings; the caller may make it strict */
    hepcl_chain *chain;
    bool has_shortcuts; /* `run` has none */
} step_options;

/* `algorithm` is that of the only step, whose shortcuts become options; null for a chain's file. */
void add_conditions_options(command_line *line, step_options *options,
                            const hepcl_algorithm *algorithm);
void add_settings_options(command_line *line, step_options *options,
                          const hepcl_algorithm *algorithm);

/* Changes the recipe by --preset, then --config, then --set, wherever they stand. */
hepcl_status step_options_apply(step_options *options, hepcl_error *err);

/* Refuses an output that is one of the files of settings or conditions. */
hepcl_status step_options_protect(const step_options *options, const char *output,
                                  hepcl_error *err);

/* Reads the conditions, builds the chain and warns of what is in doubt. It needs no device. */
hepcl_status step_options_build(step_options *options, hepcl_error *err);

/* Refuses a chain that lacks conditions to run with. Gives the volumes that its steps use, or none
   if all rows may matter. */
hepcl_status step_options_check_runnable(const step_options *options, volume_list *volumes,
                                         hepcl_error *err);

void step_options_free(step_options *options);

#endif
