/* The two sweeps of one track: outwards from its seed to find its hits, and inwards to fit them. */
#include "reference/follow.h"

#include <string.h>

enum { OUTWARD_HITS = 28, HOLES_IN_A_ROW = 3 };

static const serial_hit *hit_in(const reference_pass *pass, size_t row)
{
    return &pass->search.index->hits[row];
}

static double arc_over(double chord, double curvature)
{
    return curvature == 0 ? chord : 2 * asin(curvature * chord / 2) / curvature;
}

/* Of given hits, those up to where the chords from the anchor to the middle one, and from there to
   the last, are 60 degrees apart. */
static size_t hits_for_start(const reference_pass *pass, const hit_rows *seed)
{
    const vector anchor = pass->is_displaced ? hit_in(pass, seed->rows[0])->at : pass->beam;
    for (size_t last = 3; pass->fits_only && last < seed->count; last++) {
        const vector middle = hit_in(pass, seed->rows[last / 2])->at;
        const vector inner = minus(middle, anchor),
                     outer = minus(hit_in(pass, seed->rows[last])->at, middle);
        if (inner.x * outer.x + inner.y * outer.y < 0.5 * radius_of(inner) * radius_of(outer))
            return last;
    }
    return seed->count;
}

/* The track starts at its anchor, on the circle through that and the middle and the last hit. */
static bool start_from_seed(const reference_pass *pass, const hit_rows *seed, kalman_state *state)
{
    const serial_field *field = &pass->search.detector->field;
    const size_t count = hits_for_start(pass, seed);
    const vector first = hit_in(pass, seed->rows[0])->at,
                 middle = hit_in(pass, seed->rows[(count - 1) / 2])->at,
                 last = hit_in(pass, seed->rows[count - 1])->at;
    vector anchor = pass->is_displaced ? first : pass->beam;
    const vector to_middle = minus(middle, anchor), to_last = minus(last, anchor);
    const double near = radius_of(minus(first, anchor)), far = radius_of(to_last);
    const double curvature = 2 * cross(to_middle, to_last).z /
                             (radius_of(to_middle) * far * radius_of(minus(last, middle)));
    if (!(fabs(curvature) * fmax(near, far) / 2 < 0.99)) return false;
    const double cot = (last.z - first.z) / (arc_over(far, curvature) - arc_over(near, curvature));
    if (!(fabs(cot) < 100)) return false;
    const double phi = atan2(to_last.y, to_last.x) - asin(curvature * far / 2);
    anchor.z = first.z - cot * arc_over(near, curvature);
    *state = kalman_start(field, anchor, (vector){cos(phi), sin(phi), 0}, cot,
                          -curvature / (CURVATURE_OF_A_TESLA * serial_field_at(field, middle).bz));
    if (pass->is_displaced && !kalman_move_to_perigee(state, field)) return false;
    const double secant2 = 1 + squared(state->cot);
    state->covariance[OF_SHIFT][OF_SHIFT] = pass->is_displaced ? 1 : squared(pass->beam_sigma);
    state->covariance[OF_PHI][OF_PHI] = 0.001;
    state->covariance[OF_QOPT][OF_QOPT] = 0.25 + 0.04 * squared(state->qopt);
    state->covariance[OF_Z][OF_Z] = 4 * secant2;
    state->covariance[OF_COT][OF_COT] = 0.0004 * squared(secant2);
    return true;
}

/* Updates the state with hits that the track already has, and sums their gains and their chi2. */
static bool use_given_hits(const reference_pass *pass, kalman_state *state,
                           const crossing *material, const search_window *window, double most_chi2,
                           layer_hits *hits)
{
    hits->gain = hits->chi2 = 0;
    for (size_t i = 0; i < hits->count; i++) {
        const hit_test test =
            kalman_test(state, window->layer, material, hit_in(pass, hits->rows[i]));
        if (test.fails || test.chi2 >= most_chi2) return false;
        kalman_update(state, test.axes, 2);
        hits->gain += kalman_gain(&test, window->density);
        hits->chi2 += test.chi2;
    }
    return true;
}

/* Gives the step the seed's first hits on its layer, and returns the number of all there. */
static size_t add_seed_hits(const reference_pass *pass, const hit_rows *seed, track_step *step)
{
    size_t count = 0;
    for (size_t i = 0; i < seed->count; i++)
        if (hit_in(pass, seed->rows[i])->layer == step->layer && count++ < HITS_ON_A_LAYER)
            step->hits.rows[step->hits.count++] = seed->rows[i];
    return count;
}

bool reference_sweep_outwards(const reference_pass *pass, const hit_rows *seed, followed_track *out)
{
    const hit_search *search = &pass->search;
    const serial_detector *detector = search->detector;
    followed_track track = {0};
    if (!start_from_seed(pass, seed, &track.state)) return false;
    serial_hit seed_hits[REFERENCE_TRACK_HITS];
    for (size_t i = 0; i < seed->count; i++) seed_hits[i] = *hit_in(pass, seed->rows[i]);
    layer_queues queues = layers_ahead(&track.state, detector);
    *out = (followed_track){.score = pass->fits_only ? -INFINITY : 0};

    for (size_t seed_left = seed->count, holes = 0;
         track.step_count < REFERENCE_STEPS && holes < HOLES_IN_A_ROW;) {
        const size_t layer =
            move_to_next_layer(&track.state, detector, &queues, seed_hits, seed->count);
        if (layer == SIZE_MAX) break;
        const crossing material =
            kalman_crossing(&track.state, detector, &detector->layers[layer], track.state.qopt);
        search_window window = window_on_layer(search, &track.state, layer, material.angle);
        track_step *step = &track.steps[track.step_count++];
        *step =
            (track_step){.layer = layer,
                         .is_of_seed = seed_left > 0,
                         .is_within = is_within_layer(&track.state, window.layer, material.angle)};
        if (step->is_of_seed) {
            seed_left -= add_seed_hits(pass, seed, step);
            if (!use_given_hits(pass, &track.state, &material, &window,
                                pass->fits_only ? INFINITY : search->rules.most_chi2, &step->hits))
                return false;
        } else {
            fill_window(search, &window);
            take_hits(search, &track.state, &material, &window, OUTWARD_HITS - track.hit_count,
                      &step->hits);
        }
        step->is_due = window.is_due;
        track.score += step->hits.gain;
        track.hit_count += step->hits.count;
        if (step->hits.count) {
            if (!kalman_is_sound(&track.state)) break;
            if (!seed_left && track.score > out->score) *out = track;
            if (!seed_left && (pass->fits_only || track.hit_count >= OUTWARD_HITS)) break;
            holes = 0;
        } else if (step->is_due && !step->is_of_seed) {
            track.score -= search->rules.hole_cost;
            holes++;
        }
        if (step->hits.count || step->is_within)
            kalman_cross(&track.state, detector, &material, OUTWARDS);
    }
    return out->step_count > 0;
}

typedef struct inward_sweep {
    const reference_pass *pass;
    const followed_track *track;
    kalman_state state;
    size_t hits_to_come, layers_with_hits;
    size_t holes_pending; /* they count once a hit lies inside them */
    reference_track *fitted;
} inward_sweep;

static bool is_innermost(const inward_sweep *sweep, const track_step *step)
{
    const serial_layer *layers = sweep->pass->search.detector->layers;
    if (sweep->pass->is_displaced || sweep->pass->fits_only || sweep->layers_with_hits < 2)
        return false;
    for (const track_step *inner = sweep->track->steps; inner < step; inner++)
        if (!layers[inner->layer].is_passive && (inner->hits.count || inner->is_within))
            return false;
    return true;
}

/* A copy of the state that has seen the beam, as blurred by the passive layers inside the step. */
static kalman_state guided_by_beam(const inward_sweep *sweep, const track_step *step)
{
    const serial_detector *detector = sweep->pass->search.detector;
    kalman_state state = sweep->state;
    const vector offset = minus(state.at, sweep->pass->beam);
    measurement beam = {.residual = -dot(offset, left_of(state.heading)) -
                                    state.qopt * state.bend * squared(radius_of(offset)) / 2,
                        .variance = squared(sweep->pass->beam_sigma),
                        .slopes = {[OF_SHIFT] = 1, [OF_PHI] = -dot(offset, state.heading)}};
    for (const track_step *inner = sweep->track->steps; inner < step; inner++) {
        const serial_layer *layer = &detector->layers[inner->layer];
        const crossing material =
            kalman_crossing(&state, detector, layer, sweep->track->state.qopt);
        if (layer->is_passive)
            beam.variance += material.scattering * material.secant2 * squared(layer->place);
    }
    kalman_update(&state, &beam, 1);
    return state;
}

static size_t room_of(const inward_sweep *sweep)
{
    return REFERENCE_TRACK_HITS - sweep->fitted->hits.count - sweep->hits_to_come;
}

static search_window window_of_seed_step(const inward_sweep *sweep, const kalman_state *state,
                                         const track_step *step)
{
    const reference_pass *pass = sweep->pass;
    search_window window =
        window_on_layer(&pass->search, state, step->layer, kalman_incidence(state));
    if (!pass->fits_only) fill_window(&pass->search, &window);
    const bool is_before_start = pass->is_displaced && !sweep->hits_to_come && !step->hits.count;
    window.is_due &= room_of(sweep) > 0 && !is_before_start;
    return window;
}

/* Replaces the hits if others gain more. Returns the window, with no hits left to take. */
static search_window choose_anew(inward_sweep *sweep, const track_step *step,
                                 const crossing *material, layer_hits *hits)
{
    kalman_state guided = guided_by_beam(sweep, step);
    search_window window = window_of_seed_step(sweep, &guided, step);
    double old_gain = 0;
    if (hits->count) {
        const hit_test test =
            kalman_test(&guided, window.layer, material, hit_in(sweep->pass, hits->rows[0]));
        old_gain = test.fails ? -100 : kalman_gain(&test, window.density);
    }
    layer_hits chosen = {0};
    take_hits(&sweep->pass->search, &guided, material, &window, room_of(sweep), &chosen);
    if (chosen.count && (!hits->count || chosen.gain > old_gain)) {
        *hits = chosen;
        sweep->fitted->score += chosen.gain - old_gain;
    }
    window.count = 0;
    return window;
}

/* Puts a layer's hits before those found so far, in their order along the track. */
static void store_hits(inward_sweep *sweep, const layer_hits *hits)
{
    const vector direction = {sweep->state.heading.x, sweep->state.heading.y, sweep->state.cot};
    hit_rows *list = &sweep->fitted->hits;
    memmove(list->rows + hits->count, list->rows, list->count * sizeof *list->rows);
    list->count += hits->count;
    for (size_t i = 0; i < hits->count; i++) {
        const double along = dot(hit_in(sweep->pass, hits->rows[i])->at, direction);
        size_t place = i;
        for (; place && dot(hit_in(sweep->pass, list->rows[place - 1])->at, direction) > along;
             place--)
            list->rows[place] = list->rows[place - 1];
        list->rows[place] = (uint32_t)hits->rows[i];
    }
}

static bool step_inwards(inward_sweep *sweep, const track_step *step, bool is_first)
{
    const hit_search *search = &sweep->pass->search;
    const serial_layer *layer = &search->detector->layers[step->layer];
    reference_track *fitted = sweep->fitted;
    layer_hits hits = step->hits;
    sweep->hits_to_come -= hits.count;
    if (!is_first) {
        const double arc = kalman_arc_to(&sweep->state, layer);
        if (isnan(arc)) return !hits.count;
        kalman_move(&sweep->state, &search->detector->field, arc);
    }
    const crossing material =
        kalman_crossing(&sweep->state, search->detector, layer, sweep->track->state.qopt);
    if (!is_first && (hits.count || step->is_within))
        kalman_cross(&sweep->state, search->detector, &material, INWARDS);

    search_window window = {.layer = layer, .density = 1, .is_due = step->is_due};
    if (step->is_of_seed && !layer->is_passive)
        window = is_innermost(sweep, step) ? choose_anew(sweep, step, &material, &hits)
                                           : window_of_seed_step(sweep, &sweep->state, step);
    if (!use_given_hits(sweep->pass, &sweep->state, &material, &window, INFINITY, &hits))
        return false;
    hits.gain = 0;
    take_hits(search, &sweep->state, &material, &window, room_of(sweep) - hits.count, &hits);
    fitted->score += hits.gain;
    fitted->chi2 += hits.chi2;
    if (!hits.count) {
        sweep->holes_pending += window.is_due;
        if (window.is_due && step->is_of_seed) fitted->score -= search->rules.hole_cost;
        return true;
    }
    store_hits(sweep, &hits);
    sweep->layers_with_hits++;
    fitted->holes += sweep->holes_pending;
    sweep->holes_pending = 0;
    return kalman_is_sound(&sweep->state);
}

static void describe_perigee(const kalman_state *state, reference_track *out)
{
    const double d0 = dot(state->at, left_of(state->heading)), cot = state->cot;
    const double secant = sqrt(1 + cot * cot), lean = 1 / (1 + state->qopt * state->bend * d0);
    const double parameters[] = {d0, state->at.z, atan2(state->heading.y, state->heading.x),
                                 atan2(1, cot), state->qopt / secant};
    const double slopes[PERIGEE_PARAMETERS][STATE_SIZE] = {
        {[OF_SHIFT] = 1},
        {[OF_Z] = 1, [OF_PHI] = -cot * d0 * lean},
        {[OF_PHI] = lean},
        {[OF_COT] = -1 / squared(secant)},
        {[OF_QOPT] = 1 / secant, [OF_COT] = -state->qopt * cot / pow(secant, 3)}};
    memcpy(out->parameters, parameters, sizeof parameters);
    for (int i = 0; i < PERIGEE_PARAMETERS; i++)
        for (int k = 0; k < PERIGEE_PARAMETERS; k++)
            out->covariance[i][k] = kalman_covariance_of(state, slopes[i], slopes[k]);
}

/* Gaussian elimination then meets only positive pivots. */
static bool has_positive_definite_covariance(reference_track track)
{
    for (int pivot = 0; pivot < PERIGEE_PARAMETERS; pivot++) {
        if (!(track.covariance[pivot][pivot] > 0)) return false;
        for (int i = pivot + 1; i < PERIGEE_PARAMETERS; i++)
            for (int k = pivot + 1; k < PERIGEE_PARAMETERS; k++)
                track.covariance[i][k] -= track.covariance[i][pivot] * track.covariance[pivot][k] /
                                          track.covariance[pivot][pivot];
    }
    return true;
}

bool reference_sweep_inwards(const reference_pass *pass, const followed_track *track,
                             reference_track *out)
{
    *out = (reference_track){.seed = out->seed, .score = track->score};
    inward_sweep sweep = {pass, track, track->state, track->hit_count, .fitted = out};
    for (int i = 0; i < STATE_SIZE; i++)
        for (int k = 0; k < STATE_SIZE; k++) sweep.state.covariance[i][k] *= i == k ? 100 : 0;
    for (size_t step = track->step_count; step--;)
        if (!step_inwards(&sweep, &track->steps[step], step + 1 == track->step_count)) return false;
    if (!kalman_move_to_perigee(&sweep.state, &pass->search.detector->field)) return false;
    describe_perigee(&sweep.state, out);
    return kalman_is_sound(&sweep.state) && has_positive_definite_covariance(*out);
}
