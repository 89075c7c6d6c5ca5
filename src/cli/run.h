/* Runs any algorithm from files to a file. */
#ifndef HEPCL_CLI_RUN_H
#define HEPCL_CLI_RUN_H

#include "cli/cli.h"

typedef struct run_command {
    const hepcl_algorithm *algorithm;
    const char *introduction; /* the start of its help */
    const char *strips_key;   /* the flag that --strips sets */
} run_command;

hepcl_status run_algorithm(const run_command *command, int argc, char **argv, hepcl_error *err);

#endif
