/* The steps of the chain "tracks" while it is being made. */
#ifndef HEPCL_FOLLOW_TRACKS_STEPS_H
#define HEPCL_FOLLOW_TRACKS_STEPS_H

#include "algorithms/follow/tracks_passes.h"

typedef struct planned_step {
    char name[16];
    hepcl_settings *given; /* with the preset and the user's keys */
    /* Those and the derived keys: of the first interval, and of the one that is being derived. */
    hepcl_settings *first, *current;
    /* Derived keys that are alike in all intervals go into the settings, where a chain's file can
     * have them. Others join the step's records in its conditions. */
    hepcl_conditions *derived, *conditions;
    bool has_varying_keys;
} planned_step;

typedef struct tracks_plan {
    hepcl_conditions *conditions; /* the user's, as the passes can take them; may be null */
    hepcl_settings *settings;     /* of hepcl_tracks() */
    hepcl_settings *vertex_keys;  /* of the last step */
    pass_plan passes[MOST_PASSES];
    planned_step steps[2 * MOST_PASSES]; /* a seeder and then a follower for each pass */
    size_t pass_count;
} tracks_plan;

/* tracks_intervals.c */

/* The record beamSpot may have keys that only the vertex finder takes. *out gets a new reference to
   conditions without those. */
hepcl_status conditions_for_passes(hepcl_conditions *given, hepcl_conditions **out,
                                   hepcl_error *err);

/* Tells whether GBTS can seed, which must be alike in all intervals. */
hepcl_status find_graph_tables(const tracks_plan *plan, bool *has_tables, hepcl_error *err);

/* Fills in what follows `given` in each step. */
hepcl_status derive_for_each_interval(tracks_plan *plan, hepcl_error *err);

#endif
