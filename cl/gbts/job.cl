/* What the kernels of GBTS share. The second dimension of a launch is the event. An event owns a
 * slice of every array, and its nodes, rows, edges and links are numbered within that slice. */

/* An edge's word: the round that masked it, its level, and the number of paths down from it. */
enum { PATH_BITS = 22, MOST_PATHS = (1 << PATH_BITS) - 1, MASK_SHIFT = PATH_BITS + 5 };

#define LEVEL_OF(word) ((word) >> PATH_BITS & 31)
#define PATHS_OF(word) ((word)&MOST_PATHS)
/* Rounds go from the highest level down, and a mask takes effect only in the rounds after the one
 * that set it. */
#define IS_MASKED(word, round) ((word) >> MASK_SHIFT > (round))

typedef struct edge_state {
    uint first_link, word;
} edge_state;

typedef struct gbts_job {
    const gbts_cuts *cuts;
    const gbts_layout *layout;
    global const uchar *input, *geometry;
    const hepcl_map *input_map;
    global uchar *zeroed, *scratch;
    global hepcl_report *report;
    uint event, first_row, rows;
    uint launch; /* its number among the launches of this attempt */
} gbts_job;

#define JOB_PARAMETERS                                                                           \
    gbts_cuts cuts, gbts_layout layout, global const uchar *restrict input, hepcl_map input_map, \
        global const uchar *restrict geometry, global uchar *zeroed, global uchar *scratch,      \
        global hepcl_report *report, uint launch

/* Declares `job`, from JOB_PARAMETERS. */
#define OPEN_JOB                                                             \
    const uint2 event_rows = hepcl_event_rows(input, (uint)get_group_id(1)); \
    const gbts_job job_value = {&cuts,                                       \
                                &layout,                                     \
                                input,                                       \
                                geometry,                                    \
                                &input_map,                                  \
                                zeroed,                                      \
                                scratch,                                     \
                                report,                                      \
                                (uint)get_group_id(1),                       \
                                event_rows.x,                                \
                                event_rows.y - event_rows.x,                 \
                                launch};                                     \
    const gbts_job *const job = &job_value

#define ARRAY(type, name)                                                  \
    ((global type *)((name < ZEROED_ARRAYS ? job->zeroed : job->scratch) + \
                     (ulong)job->layout->at[name] * ARRAY_ALIGNMENT))
#define BY_ROW(type, name) (ARRAY(type, name) + job->first_row)
#define BY_EVENT(type, name, count) (ARRAY(type, name) + (ulong)job->event * (count))

/* The event's slices of the arrays. */
#define STATE BY_EVENT(event_state, AT_STATES, 1)
#define CELLS BY_EVENT(uint, AT_CELLS, job->layout->sizes.bins *CELL_STRIDE)
#define EXTENTS BY_EVENT(float2, AT_EXTENTS, job->layout->sizes.bins)
#define TAU_RANGES(end) (BY_ROW(float, AT_TAU_RANGES) + (end)*node_stride(job))
/* A bit for each node whose gate has a cell open */
#define OPEN_GATES (ARRAY(uint, AT_OPEN_GATES) + job->first_row / 32 + 2 * (ulong)job->event)
/* For each node: x, y, z and r, which is negated on an endcap */
#define POINTS BY_ROW(float4, AT_POINTS)
#define ROWS BY_ROW(uint, AT_ROWS)
/* The first of a node's outward edges, and their number */
#define OUTGOING BY_ROW(uint2, AT_OUTGOING)
/* The inner and the outer node of each edge, and its exp(-eta) */
#define ENDS BY_EVENT(uint2, AT_ENDS, job->layout->edges)
#define SLOPES BY_EVENT(float, AT_SLOPES, job->layout->edges)
#define EDGE_STATES BY_EVENT(edge_state, AT_EDGE_STATES, job->layout->edges)
#define LINKS (BY_EVENT(gbts_link, AT_LINKS, job->layout->links) - 1)
/* In the GPU shape, the edges that have a continuation, in no fixed order */
#define CONTINUED BY_EVENT(uint, AT_CONTINUED, job->layout->links)
#define BRANCHES (BY_EVENT(gbts_branch, AT_BRANCHES, job->layout->links) - 1)
/* A head lies in the first of its slots, and the others hold NONE. */
enum { PATHS_A_SLOT = 4, MOST_SLOTS = 32 };
#define HEADS(level)                                                             \
    (BY_EVENT(uint, AT_HEADS, (ulong)job->layout->slots * job->layout->levels) + \
     (ulong)((level)-1) * job->layout->slots)
#define CANDIDATES BY_EVENT(gbts_candidate, AT_CANDIDATES, job->layout->candidates)
/* For each hit, the complement of the ordered_bits of the best quality among its candidates. That
 * cannot tell tied candidates apart, so these find each other in the hash table FIRST_TIE, whose
 * lists have entries that count from 1. */
#define OWNERS BY_ROW(uint, AT_OWNERS)
#define FIRST_TIE(quality)                                 \
    BY_EVENT(uint, AT_FIRST_TIES, job->layout->candidates) \
    [mul_hi(ordered_bits(quality) * 0x9E3779B1u, job->layout->candidates)]
/* The candidates that are no clones are in lists by quality. A bucket has its list's length and
   first entry. For each candidate, SEEDS has the bits of its quality and the next entry, or NONE
   for a clone. Entries count from 1. */
#define BUCKETS BY_EVENT(uint2, AT_BUCKETS, QUALITY_BUCKETS)
#define RUN_SEEDS BY_EVENT(uint, AT_RUN_SEEDS, BUCKET_RUNS)
#define SEEDS BY_EVENT(uint2, AT_SEEDS, job->layout->candidates)

#define INPUT(type, column) \
    ((global const type *)hepcl_input_column(job->input, job->input_map, column) + job->first_row)
#define GEOMETRY(type, column) ((global const type *)hepcl_column_at(job->geometry, column))

/* Nodes or slopes that an item tests at once, so that their loads overlap. */
#define RUN (LANES == 1 ? 4 : LANES)

/* A loop that all the groups of an event share. */
#define FOR_EACH_IN_EVENT(i, begin, end)                    \
    const uint2 i##_share = group_share(begin, end);        \
    FOR_EACH_IN_GROUP (i##_step, i##_share.y - i##_share.x) \
        for (uint i = i##_share.x + i##_step, i##_once = 1; i##_once; i##_once = 0)

INLINE ulong node_stride(const gbts_job *job)
{
    return (ulong)job->layout->rows + NODE_PADDING;
}

/* Neighbouring nodes, one for each lane. Nodes are sorted by bin and by cell of phi. */
typedef struct node_lanes {
    real phi, r, z;
} node_lanes;

/* A node has four words. The GPU shape keeps them together, for one load. The CPU shape has an
 * array for each, for a vector of nodes. */
#if LANES == 1
#define NODE_WORD(node, index) \
    (BY_ROW(float, AT_NODES) + 3 * (ulong)job->first_row + 4 * (ulong)(node) + (index))
#else
#define NODE_WORD(node, index) (BY_ROW(float, AT_NODES) + (index)*node_stride(job) + (node))
#endif

/* Returns a node's phi, r and z. */
INLINE float3 node_at(const gbts_job *job, uint node)
{
#if LANES == 1
    /* Oclgrind's check of values crashes if this is widened in one step. */
    const float2 start = *(global const float2 *)NODE_WORD(node, 0);
    return (float3)(start.x, start.y, *NODE_WORD(node, 2));
#else
    return (float3)(*NODE_WORD(node, 0), *NODE_WORD(node, 1), *NODE_WORD(node, 2));
#endif
}

/* Also returns the node's gate, as the bits of w. The gate has a bit for each cell of z0 that a
 * linked outward edge of the node points at. */
INLINE float4 gated_node_at(const gbts_job *job, uint node)
{
#if LANES == 1
    return *(global const float4 *)NODE_WORD(node, 0);
#else
    return (float4)(node_at(job, node), *NODE_WORD(node, 3));
#endif
}

INLINE node_lanes nodes_from(const gbts_job *job, uint node)
{
#if LANES == 1
    const float3 values = node_at(job, node);
    return (node_lanes){values.x, values.y, values.z};
#else
    return (node_lanes){lanes_load(NODE_WORD(node, 0)), lanes_load(NODE_WORD(node, 1)),
                        lanes_load(NODE_WORD(node, 2))};
#endif
}

#if LANES > 1
INLINE node_lanes nodes_at(const gbts_job *job, whole nodes)
{
    return (node_lanes){lanes_gather(NODE_WORD(0, 0), nodes), lanes_gather(NODE_WORD(0, 1), nodes),
                        lanes_gather(NODE_WORD(0, 2), nodes)};
}
#endif

INLINE global edge_task *tasks_of(const gbts_job *job, uint pass)
{
    const gbts_layout *layout = job->layout;

    const ulong tasks_a_pass =
        layout->rows / LEAST_TASK_NODES + (ulong)layout->events * (layout->sizes.bins + 1);
    return ARRAY(edge_task, AT_TASKS) + pass * tasks_a_pass + job->first_row / LEAST_TASK_NODES +
           (ulong)job->event * (layout->sizes.bins + 1);
}

INLINE uint edges_before_pass(const gbts_job *job, uint pass)
{
    uint count = 0;
    for (uint earlier = 0; earlier < pass; earlier++) count += STATE->edges[earlier];
    return count;
}
