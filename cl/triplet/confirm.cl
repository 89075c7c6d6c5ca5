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

/* Sets the seed places and the seed count of one middle. Returns whether any place changed. */
INLINE bool choose_seeds(const triplet_job *job, global const uint *beaten, uint rank)
{
    const triplet_cuts *cuts = job->cuts;
    const uint first = job->picks_of[rank].first, end = first + job->picks_of[rank].count;
    const uint confirmed_bottom = first_confirmed_bottom(job, beaten, first, end);
    uint room = confirmed_bottom != NONE ? cuts->most_confirmed : cuts->most_ordinary, seeds = 0;
    uint seeds_end = first, old_seeds = job->seed_counts[rank];
    bool changed = false;
    for (uint i = first; i < end && (old_seeds || (room && seeds < cuts->most_seeds)); i++) {
        uint place = NONE;
        if (room && seeds < cuts->most_seeds &&
            is_contender(job, beaten, first, i, confirmed_bottom)) {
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
    job->seed_counts[rank] = seeds;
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
            choose_seeds(job, beaten, rank);
            for (uint i = first; i <= last; i++)
                for (uint role = 0; seed_places[i] != NONE && role < ROLES; role++)
                    group_raise(&best[row_in_role(&picks[i], role)], ordered_bits(picks[i].weight));
        }
    }
}

#else

/* Each point has a list of the picks that contain it. A node is 4 * pick + role + 1, a point's mark
   is its first node, and 0 ends the list. */
typedef struct pick_node {
    uint next, rank;
    float weight;
    uint unused;
} __attribute__((aligned(16))) pick_node;

INLINE bool has_settled(const triplet_job *job, uint round)
{
    return round && !job->zeroed[job->layout->round_changed + round - 1];
}

INLINE bool is_beaten(const triplet_job *job, global const pick_node *nodes, uint first_node,
                      global const pick *judged)
{
    const uint rank = judged->rank;
    const float weight = judged->weight;
    for (uint node = first_node; node;) {
        const pick_node other = nodes[node - 1];
        if (other.rank < rank && other.weight > weight && job->seed_places[(node - 1) / 4] != NONE)
            return true;
        node = other.next;
    }
    return false;
}

/* Finds which points are beaten, with an item for each role of each pick. The first round has no
 * seeds to compare with, and makes the lists instead. */
KERNEL triplet_compare(JOB_PARAMETERS, global uchar *restrict beaten,
                       global pick_node *restrict nodes, uint round)
{
    OPEN_JOB;
    global uint *first_nodes = zeroed + layout_value.point_marks;
    const ulong count = has_settled(job, round) ? 0 : 4 * (ulong)stored_picks(job);
    for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) {
        const uint role = i % 4;
        global const pick *judged = &picks[i / 4];
        bool lost = false;
        if (role < ROLES && round) {
            lost = is_beaten(job, nodes, first_nodes[row_in_role(judged, role)], judged);
        } else if (role < ROLES) {
            const pick_node added = {
                atomic_xchg(&first_nodes[row_in_role(judged, role)], (uint)i + 1), judged->rank,
                judged->weight, 0};
            nodes[i] = added;
        }
        if (!round || beaten[i] != lost) {
            beaten[i] = lost;
            job->picks_of[judged->rank].round = round;
        }
    }
}

/* Chooses the seeds again for each middle that triplet_compare has marked in this round. The item
 * that has the middle's first pick does that. */
KERNEL triplet_confirm(JOB_PARAMETERS, global const uint *restrict beaten,
                       global const pick_node *restrict nodes, uint round)
{
    OPEN_JOB;
    const uint count = has_settled(job, round) ? 0 : stored_picks(job);
    for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) {
        const uint rank = picks[i].rank;
        if (job->picks_of[rank].first != i || job->picks_of[rank].round != round) continue;
        if (!choose_seeds(job, beaten, rank)) continue;
        zeroed[layout_value.round_changed + round] = 1;
        if (round + 1 == layout_value.rounds)
            hepcl_need(report, NEED_ROUNDS, 2 * layout_value.rounds, layout_value.rounds);
    }
}

#endif
