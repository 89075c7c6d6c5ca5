/* In the CPU shape, tests a bottom against the tops within its reach, with a lane for each top. */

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

#define screen_bottom(search, frame, bottom, first, end, variances) NONE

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

/* Most bottoms have one vector of tops and no good pair. For those this gives the start of the
   window, and for the others NONE. With no branch and no store, the divisions of several bottoms
   overlap. */
INLINE uint screen_bottom(const group_search *search, const middle_frame *frame,
                          const bottom_doublet *bottom, uint first, uint end, bool variances)
{
    const verdicts v = judge_tops(search, frame, bottom, first, end, variances);
    return (first + highest_bit(v.starts | 1)) | -(uint)((v.good != 0) | (end - first > LANES));
}

#endif
