/* How kernels read input tables and write output tables. Give the index of a column as a constant,
   so that the compiler can keep the map in registers. */

typedef struct hepcl_map {
    uint words[HEPCL_MAP_WORDS];
} hepcl_map;

INLINE global const hepcl_table_header *hepcl_header_of(global const uchar *table)
{
    return (global const hepcl_table_header *)table;
}

/* The address is counted in bytes, because Mesa 22 cannot index a struct that is cast to its first
   member's type. */
INLINE global uint *hepcl_offsets_of(global const uchar *table)
{
    return (global uint *)(table + sizeof(hepcl_table_header));
}

/* Returns the rows of all events. A table that a failed attempt made shows none. */
INLINE uint hepcl_table_rows(global const uchar *table)
{
    return hepcl_header_of(table)->valid ? hepcl_header_of(table)->rows : 0;
}

/* Returns the first row of an event and the row after its last. */
INLINE uint2 hepcl_event_rows(global const uchar *table, uint event)
{
    global const uint *offsets = hepcl_offsets_of(table);
    return hepcl_header_of(table)->valid ? (uint2)(offsets[event], offsets[event + 1]) : (uint2)0;
}

/* Finds the event that a row belongs to, by bisection. */
INLINE uint hepcl_event_of(global const uchar *table, uint row)
{
    global const uint *offsets = hepcl_offsets_of(table);
    uint event = 0;
    for (uint left = hepcl_header_of(table)->events; left > 1; left -= left / 2)
        event += offsets[event + left / 2] <= row ? left / 2 : 0;
    return event;
}

/* Returns a column by its place in the table itself. That suits a payload that the algorithm made,
   whose order of columns it knows. */
INLINE global const void *hepcl_column_at(global const uchar *table, uint place)
{
    return table + (ulong)hepcl_header_of(table)->start[place] * HEPCL_ALIGNMENT;
}

/* In the functions from here on, `column` is a place in the list of columns that the algorithm
   declares. */
INLINE bool hepcl_has_column(const hepcl_map *map, uint column)
{
    return map->words[column];
}

/* Returns the values of a column, which must be present. */
INLINE global const void *hepcl_input_column(global const uchar *table, const hepcl_map *map,
                                             uint column)
{
    return hepcl_column_at(table, map->words[column] - 1);
}

/* Returns the values of an optional column, or those of `other` if it is absent. Null would not do,
   because on NVIDIA a load behind a test for null has faulted all the same. */
INLINE global const void *hepcl_input_column_or(global const uchar *table, const hepcl_map *map,
                                                uint column, uint other)
{
    return hepcl_column_at(table,
                           (map->words[column] ? map->words[column] : map->words[other]) - 1);
}

typedef struct hepcl_output {
    global uchar *table;
    const hepcl_map *map;
    uint rows, events;
} hepcl_output;

/* An output is laid out for its true number of rows, which must be known before any is written. */
INLINE hepcl_output hepcl_output_of(global uchar *table, const hepcl_map *map, uint rows)
{
    const hepcl_output output = {table, map, rows, map->words[HEPCL_MAP_EVENTS]};
    return output;
}

INLINE uint hepcl_aligned_units(ulong bytes)
{
    return (uint)((bytes + HEPCL_ALIGNMENT - 1) / HEPCL_ALIGNMENT);
}

/* Returns where a column starts, in units of HEPCL_ALIGNMENT. It must agree with the host's
   table_layout. */
INLINE uint hepcl_output_start(hepcl_output output, uint column)
{
    uint start =
        hepcl_aligned_units(sizeof(hepcl_table_header) + ((ulong)output.events + 1) * sizeof(uint));
#pragma unroll
    for (uint before = 0; before < HEPCL_MAX_SPEC_COLUMNS; before++)
        if (before < column)
            start += hepcl_aligned_units((ulong)output.rows * output.map->words[before]);
    return start;
}

/* Returns where a column's values go, or null if the job does not ask for the column. */
INLINE global void *hepcl_output_column(hepcl_output output, uint column)
{
    return output.map->words[column]
               ? output.table + (ulong)hepcl_output_start(output, column) * HEPCL_ALIGNMENT
               : 0;
}

/* Stores a value if the column is wanted. */
#define HEPCL_PUT(output, type, column, place, value)                    \
    do {                                                                 \
        global type *hepcl_values = hepcl_output_column(output, column); \
        if (hepcl_values) hepcl_values[place] = (value);                 \
    } while (0)

/* Notes the row after an event's last. Call it for every event. */
INLINE void hepcl_output_end_event(hepcl_output output, uint event, uint end)
{
    if (output.table) hepcl_offsets_of(output.table)[event + 1] = end;
}

/* Completes an output by writing its header, and tells the host its number of rows. One work-item
   calls it, after everything that may fail the attempt. */
INLINE void hepcl_output_publish(hepcl_output output, global hepcl_report *report)
{
    if (!output.table) return;
    global hepcl_table_header *header = (global hepcl_table_header *)output.table;
    header->rows = output.rows;
    header->events = output.events;
    header->valid = !report->invalid;
    *hepcl_offsets_of(output.table) = 0;
    report->published[output.map->words[HEPCL_MAP_OUTPUT]] = output.rows + 1;
    uint place = 0, start = hepcl_output_start(output, 0);
#pragma unroll
    for (uint column = 0; column < HEPCL_MAX_SPEC_COLUMNS; column++) {
        const uint row_bytes = output.map->words[column];
        if (row_bytes) header->start[place++] = start;
        start += hepcl_aligned_units((ulong)output.rows * row_bytes);
    }
}
