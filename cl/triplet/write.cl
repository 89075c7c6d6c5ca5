/* Writes the seeds in the order of their middles, with the parameters of their tracks. */

#define PUT(type, column, value)                                   \
    do {                                                           \
        global type *values = hepcl_output_column(output, column); \
        if (values) values[row] = (value);                         \
    } while (0)

INLINE void write_seed(const triplet_job *job, hepcl_output output, uint row, pick seed)
{
    const float4 middle = job->points[seed.middle];
    const float3 track =
        track_parameters(job->cuts->field, job->points[seed.bottom], middle, job->points[seed.top]);
    PUT(uint, OUT_BOTTOM, seed.bottom - seed.first_row);
    PUT(uint, OUT_MIDDLE, seed.middle - seed.first_row);
    PUT(uint, OUT_TOP, seed.top - seed.first_row);
    PUT(float, OUT_QUALITY, seed.weight);
    PUT(float, OUT_VERTEX_Z, middle.z - middle.w * seed.bottom_c);
    PUT(float, OUT_PHI, track.x);
    PUT(float, OUT_THETA, track.y);
    PUT(float, OUT_QOP, track.z);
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
    const bool valid = !report->invalid;
    const hepcl_output output = {table, &output_map,
                                 valid ? job->seed_counts[layout_value.rows] : 0, events};
    if (get_global_id(0) == 0) {
        hepcl_output_publish(output, report);
        hepcl_count(report, COUNT_SEEDS, output.rows);
        hepcl_output_offsets(output)[0] = 0;
    }
    for (ulong event = get_global_id(0); event < events; event += get_global_size(0)) {
        const uint end_cell =
            first_order_cell(job, (uint)event + 1, hepcl_event_rows(input, (uint)event).y);
        hepcl_output_offsets(output)[event + 1] =
            valid ? job->seed_counts[job->cell_bounds[end_cell]] : 0;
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
