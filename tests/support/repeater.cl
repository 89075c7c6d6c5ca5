#define PARAMETERS \
    global const uchar *input, hepcl_map input_map, global uint *starts, global hepcl_report *report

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

KERNEL judge(PARAMETERS, uint rows, uint capacity, uint overrun_at)
{
    if (ITEM) return;
    hepcl_need(report, 0, starts[rows], capacity);
    /* Twice, and past 32 bits, to exercise the carry. */
    hepcl_count(report, 0, (ulong)starts[rows] << 31);
    hepcl_count(report, 0, (ulong)starts[rows] << 31);
    if (overrun_at) starts[overrun_at] = 1;
}

KERNEL repeat(PARAMETERS, uint most_rows, global const uchar *shift, global uchar *table,
              hepcl_map map)
{
    const uint event = get_group_id(1);
    const hepcl_output output = {table, &map, report->invalid ? 0 : starts[most_rows],
                                 get_num_groups(1)};
    const uint2 rows = hepcl_event_rows(input, event);
    if (ITEM == 0 && event == 0) {
        hepcl_output_publish(output, report);
        hepcl_output_offsets(output)[0] = 0;
    }
    if (ITEM == 0) hepcl_output_offsets(output)[event + 1] = starts[rows.y];
    global uint *values = hepcl_output_column(output, 0), *origins = hepcl_output_column(output, 1);
    FOR_EACH_IN_GROUP (i, report->invalid ? 0 : rows.y - rows.x) {
        const uint first = starts[rows.x + i], end = starts[rows.x + i + 1];
        for (uint row = first; row < end; row++) {
            if (values) values[row] = end - first + *(global const uint *)hepcl_column_at(shift, 0);
            if (origins) origins[row] = i;
        }
    }
}
