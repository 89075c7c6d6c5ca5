/* Weighs the hits of primaries as the TrackML challenge did (arXiv:1904.06778): the first and last
   hits of a particle count most, and so do hard particles. */
#include "validation/hit_weights.h"

#include "base/checks.h"
#include "base/types.h"

#include <hepcl/algorithm.h>

#include <math.h>
#include <stdlib.h>

size_t hits_made_by(const true_event *event, const true_particle *particle)
{
    const double most_believed = 1000;
    const double listed = particle->listed_hits;
    const bool knows_more = listed > (double)particle->hits && listed <= most_believed;
    return event->hits_without_truth && knows_more ? (size_t)listed : particle->hits;
}

typedef struct placed_hit {
    size_t particle, hit;
    double distance; /* rises along the particle's path */
} placed_hit;

static int compare_places(const void *left, const void *right)
{
    const placed_hit *a = left, *b = right;
    if (a->particle != b->particle) return a->particle < b->particle ? -1 : 1;
    const int order = compare_doubles(&a->distance, &b->distance);
    return order ? order : (a->hit > b->hit) - (a->hit < b->hit);
}

static double weight_of_order(size_t order, size_t hits)
{
    static const double shape[] = {10, 8, 6, 5, 3, 3, 3, 5, 6};
    const size_t last = HEPCL_LENGTH(shape) - 1;
    const double place = (double)(order * last) / (double)(hits - 1);
    const size_t below = (size_t)place;
    if (below >= last) return shape[last];
    return shape[below] + (place - (double)below) * (shape[below + 1] - shape[below]);
}

/* From 0.2 up to 0.5 GeV, it rises evenly to 1 at 3 GeV. */
static double weight_of_pt(double pt)
{
    return 0.2 + 0.8 * fmin(fmax((pt - 0.5) / 2.5, 0), 1);
}

/* `path` has the particle's hits in order. Those without truth are taken to come after them. */
static void weigh_particle(const true_event *event, const placed_hit *path, double *weights)
{
    enum { LEAST_HITS = 4 };
    const true_particle *particle = &event->particles[path->particle];
    const size_t hits = hits_made_by(event, particle);
    if (!particle->is_primary || hits < LEAST_HITS) return;
    double sum = 0;
    for (size_t order = 0; order < hits; order++) sum += weight_of_order(order, hits);
    for (size_t order = 0; order < particle->hits; order++)
        weights[path[order].hit] = weight_of_pt(particle->pt) * weight_of_order(order, hits) / sum;
}

hepcl_status weigh_by_order_and_pt(const true_event *event, double *weights, hepcl_error *err)
{
    placed_hit *paths = calloc(event->hit_count + 1, sizeof *paths);
    if (!paths) return FAIL_HOST_MEMORY(err);
    size_t count = 0;
    for (size_t i = 0; i < event->hit_count; i++) {
        const true_hit *hit = &event->hits[i];
        weights[i] = 0;
        if (hit->particle >= NO_TRUTH) continue;
        const double z = hit->z - event->particles[hit->particle].vz;
        paths[count++] = (placed_hit){hit->particle, i, hit->x * hit->x + hit->y * hit->y + z * z};
    }
    qsort(paths, count, sizeof *paths, compare_places);
    for (size_t first = 0; first < count; first += event->particles[paths[first].particle].hits)
        weigh_particle(event, &paths[first], weights);
    free(paths);
    return HEPCL_OK;
}
