/* Runs the filter's rounds in the GPU shape. In a turn, a group takes the heads in a few slots of
   one round, and an item each of their paths.

   Where groups may wait for each other, one launch has all rounds. Groups then draw the turns in
   order, so each waits only for groups that are already running.

   The host defines TRIAL_WORDS_AN_ITEM. If a turn's paths need more, they are tried in parts. */

enum { MOST_HEADS = GROUP / PATHS_A_SLOT, TRIAL_SPACE = TRIAL_WORDS_AN_ITEM * GROUP };

typedef struct head_turn {
    uint round, first_head, heads; /* an empty slot counts as a head without paths */
    uint awaited;                  /* the turns of the rounds before, if their masks count */
    uint is_awaited;               /* by the turns of later rounds */
} head_turn;

typedef struct head_space {
    uint trials[TRIAL_SPACE];
    edge_path best[MOST_HEADS];
    uint heads[MOST_HEADS], first_paths[MOST_HEADS], candidates[MOST_HEADS];
    uint masks[MOST_HEADS], answers;
    uint best_scores[MOST_HEADS], first_ties[MOST_HEADS]; /* as ordered_bits; of the best trials */
    head_turn next;
    uint slots[MAX_LEVEL + 1];
    group_space sums;
} head_space;

/* The place of the head that a path of the turn belongs to. */
INLINE uint head_of_path(local const head_space *space, uint heads, uint path)
{
    uint member = 0;
    for (uint left = heads; left > 1; left -= left / 2)
        member += space->first_paths[member + left / 2] <= path ? left / 2 : 0;
    return member;
}

INLINE void await_turns(const gbts_job *job, uint count)
{
    while (ITEM == 0 && count && shared_load(&STATE->turns_done) < count) {
    }
    group_barrier();
}

/* Called by the item that leads a head: keeps the best of the head's trials with the top score.
 * There is seldom more than one. */
INLINE void keep_best(const gbts_job *job, local head_space *space, uint round)
{
    local edge_path *best = &space->best[ITEM];
#pragma unroll 1
    for (uint at = space->first_ties[ITEM]; at != NONE; at = space->trials[at + TRIAL_TRIED]) {
        local const uint *trial = &space->trials[at];
        const uint length = trial[TRIAL_PASSED];
        const float score = SCORE_AFTER(trial, round, length);
        if (!is_better(job, trial + TRIAL_EDGES, length, score, best)) continue;
        for (uint place = 0; place < length; place++)
            best->edges[place] = trial[TRIAL_EDGES + place];
        best->length = length;
        best->score = score;
    }
    space->first_ties[ITEM] = NONE;
}

/* Tries `count` of the turn's paths, from `first` on, and updates each head's best path. */
INLINE void try_paths(const gbts_job *job, const head_turn *turn, uint first, uint count,
                      local head_space *space)
{
    const uint round = turn->round, words = TRIAL_WORDS(round);
    FOR_EACH_IN_GROUP (i, count) {
        const uint member = head_of_path(space, turn->heads, first + i);
        space->trials[i * words + TRIAL_HEAD] = member;
        try_path(job, space->heads[member], round, first + i - space->first_paths[member],
                 &space->trials[i * words]);
    }
    await_turns(job, turn->awaited);
    FOR_EACH_IN_GROUP (i, count) {
        local uint *trial = &space->trials[i * words];
        const uint length = trial[TRIAL_PASSED] = settle_trial(job, trial, round);
        if (length)
            atomic_max(&space->best_scores[trial[TRIAL_HEAD]],
                       ordered_bits(SCORE_AFTER(trial, round, length)));
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, count) {
        local uint *trial = &space->trials[i * words];
        const uint length = trial[TRIAL_PASSED], member = trial[TRIAL_HEAD];
        if (length && ordered_bits(SCORE_AFTER(trial, round, length)) == space->best_scores[member])
            trial[TRIAL_TRIED] = atomic_xchg(&space->first_ties[member], i * words);
    }
    group_barrier();
    if (ITEM < turn->heads) keep_best(job, space, round);
    group_barrier();
}

/* Masks the edges of the best paths, and then counts the turn as done.
 * All groups see an atomic's effect once it has returned, so the results go into `answers`, which
 * makes the items wait for them. */
INLINE void set_masks(const gbts_job *job, const head_turn *turn, local head_space *space)
{
    FOR_EACH_IN_GROUP (i, turn->heads * turn->round) {
        const uint member = i % turn->heads, place = i / turn->heads;
        local const edge_path *best = &space->best[member];
        if (space->masks[member] && best->length >= job->cuts->least_level && place < best->length)
            atomic_or(&space->answers,
                      atomic_or(&EDGE_STATES[best->edges[place]].word, turn->round << MASK_SHIFT));
    }
    group_barrier();
    if (ITEM == GROUP - 1 && turn->is_awaited) atomic_inc(&STATE->turns_done);
}

INLINE void follow_heads(const gbts_job *job, const head_turn *turn, local head_space *space)
{
    const uint round = turn->round;
    const bool leads = ITEM < turn->heads;
    const uint listed = HEADS(round)[turn->first_head + (leads ? ITEM : 0)];
    const uint head = listed == NONE ? 0 : listed;
    const uint word = listed == NONE ? 0 : shared_peek(&EDGE_STATES[head].word);
    const bool masks = masks_edges(job, head);
    uint total;
    const uint first_path =
        group_scan(leads && !IS_MASKED(word, round) ? PATHS_OF(word) : 0, &space->sums, &total);
    if (leads) {
        space->heads[ITEM] = head;
        space->masks[ITEM] = masks;
        space->first_paths[ITEM] = first_path;
        space->best[ITEM].length = space->best_scores[ITEM] = 0;
        space->first_ties[ITEM] = NONE;
    }
    group_barrier();
    const uint room = TRIAL_SPACE / TRIAL_WORDS(round);
    /* This runs once even without paths, since a turn must not end before those that it awaits. */
#pragma unroll 1
    for (uint first = 0; first < max(total, 1u); first += room)
        try_paths(job, turn, first, min(total - first, room), space);

    set_masks(job, turn, space);
    if (leads) space->candidates[ITEM] = start_candidate(job, &space->best[ITEM]);
    group_barrier();
    FOR_EACH_IN_GROUP (i, turn->heads * (round + 1)) {
        const uint member = i / (round + 1), place = i % (round + 1);
        if (space->candidates[member] != NONE && place <= space->best[member].length)
            fill_candidate(job, &space->best[member], space->candidates[member], place);
    }
}

/* Returns a turn without heads if the number is past the last. With few paths the turns are small,
 * so that every group gets one; with many, each fills a group. */
INLINE head_turn turn_numbered(uint number, uint first_round, uint last_round, bool waits,
                               local const uint *slots)
{
    uint all = 0, before = 0;
    for (uint round = last_round; round <= first_round; round++) all = add_sat(all, slots[round]);
    const uint usual =
        clamp(all / (uint)get_num_groups(0) + 1, (MOST_HEADS + 3u) / 4, (uint)MOST_HEADS);
    for (uint round = first_round; round >= last_round; round--) {
        /* All else waits for the first round, whose paths are the longest. */
        const uint size = waits && !before ? (usual + 1) / 2 : usual;
        const uint end = before + (slots[round] + size - 1) / size,
                   first = (number - before) * size;
        if (number < end)
            return (head_turn){round, first, min(size, slots[round] - first), waits ? before : 0,
                               waits && round > last_round};
        before = end;
    }
    return (head_turn){0};
}

HEAVY_KERNEL gbts_follow(JOB_PARAMETERS, uint first_round, uint last_round)
{
    local head_space space;
    OPEN_JOB;
    const bool waits = first_round > last_round && cuts.most_unmasking < INFINITY;
    if (ITEM == 0) space.answers = 0;
    uint number = (uint)get_group_id(0);
#define DRAW_TURN (waits ? atomic_inc(&STATE->turns_taken) : number)
    if (ITEM == GROUP - 1) number = DRAW_TURN;
    FOR_EACH_IN_GROUP (level, MAX_LEVEL + 1)
        space.slots[level] = is_stopped(job) ? 0 : STATE->slots[level];
    group_barrier();
    if (ITEM == GROUP - 1)
        space.next = turn_numbered(number, first_round, last_round, waits, space.slots);
    group_barrier();
    while (space.next.heads) {
        const head_turn turn = space.next;
        follow_heads(job, &turn, &space);
        number += (uint)get_num_groups(0);
        if (ITEM == GROUP - 1)
            space.next = turn_numbered(DRAW_TURN, first_round, last_round, waits, space.slots);
        group_barrier();
    }
}
