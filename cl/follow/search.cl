/* The search on one layer: the window in which a track expects its hits, and the choice among them.
   A layer's coordinate v is z on a barrel, and r on a disc. */

typedef struct window {
    mask is_within; /* the track crosses the layer between its bounds */
    mask is_due;    /* so does all of the window, on an active layer: it should have a hit */
    real density;   /* of hits there, in a radian and mm of v, over the radius */
    real v, half_length, phi_offset, phi_variance, depth_in_phi;
} window;

/* The hits in a window that the track may still take. The rows are an array of their own, of
   CHOICE_ROOM, since a GPU keeps all of a struct out of its registers once an index into it varies.
 */
typedef struct choices {
    whole count, *rows;
} choices;

enum { CHOICE_ROOM = MOST_WINDOW_HITS + 1 };

typedef struct layer_hits {
    whole count, rows[MOST_LAYER_HITS];
} layer_hits;

/* For the same reason, these two stand in for an index into a layer's hits. */
INLINE whole nth_hit(const layer_hits *hits, uint n)
{
    whole row = hits->rows[0];
    UNROLLED_FOR (uint i = 1; i < MOST_LAYER_HITS; i++) row = (whole)n == i ? hits->rows[i] : row;
    return row;
}

INLINE void set_nth_hit(layer_hits *hits, whole n, whole row, mask on)
{
    UNROLLED_FOR (uint i = 0; i < MOST_LAYER_HITS; i++)
        hits->rows[i] = on & (n == i) ? row : hits->rows[i];
}

/* What a sweep has cost so far. `looks` are those not yet charged to the event. */
typedef struct effort {
    whole steps, looks, crowded_windows;
} effort;

/* It must agree with enter_cell. */
INLINE whole band_of(const crossing *here, real v)
{
    const real band = (v - here->layer[LAYER_LEAST]) * here->layer[LAYER_BAND_SCALE];
    return to_whole(lesser(greater(band, 0.0f), BANDS - 1.0f));
}

INLINE real density_at(const job *job, const crossing *here, real v, mask on)
{
    const whole band = band_of(here, v), lines = here->index * BANDS + band;
    whole hits = 0;
    FOR_EACH_LANE (lane, on) {
        global const uint *line = job->cells + line_start(job, 0, WHOLE_LANE(lines, lane));
        WHOLE_LANE(hits, lane) = line[job->line_cells] - line[0];
    }
    const real width = here->layer[LAYER_BAND_WIDTH];
    const real radius = here->is_disc
                            ? multiply_add(to_real(band) + 0.5f, width, here->layer[LAYER_LEAST])
                            : here->layer[LAYER_PLACE];
    return to_real(hits + 4) * inverse_of_positive(radius * width);
}

INLINE real capped_variance(real variance)
{
    return at_most(at_least(variance, 0.0f), 25.0f);
}

INLINE window window_at(const job *job, const track_state *state, const crossing *here, mask on)
{
    const mask is_disc = here->is_disc;
    const real *layer = here->layer;
    /* Going deeper into the layer lengthens the arc at the first rate, and that changes v at the
       second. */
    const real arc_rate = inverse_of(is_disc ? state->slope : at_least(here->cos_alpha, 0.1f));
    const real v_rate = is_disc ? here->cos_alpha : state->slope;
    const real arc = (layer[LAYER_PLACE] - (is_disc ? state->z : here->r)) * arc_rate;
    const real by_shift = is_disc ? here->sin_alpha : state->slope * arc_rate * here->sin_alpha;
    const real by_z = is_disc ? arc_rate * here->cos_alpha : (real)1.0f;
    const real v_variance =
        dot2(dot2(by_shift, COV(state, SHIFT, SHIFT), 2.0f * by_z, COV(state, SHIFT, Z)), by_shift,
             by_z * COV(state, Z, Z), by_z);
    const real stretched =
        arc_rate * arc_rate * (is_disc ? COV(state, Z, Z) : COV(state, SHIFT, SHIFT));
    const real phi_variance =
        is_disc ? COV(state, SHIFT, SHIFT) + stretched - v_variance : stretched;
    const real depth = layer[LAYER_HALF_DEPTH] * lanes_abs(arc_rate);

    window window;
    window.v = multiply_add(arc, v_rate, is_disc ? here->r : state->z);
    window.half_length = dot2(job->cuts->window_sigmas,
                              root_of(capped_variance(v_variance) + layer[LAYER_VARIANCE_V]), depth,
                              lanes_abs(v_rate));
    window.phi_offset = arc * here->sin_alpha;
    /* The strips of a disc are not quite radial, so some of their length shows in phi. */
    window.phi_variance = capped_variance(phi_variance) + layer[LAYER_VARIANCE_U] +
                          (is_disc ? 0.01f * layer[LAYER_VARIANCE_V] : (real)0.0f);
    window.depth_in_phi = depth * lanes_abs(here->sin_alpha);
    window.is_within = (window.v > layer[LAYER_LEAST]) & (window.v < layer[LAYER_MOST]);
    window.is_due = here->is_active & (window.v - window.half_length > layer[LAYER_LEAST]) &
                    (window.v + window.half_length < layer[LAYER_MOST]);
    window.density = density_at(job, here, window.v, on);
    return window;
}

/* One lane's window, and what it has listed so far. */
typedef struct lane_window {
    float phi, half_width, least_v, most_v;
    uint lane, count, looks;
} lane_window;

INLINE void list_if_inside(const job *job, lane_window *window, uint4 entry, bool counts,
                           choices *listed)
{
    const float apart = fabs(as_float(entry.x) - window->phi), v = as_float(entry.y);
    const uint is_inside =
        ((apart <= window->half_width) | (fabs(2 * M_PI_F - apart) <= window->half_width)) &
        (v >= window->least_v) & (v <= window->most_v) & counts;
    /* A CPU would mispredict a branch here, so it stores every row and counts only some. */
    if (LANES > 1 || is_inside) WHOLE_LANE(listed->rows[window->count], window->lane) = entry.z;
    fetch_ahead(hit_at(job, entry.z & -is_inside));
    window->count += is_inside;
}

/* Lists the window's hits among a range of the index. It stops once the window is crowded. */
INLINE void list_range(const job *job, lane_window *window, uint at, uint end, choices *listed)
{
    window->looks += end - at;
    if (window->looks >= WORK_UNIT) {
        if (!charge_work(job, window->looks / WORK_UNIT)) window->count = MOST_WINDOW_HITS + 1;
        window->looks %= WORK_UNIT;
    }
    /* A GPU would wait for each load, so it loads several entries at a time. */
    enum { AT_ONCE = LANES > 1 ? 1 : 4 };
    ROLLED_FOR (; at < end && window->count <= MOST_WINDOW_HITS; at += AT_ONCE) {
        uint4 entries[AT_ONCE];
        UNROLLED_FOR (uint i = 0; i < AT_ONCE; i++)
            entries[i] = job->entries[i ? min(at + i, end - 1) : at];
        UNROLLED_FOR (uint i = 0; i < AT_ONCE; i++)
            list_if_inside(job, window, entries[i],
                           !i || (at + i < end && window->count <= MOST_WINDOW_HITS), listed);
    }
}

/* Lists the hits in the windows of the lanes in `on`. A crowded window counts as empty, and no hit
   is due in it. */
INLINE void list_choices(const job *job, const track_state *state, const crossing *here,
                         window *window, mask on, choices *listed, effort *spent)
{
    listed->count = 0;
    on &= here->is_active;
    if (!any_lane(on)) return;
    const real by_r = ordinary_reciprocal(here->r);
    const real phi = multiply_add(window->phi_offset, by_r, lanes_atan2(state->y, state->x));
    const real half_width =
        at_most(multiply_add(job->cuts->window_sigmas, root_of(window->phi_variance),
                             window->depth_in_phi) *
                    by_r,
                0.5f);
    on &= (lanes_abs(phi) < 4.0f) & (half_width >= 0.0f) & (window->half_length >= 0.0f);
    /* The margin covers the rounding of the cells' edges. */
    const real middle = on ? phi : (real)0.0f, reach = on ? half_width + 1e-4f : (real)0.0f;
    const whole first_cell = to_whole(CELL_POSITION(job, middle - reach)) & (job->line_cells - 1);
    const whole last_cell = to_whole(CELL_POSITION(job, middle + reach)) & (job->line_cells - 1);
    const real least_v = window->v - window->half_length, most_v = window->v + window->half_length;
    const whole first_line = here->index * BANDS + band_of(here, least_v);
    const whole last_line = here->index * BANDS + band_of(here, most_v);

#if LANES > 1
    FOR_EACH_LANE (lane, on)
        fetch_ahead(job->entries + job->cells[line_start(job, 0, WHOLE_LANE(first_line, lane)) +
                                              WHOLE_LANE(first_cell, lane)]);
#endif
    whole counts = 0, looks = spent->looks;
    FOR_EACH_LANE (lane, on) {
        lane_window one = {REAL_LANE(phi, lane),
                           REAL_LANE(half_width, lane),
                           REAL_LANE(least_v, lane),
                           REAL_LANE(most_v, lane),
                           lane,
                           0,
                           WHOLE_LANE(looks, lane)};
        const uint first = WHOLE_LANE(first_cell, lane), last = WHOLE_LANE(last_cell, lane);
        /* A window across phi = pi has two ranges in each line. */
        const uint wraps = last < first;
        ROLLED_FOR (uint part = WHOLE_LANE(first_line, lane) << wraps;
                    part >> wraps <= WHOLE_LANE(last_line, lane) && one.count <= MOST_WINDOW_HITS;
                    part++) {
            global const uint *line = job->cells + line_start(job, 0, part >> wraps);
            list_range(job, &one, line[part & wraps ? 0 : first],
                       line[~part & wraps ? job->line_cells : last + 1], listed);
        }
        WHOLE_LANE(counts, lane) = one.count;
        WHOLE_LANE(looks, lane) = one.looks;
    }
    const mask is_crowded = counts > MOST_WINDOW_HITS;
    listed->count = is_crowded ? (whole)0 : counts;
    spent->looks = looks;
    window->is_due &= !is_crowded;
    spent->crowded_windows += ones(is_crowded);
}

/* Removes the choices that have failed, and those too near the plane of a hit that the track now
   has: a particle crosses a module only once. */
INLINE void narrow_choices(const job *job, choices *listed, whole taken_rows, mask on)
{
    /* Most windows have no other hit. */
    whole counts =
        on & (listed->count == 1) & (listed->rows[0] == taken_rows) ? (whole)0 : listed->count;
    FOR_EACH_LANE (lane, on & (counts > 0)) {
        const uint taken_row = WHOLE_LANE(taken_rows, lane);
        global const float *taken = hit_at(job, taken_row);
        uint kept = 0;
        ROLLED_FOR (uint i = 0; i < WHOLE_LANE(counts, lane); i++) {
            const uint row = WHOLE_LANE(listed->rows[i], lane);
            if (row == NONE || row == taken_row) continue;
            const float4 apart =
                *(global const float4 *)hit_at(job, row) - *(global const float4 *)taken;
            const float gap =
                fma(apart.x, taken[OF_NORMAL],
                    fma(apart.y, taken[OF_NORMAL + 1], apart.z * taken[OF_NORMAL + 2]));
            WHOLE_LANE(listed->rows[kept], lane) = row;
            kept += fabs(gap) >= job->cuts->least_gap;
        }
        WHOLE_LANE(counts, lane) = kept;
    }
    listed->count = counts;
}

INLINE void assign_test(tested_hit *to, const tested_hit *from, mask on)
{
#define ASSIGN(member) to->member = on ? from->member : to->member
    UNROLLED_FOR (int i = 0; i < 2; i++)
        ASSIGN(axes[i].residual), ASSIGN(axes[i].by_shift), ASSIGN(axes[i].by_z),
            ASSIGN(axes[i].variance);
    ASSIGN(arc), ASSIGN(chi2);
#undef ASSIGN
}

typedef struct hit_sums {
    real gain, chi2;
} hit_sums;

/* How the hits that a track has already are treated. */
typedef struct given_rule {
    float most_chi2;
    bool adds_gain;
} given_rule;

/* Updates the state with the hits that the track has on this layer, and then with the best of the
   choices, one by one, until none is worth taking or it has `most` here. Returns the lanes in which
   a given hit failed. Both kinds share the loop, so that its code stands once in a kernel. */
INLINE mask use_hits(const job *job, track_state *state, const crossing *here, const window *window,
                     choices *listed, layer_hits *hits, whole most, given_rule rule, mask on,
                     hit_sums *sums)
{
    mask failed = NO_LANES;
    ROLLED_FOR (uint n = 0; n < MOST_LAYER_HITS; n++) {
        const mask is_given = on & (n < hits->count);
        const mask searches = on & !is_given & (n < most) & (listed->count > 0);
        if (!any_lane(is_given | searches)) break;
        const whole tests = is_given ? (whole)1 : searches ? listed->count : (whole)0;
        const real most_chi2 = is_given ? (real)rule.most_chi2 : (real)job->cuts->most_chi2;
        tested_hit best = {0};
        real best_gain =
            n == 0 ? (window->is_due ? (real)-job->cuts->hole_cost : (real)0.0f) : (real)0.0f;
        whole best_row = NONE;
        ROLLED_FOR (uint i = 0; any_lane(i < tests); i++) {
            const whole row = is_given ? nth_hit(hits, n) : searches ? listed->rows[i] : (whole)0;
            const tested_hit test = test_hit(job, state, here, row, i < tests);
            const mask passes = (i < tests) & (test.chi2 < most_chi2);
            real gain = 0.0f;
            if (any_lane(rule.adds_gain ? passes : passes & searches))
                gain = gain_of(&test, window->density);
            if (!rule.adds_gain) gain = is_given ? (real)0.0f : gain;
            const mask wins_tie = (gain == best_gain) & (best_row != NONE) & (row < best_row);
            const mask is_best = passes & (is_given | (gain > best_gain) | wins_tie);
            assign_test(&best, &test, is_best);
            best_gain = is_best ? gain : best_gain;
            best_row = is_best ? row : best_row;
            if (any_lane(searches & !passes))
                listed->rows[i] = searches & !passes ? (whole)NONE : listed->rows[i];
        }
        on = best_row != NONE;
        failed |= is_given & !on;
        if (!any_lane(on)) break;
        update_with(state, best.axes, 2, best.arc, on);
        sums->gain = on ? sums->gain + best_gain : sums->gain;
        sums->chi2 = on ? sums->chi2 + best.chi2 : sums->chi2;
        set_nth_hit(hits, n, best_row, on);
        hits->count += ones(on & searches);
        if (any_lane(on & (listed->count > 0))) narrow_choices(job, listed, best_row, on);
    }
    return failed;
}

/* A step is one word: the layer, the number of its hits, and these flags. */
enum {
    STEP_LAYER_BITS = 16,
    STEP_IS_WITHIN = 1 << 19,
    STEP_IS_DUE = 1 << 20,
    STEP_OF_SEED = 1 << 21
};
#define STEP_LAYER(step) ((step) & ((1u << STEP_LAYER_BITS) - 1))
#define STEP_HITS(step) ((step) >> STEP_LAYER_BITS & 7u)

/* Gives the lanes that are alive and in `ends` this fate, and returns those that go on. */
INLINE mask end_with(uint fate, whole *fates, mask alive, mask ends)
{
    *fates = alive & ends ? (whole)fate : *fates;
    return alive & !ends;
}
