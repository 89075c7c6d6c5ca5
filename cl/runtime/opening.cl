/* The first command of an attempt, which zeroes the report and a buffer of `words` words. It fails
   the attempt if one that made an input failed, of the first `inputs` tables. That failure then
   shows at the end of a chain, and is not taken for an empty result. */

KERNEL open_attempt(global hepcl_report *report, uint extra_log_capacity, global const uchar *first,
                    global const uchar *second, global const uchar *third,
                    global const uchar *fourth, uint inputs, global uint4 *zeroed, ulong words)
{
    const ulong quads = words / 4, share = quads / get_num_groups(0) + 1;
    const ulong begin = min(share * get_group_id(0), quads), end = min(begin + share, quads);
    for (ulong quad = begin + ITEM; quad < end; quad += GROUP) zeroed[quad] = 0;
    if (get_global_id(0) != 0) return;
    for (ulong word = 4 * quads; word < words; word++) ((global uint *)zeroed)[word] = 0;
    const bool is_invalid = (inputs > 0 && !hepcl_header_of(first)->valid) ||
                            (inputs > 1 && !hepcl_header_of(second)->valid) ||
                            (inputs > 2 && !hepcl_header_of(third)->valid) ||
                            (inputs > 3 && !hepcl_header_of(fourth)->valid);
    for (uint quad = 0; quad < sizeof *report / sizeof(uint4); quad++)
        ((global uint4 *)report)[quad] = 0;
    report->invalid = is_invalid;
    report->extra_log_capacity = extra_log_capacity;
}
