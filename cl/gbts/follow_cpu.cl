/* Runs the filter's rounds in the CPU shape: depth first below each head, so that paths share their
 * first steps. */

typedef struct path_step {
    track_filter filter;
    uint branch; /* the next to try */
    bool goes_on;
} path_step;

INLINE bool is_masked(const gbts_job *job, uint edge, uint round)
{
    return IS_MASKED(shared_peek(&EDGE_STATES[edge].word), round);
}

INLINE void find_best_path(const gbts_job *job, uint head, uint round, local edge_path *path,
                           local edge_path *best)
{
    path_step steps[MAX_LEVEL];
    const float4 outer = POINTS[ENDS[head].y], inner = POINTS[ENDS[head].x];
    const float2 frame = head_frame(outer, inner);
    steps[0] = (path_step){filter_start(frame, outer, inner), EDGE_STATES[head].first_link, false};
    path->edges[0] = head;
    best->length = 0;
    for (uint length = filter_step(job->cuts, frame, &steps[0].filter, inner); length;) {
        path_step *last = &steps[length - 1];
        if (!last->branch) {
            path->length = length--;
            path->score = last->filter.score;
            if (!last->goes_on && is_better(job, path->edges, path->length, path->score, best))
                *best = *path;
            continue;
        }
        global const gbts_branch *branch = &BRANCHES[last->branch];
        last->branch = branch->next;
        fetch_ahead(&BRANCHES[branch->below]);
        fetch_ahead(&BRANCHES[branch->next]);
        if (!branch->paths || is_masked(job, branch->edge, round)) continue;
        last->goes_on = true;
        track_filter filter = last->filter;
        if (!filter_step(job->cuts, frame, &filter, vload4(0, branch->point))) continue;
        steps[length] = (path_step){filter, branch->below, false};
        path->edges[length++] = branch->edge;
    }
}

/* The graph does not fit in a core's cache, so a head's data is fetched in three steps, 6, 4 and 2
 * heads ahead. Each step reads what the one before has fetched. */
INLINE void fetch_heads_ahead(const gbts_job *job, global const uint *heads, uint place, uint last)
{
    const uint far = heads[min(place + 6, last)], middle = heads[min(place + 4, last)],
               near = heads[min(place + 2, last)];
    fetch_ahead(&EDGE_STATES[far]);
    fetch_ahead(&ENDS[far]);
    fetch_ahead(&SLOPES[far]);
    fetch_ahead(&BRANCHES[EDGE_STATES[middle].first_link]);
    fetch_ahead(&POINTS[ENDS[middle].x]);
    fetch_ahead(&POINTS[ENDS[middle].y]);
    global const gbts_branch *first = &BRANCHES[EDGE_STATES[near].first_link];
    fetch_ahead(&EDGE_STATES[first->edge]);
    fetch_ahead(&BRANCHES[first->below]);
    fetch_ahead(&BRANCHES[first->next]);
}

KERNEL gbts_follow(JOB_PARAMETERS, uint first_round, uint last_round)
{
    local edge_path path, best;
    OPEN_JOB;
    for (uint round = first_round; round >= last_round && !is_stopped(job); round--) {
        FOR_EACH_IN_EVENT (i, 0, STATE->slots[round]) {
            fetch_heads_ahead(job, HEADS(round), i, STATE->slots[round] - 1);
            const uint head = HEADS(round)[i];
            if (is_masked(job, head, round)) continue;
            find_best_path(job, head, round, &path, &best);
            const uint candidate = start_candidate(job, &best);
            if (candidate == NONE) continue;
            for (uint place = 0; place <= best.length; place++)
                fill_candidate(job, &best, candidate, place);
            for (uint place = 0; masks_edges(job, head) && place < best.length; place++) {
                global uint *word = &EDGE_STATES[best.edges[place]].word;
                shared_store(word, shared_peek(word) | round << MASK_SHIFT);
            }
        }
    }
}
