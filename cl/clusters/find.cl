/* Finds the clusters of each group's share of the cells. All of a group's tiles use the start of
   its work area, which thus stays in the cache. */

KERNEL clusters_find(JOB_PARAMETERS)
{
    local uint tallies[COUNTERS];
    local group_space space;
    const job job = THIS_JOB;
    const uint2 share = share_of_group(&job);
    uint found_end = share.x, joined = 0, live_cells = 0;
    global uchar *work =
        job.work + (ulong)share.x * WORK_BYTES + (ulong)share_index(&job) * SPARE_WORK_BYTES;
    clear_tallies(tallies);
    for (uint begin = share.x, end; begin < share.y; begin = end) {
        end = share.y - begin > layout.tile_cells ? next_border(&job, begin + layout.tile_cells)
                                                  : share.y;
        const tile tile = tile_at(work, job.binned + begin, end - begin);
        order_cells(&job, &tile, &space);
        const uint live = list_live_cells(&job, &tile, tallies, &space);
        const uint runs = list_runs(&tile, live, &space);
        join_runs(&job, &tile, runs);
        const uint count = number_roots(&tile, runs, &space);
        size_clusters(&job, &tile, runs);
        weigh_runs(&tile, runs);
        found_end = store_clusters(&job, &tile, count, found_end, &space);
        label_rows(&job, &tile, hepcl_has_column(&cell_map, CELL_HIT_ID),
                   OPTIONAL_CELL_COLUMN(CELL_HIT_ID));
        joined += count, live_cells += live;
    }
    if (ITEM == 0) {
        const uint kept = found_end - share.x;
        job.share_starts[share_index(&job)] = tallies[COUNT_CLUSTERS] = kept;
        tallies[COUNT_CELLS] = live_cells;
        tallies[COUNT_WEAK_CLUSTERS] = joined - kept;
    }
    report_tallies(tallies, report);
}
