/* Estimates a beam spot from vertices that were fitted without it. */
#ifndef HEPCL_TRAINING_BEAM_ESTIMATE_H
#define HEPCL_TRAINING_BEAM_ESTIMATE_H

#include <hepcl/status.h>

typedef struct free_vertex {
    float place[3], variances[2];
    uint32_t tracks;
} free_vertex;

typedef struct beam_estimate {
    size_t vertices; /* that were used; with none, the rest is not set */
    double place[3], sigmas[2];
    double error; /* of x or of y, whichever is larger */
} beam_estimate;

/* Sorts the vertices. z stays 0 and a sigma stays `usual_sigma` unless they clearly show another
   value, since a poor guess at those would do more harm than the default. */
hepcl_status estimate_beam(free_vertex *vertices, size_t count, double usual_sigma,
                           beam_estimate *out, hepcl_error *err);

#endif
