/* Draws the place and the directions of a decay, and boosts the daughters into the laboratory. */
#include "simulation/decay.h"

#include <math.h>

const decay_mode k0s_to_pions = {310, PION_TYPE, 0.497611, PION_MASS, 26.84};
const decay_mode jpsi_to_muons = {443, -13, 3.0969, 0.105658, 0};

void decay(random_source *random, const decay_mode *mode, const helix *parent, double field,
           helix daughters[2])
{
    const double momentum[] = {parent->pt * cos(parent->phi), parent->pt * sin(parent->phi),
                               parent->pt * parent->cot_theta};
    const double mass = mode->mass, energy = hypot(hypot(parent->pt, momentum[2]), mass);
    const double flight_per_gev = -log(1 - random_uniform(random, 0, 1)) * mode->mean_flight / mass;

    const double size = sqrt(mass * mass / 4 - mode->daughter_mass * mode->daughter_mass);
    const double cosine = random_uniform(random, -1, 1), phi = random_uniform(random, -M_PI, M_PI);
    const double across = size * sqrt(1 - cosine * cosine);
    const double at_rest[] = {across * cos(phi), across * sin(phi), size * cosine};
    const double projection =
        at_rest[0] * momentum[0] + at_rest[1] * momentum[1] + at_rest[2] * momentum[2];

    for (int i = 0; i < 2; i++) {
        const double sign = i ? -1 : 1, boost = 0.5 + sign * projection / (mass * (energy + mass));
        double p[3];
        for (int axis = 0; axis < 3; axis++)
            p[axis] = sign * at_rest[axis] + boost * momentum[axis];
        const double pt = hypot(p[0], p[1]);
        daughters[i] = (helix){.x = parent->x + flight_per_gev * momentum[0],
                               .y = parent->y + flight_per_gev * momentum[1],
                               .z = parent->z + flight_per_gev * momentum[2],
                               .phi = atan2(p[1], p[0]),
                               .cot_theta = p[2] / pt,
                               .pt = pt,
                               .charge_field = sign * field};
    }
}
