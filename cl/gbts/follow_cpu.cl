/* The rounds in the CPU shape: depth first below each head, so that paths share their first steps.
 */

typedef struct path_step {
    track_filter filter;
    uint link; /* the next to try */
    bool goes_on;
} path_step;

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
        if (!last->link) {
            path->length = length--;
            path->score = last->filter.score;
            if (!last->goes_on && is_better(job, path, best)) *best = *path;
            continue;
        }
        const gbts_link link = LINKS[last->link];
        const uint word = shared_load(&EDGE_STATES[link.edge].word);
        last->link = link.next;
        if (LEVEL_OF(word) != round - length || IS_MASKED(word, round)) continue;
        last->goes_on = true;
        track_filter filter = last->filter;
        if (!filter_step(job->cuts, frame, &filter, POINTS[link.inner_node])) continue;
        steps[length] = (path_step){filter, EDGE_STATES[link.edge].first_link, false};
        path->edges[length++] = link.edge;
    }
}

KERNEL gbts_follow(JOB_PARAMETERS, uint first_round, uint last_round)
{
    local edge_path path, best;
    OPEN_JOB;
    for (uint round = first_round; round >= last_round && !is_stopped(job); round--) {
        FOR_EACH_IN_EVENT (i, 0, STATE->heads[round]) {
            const uint head = HEADS(round)[i];
            if (IS_MASKED(shared_load(&EDGE_STATES[head].word), round)) continue;
            find_best_path(job, head, round, &path, &best);
            const uint candidate = start_candidate(job, &best);
            for (uint place = 0; candidate != NONE && place <= best.length; place++)
                fill_candidate(job, &best, candidate, place, round);
        }
    }
}
