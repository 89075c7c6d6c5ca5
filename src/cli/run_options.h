/* The options that the algorithms' commands share. */
#ifndef HEPCL_CLI_RUN_OPTIONS_H
#define HEPCL_CLI_RUN_OPTIONS_H

#include "cli/run.h"
#include "util/shard.h"

typedef struct run_options {
    const run_command *command;
    hepcl_settings *preset; /* as they were before --config and --set */
    hepcl_conditions_source *folders;
    size_t folder_count;
    char **files;
    size_t file_count;
    const char *output, *stats, *trace, *device, *id_column;
    char *columns; /* with commas; null for all */
    volume_list volumes;
    shard shard;
    uint64_t queues, batch; /* 0 if the program is to choose */
    uint64_t threads, repeat, memory_limit, conditions_limit, max_rows, max_work;
    hepcl_waiting waiting;
    bool strict, wants_help, wants_config;
} run_options;

/* Also applies --preset, then each --config, then each --set, wherever they stand.
   Call free_run_options after a failure too. */
hepcl_status parse_run_options(const run_command *command, int argc, char **argv,
                               hepcl_settings *settings, run_options *out, hepcl_error *err);
void free_run_options(run_options *options);

void print_run_help(const run_command *command);

#endif
