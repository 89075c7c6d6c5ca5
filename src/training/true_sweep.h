/* Sweeps a particle outwards from its true vertex and momentum, and sums how badly its hits fit.
   That misfit is minus their log likelihood, with long tails, and training makes it least. */
#ifndef HEPCL_TRAINING_TRUE_SWEEP_H
#define HEPCL_TRAINING_TRUE_SWEEP_H

#include "algorithms/follow/reference/search.h"
#include "training/track_sample.h"

typedef struct true_track {
    const sampled_particle *particle;
    size_t hit_count;
    serial_hit hits[MOST_TRUE_HITS]; /* the particle's own, and then any that it was lent */
} true_track;

/* All are NaN for a hit that was not reached, or is too far off to count. */
typedef struct hit_pulls {
    double u, v;
    double log_area; /* the logarithm of the product of the two errors that they are in units of */
} hit_pulls;

/* A sweep can be copied, and resumed with other numbers for the layers still to come. */
typedef struct true_sweep {
    kalman_state state;
    layer_queues queues;
    size_t layer; /* that it has arrived at, or SIZE_MAX at its end */
    size_t hits_left;
    double misfit; /* the hits to come count as failed */
} true_sweep;

true_sweep true_sweep_start(const serial_detector *detector, const true_track *track);

/* Uses the hits of the present layer, and goes on to the next. `pulls`, unless null, has a place
   for each of the track's hits. */
void true_sweep_step(true_sweep *sweep, const serial_detector *detector, const true_track *track,
                     hit_pulls *pulls);

/* Takes the remaining steps, and returns the misfit. */
double true_sweep_finish(true_sweep sweep, const serial_detector *detector, const true_track *track,
                         hit_pulls *pulls);

/* How much a hit counts in a step of least squares on the misfit. */
double weight_of_pulls(hit_pulls pulls);

/* Gives the track the hits that the follower's search finds for it, on the layers where it has no
   hit of its own. They replace those that it was lent before. */
void lend_hits(const hit_search *search, true_track *track);

#endif
