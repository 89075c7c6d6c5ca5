/* Few pairs need the divisions, and items that did their own would mostly idle. So a bottom puts
   them in a queue, next to each other, and later an item takes each. A bottom with many, or that
   finds the queue full, does them itself. */

#if QUEUE_LENGTH

/* x is the bottom's place in the index, and once the pair is judged its candidate, ENDS or NONE.
   y has the fields below, and the middle's number from MIDDLE_SHIFT on. */
#define QUEUED(s, slot) ((local uint2 *)(s)->candidates)[PASSING_WORDS(true, TOPS) / 2 - 1 - (slot)]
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

/* In a candidate's `next`, with the place of its pair. */
#define UNLINKED 0x80000000u

/* Returns false if it has left all pairs to meet_tops. */
INLINE bool queue_pairs(const search *s, const middle_point *middle, uint tag,
                        const bottom_doublet *bottom, uint place, uint first, uint end,
                        uint *window_start)
{
    const uint reached = end - first;
    if (reached > 32) return false;
    *window_start = has_variances(middle) ? first : skip_far_tops(s, bottom, &first, end);
    bool closed = false;
    uint marked =
        first < end ? mark_pairs(s, middle, bottom, first, end, window_start, &closed) : 0;
    if (!marked) return true;
    /* So many good pairs would have to be paid for. */
    const uint count = popcount(marked);
    if (count * reached >= WORK_UNIT) return false;
    uint slot = atomic_add(&s->pack->queued, count);
    if (slot + count > QUEUE_LENGTH) {
        atomic_min(&s->pack->queue_end, slot);
        return false;
    }
    uint fields = tag | (as_uint(bottom->c) & 0xFF) << C_SHIFT | count << IN_ALL_SHIFT | first;
#pragma unroll 1
    for (; marked; marked &= marked - 1, fields += 1 << BEFORE_SHIFT)
        QUEUED(s, slot++) = (uint2)(place, fields + lowest_bit(marked));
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
INLINE uint judge_queued(const search *s, uint slot, ulong *closer)
{
    const uint2 pair = QUEUED(s, slot);
    const uint j = QUEUED_TOP(pair.y);
    local const middle_state *middle = &s->pack->middles[pair.y >> MIDDLE_SHIFT];
    const middle_frame frame = middle->frame;
    const float4 point = as_float4(s->job->index.entries[pair.x]);
    doublet d = doublet_of(&frame, false, point.x, point.y, point.z);
    d.c = queued_c(pair.y, d.c);
    const bottom_doublet bottom = bottom_from(s, &frame.point, &d, as_uint(point.w));
    const verdict v = judge_pair(s, &frame.point, &bottom, j);
    const bool good = v.fit.good & !v.ends_window;
    const uint index = good ? atomic_inc(&s->pack->candidates) : v.ends_window ? ENDS : NONE;
    QUEUED(s, slot).x = index;
    if (index < s->candidate_capacity)
        s->candidates[index] =
            (candidate){bottom.row,   bottom.c, (pair.y & ~TOP_BITS) | j, UNLINKED | slot, v.fit.b,
                        v.fit.impact, v.fit.s};
    *closer = closer_of(bottom.c, bottom.row);
    return v.fit.kinked & !v.ends_window ? moved_start(s, middle, j) : 0;
}

/* The queue grows down from the end of the candidates' room, and they get what it has left. */
INLINE void judge_queue(search *s)
{
    const uint count = min(s->pack->queued, s->pack->queue_end);
    if (!s->pack->has_lost_candidates)
        s->candidate_capacity = (PASSING_WORDS(true, TOPS) - 2 * count) / CANDIDATE_WORDS;
    for (uint base = 0; base < count; base += GROUP) {
        ulong closer = 0;
        const uint start = base + ITEM < count ? judge_queued(s, base + ITEM, &closer) : 0;
        group_lower(start, &s->closers[start], closer);
    }
    group_barrier();
}

/* Joins a candidate to the ring of its bottom, and hides it if the window ends before it. */
INLINE void link_candidate(const search *s, uint index)
{
    local candidate *own = &s->candidates[index];
    if (!(own->next & UNLINKED)) return;
    const uint slot = own->next & ~UNLINKED, fields = QUEUED(s, slot).y;
    const uint first = slot - PAIRS_BEFORE(fields), end = first + PAIRS_IN_ALL(fields);
    uint previous = NONE, highest = index;
#pragma unroll 1
    for (uint other = first; other < end; other++) {
        const uint judged = QUEUED(s, other).x;
        if (judged == ENDS && other < slot) own->top |= HIDDEN;
        if (judged < ENDS && other < slot) previous = judged;
        if (judged < ENDS) highest = judged;
    }
    own->next = previous != NONE ? previous : highest;
}

#else

#define queue_pairs(s, middle, tag, bottom, place, first, end, window_start) false
#define judge_queue(s)
#define link_candidate(s, index)

#endif
