/* Collects the spread of each layer's hits, and derives the layers' shapes, ids and mirror images.
 */
#include "training/survey.h"

#include "model/volumes.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct track_point {
    size_t particle, layer;
    double distance; /* from the vertex */
} track_point;

static int compare_points(const void *left, const void *right)
{
    const track_point *a = left, *b = right;
    if (a->particle != b->particle) return a->particle < b->particle ? -1 : 1;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return (a->layer > b->layer) - (a->layer < b->layer);
}

static void widen(spread *range, double value)
{
    *range = (spread){fmin(range->least, value), fmax(range->most, value), range->sum + value};
}

bool is_surveyed(const true_hit *hit)
{
    return isfinite(hit->x + hit->y + hit->z) && (hit->x != 0 || hit->y != 0);
}

size_t surveyed_place(const survey *detector, uint32_t key)
{
    for (size_t index = 0; index < detector->layer_count; index++)
        if (detector->layers[index].key == key) return index;
    return NO_LAYER;
}

bool is_in_volumes(uint32_t key, const uint32_t *volumes, size_t count)
{
    return is_among_volumes(key >> 16, (uint16_t)key, volumes, count);
}

/* Returns the place of the hit's layer, or NO_LAYER if there are too many layers. */
static size_t add_hit(survey *detector, const true_hit *hit)
{
    size_t index = surveyed_place(detector, hit->layer);
    if (index == NO_LAYER) index = detector->layer_count;
    if (index == MOST_SURVEYED) return NO_LAYER;
    const spread empty = {INFINITY, -INFINITY, 0};
    if (index == detector->layer_count)
        detector->layers[detector->layer_count++] =
            (surveyed_layer){.key = hit->layer, .r = empty, .z = empty};
    detector->layers[index].hits++;
    widen(&detector->layers[index].r, hypot(hit->x, hit->y));
    widen(&detector->layers[index].z, hit->z);
    return index;
}

static hepcl_status add_hits(survey *detector, const true_event *event, track_point *points,
                             size_t *count, hepcl_error *err)
{
    for (const true_hit *hit = event->hits; hit < event->hits + event->hit_count; hit++) {
        if (!is_surveyed(hit)) {
            detector->bad_hits++;
            continue;
        }
        const size_t layer = add_hit(detector, hit);
        if (layer == NO_LAYER)
            return HEPCL_FAIL(err, HEPCL_E_LIMIT, "the hits are on more than %d layers",
                              MOST_SURVEYED);
        if (hit->particle >= NO_TRUTH) continue;
        const true_particle *particle = &event->particles[hit->particle];
        if (!particle->is_chosen) continue;
        points[(*count)++] = (track_point){
            hit->particle, layer,
            hypot(hypot(hit->x - particle->vx, hit->y - particle->vy), hit->z - particle->vz)};
    }
    return HEPCL_OK;
}

hepcl_status survey_event(survey *detector, const true_event *event, hepcl_error *err)
{
    if (!event->has_layers)
        return HEPCL_FAIL(err, HEPCL_E_INPUT,
                          "the hits need volume_id and layer_id, or geometry_id");
    track_point *points = calloc(event->hit_count + 1, sizeof *points);
    if (!points) return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory");
    size_t count = 0;
    const hepcl_status status = add_hits(detector, event, points, &count, err);
    qsort(points, count, sizeof *points, compare_points);
    for (size_t i = 0; i < count; i++) {
        if (!i || points[i].particle != points[i - 1].particle) detector->particles++;
        else if (points[i].layer != points[i - 1].layer)
            detector->steps[points[i - 1].layer][points[i].layer]++;
    }
    free(points);
    return status;
}

static void set_shape(surveyed_layer *layer)
{
    /* An endcap lies on one side, and is thinner in z than in r or, if it has few hits, than its
       distance allows a barrel to be. */
    const double thickest = fmax(layer->r.most - layer->r.least, 0.05 * fabs(layer->z.least));
    layer->is_endcap =
        layer->z.most - layer->z.least < thickest && layer->z.least * layer->z.most > 0;
    const spread along = layer->is_endcap ? layer->r : layer->z;
    layer->place = (layer->is_endcap ? layer->z.sum : layer->r.sum) / (double)layer->hits;
    layer->least = along.least;
    layer->most = along.most;
}

/* How far the image of one layer is from the other, as a share of their sizes; infinite if they
   cannot be the same. */
static double mirror_distance(const surveyed_layer *a, const surveyed_layer *b)
{
    const double place = a->is_endcap ? -a->place : a->place;
    const double least = a->is_endcap ? a->least : -a->most,
                 most = a->is_endcap ? a->most : -a->least;
    const double apart = fabs(place / b->place - 1);
    const double overlap =
        (fmin(most, b->most) - fmax(least, b->least)) / fmin(most - least, b->most - b->least);
    return a->is_endcap == b->is_endcap && apart < 0.02 && overlap > 0.5
               ? apart + 0.01 * (1 - overlap)
               : INFINITY;
}

static size_t nearest_mirror(const survey *detector, size_t index)
{
    size_t best = NO_LAYER;
    double least = INFINITY;
    for (size_t other = 0; other < detector->layer_count; other++) {
        const double distance = mirror_distance(&detector->layers[index], &detector->layers[other]);
        if (distance < least) least = distance, best = other;
    }
    return best;
}

/* ATLAS's scheme, which the default gate and precut rely on: thousands from 80 for the barrels, and
   from 90 and 70 for the endcaps, counted from the inside. From the tenth on they count in ones. */
static uint32_t id_of(const survey *detector, size_t index)
{
    const surveyed_layer *layer = &detector->layers[index];
    uint32_t rank = 0;
    for (const surveyed_layer *other = detector->layers;
         other < detector->layers + detector->layer_count; other++)
        if (other->is_endcap == layer->is_endcap && other->place * layer->place > 0)
            rank += fabs(other->place) < fabs(layer->place) ||
                    (other->place == layer->place && other->key < layer->key);
    const uint32_t first = !layer->is_endcap ? 80000 : layer->place > 0 ? 90000 : 70000;
    const uint32_t id = first + (rank < 10 ? 1000 * rank : 9000 + rank - 9);
    return rank < 1000 ? id : 10 * id;
}

void survey_finish(survey *detector, bool mirrors)
{
    for (size_t index = 0; index < detector->layer_count; index++)
        set_shape(&detector->layers[index]);
    for (size_t index = 0; index < detector->layer_count; index++) {
        const size_t mirror = mirrors ? nearest_mirror(detector, index) : NO_LAYER;
        detector->layers[index].mirror =
            mirror != NO_LAYER && nearest_mirror(detector, mirror) == index ? mirror : NO_LAYER;
        detector->layers[index].id = id_of(detector, index);
    }
    /* Few hits may not reach a layer's ends, so the bounds of its mirror image count too. */
    for (surveyed_layer *layer = detector->layers; layer < detector->layers + detector->layer_count;
         layer++) {
        if (layer->mirror == NO_LAYER) continue;
        const surveyed_layer *image = &detector->layers[layer->mirror];
        layer->least = fmin(layer->least, layer->is_endcap ? image->r.least : -image->z.most);
        layer->most = fmax(layer->most, layer->is_endcap ? image->r.most : -image->z.least);
    }
}

void warn_if_not_thin(const surveyed_layer *layer, warning_sink warnings)
{
    const spread across = layer->is_endcap ? layer->z : layer->r;
    if (across.most - across.least > 0.25 * fabs(layer->place))
        WARN(warnings,
             "volume %" PRIu32 ", layer %" PRIu32 " is neither a thin cylinder nor a thin disc",
             layer->key >> 16, layer->key & UINT16_MAX);
}
