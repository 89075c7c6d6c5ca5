/* Small random trackers, and events with seeds in them. */
#ifndef HEPCL_TESTS_FOLLOW_RANDOM_TRACKER_H
#define HEPCL_TESTS_FOLLOW_RANDOM_TRACKER_H

#include "reference/follow.h"
#include "simulation/random.h"

enum { RANDOM_HITS = 12000, RANDOM_SEEDS = 1000, RANDOM_EVENTS = 3 };

typedef struct tracker_plan {
    size_t barrels, discs; /* the discs are those on one side */
    size_t particles, most_seed_hits;
    double spacing, most_eta;
    const char *keys; /* they override the random ones */
} tracker_plan;

/* Every hit has a module of its own. */
typedef struct random_hit {
    uint32_t volume, layer, module;
    float u[3], v[3];
    float at[3], var_u, var_v;
    uint16_t volume_id, layer_id;
} random_hit;

/* Several events in one detector. The seeds count the rows within their event. */
typedef struct random_tracker {
    hepcl_settings *settings;
    hepcl_conditions *conditions;
    bool has_modules, has_variances;
    random_hit hits[RANDOM_HITS];
    hit_rows seeds[RANDOM_SEEDS];
    uint32_t hit_offsets[RANDOM_EVENTS + 1], seed_offsets[RANDOM_EVENTS + 1];
} random_tracker;

/* The field is uniform or a map, of either sign. Modules, the hits' variances and a displaced beam
   each come in half of the trackers. A few hits and seeds are unusable. */
void make_random_tracker(const tracker_plan *plan, random_source *random, random_tracker *out);

/* Views of one event, or of several from the first on. */
hepcl_table *view_of_hits(const random_tracker *tracker, size_t first, size_t count);
hepcl_table *view_of_seeds(const random_tracker *tracker, size_t first, size_t count);

#endif
