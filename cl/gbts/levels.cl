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

enum { WATCHED = 8 };

/* On a GPU the items of the edges below run at the same time, so waiting a while for their words is
 * much faster than descending. Returns the edge's word, or 0 if they take too long. */
INLINE uint word_by_waiting(const gbts_job *job, uint edge, uint link)
{
    uint best = 0;
#pragma unroll 1
    for (uint looks = 0; link && looks < job->layout->most_looks;) {
        const uint4 next = *(global const uint4 *)&LINKS[link];
        const uint word = shared_load(&EDGE_STATES[next.x].word);
        if (word || !EDGE_STATES[next.x].first_link) {
            best = with_continuation(best, word ? word : word_above(0));
            link = next.z;
        } else {
            looks++;
        }
        if (!link) shared_store(&EDGE_STATES[edge].word, word_above(best));
    }
    return link ? 0 : word_above(best);
}

/* Gives the edge its word and its branches, taking its links one after another. Returns the word.
 */
INLINE uint settle_in_turn(const gbts_job *job, uint edge, uint first_link, branch_list *list)
{
    uint settled = GROUP > 1 ? word_by_waiting(job, edge, first_link) : 0;
    if (!settled) settled = settled_word(job, edge);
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

#define EACH_WATCHED(i) _Pragma("unroll") for (uint i = 0; i < WATCHED; i++)

/* Does what settle_in_turn does, but waits for the words of all continuations at once, which is
 * faster still. Returns 0 if these are more than WATCHED, or take too long. */
INLINE uint settle_by_watching(const gbts_job *job, uint edge, uint first_link, branch_list *list)
{
    uint places[WATCHED], edges[WATCHED], nodes[WATCHED], below[WATCHED], words[WATCHED],
        next = first_link, settled = 0;
    EACH_WATCHED (i) {
        const uint4 link = *(global const uint4 *)&LINKS[next ? next : first_link];
        places[i] = next;
        edges[i] = link.x;
        nodes[i] = link.y;
        below[i] = EDGE_STATES[link.x].first_link;
        next = next ? link.z : 0;
    }
    EACH_WATCHED (i) {
        words[i] = !places[i] || !below[i] ? word_above(0) : 0;
        if (places[i] && !below[i]) shared_store(&EDGE_STATES[edges[i]].word, words[i]);
    }
#pragma unroll 1
    for (uint looks = 0; !next && !settled && looks < job->layout->most_looks; looks++) {
        uint best = 0;
        bool waits = false;
        EACH_WATCHED (i)
            if (!words[i]) words[i] = shared_load(&EDGE_STATES[edges[i]].word);
        EACH_WATCHED (i) {
            waits |= !words[i];
            if (places[i]) best = with_continuation(best, words[i]);
        }
        if (!waits) shared_store(&EDGE_STATES[edge].word, settled = word_above(best));
    }
    EACH_WATCHED (i)
        if (settled && places[i] && LEVEL_OF(words[i]) == LEVEL_OF(settled) - 1)
            add_branch(job, list, places[i], edges[i], below[i], words[i], POINTS[nodes[i]]);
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

INLINE void fetch_links_ahead(const gbts_job *job, uint link, uint last)
{
    global const gbts_link *later = &LINKS[min(link + 16, last)];
    fetch_ahead(&EDGE_STATES[later->of]);
    fetch_ahead(&EDGE_STATES[later->edge]);
    fetch_ahead(&POINTS[later->inner_node]);
}

KERNEL gbts_levels(JOB_PARAMETERS)
{
    local group_space space;
    local uint top_level, appended[MAX_LEVEL + 1], paths[MAX_LEVEL + 1];
    OPEN_JOB;
    if (ITEM == 0) top_level = 0;
    FOR_EACH_IN_GROUP (level, MAX_LEVEL + 1) paths[level] = 0;
    group_barrier();
    uint debt = first_debt(job), top = 0;
    const uint links = is_stopped(job) ? 0 : STATE->links;
    const uint2 share = group_share(1, links + 1);
    for (uint base = share.x; base < share.y; base += GROUP) {
        /* A GPU starts from the last links: those are the innermost, and the others wait for them.
         */
        const uint link = GROUP > 1 ? links + 1 - (base + ITEM) : base;
        uint edge = 0, word = 0;
        if (LANES > 1) fetch_links_ahead(job, link, share.y - 1);
        /* An edge is settled by the item that has the last link of its list. */
        if (base + ITEM < share.y && !LINKS[link].next) {
            edge = LINKS[link].of;
            word = settle(job, edge);
        }
        top = max(top, LEVEL_OF(word));
        const uint level = admit_head(job, word, &debt);
        if (level != NONE) group_add(&paths[level], min(PATHS_OF(word), 1024u));
        const uint place = group_append(level, STATE->heads, MAX_LEVEL + 1, appended);
        if (level != NONE && has_room(job, NEED_HEADS, place, 1, job->layout->heads))
            HEADS(level)[place] = edge;
    }
    group_raise(&top_level, top);
    FOR_EACH_IN_GROUP (level, MAX_LEVEL + 1)
        if (paths[level]) atomic_add(&STATE->paths[level], paths[level]);
    settle_debts(job, debt, &space);
    if (ITEM == 0 && top_level) atomic_max(&STATE->top_level, top_level);
}
