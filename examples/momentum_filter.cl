/* Marks the seeds to keep; the host then scans the marks into places; `write_kept` fills them. */

/* Places in the lists of momentum_filter.c. */
enum { THETA, QOP };
enum { THETA_MAX, SCALE };
enum { SEED, MOMENTUM };
enum { COUNT_KEPT };
enum { LOG_NO_SCALE };
enum { ROOM_FOR_KEPT };

/* A layer of groups takes an event. */
KERNEL mark(global const uchar *seeds, hepcl_map seed_map, global const uchar *scales,
            hepcl_map scale_map, float least, global float *momenta, global uint *marks,
            global hepcl_report *report)
{
    global const float *theta = hepcl_input_column(seeds, &seed_map, THETA);
    global const float *qop = hepcl_input_column(seeds, &seed_map, QOP);
    global const float *theta_max = hepcl_input_column(scales, &scale_map, THETA_MAX);
    global const float *scale = hepcl_input_column(scales, &scale_map, SCALE);
    const uint event = get_group_id(1), bins = hepcl_table_rows(scales);
    const uint2 rows = hepcl_event_rows(seeds, event), share = group_share(rows.x, rows.y);
    FOR_EACH_IN_GROUP (i, share.y - share.x) {
        const uint row = share.x + i;
        uint bin = 0;
        while (bin < bins && theta[row] > theta_max[bin]) bin++;
        if (bin == bins) {
            hepcl_log(report, LOG_NO_SCALE, event, row - rows.x, 0);
        } else {
            momenta[row] = scale[bin] / fabs(qop[row]);
            marks[row] = momenta[row] >= least;
        }
    }
}

KERNEL write_kept(global const uchar *seeds, global const float *momenta, global const uint *places,
                  global uchar *table, hepcl_map map, uint room, global hepcl_report *report)
{
    const uint event = get_group_id(1), total = places[hepcl_table_rows(seeds)];
    const bool fits = total <= room;
    const hepcl_output kept = hepcl_output_of(table, &map, fits ? total : 0);
    const uint2 rows = hepcl_event_rows(seeds, event), share = group_share(rows.x, rows.y);
    if (get_global_id(0) == 0) hepcl_output_end_event(kept, event, places[rows.y]);
    if (get_global_id(0) == 0 && event == 0) {
        hepcl_need(report, ROOM_FOR_KEPT, total, room);
        hepcl_count(report, COUNT_KEPT, total);
        hepcl_output_publish(kept, report);
    }
    FOR_EACH_IN_GROUP (i, fits ? share.y - share.x : 0) {
        const uint row = share.x + i, place = places[row];
        if (places[row + 1] > place) {
            HEPCL_PUT(kept, uint, SEED, place, row - rows.x);
            HEPCL_PUT(kept, float, MOMENTUM, place, momenta[row]);
        }
    }
}
