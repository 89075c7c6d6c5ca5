/* Links each edge of a pass to the outward edges of its outer node, which are all made by then.
   Most pairs of edges fail on their slopes. A group lists the others, so that their full tests keep
   all its items busy. */

enum { LISTED_PAIRS = LISTED / 2, NO_LINK = 0xFFFF };

typedef struct pair_list {
    uint inner[LISTED_PAIRS + LANES], outer[LISTED_PAIRS + LANES];
    ushort place[LISTED_PAIRS]; /* among the group's links, and then its continued edges */
    uint count, links, first_link, continued, first_continued;
} pair_list;

/* With `marks_gate`, which is set if a later pass is gated, a link opens the gate of its inner
 * edge's inner node. */
INLINE void open_gate(const gbts_job *job, uint node, float z0, bool linked, bool marks_gate)
{
    global uint *gate = (global uint *)NODE_WORD(node, 3);
    const uint bit = linked && marks_gate ? gate_bit_of_edge(job->cuts, z0) : 0;
    if (marks_gate && bit & ~shared_peek(gate)) {
        atomic_or(gate, bit);
        atomic_or(&OPEN_GATES[node / 32], 1u << node % 32);
    }
}

/* Returns the place of the first, or NONE if the links do not fit. */
INLINE uint reserve_links(const gbts_job *job, uint count)
{
    const uint first = count ? atomic_add(&STATE->links, count) : 0;
    return has_room(job, NEED_LINKS, first, count, job->layout->links) ? first : NONE;
}

/* Returns whether it is the first link of the outer edge. */
INLINE bool put_link(const gbts_job *job, uint place, uint inner, uint outer)
{
    const uint node = ENDS[inner].x,
               next = layer_exchange(&EDGE_STATES[outer].first_link, place + 1);
    *(global uint4 *)&LINKS[place + 1] = (uint4)(inner, node, next, outer);
    return !next;
}

#if LANES > 1

/* The full test of up to LANES listed pairs. Returns a bit for each link. */
INLINE uint test_listed(const gbts_job *job, local const pair_list *list, uint first, uint count,
                        bool marks_gate)
{
    uint inner[LANES], middle[LANES], outer[LANES];
#pragma unroll 1
    for (uint lane = 0; lane < LANES; lane++) {
        const uint i = min(first + lane, count - 1);
        fetch_ahead(&ENDS[list->outer[min(i + 2 * LANES, count - 1)]]);
        fetch_ahead(&EDGE_STATES[list->outer[i]]);
        inner[lane] = ENDS[list->inner[i]].x;
        middle[lane] = ENDS[list->inner[i]].y;
        outer[lane] = ENDS[list->outer[i]].y;
    }
    const node_lanes at_middle = nodes_at(job, lanes_load(middle));
    const edge_lines lines = lines_between(nodes_at(job, lanes_load(inner)), at_middle);
    const uint linked =
        lanes_bits(directions_agree(job->cuts, lines,
                                    lines_between(at_middle, nodes_at(job, lanes_load(outer))))) &
        first_lanes(count - first);
    float z0[LANES];
    lanes_store(lines.z0, z0);
    for (uint left = marks_gate ? linked : 0; left; left &= left - 1)
        open_gate(job, inner[lowest_bit(left)], z0[lowest_bit(left)], true, true);
    return linked;
}

INLINE void link_listed(const gbts_job *job, local pair_list *list, bool marks_gate)
{
    uint links = 0;
    /* The links take the places of the pairs that have been tested. */
    for (uint i = 0, count = list->count; i < count; i += LANES) {
        const uint linked = test_listed(job, list, i, count, marks_gate);
        const real inner = bits_as_real(lanes_load(list->inner + i)),
                   outer = bits_as_real(lanes_load(list->outer + i));
        lanes_put(real_as_bits(lanes_compress(inner, linked)), list->inner + links);
        lanes_put(real_as_bits(lanes_compress(outer, linked)), list->outer + links);
        links += popcount(linked);
    }
    const uint first = reserve_links(job, links);
#pragma unroll 1
    for (uint i = 0; first != NONE && i < links; i++)
        put_link(job, first + i, list->inner[i], list->outer[i]);
}

#else

/* The full test of two edges that meet. */
INLINE bool is_link(const gbts_job *job, uint inner, uint outer, bool marks_gate)
{
    fetch_ahead(&EDGE_STATES[outer]);
    const uint2 ends = ENDS[inner];
    const float3 middle = node_at(job, ends.y);
    const edge_line line = line_between(node_at(job, ends.x), middle);
    const bool linked =
        directions_agree(job->cuts, line, line_between(middle, node_at(job, ENDS[outer].y)));
    open_gate(job, ends.x, line.z0, linked, marks_gate);
    return linked;
}

INLINE void link_listed(const gbts_job *job, local pair_list *list, bool marks_gate)
{
    const uint count = min(list->count, (uint)LISTED_PAIRS);
    FOR_EACH_IN_GROUP (i, count) {
        fetch_ahead(&ENDS[list->outer[min(i + 8, count - 1)]]);
        list->place[i] = is_link(job, list->inner[i], list->outer[i], marks_gate)
                             ? (ushort)group_increment(&list->links)
                             : NO_LINK;
    }
    group_barrier();
    if (ITEM == 0) list->first_link = reserve_links(job, list->links);
    group_barrier();
    const uint placed = list->first_link == NONE ? 0 : count;
    FOR_EACH_IN_GROUP (i, placed)
        if (list->place[i] != NO_LINK)
            list->place[i] =
                put_link(job, list->first_link + list->place[i], list->inner[i], list->outer[i])
                    ? (ushort)group_increment(&list->continued)
                    : NO_LINK;
    group_barrier();
    if (ITEM == 0 && list->continued)
        list->first_continued = atomic_add(&STATE->continued, list->continued);
    group_barrier();
    FOR_EACH_IN_GROUP (i, placed)
        if (list->place[i] != NO_LINK)
            CONTINUED[list->first_continued + list->place[i]] = list->outer[i];
}

#endif

/* Lists `inner` with each of the edges from `outer` on whose bit is set. A full list is emptied in
 * the CPU shape, and bypassed in the GPU shape. */
INLINE void list_pairs(const gbts_job *job, local pair_list *list, uint inner, uint outer,
                       uint bits, bool marks_gate)
{
#if LANES > 1
    if (list->count + LANES > LISTED_PAIRS) {
        link_listed(job, list, marks_gate);
        list->count = 0;
    }
    lanes_put((whole)inner, list->inner + list->count);
    lanes_put(real_as_bits(lanes_compress(bits_as_real(outer + LANE_NUMBERS), bits)),
              list->outer + list->count);
    list->count += popcount(bits);
#else
#pragma unroll 1
    for (; bits; bits &= bits - 1) {
        const uint other = outer + lowest_bit(bits), slot = group_increment(&list->count);
        if (slot < LISTED_PAIRS) {
            list->inner[slot] = inner;
            list->outer[slot] = other;
        } else if (is_link(job, inner, other, marks_gate)) {
            const uint place = reserve_links(job, 1);
            if (place != NONE && put_link(job, place, inner, other))
                CONTINUED[atomic_inc(&STATE->continued)] = other;
        }
    }
#endif
}

/* Compares an edge's slope with those of the edges that leave its outer node. A team of 2^team_bits
 * items shares that work, and this is number `member` of them. */
INLINE void pair_edge(const gbts_job *job, local pair_list *list, uint edge, uint member,
                      uint team_bits, bool marks_gate, uint *debt)
{
    const uint2 onward = OUTGOING[ENDS[edge].y];
    const uint team = 1u << team_bits;
    const float inverse = 1.0f / SLOPES[edge];
    const uint share = onward.y / team + (member < onward.y % team);
    if (!spend(job, debt, share)) return;
#pragma unroll 1
    for (uint i = member * RUN; i < onward.y; i += team * RUN) {
        uint bits = 0;
#pragma unroll
        for (uint k = 0; k < RUN; k += LANES)
            bits |= lanes_bits(slopes_agree(
                        lanes_load(SLOPES + onward.x + i + lanes_within(k, onward.y - i)), inverse,
                        job->cuts->link_ratio))
                    << k;
        bits &= (1u << min(onward.y - i, (uint)RUN)) - 1;
        if (!spend(job, debt, popcount(bits) * LINK_STEPS)) return;
        list_pairs(job, list, edge, onward.x + i, bits, marks_gate);
    }
}

INLINE void pair_edges(const gbts_job *job, local pair_list *list, uint first, uint count,
                       uint pass, bool marks_gate, uint *debt)
{
#if LANES > 1
    /* Most edges lead nowhere, and a branch on that would be hard to predict. */
    enum { BLOCK = 256 };
    const uint2 share = group_share(first, first + count);
    for (uint begin = share.x; begin < share.y; begin += BLOCK) {
        uint leading[BLOCK], found = 0;
        for (uint edge = begin; edge < min(begin + BLOCK, share.y); edge++) {
            leading[found] = edge;
            found += OUTGOING[ENDS[edge].y].y != 0;
        }
        for (uint i = 0; i < found; i++) pair_edge(job, list, leading[i], 0, 0, marks_gate, debt);
    }
#else
    /* Later passes have few edges, most of which have many partners. The teams grow while the
     * device has items to spare. */
    const uint spare = job->layout->event_groups * GROUP / max(count, 1u);
    const uint bits = highest_bit(clamp(spare, pass ? 4u : 1u, 16u));
    FOR_EACH_IN_EVENT (i, 0, count << bits)
        pair_edge(job, list, first + (i >> bits), i & ((1u << bits) - 1), bits, marks_gate, debt);
#endif
}

KERNEL gbts_links(JOB_PARAMETERS, uint pass)
{
    local group_space space;
    local pair_list list;
    OPEN_JOB;
    if (ITEM == 0) list.count = list.links = list.continued = 0;
    group_barrier();
    uint debt = first_debt(job);
    const uint first = edges_before_pass(job, pass),
               count = is_stopped(job) ? 0 : STATE->edges[pass];
    const bool marks_gate = layout.sizes.gated_passes >> pass > 1;
    pair_edges(job, &list, first, count, pass, marks_gate, &debt);
    group_barrier();
    link_listed(job, &list, marks_gate);
    settle_debts(job, debt, &space);
}
