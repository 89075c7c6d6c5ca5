/* The outward sweep: follows each seed from the beam through the layers that it meets, without ever
   branching, and keeps the track up to its best step. */

typedef struct seed_hits {
    whole count, *rows, *layers; /* the arrays are apart for the reason given at `choices` */
    whole layer_bits; /* bit (layer % 32) is set for each of its layers, to save most searches */
    whole corners[3]; /* the rows of the first, middle and last hit that give its start */
} seed_hits;

INLINE void fetch_seed_ahead(const job *job, uint seed)
{
    for (uint i = 0, count = seed_length(job, seed); i < count; i++)
        fetch_ahead(hit_at(job, seed_row(job, seed, i)));
}

/* A whole track may turn too far for its last hit to give a start. This counts its hits until the
   chord from the middle one to the last turns by over 60 degrees from the chord to the middle one.
 */
INLINE uint hits_before_turning(const job *job, const seed_hits *hits, uint lane, uint count)
{
#define POSITION(index) (*(global const float2 *)hit_at(job, WHOLE_LANE(hits->rows[index], lane)))
    const float2 anchor =
        job->cuts->is_displaced ? POSITION(0) : (float2)(job->cuts->beam_x, job->cuts->beam_y);
    uint used = LEAST_SEED_HITS;
    ROLLED_FOR (; used < count; used++) {
        const float2 inner = POSITION(used / 2) - anchor,
                     outer = POSITION(used) - POSITION(used / 2);
        const float along = inner.x * outer.x + inner.y * outer.y,
                    across = inner.x * outer.y - inner.y * outer.x;
        if (fabs(across) > 1.732f * along) break;
    }
    return used;
#undef POSITION
}

/* Leaves a lane's count at 0 if its seed cannot be used. */
INLINE void load_seed(const job *job, uint seed, uint lane, seed_hits *hits)
{
    const uint count = seed_length(job, seed);
    if (count < LEAST_SEED_HITS || count > MOST_TRACK_HITS) return;
    ROLLED_FOR (uint first = 0; first < count; first += ROWS_AT_ONCE) {
        uint rows[ROWS_AT_ONCE], layers[ROWS_AT_ONCE];
        UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++)
            rows[i] = seed_row(job, seed, min(first + i, count - 1));
        UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++)
            layers[i] = rows[i] == NONE ? NONE : as_uint(hit_at(job, rows[i])[OF_LAYER]);
        UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++) {
            WHOLE_LANE(hits->rows[first + i], lane) = rows[i];
            WHOLE_LANE(hits->layers[first + i], lane) = first + i < count ? layers[i] : NONE;
        }
    }
    uint layer_bits = 0;
    ROLLED_FOR (uint i = 0; i < count; i++) {
        const uint row = WHOLE_LANE(hits->rows[i], lane), layer = WHOLE_LANE(hits->layers[i], lane);
        if (layer == NONE) return;
        if (layer_bits >> layer % 32 & 1) {
            uint on_layer = 0;
            ROLLED_FOR (uint k = 0; k < i; k++) {
                if (WHOLE_LANE(hits->rows[k], lane) == row) return;
                on_layer += WHOLE_LANE(hits->layers[k], lane) == layer;
            }
            /* A search may leave out some of a seed's hits, but a fit of given hits may not. */
            if (job->cuts->fits_only && on_layer >= MOST_LAYER_HITS) return;
        }
        layer_bits |= 1u << layer % 32;
    }
    WHOLE_LANE(hits->count, lane) = count;
    WHOLE_LANE(hits->layer_bits, lane) = layer_bits;
    const uint last =
        (job->cuts->fits_only ? hits_before_turning(job, hits, lane, count) : count) - 1;
    UNROLLED_FOR (uint i = 0; i < 3; i++)
        WHOLE_LANE(hits->corners[i], lane) = WHOLE_LANE(hits->rows[i * last / 2], lane);
}

/* Returns a bit for each of the seed's hits on a layer. */
INLINE whole seed_places_on(const seed_hits *seed, whole layer, mask on)
{
    on &= (seed->layer_bits >> layer % 32 & 1) != 0;
    whole places = 0;
    ROLLED_FOR (uint first = 0; any_lane(on &= first < seed->count); first += ROWS_AT_ONCE) {
        whole found = 0;
        UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++)
            found |= ones((on ? seed->layers[first + i] : (whole)NONE) == layer) << i;
        places |= on ? found << first : (whole)0;
    }
    return places;
}

/* Gives the first four of the seed's hits on a layer, and returns the number of all. */
INLINE whole seed_hits_on(const seed_hits *seed, whole layer, mask on, layer_hits *hits)
{
    whole places = seed_places_on(seed, layer, on), count = 0;
    UNROLLED_FOR (uint n = 0; n < MOST_LAYER_HITS; n++) {
        whole rows = hits->rows[n];
        FOR_EACH_LANE (lane, places != 0) {
            if (n == 0) WHOLE_LANE(count, lane) = popcount(WHOLE_LANE(places, lane));
            WHOLE_LANE(rows, lane) =
                WHOLE_LANE(seed->rows[lowest_bit(WHOLE_LANE(places, lane))], lane);
        }
        hits->rows[n] = rows;
        places &= places - 1;
    }
    hits->count = min(count, (uint)MOST_LAYER_HITS);
    return count;
}

/* The arc of a chord, where `sine` is that of half the angle that it spans. */
INLINE real arc_of_chord(real chord, real sine)
{
    const real by_cosine = ordinary_reciprocal(root_of(multiply_add(-sine, sine, 1.0f)));
    return chord * by_cosine * atan_ratio(sine * by_cosine);
}

/* Starts the track at its anchor, on the helix through that and the seed's middle and last hits.
   Returns the lanes that have such a helix. */
INLINE mask start_track(const job *job, const seed_hits *seed, mask on, track_state *state)
{
    const follow_cuts *cuts = job->cuts;
    real first[8], middle[8], last[8];
    lanes_gather8((global const float8 *)job->hits, 2 * seed->corners[0], first);
    lanes_gather8((global const float8 *)job->hits, 2 * seed->corners[1], middle);
    lanes_gather8((global const float8 *)job->hits, 2 * seed->corners[2], last);
    state->x = cuts->is_displaced ? first[0] : (real)cuts->beam_x;
    state->y = cuts->is_displaced ? first[1] : (real)cuts->beam_y;
    const real middle_x = middle[0] - state->x, middle_y = middle[1] - state->y;
    const real last_x = last[0] - state->x, last_y = last[1] - state->y;
    const real side_x = last[0] - middle[0], side_y = last[1] - middle[1];
    const real to_first = length_of(first[0] - state->x, first[1] - state->y),
               to_last = length_of(last_x, last_y);
    const real sides = length_of(middle_x, middle_y) * length_of(side_x, side_y);
    const real last_sine = dot2(middle_x, side_y, -middle_y, side_x) * inverse_of_positive(sides);
    const real by_last = ordinary_reciprocal(to_last), first_sine = last_sine * by_last * to_first;
    const real first_arc = arc_of_chord(to_first, first_sine);
    const real cosine = root_of(multiply_add(-last_sine, last_sine, 1.0f));

    state->slope = (last[2] - first[2]) * inverse_of(arc_of_chord(to_last, last_sine) - first_arc);
    state->z = multiply_add(-state->slope, first_arc, first[2]);
    state->cos_phi = dot2(last_x, cosine, last_y, last_sine) * by_last;
    state->sin_phi = dot2(last_y, cosine, -last_x, last_sine) * by_last;
    state->charge =
        2.0f * last_sine * by_last * inverse_of(axial_bend(job, middle[0], middle[1], middle[2]));
    state->bend = axial_bend(job, state->x, state->y, state->z);
    on &= (lanes_abs(state->slope) < 100.0f) & (lanes_abs(first_sine) < 0.99f) &
          (lanes_abs(last_sine) < 0.99f) & (sides > 1e-9f) & (to_last > 1e-9f);
    UNROLLED_FOR (int i = 0; i < TRIANGLE; i++) state->covariance[i] = 0.0f;
    if (cuts->is_displaced) on = move_to_perigee(job, state, on);

    /* But for the beam's width, these are so wide that the seed's hits decide. */
    const real secant2 = secant2_of(state);
    UNROLLED_FOR (int i = 0; i < TRIANGLE; i++) state->covariance[i] = 0.0f;
    COV(state, SHIFT, SHIFT) = cuts->is_displaced ? 1.0f : cuts->beam_variance;
    COV(state, PHI, PHI) = 0.001f;
    COV(state, CHARGE, CHARGE) = multiply_add(0.04f * state->charge, state->charge, 0.25f);
    COV(state, Z, Z) = 4.0f * secant2;
    COV(state, SLOPE, SLOPE) = 0.0004f * secant2 * secant2;
    return on;
}

/* The next barrel and the next disc, as places in the table of layers. Both end at a stop. */
typedef struct layer_queues {
    whole barrel, disc, disc_step;
} layer_queues;

/* Gives the first row of each lane's layer. */
INLINE void load_outline(const job *job, whole index, real *outline)
{
    lanes_gather8((global const float8 *)job->layers, 2 * index, outline);
}

/* Finds the first of `count` layers whose place is not below `place`. */
INLINE whole first_layer_from(const job *job, uint first, uint count, real place)
{
    whole layer = first;
    ROLLED_FOR (; count; count /= 2)
        layer += lanes_gather(job->layers + LAYER_PLACE, (layer + count / 2) * LAYER_FLOATS) < place
                     ? (whole)(count - count / 2)
                     : (whole)0;
    return layer;
}

INLINE layer_queues queues_at_start(const job *job, const track_state *state)
{
    const detector_sizes *sizes = &job->layout->detector;
    const mask goes_back = state->slope < 0.0f;
    const whole disc =
        first_layer_from(job, sizes->barrels + 1, sizes->layers - sizes->barrels - 2, state->z);
    const layer_queues queues = {
        first_layer_from(job, 0, sizes->barrels, length_of(state->x, state->y)),
        disc - ones(goes_back), goes_back ? (whole)NONE : (whole)1};
    return queues;
}

/* Whether an arc ends within a layer's bounds, widened for the layer's depth and for the error of
   so long a prediction. */
INLINE mask ends_on_layer(const track_state *state, const real *layer, mask is_barrel, real arc)
{
    real v = multiply_add(state->slope, arc, state->z), v_by_depth = lanes_abs(state->slope);
    if (is_wanted_by(!is_barrel)) {
        const turn turn = turn_of(state, arc);
        const plane_vector end = end_of_arc(state, arc, &turn);
        v = is_barrel ? v : length_of(end.x, end.y);
        v_by_depth = is_barrel ? v_by_depth : inverse_of_positive(v_by_depth);
    }
    const real margin = dot2(layer[LAYER_HALF_DEPTH], v_by_depth, 0.01f, lanes_abs(arc));
    return (v > layer[LAYER_LEAST] - margin) & (v < layer[LAYER_MOST] + margin);
}

typedef struct next_layer {
    whole index;
    real arc;
    mask exists;
} next_layer;

/* Takes layers from the queues, the nearer head first, until the track meets one or its seed has a
   hit there. */
INLINE next_layer find_next_layer(const job *job, const track_state *state, const seed_hits *seed,
                                  mask has_seed_left, layer_queues *queues, mask on)
{
    next_layer next = {0, 0.0f, NO_LANES};
    real barrel[8] = {0}, disc[8] = {0}, barrel_arc = OUT_OF_REACH, disc_arc = OUT_OF_REACH;
    mask has_new_barrel = on, has_new_disc = on;
    ROLLED_FOR (; any_lane(on);) {
        if (is_wanted_by(has_new_barrel)) {
            load_outline(job, queues->barrel, barrel);
            barrel_arc = arc_to_barrel(state, barrel[LAYER_PLACE]);
        }
        if (is_wanted_by(has_new_disc)) {
            load_outline(job, queues->disc, disc);
            disc_arc = arc_to_disc(state, disc[LAYER_PLACE]);
        }
        const mask is_barrel = barrel_arc <= disc_arc;
        const real arc = is_barrel ? barrel_arc : disc_arc;
        on &= arc < OUT_OF_REACH;
        if (!any_lane(on)) break;
        const whole index = is_barrel ? queues->barrel : queues->disc;
        real nearer[8];
        UNROLLED_FOR (int i = 0; i < 8; i++) nearer[i] = is_barrel ? barrel[i] : disc[i];
        mask stops = on & ends_on_layer(state, nearer, is_barrel, on ? arc : (real)0.0f);
        stops |= seed_places_on(seed, index, on & !stops & has_seed_left) != 0;
        next.index = stops ? index : next.index;
        next.arc = stops ? arc : next.arc;
        next.exists |= stops;
        queues->barrel += ones(on & is_barrel);
        queues->disc += on & !is_barrel ? queues->disc_step : (whole)0;
        on &= !stops;
        has_new_barrel = on & is_barrel, has_new_disc = on & !is_barrel;
    }
    return next;
}

/* A candidate keeps the state of its best step, and then that state's variances. */
enum { KEPT_STATE = 8, KEPT_VALUES = KEPT_STATE + PARAMETERS };

INLINE void keep_step(global candidate *tracks, const track_state *state, real score,
                      uint step_count, whole hit_count, mask on)
{
    real values[KEPT_VALUES] = {state->x,       state->y,     state->z,      state->cos_phi,
                                state->sin_phi, state->slope, state->charge, state->bend};
    UNROLLED_FOR (int i = 0; i < PARAMETERS; i++) values[KEPT_STATE + i] = COV(state, i, i);
    FOR_EACH_LANE (lane, on) {
        global candidate *track = tracks + lane;
        track->score = REAL_LANE(score, lane);
        track->step_count = step_count;
        track->hit_count = WHOLE_LANE(hit_count, lane);
        UNROLLED_FOR (int i = 0; i < KEPT_VALUES; i++)
            track->values[i] = REAL_LANE(values[i], lane);
    }
}

INLINE void record_step(const job *job, global candidate *tracks, uint step, whole word,
                        const layer_hits *hits, whole hits_before, mask on)
{
    FOR_EACH_LANE (lane, on) tracks[lane].steps[step] = WHOLE_LANE(word, lane);
    UNROLLED_FOR (uint n = 0; n < MOST_LAYER_HITS; n++) {
        const whole rows = hits->rows[n];
        FOR_EACH_LANE (lane, on & (n < hits->count)) {
            tracks[lane].hits[WHOLE_LANE(hits_before, lane) + n] = WHOLE_LANE(rows, lane);
            fetch_ahead(bid_for(job, WHOLE_LANE(rows, lane), 0));
        }
    }
}

/* Takes the tracks through their steps. Returns their fates. */
INLINE whole take_steps_outwards(const job *job, track_state *state, const seed_hits *seed,
                                 global candidate *tracks, mask alive, effort *spent)
{
    const follow_cuts *cuts = job->cuts;
    const given_rule seed_rule = {cuts->fits_only ? FLT_MAX : cuts->most_chi2, true};
    layer_queues queues = queues_at_start(job, state);
    whole fates = COUNT_UNREACHED, seed_left = seed->count, hit_count = 0, holes_in_a_row = 0;
    hit_sums sums = {0.0f, 0.0f};
    const float least_score = cuts->fits_only ? -FLT_MAX : 0.0f;
    real best_score = least_score;
    layer_hits hits = {0};
    ROLLED_FOR (uint step = 0; step < MOST_STEPS && any_lane(alive); step++) {
        const mask is_of_seed = seed_left > 0;
        const next_layer next = find_next_layer(job, state, seed, is_of_seed, &queues, alive);
        alive &= next.exists;
        if (!any_lane(alive)) break;
        spent->steps += ones(alive);
        move_by(job, state, next.arc, alive);
        crossing here;
        load_layer(job, next.index, &here);
        measure_angles(state, &here);
        measure_material(job, state, state->charge, &here);
        window window = window_at(job, state, &here, alive);
        whole choice_rows[CHOICE_ROOM];
        choices listed = {0, choice_rows};
        list_choices(job, state, &here, &window, alive & !is_of_seed, &listed, spent);
        seed_left -= seed_hits_on(seed, next.index, alive & is_of_seed, &hits);
        const mask failed = use_hits(job, state, &here, &window, &listed, &hits,
                                     MOST_OUTWARD_HITS - min(hit_count, (uint)MOST_OUTWARD_HITS),
                                     seed_rule, alive, &sums);
        const mask has_hits = hits.count > 0;
        alive = end_with(COUNT_MISFITS, &fates, alive, failed);
        alive = end_with(COUNT_UNSOUND, &fates, alive, has_hits & !is_sound(state));
        const whole word = next.index | hits.count << STEP_LAYER_BITS |
                           ones(window.is_within) * STEP_IS_WITHIN |
                           ones(window.is_due) * STEP_IS_DUE | ones(is_of_seed) * STEP_OF_SEED;
        record_step(job, tracks, step, word, &hits, hit_count, alive);
        hit_count += hits.count;

        const mask is_complete = seed_left == 0, is_hole = !has_hits & window.is_due & !is_of_seed;
        fates = alive & is_complete ? (whole)COUNT_WEAK : fates;
        const mask is_best = alive & has_hits & is_complete & (sums.gain > best_score);
        keep_step(tracks, state, sums.gain, step + 1, hit_count, is_best);
        best_score = is_best ? sums.gain : best_score;
        sums.gain = is_hole ? sums.gain - cuts->hole_cost : sums.gain;
        holes_in_a_row = has_hits ? (whole)0 : holes_in_a_row + ones(is_hole);
        const mask is_full =
            cuts->fits_only ? is_complete : is_complete & (hit_count >= MOST_OUTWARD_HITS);
        alive &= !is_full & (holes_in_a_row < MOST_HOLES_IN_A_ROW);
        cross_material(job, state, &here, 1.0f, alive & (has_hits | window.is_within));
    }
    return best_score > least_score ? (whole)COUNT_TRACKS : fates;
}

/* Follows the seeds in the slots from `first` on, one in each lane of `on`. */
COMPILED_ONCE void sweep_outwards(const job *restrict job, uint first, mask on)
{
    global candidate *tracks = job->candidates + first;
    whole seed_rows[MOST_TRACK_HITS], seed_layers[MOST_TRACK_HITS];
    seed_hits seed = {.rows = seed_rows, .layers = seed_layers};
#if LANES > 1
    FOR_EACH_LANE (lane, on) fetch_seed_ahead(job, job->seed_order[first + lane]);
#endif
    FOR_EACH_LANE (lane, on)
        load_seed(job, tracks[lane].seed = job->seed_order[first + lane], lane, &seed);

    effort spent = {0};
    whole fates = COUNT_UNUSABLE;
    const mask is_usable = seed.count > 0;
    if (any_lane(is_usable)) {
        track_state state;
        const mask has_helix = start_track(job, &seed, is_usable, &state);
        const whole ends = take_steps_outwards(job, &state, &seed, tracks, has_helix, &spent);
        fates = has_helix ? ends : is_usable ? (whole)COUNT_NO_HELIX : fates;
    }

    FOR_EACH_LANE (lane, on) {
        global candidate *track = tracks + lane;
        track->fate = WHOLE_LANE(fates, lane);
        track->steps_taken = WHOLE_LANE(spent.steps, lane);
        track->crowded_windows = WHOLE_LANE(spent.crowded_windows, lane);
        if (WHOLE_LANE(fates, lane) == COUNT_TRACKS) bid_for_hits(job, track, 0);
    }
}

HEAVY_KERNEL follow_outwards(JOB_PARAMETERS)
{
    const job job = THIS_JOB;
    const turns turns = seed_turns(&job, job.seeds);
    mask on;
    ROLLED_FOR (uint first = turns.first; any_lane(on = lanes_in_turn(&job, turns, first));
                first += turns.stride)
        sweep_outwards(&job, first, on);
}
