/* The search in the CPU shape: a work-item takes middles in turn, with a lane for each partner or
   top. It follows the plan of find_gpu.cl, with its lists in a slot of global memory that stays in
   the cache. */

#define PLACES_AT_A_TIME 64

/* The ranges of one side that are not empty, and how far they have been read. */
typedef struct side {
    uint begin[RANGES + 1], end[RANGES + 1];
    uint count, current, partners;
} side;

INLINE void add_ranges(side *out, global const uint *bounds, const uint *first_cell,
                       const uint *end_cell, uint ranges)
{
    uint count = 0, partners = 0;
    for (; ranges; ranges &= ranges - 1) {
        const uint range = lowest_bit(ranges);
        const uint begin = bounds[first_cell[range]], end = bounds[end_cell[range]];
        out->begin[count] = begin;
        out->end[count] = end;
        count += end > begin;
        partners += end - begin;
    }
    out->count = count;
    out->current = 0;
    out->partners = partners;
}

INLINE void find_ranges(const group_search *search, const middle_point *middle, float2 slopes,
                        side *bottoms, side *tops)
{
    uint first_cell[RANGES], end_cell[RANGES], possible = 0;
    for (uint base = 0; base < RANGES; base += LANES) {
        whole first, end;
        partner_cells(search->job->cuts, middle, slopes, base + LANE_NUMBERS, &first, &end);
        lanes_store(first, first_cell + base);
        lanes_store(end, end_cell + base);
        possible |= lanes_bits(first != end) << base;
    }
    const uint below = (2u << slice_of(search->job->cuts, middle->r)) - 1;
    add_ranges(bottoms, search->job->cell_bounds, first_cell, end_cell, possible & below);
    add_ranges(tops, search->job->cell_bounds, first_cell, end_cell, possible & ~below);
}

/* Fills the batch with the side's next partners that pass the cuts in r and z. */
INLINE uint next_partners(const group_search *search, const middle_frame *frame, side *ranges,
                          bool top, const batch *to)
{
    const point_index index = search->job->index;
    uint count = 0, current = ranges->current;
    for (; current < ranges->count && count < BOTTOM_BATCH;) {
        const uint place = ranges->begin[current], left = ranges->end[current] - place;
        const real z = lanes_load(index.z + place), r = lanes_load(index.r + place);
        const uint bits = lanes_bits(passes_rz_cuts(search->job->cuts, &frame->point, top, z, r)) &
                          first_lanes(left);
        lanes_pack(lanes_load(index.x + place), bits, to->x + count);
        lanes_pack(lanes_load(index.y + place), bits, to->y + count);
        lanes_pack(z, bits, to->z + count);
        lanes_pack(r, bits, to->r + count);
        lanes_pack(bits_as_real(lanes_load(index.row + place)), bits, to->row + count);
        count += popcount(bits);
        ranges->begin[current] = place + LANES;
        current += left <= LANES;
    }
    ranges->current = current;
    return count;
}

typedef struct doublet_lanes {
    doublet of;
    real error, rows;
    uint bits;
} doublet_lanes;

INLINE doublet_lanes doublets_at(const group_search *search, const middle_frame *frame,
                                 const batch *from, uint i, uint count, bool top)
{
    const triplet_cuts *cuts = search->job->cuts;
    const middle_point *middle = &frame->point;
    /* Stale lanes get harmless values, since a denormal one would slow the whole vector. */
    const mask live = LANE_NUMBERS < count - i;
    doublet_lanes d;
    const real x = live ? lanes_load(from->x + i) : (real)0.0f;
    const real y = live ? lanes_load(from->y + i) : (real)0.0f;
    const real z = live ? lanes_load(from->z + i) : (real)0.0f;
    d.of = doublet_of(frame, top, x, y, z);
    d.rows = lanes_load(from->row + i);
    d.bits = first_lanes(count - i);
    if (cuts->interaction_point_cut)
        d.bits &= lanes_bits(points_at_beam(cuts, frame, top, &d.of, lanes_load(from->r + i)));
#if FURTHER_CUTS
    d.bits &= lanes_bits(passes_further_cuts(search->job, middle, top, x, y, z, d.of.c,
                                             live ? real_as_bits(d.rows) : (whole)middle->row));
#endif
    d.error = middle->has_variances
                  ? doublet_error(search->job, middle, &d.of,
                                  live ? real_as_bits(d.rows) : (whole)middle->row)
                  : (real)0.0f;
    return d;
}

INLINE uint find_tops(const group_search *search, const middle_frame *frame, side *ranges,
                      const batch *partners)
{
    const top_list *to = &search->found;
    const bucket_scale scale = search->pack->middles->scale;
    uint found = 0;
    while (ranges->current < ranges->count) {
        const uint count = next_partners(search, frame, ranges, true, partners);
        for (uint i = 0; i < count; i += LANES) {
            const doublet_lanes d = doublets_at(search, frame, partners, i, count, true);
            lanes_pack(d.of.c, d.bits, to->c + found);
            lanes_pack(d.of.u, d.bits, to->u + found);
            lanes_pack(d.of.v, d.bits, to->v + found);
            lanes_pack(d.rows, d.bits, (global float *)to->row + found);
            lanes_pack(bits_as_real(sort_bucket(scale, d.of.c)), d.bits,
                       (global float *)search->found_buckets + found);
            if (frame->point.has_variances) {
                lanes_pack(d.error, d.bits, to->error + found);
                lanes_pack(d.of.inverse_chord, d.bits, to->inverse_chord + found);
            }
            found += popcount(d.bits);
        }
    }
    return found;
}

/* Replaces the found tops' buckets by their places, by comparing all with all, which is quicker for
 * few. It returns false, and changes nothing, if they are many or some have the same c. */
INLINE bool rank_few_tops(const group_search *search, uint count)
{
    enum { FEW = 128 };
    if (count > FEW) return false;
    global const float *keys = search->found.c;
    uint places[FEW + LANES];
    whole sums = 0;
#pragma unroll 1
    for (uint i = 0; i < count; i += 2 * LANES) {
        const real low = lanes_load(keys + i), high = lanes_load(keys + i + LANES);
        whole below_low = 0, below_high = 0;
        for (uint k = 0; k < count; k++) {
            below_low = keys[k] < low ? below_low + 1 : below_low;
            below_high = keys[k] < high ? below_high + 1 : below_high;
        }
        lanes_store(below_low, places + i);
        lanes_store(below_high, places + i + LANES);
        sums += (i + LANE_NUMBERS < count ? below_low : 0u) +
                (i + LANES + LANE_NUMBERS < count ? below_high : 0u);
    }
    uint lanes[LANES], sum = 0;
    lanes_store(sums, lanes);
    for (uint lane = 0; lane < LANES; lane++) sum += lanes[lane];
    /* Equal keys share a place, so that the places add up to less. */
    if (sum != count * (count - 1) / 2) return false;
#pragma unroll 1
    for (uint i = 0; i < count; i += LANES)
        lanes_store(lanes_load(places + i), search->found_buckets + i);
    return true;
}

/* Replaces the found tops' buckets by their places in the order of c and row, and sets the buckets'
 * bounds. Returns false if the budget of work is spent. */
INLINE bool rank_tops(const group_search *search, uint count, local group_space *space)
{
    local middle_state *middle = search->pack->middles;
    const bucket_sort *sort = &search->sort;
    const top_list *found = &search->found;
    const uint buckets = middle->scale.last + 1;
    sort_clear(sort, buckets);
#pragma unroll 1
    for (uint i = 0; i < count; i++) sort_count(sort, search->found_buckets[i]);
    if (rank_few_tops(search, count)) {
#pragma unroll 1
        for (uint i = 1, end = 0; i <= buckets; i++) sort->bounds[i] = end += sort->bounds[i];
        return true;
    }
    sort_start_buckets(sort, buckets, space);
#pragma unroll 1
    for (uint i = 0; i < count; i++)
        sort_place(sort, search->found_buckets[i], found->c[i], found->row[i]);
    for (uint i = 0; i < count; i++) {
        const uint bucket = search->found_buckets[i];
        if (!pay(search, middle, sort_bucket_size(sort, bucket) / 4)) return false;
        search->found_buckets[i] = sort_rank(sort, bucket, found->c[i], found->row[i]);
    }
    return true;
}

/* Sorts the found tops by c and row. Returns false if the budget of work is spent. */
INLINE bool sort_tops(const group_search *search, uint count, bool variances,
                      local group_space *space)
{
    local middle_state *middle = search->pack->middles;
    const top_list *found = &search->found, *tops = &search->tops;
    if (!rank_tops(search, count, space)) return false;
        /* This loop is apart from the ranking, because a store whose address is known late holds up
         * the loads behind it. */
#pragma unroll 1
    for (uint i = 0; i < count; i++) {
        const uint place = search->found_buckets[i];
        tops->c[place] = found->c[i];
        tops->u[place] = found->u[i];
        tops->v[place] = found->v[i];
        tops->row[place] = found->row[i];
        if (variances) {
            tops->error[place] = found->error[i];
            tops->inverse_chord[place] = found->inverse_chord[i];
            middle->largest_error = max(middle->largest_error, as_uint(found->error[i]));
        }
    }
    for (uint i = 0; i <= count; i++) search->closers[i] = ULONG_MAX;
    return true;
}

INLINE uint next_bottoms(const group_search *search, const middle_frame *frame, side *ranges,
                         const batch *to)
{
    const uint count = next_partners(search, frame, ranges, false, to);
    const float largest_error = as_float(search->pack->middles->largest_error);
    const bucket_scale scale = search->pack->middles->scale;
    uint found = 0;
    for (uint i = 0; i < count; i += LANES) {
        const doublet_lanes d = doublets_at(search, frame, to, i, count, false);
        const real reach = reach_of(search->job->cuts, d.of.c, d.error, largest_error);
        lanes_pack(d.of.c, d.bits, to->c + found);
        lanes_pack(d.of.u, d.bits, to->u + found);
        lanes_pack(d.of.v, d.bits, to->v + found);
        lanes_pack(d.rows, d.bits, to->doublet_row + found);
        lanes_pack(bits_as_real(sort_bucket(scale, d.of.c - reach)), d.bits,
                   to->first_bucket + found);
        lanes_pack(bits_as_real(sort_bucket(scale, d.of.c + reach)), d.bits,
                   to->last_bucket + found);
        if (frame->point.has_variances) {
            lanes_pack(d.error, d.bits, to->error + found);
            lanes_pack(d.of.inverse_chord, d.bits, to->inverse_chord + found);
        }
        found += popcount(d.bits);
    }
    return found;
}

/* Finds a middle's doublets, candidates and picks. Returns the number of its tops. */
INLINE uint search_middle(const group_search *search, middle_point point, const batch *arrays,
                          local group_space *space)
{
    const triplet_job *job = search->job;
    local middle_state *middle = search->pack->middles;
    const float2 slopes = slope_limits(job->cuts, &point);
    side bottoms, tops;
    find_ranges(search, &point, slopes, &bottoms, &tops);
    start_middle(middle, point, slopes, 0, tops.partners);
    /* If the tops do not fit, the plan has asked for a larger capacity, and the job will run again.
     */
    if (tops.partners > job->layout->global_tops) return 0;
    const middle_frame frame = middle->frame;
    const uint top_count = find_tops(search, &frame, &tops, arrays);
    if (!top_count || !sort_tops(search, top_count, point.has_variances, space) ||
        !has_enough_tops(job->cuts, middle, top_count))
        return top_count;

    search->pack->candidates = 0;
    while (bottoms.current < bottoms.count && !search->pack->spent) {
        const uint count = next_bottoms(search, &frame, &bottoms, arrays);
        search_batch(search, &frame, arrays, count, top_count);
        middle->bottoms += count;
    }
    const uint candidates = search->pack->candidates;
    if (candidates && !search->pack->spent &&
        hepcl_need(job->report, NEED_CANDIDATES, candidates, search->candidate_capacity))
        select_picks(search, candidates);
    return top_count;
}

KERNEL triplet_find(JOB_PARAMETERS, global uint *scratch)
{
    local group_space space;
    local pack_state pack;
    OPEN_JOB;
    const uint capacity = layout_value.global_list_tops;
    const size_t list_words =
        LIST_WORDS(false, (size_t)capacity, (size_t)layout_value.global_candidates);
    global uint *words = scratch + get_group_id(0) * (list_words + BOTTOM_BATCH_WORDS);
    const group_search search =
        search_in(job, &pack, words, capacity, layout_value.global_candidates);
    const batch arrays = batch_in((global float *)words + list_words);
    pack.spent = 0;

    const uint count = listed_middles(job, LIST_GLOBAL);
    while (!pack.spent) {
        const uint first = atomic_add(&job->state->taken[TIER_GLOBAL], PLACES_AT_A_TIME);
        if (first >= count) break;
        for (uint i = first; i < min(count, first + PLACES_AT_A_TIME); i++) {
            const uint place = list_of(job, LIST_GLOBAL)[i];
            if (place == NONE || pack.spent) continue;
            const uint tops = search_middle(&search, middles[place], &arrays, &space);
            store_counts(&search, pack.middles, tops);
        }
    }
}
