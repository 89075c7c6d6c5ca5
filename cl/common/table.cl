/* Reading and making tables. Index a map with constants only: it then stays out of memory. */

typedef struct hepcl_map {
    uint of_column[32];
} hepcl_map;

INLINE global const uint *hepcl_event_offsets(global const uchar *table)
{
    return (global const uint *)(table + sizeof(table_header));
}

/* The first row of an event and the row after its last. An invalid table has no rows. */
INLINE uint2 hepcl_event_rows(global const uchar *table, uint event)
{
    global const uint *offsets = hepcl_event_offsets(table);
    const bool valid = ((global const table_header *)table)->valid;
    return valid ? (uint2)(offsets[event], offsets[event + 1]) : (uint2)0;
}

/* A column by its place in the table itself, as suits a payload. */
INLINE global const void *hepcl_column_at(global const uchar *table, uint place)
{
    return table + (ulong)((global const table_header *)table)->start[place] * TABLE_ALIGNMENT;
}

/* A column by its place in the algorithm's list; null if the input lacks it. A load from it
   behind a test for null has faulted on NVIDIA, so load from another column instead. */
INLINE global const void *hepcl_input_column(global const uchar *table, const hepcl_map *map,
                                             uint column)
{
    return map->of_column[column] ? hepcl_column_at(table, map->of_column[column] - 1) : 0;
}

/* An output is laid out for its true number of rows, which must be known before any is written. */
typedef struct hepcl_output {
    global uchar *table;
    const hepcl_map *map;
    uint rows, events;
} hepcl_output;

INLINE uint aligned_units(ulong bytes)
{
    return (uint)((bytes + TABLE_ALIGNMENT - 1) / TABLE_ALIGNMENT);
}

INLINE uint output_start(hepcl_output output, uint column)
{
    uint start = aligned_units(sizeof(table_header) + ((ulong)output.events + 1) * sizeof(uint));
#pragma unroll
    for (uint before = 0; before < 32; before++)
        if (before < column)
            start += aligned_units((ulong)output.rows * output.map->of_column[before]);
    return start;
}

/* Null if nobody wants the column. */
INLINE global void *hepcl_output_column(hepcl_output output, uint column)
{
    return output.map->of_column[column]
               ? output.table + (ulong)output_start(output, column) * TABLE_ALIGNMENT
               : 0;
}

/* The algorithm writes all events + 1 of them. */
INLINE global uint *hepcl_output_offsets(hepcl_output output)
{
    return (global uint *)(output.table + sizeof(table_header));
}

/* For one work-item to call, after the last kernel that may call hepcl_need. */
INLINE void hepcl_output_publish(hepcl_output output, global const hepcl_report *report)
{
    global table_header *header = (global table_header *)output.table;
    header->rows = output.rows;
    header->events = output.events;
    header->valid = !report->invalid;
    uint place = 0, start = output_start(output, 0);
#pragma unroll
    for (uint column = 0; column < 32; column++) {
        const uint row_bytes = output.map->of_column[column];
        if (row_bytes) header->start[place++] = start;
        start += aligned_units((ulong)output.rows * row_bytes);
    }
}
