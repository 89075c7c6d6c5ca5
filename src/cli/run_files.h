/* Sorts the files of a command line to the inputs and outputs of its chain. */
#ifndef HEPCL_CLI_RUN_FILES_H
#define HEPCL_CLI_RUN_FILES_H

#include "cli/run_options.h"

enum { MOST_OUTPUTS = HEPCL_MAX_STEPS * HEPCL_MAX_TABLES };

/* It starts as zeros. */
typedef struct run_files {
    hepcl_stream_input inputs[HEPCL_MAX_CHAIN_INPUTS];
    size_t input_count;
    hepcl_output outputs[MOST_OUTPUTS];
    const char *paths[MOST_OUTPUTS]; /* of the outputs */
    size_t output_count;
} run_files;

/* The options' chain must have been built. Refuses outputs that would destroy an input or each
   other. Free the files after a failure too. */
hepcl_status run_files_choose(const run_options *options, run_files *out, hepcl_error *err);
void run_files_free(run_files *files);

#endif
