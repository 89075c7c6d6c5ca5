/* Makes the two tables that GBTS needs for a detector, from hits with truth. docs/new-detector.md
   has the method. */
#ifndef HEPCL_TRAINING_GBTS_TABLES_H
#define HEPCL_TRAINING_GBTS_TABLES_H

#include "training/survey.h"
#include "validation/particle_choice.h"
#include "validation/truth_files.h"

#include <stdio.h>

typedef struct gbts_training {
    particle_choice choice;
    double threshold; /* the least share of a layer's steps that makes a connection */
    double eta_bin_width;
    bool omits_mirrors;
} gbts_training;

extern const gbts_training usual_gbts_training;

typedef struct weighted_mean {
    double value, weight; /* both are 0 until a value is added */
} weighted_mean;

typedef struct gbts_tables {
    gbts_training wanted;
    particle_tally tally;
    bool lacks_particles;
    weighted_mean field, beam_x, beam_y; /* as the truth shows them, for the starting keys */
    survey *detector;
    trained_connection *connections; /* with those that close a cycle, which are not written */
    size_t connection_count, kept_count;
} gbts_tables;

/* Begin, add all events, and finish. Call gbts_tables_free after a failure too. */
hepcl_status gbts_tables_begin(const gbts_training *wanted, gbts_tables *out, hepcl_error *err);
hepcl_status gbts_tables_add(gbts_tables *tables, true_event *event, hepcl_error *err);
hepcl_status gbts_tables_finish(gbts_tables *tables, warning_sink warnings, hepcl_error *err);

/* Does those three for files. */
hepcl_status gbts_tables_train(const hit_files *hits, const gbts_training *wanted, gbts_tables *out,
                               hepcl_error *err);

void gbts_tables_free(gbts_tables *tables);

/* gbts_files.c */

void gbts_print_layers(FILE *file, const gbts_tables *tables);
void gbts_print_connections(FILE *file, const gbts_tables *tables);

/* Refuses, before any work, a folder whose tables would replace one of the inputs. */
hepcl_status gbts_check_folder(const char *folder, const char *const *inputs, size_t count,
                               hepcl_error *err);

/* The files belong together, so none replaces an earlier one until all are on the disk. */
hepcl_status gbts_tables_write(const gbts_tables *tables, const char *folder, warning_sink warnings,
                               hepcl_error *err);

#endif
