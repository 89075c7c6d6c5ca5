/* Finds each linked edge's level and number of paths, depth first, and lists the heads by level.
   Items that meet may both work an edge out, with the same result. */

typedef struct descent {
    uint edge, link;
    uint best; /* the word of the highest level among the continuations so far */
} descent;

/* Paths go only to continuations exactly one level down, so one at the cap raises the level and
   adds none. */
INLINE uint with_continuation(uint best, uint word)
{
    if (LEVEL_OF(word) == MAX_LEVEL) word = (MAX_LEVEL - 1) << PATH_BITS;
    if (LEVEL_OF(word) != LEVEL_OF(best)) return max(best, word);
    return best + min(PATHS_OF(word), MOST_PATHS - PATHS_OF(best));
}

INLINE uint word_above(uint best)
{
    return best + (1u << PATH_BITS) + !PATHS_OF(best);
}

/* Returns 0 if the stack was too short. It has then settled a deeper edge, so trying again ends. */
INLINE uint try_to_settle(const gbts_job *job, uint root)
{
    descent above[MAX_LEVEL], own = {root, EDGE_STATES[root].first_link, 0};
    uint depth = 0;
    for (;;) {
        if (!own.link) {
            const uint word = word_above(own.best);
            shared_store(&EDGE_STATES[own.edge].word, word);
            if (!depth) return own.edge == root ? word : 0;
            own = above[--depth];
            own.best = with_continuation(own.best, word);
            continue;
        }
        const uint4 link = *(global const uint4 *)&LINKS[own.link];
        const uint below = EDGE_STATES[link.x].first_link,
                   word = shared_load(&EDGE_STATES[link.x].word);
        own.link = link.z;
        if (word || !below) {
            if (!word) shared_store(&EDGE_STATES[link.x].word, word_above(0));
            own.best = with_continuation(own.best, word ? word : word_above(0));
            continue;
        }
        if (depth == MAX_LEVEL) depth = 0;
        else above[depth++] = own;
        own = (descent){link.x, below, 0};
    }
}

INLINE void list_head(const gbts_job *job, uint edge, uint word, uint *debt)
{
    const uint level = LEVEL_OF(word);
    if (level < job->cuts->least_level ||
        !has_room(job, NEED_LEVELS, 0, level, job->layout->levels))
        return;
    spend(job, debt, (ulong)PATHS_OF(word) * level * FILTER_STEPS);
    if (PATHS_OF(word) == MOST_PATHS) {
        atomic_xchg(&STATE->too_many_paths, 1u);
        stop_event(job);
    }
    const uint place = atomic_inc(&STATE->heads[level]);
    if (has_room(job, NEED_HEADS, place, 1, job->layout->heads)) HEADS(level)[place] = edge;
}

KERNEL gbts_levels(JOB_PARAMETERS)
{
    local group_space space;
    local uint top_level;
    OPEN_JOB;
    if (ITEM == 0) top_level = 0;
    group_barrier();
    uint debt = first_debt(job), top = 0;
    FOR_EACH_IN_EVENT (i, 0, is_stopped(job) ? 0 : STATE->links) {
        /* The last link of its list stands for the edge. */
        if (LINKS[i + 1].next) continue;
        const uint edge = LINKS[i + 1].of;
        uint word = shared_load(&EDGE_STATES[edge].word);
        while (!word) word = try_to_settle(job, edge);
        top = max(top, LEVEL_OF(word));
        list_head(job, edge, word, &debt);
    }
    group_raise(&top_level, top);
    settle_debts(job, debt, &space);
    if (ITEM == 0 && top_level) atomic_max(&STATE->top_level, top_level);
}
