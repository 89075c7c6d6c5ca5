/* Makes all the tables that finding tracks needs for a detector, from hits with truth.
   docs/new-detector.md has the method. */
#ifndef HEPCL_TRAINING_TRACK_TABLES_H
#define HEPCL_TRAINING_TRACK_TABLES_H

#include "training/gbts_tables.h"
#include "training/track_fit.h"

#include <jansson.h>

enum { MOST_SEEDING_VOLUMES = 256 };

typedef struct track_training {
    uint32_t seeding_volumes[MOST_SEEDING_VOLUMES];
    size_t volume_count;
    particle_choice choice; /* its least_layers is ignored */
    double pipe_radius;     /* 0 for no pipe, and NaN if it is not known */
    double field;           /* NaN if it is not known */
    /* Null, or what is known of the follower's records modules and fieldMap. */
    hepcl_conditions *known;
    bool omits_mirrors;
    uint32_t threads; /* 0 for all that the process may use */
} track_training;

typedef struct track_tables {
    track_training wanted;
    hepcl_payload *modules, *field_map; /* those that were given, or null */
    gbts_tables seeding;
    survey *detector;
    track_sample sample;
    track_fit fit;
    size_t rounds_done, rounds; /* both are 0 until the first round */
    pull_summary pulls;
} track_tables;

/* Add all events, and then train until rounds_done equals rounds; a round takes a few seconds at
   most. Release the tables after a failure too. */
hepcl_status track_tables_create(const track_training *wanted, track_tables **out,
                                 hepcl_error *err);
/* `hits` has the columns of training_hits_spec, and is the table that the event was made from. */
hepcl_status track_tables_add(track_tables *tables, true_event *event, const hepcl_table *hits,
                              hepcl_error *err);
hepcl_status track_tables_train_round(track_tables *tables, warning_sink warnings,
                                      hepcl_error *err);
void track_tables_release(track_tables *tables);

/* Does all of that for files. */
hepcl_status track_tables_train(const hit_files *hits, const track_training *wanted,
                                track_tables **out, hepcl_error *err);

/* track_report.c. JSON is null if memory ran out. */

/* The contents of conditions.json. */
json_t *trained_keys_json(const track_tables *tables);
json_t *track_report_json(const track_tables *tables);

/* "barrel", "endcap" or "pipe". */
const char *kind_of_layer(const serial_layer *layer);
size_t lent_hits_of(const track_fit *fit);

/* track_files.c */

/* Refuses a folder in which the tables would replace one of the inputs. */
hepcl_status check_training_folder(const char *folder, const char *const *inputs, size_t count,
                                   hepcl_error *err);

/* The files belong together, so none replaces an earlier one until all are on the disk. */
hepcl_status track_tables_write(const track_tables *tables, const char *folder,
                                warning_sink warnings, hepcl_error *err);

#endif
