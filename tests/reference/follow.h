/* One pass of the follower over an event, in serial C and double precision. It builds on the filter
   and the search of src/algorithms/follow/reference, and shares no code with the kernels. */
#ifndef HEPCL_TESTS_REFERENCE_FOLLOW_H
#define HEPCL_TESTS_REFERENCE_FOLLOW_H

#include "algorithms/follow/reference/search.h"

enum { REFERENCE_TRACK_HITS = 32, REFERENCE_STEPS = 40, PERIGEE_PARAMETERS = 5 };

typedef struct hit_rows {
    uint32_t rows[REFERENCE_TRACK_HITS];
    uint8_t count;
} hit_rows;

typedef struct reference_track {
    size_t seed, holes;
    hit_rows hits;                         /* from the inside out */
    double parameters[PERIGEE_PARAMETERS]; /* d0, z0, phi, theta and q/p */
    double covariance[PERIGEE_PARAMETERS][PERIGEE_PARAMETERS];
    double chi2, score;
} reference_track;

/* The detector that the settings and the conditions describe; a preset's tables are not looked up.
   The caller frees its layers and its map. */
serial_detector reference_tracker(const hepcl_settings *settings, hepcl_conditions *conditions);

/* Gives the tracks in the order of the follower's output, and returns their number. `tracks` has
   room for one from each seed. */
size_t reference_follow(const hepcl_settings *settings, hepcl_conditions *conditions,
                        const hepcl_table *hits, const hit_rows *seeds, size_t seed_count,
                        reference_track *tracks);

/* follow_sweeps.c */

typedef struct reference_pass {
    hit_search search;
    vector beam;
    double beam_sigma;
    bool is_displaced, fits_only;
} reference_pass;

typedef struct track_step {
    size_t layer;
    layer_hits hits;
    bool is_of_seed, is_within, is_due;
} track_step;

/* A track after the outward sweep. */
typedef struct followed_track {
    track_step steps[REFERENCE_STEPS];
    size_t step_count, hit_count;
    kalman_state state;
    double score;
} followed_track;

/* Each returns false if the track is dropped. The seed's hits must all lie on layers. */
bool reference_sweep_outwards(const reference_pass *pass, const hit_rows *seed,
                              followed_track *out);
bool reference_sweep_inwards(const reference_pass *pass, const followed_track *track,
                             reference_track *out);

#endif
