/* Sorts the points into their cells by counting. The second dimension of a launch is the event. */

INLINE global const triplet_z_bin *z_bins_of(global const uchar *grid)
{
    return hepcl_column_at(grid, GRID_Z_BINS);
}

/* The last of edges[0] to edges[count - 1] that is not above the value. */
INLINE uint bin_of(global const float *edges, uint count, float value)
{
    uint bin = 0;
    for (uint left = count; left > 1; left -= left / 2)
        bin += edges[bin + left / 2] <= value ? left / 2 : 0;
    return bin;
}

/* The same for edges that are equally far apart, but for rounding. */
INLINE uint even_bin_of(global const float *edges, uint count, float value, float bins_per_unit)
{
    uint bin = min((uint)((value - edges[0]) * bins_per_unit), count - 1);
    if (edges[bin] <= value && value < edges[bin + 1]) return bin;
    return bin_of(edges, count, value);
}

/* Searches the rising names of the chosen layers, which have the volume in their upper half. */
INLINE bool is_on_chosen_layer(const triplet_job *job, global const uchar *grid, uint row)
{
    global const ushort *volumes = (global const ushort *)column_or_x(job, IN_VOLUME);
    global const ushort *layers = (global const ushort *)column_or_x(job, IN_LAYER);
    global const uint *chosen = hepcl_column_at(grid, GRID_LAYERS);
    const uint name = (uint)volumes[row] << 16 | layers[row];
    uint place = 0;
    for (uint left = job->cuts->layer_count; left > 1; left -= left / 2)
        place += chosen[place + left / 2] <= name ? left / 2 : 0;
    return chosen[place] == name;
}

/* The log code of what is wrong with a row, or NONE. */
INLINE uint fault_of(const triplet_job *job, uint row, float4 point, float2 variances)
{
    bool finite = isfinite(point.x) && isfinite(point.y) && isfinite(point.z) &&
                  isfinite(variances.x) && isfinite(variances.y);
#if STRIPS
#pragma unroll
    for (uint column = IN_STRIP; column < IN_STRIP_END; column++)
        finite = finite && isfinite(input_column(job, column)[row]);
#endif
    float var_t = 0.0f;
    if (job->cuts->doublet_time_cut | job->cuts->triplet_time_cut) {
        const float t = column_or_x(job, IN_T)[row];
        /* As in Acts, a point may lack a time unless the cut on triplets would reject it. */
        const bool is_untimed = isnan(t) && !job->cuts->triplet_time_cut;
        var_t = is_untimed ? 0.0f : one_variance(job, IN_VAR_T, row);
        finite = finite && (is_untimed || isfinite(t)) && isfinite(var_t);
    }
    if (!finite) return LOG_NOT_FINITE;
    /* The least r is not 0, because devices differ on whether tiny squares vanish. */
    if (point.w < 1e-12f) return LOG_ON_BEAM_LINE;
    return variances.x < 0.0f || variances.y < 0.0f || var_t < 0.0f ? LOG_NEGATIVE_VARIANCE : NONE;
}

/* The phi and z bin of a point; NONE if it is outside the grid. */
INLINE uint2 bins_of(const triplet_cuts *cuts, global const uchar *grid, float4 point, float phi)
{
    global const float *phi_edges = hepcl_column_at(grid, GRID_PHI_EDGES);
    global const float *z_edges = hepcl_column_at(grid, GRID_Z_EDGES);
    const float z = point.z, r = point.w;
    const bool inside = phi >= phi_edges[0] && phi < phi_edges[cuts->phi_bins + 1] &&
                        z >= z_edges[0] && z < z_edges[cuts->z_bins] && r < cuts->r_max;
    const bool cut =
        cuts->extra_cuts && ((fabs(z) > 200.0f && r < 45.0f) || fabs(z) - 150.0f > 27.2899f * r);
    if (!inside || cut) return (uint2)NONE;
    /* Rounding can give one bin more, which wraps round. */
    const uint phi_bin = even_bin_of(phi_edges, cuts->phi_bins + 1, phi, cuts->phi_bins_per_rad);
    return (uint2)(phi_bin == cuts->phi_bins ? 0 : phi_bin, bin_of(z_edges, cuts->z_bins, z));
}

/* Counts a point in a cell. After the counts have been scanned, the same call returns the point's
 * place. The counter is that of the next cell, so that once all points are stored,
 * cell_bounds[cell] is where the cell starts. */
INLINE uint count_in_cell(const triplet_job *job, uint cell)
{
    return layer_increment(&job->cell_bounds[cell + 1]);
}

INLINE void store_entry(const point_index *index, uint place, uint row, float4 point,
                        bool is_partner)
{
#if LANES == 1
    index->entries[place] = (uint4)(as_uint4(is_partner ? point : point.wwww).xyz, row);
#else
    if (is_partner) {
        index->x[place] = point.x;
        index->y[place] = point.y;
        index->z[place] = point.z;
    }
    index->r[place] = point.w;
    index->row[place] = row;
#endif
}

/* Counts a point in each of its cells, or stores it there. */
INLINE void file_point(const triplet_job *job, global const uchar *grid, event_cells cells,
                       uint row, float4 point, uint2 bins, bool store)
{
    const triplet_cuts *cuts = job->cuts;
    const uint z_order = z_bins_of(grid)[bins.y].order;
    const uint order_place =
        z_order == NONE ? NONE
                        : count_in_cell(job, order_cell(cuts, cells, bins.x, z_order, point.w));
    const uint within =
        slice_of(cuts, point.w) * cells.z_buckets + z_bucket(cuts, point.z, cells.z_buckets);
    const uint reach = cuts->copies / 2;
    uint centre = bins.x >= reach ? bins.x - reach : bins.x + cuts->phi_bins - reach;
    /* The copies are filed a few at a time, so that their atomics overlap. */
    enum { AT_ONCE = 3 };
    for (uint copy = 0; copy < cuts->copies; copy += AT_ONCE) {
        uint places[AT_ONCE];
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++) {
            if (copy + i < cuts->copies)
                places[i] = count_in_cell(job, neighbourhood_cell(cuts, cells, centre) + within);
            centre = centre + 1 < cuts->phi_bins ? centre + 1 : 0;
        }
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++)
            if (store && copy + i < cuts->copies)
                store_entry(&job->index, places[i], row, point, true);
    }
    if (store && z_order != NONE) store_entry(&job->index, order_place, row, point, false);
}

/* Each point of a cell of Acts' grid raises this word, and the innermost wins. The word is odd if
 * that point lies on the cell's lower edge in z, which is_middle needs to know. */
INLINE global uint *innermost_mark(const triplet_job *job, uint event, uint2 bins)
{
    return job->zeroed + job->layout->innermost +
           (event * job->cuts->phi_bins + bins.x) * job->cuts->z_bins + bins.y;
}

/* Checks a point and counts it in its cells. Returns its bins, or NONE if it takes no part. */
INLINE uint2 count_point(const triplet_job *job, global const uchar *grid, uint event, uint2 rows,
                         event_cells cells, uint row, float4 point, float phi, event_state *seen)
{
    const triplet_cuts *cuts = job->cuts;
    const float2 variances =
        (float2)(one_variance(job, IN_VAR_R, row), one_variance(job, IN_VAR_Z, row));
    job->points[row] = point;
    if (cuts->layer_count && !is_on_chosen_layer(job, grid, row)) return (uint2)NONE;
    const uint fault = fault_of(job, row, point, variances);
    if (fault != NONE) {
        hepcl_log(job->report, fault, event, row - rows.x, 0);
        return (uint2)NONE;
    }
    const uint2 bins = bins_of(cuts, grid, point, phi);
    if (bins.x == NONE) return bins;

    file_point(job, grid, cells, row, point, bins, false);
    seen->r_high = max(seen->r_high, as_uint(point.w));
    seen->not_r_low = max(seen->not_r_low, ~as_uint(point.w));
    seen->has_variances |= variances.x != 0.0f || variances.y != 0.0f;
    if (cuts->middles_by_z_bin) {
        global const float *z_edges = hepcl_column_at(grid, GRID_Z_EDGES);
        layer_raise(innermost_mark(job, event, bins),
                    ~as_uint(point.w) << 1 | (point.z == z_edges[bins.y]));
    }
    return bins;
}

KERNEL triplet_count(JOB_PARAMETERS, global const uchar *restrict grid,
                     global uint2 *restrict bins_of_row, uint first_event)
{
    local group_space space;
    local event_state of_group;
    OPEN_JOB;
    const uint event = first_event + (uint)get_group_id(1);
    const uint2 rows = hepcl_event_rows(input, event), share = group_share(rows.x, rows.y);
    const event_cells cells = cells_of_event(job, event, rows);
    event_state seen = {0, 0, 0, 0};
    if (ITEM == 0) of_group = seen;
    group_barrier();

    uint kept = 0;
    FOR_EACH_IN_GROUP (block, (share.y - share.x + LANES - 1) / LANES) {
        const uint first = share.x + block * LANES,
                   count = LANES == 1 ? 1 : min(share.y - first, (uint)LANES);
        const real xs = lanes_load_some(input_column(job, IN_X) + first, count) - cuts_value.beam_x;
        const real ys = lanes_load_some(input_column(job, IN_Y) + first, count) - cuts_value.beam_y;
        float x[LANES], y[LANES], r[LANES], phi[LANES];
        lanes_store(xs, x);
        lanes_store(ys, y);
        lanes_store(lanes_sqrt(xs * xs + ys * ys), r);
        lanes_store(lanes_atan2(ys, xs), phi);
        for (uint i = 0; i < count; i++) {
            const float4 point = (float4)(x[i], y[i], input_column(job, IN_Z)[first + i], r[i]);
            bins_of_row[first + i] =
                count_point(job, grid, event, rows, cells, first + i, point, phi[i], &seen);
            kept += bins_of_row[first + i].x != NONE;
        }
    }
    if (job->cuts->middles_from_event) {
        group_raise(&of_group.r_high, seen.r_high);
        group_raise(&of_group.not_r_low, seen.not_r_low);
    }
    if (seen.has_variances) group_raise(&of_group.has_variances, 1u);
    kept = group_sum(kept, &space);
    if (ITEM == 0) {
        global event_state *state = &job->events[event];
        if (of_group.r_high) atomic_max(&state->r_high, of_group.r_high);
        if (of_group.not_r_low) atomic_max(&state->not_r_low, of_group.not_r_low);
        if (of_group.has_variances) atomic_max(&state->has_variances, 1u);
        hepcl_count(report, COUNT_POINTS, kept);
    }
}

KERNEL triplet_scatter(JOB_PARAMETERS, global const uchar *restrict grid,
                       global const uint2 *restrict bins_of_row, uint first_event)
{
    OPEN_JOB;
    const uint event = first_event + (uint)get_group_id(1);
    const uint2 rows = hepcl_event_rows(input, event), share = group_share(rows.x, rows.y);
    const event_cells cells = cells_of_event(job, event, rows);
    FOR_EACH_IN_GROUP (i, share.y - share.x) {
        const uint row = share.x + i;
        const uint2 bins = bins_of_row[row];
        if (bins.x != NONE) file_point(job, grid, cells, row, points[row], bins, true);
    }
}
