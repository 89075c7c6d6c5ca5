/* Draws random helices, and finds where they cross the layers. */
#include "toy_event.h"

#include <math.h>
#include <stdint.h>

/* A linear congruential generator, so that every C library gives the same events. */
static double uniform(uint64_t *state, double low, double high)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(*state >> 11) * 0x1p-53;
}

void toy_event(unsigned number, double beam_x, toy_hit *hits, size_t tracks)
{
    const double radii[TOY_LAYERS] = {32, 72, 116};
    const double mm_per_gev = 1667.8; /* a track's radius of curvature in 2 T, over its pT */
    uint64_t state = number;
    for (unsigned track = 0; track < tracks; track++) {
        const double phi = uniform(&state, -3.14159, 3.14159), z = uniform(&state, -100, 100);
        const double cot_theta = uniform(&state, -2, 2);
        const double diameter = (track % 2 ? 2 : -2) * mm_per_gev * uniform(&state, 1, 5);
        for (int layer = 0; layer < TOY_LAYERS; layer++) {
            const double r = radii[layer], turn = asin(r / diameter);
            *hits++ = (toy_hit){beam_x + r * cos(phi + turn), r * sin(phi + turn),
                                z + cot_theta * diameter * turn, track};
        }
    }
}
