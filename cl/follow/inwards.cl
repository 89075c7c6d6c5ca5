/* The inward sweep, which is the fit. It takes each track back through its steps, looks for further
   hits where the seed was, and gives the parameters at the perigee. */

/* The steps are counted down from here, or from a longer track's last, so that the lanes and the
   items of a wave all reach their costly innermost layer at once. */
enum { COMMON_STEPS = 20 };

typedef struct inward_track {
    whole slot, step_count;
    whole hits_to_come, hits_found, layers_with_hits, holes, holes_pending;
    whole innermost_step; /* the first on an active layer that has a hit, or that it was within */
    real charge;          /* q/pT at the start */
    hit_sums sums;
} inward_track;

INLINE global candidate *candidate_in(const job *job, whole slots, uint lane)
{
    return job->candidates + WHOLE_LANE(slots, lane);
}

INLINE uint find_innermost_step(const job *job, global const candidate *track)
{
    uint step = 0;
    ROLLED_FOR (; step + 1 < track->step_count; step++) {
        const uint word = track->steps[step];
        const bool is_active =
            job->layers[STEP_LAYER(word) * LAYER_FLOATS + LAYER_IS_PASSIVE] == 0.0f;
        if (is_active && (STEP_HITS(word) || word & STEP_IS_WITHIN)) break;
    }
    return step;
}

/* The fit starts where the outward sweep was cut off, and all but forgets what that had learnt. */
INLINE void load_tracks(const job *job, uint first, mask on, inward_track *track,
                        track_state *state)
{
    real values[KEPT_VALUES], score = 0.0f;
    whole slot = 0, step_count = 0, hit_count = 0, innermost_step = 0;
    UNROLLED_FOR (int i = 0; i < KEPT_VALUES; i++) values[i] = 1.0f;
    FOR_EACH_LANE (lane, on) {
        WHOLE_LANE(slot, lane) = job->survivors[first + lane];
        global const candidate *kept = job->candidates + job->survivors[first + lane];
        UNROLLED_FOR (int i = 0; i < KEPT_VALUES; i++) REAL_LANE(values[i], lane) = kept->values[i];
        REAL_LANE(score, lane) = kept->score;
        WHOLE_LANE(step_count, lane) = kept->step_count;
        WHOLE_LANE(hit_count, lane) = kept->hit_count;
        for (uint i = 0; LANES > 1 && i < kept->hit_count; i++)
            fetch_ahead(hit_at(job, kept->hits[i]));
        WHOLE_LANE(innermost_step, lane) = find_innermost_step(job, kept);
    }
    const track_state loaded = {values[0], values[1], values[2], values[3],
                                values[4], values[5], values[6], values[7]};
    *state = loaded;
    UNROLLED_FOR (int i = 0; i < PARAMETERS; i++)
        COV(state, i, i) = 100.0f * values[KEPT_STATE + i];
    const inward_track begun = {.slot = slot,
                                .step_count = step_count,
                                .hits_to_come = hit_count,
                                .innermost_step = innermost_step,
                                .charge = state->charge,
                                .sums = {score, 0.0f}};
    *track = begun;
}

INLINE whole load_step(const job *job, const inward_track *track, uint step, mask on)
{
    whole word = 0;
    FOR_EACH_LANE (lane, on)
        WHOLE_LANE(word, lane) = candidate_in(job, track->slot, lane)->steps[step];
    return word;
}

/* Takes a step's hits from the end of those to come. */
INLINE void load_step_hits(const job *job, inward_track *track, whole word, layer_hits *hits)
{
    const whole count = STEP_HITS(word), first = track->hits_to_come - count;
    UNROLLED_FOR (uint n = 0; n < MOST_LAYER_HITS; n++) {
        whole rows = 0;
        FOR_EACH_LANE (lane, n < count) {
            WHOLE_LANE(rows, lane) =
                candidate_in(job, track->slot, lane)->hits[WHOLE_LANE(first, lane) + n];
        }
        hits->rows[n] = rows;
    }
    hits->count = count;
    track->hits_to_come = first;
}

/* Puts a layer's hits before those found so far, in their order along the track. The list has room
   for all of them beside the hits to come, since a track takes no more. */
INLINE void store_step_hits(const job *job, inward_track *track, const track_state *state,
                            const layer_hits *hits, mask on)
{
    const whole count = on ? hits->count : (whole)0, found = track->hits_found + count;
    const real way[] = {state->cos_phi, state->sin_phi, state->slope};
    ROLLED_FOR (uint n = 0; any_lane(n < count); n++) {
        const whole added = nth_hit(hits, n);
        FOR_EACH_LANE (lane, n < count) {
            global uint *rows = candidate_in(job, track->slot, lane)->hits + MOST_TRACK_HITS -
                                WHOLE_LANE(found, lane);
            const uint row = WHOLE_LANE(added, lane);
            uint place = n;
            ROLLED_FOR (; place; place--) {
                const float4 apart = *(global const float4 *)hit_at(job, row) -
                                     *(global const float4 *)hit_at(job, rows[place - 1]);
                if (fma(apart.x, REAL_LANE(way[0], lane),
                        fma(apart.y, REAL_LANE(way[1], lane), apart.z * REAL_LANE(way[2], lane))) >=
                    0.0f)
                    break;
                rows[place] = rows[place - 1];
            }
            rows[place] = row;
            fetch_ahead(bid_for(job, row, 1));
        }
    }
    track->hits_found = found;
}

/* Updates the state with the beam as a measurement, which the passive layers inside this step blur.
 */
INLINE void guide_by_beam(const job *job, const inward_track *track, uint step, track_state *state,
                          crossing *here, mask on)
{
    real variance = job->cuts->beam_variance;
    ROLLED_FOR (uint inner = 0; inner < step; inner++) {
        crossing passive;
        load_layer(job, STEP_LAYER(load_step(job, track, inner, on)), &passive);
        const mask counts = on & !passive.is_active;
        if (!any_lane(counts)) continue;
        passive.cos_alpha = here->cos_alpha;
        measure_material(job, state, track->charge, &passive);
        const real place = passive.layer[LAYER_PLACE];
        variance =
            counts ? multiply_add(passive.scattering2 * passive.secant2, place * place, variance)
                   : variance;
    }
    const real x = state->x - job->cuts->beam_x, y = state->y - job->cuts->beam_y;
    const measurement beam = {
        multiply_add(-0.5f * curvature_of(state), dot2(x, x, y, y), -left_of(state, x, y)), 1.0f,
        0.0f, variance};
    update_with(state, &beam, 1, -ahead_of(state, x, y), on);
    measure_angles(state, here);
}

/* On the innermost layer the hits are densest, and the outward sweep knew least. So its hits are
   chosen anew, with a state that has seen the beam, and replace the seed's if they gain more. */
INLINE void choose_innermost(const job *job, track_state *guided, const crossing *here,
                             const window *window, choices *listed, whole most, mask on,
                             layer_hits *hits, real *score)
{
    const mask has_old = on & (hits->count > 0);
    real old_gain = 0.0f;
    if (any_lane(has_old)) {
        const tested_hit test = test_hit(job, guided, here, hits->rows[0], has_old);
        const real gain = test.chi2 < FLT_MAX ? gain_of(&test, window->density) : (real)-100.0f;
        old_gain = has_old ? gain : old_gain;
    }
    layer_hits chosen = {0};
    hit_sums sums = {0.0f, 0.0f};
    const given_rule none_given = {0.0f, true};
    use_hits(job, guided, here, window, listed, &chosen, most, none_given, on, &sums);
    const mask replaces = on & (chosen.count > 0) & (!has_old | (sums.gain > old_gain));
    UNROLLED_FOR (int n = 0; n < MOST_LAYER_HITS; n++)
        hits->rows[n] = replaces ? chosen.rows[n] : hits->rows[n];
    hits->count = replaces ? chosen.count : hits->count;
    *score = replaces ? *score + (sums.gain - old_gain) : *score;
    listed->count = on ? (whole)0 : listed->count;
}

/* Lists the choices of a seed's step, on which the outward sweep did not search. The real state
   never sees the beam, so that does not enter the fit. */
INLINE window search_seed_step(const job *job, inward_track *track, const track_state *state,
                               const crossing *here, uint step, mask on, choices *listed,
                               layer_hits *hits, effort *spent)
{
    const follow_cuts *cuts = job->cuts;
    const whole room = MOST_TRACK_HITS - track->hits_found - track->hits_to_come;
    const mask is_innermost =
        cuts->is_displaced || cuts->fits_only
            ? NO_LANES
            : on & (track->layers_with_hits >= 2) & (step <= track->innermost_step);
    track_state guided = *state;
    crossing seen = *here;
    if (any_lane(is_innermost)) guide_by_beam(job, track, step, &guided, &seen, is_innermost);
    seen.r = is_innermost ? seen.r : here->r;
    seen.cos_alpha = is_innermost ? seen.cos_alpha : here->cos_alpha;
    seen.sin_alpha = is_innermost ? seen.sin_alpha : here->sin_alpha;
    window window = window_at(job, &guided, &seen, on);
    list_choices(job, &guided, &seen, &window, cuts->fits_only ? NO_LANES : on, listed, spent);
    /* A displaced track need not have existed inside its first hit. */
    const mask is_before_start =
        cuts->is_displaced ? track->hits_to_come + hits->count == 0 : NO_LANES;
    window.is_due &= (room > 0) & !is_before_start;
    if (any_lane(is_innermost))
        choose_innermost(job, &guided, &seen, &window, listed, room, is_innermost, hits,
                         &track->sums.gain);
    return window;
}

/* Takes the lanes in `on` through one step, and returns those that have ended. */
INLINE mask step_inwards(const job *job, inward_track *track, track_state *state, uint step,
                         mask on, whole *fates, effort *spent)
{
    const mask entered = on;
    const whole word = load_step(job, track, step, on);
    layer_hits hits = {0};
    load_step_hits(job, track, word, &hits);
    crossing here;
    load_layer(job, STEP_LAYER(word), &here);
    spent->steps += ones(on);

    mask moves = on & (step + 1 < track->step_count), is_skipped = NO_LANES;
    if (any_lane(moves)) {
        const real place = here.layer[LAYER_PLACE];
        real arc = 0.0f;
        if (any_lane(moves & here.is_disc)) arc = arc_to_disc(state, place);
        if (any_lane(moves & !here.is_disc)) arc = here.is_disc ? arc : arc_to_barrel(state, place);
        const mask is_far = moves & (arc == OUT_OF_REACH);
        is_skipped = is_far & (hits.count == 0);
        on = end_with(COUNT_UNREACHED, fates, on & !is_skipped, is_far);
        moves &= on;
        move_by(job, state, moves ? arc : (real)0.0f, moves);
    }
    measure_angles(state, &here);
    measure_material(job, state, track->charge, &here);
    cross_material(job, state, &here, -1.0f,
                   moves & ((hits.count > 0) | ((word & STEP_IS_WITHIN) != 0)));

    const mask is_of_seed = on & here.is_active & ((word & STEP_OF_SEED) != 0);
    window window = {.density = 1.0f};
    whole choice_rows[CHOICE_ROOM];
    choices listed = {0, choice_rows};
    if (any_lane(is_of_seed))
        window =
            search_seed_step(job, track, state, &here, step, is_of_seed, &listed, &hits, spent);
    window.is_due = (is_of_seed & window.is_due) | (!is_of_seed & ((word & STEP_IS_DUE) != 0));
    const given_rule refit = {FLT_MAX, false};
    const mask failed = use_hits(job, state, &here, &window, &listed, &hits,
                                 MOST_TRACK_HITS - track->hits_found - track->hits_to_come, refit,
                                 on, &track->sums);
    on = end_with(COUNT_MISFITS, fates, on, failed);
    on = end_with(COUNT_UNSOUND, fates, on, (hits.count > 0) & !is_sound(state));
    store_step_hits(job, track, state, &hits, on);

    const mask has_hits = on & (hits.count > 0), is_hole = on & !has_hits & window.is_due;
    track->layers_with_hits += ones(has_hits);
    track->holes += has_hits ? track->holes_pending : (whole)0;
    track->holes_pending = has_hits ? (whole)0 : track->holes_pending + ones(is_hole);
    track->sums.gain =
        is_hole & is_of_seed ? track->sums.gain - job->cuts->hole_cost : track->sums.gain;
    return entered & !on & !is_skipped;
}

/* Gives d0, z0, phi, theta and q/p of a state at its perigee, and then their covariance. */
INLINE void perigee_values(const track_state *state, real *values)
{
    const real d0 = left_of(state, state->x, state->y), secant2 = secant2_of(state);
    const real by_secant = ordinary_reciprocal(root_of(secant2)),
               by_secant2 = inverse_of_positive(secant2);
    /* A change of the azimuth slides the perigee along the track, by more if d0 is large. */
    const real lean = inverse_of(multiply_add(curvature_of(state), d0, 1.0f));
    values[0] = d0, values[1] = state->z;
    values[2] = lanes_atan2(state->sin_phi, state->cos_phi);
    values[3] = lanes_atan2((real)1.0f, state->slope);
    values[4] = state->charge * by_secant;
    const real z0_by_phi = -state->slope * d0 * lean,
               qop_by_slope = -values[4] * state->slope * by_secant2;
#define AT_PERIGEE(from)                                                         \
    {from[SHIFT], multiply_add(z0_by_phi, from[PHI], from[Z]), lean * from[PHI], \
     -by_secant2 * from[SLOPE], dot2(by_secant, from[CHARGE], qop_by_slope, from[SLOPE])}
    real halfway[PARAMETERS][PARAMETERS];
    UNROLLED_FOR (int j = 0; j < PARAMETERS; j++) {
        real column[PARAMETERS];
        UNROLLED_FOR (int i = 0; i < PARAMETERS; i++) column[i] = COV(state, i, j);
        const real changed[] = AT_PERIGEE(column);
        UNROLLED_FOR (int i = 0; i < PARAMETERS; i++) halfway[i][j] = changed[i];
    }
    UNROLLED_FOR (int i = 0; i < PARAMETERS; i++) {
        const real changed[] = AT_PERIGEE(halfway[i]);
        UNROLLED_FOR (int j = 0; j < PARAMETERS; j++)
            if (j <= i) values[PARAMETERS + TRIANGLE_AT(i, j)] = changed[j];
        /* Far inside a precise first hit, d0 and phi are correlated more fully than a float can
           tell. This trace of extra variance keeps such a covariance positive definite. */
        values[PARAMETERS + TRIANGLE_AT(i, i)] *= 1.0f + 0x1p-15f;
    }
#undef AT_PERIGEE
}

INLINE real pseudorapidity_of(const track_state *state)
{
    const real size = hepcl_ln(lanes_abs(state->slope) + root_of(secant2_of(state)));
    return state->slope < 0.0f ? -size : size;
}

/* Whether all values are finite, and the covariance is positive definite by a margin that covers
   the rounding of this elimination. */
INLINE mask can_be_written(const real *values)
{
    mask is_good = ALL_LANES;
    real left[TRIANGLE];
    UNROLLED_FOR (int i = 0; i < PARAMETERS + TRIANGLE; i++)
        is_good &= lanes_abs(values[i]) < 1e18f;
    UNROLLED_FOR (int i = 0; i < TRIANGLE; i++) left[i] = values[PARAMETERS + i];
    UNROLLED_FOR (int k = 0; k < PARAMETERS; k++) {
        const real pivot = left[TRIANGLE_AT(k, k)], by_pivot = inverse_of_positive(pivot);
        is_good &= (pivot > 1e-5f * values[PARAMETERS + TRIANGLE_AT(k, k)]) & (pivot > 1e-30f);
        UNROLLED_FOR (int i = 0; i < PARAMETERS; i++) {
            UNROLLED_FOR (int j = 0; j < PARAMETERS; j++)
                if (k < j && j <= i)
                    left[TRIANGLE_AT(i, j)] =
                        multiply_add(-left[TRIANGLE_AT(i, k)] * by_pivot, left[TRIANGLE_AT(j, k)],
                                     left[TRIANGLE_AT(i, j)]);
        }
    }
    return is_good;
}

/* Fits the survivors from number `first` on, one in each lane of `on`. */
COMPILED_ONCE void sweep_inwards(const job *restrict job, uint first, mask on)
{
    const follow_cuts *cuts = job->cuts;
    inward_track track;
    track_state state;
    load_tracks(job, first, on, &track, &state);
    whole fates = COUNT_TRACKS;
    effort spent = {0};
    mask alive = on;
    uint step = COMMON_STEPS;
    while (any_lane(step < track.step_count)) step++;
    ROLLED_FOR (; step--;) {
        const mask has_step = alive & (step < track.step_count);
        if (any_lane(has_step))
            alive &= !step_inwards(job, &track, &state, step, has_step, &fates, &spent);
    }

    alive = end_with(COUNT_UNREACHED, &fates, alive, !move_to_perigee(job, &state, alive));
    real values[PARAMETERS + TRIANGLE];
    perigee_values(&state, values);
    real pt = inverse_of_positive(lanes_abs(state.charge)), eta = pseudorapidity_of(&state);
    alive = end_with(COUNT_UNSOUND, &fates, alive,
                     !(is_sound(&state) & can_be_written(values) & (track.sums.chi2 < FLT_MAX)));
    if (!cuts->fits_only)
        end_with(COUNT_WEAK, &fates, alive,
                 !((track.hits_found >= cuts->least_hits) & (track.sums.gain > cuts->least_score)));

    const inward_track ended = track;
    FOR_EACH_LANE (lane, on) {
        global candidate *fitted = candidate_in(job, ended.slot, lane);
        fitted->fate = WHOLE_LANE(fates, lane);
        fitted->steps_taken = WHOLE_LANE(spent.steps, lane);
        fitted->crowded_windows = WHOLE_LANE(spent.crowded_windows, lane);
        if (WHOLE_LANE(fates, lane) != COUNT_TRACKS) continue;
        fitted->hit_count = WHOLE_LANE(ended.hits_found, lane);
        fitted->holes = WHOLE_LANE(ended.holes, lane);
        fitted->score = REAL_LANE(ended.sums.gain, lane);
        fitted->chi2 = REAL_LANE(ended.sums.chi2, lane);
        UNROLLED_FOR (int i = 0; i < PARAMETERS + TRIANGLE; i++)
            fitted->values[i] = REAL_LANE(values[i], lane);
        fitted->pt = REAL_LANE(pt, lane), fitted->eta = REAL_LANE(eta, lane);
        bid_for_hits(job, fitted, 1);
    }
}

HEAVY_KERNEL follow_inwards(JOB_PARAMETERS)
{
    const job job = THIS_JOB;
    const turns turns = seed_turns(&job, job.state->survivors);
    mask on;
    ROLLED_FOR (uint first = turns.first; any_lane(on = lanes_in_turn(&job, turns, first));
                first += turns.stride)
        sweep_inwards(&job, first, on);
}
