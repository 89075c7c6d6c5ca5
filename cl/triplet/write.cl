/* Writes the seeds in the order of their middles, with the parameters of their tracks. */

INLINE void write_seed(const triplet_job *job, hepcl_output output, uint row, pick seed)
{
    const float4 middle = job->points[seed.middle];
    const float3 track = hepcl_track_parameters(job->cuts->field, job->points[seed.bottom], middle,
                                                job->points[seed.top]);
    HEPCL_PUT(output, uint, OUT_BOTTOM, row, seed.bottom - seed.first_row);
    HEPCL_PUT(output, uint, OUT_MIDDLE, row, seed.middle - seed.first_row);
    HEPCL_PUT(output, uint, OUT_TOP, row, seed.top - seed.first_row);
    HEPCL_PUT(output, float, OUT_QUALITY, row, seed.weight);
    HEPCL_PUT(output, float, OUT_VERTEX_Z, row, middle.z - middle.w * seed.bottom_c);
    HEPCL_PUT(output, float, OUT_PHI, row, track.x);
    HEPCL_PUT(output, float, OUT_THETA, row, track.y);
    HEPCL_PUT(output, float, OUT_QOP, row, track.z);
}

/* The searches leave their counts by middle, since atomics on three words would hold them up. */
INLINE void count_searches(const triplet_job *job, local group_space *space)
{
    const uint2 share = group_share(0, job->layout->rows);
    ulong4 own = 0;
    FOR_EACH_IN_GROUP (i, share.y - share.x) own += convert_ulong4(job->searched[share.x + i]);
    const ulong tops = group_long_sum(own.x, space), bottoms = group_long_sum(own.y, space);
    const ulong candidates = group_long_sum(own.z, space);
    FOR_EACH_IN_GROUP (i, 3)
        hepcl_count(job->report, COUNT_TOPS + i, i == 0 ? tops : i == 1 ? bottoms : candidates);
}

/* The seed counts have been scanned. */
KERNEL triplet_write(JOB_PARAMETERS, global uchar *restrict table, hepcl_map output_map)
{
    local group_space space;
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
    const uint2 share = group_share(0, valid ? stored_picks(job) : 0);
    FOR_EACH_IN_GROUP (i, share.y - share.x) {
        const uint place = seed_places[share.x + i];
        if (place != NONE) {
            const pick seed = picks[share.x + i];
            write_seed(job, output, job->seed_counts[seed.rank] + place, seed);
        }
    }
    count_searches(job, &space);
}
