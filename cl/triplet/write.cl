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

typedef struct middle_rows {
    uint first_row[GROUP], first_pick[GROUP];
} middle_rows;

/* Writes the seeds of a group's middles. Adjacent items take adjacent rows, from a multiple of 32
 * on, since the table may lie in host memory, where other writes are slow. */
INLINE void write_rows(const triplet_job *job, hepcl_output output,
                       local const middle_rows *middles, uint end)
{
    const uint begin = middles->first_row[0], skipped = GROUP > 1 ? begin % 32 : 0;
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

/* By now the scan has turned each middle's count of seeds into the row of its first. */
KERNEL triplet_write(JOB_PARAMETERS, global uchar *restrict table, hepcl_map output_map)
{
    local group_space space;
    local middle_rows rows;
    OPEN_JOB;
    const uint events = layout_value.events;
    const bool valid = !hepcl_attempt_failed(report);
    const hepcl_output output =
        hepcl_output_of(table, &output_map, valid ? job->seed_counts[layout_value.rows] : 0);
    if (get_global_id(0) == 0) {
        hepcl_output_publish(output, report);
        hepcl_count(report, COUNT_SEEDS, output.rows);
    }
    for (ulong event = get_global_id(0); event < events; event += get_global_size(0)) {
        const uint end_cell =
            first_order_cell(job, (uint)event + 1, hepcl_event_rows(input, (uint)event).y);
        hepcl_output_end_event(output, (uint)event,
                               valid ? job->seed_counts[job->cell_bounds[end_cell]] : 0);
    }
    /* The searches leave their counts by middle, since atomics on three words would hold them up.
     */
    ulong4 counts = 0;
    const uint2 ranks = group_share(0, valid ? layout_value.rows : 0);
    for (uint base = ranks.x; base < ranks.y; base += GROUP) {
        const uint rank = min(base + ITEM, ranks.y),
                   end = job->seed_counts[min(base + GROUP, ranks.y)];
        const uint4 searched = rank < ranks.y ? job->searched[rank] : (uint4)0;
        counts += convert_ulong4(searched);
        rows.first_row[ITEM] = job->seed_counts[rank];
        rows.first_pick[ITEM] = searched.w;
        group_barrier();
        write_rows(job, output, &rows, end);
        group_barrier();
    }
    const ulong tops = group_long_sum(counts.x, &space), bottoms = group_long_sum(counts.y, &space);
    const ulong candidates = group_long_sum(counts.z, &space);
    FOR_EACH_IN_GROUP (i, 3)
        hepcl_count(report, COUNT_TOPS + i, i == 0 ? tops : i == 1 ? bottoms : candidates);
}
