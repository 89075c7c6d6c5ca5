/* Files of hits with their truth and particles, as scoring, explaining and training read them. */
#ifndef HEPCL_VALIDATION_TRUTH_FILES_H
#define HEPCL_VALIDATION_TRUTH_FILES_H

#include "base/feedback.h"
#include "validation/truth.h"

typedef struct hit_files {
    const char *const *paths;
    size_t count;
    const hepcl_table_spec *spec;           /* null for truth_hits_spec */
    const hepcl_table_spec *particles_spec; /* null for truth_particles_spec */
    hepcl_reader_options reading;           /* its size and event are ignored */
    /* For a single file of hits. By default, they are the files beside each file of hits. */
    const char *truth, *particles;
    bool needs_particles;
    feedback caller;
} hit_files;

/* How the hits were read for a result, as far as its file records that. It starts as zeros. */
typedef struct recorded_reading {
    char *id_column, *rename, *units;
} recorded_reading;

/* Makes those the defaults of `reading`, which then points into *out. Free that after a failure
   too. */
hepcl_status read_as_recorded(const hepcl_reader *result, hepcl_reader_options *reading,
                              recorded_reading *out, hepcl_error *err);
void recorded_reading_free(recorded_reading *recorded);

/* It is valid only during the visit. Events are numbered as an algorithm's command numbers them. */
typedef struct hit_event {
    const char *path;
    uint64_t place_in_file;
    hepcl_event_id id;
    hepcl_table *hits;
} hit_event;

/* Reads the hits alone. */
typedef hepcl_status hit_visitor(const hit_event *event, void *data, hepcl_error *err);
hepcl_status visit_hit_events(const hit_files *files, hit_visitor *visit, void *data,
                              hepcl_error *err);

/* Reads the hits and their truth. The spec must have the columns of truth_hits_spec. */
typedef hepcl_status truth_visitor(const hit_event *event, true_event *truth, void *data,
                                   hepcl_error *err);
hepcl_status visit_true_events(const hit_files *files, truth_visitor *visit, void *data,
                               hepcl_error *err);

/* The file of truth or of particles, as the spec says, whose name differs from that of the hits
   only in its last word; null if there is none. The caller frees it. */
char *truth_file_beside(const char *hits, const hepcl_table_spec *spec);

#endif
