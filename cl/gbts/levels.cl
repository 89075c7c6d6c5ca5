/* Finds each linked edge's level and number of paths, depth first, and lists the heads by level.
   An edge is settled once its word has both. Items that meet may both settle an edge, with the same
   result. */

typedef struct descent {
    uint edge, link;
    uint best; /* the word of the highest level among the continuations so far */
} descent;

/* Merges the word of one more continuation into `best`. Paths go only to continuations exactly one
 * level down, so one at MAX_LEVEL raises the level and adds no path. */
INLINE uint with_continuation(uint best, uint word)
{
    if (LEVEL_OF(word) == MAX_LEVEL) word = (MAX_LEVEL - 1) << PATH_BITS;
    if (LEVEL_OF(word) != LEVEL_OF(best)) return max(best, word);
    return best + min(PATHS_OF(word), MOST_PATHS - PATHS_OF(best));
}

/* The word of an edge whose continuations have given `best`. An edge without any has one path. */
INLINE uint word_above(uint best)
{
    return best + (1u << PATH_BITS) + !PATHS_OF(best);
}

/* Returns the root's word, or 0 if the stack was too short. In that case it has settled a deeper
 * edge, so repeated calls come to an end. */
INLINE uint try_to_settle(const gbts_job *job, uint root)
{
    descent above[MAX_LEVEL], current = {root, EDGE_STATES[root].first_link, 0};
    uint depth = 0;
    for (;;) {
        if (!current.link) {
            const uint word = word_above(current.best);
            shared_store(&EDGE_STATES[current.edge].word, word);
            if (!depth) return current.edge == root ? word : 0;
            current = above[--depth];
            current.best = with_continuation(current.best, word);
            continue;
        }
        const uint4 link = *(global const uint4 *)&LINKS[current.link];
        const uint below = EDGE_STATES[link.x].first_link,
                   word = shared_load(&EDGE_STATES[link.x].word);
        current.link = link.z;
        if (word || !below) {
            if (!word) shared_store(&EDGE_STATES[link.x].word, word_above(0));
            current.best = with_continuation(current.best, word ? word : word_above(0));
            continue;
        }
        if (depth == MAX_LEVEL) depth = 0;
        else above[depth++] = current;
        current = (descent){link.x, below, 0};
    }
}

INLINE uint settled_word(const gbts_job *job, uint edge)
{
    uint word = shared_load(&EDGE_STATES[edge].word);
    while (!word) word = try_to_settle(job, edge);
    return word;
}

/* The first branch is written last, since it starts the list. Only an edge at MAX_LEVEL can have no
   branch, and then gets one without paths. */
typedef struct branch_list {
    float4 point;
    uint4 first;
} branch_list;

INLINE void put_branch(const gbts_job *job, uint place, float4 point, uint4 branch)
{
    global float4 *halves = (global float4 *)&BRANCHES[place];
    halves[0] = point;
    halves[1] = as_float4(branch);
}

/* Adds a branch to the list. It is stored at `place`, that of its link, unless it is the first. */
INLINE void add_branch(const gbts_job *job, branch_list *list, uint place, uint edge, uint below,
                       uint word, float4 point)
{
    const uint4 branch = (uint4)(edge, list->first.y, below, PATHS_OF(word));
    if (!list->first.w) {
        *list = (branch_list){point, branch};
        return;
    }
    put_branch(job, place, point, branch);
    list->first.y = place;
}

/* Gives the edge its word and its branches, taking its links one after another. Returns the word.
 */
INLINE uint settle_in_turn(const gbts_job *job, uint edge, uint first_link, branch_list *list)
{
    const uint settled = settled_word(job, edge);
    uint4 link;
    for (uint place = first_link; place; place = link.z) {
        link = *(global const uint4 *)&LINKS[place];
        /* If another group settled the edge, the words below it may not show yet. */
        const uint word = settled_word(job, link.x);
        if (LEVEL_OF(word) == LEVEL_OF(settled) - 1)
            add_branch(job, list, place, link.x, EDGE_STATES[link.x].first_link, word,
                       POINTS[link.y]);
    }
    return settled;
}

enum { WATCHED = 8 };

#define EACH_WATCHED(i) _Pragma("unroll") for (uint i = 0; i < WATCHED; i++)

/* A stretch of an edge's links. A place is 0 past the end of the list, and a word until it shows.
 */
typedef struct watch {
    uint places[WATCHED], edges[WATCHED], nodes[WATCHED], below[WATCHED], words[WATCHED];
    uint next; /* the link after these */
} watch;

INLINE void watch_next_links(const gbts_job *job, watch *watch)
{
    const uint first = watch->next;
    EACH_WATCHED (i) {
        const uint4 link = *(global const uint4 *)&LINKS[watch->next ? watch->next : first];
        watch->places[i] = watch->next;
        watch->edges[i] = link.x;
        watch->nodes[i] = link.y;
        watch->below[i] = EDGE_STATES[link.x].first_link;
        watch->next = watch->next ? link.z : 0;
    }
    EACH_WATCHED (i) {
        watch->words[i] = !watch->places[i] || !watch->below[i] ? word_above(0) : 0;
        if (watch->places[i] && !watch->below[i])
            shared_store(&EDGE_STATES[watch->edges[i]].word, watch->words[i]);
    }
}

/* On a GPU the items of the edges below run at the same time, so waiting a while for their words is
 * much faster than descending. An edge with more than WATCHED links gets its word in the same loop,
 * since its wave would otherwise hold it back while others wait for it. Returns the word, or 0 if
 * settle_in_turn must still give the branches. */
INLINE uint settle_by_watching(const gbts_job *job, uint edge, uint first_link, branch_list *list)
{
    watch watch = {.next = first_link};
    uint settled = 0, best = 0, stretches = 0;
    bool waits = false;
#pragma unroll 1
    for (uint looks = 0; !settled && looks < job->layout->most_looks; looks += waits) {
        if (!waits) watch_next_links(job, &watch), stretches++;
        EACH_WATCHED (i)
            if (!watch.words[i]) watch.words[i] = shared_load(&EDGE_STATES[watch.edges[i]].word);
        waits = false;
        EACH_WATCHED (i) waits |= !watch.words[i];
        EACH_WATCHED (i)
            if (!waits && watch.places[i]) best = with_continuation(best, watch.words[i]);
        if (!waits && !watch.next)
            shared_store(&EDGE_STATES[edge].word, settled = word_above(best));
    }
    if (stretches > 1) settled = 0;
    EACH_WATCHED (i)
        if (settled && watch.places[i] && LEVEL_OF(watch.words[i]) == LEVEL_OF(settled) - 1)
            add_branch(job, list, watch.places[i], watch.edges[i], watch.below[i], watch.words[i],
                       POINTS[watch.nodes[i]]);
    return settled;
}

INLINE uint settle(const gbts_job *job, uint edge)
{
    const uint first_link = EDGE_STATES[edge].first_link;
    branch_list list = {0.0f, 0};
    uint word = GROUP > 1 ? settle_by_watching(job, edge, first_link, &list) : 0;
    if (!word) word = settle_in_turn(job, edge, first_link, &list);
    put_branch(job, first_link, list.point, list.first);
    return word;
}

/* Returns the level of the list that the edge belongs in, or NONE if it is no head. */
INLINE uint admit_head(const gbts_job *job, uint word, uint *debt)
{
    const uint level = LEVEL_OF(word);
    if (level < job->cuts->least_level ||
        !has_room(job, NEED_LEVELS, 0, level, job->layout->levels))
        return NONE;
    spend(job, debt, (ulong)PATHS_OF(word) * level * FILTER_STEPS);
    if (PATHS_OF(word) == MOST_PATHS) {
        atomic_xchg(&STATE->too_many_paths, 1u);
        stop_event(job);
    }
    return level;
}

/* Returns the edge with this number among the `count` that may need settling, or NONE. A CPU goes
 * through the links, whose data it can fetch ahead, and settles an edge at the last of its list. A
 * GPU must have all edges under way at once, so it has a list of them. It starts from the last:
 * those are the innermost, and the others wait for them. */
INLINE uint edge_to_settle(const gbts_job *job, uint number, uint count)
{
    if (LANES == 1) return CONTINUED[count - 1 - number];
    global const gbts_link *link = &LINKS[number + 1], *later = &LINKS[min(number + 17, count)];
    fetch_ahead(&EDGE_STATES[later->of]);
    fetch_ahead(&EDGE_STATES[later->edge]);
    fetch_ahead(&POINTS[later->inner_node]);
    return link->next ? NONE : link->of;
}

/* Lists each item's head under its level, unless that is NONE. The group needs one global atomic
 * for each level. In the GPU shape a head takes a slot for every PATHS_A_SLOT paths, so that equal
 * stretches of a list are about equal work. */
INLINE void list_heads(const gbts_job *job, uint edge, uint level, uint paths, local uint *counts)
{
    const uint slots =
        LANES > 1 ? 1 : clamp((paths + PATHS_A_SLOT - 1) / PATHS_A_SLOT, 1u, (uint)MOST_SLOTS);
#if GROUP == 1
    const uint place = level == NONE ? 0 : atomic_add(&STATE->slots[level], slots);
#else
    FOR_EACH_IN_GROUP (i, MAX_LEVEL + 1) counts[i] = 0;
    group_barrier();
    const uint before = level == NONE ? 0 : group_add(&counts[level], slots);
    group_barrier();
    FOR_EACH_IN_GROUP (i, MAX_LEVEL + 1)
        if (counts[i]) counts[i] = atomic_add(&STATE->slots[i], counts[i]);
    group_barrier();
    const uint place = level == NONE ? 0 : counts[level] + before;
    group_barrier();
#endif
    if (level == NONE || !has_room(job, NEED_SLOTS, place, slots, job->layout->slots)) return;
#pragma unroll 1
    for (uint i = 0; i < slots; i++) HEADS(level)[place + i] = i ? NONE : edge;
}

KERNEL gbts_levels(JOB_PARAMETERS)
{
    local group_space space;
    local uint top_level, appended[MAX_LEVEL + 1];
    OPEN_JOB;
    if (ITEM == 0) top_level = 0;
    group_barrier();
    uint debt = first_debt(job), top = 0;
    const uint count = is_stopped(job) ? 0 : LANES == 1 ? STATE->continued : STATE->links;
    const uint2 share = group_share(0, count);
    for (uint base = share.x; base < share.y; base += GROUP) {
        const uint edge = base + ITEM < share.y ? edge_to_settle(job, base + ITEM, count) : NONE;
        const uint word = edge == NONE ? 0 : settle(job, edge);
        top = max(top, LEVEL_OF(word));
        list_heads(job, edge, admit_head(job, word, &debt), PATHS_OF(word), appended);
    }
    group_raise(&top_level, top);
    settle_debts(job, debt, &space);
    if (ITEM == 0 && top_level) atomic_max(&STATE->top_level, top_level);
}
