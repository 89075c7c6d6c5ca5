/* What a group knows while it searches. In the GPU shape it has a pack of several middles, whose
   lists share its memory; in the CPU shape, one. */

#define PACK PACK_OF(GROUP)

typedef struct middle_state {
    middle_frame frame;
    bucket_scale scale; /* of its tops' c */
    uint largest_error; /* the bits of the largest variance of c among its tops */
    uint bottoms, visible, alive;
    uint first_pick;
    uint unused[3]; /* as in middle_frame */
} middle_state;

typedef struct pack_state {
    middle_state middles[PACK];
    uint candidates;
    /* The pairs that asked for a place in the queue, and the first place that was refused. */
    uint queued, queue_end;
    uint has_lost_candidates;
    uint spent; /* set once the budget of work is spent; it lasts from pack to pack */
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

typedef struct group_search {
    const triplet_job *job;
    local pack_state *pack;
    bool charged; /* an earlier try has paid for the work on these middles */

    top_list found, tops; /* as they come, and sorted by middle and c */
    SCRATCH uint *found_buckets;
    bucket_sort sort;
    /* For each place among the tops, the first bottom, as closer_of orders them, that moves the
       start of Acts' window there. They reuse the memory of the sort's keys and ties. */
    SCRATCH ulong *closers;
    SCRATCH float *weights;        /* of the living candidates, by middle; they reuse the closers */
    SCRATCH candidate *candidates; /* they reuse the found tops */
    uint candidate_capacity;
} group_search;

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

/* Lays a group's lists out in `words`, which are LIST_WORDS long. */
INLINE group_search search_in(const triplet_job *job, local pack_state *pack, SCRATCH uint *words,
                              uint top_capacity, uint candidate_capacity)
{
    const size_t n = top_capacity + PADDING, list = TOP_WORDS(LANES == 1) * n;
    SCRATCH uint *bounds = words + list, *sorting = bounds + BUCKETS_PER_TOP * n;
    SCRATCH uint *passing = sorting + SORT_WORDS((size_t)top_capacity, (size_t)candidate_capacity);
    const group_search search = {job,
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
    return search;
}

#if LANES == 1
#define top_c(search, j) ((search)->tops.at[j].z)
#define top_row(search, j) as_uint((search)->tops.at[j].w)
#else
#define top_c(search, j) ((search)->tops.c[j])
#define top_row(search, j) ((search)->tops.row[j])
#endif

/* The middle's first top and the one after its last, once they are sorted. */
INLINE uint2 tops_of(const group_search *search, local const middle_state *middle)
{
    return (uint2)(search->sort.bounds[middle->scale.first],
                   search->sort.bounds[middle->scale.last + 1]);
}

/* Resets a middle's state, and spreads its buckets over the range of c that its tops can have. A
 * chord is longer than dr, so c may lie somewhat nearer to 0 than the slopes do. */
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

INLINE void store_counts(const group_search *search, local const middle_state *middle, uint tops)
{
    search->job->searched[middle->frame.point.rank] =
        (uint4)(tops, middle->bottoms, middle->visible, middle->first_pick);
}

/* Charges steps to the event's budget, and returns false if that is spent. Fewer steps than a unit
 * are free, since their total is bounded by the partners that the plan has charged. */
INLINE bool pay(const group_search *search, local const middle_state *middle, ulong steps)
{
    if (steps < WORK_UNIT) return true;
    if (charge_work(search->job, middle->frame.point.event, steps / WORK_UNIT)) return true;
    group_raise(&search->pack->spent, 1u);
    return false;
}

/* The same for steps that a middle repeats when it is searched again, which are charged only
 * the first time. */
INLINE bool pay_once(const group_search *search, local const middle_state *middle, ulong steps)
{
    return steps < WORK_UNIT || search->charged || pay(search, middle, steps);
}

/* A word that orders bottoms as Acts takes them: by c, and then by row. */
INLINE ulong closer_of(float c, uint row)
{
    return (ulong)ordered_bits(c) << 32 | row;
}

/* The good pairs of one bottom so far. */
typedef struct ring {
    uint count, first, last;
} ring;

/* b, slope2 and impact are the b, s and impact of a pair_fit. */
INLINE void add_candidate(const group_search *search, const bottom_doublet *bottom, ring *pairs,
                          uint top, float b, float slope2, float impact)
{
    const uint place = group_increment(&search->pack->candidates);
    if (!pairs->count++) pairs->first = pairs->last = place;
    if (place < search->candidate_capacity) {
        const candidate added = {bottom->row, bottom->c, top, pairs->first, b, impact, slope2};
        search->candidates[place] = added;
        search->candidates[pairs->last].next = place;
    } else if (LANES == 1) {
        group_raise(&search->pack->has_lost_candidates, 1u);
    }
    pairs->last = place;
}

/* The length of a list, or 0 if the plan alone was past the budget of work. */
INLINE uint listed_middles(const triplet_job *job, uint list)
{
    return job->state->planned_too_much ? 0 : job->state->listed[list];
}
