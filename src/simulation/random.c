/* Draws uniform, normal and Poisson numbers from one simple generator. */
#include "simulation/random.h"

#include <math.h>

/* SplitMix64, by Steele, Lea and Flood. */
static uint64_t next_bits(random_source *source)
{
    source->state += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t bits = source->state;
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

random_source random_stream(uint64_t seed, uint64_t stream)
{
    random_source source = {seed};
    source.state = next_bits(&source) + stream;
    source.state = next_bits(&source);
    return source;
}

double random_uniform(random_source *source, double low, double high)
{
    return low + (high - low) * (double)(next_bits(source) >> 11) * 0x1p-53;
}

static double random_exponential(random_source *source)
{
    return -log(1 - random_uniform(source, 0, 1));
}

double random_normal(random_source *source, double sigma)
{
    const double radius = sqrt(2 * random_exponential(source));
    return sigma * radius * cos(random_uniform(source, 0, 2 * M_PI));
}

uint64_t random_poisson(random_source *source, double mean)
{
    uint64_t count = 0;
    double time = random_exponential(source);
    for (; time < mean; count++) time += random_exponential(source);
    return count;
}
