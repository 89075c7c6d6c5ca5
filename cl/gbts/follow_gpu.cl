/* The rounds in the GPU shape: a team of items takes a head, and each item whole paths, which it
   finds by their numbers. */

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
        uint4 link;
        uint rest = number, below;
        bool any_open = false, passed = false, found = false;
        while (next && !found) {
            link = *(global const uint4 *)&LINKS[next];
            const uint word = shared_load(&EDGE_STATES[link.x].word);
            below = EDGE_STATES[link.x].first_link;
            next = link.z;
            if (LEVEL_OF(word) != round - length) continue;
            const bool open = !IS_MASKED(word, round), is_own = !passed && rest < PATHS_OF(word);
            any_open |= open;
            passed |= is_own;
            found = is_own && open;
            if (!passed) rest -= PATHS_OF(word);
        }
        if (!found && (any_open || number)) return;
        /* Loaded first, to arrive while the filter works. */
        const float4 next_point = POINTS[found ? link.y : ends.x];
        if (!filter_step(job->cuts, frame, &filter, point)) return;
        if (!found) break;
        out->edges[length] = link.x;
        point = next_point;
        number = rest;
        next = below;
    }
    out->length = length;
    out->score = filter.score;
}

typedef struct team_space {
    edge_path paths[2 * GROUP]; /* each item's best and present one */
    uint best[GROUP], candidate[GROUP];
} team_space;

/* As large as the layer's items allow. */
INLINE uint team_size(uint heads)
{
    const uint each = (uint)get_global_size(0) / max(heads, 1u);
    return min(1u << highest_bit(max(each, 4u)), (uint)GROUP);
}

INLINE void follow_head(const gbts_job *job, uint head, uint round, uint team,
                        local team_space *space)
{
    const uint member = ITEM % team, leader = ITEM - member;
    const uint word = head == NONE ? 0 : shared_load(&EDGE_STATES[head].word);
    const uint paths = IS_MASKED(word, round) ? 0 : PATHS_OF(word);
    uint best = ITEM, spare = GROUP + ITEM;
    space->paths[best].length = 0;
    for (uint number = member; number < paths; number += team) {
        try_path(job, head, round, number, &space->paths[spare]);
        if (!is_better(job, &space->paths[spare], &space->paths[best])) continue;
        best ^= GROUP;
        spare ^= GROUP;
    }
    space->best[ITEM] = best;
    group_barrier();
    if (member == 0) {
        for (uint i = 1; i < min(team, paths); i++)
            if (is_better(job, &space->paths[space->best[ITEM + i]], &space->paths[best]))
                best = space->best[ITEM + i];
        space->best[ITEM] = best;
        space->candidate[ITEM] = start_candidate(job, &space->paths[best]);
    }
    group_barrier();
    local const edge_path *winner = &space->paths[space->best[leader]];
    const uint candidate = space->candidate[leader];
    for (uint place = member; candidate != NONE && place <= winner->length; place += team)
        fill_candidate(job, winner, candidate, place, round);
    group_barrier();
}

KERNEL gbts_follow(JOB_PARAMETERS, uint first_round, uint last_round)
{
    local team_space space;
    OPEN_JOB;
    const bool stopped = is_stopped(job);
    for (uint round = first_round; round >= last_round; round--) {
        const uint heads = stopped ? 0 : STATE->heads[round], team = team_size(heads),
                   teams = GROUP / team;
        for (uint first = (uint)get_group_id(0) * teams; first < heads;
             first += (uint)get_num_groups(0) * teams) {
            const uint own = first + ITEM / team;
            follow_head(job, own < heads ? HEADS(round)[own] : NONE, round, team, &space);
        }
    }
}
