/* The true collisions of an event, and the one that each of its tracks comes from. */
#ifndef HEPCL_VALIDATION_COLLISIONS_H
#define HEPCL_VALIDATION_COLLISIONS_H

#include "validation/particle_choice.h"

#define NO_COLLISION SIZE_MAX

typedef struct true_collision {
    double place[3];
} true_collision;

typedef struct track_origin {
    size_t collision; /* a place among the event's, or NO_COLLISION */
    bool is_primary;
    double pt2; /* as fitted; NaN if the table of tracks does not tell */
} track_origin;

typedef struct collision_truth {
    true_collision *collisions; /* the hard scatter first */
    track_origin *tracks;
    size_t collision_count, track_count;
} collision_truth;

/* Tracks that are labelled with their collision's number, and the collisions with those numbers. */
extern const hepcl_table_spec labelled_tracks_spec, collisions_spec;

/* Both take tables as a reader gives them. Call collision_truth_free after a failure too. */
hepcl_status collisions_from_labels(const hepcl_table *tracks, const hepcl_table *collisions,
                                    collision_truth *out, hepcl_error *err);

/* A track comes from the particle that made over half of its hits. `tracks` was read for
   candidates_spec, or is null, and the particles were read for particles_for_collisions_spec. Of
   `choice`, only the beam and most_vertex_r count, and that has a default if it is NaN. */
hepcl_status collisions_from_particles(const hepcl_table *tracks, true_event *event,
                                       particle_choice choice, collision_truth *out,
                                       hepcl_error *err);

void collision_truth_free(collision_truth *truth);

#endif
