/* Writes the seeds in the order of their middles, with the parameters of their tracks. */

INLINE void write_seed(const triplet_job *job, hepcl_output output, uint row, pick seed)
{
    const uint first_row = hepcl_event_rows(job->input, seed.event).x;
    const float4 middle = job->points[seed.middle];
    const float3 track = hepcl_track_parameters(job->cuts->field, job->points[seed.bottom], middle,
                                                job->points[seed.top]);
    const uint3 hits = (uint3)(seed.bottom, seed.middle, seed.top) - first_row;
    HEPCL_PUT(output, uint, OUT_BOTTOM, row, hits.x);
    HEPCL_PUT(output, uint, OUT_MIDDLE, row, hits.y);
    HEPCL_PUT(output, uint, OUT_TOP, row, hits.z);
    HEPCL_PUT(output, float, OUT_QUALITY, row, seed.weight);
    HEPCL_PUT(output, float, OUT_VERTEX_Z, row, middle.z - middle.w * seed.bottom_c);
    HEPCL_PUT(output, float, OUT_PHI, row, track.x);
    HEPCL_PUT(output, float, OUT_THETA, row, track.y);
    HEPCL_PUT(output, float, OUT_QOP, row, track.z);
    global uint *lists = hepcl_output_column(output, OUT_HITS);
    if (lists) vstore3(hits, row, lists);
    HEPCL_PUT(output, uchar, OUT_HIT_COUNT, row, SEED_HITS);
}

INLINE pick seed_of_middle(const triplet_job *job, uint first_pick, uint place)
{
    uint at = first_pick + place;
    while (job->cuts->confirmation && job->seed_places[at] != place) at++;
    return job->picks[at];
}

INLINE hepcl_output publish_seeds(const triplet_job *job, global uchar *table, const hepcl_map *map,
                                  uint rows)
{
    const hepcl_output output = hepcl_output_of(table, map, rows);
    if (get_global_id(0) == 0) {
        hepcl_output_publish(output, job->report);
        hepcl_count(job->report, COUNT_SEEDS, rows);
    }
    return output;
}

/* The searches leave their counts by middle, since atomics on three words would hold them up. */
INLINE void add_up_searches(const triplet_job *job, ulong4 counts, local uint *totals)
{
    FOR_EACH_IN_GROUP (i, 6) totals[i] = 0;
    group_barrier();
    add_to_total(totals, counts.x);
    add_to_total(totals + 2, counts.y);
    add_to_total(totals + 4, counts.z);
    group_barrier();
    FOR_EACH_IN_GROUP (i, 3)
        hepcl_count(job->report, COUNT_TOPS + i, value_of_total(totals + 2 * i));
}

#if LANES > 1

/* By now the scan has turned each middle's count of seeds into the row of its first. */
KERNEL triplet_write(JOB_PARAMETERS, global uchar *restrict table, hepcl_map output_map)
{
    local uint totals[6];
    OPEN_JOB;
    global const uint *first_rows = job->seed_counts;
    const bool valid = !hepcl_attempt_failed(report);
    const hepcl_output output =
        publish_seeds(job, table, &output_map, valid ? first_rows[layout_value.rows] : 0);
    const uint2 events = group_share(0, layout_value.events);
    for (uint event = events.x; event < events.y; event++) {
        const uint end_cell = first_order_cell(job, event + 1, hepcl_event_rows(input, event).y);
        hepcl_output_end_event(output, event, valid ? first_rows[job->cell_bounds[end_cell]] : 0);
    }
    ulong4 counts = 0;
    const uint2 ranks = group_share(0, valid ? layout_value.rows : 0);
    for (uint rank = ranks.x; rank < ranks.y; rank++) {
        const uint4 searched = job->searched[rank];
        const uint first = first_rows[rank], end = first_rows[rank + 1];
        counts += convert_ulong4(searched);
        for (uint row = first; row < end; row++)
            write_seed(job, output, row, seed_of_middle(job, searched.w, row - first));
    }
    add_up_searches(job, counts, totals);
}

#else

typedef struct middle_rows {
    uint first_row[GROUP], first_pick[GROUP];
} middle_rows;

/* Writes the seeds of a group's middles. Adjacent items take adjacent rows, from a multiple of 32
 * on, since the table may lie in host memory, where other writes are slow. */
INLINE void write_rows(const triplet_job *job, hepcl_output output,
                       local const middle_rows *middles, uint end)
{
    const uint begin = middles->first_row[0], skipped = begin % 32;
    FOR_EACH_IN_GROUP (i, end - begin + skipped) {
        if (i < skipped) continue;
        const uint row = begin + i - skipped;
        uint member = 0;
#pragma unroll
        for (uint step = GROUP / 2; step; step /= 2)
            member += middles->first_row[member + step] <= row ? step : 0;
        write_seed(
            job, output, row,
            seed_of_middle(job, middles->first_pick[member], row - middles->first_row[member]));
    }
}

/* In this shape an event's ranks lie within its rows. Returns the number of events whose rows end
 * before this rank. */
INLINE uint events_ended_before(const triplet_job *job, uint rank)
{
    if (!rank) return 0;
    return rank > hepcl_table_rows(job->input) ? job->layout->events
                                               : hepcl_event_of(job->input, rank - 1);
}

/* The ranks run to one past the rows, where the last event may end. */
KERNEL triplet_write(JOB_PARAMETERS, global uchar *restrict table, hepcl_map output_map)
{
    local group_space space;
    local middle_rows rows;
    local uint totals[6];
    OPEN_JOB;
    const bool valid = !hepcl_attempt_failed(report);
    const uint group = (uint)get_group_id(0);
    uint earlier = 0, all = 0;
    FOR_EACH_IN_GROUP (i, (uint)get_num_groups(0)) {
        const uint seeds = zeroed[layout_value.seeds_by_group + i];
        earlier += valid && i < group ? seeds : 0;
        all += valid ? seeds : 0;
    }
    uint first_row = group_sum(earlier, &space);
    const hepcl_output output = publish_seeds(job, table, &output_map, group_sum(all, &space));

    ulong4 counts = 0;
    const uint end = min((group + 1) << layout_value.write_shift, layout_value.rows + 1);
    for (uint base = group << layout_value.write_shift; base < end; base += GROUP) {
        const uint rank = min(base + ITEM, layout_value.rows);
        const uint4 searched = valid ? job->searched[rank] : (uint4)0;
        uint seeds;
        counts += convert_ulong4(searched);
        rows.first_row[ITEM] =
            first_row + group_scan(valid ? job->seed_counts[rank] : 0, &space, &seeds);
        rows.first_pick[ITEM] = searched.w;
        first_row += seeds;
        group_barrier();
        write_rows(job, output, &rows, first_row);
        const uint ended = events_ended_before(job, base);
        FOR_EACH_IN_GROUP (i, events_ended_before(job, base + GROUP) - ended)
            hepcl_output_end_event(output, ended + i,
                                   rows.first_row[hepcl_event_rows(input, ended + i).y - base]);
        group_barrier();
    }
    add_up_searches(job, counts, totals);
}

#endif
