/* What both shapes' searches for edges share. A group takes a few nodes of one bin, and lists their
   partners in local memory. The host defines TASK_NODES, the most nodes of a task, and LISTED, the
   length of that list. */

#if LANES == 1
typedef uchar task_member;
#else
typedef uint task_member;
#endif

typedef struct edge_lists {
    uint outer[LISTED + LANES];
    task_member inner[LISTED + LANES];
    /* For each node, the number of its edges; after reserve_edges, the place of its next edge. */
    uint places[TASK_NODES];
    uint count, first_edge;
} edge_lists;

typedef struct edge_search {
    edge_task task;
    bool writes; /* set in the second search after the list has overflowed, which stores directly */
    uint debt;
} edge_search;

/* Charges steps to the budget in the first search. The second repeats them for free. */
INLINE bool may_search(const gbts_job *job, edge_search *search, ulong steps)
{
    return search->writes || spend(job, &search->debt, steps);
}

INLINE void store_edge(const gbts_job *job, uint edge, uint inner, uint outer, float slope)
{
    SLOPES[edge] = slope;
    ENDS[edge] = (uint2)(inner, outer);
    *(global uint2 *)&EDGE_STATES[edge] = (uint2)0;
}

INLINE float slope_between(const gbts_job *job, uint inner, uint outer)
{
    return slope_of(line_between(node_at(job, inner), node_at(job, outer)).tau);
}

#if LANES > 1
INLINE void put_listed_edges(const gbts_job *job, local edge_lists *lists, uint first_node,
                             uint count)
{
    for (uint first = 0; first < count; first += LANES) {
        const mask live = LANE_NUMBERS < count - first;
        const whole inner = first_node + (live ? lanes_load(lists->inner + first) : (whole)0);
        const whole outer = live ? lanes_load(lists->outer + first) : (whole)lists->outer[first];
        float slopes[LANES];
        lanes_store(slopes_of(lines_between(nodes_at(job, inner), nodes_at(job, outer)).tau),
                    slopes);
#pragma unroll 1
        for (uint i = first; i < min(first + LANES, count); i++)
            store_edge(job, lists->places[lists->inner[i]]++, first_node + lists->inner[i],
                       lists->outer[i], slopes[i - first]);
    }
}
#else
INLINE void put_listed_edge(const gbts_job *job, local edge_lists *lists, uint first_node,
                            uint entry)
{
    const uint member = lists->inner[entry], inner = first_node + member,
               outer = lists->outer[entry];
    const uint edge = group_increment(&lists->places[member]);
    store_edge(job, edge, inner, outer, slope_between(job, inner, outer));
}

INLINE void put_listed_edges(const gbts_job *job, local edge_lists *lists, uint first_node,
                             uint count)
{
    FOR_EACH_IN_GROUP (i, count) put_listed_edge(job, lists, first_node, i);
}
#endif

/* The place after those that are reserved for a node's edges. */
INLINE uint end_of_edges(const gbts_job *job, uint node)
{
    const uint2 reserved = OUTGOING[node];
    return reserved.x + reserved.y;
}

/* Where division is not rounded correctly, the second search may disagree with the first on a pair
   at the limit of a cut. The first search's count holds: this drops an edge beyond it. */
INLINE void put_edge_found_again(const gbts_job *job, local edge_lists *lists, uint first_node,
                                 uint member, uint outer)
{
    const uint inner = first_node + member, edge = group_increment(&lists->places[member]);
    if (edge < end_of_edges(job, inner))
        store_edge(job, edge, inner, outer, slope_between(job, inner, outer));
}

/* Fills the places of a node that the second search has left empty. No slope agrees with NaN, so
   these edges get no link. */
INLINE void fill_empty_places(const gbts_job *job, local const edge_lists *lists, uint first_node,
                              uint member)
{
    const uint node = first_node + member, end = end_of_edges(job, node);
#pragma unroll 1
    for (uint edge = lists->places[member]; edge < end; edge++)
        store_edge(job, edge, node, node, NAN);
}

/* matchBeforeCreate: if the outer node has more than two outward edges, one of them must agree in
 * slope. */
INLINE bool passes_precut(const gbts_job *job, edge_search *search, uint inner, uint outer)
{
    const uint2 onward = OUTGOING[outer];
    if (onward.y <= 2) return true;
    if (!may_search(job, search, onward.y)) return false;
    const float inverse = 1.0f / slope_between(job, inner, outer);
    for (uint i = 0; i < onward.y; i += LANES)
        if (lanes_bits(
                slopes_agree(lanes_load(SLOPES + onward.x + i), inverse, job->cuts->precut_ratio)) &
            first_lanes(onward.y - i))
            return true;
    return false;
}

/* Applies all cuts but the precut to the lanes' nodes, from `node` on, and one outer node. */
INLINE mask make_edges(const gbts_job *job, node_lanes inner, uint node, float4 other, uint outer,
                       float window, bool gated)
{
    real steepness;
    mask good = form_edges(job->cuts, inner, other, window, gated, &steepness);
    if (job->cuts->uses_widths)
        good &= (steepness >= lanes_load(TAU_RANGES(0) + node)) &
                (steepness <= lanes_load(TAU_RANGES(1) + node)) &
                (steepness >= TAU_RANGES(0)[outer]) & (steepness <= TAU_RANGES(1)[outer]);
    return good;
}

/* A bit for each of up to 31 nodes that has a gate open. Nine in ten have none. */
INLINE uint open_gates(const gbts_job *job, uint first, uint count)
{
    global const uint *words = OPEN_GATES + first / 32;
    return (uint)(upsample(words[1], words[0]) >> first % 32) & ((1u << min(count, 31u)) - 1);
}

/* An outer bin's cells, and the window into it. */
typedef struct bin_window {
    global const uint *cells;
    float half_width; /* negative if the bins can have no edge */
} bin_window;

INLINE bin_window window_into(const gbts_job *job, const edge_search *search, uint pair)
{
    const uint outer = GEOMETRY(uint, GEOMETRY_PAIRS)[search->task.first_pair + pair];
    const float depth = EXTENTS[outer].y - search->task.least_r;
    return (bin_window){CELLS + outer * CELL_STRIDE,
                        depth >= job->cuts->least_dr ? window_for(job->cuts, depth) : -1.0f};
}

/* CELL_AT numbers the cells of phi from a whole turn before -pi, so that a window never ends before
 * it starts. The margin in REACH covers all rounding. */
#define REACH(window) (((window).half_width < M_PI_F ? (window).half_width : M_PI_F) + 1e-5f)
#define CELL_AT(phi, shift) (((phi) + 3.0f * M_PI_F + (shift)) * (PHI_CELLS / TWO_PI))

/* The nodes of the cells low to high: from x to y, and from z to w if they wrap round. */
INLINE uint4 nodes_of_cells(bin_window window, uint low, uint high)
{
    if (high - low >= PHI_CELLS - 1) low = 0, high = PHI_CELLS - 1;
    const uint begin = window.cells[low % PHI_CELLS], end = window.cells[high % PHI_CELLS + 1];
    if (low / PHI_CELLS == high / PHI_CELLS) return (uint4)(begin, end, 0, 0);
    return (uint4)(begin, window.cells[PHI_CELLS], window.cells[0], end);
}
