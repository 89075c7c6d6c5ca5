/* Runs any algorithm from files to a file. */
#ifndef HEPCL_CLI_RUN_H
#define HEPCL_CLI_RUN_H

#include "cli/cli.h"

#define SEEDER_HELP                                               \
    "  --volumes 7,8,9      use only the hits of these volumes\n" \
    "  --id-column NAME     name hits by this input column, not by their row in the event\n"

struct run_options;
struct calendar;

typedef struct run_command {
    const hepcl_algorithm *algorithm;
    const char *introduction; /* the start of its help */
    const char *strips_key;   /* the flag that --strips sets, if any */
    /* If set, the output has a row for each input row, and repeats this column of the input. */
    const char *id_column;
    const char *bad_row, *fate; /* such as "row" and "left out" */
    bool takes_tables;          /* has --layers, --connections and --lut */
    /* Runs once the conditions are read. May be null. */
    hepcl_status (*prepare)(struct run_options *options, const struct calendar *conditions,
                            const hepcl_settings *settings, hepcl_error *err);
} run_command;

run_command triplet_command(void);
run_command gbts_command(void);

hepcl_status run_algorithm(const run_command *command, int argc, char **argv, hepcl_error *err);

#endif
