/* The paths of true particles: the field that bends them, and their perigees. */
#ifndef HEPCL_VALIDATION_TRUE_HELIX_H
#define HEPCL_VALIDATION_TRUE_HELIX_H

#include "validation/truth.h"

/* A unit charge of this pT, in GeV, turns on a radius of 1 mm in 1 T. */
#define GEV_PER_TESLA_MM 0.000299792458

/* The parameters of a track at its perigee, the point nearest the z axis. */
enum { D0, Z0, PHI, THETA, QOP, PARAMETERS };

/* Bz in tesla near the collisions, from how far the particles' hits lie from their first
   directions. It is NaN if no particle has a charge and a hit far enough from its start. */
hepcl_status measure_true_field(const true_event *event, double *field, hepcl_error *err);

/* The same with what there is: without charges the field counts as positive, and in a small
   detector nearer hits serve. */
hepcl_status guess_true_field(const true_event *event, double *field, hepcl_error *err);

/* The field is uniform, and may be 0. Without a charge, the result has NaN. */
void true_perigee(const true_particle *particle, double field, double out[PARAMETERS]);

#endif
