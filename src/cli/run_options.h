/* The command line of hepcl run and of the algorithms' commands. */
#ifndef HEPCL_CLI_RUN_OPTIONS_H
#define HEPCL_CLI_RUN_OPTIONS_H

#include "cli/step_options.h"
#include "model/shard.h"

/* The values of an option such as --output NAME=FILE, in the order given. */
typedef struct text_list {
    char **texts;
    size_t count, capacity;
} text_list;

typedef struct run_options {
    command_line line;
    step_options steps;
    tracks_request tracks;
    const char *chain_file; /* null for an algorithm's command */
    char **files;           /* of the first input */
    size_t file_count;
    text_list inputs, outputs, columns;
    const char *first_output, *stats, *trace, *device, *id_column, *event_column, *rename, *units;
    volume_list volumes;
    shard shard;
    uint64_t queues, batch; /* 0 if the stream is to choose */
    uint64_t threads, repeat, memory_limit, conditions_limit, max_rows, max_work;
    hepcl_waiting waiting;
    bool wants_config;
} run_options;

/* `algorithm` is null for hepcl run. Unless the line asks for help, this also fills the recipe.
   `out` starts as zeros; free it after a failure too. */
hepcl_status parse_run_options(const hepcl_algorithm *algorithm, int argc, char **argv,
                               run_options *out, hepcl_error *err);
void free_run_options(run_options *options);

/* run_help.c */
hepcl_status print_run_help(const hepcl_algorithm *algorithm, command_line *line);

#endif
