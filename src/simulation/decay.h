/* Decays of neutral particles into two charged ones. Lengths are in mm, and masses in GeV. */
#ifndef HEPCL_SIMULATION_DECAY_H
#define HEPCL_SIMULATION_DECAY_H

#include "simulation/helix.h"
#include "simulation/random.h"

#define PION_MASS 0.13957
#define PION_TYPE 211

/* A type is a code of the Particle Data Group. */
typedef struct decay_mode {
    int32_t type, positive_daughter_type;
    double mass, daughter_mass;
    double mean_flight; /* c times the lifetime */
} decay_mode;

extern const decay_mode k0s_to_pions, jpsi_to_muons;

/* Lets the parent fly straight on, and decay evenly in all directions of its own frame. The first
   daughter is the positive one. The field is in GeV/mm. */
void decay(random_source *random, const decay_mode *mode, const helix *parent, double field,
           helix daughters[2]);

#endif
