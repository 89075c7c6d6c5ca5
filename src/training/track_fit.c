/* Makes the first table of layers from a survey, and sweeps the sample's tracks through it. */
#include "training/track_fit.h"

#include "base/checks.h"
#include "model/payloads.h"

#include <stdlib.h>

serial_layer unfitted_layer(const surveyed_layer *layer, bool is_seeding)
{
    const spread across = layer->is_endcap ? layer->z : layer->r;
    const bool may_be_strips = layer->r.sum > 200 * (double)layer->hits;
    return (serial_layer){.volume_id = layer->key >> 16,
                          .layer_id = layer->key & UINT16_MAX,
                          .is_disc = layer->is_endcap,
                          .is_seeding = is_seeding,
                          .place = (across.least + across.most) / 2,
                          .least = layer->least,
                          .most = layer->most,
                          .half_depth = (across.most - across.least) / 2,
                          .sigma_u = 0.03,
                          .sigma_v = may_be_strips ? 1 : 0.03,
                          .x_slant = 0.01,
                          .x_flat = layer->is_endcap ? 0 : 0.003,
                          .blur = 0.3};
}

/* Without a pipe, the scattering before the first layer would pass for that layer's errors. So one
   is assumed, and its x_depth then finds where the material is. */
static hepcl_status add_pipe(track_fit *fit, double radius, double inner_r, hepcl_error *err)
{
    if (radius == 0) return HEPCL_OK;
    if (radius >= inner_r)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                          "the beam pipe's radius is %g mm, but there are hits at r = %.4g mm",
                          radius, inner_r);
    fit->is_pipe_assumed = isnan(radius);
    const double half_length = fmax(3000, ceil(fit->outer_z));
    fit->detector.layers[fit->detector.layer_count++] =
        (serial_layer){.is_passive = true,
                       .place = fit->is_pipe_assumed ? 0.7 * inner_r : radius,
                       .least = -half_length,
                       .most = half_length,
                       .x_slant = 0.002,
                       .x_flat = 0.0005};
    return HEPCL_OK;
}

static hepcl_status make_layers(track_fit *fit, const survey *surveyed, const fit_givens *given,
                                hepcl_error *err)
{
    serial_detector *detector = &fit->detector;
    detector->layers = calloc(surveyed->layer_count + 1, sizeof *detector->layers);
    fit->notes = calloc(surveyed->layer_count + 1, sizeof *fit->notes);
    if (!detector->layers || !fit->notes) return FAIL_HOST_MEMORY(err);
    double inner_r = INFINITY;
    for (size_t i = 0; i < surveyed->layer_count; i++) {
        const surveyed_layer *layer = &surveyed->layers[i];
        detector->layers[detector->layer_count++] = unfitted_layer(
            layer, is_in_volumes(layer->key, given->seeding_volumes, given->volume_count));
        inner_r = fmin(inner_r, layer->r.least);
        fit->outer_r = fmax(fit->outer_r, layer->r.most);
        fit->outer_z = fmax(fit->outer_z, fmax(-layer->z.least, layer->z.most));
    }
    HEPCL_TRY(add_pipe(fit, given->pipe_radius, inner_r, err));
    sort_serial_layers(detector);
    for (size_t i = 0; i < detector->layer_count; i++) {
        const serial_layer *layer = &detector->layers[i];
        fit->notes[i] = (layer_notes){.mirror = i, .least = layer->least, .most = layer->most};
        if (layer->is_passive) continue;
        const size_t place = surveyed_place(surveyed, layer->volume_id << 16 | layer->layer_id);
        if (surveyed->layers[place].mirror == NO_LAYER) continue;
        const uint32_t image = surveyed->layers[surveyed->layers[place].mirror].key;
        fit->notes[i].mirror = serial_layer_named(detector, image >> 16, image & UINT16_MAX);
    }
    return HEPCL_OK;
}

static void count_hits(track_fit *fit)
{
    for (size_t i = 0; i < fit->detector.layer_count; i++) fit->notes[i].hits = 0;
    fit->hit_count = 0;
    for (size_t i = 0; i < fit->track_count; i++) {
        const true_track *track = &fit->tracks[i];
        fit->first_hits[i] = fit->hit_count;
        fit->hit_count += track->hit_count;
        for (size_t k = 0; k < track->hit_count; k++) fit->notes[track->hits[k].layer].hits++;
    }
}

static hepcl_status make_tracks(track_fit *fit, hepcl_error *err)
{
    const size_t count = fit->sample->count;
    fit->tracks = calloc(count, sizeof *fit->tracks);
    fit->first_hits = calloc(count, sizeof *fit->first_hits);
    fit->misfits = calloc(count, sizeof *fit->misfits);
    if (!fit->tracks || !fit->first_hits || !fit->misfits) return FAIL_HOST_MEMORY(err);
    for (; fit->track_count < count; fit->track_count++) {
        true_track *track = &fit->tracks[fit->track_count];
        track->particle = &fit->sample->particles[fit->track_count];
        for (; track->hit_count < track->particle->hit_count; track->hit_count++)
            track->hits[track->hit_count] = serial_hit_of(&fit->detector, &fit->modules,
                                                          &track->particle->hits[track->hit_count]);
    }
    count_hits(fit);
    return HEPCL_OK;
}

/* Hits that bring their own variances tell the fit nothing of their layer's errors, which the
   search windows still need. Those become the largest of the hits'. */
static void adopt_errors_of_hits(track_fit *fit)
{
    for (size_t place = 0; place < fit->detector.layer_count; place++) {
        double var_u = NAN, var_v = NAN;
        for (const true_track *track = fit->tracks; track < fit->tracks + fit->track_count; track++)
            for (const serial_hit *hit = track->hits; hit < track->hits + track->hit_count; hit++)
                if (hit->layer == place || hit->layer == fit->notes[place].mirror)
                    var_u = fmax(var_u, hit->var_u), var_v = fmax(var_v, hit->var_v);
        if (var_u > 0) fit->detector.layers[place].sigma_u = sqrt(var_u);
        if (var_v > 0) fit->detector.layers[place].sigma_v = sqrt(var_v);
    }
}

hepcl_status track_fit_start(track_fit *fit, const survey *detector, const track_sample *sample,
                             const fit_givens *given, hepcl_error *err)
{
    fit->sample = sample;
    fit->threads = given->threads;
    fit->detector = (serial_detector){
        .field.uniform = given->field, .mass = 0.1396, .energy_loss = 0.03, .loss_spread = 0.03};
    fit->is_field_given = given->field_map || !isnan(given->field);
    if (given->field_map)
        HEPCL_TRY(serial_field_take_map(&fit->detector.field, given->field_map, err));
    HEPCL_TRY(module_list_make(given->modules, &fit->modules, err));
    HEPCL_TRY(make_layers(fit, detector, given, err));
    HEPCL_TRY(make_tracks(fit, err));
    adopt_errors_of_hits(fit);
    return HEPCL_OK;
}

void track_fit_free(track_fit *fit)
{
    workers_stop(&fit->pool);
    free(fit->detector.layers);
    free(fit->detector.field.map);
    free(fit->notes);
    free(fit->modules.sorted);
    free(fit->tracks);
    free(fit->first_hits);
    free(fit->misfits);
}

/* A track takes microseconds, so the threads draw several at a time. */
enum { TRACKS_IN_A_DRAW = 32 };

typedef struct track_loop {
    size_t count;
    void (*visit)(void *data, size_t index);
    void *data;
} track_loop;

static void visit_draw(void *data, size_t draw)
{
    const track_loop *loop = data;
    for (size_t i = draw * TRACKS_IN_A_DRAW; i < (draw + 1) * TRACKS_IN_A_DRAW && i < loop->count;
         i++)
        loop->visit(loop->data, i);
}

void track_fit_for_each(track_fit *fit, size_t count, void (*visit)(void *data, size_t index),
                        void *data)
{
    track_loop loop = {count, visit, data};
    workers_for_each(&fit->pool, fit->threads, (count + TRACKS_IN_A_DRAW - 1) / TRACKS_IN_A_DRAW,
                     visit_draw, &loop);
}

typedef struct whole_sweeps {
    track_fit *fit;
    hit_pulls *pulls;
} whole_sweeps;

static void sweep_track(void *data, size_t index)
{
    const whole_sweeps *sweeps = data;
    track_fit *fit = sweeps->fit;
    const true_track *track = &fit->tracks[index];
    fit->misfits[index] =
        true_sweep_finish(true_sweep_start(&fit->detector, track), &fit->detector, track,
                          sweeps->pulls ? sweeps->pulls + fit->first_hits[index] : NULL);
}

double track_fit_misfit(track_fit *fit, hit_pulls *pulls)
{
    track_fit_for_each(fit, fit->track_count, sweep_track, &(whole_sweeps){fit, pulls});
    double sum = 0;
    for (size_t i = 0; i < fit->track_count; i++) sum += fit->misfits[i];
    return sum;
}

typedef struct event_lending {
    hit_search search;
    true_track *tracks;
} event_lending;

static void lend_to_track(void *data, size_t index)
{
    const event_lending *lending = data;
    lend_hits(&lending->search, &lending->tracks[index]);
}

/* The search is wider than the follower's, since the numbers are not yet right. */
static hepcl_status lend_in_event(track_fit *fit, true_track *tracks, size_t track_count,
                                  hepcl_error *err)
{
    const search_rules rules = {
        .most_chi2 = 50, .window_sigmas = 6, .hole_cost = 3, .least_gap = 0.05};
    const size_t count = tracks->particle->loose_count;
    const sampled_hit *loose = fit->sample->loose + tracks->particle->first_loose;
    serial_hit *hits = calloc(count, sizeof *hits);
    if (!hits) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        hits[i] = serial_hit_of(&fit->detector, &fit->modules, &loose[i]);
    hit_index index;
    const hepcl_status status = hit_index_make(&fit->detector, hits, count, &index, err);
    if (status == HEPCL_OK)
        track_fit_for_each(fit, track_count, lend_to_track,
                           &(event_lending){{&fit->detector, &index, rules}, tracks});
    hit_index_free(&index);
    free(hits);
    return status;
}

static bool share_loose_hits(const true_track *a, const true_track *b)
{
    return a->particle->first_loose == b->particle->first_loose &&
           a->particle->loose_count == b->particle->loose_count;
}

hepcl_status track_fit_lend(track_fit *fit, hepcl_error *err)
{
    for (size_t first = 0, end = 0; first < fit->track_count; first = end) {
        while (end < fit->track_count && share_loose_hits(&fit->tracks[first], &fit->tracks[end]))
            end++;
        if (fit->tracks[first].particle->loose_count)
            HEPCL_TRY(lend_in_event(fit, &fit->tracks[first], end - first, err));
    }
    count_hits(fit);
    return HEPCL_OK;
}
