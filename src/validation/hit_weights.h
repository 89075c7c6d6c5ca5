/* The weights of hits in the event score, which serves events whose truth brings none. */
#ifndef HEPCL_VALIDATION_HIT_WEIGHTS_H
#define HEPCL_VALIDATION_HIT_WEIGHTS_H

#include "validation/truth.h"

/* The hits that a particle made. Where the truth covers only some hits, the file of particles knows
   better. */
size_t hits_made_by(const true_event *event, const true_particle *particle);

/* Gives a weight for each of the event's hits, in their order. Call choose_particles first. */
hepcl_status weigh_by_order_and_pt(const true_event *event, double *weights, hepcl_error *err);

#endif
