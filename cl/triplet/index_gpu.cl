/* In the GPU shape, sorts the points into their cells in two launches. All counting is done in
   local memory, so no command has to zero or scan the cells. The second dimension of a launch is
   the event.

   An entry is a point in one of its cells. An event's rows are cut into tiles, and its cells into
   piles. triplet_deal sorts each tile's entries by pile, and triplet_sort then collects each pile
   from all tiles and sorts it by cell. The order within a cell is a matter of timing.

   The host defines LOCAL_CELLS, the cells whose counters a group has room for. */

/* An item asks for so many notes or entries before it uses the first, so that the loads overlap. */
#define AT_ONCE 4

/* What a tile leaves for triplet_sort, beside its entries. */
typedef struct tile_note {
    event_state seen;
    uint pile_bounds[MOST_PILES + 1]; /* counted from the tile's first entry */
} tile_note;

/* How the order cells, or the partner cells, of an event are cut into piles. */
typedef struct pile_cut {
    uint first_cell, end_cell;
    uint first_pile, piles, cells_a_pile;
} pile_cut;

typedef struct event_piles {
    event_cells cells;
    pile_cut order, partners;
    uint count;
    uint2 rows;
    uint rows_a_tile;
} event_piles;

/* The piles take in one cell more, whose bound is the end of the last. */
INLINE pile_cut cut_into_piles(uint first_cell, uint cells, uint entries, uint first_pile,
                               uint most_piles)
{
    const uint wanted = min(max(entries / ENTRIES_A_PILE, cells / LOCAL_CELLS) + 1, most_piles);
    const uint cells_a_pile = cells / wanted + 1;
    return (pile_cut){first_cell, first_cell + cells + 1, first_pile, cells / cells_a_pile + 1,
                      cells_a_pile};
}

INLINE event_piles piles_of_event(const triplet_job *job, uint event)
{
    const triplet_cuts *cuts = job->cuts;
    const uint2 rows = hepcl_event_rows(job->input, event);
    const uint count = rows.y - rows.x;
    const event_cells cells = cells_of_event(job, event, rows);
    const pile_cut order =
        cut_into_piles(cells.first_order, order_cells(cuts, cells), count, 0, MOST_PILES / 4);
    const pile_cut partners =
        cut_into_piles(cells.first_partner, cuts->neighbourhoods * SLICES * cells.z_buckets,
                       count * cuts->copies, order.piles, MOST_PILES - order.piles);
    return (event_piles){cells,    order,
                         partners, order.piles + partners.piles,
                         rows,     max(count / job->layout->tiles + 1, (uint)GROUP)};
}

/* The dealt entries, each a cell and a row, borrow the memory that the plan will fill with middles.
 */
INLINE global uint2 *dealt_entries(const triplet_job *job)
{
    return (global uint2 *)job->middles;
}

INLINE uint first_dealt(const triplet_job *job, const event_piles *piles, uint tile)
{
    return (piles->rows.x + tile * piles->rows_a_tile) * (job->cuts->copies + 1);
}

/* Counts an entry in its pile. If the counts have become places, it can be stored as well. */
INLINE void deal_entry(local uint *bounds, const pile_cut *cut, uint cell, uint row,
                       global uint2 *entries, bool store)
{
    const uint pile = cut->first_pile + (cell - cut->first_cell) / cut->cells_a_pile;
    const uint place = group_increment(&bounds[pile + 1]);
    if (store) entries[place] = (uint2)(cell, row);
}

INLINE void deal_point(const triplet_job *job, global const uchar *grid, const event_piles *piles,
                       local uint *bounds, uint row, float4 point, uint2 bins, bool store)
{
    const triplet_cuts *cuts = job->cuts;
    global uint2 *entries = dealt_entries(job) + first_dealt(job, piles, (uint)get_group_id(0));
    const uint cell = order_cell_of(cuts, grid, piles->cells, bins, point.w);
#pragma unroll 1
    for (uint copy = 0; copy < cuts->copies; copy++)
        deal_entry(bounds, &piles->partners, partner_cell_of(cuts, piles->cells, bins, point, copy),
                   row, entries, store);
    if (cell != NONE) deal_entry(bounds, &piles->order, cell, row, entries, store);
}

/* Zeroes this tile's share of what later launches expect to start at 0. */
INLINE void zero_share(const triplet_job *job, uint tile_in_job)
{
    const uint quads = job->layout->cell_bounds / 4;
    const uint share = quads / (job->layout->events * job->layout->tiles) + 1;
    const uint first = min(tile_in_job * share, quads);
    FOR_EACH_IN_GROUP (i, min(share, quads - first)) ((global uint4 *)job->zeroed)[first + i] = 0;
}

/* A group for each tile. */
KERNEL triplet_deal(JOB_PARAMETERS, global const uchar *restrict grid,
                    global uint2 *restrict bins_of_row, uint first_event,
                    global tile_note *restrict notes)
{
    local group_space space;
    local event_state of_tile;
    local uint bounds[MOST_PILES + 1], kept;
    OPEN_JOB;
    const uint event = first_event + (uint)get_group_id(1), tile = (uint)get_group_id(0);
    const uint tile_in_job = event * layout_value.tiles + tile;
    zero_share(job, tile_in_job);
    const event_piles piles = piles_of_event(job, event);
    const uint first = min(piles.rows.x + tile * piles.rows_a_tile, piles.rows.y);
    const uint count = min(piles.rows_a_tile, piles.rows.y - first);
    const bucket_sort sort = {bounds};
    event_state seen = {0, 0, 0, 0};
    if (ITEM == 0) of_tile = seen, kept = 0;
    sort_clear(&sort, piles.count);
    group_barrier();

    FOR_EACH_IN_GROUP (i, count) {
        const uint row = first + i;
        const float x = input_column(job, IN_X)[row] - cuts_value.beam_x;
        const float y = input_column(job, IN_Y)[row] - cuts_value.beam_y;
        const float4 point = (float4)(x, y, input_column(job, IN_Z)[row], sqrt(x * x + y * y));
        const uint2 bins =
            take_point(job, grid, event, piles.rows, row, point, lanes_atan2(y, x), &seen);
        bins_of_row[row] = bins;
        if (bins.x == NONE) continue;
        group_increment(&kept);
        deal_point(job, grid, &piles, bounds, row, point, bins, false);
    }
    if (cuts_value.middles_from_event) {
        group_raise(&of_tile.r_high, seen.r_high);
        group_raise(&of_tile.not_r_low, seen.not_r_low);
    }
    if (seen.has_variances) group_raise(&of_tile.has_variances, 1u);
    group_barrier();
    sort_start_buckets(&sort, piles.count, &space);
    group_barrier();

    FOR_EACH_IN_GROUP (i, count) {
        const uint2 bins = bins_of_row[first + i];
        const float4 point = points[first + i];
        if (bins.x != NONE) deal_point(job, grid, &piles, bounds, first + i, point, bins, true);
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, count ? piles.count + 1 : 0)
        notes[tile_in_job].pile_bounds[i] = bounds[i];
    if (ITEM == 0) {
        notes[tile_in_job].seen = of_tile;
        hepcl_count(report, COUNT_POINTS, kept);
    }
}

/* The parts of a pile that the tiles hold, joined into one run. */
typedef struct joined_pile {
    uint start[MOST_TILES(LOCAL_CELLS) + 2]; /* of tile t in the run, at t + 1 */
    uint first[MOST_TILES(LOCAL_CELLS)];     /* where its part lies among the dealt entries */
} joined_pile;

/* Returns the number of entries in the earlier piles of the same cut. */
INLINE uint join_pile(const triplet_job *job, const event_piles *piles,
                      global const tile_note *notes, uint tiles, uint first_pile, uint pile,
                      local joined_pile *joined, local group_space *space)
{
    uint before = 0;
#pragma unroll 1
    for (uint base = 0; base < tiles; base += AT_ONCE * GROUP) {
        uint3 bounds[AT_ONCE];
#pragma unroll
        for (uint k = 0; k < AT_ONCE; k++) {
            global const uint *noted = notes[min(base + k * GROUP + ITEM, tiles - 1)].pile_bounds;
            bounds[k] = (uint3)(noted[first_pile], noted[pile], noted[pile + 1]);
        }
#pragma unroll
        for (uint k = 0; k < AT_ONCE; k++) {
            const uint tile = base + k * GROUP + ITEM;
            if (tile >= tiles) continue;
            before += bounds[k].y - bounds[k].x;
            joined->start[tile + 1] = bounds[k].z - bounds[k].y;
            joined->first[tile] = first_dealt(job, piles, tile) + bounds[k].y;
        }
    }
    if (ITEM == 0) joined->start[tiles + 1] = 0;
    before = group_sum(before, space);
    const bucket_sort parts = {joined->start};
    sort_start_buckets(&parts, tiles + 1, space);
    group_barrier();
    return before;
}

/* Gives an item several entries of the run from `base` on, so that their loads overlap. Those past
 * the end get the cell NONE. */
INLINE void load_entries(const triplet_job *job, local const joined_pile *joined, uint tiles,
                         uint base, uint2 *out)
{
    local const uint *starts = joined->start + 1;
    uint tile[AT_ONCE] = {0};
#pragma unroll 1
    for (uint left = tiles; left > 1; left -= left / 2)
#pragma unroll
        for (uint k = 0; k < AT_ONCE; k++)
            tile[k] += starts[tile[k] + left / 2] <= base + k * GROUP + ITEM ? left / 2 : 0;
#pragma unroll
    for (uint k = 0; k < AT_ONCE; k++) {
        const uint place = base + k * GROUP + ITEM;
        out[k] = (uint2)(NONE, 0);
        if (place < starts[tiles])
            out[k] = dealt_entries(job)[joined->first[tile[k]] + place - starts[tile[k]]];
    }
}

/* A group for each pile. One with more than LOCAL_CELLS is gone through once for each so many. */
KERNEL triplet_sort(JOB_PARAMETERS, global const uchar *restrict grid,
                    global const uint2 *restrict bins_of_row, uint first_event,
                    global const tile_note *restrict notes)
{
    local group_space space;
    local joined_pile joined;
    local uint bounds[LOCAL_CELLS + 1];
    OPEN_JOB;
    const uint event = first_event + (uint)get_group_id(1);
    const event_piles piles = piles_of_event(job, event);
    const uint tiles = (piles.rows.y - piles.rows.x + piles.rows_a_tile - 1) / piles.rows_a_tile;
    const bucket_sort sort = {bounds};
    notes += event * layout_value.tiles;
    FOR_EACH_IN_GROUP (tile, get_group_id(0) + 1 == get_num_groups(0) ? tiles : 0)
        add_to_event(job, event, notes[tile].seen);

    for (uint pile = (uint)get_group_id(0); pile < piles.count; pile += (uint)get_num_groups(0)) {
        const bool is_partner = pile >= piles.order.piles;
        const pile_cut cut = is_partner ? piles.partners : piles.order;
        uint first_place =
            (is_partner ? layout_value.rows + piles.rows.x * cuts_value.copies : piles.rows.x) +
            join_pile(job, &piles, notes, tiles, cut.first_pile, pile, &joined, &space);
        const uint count = joined.start[tiles + 1];
        uint first_cell = cut.first_cell + (pile - cut.first_pile) * cut.cells_a_pile;
        for (uint left = min(cut.cells_a_pile, cut.end_cell - first_cell); left;) {
            const uint cells = min(left, (uint)LOCAL_CELLS);
            sort_clear(&sort, cells);
            group_barrier();
            uint2 entries[AT_ONCE];
#pragma unroll 1
            for (uint base = 0; base < count; base += AT_ONCE * GROUP) {
                load_entries(job, &joined, tiles, base, entries);
#pragma unroll
                for (uint k = 0; k < AT_ONCE; k++)
                    if (entries[k].x - first_cell < cells)
                        sort_count(&sort, entries[k].x - first_cell);
            }
            group_barrier();
            sort_start_buckets(&sort, cells, &space);
            group_barrier();
#pragma unroll 1
            for (uint base = 0; base < count; base += AT_ONCE * GROUP) {
                if (count > AT_ONCE * GROUP) load_entries(job, &joined, tiles, base, entries);
                float4 found[AT_ONCE];
#pragma unroll
                for (uint k = 0; k < AT_ONCE; k++)
                    found[k] = points[entries[k].x == NONE ? piles.rows.x : entries[k].y];
#pragma unroll
                for (uint k = 0; k < AT_ONCE; k++) {
                    const uint cell = entries[k].x - first_cell, row = entries[k].y;
                    if (cell >= cells) continue;
                    job->index.entries[first_place + group_increment(&bounds[cell + 1])] =
                        (uint4)(as_uint4(is_partner ? found[k] : found[k].wwww).xyz, row);
                    if (cuts_value.middles_by_z_bin && !is_partner)
                        raise_innermost_mark(job, grid, event, bins_of_row[row], found[k]);
                }
            }
            group_barrier();
            FOR_EACH_IN_GROUP (i, cells) job->cell_bounds[first_cell + i] = first_place + bounds[i];
            first_place += bounds[cells];
            first_cell += cells;
            left -= cells;
            group_barrier();
        }
    }
}
