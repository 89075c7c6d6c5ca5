/* The lists that a group keeps while it searches one middle, and the sorting of its tops. */

#define HIDDEN 0x80000000u

/* A good pair. Those of one bottom form a ring. */
typedef struct candidate {
    uint bottom; /* its row; once weighed, with the pick's flags in the two high bits */
    float bottom_c;
    uint top; /* its place among the sorted tops, plus HIDDEN if the window has moved past it */
    uint next;
    float curvature;
    float score;    /* the impact parameter; once weighed, the weight, or -INFINITY if dropped */
    float position; /* of the top, for telling supporting tops apart */
} candidate;

typedef struct top_list {
    SCRATCH float *c, *u, *v, *error, *inverse_chord;
    SCRATCH uint *row;
} top_list;

/* Counts that the items of a group share. */
typedef struct middle_tally {
    uint tops, candidates, alive, rivals_before, largest_error, first_pick;
    uint spent; /* the budget of work; this one lasts from middle to middle */
} middle_tally;

typedef struct search {
    const triplet_job *job;
    middle_frame frame;
    bool charged; /* an earlier tier has paid for this middle's work */
    local middle_tally *tally;

    top_list found, tops; /* as they come, and sorted by c */
    SCRATCH uint *found_buckets;
    bucket_sort sort;
    /* For each place among the tops, the first bottom in the order of (c, row) that moves the start
       of Acts' window there. They take over the sort's keys and ties. */
    SCRATCH uint *closer_c, *closer_row;
    SCRATCH candidate *candidates; /* they take over the found tops */
    uint candidate_capacity;
} search;

/* words and errors have the sizes LIST_WORDS and ERROR_WORDS. */
INLINE search search_in(const triplet_job *job, SCRATCH uint *words, SCRATCH uint *errors,
                        uint top_capacity, uint candidate_capacity, local middle_tally *tally)
{
    const size_t n = top_capacity + PADDING;
    SCRATCH float *lasting = (SCRATCH float *)words, *error = (SCRATCH float *)errors;
    SCRATCH float *passing = lasting + (6 + BUCKETS_PER_TOP) * n;
    const top_list tops = {lasting, lasting + n, lasting + 2 * n, error, error + n, words + 3 * n};
    const top_list found = {passing,       passing + n,   passing + 2 * n,
                            error + 2 * n, error + 3 * n, (SCRATCH uint *)passing + 3 * n};
    search s;
    s.job = job;
    s.tally = tally;
    s.tops = tops;
    s.found = found;
    s.found_buckets = (SCRATCH uint *)passing + 4 * n;
    s.sort.keys = lasting + 4 * n;
    s.closer_c = words + 4 * n;
    s.sort.ties = s.closer_row = words + 5 * n;
    s.sort.bounds = words + 6 * n;
    s.candidates = (SCRATCH candidate *)passing;
    s.candidate_capacity = candidate_capacity;
    return s;
}

INLINE void clear_tally(local middle_tally *tally)
{
    tally->tops = tally->candidates = tally->alive = tally->rivals_before = 0;
    tally->largest_error = 0;
}

/* Steps short of a unit are free: the partners that were paid for beforehand bound them. */
INLINE bool pay(const search *s, ulong steps)
{
    if (steps < WORK_UNIT) return true;
    if (charge_work(s->job, s->frame.point.event, steps / WORK_UNIT)) return true;
    group_raise(&s->tally->spent, 1u);
    return false;
}

/* For the steps that a middle repeats when it moves to another tier. */
INLINE bool pay_once(const search *s, ulong steps)
{
    return s->charged || pay(s, steps);
}

/* A chord is longer than dr, so c may lie somewhat nearer to 0 than the slopes do. */
INLINE void span_buckets(search *s, float2 slopes, uint top_partners)
{
    const float low = fmin(slopes.x, 0.8f * slopes.x), high = fmax(slopes.y, 0.8f * slopes.y);
    s->sort.buckets = BUCKETS_PER_TOP * top_partners + 1;
    s->sort.low = low;
    s->sort.buckets_per_unit = (float)s->sort.buckets / fmax(high - low, 1e-6f);
    sort_clear(&s->sort);
}

/* The found tops must have been counted into their buckets. Returns their number, or 0 once the
   budget of work is spent. */
INLINE uint sort_tops(const search *s, uint count, local group_space *space)
{
    const bucket_sort *sort = &s->sort;
    const top_list *found = &s->found, *tops = &s->tops;
    sort_start_buckets(sort, space);
    group_barrier();
    FOR_EACH_IN_GROUP (i, count) sort_place(sort, s->found_buckets[i], found->c[i], found->row[i]);
    group_barrier();
    FOR_EACH_IN_GROUP (i, count) {
        const uint bucket = s->found_buckets[i], row = found->row[i];
        const float c = found->c[i];
        if (pay_once(s, (sort->bounds[bucket + 1] - sort->bounds[bucket]) / 4)) {
            const uint place = sort_rank(sort, bucket, c, row);
            tops->c[place] = c;
            tops->u[place] = found->u[i];
            tops->v[place] = found->v[i];
            tops->row[place] = row;
            if (s->frame.point.has_variances) {
                tops->error[place] = found->error[i];
                tops->inverse_chord[place] = found->inverse_chord[i];
                group_raise(&s->tally->largest_error, as_uint(found->error[i]));
            }
        }
    }
    group_barrier();
    const bool spent = s->tally->spent;
    FOR_EACH_IN_GROUP (i, count + 1) s->closer_c[i] = NONE;
    group_barrier();
    return spent ? 0 : count;
}

/* The good pairs of one bottom so far. */
typedef struct ring {
    uint count, first, last;
} ring;

INLINE void add_candidate(const search *s, const bottom_doublet *bottom, ring *own, uint top,
                          float curvature, float impact)
{
    const uint place = group_increment(&s->tally->candidates);
    if (!own->count++) own->first = own->last = place;
    if (place < s->candidate_capacity) {
        SCRATCH candidate *added = &s->candidates[place];
        added->bottom = bottom->row;
        added->bottom_c = bottom->c;
        added->top = top;
        added->next = own->first;
        added->curvature = curvature;
        added->score = impact;
        s->candidates[own->last].next = place;
    }
    own->last = place;
}
