/* From a middle's good pairs to its picks: the window, the weights and the order. */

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

INLINE bool has_enough_tops(const search *s, uint tops)
{
    if (!s->job->cuts->confirmation) return tops;
    const confirmation_region region = region_of(s->job->cuts, s->frame.point.z);
    return tops && tops >= tops_required(&region, s->frame.point.r);
}

/* Whether an earlier bottom has moved the start of the window past the top. It can only have moved
   it over tops whose c is not above this bottom's. */
INLINE bool window_has_passed(const search *s, uint top_count, uint top, float c, uint row)
{
    const uint key = ordered_bits(c);
    for (uint j = top; j < top_count && s->tops.c[j] <= c; j++) {
        const uint closer = s->closer_c[j + 1];
        if (closer < key || (closer == key && s->closer_row[j + 1] < row)) return true;
    }
    return false;
}

INLINE void place_candidate(const search *s, uint top_count, SCRATCH candidate *own)
{
    if (!STRIPS && window_has_passed(s, top_count, own->top, own->bottom_c, own->bottom)) {
        own->top |= HIDDEN;
        return;
    }
    /* Alone on its ring, it has nothing to be told apart from. */
    if (&s->candidates[own->next] == own) return;
    const float4 top = s->job->points[s->tops.row[own->top]];
    const float dr = top.w - s->frame.point.r, dz = top.z - s->frame.point.z;
    own->position = s->job->cuts->separate_in_rz ? sqrt(dr * dr + dz * dz) : top.w;
}

/* The candidates of the same bottom that look like further hits of the same track. Each trip takes
   the next one, in order of curvature, that lies apart from all those taken. */
INLINE uint count_supports(const search *s, uint index)
{
    const triplet_cuts *cuts = s->job->cuts;
    SCRATCH const candidate *own = &s->candidates[index];
    if (own->next == index) return 0;
    const float position = own->position, most = own->curvature + cuts->curvature_window;
    float taken[SUPPORT_CAPACITY];
    float least = own->curvature - cuts->curvature_window;
    uint least_top = 0, count = 0;
    while (count < cuts->support_limit) {
        float best = most, best_position = 0.0f;
        uint best_top = HIDDEN, eligible = 0;
        for (uint i = own->next; i != index; i = s->candidates[i].next) {
            SCRATCH const candidate *other = &s->candidates[i];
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

INLINE uint count_visible(const search *s, uint index)
{
    uint count = 1;
    for (uint i = s->candidates[index].next; i != index; i = s->candidates[i].next)
        count += !(s->candidates[i].top & HIDDEN);
    return count;
}

/* The steps of seed confirmation that do not depend on other middles. */
INLINE float confirmation_weight(const search *s, uint index, uint supports, float weight)
{
    const triplet_cuts *cuts = s->job->cuts;
    const middle_point *middle = &s->frame.point;
    SCRATCH candidate *own = &s->candidates[index];
    const float4 bottom = s->job->points[own->bottom];
    const uint quota = bottom.w > region_of(cuts, middle->z).r_large ? 1 : 2;
    const uint visible = count_visible(s, index);
    const confirmation_region region = region_of(cuts, bottom.z);
    const uint required = tops_required(&region, bottom.w);
    if (visible < quota || supports + 1 < required) return -INFINITY;

    const float z_origin = fabs(middle->z - middle->r * own->bottom_c);
    const bool confirmed = supports >= required;
    if (!confirmed && own->score > region.most_impact &&
        (bottom.w < region.least_bottom_r || z_origin > region.most_z_origin))
        return -INFINITY;
    own->bottom |= ((confirmed ? PICK_CONFIRMED : 0) | (visible > quota ? PICK_OVER_QUOTA : 0))
                   << FLAG_SHIFT;
    return weight + (cuts->support_weight - z_origin * cuts->z_origin_weight);
}

INLINE float weight_of(const search *s, uint index)
{
    const triplet_cuts *cuts = s->job->cuts;
    const uint supports = count_supports(s, index);
    float weight = -s->candidates[index].score * cuts->impact_weight;
    for (uint i = 0; i < supports; i++) weight += cuts->support_weight;
    if ((float)supports > cuts->increment_above) weight += cuts->increment;
    return cuts->confirmation ? confirmation_weight(s, index, supports, weight) : weight;
}

/* Among equal weights: by bottom, then by curvature. */
INLINE bool wins_tie(SCRATCH const candidate *a, SCRATCH const candidate *b)
{
    if ((a->bottom ^ b->bottom) & ROW_BITS)
        return sorts_before(a->bottom_c, a->bottom & ROW_BITS, b->bottom_c, b->bottom & ROW_BITS);
    return sorts_before(a->curvature, a->top, b->curvature, b->top);
}

/* How many candidates are better, up to `enough`. */
INLINE uint count_better(const search *s, uint count, uint index, uint enough)
{
    SCRATCH const candidate *all = s->candidates;
    const float weight = all[index].score;
    uint better = 0, equal = 0;
    for (uint base = 0; base < count && better < enough; base += 8)
        for (uint i = base; i < base + 8; i++) {
            const float other = i < count ? all[i].score : -INFINITY;
            better += other > weight;
            equal += other == weight;
        }
    if (equal > 1)
        for (uint i = 0; i < count && better < enough; i++)
            better += all[i].score == weight && wins_tie(&all[i], &all[index]);
    return better;
}

/* Adds up the points of the middle's order cell that come before it. */
INLINE void count_rivals(const search *s, bool needed)
{
    const triplet_job *job = s->job;
    const middle_point *middle = &s->frame.point;
    const uint begin = job->cell_bounds[middle->order_cell];
    const uint count = needed ? job->cell_bounds[middle->order_cell + 1] - begin : 0;
    uint before = 0;
    FOR_EACH_IN_GROUP (i, count)
        before += sorts_before(job->index.r[begin + i], job->index.row[begin + i], middle->r,
                               middle->row);
    if (ITEM == 0) before += begin;
    if (before) group_add(&s->tally->rivals_before, before);
}

/* Returns the place of the first, or NONE. */
INLINE uint reserve_picks(const search *s, uint count)
{
    const triplet_job *job = s->job;
    const uint first = atomic_add(&job->state->picks, count), rank = s->tally->rivals_before;
    if (!hepcl_need(job->report, NEED_PICKS, add_sat(first, count), job->layout->pick_capacity))
        return NONE;
    job->seed_counts[rank] = count;
    if (job->cuts->confirmation) job->picks_of[rank] = (uint2)(first, count);
    return first;
}

/* Stores the middle's picks. Returns this item's share of the candidates that the window left. */
INLINE uint select_picks(const search *s, uint top_count, uint count)
{
    const triplet_job *job = s->job;
    const triplet_cuts *cuts = job->cuts;
    count_rivals(s, count);
    FOR_EACH_IN_GROUP (i, count) place_candidate(s, top_count, &s->candidates[i]);
    group_barrier();

    uint visible = 0;
    FOR_EACH_IN_GROUP (i, count) {
        const bool hidden = s->candidates[i].top & HIDDEN;
        const float weight = hidden ? -INFINITY : weight_of(s, i);
        s->candidates[i].score = weight;
        visible += !hidden;
        if (weight > -INFINITY) group_increment(&s->tally->alive);
    }
    group_barrier();

    const uint alive = s->tally->alive;
    const uint kept =
        cuts->confirmation ? alive : min(alive, min(cuts->most_seeds, cuts->most_ordinary));
    if (ITEM == 0)
        s->tally->first_pick =
            kept && pay(s, (ulong)count * kept / 4) ? reserve_picks(s, kept) : NONE;
    group_barrier();

    const uint first = s->tally->first_pick;
    FOR_EACH_IN_GROUP (i, first == NONE ? 0 : count) {
        SCRATCH const candidate *own = &s->candidates[i];
        const uint place = own->score > -INFINITY ? count_better(s, count, i, kept) : NONE;
        if (place < kept) {
            const pick chosen = {own->bottom & ROW_BITS,
                                 s->frame.point.row,
                                 s->tops.row[own->top],
                                 s->tally->rivals_before,
                                 own->score,
                                 own->bottom_c,
                                 own->bottom >> FLAG_SHIFT,
                                 s->frame.point.first_row};
            job->picks[first + place] = chosen;
            job->seed_places[first + place] = cuts->confirmation ? NONE : place;
        }
    }
    return visible;
}

typedef struct search_totals {
    ulong tops, bottoms, candidates;
} search_totals;

INLINE void report_totals(const triplet_job *job, search_totals totals, local group_space *space)
{
    hepcl_count_group(job->report, COUNT_TOPS, totals.tops, space);
    hepcl_count_group(job->report, COUNT_BOTTOMS, totals.bottoms, space);
    hepcl_count_group(job->report, COUNT_CANDIDATES, totals.candidates, space);
}

/* None if the plan alone was past the budget of work. */
INLINE uint listed_middles(const triplet_job *job, uint tier)
{
    return job->state->planned_too_much ? 0 : job->state->listed[tier];
}
