/* Sums the distances between a seed's hits. The output has a row for each seed. */

/* Places in the lists of seed_length.c. */
enum { X, Y, Z };
enum { SEED_HITS, SEED_HIT_COUNT };
enum { OUTERMOST, LENGTH, IS_LONG };
enum { COUNT_LONG_SEEDS };

/* The groups with one index in the second dimension share an event. */
KERNEL measure(global const uchar *hits, hepcl_map hit_map, global const uchar *seeds,
               hepcl_map seed_map, uint list_width, float min_length, global uchar *table,
               hepcl_map map, global hepcl_report *report)
{
    global const float *x = hepcl_input_column(hits, &hit_map, X);
    global const float *y = hepcl_input_column(hits, &hit_map, Y);
    global const float *z = hepcl_input_column(hits, &hit_map, Z);
    global const uint *lists = hepcl_input_column(seeds, &seed_map, SEED_HITS);
    global const uchar *counts = hepcl_input_column(seeds, &seed_map, SEED_HIT_COUNT);
    const uint event = get_group_id(1), first_hit = hepcl_event_rows(hits, event).x;
    const uint2 rows = hepcl_event_rows(seeds, event), share = group_share(rows.x, rows.y);

    const hepcl_output lengths = hepcl_output_of(table, &map, hepcl_table_rows(seeds));
    if (get_global_id(0) == 0) hepcl_output_end_event(lengths, event, rows.y);
    if (get_global_id(0) == 0 && event == 0) hepcl_output_publish(lengths, report);

    uint long_seeds = 0;
    FOR_EACH_IN_GROUP (i, share.y - share.x) {
        const uint seed = share.x + i, count = counts[seed];
        global const uint *list = lists + (size_t)seed * list_width;
        float length = 0;
        for (uint k = 1; k < count; k++) {
            /* A seed's hits are rows within its event. */
            const uint inner = first_hit + list[k - 1], outer = first_hit + list[k];
            const float dx = x[outer] - x[inner], dy = y[outer] - y[inner],
                        dz = z[outer] - z[inner];
            length += sqrt(dx * dx + dy * dy + dz * dz);
        }
        HEPCL_PUT(lengths, uint, OUTERMOST, seed, count ? list[count - 1] : NONE);
        HEPCL_PUT(lengths, float, LENGTH, seed, length);
        HEPCL_PUT(lengths, uchar, IS_LONG, seed, length >= min_length);
        long_seeds += length >= min_length;
    }
    if (long_seeds) hepcl_count(report, COUNT_LONG_SEEDS, long_seeds);
}
