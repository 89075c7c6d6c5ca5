/* The search for edges in the GPU shape: an item takes one node's window into one bin. */

/* Tests the next *taken of the `count` outer nodes from `outer` on. Returns a bit for each that
 * makes an edge. */
INLINE uint partners_from(const gbts_job *job, const edge_search *search, uint node,
                          node_lanes inner, uint outer, uint count, float window, uint *taken)
{
    uint bits = 0;
    if (search->task.flags & IS_GATED) {
        *taken = 31;
#pragma unroll 1
        for (uint open = open_gates(job, outer, count); open; open &= open - 1) {
            const uint other = outer + lowest_bit(open);
            bits |=
                (uint)make_edges(job, inner, node, gated_node_at(job, other), other, window, true)
                << (other - outer);
        }
        return bits;
    }
    *taken = RUN;
    float4 others[RUN];
#pragma unroll
    for (uint i = 0; i < RUN; i++) others[i] = gated_node_at(job, outer + lanes_within(i, count));
#pragma unroll
    for (uint i = 0; i < RUN; i++)
        bits |= (uint)make_edges(job, inner, node, others[i], outer + lanes_within(i, count),
                                 window, false)
                << i;
    return bits & ((1u << min(count, (uint)RUN)) - 1);
}

INLINE void take_partners(const gbts_job *job, const edge_search *search, local edge_lists *lists,
                          uint member, uint outer, uint bits)
{
    if (!bits) return;
    uint place = search->writes ? 0 : group_add(&lists->count, popcount(bits));
#pragma unroll 1
    for (; bits && (search->writes || place < LISTED); bits &= bits - 1, place++) {
        if (search->writes) {
            put_edge_found_again(job, lists, search->task.first_node, member,
                                 outer + lowest_bit(bits));
        } else {
            lists->outer[place] = outer + lowest_bit(bits);
            lists->inner[place] = (task_member)member;
        }
    }
}

INLINE void search_window(const gbts_job *job, edge_search *search, local edge_lists *lists,
                          uint member, bin_window window)
{
    const uint node = search->task.first_node + member;
    const node_lanes inner = nodes_from(job, node);
    uint4 ranges = nodes_of_cells(window, (uint)CELL_AT(inner.phi, -REACH(window)),
                                  (uint)CELL_AT(inner.phi, REACH(window)));
    if (!may_search(job, search, ranges.y - ranges.x + ranges.w - ranges.z)) return;
    uint found = 0, taken;
#pragma unroll 1
    for (;; ranges.x += taken) {
        if (ranges.x >= ranges.y) ranges = (uint4)(ranges.zw, 0, 0);
        if (ranges.x >= ranges.y) break;
        uint bits = partners_from(job, search, node, inner, ranges.x, ranges.y - ranges.x,
                                  window.half_width, &taken);
        if (search->task.flags & IS_PRECUT)
            for (uint left = bits; left; left &= left - 1)
                if (!passes_precut(job, search, node, ranges.x + lowest_bit(left)))
                    bits ^= 1u << lowest_bit(left);
        found += popcount(bits);
        take_partners(job, search, lists, member, ranges.x, bits);
    }
    if (search->writes || !found) return;
    group_add(&lists->places[member], found);
    spend(job, &search->debt, (ulong)found * EDGE_STEPS);
}

INLINE void search_task(const gbts_job *job, edge_search *search, local edge_lists *lists,
                        uint pairs)
{
    const uint nodes = search->task.nodes;
    FOR_EACH_IN_GROUP (i, nodes * pairs) {
        const bin_window window = window_into(job, search, i / nodes);
        if (window.half_width >= 0.0f) search_window(job, search, lists, i % nodes, window);
    }
}
