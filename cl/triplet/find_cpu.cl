/* The search in the CPU shape: a work-item takes middles in turn, with a lane for each partner or
   top. It follows the plan of find_gpu.cl, with its lists in a slot of global memory that stays in
   the cache. */

#define MIDDLES_AT_A_TIME 16

/* Partners that passed the cuts in r and z, then the bottom doublets that they make. */
typedef struct batch {
    global float *x, *y, *z, *r, *row;
    global float *c, *u, *v, *inverse_chord, *error, *doublet_row, *first_bucket, *last_bucket;
} batch;

INLINE batch batch_in(global float *words)
{
    const uint n = BOTTOM_BATCH + 2 * PADDING;
    const batch arrays = {words,         words + n,     words + 2 * n,  words + 3 * n,
                          words + 4 * n, words + 5 * n, words + 6 * n,  words + 7 * n,
                          words + 8 * n, words + 9 * n, words + 10 * n, words + 11 * n,
                          words + 12 * n};
    return arrays;
}

/* The ranges of one side that are not empty, and how far they have been read. */
typedef struct side {
    uint begin[RANGES + 1], end[RANGES + 1];
    uint count, current, partners;
} side;

INLINE void add_ranges(side *own, global const uint *bounds, const uint *first_cell,
                       const uint *end_cell, uint ranges)
{
    uint count = 0, partners = 0;
    for (; ranges; ranges &= ranges - 1) {
        const uint range = lowest_bit(ranges);
        const uint begin = bounds[first_cell[range]], end = bounds[end_cell[range]];
        own->begin[count] = begin;
        own->end[count] = end;
        count += end > begin;
        partners += end - begin;
    }
    own->count = count;
    own->current = 0;
    own->partners = partners;
}

INLINE void find_ranges(const search *s, float2 slopes, side *bottoms, side *tops)
{
    uint first_cell[RANGES], end_cell[RANGES], possible = 0;
    for (uint base = 0; base < RANGES; base += LANES) {
        whole first, end;
        partner_cells(s->job->cuts, &s->frame.point, slopes, base + LANE_NUMBERS, &first, &end);
        lanes_store(first, first_cell + base);
        lanes_store(end, end_cell + base);
        possible |= lanes_bits(first != end) << base;
    }
    const uint below = (2u << slice_of(s->job->cuts, s->frame.point.r)) - 1;
    add_ranges(bottoms, s->job->cell_bounds, first_cell, end_cell, possible & below);
    add_ranges(tops, s->job->cell_bounds, first_cell, end_cell, possible & ~below);
}

/* Fills the batch with the side's next partners that pass the cuts in r and z. */
INLINE uint next_partners(const search *s, side *own, bool top, const batch *to)
{
    const point_index index = s->job->index;
    uint count = 0, current = own->current;
    for (; current < own->count && count < BOTTOM_BATCH;) {
        const uint place = own->begin[current], left = own->end[current] - place;
        const real z = lanes_load(index.z + place), r = lanes_load(index.r + place);
        const uint bits = lanes_bits(passes_rz_cuts(s->job->cuts, &s->frame.point, top, z, r)) &
                          first_lanes(left);
        lanes_pack(lanes_load(index.x + place), bits, to->x + count);
        lanes_pack(lanes_load(index.y + place), bits, to->y + count);
        lanes_pack(z, bits, to->z + count);
        lanes_pack(r, bits, to->r + count);
        lanes_pack(bits_as_real(lanes_load(index.row + place)), bits, to->row + count);
        count += popcount(bits);
        own->begin[current] = place + LANES;
        current += left <= LANES;
    }
    own->current = current;
    return count;
}

typedef struct doublet_lanes {
    doublet of;
    real error, rows;
    uint bits;
} doublet_lanes;

INLINE doublet_lanes doublets_at(const search *s, const batch *from, uint i, uint count, bool top)
{
    const triplet_cuts *cuts = s->job->cuts;
    const middle_point *middle = &s->frame.point;
    /* Stale lanes get harmless values, since a denormal one would slow the whole vector. */
    const mask live = LANE_NUMBERS < count - i;
    doublet_lanes d;
    d.of = doublet_of(&s->frame, top, live ? lanes_load(from->x + i) : (real)0.0f,
                      live ? lanes_load(from->y + i) : (real)0.0f,
                      live ? lanes_load(from->z + i) : (real)0.0f);
    d.rows = lanes_load(from->row + i);
    d.bits = first_lanes(count - i);
    if (cuts->interaction_point_cut)
        d.bits &= lanes_bits(points_at_beam(cuts, &s->frame, top, &d.of, lanes_load(from->r + i)));
    d.error =
        middle->has_variances
            ? doublet_error(s->job, middle, &d.of, live ? real_as_bits(d.rows) : (whole)middle->row)
            : (real)0.0f;
    return d;
}

INLINE uint find_tops(const search *s, side *own, const batch *partners)
{
    const top_list *to = &s->found;
    uint found = 0;
    while (own->current < own->count) {
        const uint count = next_partners(s, own, true, partners);
        for (uint i = 0; i < count; i += LANES) {
            const doublet_lanes d = doublets_at(s, partners, i, count, true);
            lanes_pack(d.of.c, d.bits, to->c + found);
            lanes_pack(d.of.u, d.bits, to->u + found);
            lanes_pack(d.of.v, d.bits, to->v + found);
            lanes_pack(d.rows, d.bits, (global float *)to->row + found);
            lanes_pack(bits_as_real(sort_bucket(&s->sort, d.of.c)), d.bits,
                       (global float *)s->found_buckets + found);
            if (s->frame.point.has_variances) {
                lanes_pack(d.error, d.bits, to->error + found);
                lanes_pack(d.of.inverse_chord, d.bits, to->inverse_chord + found);
            }
            found += popcount(d.bits);
        }
    }
    for (uint i = 0; i < found; i++)
        sort_count(&s->sort, as_uint(((global float *)s->found_buckets)[i]));
    return found;
}

INLINE uint next_bottoms(const search *s, side *own, const batch *to)
{
    const uint count = next_partners(s, own, false, to);
    const float largest_error = as_float(s->tally->largest_error);
    uint found = 0;
    for (uint i = 0; i < count; i += LANES) {
        const doublet_lanes d = doublets_at(s, to, i, count, false);
        const real reach = reach_of(s->job->cuts, d.of.c, d.error, largest_error);
        lanes_pack(d.of.c, d.bits, to->c + found);
        lanes_pack(d.of.u, d.bits, to->u + found);
        lanes_pack(d.of.v, d.bits, to->v + found);
        lanes_pack(d.rows, d.bits, to->doublet_row + found);
        lanes_pack(bits_as_real(sort_bucket(&s->sort, d.of.c - reach)), d.bits,
                   to->first_bucket + found);
        lanes_pack(bits_as_real(sort_bucket(&s->sort, d.of.c + reach)), d.bits,
                   to->last_bucket + found);
        if (s->frame.point.has_variances) {
            lanes_pack(d.error, d.bits, to->error + found);
            lanes_pack(d.of.inverse_chord, d.bits, to->inverse_chord + found);
        }
        found += popcount(d.bits);
    }
    return found;
}

INLINE void add_good_pairs(const search *s, const bottom_doublet *bottom, ring *own, uint first_top,
                           const pair_fit *fit, uint good)
{
    float curvatures[LANES], impacts[LANES];
    lanes_store(fit->b / lanes_sqrt(fit->s), curvatures);
    lanes_store(fit->impact, impacts);
    for (; good; good &= good - 1) {
        const uint lane = lowest_bit(good);
        add_candidate(s, bottom, own, first_top + lane, curvatures[lane], impacts[lane]);
    }
}

#if STRIPS

INLINE uint meet_tops(const search *s, const bottom_doublet *bottom, uint first, uint end,
                      bool variances, ring *own)
{
    const top_list *tops = &s->tops;
    const strip_bottom common = strip_bottom_of(s->job, &s->frame, bottom);
    for (uint j = first; j < end; j += LANES) {
        const pair_fit fit = fit_strip_pair(
            s->job, &s->frame, bottom, &common, LANE_NUMBERS < end - j, lanes_load(tops->row + j),
            lanes_load(tops->u + j), lanes_load(tops->v + j),
            variances ? lanes_load(tops->error + j) : (real)0.0f,
            variances ? lanes_load(tops->inverse_chord + j) : (real)0.0f);
        const uint good = lanes_bits(fit.good);
        if (good) add_good_pairs(s, bottom, own, j, &fit, good);
    }
    return 0;
}

#else

/* Returns where the bottom moves the start of the window. The tops before `first` are far. */
INLINE uint meet_tops(const search *s, const bottom_doublet *bottom, uint first, uint end,
                      bool variances, ring *own)
{
    const top_list *tops = &s->tops;
    uint window_start = first, j = first, closing_above;
    do {
        const real c = lanes_load(tops->c + j), kink = bottom->c - c;
        const real error =
            variances ? pair_error(&s->frame.point, bottom, bottom->c * c,
                                   lanes_load(tops->error + j), lanes_load(tops->inverse_chord + j))
                      : (real)0.0f;
        const pair_fit fit =
            fit_pair(s->job->cuts, bottom, (real)s->frame.point.r, (real)bottom->u, (real)bottom->v,
                     lanes_load(tops->u + j), lanes_load(tops->v + j), kink * kink, error);
        const uint live = first_lanes(end - j), below = lanes_bits(c <= bottom->c);
        const uint far = lanes_bits(is_far(bottom, kink * kink, error)) & live;
        const uint kinked = lanes_bits(fit.kinked) & live;
        /* A far top is left behind, and a kinked one stays in the window. */
        const uint starts = (far & below) << 1 | (kinked & below);
        window_start = starts ? j + highest_bit(starts | 1) : window_start;
        closing_above = (far | kinked) & ~below;
        const uint open = live & ~closing_above & (closing_above - 1);
        const uint good = lanes_bits(fit.good) & open & ~far;
        if (good) add_good_pairs(s, bottom, own, j, &fit, good);
        j += LANES;
    } while ((j < end) & !closing_above);
    return window_start;
}

#endif

INLINE void search_batch(const search *s, const batch *bottoms, uint count, uint top_count,
                         bool variances)
{
    for (uint i = 0; i < count; i++) {
        const bottom_doublet bottom =
            bottom_of(s->job->cuts, as_uint(bottoms->doublet_row[i]), bottoms->c[i], bottoms->u[i],
                      bottoms->v[i], variances ? bottoms->inverse_chord[i] : 0.0f,
                      variances ? bottoms->error[i] : 0.0f);
        const uint first = STRIPS ? 0 : s->sort.bounds[as_uint(bottoms->first_bucket[i])];
        const uint end = STRIPS ? top_count : s->sort.bounds[as_uint(bottoms->last_bucket[i]) + 1];
        if (!pay(s, (end - first) / 4)) return;
        ring own = {0, 0, 0};
        const uint start = meet_tops(s, &bottom, first, end, variances, &own);
        if (!pay(s, (ulong)own.count * (end - first))) return;

        const ulong closer = min((ulong)s->closer_c[start] << 32 | s->closer_row[start],
                                 (ulong)ordered_bits(bottom.c) << 32 | bottom.row);
        s->closer_c[start] = (uint)(closer >> 32);
        s->closer_row[start] = (uint)closer;
    }
}

INLINE void search_middle(search *s, uint place, const batch *arrays, local group_space *space,
                          search_totals *totals)
{
    const triplet_job *job = s->job;
    s->frame = frame_of(job->middles[place]);
    const float2 slopes = slope_limits(job->cuts, &s->frame.point);
    side bottoms, tops;
    find_ranges(s, slopes, &bottoms, &tops);
    /* The plan has asked for a larger capacity. */
    if (tops.partners > job->layout->global_tops) return;
    clear_tally(s->tally);
    span_buckets(s, slopes, tops.partners);
    const uint top_count = find_tops(s, &tops, arrays);
    totals->tops += top_count;
    if (!has_enough_tops(s, top_count) || !sort_tops(s, top_count, space)) return;

    while (bottoms.current < bottoms.count && !s->tally->spent) {
        const uint count = next_bottoms(s, &bottoms, arrays);
        if (s->frame.point.has_variances) search_batch(s, arrays, count, top_count, true);
        else search_batch(s, arrays, count, top_count, false);
        totals->bottoms += count;
    }
    const uint candidates = s->tally->candidates;
    if (candidates && !s->tally->spent &&
        hepcl_need(job->report, NEED_CANDIDATES, candidates, s->candidate_capacity))
        totals->candidates += select_picks(s, top_count, candidates);
}

KERNEL triplet_find(JOB_PARAMETERS, global uint *scratch)
{
    local group_space space;
    local middle_tally tally;
    OPEN_JOB;
    const size_t top_capacity = layout_value.global_tops;
    const size_t list_words = LIST_WORDS(top_capacity, (size_t)layout_value.global_candidates);
    const size_t error_words = ERROR_WORDS(top_capacity);
    global uint *words =
        scratch + get_group_id(0) * (list_words + error_words + BOTTOM_BATCH_WORDS);
    search s = search_in(job, words, words + list_words, layout_value.global_tops,
                         layout_value.global_candidates, &tally);
    s.charged = false;
    const batch arrays = batch_in((global float *)words + list_words + error_words);
    search_totals totals = {0, 0, 0};
    tally.spent = 0;

    const uint count = listed_middles(job, TIER_GLOBAL);
    while (!tally.spent) {
        const uint first = atomic_add(&job->state->taken, MIDDLES_AT_A_TIME);
        if (first >= count) break;
        for (uint i = first; i < min(count, first + MIDDLES_AT_A_TIME); i++)
            search_middle(&s, tier_list(job, TIER_GLOBAL)[i], &arrays, &space, &totals);
    }
    report_totals(job, totals, &space);
}
