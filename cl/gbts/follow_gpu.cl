/* The rounds in the GPU shape: a group takes a few heads, and an item each of their paths, which it
   finds by its number. */

INLINE bool all_are_masked(const gbts_job *job, uint branch, uint round)
{
    for (; branch; branch = BRANCHES[branch].next)
        if (!is_masked(job, BRANCHES[branch].edge, round)) return false;
    return true;
}

/* A path that masks cut short has all the numbers of the paths that it would have led to, and
   counts for the first. */
INLINE void try_path(const gbts_job *job, uint head, uint round, uint number, local edge_path *out)
{
    const uint2 ends = ENDS[head];
    const float4 outer = POINTS[ends.y];
    float4 point = POINTS[ends.x];
    const float2 frame = head_frame(outer, point);
    track_filter filter = filter_start(frame, outer, point);
    uint length = 1, next = EDGE_STATES[head].first_link;
    out->edges[0] = head;
    out->length = 0;
#pragma unroll 1
    for (;; length++) {
        /* The loads come first, to arrive while the filter works. */
        uint4 branch = 0;
        float4 next_point = 0.0f;
        uint rest = number;
#pragma unroll 1
        for (uint place = next; place; place = branch.y) {
            rest -= branch.w;
            next_point = *(global const float4 *)BRANCHES[place].point;
            branch = *(global const uint4 *)&BRANCHES[place].edge;
            if (rest < branch.w) break;
        }
        const uint word = shared_peek(&EDGE_STATES[branch.x].word);
        if (!filter_step(job->cuts, frame, &filter, point)) return;
        if (!branch.w) break;
        if (IS_MASKED(word, round)) {
            if (number || !all_are_masked(job, next, round)) return;
            break;
        }
        out->edges[length] = branch.x;
        point = next_point;
        number = rest;
        next = branch.z;
    }
    out->length = length;
    out->score = filter.score;
}

enum { MOST_HEADS = GROUP < 32 ? GROUP : 32 };

typedef struct head_space {
    edge_path tried[GROUP], best[MOST_HEADS];
    uint heads[MOST_HEADS], first_paths[MOST_HEADS], candidates[MOST_HEADS];
    group_space sums;
} head_space;

/* The last that starts by this path. */
INLINE uint head_of_path(local const head_space *space, uint heads, uint path)
{
    uint own = 0;
    for (uint left = heads; left > 1; left -= left / 2)
        own += space->first_paths[own + left / 2] <= path ? left / 2 : 0;
    return own;
}

INLINE void keep_best(const gbts_job *job, local head_space *space, uint begin, uint end)
{
    local const edge_path *best = &space->best[ITEM];
    float score = best->length ? best->score : -INFINITY;
#pragma unroll 1
    for (uint i = begin; i < end; i++) {
        local const edge_path *own = &space->tried[i];
        if (own->length &&
            (own->score > score || (own->score == score && is_better(job, own, best)))) {
            best = own;
            score = own->score;
        }
    }
    const uint length = best->length;
    for (uint place = 0; place < length; place++)
        space->best[ITEM].edges[place] = best->edges[place];
    space->best[ITEM].length = length;
    space->best[ITEM].score = score;
}

INLINE void follow_heads(const gbts_job *job, global const uint *list, uint heads, uint round,
                         local head_space *space)
{
    const bool leads = ITEM < heads;
    const uint head = leads ? list[ITEM] : 0,
               word = leads ? shared_peek(&EDGE_STATES[head].word) : 0;
    const uint paths = IS_MASKED(word, round) ? 0 : PATHS_OF(word);
    uint total;
    const uint first_path = group_scan(paths, &space->sums, &total);
    if (leads) {
        space->heads[ITEM] = head;
        space->first_paths[ITEM] = first_path;
        space->best[ITEM].length = 0;
    }
    group_barrier();
#pragma unroll 1
    for (uint first = 0; first < total; first += GROUP) {
        const uint path = first + ITEM, own = head_of_path(space, heads, path);
        if (path < total)
            try_path(job, space->heads[own], round, path - space->first_paths[own],
                     &space->tried[ITEM]);
        group_barrier();
        if (leads)
            keep_best(job, space, clamp(first_path, first, first + GROUP) - first,
                      clamp(first_path + paths, first, first + GROUP) - first);
        group_barrier();
    }
    if (leads) space->candidates[ITEM] = start_candidate(job, &space->best[ITEM]);
    group_barrier();
    FOR_EACH_IN_GROUP (i, heads * (round + 1)) {
        const uint own = i / (round + 1), place = i % (round + 1);
        if (space->candidates[own] != NONE && place <= space->best[own].length)
            fill_candidate(job, &space->best[own], space->candidates[own], place, round);
    }
    group_barrier();
}

KERNEL gbts_follow(JOB_PARAMETERS, uint first_round, uint last_round)
{
    local head_space space;
    OPEN_JOB;
    const bool stopped = is_stopped(job);
    const uint groups = (uint)get_num_groups(0);
    for (uint round = first_round; round >= last_round; round--) {
        const uint heads = stopped ? 0 : STATE->heads[round],
                   each = min(heads / groups + 1, (uint)MOST_HEADS);
        for (uint first = (uint)get_group_id(0) * each; first < heads; first += groups * each)
            follow_heads(job, HEADS(round) + first, min(each, heads - first), round, &space);
    }
}
