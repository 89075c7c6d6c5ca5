/* Turns a middle's good pairs into its picks: hides those that Acts' window would miss, weighs the
 * others, and stores the best in order. */

#define FLAG_SHIFT 30
#define ROW_BITS ((1u << FLAG_SHIFT) - 1)

INLINE confirmation_region region_of(const triplet_cuts *cuts, float z)
{
    const bool central = z >= cuts->central_z_min && z <= cuts->central_z_max;
#define EITHER(field) (central ? cuts->central.field : cuts->forward.field)
    const confirmation_region region = {EITHER(r_large),       EITHER(tops_small_r),
                                        EITHER(tops_large_r),  EITHER(least_bottom_r),
                                        EITHER(most_z_origin), EITHER(most_impact)};
#undef EITHER
    return region;
}

INLINE uint tops_required(const confirmation_region *region, float r)
{
    return r > region->r_large ? region->tops_large_r : region->tops_small_r;
}

INLINE bool has_enough_tops(const triplet_cuts *cuts, local const middle_state *middle, uint tops)
{
    if (!cuts->confirmation) return tops;
    const confirmation_region region = region_of(cuts, middle->frame.point.z);
    return tops && tops >= tops_required(&region, middle->frame.point.r);
}

INLINE local middle_state *middle_of(const group_search *search, SCRATCH const candidate *pair)
{
    return &search->pack->middles[pair->top >> MIDDLE_SHIFT & (PACK - 1)];
}

/* Whether an earlier bottom has moved the start of the window past the top. It can only have moved
   it over tops whose c is not above this bottom's. */
INLINE bool window_has_passed(const group_search *search, uint top, uint end, float c, uint row)
{
    const ulong bottom_order = closer_of(c, row);
#if LANES == 1
    for (uint j = top; j < end && top_c(search, j) <= c; j++)
        if (search->closers[j + 1] < bottom_order) return true;
    return false;
#else
    for (uint j = top;; j += LANES) {
        const uint below = lanes_bits(lanes_load(search->tops.c + j) <= c) & first_lanes(end - j);
        const uint passed =
            below &
            lanes_bits(LANES_WIDE(convert_int)(lanes_load(search->closers + j + 1) < bottom_order));
        if (passed | (below != first_lanes(LANES))) return passed;
    }
#endif
}

INLINE void place_candidate(const group_search *search, uint index)
{
    SCRATCH candidate *pair = &search->candidates[index];
    local middle_state *middle = middle_of(search, pair);
    const uint j = pair->top & TOP_BITS;
    if (LANES == 1 && pair->top & HIDDEN) return;
    if (!STRIPS &&
        window_has_passed(search, j, tops_of(search, middle).y, pair->bottom_c, pair->bottom)) {
        pair->top |= HIDDEN;
        return;
    }
    group_increment(&middle->visible);

    /* A candidate that is alone on its ring is never compared by curvature or position. */
    if (pair->next == index) return;
    const float4 top = search->job->points[top_row(search, j)];
    const float dr = top.w - middle->frame.point.r, dz = top.z - middle->frame.point.z;
    pair->curvature /= sqrt(pair->position);
    pair->position = search->job->cuts->separate_in_rz ? sqrt(dr * dr + dz * dz) : top.w;
}

/* Counts the candidates of the same bottom that look like further hits of the same track. Each trip
   of the loop takes the next one, in order of curvature, that lies apart from all those taken. */
INLINE uint count_supports(const group_search *search, uint index)
{
    const triplet_cuts *cuts = search->job->cuts;
    SCRATCH const candidate *pair = &search->candidates[index];
    if (pair->next == index) return 0;
    const float position = pair->position, most = pair->curvature + cuts->curvature_window;
    float taken[SUPPORT_CAPACITY];
    float least = pair->curvature - cuts->curvature_window;
    uint least_top = 0, count = 0;
    while (count < cuts->support_limit) {
        float best = most, best_position = 0.0f;
        uint best_top = HIDDEN, eligible = 0;
        for (uint i = pair->next; i != index; i = search->candidates[i].next) {
            SCRATCH const candidate *other = &search->candidates[i];
            const uint top = other->top;
            const float curvature = other->curvature;
            if (top & HIDDEN || curvature > most || sorts_before(curvature, top, least, least_top))
                continue;
            bool apart = fabs(other->position - position) >= cuts->support_separation;
            for (uint k = 0; k < (SUPPORT_CAPACITY <= 4 ? SUPPORT_CAPACITY - 1 : count); k++)
                if (k < count)
                    apart &= fabs(other->position - taken[k]) >= cuts->support_separation;
            eligible += apart;
            if (apart && sorts_before(curvature, top, best, best_top)) {
                best = curvature;
                best_top = top;
                best_position = other->position;
            }
        }
        if (eligible < 2) return count + eligible;
#if SUPPORT_CAPACITY <= 4
        /* Constant indices keep the array in registers. */
        for (uint k = 0; k < SUPPORT_CAPACITY - 1; k++)
            if (k == count) taken[k] = best_position;
#else
        taken[count] = best_position;
#endif
        count++;
        least = best;
        least_top = best_top + 1;
    }
    return count;
}

INLINE uint count_visible(const group_search *search, uint index)
{
    uint count = 1;
    for (uint i = search->candidates[index].next; i != index; i = search->candidates[i].next)
        count += !(search->candidates[i].top & HIDDEN);
    return count;
}

/* The steps of seed confirmation that do not depend on other middles. */
INLINE float confirmation_weight(const group_search *search, uint index, uint supports,
                                 float weight)
{
    const triplet_cuts *cuts = search->job->cuts;
    SCRATCH candidate *pair = &search->candidates[index];
    local const middle_point *middle = &middle_of(search, pair)->frame.point;
    const float4 bottom = search->job->points[pair->bottom];
    const uint quota = bottom.w > region_of(cuts, middle->z).r_large ? 1 : 2;
    const uint visible = count_visible(search, index);
    const confirmation_region region = region_of(cuts, bottom.z);
    const uint required = tops_required(&region, bottom.w);
    if (visible < quota || supports + 1 < required) return -INFINITY;

    const float z_origin = fabs(middle->z - middle->r * pair->bottom_c);
    const bool confirmed = supports >= required;
    if (!confirmed && pair->score > region.most_impact &&
        (bottom.w < region.least_bottom_r || z_origin > region.most_z_origin))
        return -INFINITY;
    pair->bottom |= ((confirmed ? PICK_CONFIRMED : 0) | (visible > quota ? PICK_OVER_QUOTA : 0))
                    << FLAG_SHIFT;
    return weight + (cuts->support_weight - z_origin * cuts->z_origin_weight);
}

INLINE float weight_of(const group_search *search, uint index)
{
    const triplet_cuts *cuts = search->job->cuts;
    const uint supports = count_supports(search, index);
    float weight = -search->candidates[index].score * cuts->impact_weight;

#pragma unroll 1
    for (uint i = 0; i < supports; i++) weight += cuts->support_weight;
    if ((float)supports > cuts->increment_above) weight += cuts->increment;
    return cuts->confirmation ? confirmation_weight(search, index, supports, weight) : weight;
}

/* Equal weights are ordered by bottom, and then by curvature. */
INLINE bool wins_tie(SCRATCH const candidate *a, SCRATCH const candidate *b)
{
    if ((a->bottom ^ b->bottom) & ROW_BITS)
        return sorts_before(a->bottom_c, a->bottom & ROW_BITS, b->bottom_c, b->bottom & ROW_BITS);
    return sorts_before(a->curvature, a->top, b->curvature, b->top);
}

/* A middle's weights are read WEIGHT_STEP at a time, so each list ends in that many of -INFINITY.
 */
#if LANES == 1
#define WEIGHT_STEP 4
#else
#define WEIGHT_STEP LANES
#endif

INLINE SCRATCH float *weights_of(const group_search *search, local const middle_state *middle)
{
    uint first = 0;
    for (local const middle_state *earlier = search->pack->middles; earlier < middle; earlier++)
        first += (earlier->visible / WEIGHT_STEP + 2) * WEIGHT_STEP;
    return search->weights + first;
}

/* Of the next WEIGHT_STEP weights, counts those above this one, and those not below it. */
INLINE uint2 compare_weights(SCRATCH const float *others, float weight)
{
#if LANES == 1
    const float4 four = *(SCRATCH const float4 *)others;
    const uint above =
        (four.x > weight) + (four.y > weight) + (four.z > weight) + (four.w > weight);
    const uint reaching =
        (four.x >= weight) + (four.y >= weight) + (four.z >= weight) + (four.w >= weight);
    return (uint2)(above, reaching);
#else
    const real lanes = lanes_load(others);
    return (uint2)(popcount(lanes_bits(lanes > weight)), popcount(lanes_bits(lanes >= weight)));
#endif
}

/* How many candidates of the same middle are better, up to `enough`. */
INLINE uint count_better(const group_search *search, uint candidates, SCRATCH const candidate *pair,
                         uint enough)
{
    local const middle_state *middle = middle_of(search, pair);
    SCRATCH const float *weights = weights_of(search, middle);
    const float weight = pair->score;
    const uint alive = middle->alive;
    uint2 counts = 0;
#pragma unroll 1
    for (uint i = 0; i < alive && counts.x < enough; i += WEIGHT_STEP)
        counts += compare_weights(weights + i, weight);
    uint better = counts.x;
    if (counts.y > counts.x + 1)
#pragma unroll 1
        for (uint i = 0; i < candidates && better < enough; i++) {
            SCRATCH const candidate *other = &search->candidates[i];
            if (other->score == weight && middle_of(search, other) == middle)
                better += wins_tie(other, pair);
        }
    return better;
}

INLINE uint picks_kept(const triplet_cuts *cuts, uint alive)
{
    return cuts->confirmation ? alive : min(alive, min(cuts->most_seeds, cuts->most_ordinary));
}

INLINE void reserve_picks(const group_search *search, local middle_state *middle)
{
    const triplet_job *job = search->job;
    const uint count = picks_kept(job->cuts, middle->alive), rank = middle->frame.point.rank;
    if (!count || !pay(search, middle, (ulong)middle->visible * count / 4)) return;
    const uint first = atomic_add(&job->state->picks, count);
    if (!hepcl_need(job->report, NEED_PICKS, add_sat(first, count), job->layout->pick_capacity))
        return;
    middle->first_pick = first;
    const pick_run run = {first, count, 0, NONE};
    if (job->cuts->confirmation) job->picks_of[rank] = run;
    else set_seed_count(job, rank, 0, count);
}

INLINE void store_if_picked(const group_search *search, uint candidates,
                            SCRATCH const candidate *pair)
{
    const triplet_job *job = search->job;
    local const middle_state *middle = middle_of(search, pair);
    if (pair->score == -INFINITY || middle->first_pick == NONE) return;
    const uint kept = picks_kept(job->cuts, middle->alive),
               place = count_better(search, candidates, pair, kept);
    if (place >= kept) return;
    local const middle_point *point = &middle->frame.point;
    const pick chosen = {pair->bottom & ROW_BITS,
                         point->row,
                         top_row(search, pair->top & TOP_BITS),
                         point->rank,
                         pair->score,
                         pair->bottom_c,
                         pair->bottom >> FLAG_SHIFT,
                         point->event};
    job->picks[middle->first_pick + place] = chosen;
    if (job->cuts->confirmation) job->seed_places[middle->first_pick + place] = NONE;
}

/* Stores the picks of the pack's middles. */
INLINE void select_picks(const group_search *search, uint candidates)
{
    FOR_EACH_IN_GROUP (i, candidates) place_candidate(search, i);
    group_barrier();
    FOR_EACH_IN_GROUP (i, candidates) {
        SCRATCH candidate *pair = &search->candidates[i];
        pair->score = pair->top & HIDDEN ? -INFINITY : weight_of(search, i);
        local middle_state *middle = middle_of(search, pair);
        if (pair->score > -INFINITY)
            weights_of(search, middle)[group_increment(&middle->alive)] = pair->score;
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, PACK) {
        local middle_state *middle = &search->pack->middles[i];
        SCRATCH float *end = weights_of(search, middle) + middle->alive;
        for (uint k = 0; k < WEIGHT_STEP; k++) end[k] = -INFINITY;
        reserve_picks(search, middle);
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, candidates) store_if_picked(search, candidates, &search->candidates[i]);
}
