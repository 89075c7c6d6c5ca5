/* Lowers the misfit by changing the errors and material of one layer at a time. */
#include "training/track_fit.h"

#include "base/checks.h"

#include <hepcl/algorithm.h>

#include <stdlib.h>

typedef struct paused_track {
    const true_track *track;
    true_sweep sweep;
} paused_track;

/* A layer's numbers have no effect before a track arrives there. So the sweeps are paused at the
   layer or its mirror image, and each trial resumes them. */
typedef struct layer_trial {
    track_fit *fit;
    size_t layer; /* SIZE_MAX for the numbers of the whole detector */
    paused_track *paused;
    size_t count;
    double misfit; /* of the paused tracks, with the present numbers */
} layer_trial;

static void pause_track(void *data, size_t index)
{
    const layer_trial *trial = data;
    const track_fit *fit = trial->fit;
    const true_track *track = &fit->tracks[index];
    true_sweep sweep = true_sweep_start(&fit->detector, track);
    while (trial->layer != SIZE_MAX && sweep.layer != SIZE_MAX && sweep.layer != trial->layer &&
           sweep.layer != fit->notes[trial->layer].mirror)
        true_sweep_step(&sweep, &fit->detector, track, NULL);
    trial->paused[index] = (paused_track){track, sweep};
}

static void resume_track(void *data, size_t index)
{
    const layer_trial *trial = data;
    const paused_track *paused = &trial->paused[index];
    trial->fit->misfits[index] =
        true_sweep_finish(paused->sweep, &trial->fit->detector, paused->track, NULL);
}

static double resumed_misfit(layer_trial *trial)
{
    track_fit_for_each(trial->fit, trial->count, resume_track, trial);
    double sum = 0;
    for (size_t i = 0; i < trial->count; i++) sum += trial->fit->misfits[i];
    return sum;
}

static void pause_at(layer_trial *trial, size_t layer)
{
    trial->layer = layer;
    track_fit_for_each(trial->fit, trial->fit->track_count, pause_track, trial);
    trial->count = 0;
    for (size_t i = 0; i < trial->fit->track_count; i++)
        if (trial->paused[i].sweep.layer != SIZE_MAX)
            trial->paused[trial->count++] = trial->paused[i];
    trial->misfit = resumed_misfit(trial);
}

static void copy_numbers(serial_layer *to, const serial_layer *from)
{
    to->sigma_u = from->sigma_u, to->sigma_v = from->sigma_v;
    to->x_slant = from->x_slant, to->x_flat = from->x_flat;
    to->x_depth = from->x_depth, to->blur = from->blur;
}

static void set_number(const layer_trial *trial, double *number, double value)
{
    serial_layer *layers = trial->fit->detector.layers;
    *number = value;
    if (trial->layer != SIZE_MAX)
        copy_numbers(&layers[trial->fit->notes[trial->layer].mirror], &layers[trial->layer]);
}

static double misfit_with(layer_trial *trial, double *number, double value)
{
    const double old = *number;
    set_number(trial, number, value);
    const double misfit = resumed_misfit(trial);
    set_number(trial, number, old);
    return misfit;
}

/* Returns true if the value lowers the misfit by more than `least_gain`, and then keeps it. */
static bool adopt_if_better(layer_trial *trial, double *number, double value, double least_gain)
{
    const double misfit = misfit_with(trial, number, value);
    if (!(misfit < trial->misfit - least_gain)) return false;
    set_number(trial, number, value);
    trial->misfit = misfit;
    return true;
}

typedef struct number_range {
    double least, most; /* a number that stays above 0 moves by factors, and any other in mm */
} number_range;

static double moved(double value, number_range range, double steps)
{
    return range.least > 0 ? value * exp(0.2 * steps) : value + steps;
}

/* Goes to the lowest point of the parabola through one step up and one down, but at most five steps
   far, and less far if that overshoots. A number that has hardly any effect moves only for a clear
   gain, so that it does not drift. */
static void tune_number(layer_trial *trial, double *number, number_range range)
{
    const double up = misfit_with(trial, number, moved(*number, range, 1)) - trial->misfit,
                 down = misfit_with(trial, number, moved(*number, range, -1)) - trial->misfit;
    const double least_gain = fabs(up) < 0.3 && fabs(down) < 0.3 ? 0.3 : 0.05;
    const double lowest = up + down > 0 ? (down - up) / (2 * (up + down)) : copysign(5, down - up);
    double steps = fmin(fmax(lowest, -5), 5);
    for (int attempt = 0; attempt < 2; attempt++, steps *= 0.4) {
        const double expected_gain = steps * (down - up - steps * (up + down)) / 2;
        const double value = fmin(fmax(moved(*number, range, steps), range.least), range.most);
        if (!(expected_gain > least_gain) || value == *number ||
            adopt_if_better(trial, number, value, least_gain))
            return;
    }
}

static const number_range error_range = {0.002, 100}, depth_range = {-20, 20};

static void tune_layer(layer_trial *trial, serial_layer *layer)
{
    const number_range any_material = {1e-6, 1};
    tune_number(trial, &layer->x_slant,
                layer->is_passive ? any_material : (number_range){0.001, 0.2});
    if (!layer->is_disc) tune_number(trial, &layer->x_flat, any_material);
    if (layer->is_passive) {
        const number_range inside_layers = {-0.7 * layer->place, 0.4 * layer->place};
        if (trial->fit->is_pipe_assumed) tune_number(trial, &layer->x_depth, inside_layers);
        return;
    }
    tune_number(trial, &layer->sigma_u, error_range);
    tune_number(trial, &layer->sigma_v, error_range);
    tune_number(trial, &layer->blur, (number_range){0.05, 2});
    tune_number(trial, &layer->x_depth, depth_range);
}

static void scan_layer(layer_trial *trial, serial_layer *layer)
{
    double *const errors[] = {&layer->sigma_v, &layer->sigma_u};
    for (size_t i = 0; i < HEPCL_LENGTH(errors) && !layer->is_passive; i++)
        for (int power = -5; power <= 4; power++)
            adopt_if_better(trial, errors[i], pow(10, power / 2.), 0);
}

bool can_be_tuned(const track_fit *fit, size_t layer)
{
    const layer_notes *notes = &fit->notes[layer];
    return fit->detector.layers[layer].is_passive ||
           notes->hits + (notes->mirror != layer) * fit->notes[notes->mirror].hits >=
               LEAST_HITS_TO_TUNE;
}

/* The nearest tuned layer of the same kind and volume, or else the layer itself. */
static size_t model_for(const track_fit *fit, size_t place)
{
    const serial_layer *layers = fit->detector.layers, *layer = &layers[place];
    size_t nearest = place;
    double least = INFINITY;
    for (size_t i = 0; i < fit->detector.layer_count; i++)
        if (can_be_tuned(fit, i) && !layers[i].is_passive && layers[i].is_disc == layer->is_disc &&
            layers[i].volume_id == layer->volume_id && fabs(layers[i].place - layer->place) < least)
            nearest = i, least = fabs(layers[i].place - layer->place);
    return nearest;
}

/* A plain strip reaches beyond its centre, where its hit lies, by sqrt(3) times its error. */
static void complete_layers(track_fit *fit)
{
    for (size_t i = 0; i < fit->detector.layer_count; i++) {
        serial_layer *layer = &fit->detector.layers[i];
        if (!can_be_tuned(fit, i)) copy_numbers(layer, &fit->detector.layers[model_for(fit, i)]);
        const double least = fit->notes[i].least - sqrt(3) * layer->sigma_v;
        layer->least = layer->is_disc ? fmax(least, 0) : least;
        layer->most = fit->notes[i].most + sqrt(3) * layer->sigma_v;
    }
}

/* Tracks meet the layers roughly in the order of this distance. */
static double remoteness_of(const serial_layer *layer)
{
    return layer->is_disc ? fabs(layer->place) + layer->least : layer->place;
}

/* The innermost of the layers that are not done, or SIZE_MAX. */
static size_t innermost_left(const track_fit *fit, const bool *is_done)
{
    const serial_layer *layers = fit->detector.layers;
    size_t next = SIZE_MAX;
    for (size_t i = 0; i < fit->detector.layer_count; i++)
        if (!is_done[i] && can_be_tuned(fit, i) &&
            (next == SIZE_MAX || remoteness_of(&layers[i]) < remoteness_of(&layers[next])))
            next = i;
    return next;
}

static void improve_each_layer(layer_trial *trial, void (*improve)(layer_trial *, serial_layer *))
{
    track_fit *fit = trial->fit;
    bool is_done[MOST_SURVEYED + 1] = {0};
    for (size_t layer = 0; (layer = innermost_left(fit, is_done)) != SIZE_MAX;) {
        is_done[layer] = is_done[fit->notes[layer].mirror] = true;
        pause_at(trial, layer);
        improve(trial, &fit->detector.layers[layer]);
    }
    complete_layers(fit);
}

hepcl_status scan_errors(track_fit *fit, hepcl_error *err)
{
    layer_trial trial = {.fit = fit, .paused = calloc(fit->track_count, sizeof *trial.paused)};
    if (!trial.paused) return FAIL_HOST_MEMORY(err);
    improve_each_layer(&trial, scan_layer);
    free(trial.paused);
    return HEPCL_OK;
}

hepcl_status tune_layers(track_fit *fit, hepcl_error *err)
{
    layer_trial trial = {.fit = fit, .paused = calloc(fit->track_count, sizeof *trial.paused)};
    if (!trial.paused) return FAIL_HOST_MEMORY(err);
    pause_at(&trial, SIZE_MAX);
    tune_number(&trial, &fit->detector.loss_spread, (number_range){1e-6, 10});
    improve_each_layer(&trial, tune_layer);
    free(trial.paused);
    return HEPCL_OK;
}
