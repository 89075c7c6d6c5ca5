/* Runs the serial filter along a true track: to rate the tables, or to find the track's other hits.
 */
#include "training/true_sweep.h"

/* A hit's cost is capped, and not its chi2: with that capped, ever smaller errors would pay. */
static const double worst_cost = 12, tail_chi2 = 10, outlier_chi2 = 100;

static double cost_of(const hit_test *test)
{
    const double chi2 = test->chi2;
    const double spread = chi2 < tail_chi2 ? chi2 : tail_chi2 * (1 + log(chi2 / tail_chi2));
    return (log(test->determinant) + spread) / 2;
}

double weight_of_pulls(hit_pulls pulls)
{
    const double chi2 = squared(pulls.u) + squared(pulls.v);
    return chi2 < tail_chi2 ? 1 : tail_chi2 / chi2;
}

true_sweep true_sweep_start(const serial_detector *detector, const true_track *track)
{
    const sampled_particle *particle = track->particle;
    const double pt = radius_of(particle->momentum);
    true_sweep sweep = {.state =
                            kalman_start(&detector->field, particle->vertex, particle->momentum,
                                         particle->momentum.z / pt, particle->charge / pt),
                        .hits_left = track->hit_count,
                        .misfit = worst_cost * (double)track->hit_count};
    sweep.queues = layers_ahead(&sweep.state, detector);
    sweep.layer =
        move_to_next_layer(&sweep.state, detector, &sweep.queues, track->hits, track->hit_count);
    return sweep;
}

static void use_hit(true_sweep *sweep, hit_test *test, hit_pulls *pulls)
{
    if (test->fails) return;
    const double cost = cost_of(test);
    if (cost < worst_cost) {
        sweep->misfit += cost - worst_cost;
        if (pulls) *pulls = (hit_pulls){test->pulls[0], test->pulls[1], log(test->determinant) / 2};
    }
    for (int axis = 0; axis < 2 && test->chi2 > outlier_chi2; axis++)
        test->axes[axis].variance *= 100;
    kalman_update(&sweep->state, test->axes, 2);
}

/* Returns how many hits the track has on the present layer. */
static size_t use_hits(true_sweep *sweep, const serial_layer *layer, const crossing *material,
                       const true_track *track, hit_pulls *pulls)
{
    size_t count = 0;
    for (size_t i = 0; i < track->hit_count; i++) {
        if (track->hits[i].layer != sweep->layer || ++count > HITS_ON_A_LAYER) continue;
        hit_test test = kalman_test(&sweep->state, layer, material, &track->hits[i]);
        use_hit(sweep, &test, pulls ? &pulls[i] : NULL);
    }
    sweep->hits_left -= count;
    return count;
}

static void leave_layer(true_sweep *sweep, const serial_detector *detector, const true_track *track,
                        const crossing *material, bool has_hits)
{
    if (has_hits ||
        is_within_layer(&sweep->state, &detector->layers[sweep->layer], material->angle))
        kalman_cross(&sweep->state, detector, material, OUTWARDS);
    sweep->layer =
        move_to_next_layer(&sweep->state, detector, &sweep->queues, track->hits, track->hit_count);
}

void true_sweep_step(true_sweep *sweep, const serial_detector *detector, const true_track *track,
                     hit_pulls *pulls)
{
    const serial_layer *layer = &detector->layers[sweep->layer];
    const crossing material = kalman_crossing(&sweep->state, detector, layer, sweep->state.qopt);
    const bool has_hits = use_hits(sweep, layer, &material, track, pulls) > 0;
    if (sweep->hits_left) leave_layer(sweep, detector, track, &material, has_hits);
    else sweep->layer = SIZE_MAX;
}

double true_sweep_finish(true_sweep sweep, const serial_detector *detector, const true_track *track,
                         hit_pulls *pulls)
{
    for (size_t i = 0; pulls && i < track->hit_count; i++) pulls[i] = (hit_pulls){NAN, NAN, NAN};
    while (sweep.layer != SIZE_MAX) true_sweep_step(&sweep, detector, track, pulls);
    return sweep.misfit;
}

/* As in the follower, the track ends at the third hole in a row, and is cut back to its best score.
 */
void lend_hits(const hit_search *search, true_track *track)
{
    const serial_detector *detector = search->detector;
    size_t count = track->hit_count = track->particle->hit_count, best_count = count, holes = 0;
    double score = 0, best_score = 0;
    for (true_sweep sweep = true_sweep_start(detector, track);
         sweep.layer != SIZE_MAX && holes < 3;) {
        const serial_layer *layer = &detector->layers[sweep.layer];
        const crossing material = kalman_crossing(&sweep.state, detector, layer, sweep.state.qopt);
        const bool has_true_hits = use_hits(&sweep, layer, &material, track, NULL) > 0;
        search_window window = window_on_layer(search, &sweep.state, sweep.layer, material.angle);
        layer_hits taken = {0};
        if (!has_true_hits) fill_window(search, &window);
        take_hits(search, &sweep.state, &material, &window, MOST_TRUE_HITS - count, &taken);
        for (size_t i = 0; i < taken.count; i++)
            track->hits[count++] = search->index->hits[taken.rows[i]];
        const bool has_hits = has_true_hits || taken.count, is_hole = !has_hits && window.is_due;
        holes = has_hits ? 0 : holes + is_hole;
        score += taken.gain - is_hole * search->rules.hole_cost;
        if (has_true_hits || score > best_score) best_score = score, best_count = count;
        leave_layer(&sweep, detector, track, &material, has_hits);
    }
    track->hit_count = best_count;
}
