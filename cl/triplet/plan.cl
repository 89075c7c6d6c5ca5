/* Finds the middles that have partners on both sides, ranks them for the output, charges their
 * search to the event's budget of work, and lists each for the tier that has room for its tops. The
 * second dimension of a launch is the event. */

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

#define SLICES_AT_ONCE (LANES == 1 ? 4 : LANES)

INLINE uint count_in_slices(const triplet_job *job, const middle_point *middle, float2 slopes,
                            uint first, uint end, bool top)
{
    uint count = 0;
#pragma unroll 1
    for (; first < end; first += SLICES_AT_ONCE)
#pragma unroll
        for (uint base = 0; base < SLICES_AT_ONCE; base += LANES) {
            const whole slice = first + base + LANE_NUMBERS;
            whole first_cells, end_cells;
            side_cells(job->cuts, middle, slopes, slice < end ? slice : (whole)(end - 1),
                       top ? ALL_LANES : (mask)0, &first_cells, &end_cells);
            uint from[LANES], to[LANES];
            lanes_store(first_cells, from);
            lanes_store(slice < end ? end_cells : first_cells, to);
#if LANES > 1
/* Gathers are slower than plain loads. */
#pragma clang loop vectorize(disable) unroll(disable)
#endif
            for (uint lane = 0; lane < (LANES == 1 ? 1 : min(end - first, (uint)LANES)); lane++)
                count += job->cell_bounds[to[lane]] - job->cell_bounds[from[lane]];
        }
    return count;
}

/* The points that the search will visit on one side of a middle. Slices beyond the limits of dr,
   by more than the margin of side_cells, have none. */
INLINE uint count_partners(const triplet_job *job, const middle_point *middle, bool top)
{
    const triplet_cuts *cuts = job->cuts;
    const float margin = 0.01f * cuts->slice_mm, r = middle->r;
    const float inner = top ? r + cuts->top_dr_min : r - cuts->bottom_dr_max;
    const float outer = top ? r + cuts->top_dr_max : r - cuts->bottom_dr_min;
    const uint middle_slice = slice_of(cuts, r);
    const uint first = slice_of(cuts, clamp(inner - margin, 0.0f, cuts->r_max));
    const uint last = slice_of(cuts, clamp(outer + margin, 0.0f, cuts->r_max));
    return count_in_slices(job, middle, slope_limits(cuts, middle),
                           top ? max(first, middle_slice) : first,
                           (top ? last : min(last, middle_slice)) + 1, top);
}

INLINE uint row_at(const point_index *index, uint place)
{
#if LANES == 1
    return index->entries[place].w;
#else
    return index->row[place];
#endif
}

/* A point's place once its order cell is sorted by r and row; NONE if that is too much work. */
INLINE uint rank_in_cell(const triplet_job *job, uint event, uint cell, float r, uint row)
{
    const uint begin = job->cell_bounds[cell], end = job->cell_bounds[cell + 1];
    const uint units = (end - begin) / 4 / WORK_UNIT;
    if (units && !charge_work(job, event, units)) return NONE;
#if LANES == 1
    uint rank = begin;
#pragma unroll 4
    for (uint i = begin; i < end; i++) {
        const uint2 other = job->index.entries[i].zw;
        rank += sorts_before(as_float(other.x), other.y, r, row);
    }
    return rank;
#else
    return begin +
           sort_count_before(job->index.r + begin, job->index.row + begin, end - begin, r, row);
#endif
}

typedef struct plan_totals {
    uint middles;
    ulong partners, work;
} plan_totals;

/* Returns the list for the point at a place of the index, or NONE. */
INLINE uint plan_middle(const triplet_job *job, global const uchar *grid,
                        global const uint2 *bins_of_row, uint event, event_cells cells, uint place,
                        plan_totals *totals)
{
    const uint row = row_at(&job->index, place);
    const uint2 bins = bins_of_row[row];
    const float4 point = job->points[row];
    if (!is_middle(job, grid, event, bins, point.w)) return NONE;
    const triplet_z_bin bin = z_bins_of(grid)[bins.y];
    middle_point middle = {
        (float4)(bin.bottom_z_low, bin.bottom_z_high, bin.top_z_low, bin.top_z_high),
        point.x,
        point.y,
        point.z,
        point.w,
        one_variance(job, IN_VAR_R, row),
        one_variance(job, IN_VAR_Z, row),
        ordinary_reciprocal(point.w),
        row,
        event,
        NONE,
        neighbourhood_cell(job->cuts, cells, bins.x),
        (ushort)cells.z_buckets,
        (ushort)job->events[event].has_variances};
    uint2 partners = (uint2)(count_partners(job, &middle, false), 0);
    if (partners.x) partners.y = count_partners(job, &middle, true);
    if (!partners.y) return NONE;
    totals->middles++;
    totals->partners += partners.x + partners.y;
    totals->work += (partners.x + partners.y) / WORK_UNIT + 1;
    middle.rank = rank_in_cell(job, event, order_cell(job->cuts, cells, bins.x, bin.order, point.w),
                               point.w, row);
    if (middle.rank == NONE) return NONE;

    job->middles[place] = middle;
#pragma unroll
    for (int list = PACKED_LISTS - 1; list >= 0; list--)
        if (partners.y <= job->layout->most_tops[list]) return list;
    if (partners.y <= job->layout->most_tops[LIST_LARGE]) {
        hepcl_need(job->report, NEED_LARGE_TIER, 1, job->layout->large_tier);
        return LIST_LARGE;
    }
    hepcl_need(job->report, NEED_TOPS, partners.y, job->layout->global_tops);
    return LIST_GLOBAL;
}

KERNEL triplet_plan(JOB_PARAMETERS, global const uchar *restrict grid,
                    global const uint2 *restrict bins_of_row, uint first_event)
{
    local uint appended[LISTS], middle_count, partners[2], work[2];
    OPEN_JOB;
    const uint event = first_event + (uint)get_group_id(1);
    const uint2 rows = hepcl_event_rows(input, event);
    const event_cells cells = cells_of_event(job, event, rows);
    const uint2 share =
        group_share(job->cell_bounds[cells.first_order],
                    job->cell_bounds[cells.first_order + order_cells(job->cuts, cells)]);
    plan_totals totals = {0, 0, 0};
    if (ITEM == 0) middle_count = partners[0] = partners[1] = work[0] = work[1] = 0;
    group_barrier();
    for (uint base = share.x; base < share.y; base += GROUP) {
        const uint place = base + ITEM;
        uint list = NONE;
        if (place < share.y)
            list = plan_middle(job, grid, bins_of_row, event, cells, place, &totals);
#if LANES == 1
        const uint at = group_append(list, job->state->listed, LISTS, appended);
        if (list != NONE) list_of(job, list)[at] = place;
#else
        /* Cores would fight over the length of a shared list, so in the CPU shape each middle keeps
         * its place, and the list has gaps. */
        list_of(job, LIST_GLOBAL)[place] = list == NONE ? NONE : place;
        if (place + 1 == share.y) atomic_max(&job->state->listed[LIST_GLOBAL], share.y);
#endif
    }
    group_add(&middle_count, totals.middles);
    add_to_total(partners, totals.partners);
    add_to_total(work, totals.work);
    group_barrier();
    if (ITEM == 0 && middle_count) {
        hepcl_count(report, COUNT_MIDDLES, middle_count);
        hepcl_count(report, COUNT_PARTNERS, value_of_total(partners));
        if (!charge_work(job, event, value_of_total(work)))
            atomic_xchg(&job->state->planned_too_much, 1u);
    }
}
