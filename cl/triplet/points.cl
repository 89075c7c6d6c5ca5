/* Checks the points, and finds their bins and cells. The index of either shape starts from here. */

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

/* A point's order cell; NONE if its z bin has no middles. */
INLINE uint order_cell_of(const triplet_cuts *cuts, global const uchar *grid, event_cells cells,
                          uint2 bins, float r)
{
    const uint z_order = z_bins_of(grid)[bins.y].order;
    return z_order == NONE ? NONE : order_cell(cuts, cells, bins.x, z_order, r);
}

/* The partner cell of one of a point's copies. */
INLINE uint partner_cell_of(const triplet_cuts *cuts, event_cells cells, uint2 bins, float4 point,
                            uint copy)
{
    const uint reach = cuts->copies / 2;
    const uint centre = (bins.x + copy >= reach ? 0 : cuts->phi_bins) + bins.x + copy - reach;
    return neighbourhood_cell(cuts, cells,
                              centre < cuts->phi_bins ? centre : centre - cuts->phi_bins) +
           slice_of(cuts, point.w) * cells.z_buckets + z_bucket(cuts, point.z, cells.z_buckets);
}

/* Each point of a cell of Acts' grid raises this word, and the innermost wins. The word is odd if
 * that point lies on the cell's lower edge in z, which is_middle needs to know. */
INLINE global uint *innermost_mark(const triplet_job *job, uint event, uint2 bins)
{
    return job->zeroed + job->layout->innermost +
           (event * job->cuts->phi_bins + bins.x) * job->cuts->z_bins + bins.y;
}

INLINE void raise_innermost_mark(const triplet_job *job, global const uchar *grid, uint event,
                                 uint2 bins, float4 point)
{
    global const float *z_edges = hepcl_column_at(grid, GRID_Z_EDGES);
    layer_raise(innermost_mark(job, event, bins),
                ~as_uint(point.w) << 1 | (point.z == z_edges[bins.y]));
}

/* Checks and stores a point, and adds it to what has been seen of its event. Returns its bins, or
 * NONE if it takes no part. */
INLINE uint2 take_point(const triplet_job *job, global const uchar *grid, uint event, uint2 rows,
                        uint row, float4 point, float phi, event_state *seen)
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

    seen->r_high = max(seen->r_high, as_uint(point.w));
    seen->not_r_low = max(seen->not_r_low, ~as_uint(point.w));
    seen->has_variances |= variances.x != 0.0f || variances.y != 0.0f;
    return bins;
}

INLINE void add_to_event(const triplet_job *job, uint event, event_state seen)
{
    global event_state *state = &job->events[event];
    if (job->cuts->middles_from_event) {
        atomic_max(&state->r_high, seen.r_high);
        atomic_max(&state->not_r_low, seen.not_r_low);
    }
    if (seen.has_variances) atomic_max(&state->has_variances, 1u);
}
