/* A path of edges from a head inwards, and the candidate that the best one becomes. */

typedef struct edge_path {
    uint edges[MAX_LEVEL];
    uint length; /* 0 for none */
    float score;
    uint unused; /* an odd size keeps items on different banks */
} edge_path;

INLINE bool is_masked(const gbts_job *job, uint edge, uint round)
{
    return IS_MASKED(shared_peek(&EDGE_STATES[edge].word), round);
}

/* From the innermost hit on. */
INLINE uint row_on_path(const gbts_job *job, local const edge_path *path, uint place)
{
    return ROWS[place < path->length ? ENDS[path->edges[path->length - 1 - place]].x
                                     : ENDS[path->edges[0]].y];
}

INLINE bool is_better(const gbts_job *job, local const edge_path *own, local const edge_path *other)
{
    if (!own->length || !other->length) return own->length;
    if (own->score != other->score) return own->score > other->score;
    for (uint place = 0; place <= min(own->length, other->length); place++) {
        const uint row = row_on_path(job, own, place), other_row = row_on_path(job, other, place);
        if (row != other_row) return row < other_row;
    }
    return own->length < other->length;
}

/* Returns its place, or NONE if the path yields no candidate. */
INLINE uint start_candidate(const gbts_job *job, local const edge_path *path)
{
    if (path->length < job->cuts->least_level) return NONE;
    const uint place = atomic_inc(&STATE->candidates);
    if (!has_room(job, NEED_HEADS, place, 1, job->layout->heads)) return NONE;
    CANDIDATES[place].quality = -path->score / (float)(path->length + 1);
    CANDIDATES[place].hits = path->length + 1;
    return place;
}

/* For each place from 0 to the path's length. */
INLINE void fill_candidate(const gbts_job *job, local const edge_path *path, uint candidate,
                           uint place, uint round)
{
    const float slope = SLOPES[path->edges[0]];
    CANDIDATES[candidate].rows[place] = row_on_path(job, path, place);
    if (place == path->length ||
        (slope >= job->cuts->least_unmasking && slope <= job->cuts->most_unmasking))
        return;
    global uint *word = &EDGE_STATES[path->edges[place]].word;
    const uint old = shared_peek(word);
    if (!(old >> MASK_SHIFT)) shared_store(word, old | round << MASK_SHIFT);
}
