/* The kernels that run before and after an algorithm's, for tables that never visit the host:
   another job's output, or the caller's buffers. */

/* Copies the caller's event ends into an input's header, and fails the attempt if they fall or pass
   the room that the buffers have. The host has put that room in the header's rows. It is launched
   as one group. */
KERNEL take_ends(global uchar *table, global const uint *ends, uint input,
                 global hepcl_report *report)
{
    local group_space space;
    global hepcl_table_header *header = (global hepcl_table_header *)table;
    global uint *offsets = hepcl_offsets_of(table);
    const uint room = header->rows, events = header->events;
    uint wrong = 0;
    FOR_EACH_IN_GROUP (event, events) {
        offsets[event + 1] = ends[event];
        wrong |= ends[event] > min(room, ends[min(event + 1, events - 1)]);
    }
    const bool sound = !group_sum(wrong, &space);
    if (ITEM == 0) {
        header->rows = sound ? ends[events - 1] : 0;
        header->valid = sound;
        report->bad_ends[input] = !sound;
        if (!sound) hepcl_fail_attempt(report);
    }
}

/* Whether this attempt has published an output that fits the caller's room. The header cannot tell,
   since a pooled block may still hold that of an earlier job. */
INLINE bool has_result(global const hepcl_report *report, uint output, uint room)
{
    return !report->invalid && report->published[output] - 1 <= room;
}

/* Copies an output's event ends to the caller's buffer, or NONE if there is no result. It is
   launched as one group. */
KERNEL give_ends(global const uchar *table, global uint *ends, uint events, uint output, uint room,
                 global const hepcl_report *report)
{
    global const uint *offsets = hepcl_offsets_of(table);
    const bool given = has_result(report, output, room);
    FOR_EACH_IN_GROUP (event, events) ends[event] = given ? offsets[event + 1] : NONE;
}

INLINE void copy_rows(global uchar *to, ulong to_stride, global const uchar *from,
                      ulong from_stride, column_move move, uint rows)
{
    const uint2 share = group_share(0, rows);
    const bool in_words = (move.offset | move.stride | move.row_bytes) % 4 == 0;
    FOR_EACH_IN_GROUP (i, share.y - share.x) {
        global uchar *target = to + (share.x + i) * to_stride;
        global const uchar *source = from + (share.x + i) * from_stride;
        if (in_words)
            for (uint word = 0; word < move.row_bytes / 4; word++)
                ((global uint *)target)[word] = ((global const uint *)source)[word];
        else
            for (uint byte = 0; byte < move.row_bytes; byte++) target[byte] = source[byte];
    }
}

/* Each layer of groups copies one column, and OF_LAYER picks that column's buffer. */
#define MOVE_PARAMETERS                                                                 \
    global uchar *table, column_moves moves, global uchar *first, global uchar *second, \
        global uchar *third, global uchar *fourth
#define OF_LAYER(a, b, c, d) \
    (get_group_id(1) == 0 ? (a) : get_group_id(1) == 1 ? (b) : get_group_id(1) == 2 ? (c) : (d))

KERNEL gather_columns(MOVE_PARAMETERS)
{
    const column_move move = moves.at[get_group_id(1)];
    copy_rows((global uchar *)hepcl_column_at(table, move.place), move.row_bytes,
              OF_LAYER(first, second, third, fourth) + move.offset, move.stride, move,
              hepcl_table_rows(table));
}

KERNEL scatter_columns(MOVE_PARAMETERS, uint output, uint room, global const hepcl_report *report)
{
    const column_move move = moves.at[get_group_id(1)];
    copy_rows(OF_LAYER(first, second, third, fourth) + move.offset, move.stride,
              hepcl_column_at(table, move.place), move.row_bytes, move,
              has_result(report, output, room) ? hepcl_table_rows(table) : 0);
}

/* Each layer of groups makes one column from a member of the structs. */
KERNEL split_structs(global uchar *table, struct_members members)
{
    const uint place = (uint)get_group_id(1);
    const column_move move = {members.offsets[place], members.stride, place,
                              members.row_bytes[place]};
    copy_rows((global uchar *)hepcl_column_at(table, place), move.row_bytes, table + move.offset,
              move.stride, move, hepcl_table_rows(table));
}
