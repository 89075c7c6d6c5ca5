/* The options of the commands that read hits with their truth. */
#ifndef HEPCL_CLI_TRUTH_OPTIONS_H
#define HEPCL_CLI_TRUTH_OPTIONS_H

#include "cli/options.h"
#include "validation/particle_choice.h"
#include "validation/truth_files.h"

typedef struct truth_options {
    hit_files files;
    volume_list volumes;
    particle_choice choice;
} truth_options;

/* The options that say where the truth is, which hits to use, and where the particles start. */
void add_truth_options(command_line *line, truth_options *options);

/* --min-pt and --min-layers. It also sets the defaults by which a score counts particles. */
void add_counting_options(command_line *line, particle_choice *choice);

/* The files of hits, to be read as the parsed options say. It points into the options. */
hit_files hit_files_of(const truth_options *options, char **paths, size_t count);

#endif
