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
    uint bin = layer.first_bin;
    for (uint left = layer.bins; left > 1; left -= left / 2)
        bin += least[bin + left / 2] <= slope ? left / 2 : 0;
    return bin;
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

INLINE void stage_hit(const gbts_job *job, uint row)
{
    const gbts_layer layer =
        layer_of(job, layer_key(INPUT(ushort, IN_VOLUME)[row], INPUT(ushort, IN_LAYER)[row]));
    if (!layer.bins) return;
    const float2 at = position_of(job, row);
    const float z = INPUT(float, IN_Z)[row], r = sqrt(at.x * at.x + at.y * at.y);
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
    const float phi = hepcl_atan2(at.y, at.x);
    const uint cell = min((uint)((phi + M_PI_F) * (PHI_CELLS / TWO_PI)), PHI_CELLS - 1u);
    const uint next = atomic_xchg(&CELLS[bin_of(job, layer, z / r) * CELL_STRIDE + cell], row + 1);
    BY_ROW(uint4, AT_STAGED)[row] = (uint4)(as_uint(phi), as_uint(r), as_uint(z), next);
}

KERNEL gbts_stage(JOB_PARAMETERS)
{
    OPEN_JOB;
    FOR_EACH_IN_EVENT (row, 0, job->rows) stage_hit(job, row);
}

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

/* Tasks have about equally many windows to search. */
INLINE uint task_size(gbts_bin own)
{
    return clamp(TASK_WINDOWS / max(own.pairs, 1u), (uint)LEAST_TASK_NODES, (uint)TASK_NODES);
}

INLINE uint task_count(gbts_bin own, uint nodes)
{
    return own.pairs ? (nodes + task_size(own) - 1) / task_size(own) : 0;
}

enum { CELLS_EACH = PHI_CELLS / GROUP };

/* A cell's word turns from the head of its list into its first node. */
KERNEL gbts_place(JOB_PARAMETERS)
{
    local group_space space;
    local uint first_node, first_task, least_r, most_r;
    OPEN_JOB;
    const uint bin = (uint)get_group_id(0);
    const gbts_bin own = GEOMETRY(gbts_bin, GEOMETRY_BINS)[bin];
    global uint *cells = CELLS + bin * CELL_STRIDE + ITEM * CELLS_EACH;
    global const uint4 *staged = BY_ROW(uint4, AT_STAGED) - 1;
    if (ITEM == 0) least_r = NONE, most_r = 0;
    group_barrier();

    /* Positive floats order as their bits do. */
    uint count = 0, least = NONE, most = 0, total;
    for (uint cell = 0; cell < CELLS_EACH; cell++)
        for (uint entry = cells[cell]; entry; entry = staged[entry].w, count++) {
            least = min(least, staged[entry].y);
            most = max(most, staged[entry].y);
        }
    if (count) atomic_min(&least_r, least), atomic_max(&most_r, most);
    const uint before = group_scan(count, &space, &total);
    if (ITEM == 0) {
        first_node = atomic_add(&STATE->nodes, total);
        first_task = atomic_add(&STATE->tasks[own.pass], task_count(own, total));
        cells[PHI_CELLS] = first_node + total;
        EXTENTS[bin] =
            total ? (float2)(as_float(least_r), as_float(most_r)) : (float2)(FLT_MAX, 0.0f);
    }
    group_barrier();

    uint node = first_node + before;
    for (uint cell = 0; cell < CELLS_EACH; cell++) {
        uint entry = cells[cell];
        cells[cell] = node;
        for (; entry; entry = staged[entry].w) ROWS[node++] = entry - 1;
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, total) put_node(job, first_node + i, own.flags);
    const uint size = task_size(own);
    FOR_EACH_IN_GROUP (i, task_count(own, total))
        tasks_of(job, own.pass)[first_task + i] = (edge_task){first_node + i * size,
                                                              min(size, total - i * size),
                                                              own.first_pair,
                                                              own.pairs,
                                                              own.flags,
                                                              as_float(least_r)};
}
