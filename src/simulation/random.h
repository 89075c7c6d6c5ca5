/* Random numbers that depend only on a seed, so that simulations can be repeated. */
#ifndef HEPCL_SIMULATION_RANDOM_H
#define HEPCL_SIMULATION_RANDOM_H

#include <stdint.h>

typedef struct random_source {
    uint64_t state;
} random_source;

/* Streams of one seed are independent, so an event does not depend on those before it. */
random_source random_stream(uint64_t seed, uint64_t stream);

/* From low up to, but not including, high. */
double random_uniform(random_source *source, double low, double high);
double random_normal(random_source *source, double sigma);
uint64_t random_poisson(random_source *source, double mean);

#endif
