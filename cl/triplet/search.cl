/* What a group knows while it searches. In the GPU shape it has a pack of several middles, whose
   lists share its memory; in the CPU shape, one. */

#define PACK ((GROUP + RANGES - 1) / RANGES)

typedef struct middle_state {
    middle_frame frame;
    bucket_scale scale; /* of its tops' c */
    uint largest_error; /* the bits of that of its tops */
    uint bottoms, visible, alive;
    uint first_pick;
    uint unused[3]; /* as in middle_frame */
} middle_state;

typedef struct pack_state {
    middle_state middles[PACK];
    uint candidates;
    uint queued,
        queue_end; /* the pairs that asked for a place in the queue, and the first refused */
    uint has_lost_candidates;
    uint spent; /* the budget of work; this one lasts from pack to pack */
} pack_state;

#define HIDDEN 0x80000000u
#define MIDDLE_SHIFT 28
#define TOP_BITS ((1u << MIDDLE_SHIFT) - 1)

/* A good pair. Those of one bottom form a ring. */
typedef struct candidate {
    uint bottom; /* its row; once weighed, with the pick's flags in the two high bits */
    float bottom_c;
    /* Its place among the sorted tops, then the middle's number in the pack from MIDDLE_SHIFT on,
       then HIDDEN if the window has moved past it. */
    uint top;
    uint next;
    float curvature; /* until it is placed, this and position hold the b and s of its pair_fit */
    float score; /* the impact parameter; once weighed, the weight, or -INFINITY if it is dropped */
    float position; /* of the top, for telling supporting tops apart */
} candidate;

/* A GPU gets a top in one load, and a CPU a vector of one field. */
typedef struct top_list {
#if LANES == 1
    SCRATCH float4 *at;     /* u, v, c and the bits of the row */
    SCRATCH float2 *errors; /* the error and the inverse chord */
#else
    SCRATCH float *c, *u, *v, *error, *inverse_chord;
    SCRATCH uint *row;
#endif
} top_list;

typedef struct search {
    const triplet_job *job;
    local pack_state *pack;
    bool charged; /* an earlier tier has paid for the work on these middles */

    top_list found, tops; /* as they come, and sorted by middle and c */
    SCRATCH uint *found_buckets;
    bucket_sort sort;
    /* For each place among the tops, the first bottom, as closer_of orders them, that moves the
       start of Acts' window there. They take over the sort's keys and ties. */
    SCRATCH ulong *closers;
    SCRATCH float *weights; /* of the living candidates, by middle; they take over the closers */
    SCRATCH candidate *candidates; /* they take over the found tops */
    uint candidate_capacity;
} search;

/* With variances, a list holds only TOPS_WITH_ERRORS(capacity) tops. */
INLINE top_list top_list_in(SCRATCH float *words, size_t capacity)
{
    const size_t n = capacity + PADDING, shorter = TOPS_WITH_ERRORS(capacity);
#if LANES == 1
    const top_list list = {(SCRATCH float4 *)words, (SCRATCH float2 *)(words + 4 * shorter)};
#else
    const top_list list = {words,         words + n,     words + 2 * n,
                           words + 4 * n, words + 5 * n, (SCRATCH uint *)words + 3 * n};
#endif
    return list;
}

/* words has LIST_WORDS. */
INLINE search search_in(const triplet_job *job, local pack_state *pack, SCRATCH uint *words,
                        uint top_capacity, uint candidate_capacity)
{
    const size_t n = top_capacity + PADDING, list = TOP_WORDS(LANES == 1) * n;
    SCRATCH uint *bounds = words + list, *sorting = bounds + BUCKETS_PER_TOP * n;
    SCRATCH uint *passing = sorting + SORT_WORDS((size_t)top_capacity, (size_t)candidate_capacity);
    const search s = {job,
                      pack,
                      false,
                      top_list_in((SCRATCH float *)passing, top_capacity),
                      top_list_in((SCRATCH float *)words, top_capacity),
                      passing + list,
                      {bounds, (SCRATCH float *)sorting, sorting + n},
                      (SCRATCH ulong *)sorting,
                      (SCRATCH float *)sorting,
                      (SCRATCH candidate *)passing,
                      candidate_capacity};
    return s;
}

#if LANES == 1
#define top_c(s, j) ((s)->tops.at[j].z)
#define top_row(s, j) as_uint((s)->tops.at[j].w)
#else
#define top_c(s, j) ((s)->tops.c[j])
#define top_row(s, j) ((s)->tops.row[j])
#endif

/* The middle's first top and the one after its last, once they are sorted. */
INLINE uint2 tops_of(const search *s, local const middle_state *middle)
{
    return (uint2)(s->sort.bounds[middle->scale.first], s->sort.bounds[middle->scale.last + 1]);
}

/* A chord is longer than dr, so c may lie somewhat nearer to 0 than the slopes do. */
INLINE void start_middle(local middle_state *middle, middle_point point, float2 slopes,
                         uint first_bucket, uint top_partners)
{
    const float low = fmin(slopes.x, 0.8f * slopes.x), high = fmax(slopes.y, 0.8f * slopes.y);
    const uint buckets = BUCKETS_PER_TOP * top_partners + 1;
    const middle_state fresh = {
        frame_of(point),
        {low, (float)buckets / fmax(high - low, 1e-6f), first_bucket, first_bucket + buckets - 1},
        0,
        0,
        0,
        0,
        NONE};
    *middle = fresh;
}

INLINE void store_counts(const search *s, local const middle_state *middle, uint tops)
{
    s->job->searched[middle->frame.point.rank] =
        (uint4)(tops, middle->bottoms, middle->visible, middle->first_pick);
}

/* Steps short of a unit are free: the partners that were paid for beforehand bound them. */
INLINE bool pay(const search *s, local const middle_state *middle, ulong steps)
{
    if (steps < WORK_UNIT) return true;
    if (charge_work(s->job, middle->frame.point.event, steps / WORK_UNIT)) return true;
    group_raise(&s->pack->spent, 1u);
    return false;
}

/* For the steps that a middle repeats when it moves to another tier. */
INLINE bool pay_once(const search *s, local const middle_state *middle, ulong steps)
{
    return steps < WORK_UNIT || s->charged || pay(s, middle, steps);
}

INLINE ulong closer_of(float c, uint row)
{
    return (ulong)ordered_bits(c) << 32 | row;
}

/* The good pairs of one bottom so far. */
typedef struct ring {
    uint count, first, last;
} ring;

/* b, slope2 and impact are the b, s and impact of a pair_fit. */
INLINE void add_candidate(const search *s, const bottom_doublet *bottom, ring *own, uint top,
                          float b, float slope2, float impact)
{
    const uint place = group_increment(&s->pack->candidates);
    if (!own->count++) own->first = own->last = place;
    if (place < s->candidate_capacity) {
        const candidate added = {bottom->row, bottom->c, top, own->first, b, impact, slope2};
        s->candidates[place] = added;
        s->candidates[own->last].next = place;
    } else if (LANES == 1) {
        group_raise(&s->pack->has_lost_candidates, 1u);
    }
    own->last = place;
}

/* None if the plan alone was past the budget of work. */
INLINE uint listed_middles(const triplet_job *job, uint list)
{
    return job->state->planned_too_much ? 0 : job->state->listed[list];
}
