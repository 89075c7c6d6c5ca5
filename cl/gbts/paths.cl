/* A path of edges from a head inwards, and the candidate that the best one becomes. */

/* It has an odd number of words, which keeps adjacent items on different banks of local memory. */
typedef struct edge_path {
    uint edges[MAX_LEVEL];
    uint length; /* 0 for none */
    float score;
    float quality; /* set once the path has become a candidate */
} edge_path;

/* The row of a path's hit, with places counted from the innermost hit. */
INLINE uint row_on_path(const gbts_job *job, local const uint *edges, uint length, uint place)
{
    return ROWS[place < length ? ENDS[edges[length - 1 - place]].x : ENDS[edges[0]].y];
}

/* The higher score wins. Equal scores are decided by the rows of the hits. */
INLINE bool is_better(const gbts_job *job, local const uint *edges, uint length, float score,
                      local const edge_path *other)
{
    if (!other->length) return true;
    if (score != other->score) return score > other->score;
    for (uint place = 0; place <= min(length, other->length); place++) {
        const uint row = row_on_path(job, edges, length, place),
                   other_row = row_on_path(job, other->edges, other->length, place);
        if (row != other_row) return row < other_row;
    }
    return length < other->length;
}

/* Whether the head's candidate uses up its edges. */
INLINE bool masks_edges(const gbts_job *job, uint head)
{
    return SLOPES[head] < job->cuts->least_unmasking || SLOPES[head] > job->cuts->most_unmasking;
}

/* Makes a candidate of the path, as yet without hits. Returns its place, or NONE if the path is too
 * short or there is no room. */
INLINE uint start_candidate(const gbts_job *job, local edge_path *path)
{
    if (path->length < job->cuts->least_level) return NONE;
    const uint place = layer_increment(&STATE->candidates);
    if (!has_room(job, NEED_CANDIDATES, place, 1, job->layout->candidates)) return NONE;
    /* The claims on its hits must have these very bits, which a second division need not give. */
    const float quality = -path->score / (float)(path->length + 1);
    CANDIDATES[place].quality = path->quality = quality;
    CANDIDATES[place].next_tie = layer_exchange(&FIRST_TIE(quality), place + 1);
    CANDIDATES[place].hits = path->length + 1;
    return place;
}

/* Gives the candidate one of its hits, and claims that hit. Call it for each place from 0 to the
 * path's length. */
INLINE void fill_candidate(const gbts_job *job, local const edge_path *path, uint candidate,
                           uint place)
{
    const uint row = CANDIDATES[candidate].rows[place] =
        row_on_path(job, path->edges, path->length, place);
    layer_raise(&OWNERS[row], ~ordered_bits(path->quality));
}
