/* Writes the graph of linked edges: the edges by the rows of their inner and outer hits, and the
   links by their outer and inner edges. The slopes have served their purpose, so their array holds
   each edge's rank among those of its inner node. */

/* For each row of the job, the edges from its hit, and then their links. The host scans both. */
#define EDGE_STARTS BY_ROW(uint, AT_GRAPH_STARTS)
#define LINK_STARTS (EDGE_STARTS + job->layout->graph_stride)
#define RANKS ((global uint *)SLOPES)

INLINE uint links_of(const gbts_job *job, uint edge)
{
    uint count = 0;
    for (uint link = EDGE_STATES[edge].first_link; link; link = LINKS[link].next) count++;
    return count;
}

INLINE bool is_linked(const gbts_job *job, uint edge)
{
    return EDGE_STATES[edge].word;
}

INLINE uint edge_count(const gbts_job *job)
{
    return is_stopped(job) ? 0 : edges_before_pass(job, job->layout->sizes.passes);
}

KERNEL gbts_count_graph(JOB_PARAMETERS)
{
    local group_space space;
    OPEN_JOB;
    uint debt = first_debt(job);
    FOR_EACH_IN_EVENT (edge, 0, edge_count(job)) {
        if (!is_linked(job, edge)) continue;
        const uint2 ends = ENDS[edge], siblings = OUTGOING[ends.x];
        const uint links = links_of(job, edge);
        if (!spend(job, &debt, 4 * ((ulong)siblings.y * (links + 1) + (ulong)links * links)))
            continue;
        uint rank = 0;
        for (uint other = siblings.x; other < siblings.x + siblings.y; other++)
            rank += is_linked(job, other) && ROWS[ENDS[other].y] < ROWS[ends.y];
        RANKS[edge] = rank;
        atomic_inc(&EDGE_STARTS[ROWS[ends.x]]);
        atomic_add(&LINK_STARTS[ROWS[ends.x]], links);
    }
    settle_debts(job, debt, &space);
}

/* The edge's row in the output, counted within its event. */
INLINE uint edge_number(const gbts_job *job, uint edge)
{
    return EDGE_STARTS[ROWS[ENDS[edge].x]] - EDGE_STARTS[0] + RANKS[edge];
}

INLINE void write_links(const gbts_job *job, hepcl_output output, uint edge)
{
    const uint node = ENDS[edge].x, first_link = EDGE_STATES[edge].first_link;
    const uint2 siblings = OUTGOING[node];
    uint first = LINK_STARTS[ROWS[node]];
    for (uint other = siblings.x; other < siblings.x + siblings.y; other++)
        if (is_linked(job, other) && RANKS[other] < RANKS[edge]) first += links_of(job, other);
    for (uint link = first_link; link; link = LINKS[link].next) {
        uint row = first;
        for (uint other = first_link; other; other = LINKS[other].next)
            row += ROWS[LINKS[other].inner_node] < ROWS[LINKS[link].inner_node];
        HEPCL_PUT(output, uint, LINK_OUTER_EDGE, row, edge_number(job, edge));
        HEPCL_PUT(output, uint, LINK_INNER_EDGE, row, edge_number(job, LINKS[link].edge));
    }
}

/* `which` is OUT_EDGES or OUT_LINKS. */
KERNEL gbts_write_graph(JOB_PARAMETERS, global uchar *table, hepcl_map output_map, uint which)
{
    OPEN_JOB;
    global const uint *starts = which == OUT_EDGES ? EDGE_STARTS : LINK_STARTS;
    const bool valid = !hepcl_attempt_failed(report);
    const hepcl_output output =
        hepcl_output_of(table, &output_map, valid ? starts[layout.rows - job->first_row] : 0);
    if (get_global_id(0) == 0) {
        hepcl_output_end_event(output, job->event, valid ? starts[job->rows] : 0);
        if (job->event == 0) hepcl_output_publish(output, report);
    }
    FOR_EACH_IN_EVENT (edge, 0, valid ? edge_count(job) : 0) {
        if (!is_linked(job, edge)) continue;
        if (which == OUT_LINKS) {
            write_links(job, output, edge);
            continue;
        }
        const uint row = starts[0] + edge_number(job, edge);
        HEPCL_PUT(output, uint, EDGE_INNER, row, ROWS[ENDS[edge].x]);
        HEPCL_PUT(output, uint, EDGE_OUTER, row, ROWS[ENDS[edge].y]);
        HEPCL_PUT(output, uchar, EDGE_LEVEL, row, (uchar)LEVEL_OF(EDGE_STATES[edge].word));
    }
}
