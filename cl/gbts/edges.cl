/* Makes the edges of one pass, stored together by inner node. A group searches for the partners of
   a few nodes of one bin, lists them in local memory, and then writes the edges densely. The host
   defines TASK_NODES, the most nodes of a task, and LISTED, the length of that list. */

typedef struct edge_lists {
    float outer[LISTED + LANES]; /* the bits of a node */
    uchar inner[LISTED + LANES]; /* within the task */
    uint places[TASK_NODES];     /* for each node, first its edges and then the place of its next */
    uint count, first_edge;
} edge_lists;

typedef struct edge_search {
    edge_task task;
    gbts_bin bin;
    float least_r;
    bool writes; /* at once, in a second search after the list has overflowed */
    uint debt;
} edge_search;

INLINE uint add_in_group(local uint *counter, uint amount)
{
#if GROUP == 1
    return (*counter += amount) - amount;
#else
    return atomic_add(counter, amount);
#endif
}

INLINE void put_edge(const gbts_job *job, local edge_lists *lists, uint first_node, uint member,
                     uint outer)
{
    const uint inner = first_node + member, edge = group_increment(&lists->places[member]);
    SLOPES[edge] = slope_of(line_between(node_at(job, inner), node_at(job, outer)).tau);
    ENDS[edge] = (uint2)(inner, outer);
    *(global uint2 *)&EDGE_STATES[edge] = (uint2)0;
}

INLINE bool passes_precut(const gbts_job *job, edge_search *search, float3 inner, uint outer)
{
    const uint2 onward = OUTGOING[outer];
    if (onward.y <= 2) return true;
    if (!search->writes && !spend(job, &search->debt, onward.y)) return false;
    const float inverse = 1.0f / slope_of(line_between(inner, node_at(job, outer)).tau);
    for (uint i = 0; i < onward.y; i += LANES)
        if (lanes_bits(
                slopes_agree(lanes_load(SLOPES + onward.x + i), inverse, job->cuts->precut_ratio)) &
            first_lanes(onward.y - i))
            return true;
    return false;
}

/* A bit for each of the nodes from `outer` on that makes an edge. */
INLINE uint partners_from(const gbts_job *job, edge_search *search, uint node, float3 inner,
                          uint outer, uint end, float window)
{
    const bool gated = search->bin.flags & IS_GATED;
    const node_lanes others = nodes_from(job, outer);
    if (gated && !lanes_bits(others.gate != 0u)) return 0;
    real steepness;
    mask good = form_edges(job->cuts, inner, others, window, gated, &steepness);
    if (job->cuts->uses_widths)
        good &= (steepness >= TAU_RANGES(0)[node]) & (steepness <= TAU_RANGES(1)[node]) &
                (steepness >= lanes_load(TAU_RANGES(0) + outer)) &
                (steepness <= lanes_load(TAU_RANGES(1) + outer));
    uint bits = lanes_bits(good) & first_lanes(end - outer);
    if (search->bin.flags & IS_PRECUT)
        for (uint left = bits; left; left &= left - 1)
            if (!passes_precut(job, search, inner, outer + lowest_bit(left)))
                bits ^= 1u << lowest_bit(left);
    return bits;
}

INLINE void search_range(const gbts_job *job, edge_search *search, local edge_lists *lists,
                         uint member, float3 inner, uint begin, uint end, float window)
{
    if (!search->writes && !spend(job, &search->debt, end - begin)) return;
    uint found = 0;
#pragma unroll 1
    for (uint outer = begin; outer < end; outer += LANES) {
        uint bits =
            partners_from(job, search, search->task.first_node + member, inner, outer, end, window);
        if (search->writes) {
            for (; bits; bits &= bits - 1)
                put_edge(job, lists, search->task.first_node, member, outer + lowest_bit(bits));
        } else if (LANES > 1 || bits) {
            const uint place = min(add_in_group(&lists->count, popcount(bits)), (uint)LISTED);
            if (GROUP == 1 || place < LISTED) {
                lanes_store(lanes_compress(bits_as_real(outer + LANE_NUMBERS), bits),
                            lists->outer + place);
                for (uint lane = 0; lane < LANES; lane++)
                    lists->inner[place + lane] = (uchar)member;
            }
            found += popcount(bits);
        }
    }
    if (search->writes || (LANES == 1 && !found)) return;
    add_in_group(&lists->places[member], found);
    spend(job, &search->debt, (ulong)found * EDGE_STEPS);
}

/* An outer bin's cells, and the window into it. */
typedef struct bin_window {
    global const uint *cells;
    float half_width; /* negative if the bins can have no edge */
} bin_window;

INLINE bin_window window_into(const gbts_job *job, const edge_search *search, uint pair)
{
    const uint outer = GEOMETRY(uint, GEOMETRY_PAIRS)[search->bin.first_pair + pair];
    const float depth = EXTENTS[outer].y - search->least_r;
    return (bin_window){CELLS + outer * CELL_STRIDE,
                        depth >= job->cuts->least_dr ? window_for(job->cuts, depth) : -1.0f};
}

INLINE void search_window(const gbts_job *job, edge_search *search, local edge_lists *lists,
                          uint member, bin_window window)
{
    /* Cells count from a turn before -pi. The margin covers all rounding. */
    const float3 inner = node_at(job, search->task.first_node + member);
    const float reach = (window.half_width < M_PI_F ? window.half_width : M_PI_F) + 1e-5f;
    const float scale = PHI_CELLS / TWO_PI, centre = inner.x + 3.0f * M_PI_F;
    uint low = (uint)((centre - reach) * scale), high = (uint)((centre + reach) * scale);
    if (high - low >= PHI_CELLS - 1) low = 0, high = PHI_CELLS - 1;
#pragma unroll 1
    for (;; low = high / PHI_CELLS * PHI_CELLS) {
        const bool wraps = low / PHI_CELLS != high / PHI_CELLS;
        search_range(job, search, lists, member, inner, window.cells[low % PHI_CELLS],
                     window.cells[wraps ? PHI_CELLS : high % PHI_CELLS + 1], window.half_width);
        if (!wraps) break;
    }
}

INLINE void search_task(const gbts_job *job, edge_search *search, local edge_lists *lists,
                        bool writes, bool needed)
{
    const uint nodes = search->task.nodes, pairs = needed ? search->bin.pairs : 0;
    search->writes = writes;
#if GROUP == 1
    for (uint pair = 0; pair < pairs; pair++) {
        const bin_window window = window_into(job, search, pair);
        for (uint member = 0; window.half_width >= 0.0f && member < nodes; member++)
            search_window(job, search, lists, member, window);
    }
#else
    FOR_EACH_IN_GROUP (i, nodes * pairs) {
        const bin_window window = window_into(job, search, i / nodes);
        if (window.half_width >= 0.0f) search_window(job, search, lists, i % nodes, window);
    }
#endif
}

/* Turns the nodes' counts into places, unless the edges do not fit. */
INLINE void reserve_edges(const gbts_job *job, const edge_search *search, local edge_lists *lists,
                          uint pass, local group_space *space)
{
    enum { EACH_ITEM = (TASK_NODES + GROUP - 1) / GROUP };
    const uint first = ITEM * EACH_ITEM, end = min(first + EACH_ITEM, search->task.nodes);
    if (ITEM == 0) {
        const ulong first_edge =
            (ulong)edges_before_pass(job, pass) + atomic_add(&STATE->edges[pass], lists->count);
        lists->first_edge = has_room(job, NEED_EDGES, first_edge, lists->count, job->layout->edges)
                                ? (uint)first_edge
                                : NONE;
    }
    uint own = 0, total;
    for (uint member = first; member < end; member++) own += lists->places[member];
    uint place = group_scan(own, space, &total);
    place += lists->first_edge;
    for (uint member = first; member < end; member++) {
        const uint count = lists->places[member];
        OUTGOING[search->task.first_node + member] = (uint2)(place, count);
        lists->places[member] = place;
        place += count;
    }
    group_barrier();
}

KERNEL gbts_edges(JOB_PARAMETERS, uint pass)
{
    local group_space space;
    local edge_lists lists;
    OPEN_JOB;
    edge_search search = {.debt = first_debt(job)};
    const uint tasks = is_stopped(job) ? 0 : STATE->tasks[pass];
    for (uint task = (uint)get_group_id(0); task < tasks; task += (uint)get_num_groups(0)) {
        search.task = tasks_of(job, pass)[task];
        search.bin = GEOMETRY(gbts_bin, GEOMETRY_BINS)[search.task.bin];
        search.least_r = EXTENTS[search.task.bin].x;
        FOR_EACH_IN_GROUP (member, TASK_NODES) lists.places[member] = 0;
        if (ITEM == 0) lists.count = 0;
        group_barrier();
        search_task(job, &search, &lists, false, true);
        group_barrier();
        reserve_edges(job, &search, &lists, pass, &space);

        const uint count = lists.first_edge == NONE ? 0 : lists.count;
        FOR_EACH_IN_GROUP (i, count <= LISTED ? count : 0)
            put_edge(job, &lists, search.task.first_node, lists.inner[i], as_uint(lists.outer[i]));
        /* Past the budget the first search was cut short, and a second could find more. */
        search_task(job, &search, &lists, true, count > LISTED && !is_past_budget(job));
        group_barrier();
    }
    settle_debts(job, search.debt, &space);
}
