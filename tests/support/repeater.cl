/* The kernels of the repeater; see repeater_algorithm.h. Each group works on one event. */
#define PARAMETERS \
    global const uchar *input, hepcl_map input_map, global uint *starts, global hepcl_report *report

/* Writes how often each row is to be repeated. The host then scans `starts` into output rows. */
KERNEL count(PARAMETERS)
{
    const uint event = get_group_id(1);
    const uint2 rows = hepcl_event_rows(input, event);
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) {
        const uint value =
            ((global const uint *)hepcl_input_column(input, &input_map, 0))[rows.x + i];
        if (value > MOST) hepcl_log(report, 0, event, i, value);
        else starts[rows.x + i] = value;
    }
}

/* Asks for a larger output if the total needs one. If overrun_at is not 0, it writes past the end
   of `starts` on purpose. */
KERNEL judge(PARAMETERS, uint rows, uint capacity, uint overrun_at)
{
    if (ITEM) return;
    hepcl_need(report, 0, starts[rows], capacity);
    /* The total is added twice and shifted past 32 bits, to exercise the counter's carry. */
    hepcl_count(report, 0, (ulong)starts[rows] << 31);
    hepcl_count(report, 0, (ulong)starts[rows] << 31);
    if (overrun_at) starts[overrun_at] = 1;
}

KERNEL repeat(PARAMETERS, uint most_rows, global const uchar *shifts, hepcl_map shift_map,
              global uchar *table, hepcl_map map)
{
    const uint event = get_group_id(1);
    const bool failed = hepcl_attempt_failed(report);
    const hepcl_output output = hepcl_output_of(table, &map, failed ? 0 : starts[most_rows]);
    const uint2 rows = hepcl_event_rows(input, event);
    if (ITEM == 0 && event == 0) hepcl_output_publish(output, report);
    if (ITEM == 0) hepcl_output_end_event(output, event, starts[rows.y]);
    const uint shift = *(global const uint *)hepcl_input_column(shifts, &shift_map, 0);
    FOR_EACH_IN_GROUP (i, failed ? 0 : rows.y - rows.x) {
        const uint first = starts[rows.x + i], end = starts[rows.x + i + 1];
        for (uint row = first; row < end; row++) {
            HEPCL_PUT(output, uint, 0, row, end - first + shift);
            HEPCL_PUT(output, uint, 1, row, i);
        }
    }
}
