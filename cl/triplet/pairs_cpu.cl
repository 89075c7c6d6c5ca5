/* In the CPU shape, tests a batch of bottoms against the tops within their reach. Few tops are in
   reach of a bottom, and most of those make too soft a track. So a screen without divisions lists
   the other pairs, whose fits then fill the lanes. The few bottoms that this does not suit meet
   their tops one bottom at a time. */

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

INLINE bottom_doublet bottom_at(const group_search *search, const batch *bottoms, uint i,
                                bool variances)
{
    return bottom_of(search->job->cuts, as_uint(bottoms->doublet_row[i]), bottoms->c[i],
                     bottoms->u[i], bottoms->v[i], variances ? bottoms->inverse_chord[i] : 0.0f,
                     variances ? bottoms->error[i] : 0.0f);
}

INLINE uint2 tops_in_reach(const group_search *search, const batch *bottoms, uint i)
{
    if (STRIPS) return tops_of(search, search->pack->middles);
    return (uint2)(search->sort.bounds[as_uint(bottoms->first_bucket[i])],
                   search->sort.bounds[as_uint(bottoms->last_bucket[i]) + 1]);
}

INLINE void move_window(const group_search *search, const batch *bottoms, uint i, uint start)
{
    group_lower(true, &search->closers[start],
                closer_of(bottoms->c[i], as_uint(bottoms->doublet_row[i])));
}

INLINE void add_good_pairs(const group_search *search, const bottom_doublet *bottom, ring *pairs,
                           uint first_top, const pair_fit *fit, uint good)
{
    float b[LANES], slope2[LANES], impacts[LANES];
    lanes_store(fit->b, b);
    lanes_store(fit->s, slope2);
    lanes_store(fit->impact, impacts);
    for (; good; good &= good - 1) {
        const uint lane = lowest_bit(good);
        add_candidate(search, bottom, pairs, first_top + lane, b[lane], slope2[lane],
                      impacts[lane]);
    }
}

#if STRIPS

INLINE uint meet_tops(const group_search *search, const middle_frame *frame,
                      const bottom_doublet *bottom, uint first, uint end, bool variances,
                      ring *pairs)
{
    const top_list *tops = &search->tops;
    const strip_bottom common = strip_bottom_of(search->job, frame, bottom);
    for (uint j = first; j < end; j += LANES) {
        const pair_fit fit = fit_strip_pair(
            search->job, frame, bottom, &common, LANE_NUMBERS < end - j, lanes_load(tops->row + j),
            lanes_load(tops->u + j), lanes_load(tops->v + j),
            variances ? lanes_load(tops->error + j) : (real)0.0f,
            variances ? lanes_load(tops->inverse_chord + j) : (real)0.0f);
        const uint good = lanes_bits(fit.good);
        if (good) add_good_pairs(search, bottom, pairs, j, &fit, good);
    }
    return 0;
}

#else

/* What up to LANES tops are to a bottom, a bit for each. */
typedef struct verdicts {
    pair_fit fit;
    uint starts; /* the places to which they move the start of the window */
    uint ends;   /* those above the bottom that end the window */
    uint good;   /* before its end */
} verdicts;

INLINE verdicts judge_tops(const group_search *search, const middle_frame *frame,
                           const bottom_doublet *bottom, uint j, uint end, bool variances)
{
    const top_list *tops = &search->tops;
    const real c = lanes_load(tops->c + j), kink = bottom->c - c;
    const real error =
        variances ? pair_error(&frame->point, bottom, bottom->c * c, lanes_load(tops->error + j),
                               lanes_load(tops->inverse_chord + j))
                  : (real)0.0f;
    verdicts v;
    v.fit =
        fit_pair(search->job->cuts, bottom, (real)frame->point.r, (real)bottom->u, (real)bottom->v,
                 lanes_load(tops->u + j), lanes_load(tops->v + j), kink * kink, error);
    cut_on_triplet_time(search->job, &frame->point, bottom->row,
                        (LANE_NUMBERS < end - j) & !is_far(bottom, kink * kink, error),
                        lanes_load(tops->row + j), &v.fit);
    const uint live = first_lanes(end - j), below = lanes_bits(c <= bottom->c);
    const uint far = lanes_bits(is_far(bottom, kink * kink, error)) & live;
    const uint kinked = lanes_bits(v.fit.kinked) & live;
    /* A far top is left behind, and a kinked one stays in the window. */
    v.starts = (far & below) << 1 | (kinked & below);
    v.ends = (far | kinked) & ~below;
    v.good = lanes_bits(v.fit.good) & live & ~far & ~v.ends & (v.ends - 1);
    return v;
}

/* Returns where the bottom moves the start of the window. The tops before `first` are far. */
INLINE uint meet_tops(const group_search *search, const middle_frame *frame,
                      const bottom_doublet *bottom, uint first, uint end, bool variances,
                      ring *pairs)
{
    uint window_start = first;
    for (uint j = first; j < end; j += LANES) {
        const verdicts v = judge_tops(search, frame, bottom, j, end, variances);
        window_start = v.starts ? j + highest_bit(v.starts | 1) : window_start;
        if (v.good) add_good_pairs(search, bottom, pairs, j, &v.fit, v.good);
        if (v.ends) break;
    }
    return window_start;
}

/* A listed pair is a word with the bottom's number in the batch, and above it the top's place. */
enum { NUMBER_BITS = 9, NUMBER_MASK = (1 << NUMBER_BITS) - 1 };

/* The tops in reach of a narrow bottom fit in one vector, and are too few to cost a unit of work.
 * Those of a wide one have a bit each in a word. */
enum { MOST_NARROW = LANES < 16 ? LANES : 15, MOST_SCREENED = 31 };

#define BATCH_ROOM (BOTTOM_BATCH + 2 * LANES)

/* Appends the lanes whose bit is set to a list, and returns its new length. */
INLINE uint append_lanes(whole values, uint bits, uint *list, uint length)
{
    lanes_store(real_as_bits(lanes_compress(bits_as_real(values), bits)), list + length);
    return length + popcount(bits);
}

/* What the screen knows of each bottom of a batch. */
typedef struct screen {
    float kink_limit[BATCH_ROOM], softness[BATCH_ROOM];
    uint first[BATCH_ROOM], reach[BATCH_ROOM]; /* its first top in reach, and their number */
    uint start[BATCH_ROOM]; /* with variances, where its far tops move the start of the window */
} screen;

/* Prepares the screen for the bottoms from i on, and returns how many tops are in reach of each. */
INLINE whole start_screen(const group_search *search, const batch *bottoms, uint i, mask live,
                          screen *out)
{
    const triplet_cuts *cuts = search->job->cuts;
    const real c = live ? lanes_load(bottoms->c + i) : (real)0.0f;
    /* This is at least the inverse chord, which is not stored without variances. */
    const real size = lanes_abs(lanes_load(bottoms->u + i)) + lanes_abs(lanes_load(bottoms->v + i));
    lanes_store(cuts->scattering * (1.0f + c * c), out->kink_limit + i);
    lanes_store(softness_limit(cuts, live ? size : (real)0.0f), out->softness + i);

    global const float *bounds = (global const float *)search->sort.bounds;
    const whole low = live ? real_as_bits(lanes_load(bottoms->first_bucket + i)) : (whole)0;
    const whole high = live ? real_as_bits(lanes_load(bottoms->last_bucket + i)) + 1 : (whole)0;
    const whole first = real_as_bits(lanes_gather(bounds, low));
    const whole reach = real_as_bits(lanes_gather(bounds, high)) - first;
    lanes_store(first, out->first + i);
    lanes_store(first, out->start + i);
    lanes_store(reach, out->reach + i);
    return reach;
}

/* Returns a bit for each top in reach of bottom i that needs a fit. They are at most `most`. */
INLINE uint screen_bottom(const group_search *search, const middle_frame *frame,
                          const batch *bottoms, uint i, uint most, bool variances, screen *seen)
{
    const top_list *tops = &search->tops;
    bottom_doublet bottom = bottom_at(search, bottoms, i, variances);
    bottom.kink_limit = seen->kink_limit[i];
    uint idle = 0, far = 0, below = 0;
#pragma unroll 1
    for (uint done = 0; done < most; done += LANES) {
        const size_t j = seen->first[i] + done;
        const real c = lanes_load(tops->c + j), kink = bottom.c - c, kink2 = kink * kink;
        const mask soft = stiffness(&bottom, seen->softness[i], lanes_load(tops->u + j),
                                    lanes_load(tops->v + j)) < 0.0f;
        if (variances) {
            const real error =
                pair_error(&frame->point, &bottom, bottom.c * c, lanes_load(tops->error + j),
                           lanes_load(tops->inverse_chord + j));
            idle |= lanes_bits(soft) << done;
            far |= lanes_bits(is_far(&bottom, kink2, error)) << done;
            below |= lanes_bits(c <= bottom.c) << done;
        } else {
            /* A top that is far by a margin is far for all later bottoms too, so it does not matter
             * that it moves the window. */
            idle |= lanes_bits((kink2 > 1.002f * bottom.kink_limit) |
                               (soft & (kink2 <= bottom.kink_limit)))
                    << done;
        }
    }
    const uint live = (1u << seen->reach[i]) - 1, ends = far & ~below;
    if (variances) seen->start[i] += 32 - clz(far & below & live);
    return live & ~idle & ~far & (ends - 1) & ~ends;
}

INLINE whole pairs_from(uint number, uint first_top)
{
    return (first_top + LANE_NUMBERS) << NUMBER_BITS | number;
}

/* Fits up to LANES listed pairs, with a bit for each in the verdicts. Those in `starts` move the
 * start of the window to their top, or past it if they are also in *far. */
INLINE verdicts judge_pairs(const group_search *search, const middle_frame *frame,
                            const batch *bottoms, whole pairs, uint live, uint *far)
{
    const triplet_cuts *cuts = search->job->cuts;
    const top_list *tops = &search->tops;
    const whole i = pairs & NUMBER_MASK, j = pairs >> NUMBER_BITS;
    const real c = lanes_gather(bottoms->c, i), top_c = lanes_gather(tops->c, j);
    const real kink = c - top_c, kink2 = kink * kink, inverse_sin2 = 1.0f + c * c;
    real error = 0.0f;
    if (frame->point.has_variances)
        error = kink_variance(&frame->point, c * top_c, lanes_gather(bottoms->error, i),
                              lanes_gather(bottoms->inverse_chord, i), lanes_gather(tops->error, j),
                              lanes_gather(tops->inverse_chord, j));
    verdicts v;
    v.fit = fit_pairs(cuts, inverse_sin2 * cuts->scattering_per_curvature, (real)frame->point.r,
                      lanes_gather(bottoms->u, i), lanes_gather(bottoms->v, i),
                      lanes_gather(tops->u, j), lanes_gather(tops->v, j), kink2, error);
    *far = lanes_bits(kink2 > error + cuts->scattering * inverse_sin2);
    const uint closing = (*far | lanes_bits(v.fit.kinked)) & live, below = lanes_bits(top_c <= c);
    v.starts = closing & below;
    v.ends = closing & ~below;
    v.good = lanes_bits(v.fit.good) & live & ~*far;
    return v;
}

/* The pairs of one bottom are adjacent in the list, in the order of their tops. */
INLINE void fit_listed_pairs(const group_search *search, const middle_frame *frame,
                             const batch *bottoms, uint *listed, uint count)
{
    lanes_store((whole)0, listed + count);
    uint of_ring = NONE, last_ended = NONE; /* numbers of bottoms */
    ring good = {0, 0, 0};
    for (uint done = 0; done < count; done += LANES) {
        const uint *pairs = listed + done;
        uint far;
        const verdicts v =
            judge_pairs(search, frame, bottoms, lanes_load(pairs), first_lanes(count - done), &far);
#pragma unroll 1
        for (uint left = v.starts; left; left &= left - 1) {
            const uint lane = lowest_bit(left);
            move_window(search, bottoms, pairs[lane] & NUMBER_MASK,
                        (pairs[lane] >> NUMBER_BITS) + (far >> lane & 1));
        }
        float b[LANES], slope2[LANES], impacts[LANES];
        lanes_store(v.fit.b, b);
        lanes_store(v.fit.s, slope2);
        lanes_store(v.fit.impact, impacts);
        for (uint left = v.good; left; left &= left - 1) {
            const uint lane = lowest_bit(left), number = pairs[lane] & NUMBER_MASK;
            const uint ends = v.ends & ((1u << lane) - 1),
                       ended = pairs[highest_bit(ends | 1)] & NUMBER_MASK;
            if (number == (ends ? ended : last_ended)) continue;
            good.count = number == of_ring ? good.count : 0;
            of_ring = number;
            const bottom_doublet bottom = bottom_at(search, bottoms, number, false);
            add_candidate(search, &bottom, &good, pairs[lane] >> NUMBER_BITS, b[lane], slope2[lane],
                          impacts[lane]);
        }
        const uint ended = pairs[highest_bit(v.ends | 1)] & NUMBER_MASK;
        last_ended = v.ends ? ended : last_ended;
    }
}

/* Deals with most bottoms of a batch. It puts the numbers of the others in `unsettled`, and returns
 * how many they are. */
INLINE uint settle_bottoms(const group_search *search, const middle_frame *frame,
                           const batch *bottoms, uint count, uint top_count, uint *unsettled)
{
    const triplet_cuts *cuts = search->job->cuts;
    const bool variances = frame->point.has_variances;
    /* The margin of screen_bottom fails if the limit on the kink grows as fast as c does. */
    const bool may_screen = variances || cuts->scattering < 0.25f;
    const bool may_list =
        !(FURTHER_CUTS && cuts->triplet_time_cut) && !(top_count >> (32 - NUMBER_BITS));
    screen seen;
    uint narrow[BATCH_ROOM], wide[BATCH_ROOM], narrow_count = 0, wide_count = 0, left = 0;
    for (uint i = 0; i < count; i += LANES) {
        const whole numbers = i + LANE_NUMBERS,
                    reach = start_screen(search, bottoms, i, numbers < count, &seen);
        const uint apart = may_screen ? lanes_bits(reach > MOST_SCREENED) : first_lanes(count - i);
        const uint is_wide = lanes_bits(reach > MOST_NARROW) & ~apart;
        left = append_lanes(numbers, apart, unsettled, left);
        wide_count = append_lanes(numbers, is_wide, wide, wide_count);
        narrow_count = append_lanes(numbers, lanes_bits(reach != 0u) & ~apart & ~is_wide, narrow,
                                    narrow_count);
    }

    /* These loops have no branch, and no store whose address is known late, so the bottoms overlap.
     */
    uint marks[BATCH_ROOM], marked_count = 0;
    if (variances)
#pragma unroll 1
        for (uint k = 0; k < narrow_count; k++)
            marks[k] = screen_bottom(search, frame, bottoms, narrow[k], LANES, true, &seen);
    else
#pragma unroll 1
        for (uint k = 0; k < narrow_count; k++)
            marks[k] = screen_bottom(search, frame, bottoms, narrow[k], LANES, false, &seen);
    lanes_store((whole)0, marks + narrow_count);
    lanes_store((whole)0, narrow + narrow_count);
    uint marked[BATCH_ROOM];
#pragma unroll 1
    for (uint k = 0; k < narrow_count; k += LANES) {
        const whole tops = lanes_load(marks + k), numbers = lanes_load(narrow + k);
        if (may_list)
            marked_count = append_lanes(tops << NUMBER_BITS | numbers, lanes_bits(tops != 0u),
                                        marked, marked_count);
        else left = append_lanes(numbers, lanes_bits(tops != 0u), unsettled, left);
    }

    uint pairs[BATCH_ROOM * MOST_SCREENED], listed = 0;
#pragma unroll 1
    for (uint k = 0; k < marked_count; k++) {
        const uint i = marked[k] & NUMBER_MASK;
        listed =
            append_lanes(pairs_from(i, seen.first[i]), marked[k] >> NUMBER_BITS, pairs, listed);
    }
    for (uint k = 0; k < wide_count; k++) {
        const uint i = wide[k], reach = seen.reach[i];
        const uint tops = screen_bottom(search, frame, bottoms, i, reach, variances, &seen);
        /* Only meet_bottom charges the budget, so it gets all whose pairs could cost a unit. */
        if (popcount(tops) * reach >= (may_list ? WORK_UNIT : 1)) unsettled[left++] = i;
        else
#pragma unroll 1
            for (uint done = 0; done < reach; done += LANES)
                listed = append_lanes(pairs_from(i, seen.first[i] + done),
                                      tops >> done & first_lanes(LANES), pairs, listed);
    }
#pragma unroll 1
    for (uint i = 0; variances && i < count; i++) move_window(search, bottoms, i, seen.start[i]);
    fit_listed_pairs(search, frame, bottoms, pairs, listed);
    return left;
}

#endif

/* Returns false if the budget of work is spent. */
INLINE bool meet_bottom(const group_search *search, const middle_frame *frame, const batch *bottoms,
                        uint i)
{
    const bool variances = frame->point.has_variances;
    const bottom_doublet bottom = bottom_at(search, bottoms, i, variances);
    const uint2 reach = tops_in_reach(search, bottoms, i);
    const uint first = reach.x, end = reach.y;
    if (!pay(search, search->pack->middles, (end - first) / 4)) return false;
    ring pairs = {0, 0, 0};
    const uint start = meet_tops(search, frame, &bottom, first, end, variances, &pairs);
    move_window(search, bottoms, i, start);
    return pay(search, search->pack->middles, (ulong)pairs.count * (end - first));
}

INLINE void search_batch(const group_search *search, const middle_frame *frame,
                         const batch *bottoms, uint count, uint top_count)
{
#if STRIPS
    for (uint i = 0; i < count && meet_bottom(search, frame, bottoms, i);) i++;
#else
    uint unsettled[BATCH_ROOM];
    const uint left = settle_bottoms(search, frame, bottoms, count, top_count, unsettled);
    for (uint k = 0; k < left && meet_bottom(search, frame, bottoms, unsettled[k]);) k++;
#endif
}
