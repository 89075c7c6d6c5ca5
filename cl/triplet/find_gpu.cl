/* The search in the GPU shape: a group for each middle, an item for each partner.

   The tops are sorted by c. The bottoms are neither stored nor sorted: each meets the tops within
   its reach, notes where it would move the start of Acts' window, and lists its good pairs.

   The host defines TIER, and for the tiers in local memory TOPS and CANDIDATES. */

#define CHARGED 0x80000000u /* in a list entry */

/* A middle's ranges, joined into one run of partners: bottoms first, then tops. */
typedef struct joined_ranges {
    uint start[RANGES];
    uint shift[RANGES]; /* from a place in the run to a place in the index */
} joined_ranges;

/* Returns the number of partners. */
INLINE uint join_ranges(const search *s, float2 slopes, local joined_ranges *ranges,
                        local group_space *space)
{
    uint begin = 0, end = 0, total;
    if (ITEM < RANGES && !s->tally->spent) {
        uint first_cell, end_cell;
        partner_cells(s->job->cuts, &s->frame.point, slopes, ITEM, &first_cell, &end_cell);
        begin = s->job->cell_bounds[first_cell];
        end = s->job->cell_bounds[end_cell];
    }
    const uint start = group_scan(end - begin, space, &total);
    if (ITEM < RANGES) {
        ranges->start[ITEM] = start;
        ranges->shift[ITEM] = begin - start;
    }
    if (ITEM == 0) clear_tally(s->tally);
    group_barrier();
    return total;
}

INLINE bool find_doublet(const search *s, local const joined_ranges *ranges, uint partner, bool top,
                         doublet *d, uint *row)
{
    local const uint *start = ranges->start;
#pragma unroll
    for (uint step = RANGES / 2; step; step /= 2) start += start[step] <= partner ? step : 0;
    const uint place = partner + start[RANGES];
    const point_index *index = &s->job->index;
    const triplet_cuts *cuts = s->job->cuts;
    const float x = index->x[place], y = index->y[place], z = index->z[place], r = index->r[place];
    *row = index->row[place];
    /* Before the cuts, so that all the loads are in flight together. */
    *d = doublet_of(&s->frame, top, x, y, z);
    return passes_rz_cuts(cuts, &s->frame.point, top, z, r) &&
           (!cuts->interaction_point_cut || points_at_beam(cuts, &s->frame, top, d, r));
}

INLINE void find_top(const search *s, local const joined_ranges *ranges, uint partner)
{
    doublet d;
    uint row;
    if (!find_doublet(s, ranges, partner, true, &d, &row)) return;
    const uint i = atomic_inc(&s->tally->tops), bucket = sort_bucket(&s->sort, d.c);
    sort_count(&s->sort, bucket);
    s->found_buckets[i] = bucket;
    s->found.c[i] = d.c;
    s->found.u[i] = d.u;
    s->found.v[i] = d.v;
    s->found.row[i] = row;
    if (s->frame.point.has_variances) {
        s->found.error[i] = doublet_error(s->job, &s->frame.point, &d, row);
        s->found.inverse_chord[i] = d.inverse_chord;
    }
}

#if STRIPS

INLINE uint meet_tops(const search *s, const bottom_doublet *bottom, uint first, uint end,
                      bool variances, ring *own)
{
    const top_list *tops = &s->tops;
    const strip_bottom common = strip_bottom_of(s->job, &s->frame, bottom);
    for (uint j = first; j < end; j++) {
        const pair_fit fit = fit_strip_pair(
            s->job, &s->frame, bottom, &common, true, tops->row[j], tops->u[j], tops->v[j],
            variances ? tops->error[j] : 0.0f, variances ? tops->inverse_chord[j] : 0.0f);
        if (fit.good) add_candidate(s, bottom, own, j, fit.b / sqrt(fit.s), fit.impact);
    }
    return 0;
}

#else

INLINE float error_with(const search *s, const bottom_doublet *bottom, uint j, bool variances)
{
    return variances ? pair_error(&s->frame.point, bottom, bottom->c * s->tops.c[j],
                                  s->tops.error[j], s->tops.inverse_chord[j])
                     : 0.0f;
}

/* Returns where the bottom moves the start of the window. The tops before `first` are far.
   A cheap pass marks the few pairs that need the divisions, so that items do those together. */
INLINE uint meet_tops(const search *s, const bottom_doublet *bottom, uint first, uint end,
                      bool variances, ring *own)
{
    const triplet_cuts *cuts = s->job->cuts;
    const top_list *tops = &s->tops;
    const float softness = softness_limit(cuts, bottom);
    uint window_start = first;
    for (uint base = first; base < end; base += 32) {
        uint marked = 0, bit = 1;
        const uint stop = min(end, base + 32);
#pragma unroll 1
        for (uint j = base; j < stop; j++, bit += bit) {
            const float kink = bottom->c - tops->c[j];
            const bool far = is_far(bottom, kink * kink, error_with(s, bottom, j, variances));
            const bool soft = surely_too_soft(bottom, softness, tops->u[j], tops->v[j]);
            if (far & (kink >= 0.0f)) window_start = j + 1;
            if (!far & !soft) marked |= bit;
            if (far & (kink < 0.0f)) {
                end = 0;
                break;
            }
        }
        while (marked) {
            const uint j = base + lowest_bit(marked);
            marked &= marked - 1;
            const float kink = bottom->c - tops->c[j];
            const pair_fit fit =
                fit_pair(cuts, bottom, s->frame.point.r, bottom->u, bottom->v, tops->u[j],
                         tops->v[j], kink * kink, error_with(s, bottom, j, variances));
            if (fit.good) add_candidate(s, bottom, own, j, fit.b / sqrt(fit.s), fit.impact);
            if (fit.kinked && kink >= 0.0f) window_start = max(window_start, j);
            if (fit.kinked && kink < 0.0f) marked = end = 0;
        }
    }
    return window_start;
}

#endif

/* Returns as meet_tops does. */
INLINE uint search_bottom(const search *s, uint top_count, const doublet *d, uint row)
{
    const triplet_cuts *cuts = s->job->cuts;
    const bool variances = s->frame.point.has_variances;
    const float error = variances ? doublet_error(s->job, &s->frame.point, d, row) : 0.0f;
    const bottom_doublet bottom = bottom_of(cuts, row, d->c, d->u, d->v, d->inverse_chord, error);
    const float reach = reach_of(cuts, d->c, error, as_float(s->tally->largest_error));
    const uint first = STRIPS ? 0 : s->sort.bounds[sort_bucket(&s->sort, d->c - reach)];
    const uint end = STRIPS ? top_count : s->sort.bounds[sort_bucket(&s->sort, d->c + reach) + 1];
    if (!pay_once(s, (end - first) / 4)) return 0;
    ring own = {0, 0, 0};
    const uint window_start = variances ? meet_tops(s, &bottom, first, end, true, &own)
                                        : meet_tops(s, &bottom, first, end, false, &own);
    pay_once(s, (ulong)own.count * (end - first));
    return window_start;
}

/* Returns this item's share of the bottom doublets. */
INLINE uint search_bottoms(const search *s, local const joined_ranges *ranges, uint partners,
                           uint top_count)
{
    uint found = 0;
    for (uint base = 0; base < partners; base += GROUP) {
        doublet d;
        uint row = 0, start = 0, key = 0;
        if (base + ITEM < partners && find_doublet(s, ranges, base + ITEM, false, &d, &row)) {
            found++;
            start = search_bottom(s, top_count, &d, row);
            key = ordered_bits(d.c);
        }
        /* The least (c, row), in two steps because atomics have 32 bits. */
        if (start && atomic_min(&s->closer_c[start], key) > key) s->closer_row[start] = NONE;
        group_barrier();
        if (start && s->closer_c[start] == key) atomic_min(&s->closer_row[start], row);
        group_barrier();
    }
    return found;
}

/* For a middle with more candidates than there is room for. */
INLINE void pass_on(const triplet_job *job, uint place, uint top_partners, uint candidates)
{
    if (TIER != TIER_SMALL) {
        hepcl_need(job->report, NEED_TOPS, top_partners, job->layout->global_tops);
        hepcl_need(job->report, NEED_CANDIDATES, candidates, job->layout->global_candidates);
    }
    if (TIER != TIER_GLOBAL)
        tier_list(job, TIER + 1)[atomic_inc(&job->state->listed[(TIER + 1) % TIERS])] =
            place | CHARGED;
}

INLINE void search_middle(search *s, uint entry, uint top_capacity, local joined_ranges *ranges,
                          local group_space *space, search_totals *totals)
{
    const triplet_job *job = s->job;
    s->frame = frame_of(job->middles[entry & ~CHARGED]);
    s->charged = entry & CHARGED;
    const float2 slopes = slope_limits(job->cuts, &s->frame.point);
    const uint partners = join_ranges(s, slopes, ranges, space);
    const uint bottom_partners = ranges->start[slice_of(job->cuts, s->frame.point.r) + 1];
    /* Only in the last tier can they be too many, and then a larger capacity has been asked for. */
    const uint top_partners =
        partners - bottom_partners <= top_capacity ? partners - bottom_partners : 0;
    span_buckets(s, slopes, top_partners);
    group_barrier();
    FOR_EACH_IN_GROUP (i, top_partners) find_top(s, ranges, bottom_partners + i);
    group_barrier();

    const uint tops_found = s->tally->tops;
    const uint top_count = sort_tops(s, has_enough_tops(s, tops_found) ? tops_found : 0, space);
    const uint bottoms = search_bottoms(s, ranges, top_count ? bottom_partners : 0, top_count);
    const uint candidates = s->tally->spent ? 0 : s->tally->candidates;
    const bool fits = candidates <= s->candidate_capacity;
    if (!fits && ITEM == 0) pass_on(job, entry & ~CHARGED, top_partners, candidates);
    totals->candidates += select_picks(s, top_count, fits ? candidates : 0);
    totals->bottoms += fits ? bottoms : 0;
    totals->tops += fits && ITEM == 0 ? tops_found : 0;
    group_barrier();
}

KERNEL triplet_find(JOB_PARAMETERS, SCRATCH uint *scratch)
{
    local group_space space;
    local joined_ranges ranges;
    local middle_tally tally;
#ifdef TOPS
    local uint words[LIST_WORDS(TOPS, CANDIDATES)];
    const uint top_capacity = TOPS, candidate_capacity = CANDIDATES;
    local uint *errors = scratch;
#else
    const uint top_capacity = layout_value.global_tops;
    const uint candidate_capacity = layout_value.global_candidates;
    const size_t list_words = LIST_WORDS((size_t)top_capacity, (size_t)candidate_capacity);
    global uint *words =
        scratch + get_group_id(0) * (list_words + ERROR_WORDS((size_t)top_capacity));
    global uint *errors = words + list_words;
#endif
    OPEN_JOB;
    search s = search_in(job, words, errors, top_capacity, candidate_capacity, &tally);
    search_totals totals = {0, 0, 0};
    if (ITEM == 0) tally.spent = 0;
    group_barrier();
    const uint count = listed_middles(job, TIER);
    for (uint i = (uint)get_group_id(0); i < count; i += (uint)get_num_groups(0))
        search_middle(&s, tier_list(job, TIER)[i], top_capacity, &ranges, &space, &totals);
    report_totals(job, totals, &space);
}
