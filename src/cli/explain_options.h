#ifndef HEPCL_CLI_EXPLAIN_OPTIONS_H
#define HEPCL_CLI_EXPLAIN_OPTIONS_H

#include "cli/run_options.h"
#include "cli/truth_files.h"
#include "validation/explain.h"

typedef struct explain_options {
    run_options seeder;
    truth_options truth;
    uint64_t hits[MOST_TRACK_HITS], particle, event;
    size_t hit_count;
    bool has_particle, has_event, wants_json;
} explain_options;

extern const char explain_help[];

/* As parse_run_options. */
hepcl_status parse_explain_options(const run_command *command, int argc, char **argv,
                                   hepcl_settings *settings, explain_options *out,
                                   hepcl_error *err);

#endif
