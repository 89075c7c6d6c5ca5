/* Sorts the points into their cells by counting, and lists the middles to search.
   A layer of groups takes an event. */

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

/* The log code of what is wrong with a row, or NONE. */
INLINE uint fault_of(const triplet_job *job, uint row, float4 point, float2 variances)
{
    bool finite = isfinite(point.x) && isfinite(point.y) && isfinite(point.z) &&
                  isfinite(variances.x) && isfinite(variances.y);
#if STRIPS
#pragma unroll
    for (uint column = IN_STRIP; column < IN_END; column++)
        finite = finite && isfinite(input_column(job, column)[row]);
#endif
    if (!finite) return LOG_NOT_FINITE;
    /* Not 0, because devices differ on whether tiny squares vanish. */
    if (point.w < 1e-12f) return LOG_ON_BEAM_LINE;
    return variances.x < 0.0f || variances.y < 0.0f ? LOG_NEGATIVE_VARIANCE : NONE;
}

/* The phi and z bin of a point; NONE if it is outside the grid. */
INLINE uint2 bins_of(const triplet_cuts *cuts, global const uchar *grid, float4 point)
{
    global const float *phi_edges = hepcl_column_at(grid, GRID_PHI_EDGES);
    global const float *z_edges = hepcl_column_at(grid, GRID_Z_EDGES);
    const float phi = hepcl_atan2(point.y, point.x), z = point.z, r = point.w;
    const bool inside = phi >= phi_edges[0] && phi < phi_edges[cuts->phi_bins + 1] &&
                        z >= z_edges[0] && z < z_edges[cuts->z_bins] && r < cuts->r_max;
    const bool cut =
        cuts->extra_cuts && ((fabs(z) > 200.0f && r < 45.0f) || fabs(z) - 150.0f > 27.2899f * r);
    if (!inside || cut) return (uint2)NONE;
    /* Rounding can give one bin more, which wraps round. */
    const uint phi_bin = bin_of(phi_edges, cuts->phi_bins + 1, phi);
    return (uint2)(phi_bin == cuts->phi_bins ? 0 : phi_bin, bin_of(z_edges, cuts->z_bins, z));
}

INLINE void file_in_cell(const triplet_job *job, uint cell, uint row, float4 point, bool store)
{
    /* One on, so that after the storing cell_bounds[cell] is where the cell starts. */
    const uint place = atomic_inc(&job->cell_bounds[cell + 1]);
    if (!store) return;
    job->index.x[place] = point.x;
    job->index.y[place] = point.y;
    job->index.z[place] = point.z;
    job->index.r[place] = point.w;
    job->index.row[place] = row;
}

/* Counts a point in each of its cells, or stores it there. */
INLINE void file_point(const triplet_job *job, global const uchar *grid, event_cells cells,
                       uint row, float4 point, uint2 bins, bool store)
{
    const triplet_cuts *cuts = job->cuts;
    const uint z_order = z_bins_of(grid)[bins.y].order;
    if (z_order != NONE)
        file_in_cell(job, order_cell(cuts, cells, bins.x, z_order, point.w), row, point, store);
    const uint within =
        slice_of(cuts, point.w) * cells.z_buckets + z_bucket(cuts, point.z, cells.z_buckets);
    const uint reach = cuts->copies / 2;
    uint centre = bins.x >= reach ? bins.x - reach : bins.x + cuts->phi_bins - reach;
    for (uint copy = 0; copy < cuts->copies; copy++) {
        file_in_cell(job, neighbourhood_cell(cuts, cells, centre) + within, row, point, store);
        centre = centre + 1 < cuts->phi_bins ? centre + 1 : 0;
    }
}

/* Its largest value belongs to the cell's innermost point, and is odd if that lies on the cell's
   lower edge in z. */
INLINE global uint *innermost_mark(const triplet_job *job, uint event, uint2 bins)
{
    return job->zeroed + job->layout->innermost +
           (event * job->cuts->phi_bins + bins.x) * job->cuts->z_bins + bins.y;
}

/* Returns the point's bins. */
INLINE uint2 count_point(const triplet_job *job, global const uchar *grid, uint event, uint2 rows,
                         event_cells cells, uint row, event_state *seen)
{
    const triplet_cuts *cuts = job->cuts;
    const float x = input_column(job, IN_X)[row] - cuts->beam_x;
    const float y = input_column(job, IN_Y)[row] - cuts->beam_y;
    const float4 point = (float4)(x, y, input_column(job, IN_Z)[row], sqrt(x * x + y * y));
    const float2 variances =
        (float2)(one_variance(job, IN_VAR_R, row), one_variance(job, IN_VAR_Z, row));
    job->points[row] = point;
    const uint fault = fault_of(job, row, point, variances);
    if (fault != NONE) {
        hepcl_log(job->report, fault, event, row - rows.x, 0);
        return (uint2)NONE;
    }
    const uint2 bins = bins_of(cuts, grid, point);
    if (bins.x == NONE) return bins;

    file_point(job, grid, cells, row, point, bins, false);
    seen->r_high = max(seen->r_high, as_uint(point.w));
    seen->not_r_low = max(seen->not_r_low, ~as_uint(point.w));
    seen->has_variances |= variances.x != 0.0f || variances.y != 0.0f;
    if (cuts->middles_by_z_bin) {
        global const float *z_edges = hepcl_column_at(grid, GRID_Z_EDGES);
        atomic_max(innermost_mark(job, event, bins),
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
    FOR_EACH_IN_GROUP (i, share.y - share.x) {
        const uint2 bins = count_point(job, grid, event, rows, cells, share.x + i, &seen);
        bins_of_row[share.x + i] = bins;
        kept += bins.x != NONE;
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

INLINE bool is_middle(const triplet_job *job, global const uchar *grid, uint event, uint2 bins,
                      float r)
{
    const triplet_cuts *cuts = job->cuts;
    if (cuts->middles_from_event) {
        const float low = as_float(~job->events[event].not_r_low);
        const float high = as_float(job->events[event].r_high);
        return r >= 2.0f * floor(0.5f * low) + cuts->middle_margin_low &&
               r <= 2.0f * floor(0.5f * high) - cuts->middle_margin_high;
    }
    /* Acts finds a cell's z bin from its innermost point, with the edges counted the other way. */
    const bool slips = cuts->middles_by_z_bin && bins.y && *innermost_mark(job, event, bins) & 1;
    global const triplet_z_bin *bin = &z_bins_of(grid)[bins.y - slips];
    return r >= bin->middle_r_low && r <= bin->middle_r_high;
}

/* The points that the search will visit below and above a middle. */
INLINE uint2 count_partners(const triplet_job *job, const middle_point *middle)
{
    const float2 slopes = slope_limits(job->cuts, middle);
    const uint own_slice = slice_of(job->cuts, middle->r);
    uint bottoms = 0, all = 0;
#pragma unroll 8
    for (uint base = 0; base < RANGES; base += LANES) {
        whole first_cells, end_cells;
        uint first[LANES], end[LANES];
        partner_cells(job->cuts, middle, slopes, base + LANE_NUMBERS, &first_cells, &end_cells);
        lanes_store(first_cells, first);
        lanes_store(end_cells, end);
        for (uint lane = 0; lane < LANES; lane++) {
            const bool skip = LANES == 1 && first[lane] == end[lane];
            const uint count =
                skip ? 0 : job->cell_bounds[end[lane]] - job->cell_bounds[first[lane]];
            bottoms += base + lane <= own_slice ? count : 0;
            all += count;
        }
    }
    return (uint2)(bottoms, all - bottoms);
}

typedef struct plan_totals {
    uint middles;
    ulong partners, work;
} plan_totals;

/* Returns the tier that will search the point at a place of the index, or NONE. */
INLINE uint plan_middle(const triplet_job *job, global const uchar *grid,
                        global const uint2 *bins_of_row, uint event, uint first_row,
                        event_cells cells, uint place, plan_totals *totals)
{
    const triplet_layout *layout = job->layout;
    const uint row = job->index.row[place];
    const uint2 bins = bins_of_row[row];
    const float r = job->index.r[place];
    if (!is_middle(job, grid, event, bins, r)) return NONE;
    const triplet_z_bin bin = z_bins_of(grid)[bins.y];
    const middle_point middle = {
        (float4)(bin.bottom_z_low, bin.bottom_z_high, bin.top_z_low, bin.top_z_high),
        job->index.x[place],
        job->index.y[place],
        job->index.z[place],
        r,
        one_variance(job, IN_VAR_R, row),
        one_variance(job, IN_VAR_Z, row),
        row,
        event,
        first_row,
        order_cell(job->cuts, cells, bins.x, bin.order, r),
        neighbourhood_cell(job->cuts, cells, bins.x),
        (ushort)cells.z_buckets,
        (ushort)job->events[event].has_variances};
    const uint2 partners = count_partners(job, &middle);
    if (!partners.x || !partners.y) return NONE;

    job->middles[place] = middle;
    const uint rivals =
        job->cell_bounds[middle.order_cell + 1] - job->cell_bounds[middle.order_cell];
    totals->middles++;
    totals->partners += partners.x + partners.y;
    totals->work += (partners.x + partners.y + rivals / 4) / WORK_UNIT + 1;
    if (partners.y <= layout->small_tops) return TIER_SMALL;
    if (partners.y <= layout->large_tops) return TIER_LARGE;
    hepcl_need(job->report, NEED_TOPS, partners.y, layout->global_tops);
    return TIER_GLOBAL;
}

KERNEL triplet_plan(JOB_PARAMETERS, global const uchar *restrict grid,
                    global const uint2 *restrict bins_of_row, uint first_event)
{
    local group_space space;
    OPEN_JOB;
    const uint event = first_event + (uint)get_group_id(1);
    const uint2 rows = hepcl_event_rows(input, event);
    const event_cells cells = cells_of_event(job, event, rows);
    const uint2 share = group_share(job->cell_bounds[cells.first_order],
                                    job->cell_bounds[first_order_cell(job, event + 1, rows.y)]);
    plan_totals totals = {0, 0, 0};
    for (uint base = share.x; base < share.y; base += GROUP) {
        const uint place = base + ITEM;
        uint tier = NONE;
        if (place < share.y)
            tier = plan_middle(job, grid, bins_of_row, event, rows.x, cells, place, &totals);
#pragma unroll
        for (uint each = LANES == 1 ? 0 : TIER_GLOBAL; each < TIERS; each++) {
            const uint at = group_append(tier == each, &job->state->listed[each], &space);
            if (tier == each) tier_list(job, each)[at] = place;
        }
    }
    const uint middle_count = group_sum(totals.middles, &space);
    hepcl_count_group(report, COUNT_PARTNERS, totals.partners, &space);
    const ulong work = group_long_sum(totals.work, &space);
    if (ITEM == 0 && middle_count) {
        hepcl_count(report, COUNT_MIDDLES, middle_count);
        if (!charge_work(job, event, work)) atomic_xchg(&job->state->planned_too_much, 1u);
    }
}
