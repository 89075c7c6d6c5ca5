/* The options that the algorithms' commands share. */
#ifndef HEPCL_CLI_RUN_OPTIONS_H
#define HEPCL_CLI_RUN_OPTIONS_H

#include "cli/run.h"
#include "model/shard.h"

typedef struct run_options {
    const run_command *command;
    hepcl_settings *preset; /* as they were before --config and --set */
    hepcl_conditions_source *folders;
    size_t folder_count;
    const char **configs;
    size_t config_count;
    char **files;
    size_t file_count;
    const char *output, *stats, *trace, *device, *id_column, *event_column;
    char *columns; /* with commas; null for all */
    volume_list volumes;
    shard shard;
    uint64_t queues, batch; /* 0 if the program is to choose */
    uint64_t threads, repeat, memory_limit, conditions_limit, max_rows, max_work;
    hepcl_waiting waiting;
    bool strict, wants_help, wants_config;
} run_options;

/* Clear of the codes of other commands. */
enum {
    PRESET = 512,
    CONFIG,
    SET,
    PRINT_CONFIG,
    VOLUMES,
    STRIPS,
    COLUMNS,
    ID_COLUMN,
    DEVICE,
    QUEUES,
    BATCH,
    THREADS,
    WAIT,
    MEMORY_LIMIT,
    CONDITIONS,
    CONDITIONS_LIMIT,
    LAYERS,
    CONNECTIONS,
    LUT,
    STRICT,
    MAX_ROWS,
    MAX_WORK,
    SHARD,
    REPEAT,
    STATS,
    TRACE
};

/* Those that explain has too. */
/* clang-format off */
#define SEEDING_OPTIONS \
    {"help", 0, NULL, 'h'}, {"preset", 1, NULL, PRESET}, {"config", 1, NULL, CONFIG}, \
    {"set", 1, NULL, SET}, {"strips", 0, NULL, STRIPS}, {"conditions", 1, NULL, CONDITIONS}, \
    {"layers", 1, NULL, LAYERS}, {"connections", 1, NULL, CONNECTIONS}, {"lut", 1, NULL, LUT}, \
    {"id-column", 1, NULL, ID_COLUMN}, {"device", 1, NULL, DEVICE}, {"threads", 1, NULL, THREADS}, \
    {"max-work", 1, NULL, MAX_WORK}, EVENT_COLUMN_OPTION
/* clang-format on */

/* Of a command that runs a seeder for its own ends. */
typedef struct other_options {
    const struct option *table; /* all that it has */
    hepcl_status (*take)(int code, const char *name, void *data, hepcl_error *err);
    void *data;
} other_options;

/* Also applies --preset, then each --config, then each --set, wherever they stand.
   others may be null. Call free_run_options after a failure too. */
hepcl_status parse_run_options(const run_command *command, const other_options *others, int argc,
                               char **argv, hepcl_settings *settings, run_options *out,
                               hepcl_error *err);
void free_run_options(run_options *options);

void print_run_help(const run_command *command);

#endif
