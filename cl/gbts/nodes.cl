/* Sorts the hits into nodes: each is pushed on the list of its cell, and then a group for each bin
   lays its lists out. */

INLINE gbts_layer layer_of(const gbts_job *job, uint key)
{
    global const gbts_layer *slots = GEOMETRY(gbts_layer, GEOMETRY_LAYERS);
    const uint bits = job->layout->sizes.layer_bits;
    uint slot = first_layer_slot(key, bits);
    while (slots[slot].key != key && slots[slot].bins) slot = (slot + 1) & ((1u << bits) - 1);
    return slots[slot];
}

/* The last bin of the layer whose least z / r is not above this one. */
INLINE uint bin_of(const gbts_job *job, gbts_layer layer, float slope)
{
    global const float *least = GEOMETRY(float, GEOMETRY_SLOPES);
    uint bin = layer.first_bin, left = layer.bins;
    for (; left > (LANES == 1 ? 1 : 2 * LANES); left -= left / 2)
        bin += least[bin + left / 2] <= slope ? left / 2 : 0;
    if (LANES == 1) return bin;
    /* On a CPU the steps of the bisection become branches, half of which are mispredicted, so the
     * last bins are compared all at once. */
    const uint below = lanes_bits(lanes_load(least + bin + 1) <= slope) |
                       lanes_bits(lanes_load(least + bin + 1 + LANES) <= slope) << LANES;
    return bin + popcount(below & ((1u << (left - 1)) - 1));
}

INLINE float optional_input(const gbts_job *job, uint column, uint row)
{
    global const float *values = hepcl_input_column_or(job->input, job->input_map, column, IN_X);
    return hepcl_has_column(job->input_map, column) ? values[job->first_row + row] : 0.0f;
}

INLINE float2 position_of(const gbts_job *job, uint row)
{
    return (float2)(INPUT(float, IN_X)[row] - job->cuts->beam_x,
                    INPUT(float, IN_Y)[row] - job->cuts->beam_y);
}

/* Pushes a hit on the list of its bin and phi cell, unless it takes no part. */
INLINE void stage_hit(const gbts_job *job, uint row, float phi, float r, float slope)
{
    const gbts_layer layer =
        layer_of(job, layer_key(INPUT(ushort, IN_VOLUME)[row], INPUT(ushort, IN_LAYER)[row]));
    if (!layer.bins) return;
    const float z = INPUT(float, IN_Z)[row];
    const float width = job->cuts->uses_widths ? optional_input(job, IN_WIDTH, row) : 0.0f;
    const float along = job->cuts->uses_widths ? optional_input(job, IN_LOCAL_Y, row) : 0.0f;
    /* The least r is not 0, because devices differ on whether tiny squares vanish. */
    const bool finite =
        (r <= FLT_MAX) & (fabs(z) <= FLT_MAX) & (fabs(width) <= FLT_MAX) & (fabs(along) <= FLT_MAX);
    if (!finite || r < 1e-12f) {
        hepcl_log(job->report, finite ? LOG_ON_BEAM_LINE : LOG_NOT_FINITE, job->event, row, 0);
        return;
    }
    if (layer.flags & IS_ENDCAP && width > job->cuts->widest_endcap_cluster) return;
    const uint cell = min((uint)((phi + M_PI_F) * (PHI_CELLS / TWO_PI)), PHI_CELLS - 1u);
    const uint next =
        layer_exchange(&CELLS[bin_of(job, layer, slope) * CELL_STRIDE + cell], row + 1);
    BY_ROW(uint4, AT_STAGED)[row] = (uint4)(as_uint(phi), as_uint(r), as_uint(z), next);
}

KERNEL gbts_stage(JOB_PARAMETERS)
{
    OPEN_JOB;
    FOR_EACH_IN_EVENT (block, 0, (job->rows + LANES - 1) / LANES) {
        const uint first = block * LANES,
                   count = LANES == 1 ? 1 : min(job->rows - first, (uint)LANES);
        const real x = lanes_load_some(INPUT(float, IN_X) + first, count) - cuts.beam_x;
        const real y = lanes_load_some(INPUT(float, IN_Y) + first, count) - cuts.beam_y;
        const real radii = lanes_sqrt(x * x + y * y);
        float phi[LANES], r[LANES], slopes[LANES];
        lanes_store(lanes_atan2(y, x), phi);
        lanes_store(radii, r);
        lanes_store(lanes_load_some(INPUT(float, IN_Z) + first, count) / radii, slopes);
        for (uint i = 0; i < count; i++) stage_hit(job, first + i, phi[i], r[i], slopes[i]);
    }
}

/* The range of |dz/dr| that a hit's cluster width allows its edges. */
INLINE float2 tau_range(const gbts_job *job, uint row, uint flags)
{
    const float line = floor(20.0f * optional_input(job, IN_WIDTH, row)) - 1.0f;
    if (!(flags & HAS_WIDTH_TABLE) || line < 0.0f || line >= (float)job->layout->sizes.width_lines)
        return (float2)(0.0f, INFINITY);
    const float4 ranges = GEOMETRY(float4, GEOMETRY_WIDTHS)[(uint)line];
    const float to_edge =
        job->cuts->module_half_length - fabs(optional_input(job, IN_LOCAL_Y, row));
    const float2 range = to_edge > job->cuts->module_edge ? ranges.lo : ranges.hi;
    return (float2)(range.x, range.y < 0.0f ? INFINITY : range.y);
}

INLINE void put_node(const gbts_job *job, uint node, uint flags)
{
    const uint row = ROWS[node];
    const float4 staged = BY_ROW(float4, AT_STAGED)[row];
    const float2 position = position_of(job, row);
#if LANES == 1
    *(global float4 *)NODE_WORD(node, 0) = (float4)(staged.xyz, 0.0f);
#else
    *NODE_WORD(node, 0) = staged.x;
    *NODE_WORD(node, 1) = staged.y;
    *NODE_WORD(node, 2) = staged.z;
    *NODE_WORD(node, 3) = 0.0f;
#endif
    POINTS[node] = (float4)(position, staged.z, flags & IS_ENDCAP ? -staged.y : staged.y);
    OUTGOING[node] = (uint2)0;
    if (!job->cuts->uses_widths) return;
    const float2 range = tau_range(job, row, flags);
    TAU_RANGES(0)[node] = range.x;
    TAU_RANGES(1)[node] = range.y;
}

/* The nodes of one of the bin's tasks, such that all tasks have about equally much to search. A
 * gated bin gets twice as many, since most gates are shut. */
INLINE uint task_size(const gbts_job *job, gbts_bin bin)
{
    const uint windows = job->layout->task_windows * (bin.flags & IS_GATED ? 2 : 1);
    return clamp(windows / max(bin.pairs, 1u), (uint)LEAST_TASK_NODES, (uint)TASK_NODES);
}

INLINE uint task_count(const gbts_job *job, gbts_bin bin, uint nodes)
{
    return bin.pairs ? (nodes + task_size(job, bin) - 1) / task_size(job, bin) : 0;
}

enum { CELLS_EACH = PHI_CELLS / GROUP };

/* Returns the number of hits in an item's cells, and widens the range of the bits of their r, which
   order as positive floats do. A GPU walks lists side by side, so that their loads overlap. */
INLINE uint survey_cells(const gbts_job *job, global const uint *cells, uint *least, uint *most)
{
    enum { AT_ONCE = GROUP > 1 && CELLS_EACH > 1 ? 2 : 1 };
    uint count = 0;
    for (uint first = 0; first < CELLS_EACH; first += AT_ONCE) {
        uint entries[AT_ONCE], any = 0;
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++) any = max(any, entries[i] = cells[first + i]);
        while (any) {
            /* A list that has ended loads a hit of another list, which changes no result and saves
             * a branch. */
            const uint spare = any;
            any = 0;
#pragma unroll
            for (uint i = 0; i < AT_ONCE; i++) {
                const uint4 hit = BY_ROW(uint4, AT_STAGED)[(entries[i] ? entries[i] : spare) - 1];
                *least = min(*least, hit.y);
                *most = max(*most, hit.y);
                count += entries[i] != 0;
                any = max(any, entries[i] = entries[i] ? hit.w : 0);
            }
        }
    }
    return count;
}

typedef struct bin_space {
    group_space sums;
    uint first_node, first_task, least_r, most_r;
} bin_space;

/* Lays out a bin's nodes and cuts them into tasks. Each cell's word, which was the head of its list
 * of hits, becomes its first node. */
INLINE void place_bin(const gbts_job *job, uint bin, local bin_space *space)
{
    const gbts_bin about = GEOMETRY(gbts_bin, GEOMETRY_BINS)[bin];
    global uint *cells = CELLS + bin * CELL_STRIDE + ITEM * CELLS_EACH;
    global const uint4 *staged = BY_ROW(uint4, AT_STAGED) - 1;
    if (ITEM == 0) space->least_r = NONE, space->most_r = 0;
    group_barrier();

    uint least = NONE, most = 0, total;
    const uint count = survey_cells(job, cells, &least, &most);
    if (count) atomic_min(&space->least_r, least), atomic_max(&space->most_r, most);
    const uint before = group_scan(count, &space->sums, &total);
    if (ITEM == 0) {
        space->first_node = atomic_add(&STATE->nodes, total);
        space->first_task = atomic_add(&STATE->tasks[about.pass], task_count(job, about, total));
        cells[PHI_CELLS] = space->first_node + total;
        EXTENTS[bin] = total ? (float2)(as_float(space->least_r), as_float(space->most_r))
                             : (float2)(FLT_MAX, 0.0f);
    }
    group_barrier();

    uint node = space->first_node + before;
    for (uint cell = 0; cell < CELLS_EACH; cell++) {
        uint entry = cells[cell];
        cells[cell] = node;
        for (; entry; entry = staged[entry].w) ROWS[node++] = entry - 1;
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, total) put_node(job, space->first_node + i, about.flags);
    const uint size = task_size(job, about);
    FOR_EACH_IN_GROUP (i, task_count(job, about, total))
        tasks_of(job, about.pass)[space->first_task + i] = (edge_task){space->first_node + i * size,
                                                                       min(size, total - i * size),
                                                                       about.first_pair,
                                                                       about.pairs,
                                                                       about.flags,
                                                                       as_float(space->least_r)};
    group_barrier();
}

KERNEL gbts_place(JOB_PARAMETERS)
{
    local bin_space space;
    OPEN_JOB;
    for (uint bin = (uint)get_group_id(0); bin < layout.sizes.bins; bin += (uint)get_num_groups(0))
        place_bin(job, bin, &space);
}
