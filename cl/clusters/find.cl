/* Finds the clusters of each group's share of the cells. All of a group's tiles use the start of
   its work area, which thus stays in the cache. */

KERNEL clusters_find(JOB_PARAMETERS)
{
    local uint tallies[COUNTERS];
    local group_space space;
    const job job = THIS_JOB;
    const uint2 share = share_of_group(&job);
    uint found_end = share.x, joined = 0;
    clear_tallies(tallies);
    for (uint begin = share.x, end; begin < share.y; begin = end) {
        end = share.y - begin > layout.tile_cells ? next_border(&job, begin + layout.tile_cells)
                                                  : share.y;
        tile tile = tile_at(job.work + (ulong)share.x * WORK_BYTES, end - begin);
        order_cells(&job, &tile, begin, &space);
        merge_repeats(&job, &tile, tallies);
        join_neighbours(&job, &tile);
        const uint count = number_roots(&tile, &space);
        size_clusters(&job, &tile);
        weigh_cells(&tile);
        found_end = store_clusters(&job, &tile, count, found_end, &space);
        label_rows(&job, &tile, hepcl_has_column(&cell_map, CELL_HIT_ID),
                   OPTIONAL_CELL_COLUMN(CELL_HIT_ID));
        joined += count;
    }
    if (ITEM == 0) {
        const uint kept = found_end - share.x;
        job.share_starts[share_index(&job)] = tallies[COUNT_CLUSTERS] = kept;
        tallies[COUNT_WEAK_CLUSTERS] = joined - kept;
    }
    report_tallies(tallies, report);
}
