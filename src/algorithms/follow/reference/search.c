/* Walks the queues of layers, makes the search windows, and chooses among the hits in them. */
#include "algorithms/follow/reference/search.h"

#include "base/checks.h"

#include <stdlib.h>

layer_queues layers_ahead(const kalman_state *state, const serial_detector *detector)
{
    const serial_layer *layers = detector->layers;
    const size_t count = detector->layer_count;
    layer_queues queues = {.goes_to_negative_z = state->cot < 0};
    while (queues.barrel < count && !layers[queues.barrel].is_disc &&
           layers[queues.barrel].place < radius_of(state->at))
        queues.barrel++;
    while (queues.disc < count &&
           (!layers[queues.disc].is_disc || layers[queues.disc].place < state->at.z))
        queues.disc++;
    queues.disc -= queues.goes_to_negative_z;
    return queues;
}

/* A queue is empty once its head has left the layers of its kind, and then has no arc. */
static double arc_to_head(const kalman_state *state, const serial_detector *detector, size_t head,
                          bool is_disc)
{
    return head < detector->layer_count && detector->layers[head].is_disc == is_disc
               ? kalman_arc_to(state, &detector->layers[head])
               : NAN;
}

static bool passes_near(const kalman_state *state, const serial_layer *layer, double arc)
{
    const double end = coordinate_on(layer, kalman_end_of_arc(state, arc));
    const double slope = fabs(layer->is_disc ? 1 / state->cot : state->cot);
    const double margin = 0.01 * fabs(arc) + layer->half_depth * slope;
    return end > layer->least - margin && end < layer->most + margin;
}

static bool has_hit_on(size_t layer, const serial_hit *hits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (hits[i].layer == layer) return true;
    return false;
}

size_t move_to_next_layer(kalman_state *state, const serial_detector *detector,
                          layer_queues *queues, const serial_hit *known, size_t known_count)
{
    for (;;) {
        const double to_barrel = arc_to_head(state, detector, queues->barrel, false),
                     to_disc = arc_to_head(state, detector, queues->disc, true);
        if (isnan(to_barrel) && isnan(to_disc)) return SIZE_MAX;
        const bool is_disc = isnan(to_barrel) || to_disc < to_barrel;
        const size_t layer = is_disc ? queues->disc : queues->barrel;
        const double arc = is_disc ? to_disc : to_barrel;
        if (!is_disc) queues->barrel++;
        else queues->disc = queues->goes_to_negative_z ? layer - 1 : layer + 1;
        if (has_hit_on(layer, known, known_count) ||
            passes_near(state, &detector->layers[layer], arc)) {
            kalman_move(state, &detector->field, arc);
            return layer;
        }
    }
}

/* The straight way from the state to the layer's nominal place, from which an update or a field map
   may have moved it a little. */
typedef struct approach {
    double arc_per_depth, coordinate_per_arc;
    double arc, coordinate;
} approach;

static approach approach_to(const kalman_state *state, const serial_layer *layer, incidence angle)
{
    approach way = {.arc_per_depth = 1 / (layer->is_disc ? state->cot : fmax(angle.cos, 0.1)),
                    .coordinate_per_arc = layer->is_disc ? angle.cos : state->cot};
    way.arc = (layer->place - (layer->is_disc ? state->at.z : angle.r)) * way.arc_per_depth;
    way.coordinate = (layer->is_disc ? angle.r : state->at.z) + way.arc * way.coordinate_per_arc;
    return way;
}

bool is_within_layer(const kalman_state *state, const serial_layer *layer, incidence angle)
{
    const double coordinate = approach_to(state, layer, angle).coordinate;
    return coordinate > layer->least && coordinate < layer->most;
}

static double clamped(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

static size_t band_of(const serial_layer *layer, double coordinate)
{
    const double share = (coordinate - layer->least) / (layer->most - layer->least);
    return (size_t)clamped(share * DENSITY_BANDS, 0, DENSITY_BANDS - 1);
}

static int by_layer_and_coordinate(const void *first, const void *second)
{
    const indexed_hit *a = first, *b = second;
    if (a->layer != b->layer) return a->layer > b->layer ? 1 : -1;
    return (a->coordinate > b->coordinate) - (a->coordinate < b->coordinate);
}

hepcl_status hit_index_make(const serial_detector *detector, const serial_hit *hits, size_t count,
                            hit_index *out, hepcl_error *err)
{
    *out = (hit_index){.hits = hits,
                       .sorted = calloc(count + 1, sizeof *out->sorted),
                       .band_counts = calloc(detector->layer_count + 1, sizeof *out->band_counts)};
    if (!out->sorted || !out->band_counts) return FAIL_HOST_MEMORY(err);
    for (size_t row = 0; row < count; row++) {
        const serial_hit *hit = &hits[row];
        if (hit->layer == SIZE_MAX) continue;
        const serial_layer *layer = &detector->layers[hit->layer];
        const double coordinate = coordinate_on(layer, hit->at);
        out->sorted[out->count++] =
            (indexed_hit){hit->layer, row, coordinate, atan2(hit->at.y, hit->at.x)};
        out->band_counts[hit->layer][band_of(layer, coordinate)]++;
    }
    qsort(out->sorted, out->count, sizeof *out->sorted, by_layer_and_coordinate);
    return HEPCL_OK;
}

void hit_index_free(hit_index *index)
{
    free(index->sorted);
    free(index->band_counts);
}

static double density_at(const hit_search *search, size_t place, double coordinate)
{
    const serial_layer *layer = &search->detector->layers[place];
    const size_t band = band_of(layer, coordinate);
    const double width = (layer->most - layer->least) / DENSITY_BANDS;
    const double radius =
        layer->is_disc ? layer->least + ((double)band + 0.5) * width : layer->place;
    return ((double)search->index->band_counts[place][band] + 4) / (radius * width);
}

search_window window_on_layer(const hit_search *search, const kalman_state *state, size_t layer,
                              incidence angle)
{
    const serial_layer *on = &search->detector->layers[layer];
    const approach way = approach_to(state, on, angle);
    const double stretch = way.arc_per_depth, sigmas = search->rules.window_sigmas;
    const double slopes[STATE_SIZE] = {[OF_SHIFT] = on->is_disc ? angle.sin
                                                                : state->cot * stretch * angle.sin,
                                       [OF_Z] = on->is_disc ? stretch * angle.cos : 1};
    const double along = kalman_variance_of(state, slopes),
                 shift = state->covariance[OF_SHIFT][OF_SHIFT];
    const double across = on->is_disc
                              ? shift + state->covariance[OF_Z][OF_Z] * squared(stretch) - along
                              : shift * squared(stretch);
    /* The strips of a disc's module are parallel, and so not quite radial. */
    const double error_across = squared(on->sigma_u) + on->is_disc * 0.01 * squared(on->sigma_v);
    const double half_width = sigmas * sqrt(clamped(across, 0, 25) + error_across) +
                              on->half_depth * fabs(stretch * angle.sin);
    const double half_length = sigmas * sqrt(clamped(along, 0, 25) + squared(on->sigma_v)) +
                               on->half_depth * fabs(stretch * way.coordinate_per_arc);
    return (search_window){.layer = on,
                           .coordinate = way.coordinate,
                           .half_length = half_length,
                           .phi = atan2(state->at.y, state->at.x) + way.arc * angle.sin / angle.r,
                           .half_angle = fmin(0.5, half_width / angle.r),
                           .density = density_at(search, layer, way.coordinate),
                           .is_due = !on->is_passive && way.coordinate - half_length > on->least &&
                                     way.coordinate + half_length < on->most};
}

/* The place of the first hit that does not come before the one given. */
static size_t first_from(const hit_index *index, indexed_hit start)
{
    size_t low = 0, high = index->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (by_layer_and_coordinate(&index->sorted[middle], &start) < 0) low = middle + 1;
        else high = middle;
    }
    return low;
}

void fill_window(const hit_search *search, search_window *window)
{
    const hit_index *index = search->index;
    const indexed_hit start = {.layer = (size_t)(window->layer - search->detector->layers),
                               .coordinate = window->coordinate - window->half_length};
    for (size_t i = first_from(index, start); i < index->count; i++) {
        const indexed_hit *hit = &index->sorted[i];
        if (hit->layer != start.layer ||
            !(hit->coordinate <= window->coordinate + window->half_length))
            return;
        if (!(fabs(remainder(hit->phi - window->phi, 2 * M_PI)) <= window->half_angle)) continue;
        if (window->count == HITS_IN_A_WINDOW) {
            window->count = 0;
            window->is_due = false;
            return;
        }
        window->rows[window->count++] = hit->row;
    }
}

/* A track crosses each module once, so its hits lie in different planes. */
static bool is_in_a_new_plane(const hit_search *search, size_t row, const layer_hits *taken)
{
    const serial_hit *hits = search->index->hits;
    for (size_t i = 0; i < taken->count; i++) {
        const serial_hit *old = &hits[taken->rows[i]];
        const double gap = fabs(dot(cross(old->u, old->v), minus(hits[row].at, old->at)));
        if (row == taken->rows[i] || !(gap >= search->rules.least_gap)) return false;
    }
    return true;
}

typedef struct hit_offer {
    size_t row;
    double gain;
    hit_test test;
} hit_offer;

/* The hits that do not fit leave the window. If none is left, the gain is minus infinity. */
static hit_offer best_offer(const hit_search *search, const kalman_state *state,
                            const crossing *material, search_window *window,
                            const layer_hits *taken)
{
    hit_offer best = {.gain = -INFINITY};
    size_t kept = 0;
    for (size_t i = 0; i < window->count; i++) {
        const size_t row = window->rows[i];
        if (!is_in_a_new_plane(search, row, taken)) continue;
        const hit_test test =
            kalman_test(state, window->layer, material, &search->index->hits[row]);
        if (test.fails || test.chi2 >= search->rules.most_chi2) continue;
        window->rows[kept++] = row;
        const double gain = kalman_gain(&test, window->density);
        if (gain > best.gain || (gain == best.gain && row < best.row))
            best = (hit_offer){row, gain, test};
    }
    window->count = kept;
    return best;
}

void take_hits(const hit_search *search, kalman_state *state, const crossing *material,
               search_window *window, size_t room, layer_hits *taken)
{
    for (; room && taken->count < HITS_ON_A_LAYER; room--) {
        const hit_offer best = best_offer(search, state, material, window, taken);
        if (!(best.gain > (window->is_due && !taken->count ? -search->rules.hole_cost : 0))) return;
        kalman_update(state, best.test.axes, 2);
        taken->rows[taken->count++] = best.row;
        taken->gain += best.gain;
        taken->chi2 += best.test.chi2;
    }
}
