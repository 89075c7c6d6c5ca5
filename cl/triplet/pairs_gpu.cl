/* In the GPU shape, one work-item tests a bottom against the tops within its reach. */

#if STRIPS

INLINE uint meet_tops(const group_search *search, const middle_frame *frame, uint tag,
                      const bottom_doublet *bottom, uint first, uint end, ring *pairs)
{
    const strip_bottom common = strip_bottom_of(search->job, frame, bottom);
    for (uint j = first; j < end; j++) {
        const float4 top = search->tops.at[j];
        const float2 errors = frame->point.has_variances ? search->tops.errors[j] : (float2)0.0f;
        const pair_fit fit = fit_strip_pair(search->job, frame, bottom, &common, true,
                                            as_uint(top.w), top.x, top.y, errors.x, errors.y);
        if (fit.good) add_candidate(search, bottom, pairs, tag | j, fit.b, fit.s, fit.impact);
    }
    return 0;
}

#define QUEUE_LENGTH 0

#else

/* Without variances the far tops are the ends of the range, and this drops those below. Returns
   where they move the start of the window, or 0 if that cannot matter: a top that is far by a
   margin is far for all later bottoms too, unless the limit grows as fast as c does. */
INLINE uint skip_far_tops(const group_search *search, const bottom_doublet *bottom, uint *first,
                          uint end)
{
    uint window_start = 0;
#pragma unroll 1
    for (; *first < end; ++*first) {
        const float kink = fmax(bottom->c - top_c(search, *first), 0.0f);
        if (!is_far(bottom, kink * kink, 0.0f)) break;
        if (kink * kink < 1.002f * bottom->kink_limit) window_start = *first + 1;
    }
    return search->job->cuts->scattering < 0.25f ? window_start : *first;
}

/* A bit for each of up to 32 tops that may be stiff enough to matter. It reads up to 3 more. */
INLINE uint mark_stiff(const group_search *search, const bottom_doublet *bottom, float softness,
                       uint first, uint end)
{
    uint soft = 0, from = first + (end - first + 3) / 4 * 4;
    NOT_UNROLLED
    do {
        from -= 4;
        SCRATCH const float4 *four = search->tops.at + from;
#pragma unroll
        for (int k = 3; k >= 0; k--) {
            const float2 uv = four[lanes_within(k, end - from)].xy;
            /* A GPU shifts the sign in with one instruction. */
            soft = soft << 1 | as_uint(stiffness(bottom, softness, uv.x, uv.y)) >> 31;
        }
    } while (from != first);
    return ~soft & (NONE >> (32 - (end - first)));
}

INLINE float error_with(const group_search *search, const middle_point *middle,
                        const bottom_doublet *bottom, uint j)
{
    const float2 errors = search->tops.errors[j];
    return pair_error(middle, bottom, bottom->c * top_c(search, j), errors.x, errors.y);
}

/* With variances any top may be far. Returns a bit for each of up to 32 that is not, up to the
   first that ends the window. */
INLINE uint mark_near(const group_search *search, const middle_point *middle,
                      const bottom_doublet *bottom, uint first, uint end, uint *window_start,
                      bool *closed)
{
    uint marked = 0;
#pragma unroll 1
    for (uint j = first; j < end && !*closed; j++) {
        const float kink = bottom->c - top_c(search, j);
        if (!is_far(bottom, kink * kink, error_with(search, middle, bottom, j)))
            marked |= 1u << (j - first);
        else if (kink >= 0.0f) *window_start = j + 1;
        else *closed = true;
    }
    return marked;
}

/* A bit for each of up to 32 tops that needs the divisions. */
INLINE uint mark_pairs(const group_search *search, const middle_point *middle,
                       const bottom_doublet *bottom, uint first, uint end, uint *window_start,
                       bool *closed)
{
    const uint stiff = mark_stiff(
        search, bottom, softness_limit(search->job->cuts, bottom->inverse_chord), first, end);
    return has_variances(middle)
               ? stiff & mark_near(search, middle, bottom, first, end, window_start, closed)
               : stiff;
}

typedef struct verdict {
    pair_fit fit;
    bool ends_window; /* if not, a kinked pair moves the window's start to its top */
} verdict;

INLINE verdict judge_pair(const group_search *search, const middle_point *middle,
                          const bottom_doublet *bottom, uint j)
{
    const float4 top = search->tops.at[j];
    const float kink = bottom->c - top.z;
    const float error = has_variances(middle) ? error_with(search, middle, bottom, j) : 0.0f;
    pair_fit fit = fit_pair(search->job->cuts, bottom, middle->r, bottom->u, bottom->v, top.x,
                            top.y, kink * kink, error);
    cut_on_triplet_time(search->job, middle, bottom->row, true, as_uint(top.w), &fit);
    /* Far tops below the bottom were dropped before. One that rounding makes far only now must not
       end the window, which would hide the pairs above it. */
    return (verdict){fit, (is_far(bottom, kink * kink, error) | fit.kinked) & (kink < 0.0f)};
}

/* Returns where the bottom moves the start of the window. The tops before `first` are far. */
INLINE uint meet_tops(const group_search *search, const middle_frame *frame, uint tag,
                      const bottom_doublet *bottom, uint first, uint end, ring *pairs)
{
    const middle_point *middle = &frame->point;
    uint window_start = has_variances(middle) ? first : skip_far_tops(search, bottom, &first, end);
    for (bool closed = false; first < end && !closed; first += 32) {
        uint marked =
            mark_pairs(search, middle, bottom, first, min(end, first + 32), &window_start, &closed);
        while (marked) {
            const uint j = first + lowest_bit(marked);
            marked &= marked - 1;
            const verdict v = judge_pair(search, middle, bottom, j);
            if (v.ends_window) {
                marked = 0;
                closed = true;
            } else if (v.fit.good) {
                add_candidate(search, bottom, pairs, tag | j, v.fit.b, v.fit.s, v.fit.impact);
            } else if (v.fit.kinked) {
                window_start = max(window_start, j);
            }
        }
    }
    return window_start;
}

#ifdef TOPS
#define QUEUE_LENGTH (QUEUE_WORDS(TOPS) / 2)
#else
#define QUEUE_LENGTH 0
#endif

#endif

INLINE bottom_doublet bottom_from(const group_search *search, const middle_point *middle,
                                  const doublet *d, uint row)
{
    const float error = has_variances(middle) ? doublet_error(search->job, middle, d, row) : 0.0f;
    return bottom_of(search->job->cuts, row, d->c, d->u, d->v, d->inverse_chord, error);
}

/* Returns window_start, or 0 if the window has not moved past the middle's first top. That place
 * must stay unmarked, since it is also the end of the tops of the middle before. */
INLINE uint moved_start(const group_search *search, local const middle_state *middle,
                        uint window_start)
{
    return window_start && window_start > search->sort.bounds[middle->scale.first] ? window_start
                                                                                   : 0;
}
