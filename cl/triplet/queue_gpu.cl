/* A queue for the pairs that need the divisions of fit_pair. These are few, so items that judged
 * their bottom's pairs would mostly idle. Instead a bottom puts its pairs in the queue, next to
 * each other, and later an item takes each pair. A bottom that has many, or finds the queue full,
 * judges them itself. */

#if QUEUE_LENGTH

/* x is the bottom's place in the index, and once the pair is judged its candidate, ENDS or NONE.
   y has the fields below, and the middle's number from MIDDLE_SHIFT on. */
#define QUEUED(search, slot) \
    ((local uint2 *)(search)->candidates)[PASSING_WORDS(true, TOPS) / 2 - 1 - (slot)]
#define ENDS (NONE - 1)
enum { BEFORE_SHIFT = 12, IN_ALL_SHIFT = 16, C_SHIFT = 20 };
#define QUEUED_TOP(y) ((y)&0xFFF)
#define PAIRS_BEFORE(y) ((y) >> BEFORE_SHIFT & 15) /* of the same bottom */
#define PAIRS_IN_ALL(y) ((y) >> IN_ALL_SHIFT & 15)
#define LOW_BYTE_OF_C(y) ((y) >> C_SHIFT & 0xFF) /* the bottom's */

/* A bottom queues fewer pairs than the root of WORK_UNIT. */
#if TOPS > 4096 || WORK_UNIT > 256
#error "a field of a queued pair is too narrow"
#endif

/* Marks the `next` of a candidate that is on no ring yet. The other bits are then its pair's place
 * in the queue. */
#define UNLINKED 0x80000000u

/* Returns false if it has left all pairs to meet_tops. */
INLINE bool queue_pairs(const group_search *search, const middle_point *middle, uint tag,
                        const bottom_doublet *bottom, uint place, uint first, uint end,
                        uint *window_start)
{
    const uint reached = end - first;
    if (reached > 32) return false;
    *window_start = has_variances(middle) ? first : skip_far_tops(search, bottom, &first, end);
    bool closed = false;
    uint marked =
        first < end ? mark_pairs(search, middle, bottom, first, end, window_start, &closed) : 0;
    if (!marked) return true;
    /* So many pairs might have to be charged to the budget, which only the path through meet_tops
     * does. */
    const uint count = popcount(marked);
    if (count * reached >= WORK_UNIT) return false;
    uint slot = atomic_add(&search->pack->queued, count);
    if (slot + count > QUEUE_LENGTH) {
        atomic_min(&search->pack->queue_end, slot);
        return false;
    }
    uint fields = tag | (as_uint(bottom->c) & 0xFF) << C_SHIFT | count << IN_ALL_SHIFT | first;
#pragma unroll 1
    for (; marked; marked &= marked - 1, fields += 1 << BEFORE_SHIFT)
        QUEUED(search, slot++) = (uint2)(place, fields + lowest_bit(marked));
    return true;
}

/* The c that the bottom had when it queued the pair, which gave it its place in the order of the
   bottoms. The queue has room only for its low byte. That is enough: OpenCL's limits on the error
   of a division and a root keep a c that is computed again within 127 floats of it. */
INLINE float queued_c(uint fields, float computed_again)
{
    const uint bits = as_uint(computed_again);
    return as_float(bits + as_char((uchar)(LOW_BYTE_OF_C(fields) - bits)));
}

/* Returns where the pair moves the start of the window, or 0. */
INLINE uint judge_queued(const group_search *search, uint slot, ulong *closer)
{
    const uint2 pair = QUEUED(search, slot);
    const uint j = QUEUED_TOP(pair.y);
    local const middle_state *middle = &search->pack->middles[pair.y >> MIDDLE_SHIFT];
    const middle_frame frame = middle->frame;
    const float4 point = as_float4(search->job->index.entries[pair.x]);
    doublet d = doublet_of(&frame, false, point.x, point.y, point.z);
    d.c = queued_c(pair.y, d.c);
    const bottom_doublet bottom = bottom_from(search, &frame.point, &d, as_uint(point.w));
    const verdict v = judge_pair(search, &frame.point, &bottom, j);
    const bool good = v.fit.good & !v.ends_window;
    const uint index = good ? atomic_inc(&search->pack->candidates) : v.ends_window ? ENDS : NONE;
    QUEUED(search, slot).x = index;
    if (index < search->candidate_capacity)
        search->candidates[index] =
            (candidate){bottom.row,   bottom.c, (pair.y & ~TOP_BITS) | j, UNLINKED | slot, v.fit.b,
                        v.fit.impact, v.fit.s};
    *closer = closer_of(bottom.c, bottom.row);
    return v.fit.kinked & !v.ends_window ? moved_start(search, middle, j) : 0;
}

/* The queue grows down from the end of the candidates' room, and they get what it has left. */
INLINE void judge_queue(group_search *search)
{
    const uint count = min(search->pack->queued, search->pack->queue_end);
    if (!search->pack->has_lost_candidates)
        search->candidate_capacity = (PASSING_WORDS(true, TOPS) - 2 * count) / CANDIDATE_WORDS;
    for (uint base = 0; base < count; base += GROUP) {
        ulong closer = 0;
        const uint start = base + ITEM < count ? judge_queued(search, base + ITEM, &closer) : 0;
        group_lower(start, &search->closers[start], closer);
    }
    group_barrier();
}

/* Joins a candidate to the ring of its bottom, and hides it if the window ends before it. */
INLINE void link_candidate(const group_search *search, uint index)
{
    local candidate *linked = &search->candidates[index];
    if (!(linked->next & UNLINKED)) return;
    const uint slot = linked->next & ~UNLINKED, fields = QUEUED(search, slot).y;
    const uint first = slot - PAIRS_BEFORE(fields), end = first + PAIRS_IN_ALL(fields);
    uint previous = NONE, highest = index;
#pragma unroll 1
    for (uint other = first; other < end; other++) {
        const uint judged = QUEUED(search, other).x;
        if (judged == ENDS && other < slot) linked->top |= HIDDEN;
        if (judged < ENDS && other < slot) previous = judged;
        if (judged < ENDS) highest = judged;
    }
    linked->next = previous != NONE ? previous : highest;
}

#else

#define queue_pairs(search, middle, tag, bottom, place, first, end, window_start) false
#define judge_queue(search)
#define link_candidate(search, index)

#endif
