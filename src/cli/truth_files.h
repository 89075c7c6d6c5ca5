/* Hits with their truth and particles, as score, explain and train-gbts read them. */
#ifndef HEPCL_CLI_TRUTH_FILES_H
#define HEPCL_CLI_TRUTH_FILES_H

#include "cli/cli.h"
#include "validation/particle_choice.h"

typedef struct truth_options {
    char **files;
    size_t file_count;
    const char *truth, *particles, *id_column, *event_column;
    const hepcl_table_spec *hits_spec; /* if not null, with more columns than truth needs */
    volume_list volumes;
    particle_choice choice;
    bool needs_particles;
} truth_options;

enum { TRUTH = 256, PARTICLES, TRUTH_VOLUMES, MIN_PT, MAX_VERTEX_R, BEAM, FIRST_OWN_OPTION };

/* clang-format off */
#define TRUTH_OPTIONS \
    {"truth", 1, NULL, TRUTH}, {"particles", 1, NULL, PARTICLES}, {"volumes", 1, NULL, TRUTH_VOLUMES}, \
    {"min-pt", 1, NULL, MIN_PT}, {"max-vertex-r", 1, NULL, MAX_VERTEX_R}, {"beam", 1, NULL, BEAM}
/* clang-format on */

#define TRUTH_HELP                                                                               \
    "  --truth CSV          the particle of each hit. Default: the hits' own particle_id, else " \
    "the\n"                                                                                      \
    "                       file beside them that ends in -truth.csv, or for space points "      \
    "-hits.csv\n"                                                                                \
    "  --particles CSV      default: the file beside them that ends in -particles.csv or the "   \
    "like\n"                                                                                     \
    "  --volumes 7,8,9      use only the hits of these volumes\n"                                \
    "  --max-vertex-r MM    count only particles that start this near the beam (1)\n"            \
    "  --beam X,Y           its place in mm (where most of an event's particles "                \
    "start)\n" EVENT_COLUMN_HELP

#define COUNTING_HELP                                              \
    "  --min-pt GEV         count only particles above this (1)\n" \
    "  --min-layers N       count only particles with hits on so many layers (3)\n"

/* Does nothing for other options. */
hepcl_status take_truth_option(int code, const char *name, truth_options *out, hepcl_error *err);

typedef hepcl_status truth_visitor(true_event *event, hepcl_table *hits, const hepcl_event_id *id,
                                   void *data, hepcl_error *err);

/* Events are numbered as a seeder numbers them. */
hepcl_status visit_true_events(const truth_options *options, truth_visitor *visit, void *data,
                               hepcl_error *err);

#endif
