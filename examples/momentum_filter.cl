/* The kernels of the momentum filter. `mark` marks the seeds to keep, a scan turns the marks into
   places in the output, and `write_kept` writes each kept seed at its place. */

/* Indices into the lists that momentum_filter.c declares: the columns of the input, of the record
   and of the output, the counters, the codes of the log, and the capacities. */
enum { THETA, QOP };
enum { THETA_MAX, SCALE };
enum { SEED, MOMENTUM };
enum { COUNT_KEPT };
enum { LOG_NO_SCALE };
enum { ROOM_FOR_KEPT };

/* In both kernels, the second dimension of the launch is the event, and the groups along the first
   share that event's rows. */
KERNEL mark(global const uchar *seeds, hepcl_map seed_map, global const uchar *scales,
            hepcl_map scale_map, float min_momentum, global float *momenta, global uint *marks,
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
            marks[row] = momenta[row] >= min_momentum;
        }
    }
}

/* Writes no row if the kept seeds do not all fit, because the job then runs again. */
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
