/* Links each edge of a pass to the outward edges of its outer node, which are all made by then. */

enum { WAITING_LINKS = 256 };

/* A group takes its places in the event's links with one atomic. */
typedef struct waiting_links {
    uint edge[WAITING_LINKS], of[WAITING_LINKS];
    uint count, first_place;
} waiting_links;

/* NONE if they do not fit. */
INLINE uint reserve_links(const gbts_job *job, uint count)
{
    const uint first = count ? atomic_add(&STATE->links, count) : 0;
    return has_room(job, NEED_LINKS, first, count, job->layout->links) ? first : NONE;
}

INLINE void put_link(const gbts_job *job, uint place, uint edge, uint of)
{
    const uint inner_node = ENDS[edge].x,
               next = atomic_xchg(&EDGE_STATES[of].first_link, place + 1);
    *(global uint4 *)&LINKS[place + 1] = (uint4)(edge, inner_node, next, of);
}

INLINE void put_waiting_links(const gbts_job *job, local waiting_links *waiting)
{
    const uint count = min(waiting->count, (uint)WAITING_LINKS);
    if (ITEM == 0) waiting->first_place = reserve_links(job, count);
    group_barrier();
    FOR_EACH_IN_GROUP (i, waiting->first_place == NONE ? 0 : count)
        put_link(job, waiting->first_place + i, waiting->edge[i], waiting->of[i]);
}

INLINE void add_link(const gbts_job *job, local waiting_links *waiting, uint edge, uint of)
{
#if GROUP == 1
    if (waiting->count == WAITING_LINKS) {
        put_waiting_links(job, waiting);
        waiting->count = 0;
    }
#endif
    const uint slot = group_increment(&waiting->count);
    if (slot < WAITING_LINKS) {
        waiting->edge[slot] = edge;
        waiting->of[slot] = of;
        return;
    }
    const uint place = reserve_links(job, 1);
    if (place != NONE) put_link(job, place, edge, of);
}

/* Most pairs of edges fail on their slopes, so the rest is computed only for the others. */
INLINE void link_edge(const gbts_job *job, local waiting_links *waiting, uint edge, bool marks_gate,
                      uint *debt)
{
    const uint2 ends = ENDS[edge], onward = OUTGOING[ends.y];
    if (!spend(job, debt, onward.y)) return;
    const float inverse = 1.0f / SLOPES[edge];
    uint gate = 0;
#pragma unroll 1
    for (uint i = 0; i < onward.y; i += LANES) {
        uint bits = lanes_bits(slopes_agree(lanes_load(SLOPES + onward.x + i), inverse,
                                            job->cuts->link_ratio)) &
                    first_lanes(onward.y - i);
        if (!bits) continue;
        if (!spend(job, debt, popcount(bits) * LINK_STEPS)) return;
        const float3 middle = node_at(job, ends.y);
        const edge_line own = line_between(node_at(job, ends.x), middle);
        for (; bits; bits &= bits - 1) {
            const uint other = onward.x + i + lowest_bit(bits);
            if (!directions_agree(job->cuts, own,
                                  line_between(middle, node_at(job, ENDS[other].y))))
                continue;
            add_link(job, waiting, edge, other);
            gate = own_gate_bit(job->cuts, own.z0);
        }
    }
    if (gate && marks_gate) atomic_or((global uint *)NODE_WORD(ends.x, 3), gate);
}

KERNEL gbts_links(JOB_PARAMETERS, uint pass)
{
    local group_space space;
    local waiting_links waiting;
    OPEN_JOB;
    if (ITEM == 0) waiting.count = 0;
    group_barrier();
    uint debt = first_debt(job);
    const uint first = edges_before_pass(job, pass);
    FOR_EACH_IN_EVENT (edge, first, first + (is_stopped(job) ? 0 : STATE->edges[pass]))
        link_edge(job, &waiting, edge, layout.sizes.gated_passes >> pass > 1, &debt);
    group_barrier();
    put_waiting_links(job, &waiting);
    settle_debts(job, debt, &space);
}
