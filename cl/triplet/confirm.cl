/* The part of seed confirmation in which a middle depends on the seeds of earlier ones.

   A pick's point is "beaten" if an earlier seed with a larger weight contains it, and a pick is
   outclassed if all three are. The CPU shape goes through the middles in order. The GPU shape
   repeats all of them at once until nothing changes, which ends at the same seeds, because a middle
   depends on earlier ones only. */

enum { BOTTOM, MIDDLE, TOP, ROLES };

/* The row of a pick's bottom, middle or top, which are its first three words. */
INLINE uint row_in_role(global const pick *judged, uint role)
{
    return *(global const uint *)((global const uchar *)judged + role * sizeof(uint));
}

/* `beaten` has a word for each pick, with a byte for each role. */
#define BEATEN(role) (1u << 8 * (role))
#define ALL_BEATEN (BEATEN(BOTTOM) | BEATEN(MIDDLE) | BEATEN(TOP))

INLINE bool outclassed(global const uint *beaten, uint i)
{
    return beaten[i] == ALL_BEATEN;
}

/* The same, counting the same middle's seeds among picks first to seeds_end - 1 as well. */
INLINE bool outclassed_by_now(const triplet_job *job, global const uint *beaten, uint first,
                              uint seeds_end, uint i)
{
    const pick judged = job->picks[i];
    uint roles = beaten[i];

    for (uint k = first; k < seeds_end; k++) {
        global const pick *other = &job->picks[k];
        if (job->seed_places[k] == NONE || !(other->weight > judged.weight)) continue;
        roles |= BEATEN(MIDDLE);
        if (other->bottom == judged.bottom) roles |= BEATEN(BOTTOM);
        if (other->top == judged.top) roles |= BEATEN(TOP);
    }
    return roles == ALL_BEATEN;
}

/* The first bottom, in order of c, with a confirmed pick that is not outclassed; or NONE. */
INLINE uint first_confirmed_bottom(const triplet_job *job, global const uint *beaten, uint first,
                                   uint end)
{
    uint row = NONE;
    float c = INFINITY;
#pragma unroll 4
    for (uint i = first; i < end; i++) {
        /* The loop has no branch, so that a GPU has several loads in flight. */
        const pick judged = job->picks[i];
        const bool earlier = (judged.flags & PICK_CONFIRMED) & !outclassed(beaten, i) &
                             sorts_before(judged.bottom_c, judged.bottom, c, row);
        c = earlier ? judged.bottom_c : c;
        row = earlier ? judged.bottom : row;
    }
    return job->cuts->most_confirmed ? row : NONE;
}

INLINE bool is_contender(const triplet_job *job, global const uint *beaten, uint first, uint i,
                         uint confirmed_bottom)
{
    const uint flags = job->picks[i].flags, bottom = job->picks[i].bottom;
    if (outclassed(beaten, i)) return false;
    if (confirmed_bottom != NONE)
        return flags & PICK_CONFIRMED && (bottom == confirmed_bottom || flags & PICK_OVER_QUOTA);
    if (flags & PICK_CONFIRMED) return false;
    /* Each bottom puts forward only its best. */
    for (uint k = first; k < i; k++)
        if (job->picks[k].bottom == bottom && !(job->picks[k].flags & PICK_CONFIRMED) &&
            !outclassed(beaten, k))
            return false;
    return true;
}

/* Sets the seed places and the seed count of one middle. Returns whether any place changed. The GPU
 * shape has stored the answers of is_contender in `contends`. */
INLINE bool choose_seeds(const triplet_job *job, global const uint *beaten, uint rank,
                         uint confirmed_bottom, global const uchar *contends)
{
    const triplet_cuts *cuts = job->cuts;
    const uint first = job->picks_of[rank].first, end = first + job->picks_of[rank].count;
    const uint old_count = job->seed_counts[rank];
    uint room = confirmed_bottom != NONE ? cuts->most_confirmed : cuts->most_ordinary, seeds = 0;
    uint seeds_end = first, old_seeds = old_count;
    bool changed = false;
    for (uint i = first; i < end && (old_seeds || (room && seeds < cuts->most_seeds)); i++) {
        uint place = NONE;
        if (room && seeds < cuts->most_seeds &&
            (LANES == 1 ? contends[i] : is_contender(job, beaten, first, i, confirmed_bottom))) {
            room--;
            if (!outclassed_by_now(job, beaten, first, seeds_end, i)) {
                place = seeds++;
                seeds_end = i + 1;
            }
        }
        old_seeds -= job->seed_places[i] != NONE;
        if (job->seed_places[i] != place) {
            job->seed_places[i] = place;
            changed = true;
        }
    }
    set_seed_count(job, rank, old_count, seeds);
    return changed;
}

#if LANES > 1

/* A point's mark is the ordered_bits of the best weight among the seeds that contain it. */
KERNEL triplet_confirm(JOB_PARAMETERS, global uint *restrict beaten)
{
    OPEN_JOB;
    global uint *best = zeroed + layout_value.point_marks;
    const uint2 events = group_share(0, stored_picks(job) ? layout_value.events : 0);
    for (uint event = events.x; event < events.y; event++) {
        const uint2 rows = hepcl_event_rows(input, event);
        const uint end = job->cell_bounds[first_order_cell(job, event + 1, rows.y)];
        for (uint rank = job->cell_bounds[first_order_cell(job, event, rows.x)]; rank < end;
             rank++) {
            if (!job->picks_of[rank].count) continue;
            const uint first = job->picks_of[rank].first,
                       last = first + job->picks_of[rank].count - 1;
            for (uint i = first; i <= last; i++) {
                const uint weight = ordered_bits(picks[i].weight);
                beaten[i] = 0;
                for (uint role = 0; role < ROLES; role++)
                    beaten[i] |= best[row_in_role(&picks[i], role)] > weight ? BEATEN(role) : 0;
            }
            choose_seeds(job, beaten, rank, first_confirmed_bottom(job, beaten, first, last + 1),
                         0);
            for (uint i = first; i <= last; i++)
                for (uint role = 0; seed_places[i] != NONE && role < ROLES; role++)
                    group_raise(&best[row_in_role(&picks[i], role)], ordered_bits(picks[i].weight));
        }
    }
}

#else

/* In each round, every point gets a list of the seeds that contain it, which the next round reads.
   A node is 4 * pick + role + 1, a point's mark is its first node, and 0 ends the list. */
typedef struct seed_lists {
    global uint *marks;
    global uint *next; /* by node, less 1 */
} seed_lists;

/* There are three sets of marks: a round reads one, fills one and zeroes one. */
INLINE seed_lists lists_of_round(const triplet_job *job, global uint *links, uint round)
{
    const triplet_layout *layout = job->layout;
    return (seed_lists){job->zeroed + layout->point_marks + round % 3 * layout->rows,
                        links + round % 2 * (size_t)4 * layout->pick_capacity};
}

INLINE bool has_settled(const triplet_job *job, uint round)
{
    return round && !job->zeroed[job->layout->round_changed + round - 1];
}

/* Returns a pick's word of `beaten`. Its three lists are walked in step and without a branch, so
 * that their loads overlap. */
INLINE uint beaten_roles(const triplet_job *job, seed_lists lists, uint i)
{
    global const pick *judged = &job->picks[i];
    uint nodes[ROLES], roles = 0;
#pragma unroll
    for (uint role = 0; role < ROLES; role++) nodes[role] = lists.marks[row_in_role(judged, role)];
    while (nodes[BOTTOM] | nodes[MIDDLE] | nodes[TOP]) {
        /* A list that has ended reads a node of another. */
        const uint spare = max(max(nodes[BOTTOM], nodes[MIDDLE]), nodes[TOP]);
#pragma unroll
        for (uint role = 0; role < ROLES; role++) {
            const bool goes_on = nodes[role];
            const uint node = (goes_on ? nodes[role] : spare) - 1, next = lists.next[node];
            global const pick *seed = &job->picks[node / 4];
            const bool beats =
                goes_on & (seed->rank < judged->rank) & (seed->weight > judged->weight);
            roles |= beats ? BEATEN(role) : 0;
            nodes[role] = goes_on & !beats ? next : 0;
        }
    }
    return roles;
}

INLINE void list_seed(const triplet_job *job, seed_lists lists, uint i)
{
    const pick seed = job->picks[i];
    ((global uint4 *)lists.next)[i] =
        (uint4)(atomic_xchg(&lists.marks[seed.bottom], 4 * i + BOTTOM + 1),
                atomic_xchg(&lists.marks[seed.middle], 4 * i + MIDDLE + 1),
                atomic_xchg(&lists.marks[seed.top], 4 * i + TOP + 1), 0);
}

/* The first pick from i on that is the first of its middle, or else their count. */
INLINE uint next_run(const triplet_job *job, uint i, uint count)
{
    if (i >= count) return count;
    global const pick_run *run = &job->picks_of[job->picks[i].rank];
    return run->first == i ? i : run->first + run->count;
}

/* One round. A group takes the middles whose picks start within a stretch, with an item for each
 * pick. A middle chooses its seeds again only if another of its points is beaten than before. */
KERNEL triplet_confirm(JOB_PARAMETERS, global uint *beaten, global uchar *contends,
                       global uint *links, uint round)
{
    OPEN_JOB;
    const uint count = has_settled(job, round) ? 0 : stored_picks(job);
    /* The sets of marks and links repeat every six rounds, so this names the round before. */
    const seed_lists before = lists_of_round(job, links, round + 5),
                     now = lists_of_round(job, links, round);
    const uint2 rows = group_share(0, count ? layout_value.rows : 0);
    FOR_EACH_IN_GROUP (i, rows.y - rows.x)
        lists_of_round(job, links, round + 1).marks[rows.x + i] = 0;

    const uint stretch = PICKS_A_GROUP(GROUP);
    for (uint from = (uint)get_group_id(0) * stretch; from < count;
         from += (uint)get_num_groups(0) * stretch) {
        const uint first = next_run(job, from, count);
        const uint taken = next_run(job, from + stretch, count) - first;
        FOR_EACH_IN_GROUP (k, taken) {
            const uint i = first + k, roles = round ? beaten_roles(job, before, i) : 0;
            if (round && beaten[i] == roles) continue;
            beaten[i] = roles;
            job->picks_of[picks[i].rank].round = round;
        }
        group_barrier();
        FOR_EACH_IN_GROUP (k, taken) {
            const uint i = first + k;
            global pick_run *run = &job->picks_of[picks[i].rank];
            if (run->round != round) continue;
            const uint bottom =
                first_confirmed_bottom(job, beaten, run->first, run->first + run->count);
            contends[i] = is_contender(job, beaten, run->first, i, bottom);
            if (i == run->first) run->confirmed_bottom = bottom;
        }
        group_barrier();
        FOR_EACH_IN_GROUP (k, taken) {
            const uint rank = picks[first + k].rank;
            const pick_run run = job->picks_of[rank];
            if (run.first != first + k || run.round != round) continue;
            if (!choose_seeds(job, beaten, rank, run.confirmed_bottom, contends)) continue;
            zeroed[layout_value.round_changed + round] = 1;
            if (round + 1 == layout_value.rounds)
                hepcl_need(report, NEED_ROUNDS, 2 * layout_value.rounds, layout_value.rounds);
        }
        group_barrier();
        FOR_EACH_IN_GROUP (k, taken)
            if (seed_places[first + k] != NONE) list_seed(job, now, first + k);
    }
}

#endif
