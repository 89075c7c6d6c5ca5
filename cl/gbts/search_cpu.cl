/* The search for edges in the CPU shape. A window holds too few nodes to fill the lanes, so these
   take neighbouring inner nodes, and meet each outer node of any of their windows. */

/* Neighbouring inner nodes, one for each lane that has a bit in `present`. */
typedef struct node_run {
    node_lanes at;
    uint first_member, present;
    float least_phi, most_phi;
    whole found;
    real least_tau, most_tau; /* that the cut on z0 allows, widened beyond all rounding */
} node_run;

/* Counts the outer nodes in each lane's window alone. The budget is charged for that number, which
 * is the same in both shapes. */
INLINE ulong nodes_in_windows(const node_run *run, bin_window window)
{
    const whole low = to_whole(CELL_AT(run->at.phi, -REACH(window))),
                high = to_whole(CELL_AT(run->at.phi, REACH(window)));
    const mask is_all = high - low >= PHI_CELLS - 1;
    const uint turns = lanes_bits(is_all | (low / PHI_CELLS != high / PHI_CELLS)) & run->present;
    /* A window that takes a whole turn ends where it starts. */
    uint begins[LANES], ends[LANES];
    lanes_store(is_all ? 0u : low % PHI_CELLS, begins);
    lanes_store(is_all ? 0u : high % PHI_CELLS + 1, ends);
    ulong count = (ulong)popcount(turns) * (window.cells[PHI_CELLS] - window.cells[0]);
/* Gathers are slower than plain loads. */
#pragma clang loop vectorize(disable)
    for (uint lane = 0; lane < popcount(run->present); lane++)
        count += (ulong)window.cells[ends[lane]] - window.cells[begins[lane]];
    return count;
}

/* An outer node, and a bit for each lane that makes an edge with it. */
typedef struct meeting {
    uint outer, bits;
} meeting;

enum { MEETINGS = 31 };

INLINE void bound_tau(const gbts_cuts *cuts, node_run *run)
{
    const real margin =
        1e-5f * (lanes_abs(run->at.z) + fabs(cuts->least_z0) + fabs(cuts->most_z0)) + 1e-10f;
    run->least_tau = (run->at.z - cuts->most_z0 - margin) / run->at.r;
    run->most_tau = (run->at.z - cuts->least_z0 + margin) / run->at.r;
}

/* Returns a bit for each of up to MEETINGS outer nodes that may make an edge. The others fail the
 * cut on z0 or that on kappa in every lane, which shows without a division. */
INLINE uint screen_nodes(const gbts_job *job, const node_run *run, uint first, uint count)
{
    if (!(job->cuts->least_dr > 0.0f)) return (1u << count) - 1;
    const float most_kappa = 1.0001f * fmax(job->cuts->most_kappa[0], job->cuts->most_kappa[1]);
    uint hopeful = 0;
#pragma unroll 1
    for (uint i = count; i--;) {
        const float3 outer = node_at(job, first + i);
        const real dr = outer.y - run->at.r, dz = outer.z - run->at.z;
        const real turn = lanes_abs(outer.x - run->at.phi);
        const mask fails = (dz < run->least_tau * dr) | (dz > run->most_tau * dr) |
                           (lesser(turn, TWO_PI - turn) > most_kappa * dr + 1e-5f);
        hopeful = 2 * hopeful + ((~lanes_bits(fails) & run->present) != 0);
    }
    return hopeful;
}

/* Tests up to MEETINGS outer nodes, and returns how many of them make an edge. Their edges are
 * listed in a later loop, which keeps the steps of this one independent, so that the core overlaps
 * them. */
INLINE uint meet(const gbts_job *job, const node_run *run, uint node, uint first, uint count,
                 float window, bool gated, meeting *out)
{
    uint met = 0;
    for (uint left = gated ? open_gates(job, first, count) : screen_nodes(job, run, first, count);
         left; left &= left - 1) {
        const uint outer = first + lowest_bit(left);
        const uint bits = lanes_bits(make_edges(job, run->at, node, gated_node_at(job, outer),
                                                outer, window, gated)) &
                          run->present;
        out[met] = (meeting){outer, bits};
        met += bits != 0;
    }
    return met;
}

INLINE void take_meeting(const gbts_job *job, edge_search *search, local edge_lists *lists,
                         node_run *run, meeting met, uint *count)
{
    const uint node = search->task.first_node + run->first_member;
    uint bits = met.bits;
    if (search->task.flags & IS_PRECUT)
        for (uint left = bits; left; left &= left - 1)
            if (!passes_precut(job, search, node + lowest_bit(left), met.outer))
                bits ^= 1u << lowest_bit(left);
    if (search->writes) {
        for (; bits; bits &= bits - 1)
            put_edge_found_again(job, lists, search->task.first_node,
                                 run->first_member + lowest_bit(bits), met.outer);
        return;
    }
    const uint place = min(*count, (uint)LISTED);
    lanes_put(real_as_bits(lanes_compress(bits_as_real(run->first_member + LANE_NUMBERS), bits)),
              lists->inner + place);
    lanes_put((whole)met.outer, lists->outer + place);
    *count += popcount(bits);
    run->found += (whole)bits >> LANE_NUMBERS & 1u;
}

INLINE void search_window(const gbts_job *job, edge_search *search, local edge_lists *lists,
                          node_run *run, bin_window window)
{
    if (!may_search(job, search, nodes_in_windows(run, window))) return;
    uint4 ranges = nodes_of_cells(window, (uint)CELL_AT(run->least_phi, -REACH(window)),
                                  (uint)CELL_AT(run->most_phi, REACH(window)));
    const uint node = search->task.first_node + run->first_member;
    uint count = lists->count;
    for (; ranges.y; ranges = (uint4)(ranges.zw, 0, 0))
        for (uint first = ranges.x; first < ranges.y; first += MEETINGS) {
            meeting meetings[MEETINGS];
            const uint others = min(ranges.y - first, (uint)MEETINGS);
            const uint met =
                search->task.flags & IS_GATED
                    ? meet(job, run, node, first, others, window.half_width, true, meetings)
                    : meet(job, run, node, first, others, window.half_width, false, meetings);
            for (uint i = 0; i < met; i++)
                take_meeting(job, search, lists, run, meetings[i], &count);
        }
    may_search(job, search, (ulong)(count - lists->count) * EDGE_STEPS);
    lists->count = count;
}

INLINE void search_task(const gbts_job *job, edge_search *search, local edge_lists *lists,
                        uint pairs)
{
    for (uint member = 0; pairs && member < search->task.nodes; member += LANES) {
        const uint node = search->task.first_node + member,
                   count = min(search->task.nodes - member, (uint)LANES);
        node_run run = {nodes_from(job, node), member, first_lanes(count), INFINITY, -INFINITY, 0};
        bound_tau(job->cuts, &run);
        for (uint i = 0; i < count; i++) {
            const float phi = *NODE_WORD(node + i, 0);
            run.least_phi = phi < run.least_phi ? phi : run.least_phi;
            run.most_phi = phi > run.most_phi ? phi : run.most_phi;
        }
        for (uint pair = 0; pair < pairs; pair++) {
            const bin_window window = window_into(job, search, pair);
            if (window.half_width >= 0.0f) search_window(job, search, lists, &run, window);
        }
        if (!search->writes) lanes_put(run.found, lists->places + member);
    }
}
