/* In the CPU shape, sorts the points into their cells by counting. The second dimension of a launch
   is the event. */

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
    if (is_partner) {
        index->x[place] = point.x;
        index->y[place] = point.y;
        index->z[place] = point.z;
    }
    index->r[place] = point.w;
    index->row[place] = row;
}

/* Counts a point in each of its cells, or stores it there. */
INLINE void file_point(const triplet_job *job, global const uchar *grid, event_cells cells,
                       uint row, float4 point, uint2 bins, bool store)
{
    const triplet_cuts *cuts = job->cuts;
    const uint cell = order_cell_of(cuts, grid, cells, bins, point.w);
    const uint order_place = cell == NONE ? NONE : count_in_cell(job, cell);
    /* The copies are filed a few at a time, so that their atomics overlap. */
    enum { AT_ONCE = 3 };
    for (uint copy = 0; copy < cuts->copies; copy += AT_ONCE) {
        uint places[AT_ONCE];
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++)
            if (copy + i < cuts->copies)
                places[i] = count_in_cell(job, partner_cell_of(cuts, cells, bins, point, copy + i));
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++)
            if (store && copy + i < cuts->copies)
                store_entry(&job->index, places[i], row, point, true);
    }
    if (store && cell != NONE) store_entry(&job->index, order_place, row, point, false);
}

KERNEL triplet_count(JOB_PARAMETERS, global const uchar *restrict grid,
                     global uint2 *restrict bins_of_row, uint first_event)
{
    OPEN_JOB;
    const uint event = first_event + (uint)get_group_id(1);
    const uint2 rows = hepcl_event_rows(input, event), share = group_share(rows.x, rows.y);
    const event_cells cells = cells_of_event(job, event, rows);
    event_state seen = {0, 0, 0, 0};
    uint kept = 0;
    for (uint first = share.x; first < share.y; first += LANES) {
        const uint count = min(share.y - first, (uint)LANES);
        const real xs = lanes_load_some(input_column(job, IN_X) + first, count) - cuts_value.beam_x;
        const real ys = lanes_load_some(input_column(job, IN_Y) + first, count) - cuts_value.beam_y;
        float x[LANES], y[LANES], r[LANES], phi[LANES];
        lanes_store(xs, x);
        lanes_store(ys, y);
        lanes_store(lanes_sqrt(xs * xs + ys * ys), r);
        lanes_store(lanes_atan2(ys, xs), phi);
        for (uint i = 0; i < count; i++) {
            const uint row = first + i;
            const float4 point = (float4)(x[i], y[i], input_column(job, IN_Z)[row], r[i]);
            const uint2 bins = take_point(job, grid, event, rows, row, point, phi[i], &seen);
            bins_of_row[row] = bins;
            if (bins.x == NONE) continue;
            kept++;
            file_point(job, grid, cells, row, point, bins, false);
            if (cuts_value.middles_by_z_bin) raise_innermost_mark(job, grid, event, bins, point);
        }
    }
    add_to_event(job, event, seen);
    hepcl_count(report, COUNT_POINTS, kept);
}

KERNEL triplet_scatter(JOB_PARAMETERS, global const uchar *restrict grid,
                       global const uint2 *restrict bins_of_row, uint first_event)
{
    OPEN_JOB;
    const uint event = first_event + (uint)get_group_id(1);
    const uint2 rows = hepcl_event_rows(input, event), share = group_share(rows.x, rows.y);
    const event_cells cells = cells_of_event(job, event, rows);
    for (uint row = share.x; row < share.y; row++) {
        const uint2 bins = bins_of_row[row];
        if (bins.x != NONE) file_point(job, grid, cells, row, points[row], bins, true);
    }
}
