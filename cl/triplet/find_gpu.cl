/* The search in the GPU shape. A group takes a pack of middles, and in each step an item takes one
   partner, top or candidate of any of them, so that few items idle.

   The tops are sorted by c. The bottoms are neither stored nor sorted: each meets the tops within
   its reach, notes where it would move the start of Acts' window, and lists its good pairs.

   The host defines TIER, and for the tiers in local memory TOPS and CANDIDATES. With ONE_PACK,
   for a device that cuts long loops short, it launches a group for each pack. */

#define CHARGED 0x80000000u /* in a list entry: an earlier try has charged this middle's work */

#define ITEMS_A_MIDDLE (GROUP / PACK)
#define RANGES_AN_ITEM (RANGES / ITEMS_A_MIDDLE)

/* An item's share of the ranges of its middle, as places in the index. */
typedef struct item_ranges {
    uint begin[RANGES_AN_ITEM], count[RANGES_AN_ITEM];
    bool is_top[RANGES_AN_ITEM];
} item_ranges;

INLINE item_ranges ranges_of_item(const triplet_job *job, const middle_point *middle, float2 slopes,
                                  bool present)
{
    item_ranges ranges = {0};
    if (!present) return ranges;
#pragma unroll
    for (uint k = 0; k < RANGES_AN_ITEM; k++) {
        const uint range = ITEM % ITEMS_A_MIDDLE + k * ITEMS_A_MIDDLE;
        uint first, end;
        partner_cells(job->cuts, middle, slopes, range, &first, &end);
        ranges.begin[k] = job->cell_bounds[first];
        ranges.count[k] = job->cell_bounds[end] - ranges.begin[k];
        ranges.is_top[k] = range > slice_of(job->cuts, middle->r);
    }
    return ranges;
}

/* The ranges of one side of all middles, joined into one run of partners. */
typedef struct joined_ranges {
    uint start[PACK * RANGES + 1];
    uint shift[PACK * RANGES]; /* from a place in the run to a place in the index */
} joined_ranges;

/* Returns the number of partners. An item that does not take part adds none. */
INLINE uint join_ranges(const item_ranges *given, bool top, bool takes_part,
                        local joined_ranges *ranges, local group_space *space)
{
    uint counts[RANGES_AN_ITEM], sum = 0, total;
#pragma unroll
    for (uint k = 0; k < RANGES_AN_ITEM; k++)
        sum += counts[k] = takes_part && given->is_top[k] == top ? given->count[k] : 0;
    uint start = group_scan(sum, space, &total);
#pragma unroll
    for (uint k = 0; k < RANGES_AN_ITEM; k++) {
        ranges->start[RANGES_AN_ITEM * ITEM + k] = start;
        ranges->shift[RANGES_AN_ITEM * ITEM + k] = given->begin[k] - start;
        start += counts[k];
    }
    if (ITEM == 0) ranges->start[PACK * RANGES] = total;
    group_barrier();
    return total;
}

typedef struct partner {
    uint number; /* of its middle in the pack */
    middle_frame frame;
    doublet doublet;
    uint place, row; /* in the index, and in the input */
} partner;

/* Whether the partner at a place in the run makes a doublet. */
INLINE bool find_doublet(const group_search *search, local const joined_ranges *ranges, uint place,
                         bool top, partner *out)
{
    const triplet_cuts *cuts = search->job->cuts;
    /* A bisection finds the partner's range. Its offset is in bytes, which saves an instruction in
     * each step. */
    uint offset = 0;
#pragma unroll
    for (uint step = 2 * PACK * RANGES; step >= 4; step /= 2)
        if (*(local const uint *)((local const uchar *)ranges->start + offset + step) <= place)
            offset += step;
    out->place = place + ranges->shift[offset / 4];
    const uint4 entry = search->job->index.entries[out->place];
    out->number = offset / 4 / RANGES;
    out->frame = search->pack->middles[out->number].frame;
    out->row = entry.w;
    const float4 point = as_float4(entry);
    const float r = ordinary_sqrt(point.x * point.x + point.y * point.y);
    if (!passes_rz_cuts(cuts, &out->frame.point, top, point.z, r)) return false;
    out->doublet = doublet_of(&out->frame, top, point.x, point.y, point.z);
#if FURTHER_CUTS
    if (!passes_further_cuts(search->job, &out->frame.point, top, point.x, point.y, point.z,
                             out->doublet.c, out->row))
        return false;
#endif
    /* An inexact root may put the middle itself, or a copy, more than a tiny deltaRMin from its
       stored r. That doublet has no length, and its c of NaN would break the sort. */
    const bool has_length = out->doublet.inverse_chord2 < INFINITY;
    return has_length & (!cuts->interaction_point_cut ||
                         points_at_beam(cuts, &out->frame, top, &out->doublet, r));
}

/* Returns the top's bucket and its middle's number, or NONE. */
INLINE uint find_top(const group_search *search, local const joined_ranges *ranges, uint place)
{
    partner top;
    if (!find_doublet(search, ranges, place, true, &top)) return NONE;
    local middle_state *middle = &search->pack->middles[top.number];
    const doublet *d = &top.doublet;
    search->found.at[place] = (float4)(d->u, d->v, d->c, as_float(top.row));
    if (has_variances(&top.frame.point)) {
        const float error = doublet_error(search->job, &top.frame.point, d, top.row);
        search->found.errors[place] = (float2)(error, d->inverse_chord);
        atomic_max(&middle->largest_error, as_uint(error));
    }
    const uint bucket = sort_bucket(middle->scale, d->c);
    sort_count(&search->sort, bucket);
    return top.number << MIDDLE_SHIFT | bucket;
}

INLINE void rank_top(const group_search *search, uint i, uint tagged_bucket)
{
    local const middle_state *middle = &search->pack->middles[tagged_bucket >> MIDDLE_SHIFT];
    const uint bucket = tagged_bucket & TOP_BITS;
    if (!pay_once(search, middle, sort_bucket_size(&search->sort, bucket) / 4)) return;
    const float4 top = search->found.at[i];
    const uint place = sort_rank(&search->sort, bucket, top.z, as_uint(top.w));
    search->tops.at[place] = top;
    if (has_variances(&middle->frame.point)) search->tops.errors[place] = search->found.errors[i];
}

INLINE void find_tops(const group_search *search, local const joined_ranges *ranges, uint partners,
                      uint buckets, local group_space *space)
{
    FOR_EACH_IN_GROUP (i, partners) search->found_buckets[i] = find_top(search, ranges, i);
    group_barrier();
    sort_start_buckets(&search->sort, buckets, space);
    group_barrier();
    FOR_EACH_IN_GROUP (i, partners) {
        const uint bucket = search->found_buckets[i];
        if (bucket != NONE)
            sort_place(&search->sort, bucket & TOP_BITS, search->found.at[i].z,
                       as_uint(search->found.at[i].w));
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, partners) {
        const uint bucket = search->found_buckets[i];
        if (bucket != NONE) rank_top(search, i, bucket);
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, partners + 1) search->closers[i] = ULONG_MAX;
}

/* Returns where the bottom moves the start of the window, or 0 for nowhere. */
INLINE uint search_bottom(const group_search *search, const partner *found)
{
    local const middle_state *middle = &search->pack->middles[found->number];
    const bottom_doublet bottom =
        bottom_from(search, &found->frame.point, &found->doublet, found->row);
    const float reach =
        reach_of(search->job->cuts, bottom.c, bottom.error,
                 has_variances(&found->frame.point) ? as_float(middle->largest_error) : 0.0f);
    const bucket_scale scale = middle->scale;
    const uint first =
        search->sort.bounds[STRIPS ? scale.first : sort_bucket(scale, bottom.c - reach)];
    const uint end =
        search->sort.bounds[(STRIPS ? scale.last : sort_bucket(scale, bottom.c + reach)) + 1];
    const uint tag = found->number << MIDDLE_SHIFT;
    uint window_start = 0;
    if (!queue_pairs(search, &found->frame.point, tag, &bottom, found->place, first, end,
                     &window_start)) {
        if (!pay_once(search, middle, (end - first) / 4)) return 0;
        ring pairs = {0, 0, 0};
        window_start = meet_tops(search, &found->frame, tag, &bottom, first, end, &pairs);
        if (pairs.count) pay_once(search, middle, (ulong)pairs.count * (end - first));
    }
    return moved_start(search, middle, window_start);
}

INLINE void search_bottoms(group_search *search, local const joined_ranges *ranges, uint partners)
{
    for (uint base = 0; base < partners; base += GROUP) {
        partner bottom;
        uint start = 0;
        ulong closer = 0;
        if (base + ITEM < partners && find_doublet(search, ranges, base + ITEM, false, &bottom)) {
            atomic_inc(&search->pack->middles[bottom.number].bottoms);
            start = search_bottom(search, &bottom);
            if (start) closer = closer_of(bottom.doublet.c, bottom.row);
        }
        group_lower(start, &search->closers[start], closer);
    }
    group_barrier();
}

/* Hands a middle to the next tier, because its pack has more candidates than there is room for. */
INLINE void pass_on(const triplet_job *job, uint entry, uint top_partners, uint candidates)
{
    if (TIER == TIER_PACKED) {
        hepcl_need(job->report, NEED_LARGE_TIER, 1, job->layout->large_tier);
    } else {
        hepcl_need(job->report, NEED_TOPS, top_partners, job->layout->global_tops);
        hepcl_need(job->report, NEED_CANDIDATES, candidates, job->layout->global_candidates);
    }
    const uint list = TIER == TIER_PACKED ? LIST_LARGE : LIST_GLOBAL;
    if (TIER != TIER_GLOBAL)
        list_of(job, list)[atomic_inc(&job->state->listed[list])] = entry | CHARGED;
}

typedef struct listed_pack {
    uint entries[PACK]; /* NONE where it has no middle; after the last pack, all are */
    uint turn; /* the number of the next pack, or NONE to take a middle that was put back */
    uint put_back[PACK], waiting;
} listed_pack;

/* Settles which pack comes next. If the present one has to be split, its middles do, one at a time.
 * The last items do this and read_pack, since they have the least else to do. */
INLINE void draw_turn(const triplet_job *job, local listed_pack *listed, bool splits)
{
    if (ITEM != GROUP - 1) return;
    uint waiting = listed->waiting;
#pragma unroll 1
    for (uint i = 0; splits && i < PACK && listed->entries[i] != NONE; i++)
        listed->put_back[waiting++] = listed->entries[i] | CHARGED;
    listed->turn = waiting ? NONE : atomic_inc(&job->state->taken[TIER]);
    listed->waiting = sub_sat(waiting, 1u);
}

/* The packs of the fewest, and so the largest, middles come first, so that the launch does not end
 * with a few long ones. A pack takes its middles from far apart in their list: neighbours may lie
 * in the same jet, and together have more candidates than there is room for. */
INLINE void read_pack(const triplet_job *job, local listed_pack *out)
{
    const uint first_list = TIER == TIER_PACKED ? 0 : TIER == TIER_LARGE ? LIST_LARGE : LIST_GLOBAL;
    const uint number = GROUP - 1 - ITEM;
    if (number >= PACK) return;
    uint turn = out->turn, list = NONE, place = 0;
#pragma unroll
    for (uint k = 0; k < (TIER == TIER_PACKED ? PACKED_LISTS : 1); k++) {
        const uint listed = listed_middles(job, first_list + k);
        const uint packs = (listed + MIDDLES_A_PACK(k) - 1) / MIDDLES_A_PACK(k);
        /* Once the turn has wrapped round, it is past all later lists. */
        if (turn < packs && turn + (ulong)number * packs < listed) {
            list = first_list + k;
            place = turn + number * packs;
        }
        turn -= packs;
    }
    if (list != NONE) out->entries[number] = list_of(job, list)[place];
    else out->entries[number] = !number && out->turn == NONE ? out->put_back[out->waiting] : NONE;
}

/* Searches the listed pack, and leaves the next pack in its place. */
INLINE void search_pack(group_search *search, local listed_pack *listed, uint top_capacity,
                        local joined_ranges *ranges, local group_space *space)
{
    const triplet_job *job = search->job;
    const uint number = ITEM / ITEMS_A_MIDDLE;
    local middle_state *middle = &search->pack->middles[number];
    const bool present = listed->entries[number] != NONE, leads = ITEM % ITEMS_A_MIDDLE == 0;
    /* Spare items repeat the first middle, with no partners. */
    const uint entry = listed->entries[present ? number : 0];
    const middle_point point = job->middles[entry & ~CHARGED];
    search->charged = entry & CHARGED;
    const float2 slopes = slope_limits(job->cuts, &point);
    const item_ranges given = ranges_of_item(job, &point, slopes, present);

    uint top_partners = join_ranges(&given, true, !search->pack->spent, ranges, space);
    /* Only in the last tier can they be too many, and then a larger capacity has been asked for. */
    const bool too_many = top_partners > top_capacity;
    if (too_many) top_partners = 0;
    if (leads) {
        const uint before = too_many ? 0 : ranges->start[number * RANGES];
        start_middle(middle, point, slopes, BUCKETS_PER_TOP * before + number,
                     too_many ? 0 : ranges->start[(number + 1) * RANGES] - before);
    }
    if (ITEM == 0)
        search->pack->candidates = search->pack->has_lost_candidates = search->pack->queued = 0,
        search->pack->queue_end = NONE;
    const uint buckets = BUCKETS_PER_TOP * top_partners + PACK;
    sort_clear(&search->sort, buckets);
    group_barrier();
    find_tops(search, ranges, top_partners, buckets, space);

    const uint2 tops = tops_of(search, middle);
    const bool searched =
        !search->pack->spent && has_enough_tops(job->cuts, middle, tops.y - tops.x);
    search_bottoms(search, ranges, join_ranges(&given, false, searched, ranges, space));
    judge_queue(search);

    const uint candidates = search->pack->spent ? 0 : search->pack->candidates;
    const bool fits = candidates <= search->candidate_capacity;
#ifdef ONE_PACK
    const bool splits = false;
#else
    /* A rare pack that does not fit is not worth the launch of the large tier. */
    const bool splits = TIER == TIER_PACKED && PACK > 1 && !fits && !job->layout->large_tier &&
                        listed->entries[1] != NONE;
    draw_turn(job, listed, splits);
#endif
    if (!fits && !splits && present && leads) pass_on(job, entry, top_partners, candidates);
    FOR_EACH_IN_GROUP (i, fits ? candidates : 0) link_candidate(search, i);
    select_picks(search, fits ? candidates : 0);
    if (present && leads) store_counts(search, middle, tops.y - tops.x);
#ifdef ONE_PACK
    if (ITEM == 0) listed->entries[0] = NONE;
#else
    read_pack(job, listed);
#endif
    group_barrier();
}

HEAVY_KERNEL triplet_find(JOB_PARAMETERS, global uint *scratch)
{
    local group_space space;
    local joined_ranges ranges;
    local pack_state pack;
    local listed_pack listed;
#ifdef TOPS
    local uint4 aligned_words[LIST_WORDS(true, TOPS, CANDIDATES) / 4];
    local uint *words = (local uint *)aligned_words;
    const uint capacity = TOPS, candidate_capacity = CANDIDATES;
    const uint top_capacity = TOPS;
#else
    const uint capacity = layout_value.global_list_tops;
    const uint candidate_capacity = layout_value.global_candidates;
    const uint top_capacity = layout_value.global_tops;
    global uint *words =
        scratch + get_group_id(0) * LIST_WORDS(true, (size_t)capacity, (size_t)candidate_capacity);
#endif
    OPEN_JOB;
    group_search search = search_in(job, &pack, words, capacity, candidate_capacity);
    if (ITEM == GROUP - 1) pack.spent = listed.waiting = 0;
    draw_turn(job, &listed, false);
    group_barrier();
    read_pack(job, &listed);
    group_barrier();
    while (listed.entries[0] != NONE) {
        search.candidate_capacity = candidate_capacity;
        search_pack(&search, &listed, top_capacity, &ranges, &space);
    }
}
