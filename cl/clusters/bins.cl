/* Gives each cell its key or leaves it out, and brings the cells of each bin together by
   a counting sort. The order within a bin is a matter of timing. */

/* Returns the module's slot, or an empty one. */
INLINE module_slot find_module(const job *job, uint name, uint id)
{
    const uint bits = job->layout->detector.slot_bits;
    for (uint at = FIRST_SLOT(name, id, bits);; at = (at + 1) & ((1u << bits) - 1)) {
        const uint4 words = ((global const uint4 *)job->slots)[at];
        const module_slot slot = {words.x, words.y, words.z, words.w};
        if ((slot.name == name && slot.id == id) || !slot.channels) return slot;
    }
}

INLINE bool is_masked(const job *job, uint module, uint channels)
{
    if (!job->layout->detector.masks) return false;
    uint low = job->modules[module].first_mask, high = job->modules[module + 1].first_mask;
    while (low < high) {
        const uint middle = low + (high - low) / 2, masked = job->masks[middle];
        if (masked == channels) return true;
        if (masked < channels) low = middle + 1;
        else high = middle;
    }
    return false;
}

/* Some devices flush denormal numbers to zero, so all of them do here. */
INLINE float value_from_bits(uint bits)
{
    return as_float(bits & 0x7F800000u ? bits : 0);
}

/* Between the two kernels, the work area has a note for each row: its key, and its rank in its bin.
 */
typedef struct row_notes {
    global ulong *keys;
    global uint *ranks;
} row_notes;

INLINE row_notes row_notes_of(const job *job, uint rows)
{
    const row_notes notes = {(global ulong *)job->work,
                             (global uint *)(job->work + (ulong)rows * sizeof(ulong))};
    return notes;
}

/* A CPU counts the rows that follow each other in one bin by itself, and adds them to the bin at
   once. A GPU adds each row, and its streaks stay empty. */
typedef struct streak {
    uint bin, first_row, cells;
} streak;

INLINE void end_streak(const job *job, row_notes notes, streak ended, uint end_row)
{
    if (!ended.cells) return;
    global uint *count = &job->bin_starts[ended.bin];
    const uint earlier =
        GROUP_IS_ALONE ? (*count += ended.cells) - ended.cells : atomic_add(count, ended.cells);
    uint row = ended.first_row;
    NOT_UNROLLED
    do notes.ranks[row] += earlier;
    while (++row < end_row && earlier);
}

INLINE uint rank_in_bin(const job *job, row_notes notes, streak *present, uint bin, uint row)
{
    if (GROUP > 1) return atomic_inc(&job->bin_starts[bin]);
    if (bin != present->bin) {
        end_streak(job, notes, *present, row);
        const streak next = {bin, row, 0};
        *present = next;
    }
    return present->cells++;
}

/* The input, as bits. A negative channel is thus a huge one. */
typedef struct cell_columns {
    global const ushort *volumes, *layers;
    global const uint *ids, *along_u, *along_v, *values;
    uint size_bits; /* those of a value without its sign; none if values are not read */
} cell_columns;

#if LANES > 1
/* Lets a CPU's streak take eight more rows at once, if they are all sound cells of its module.
   Returns whether they were. A CPU never splits a module into bins. */
INLINE bool extend_streak(const job *job, const cell_columns *input, row_notes notes,
                          module_slot module, streak *present, uint row)
{
    const ulong first_key = key_of(module, 0, 0);
    if (job->layout->detector.masks || bin_of(job, first_key) != present->bin) return false;
    const uint8 ch0 = vload8(0, input->along_u + row), ch1 = vload8(0, input->along_v + row);
    const uint8 names = convert_uint8(vload8(0, input->volumes + row)) << 16 |
                        convert_uint8(vload8(0, input->layers + row));
    if (!all((names == module.name) & (vload8(0, input->ids + row) == module.id) &
             (ch0 < module.channels >> 16) & (ch1 < (module.channels & 0xFFFF)) &
             ((vload8(0, input->values + row) & input->size_bits) <= as_uint(LARGEST_VALUE))))
        return false;
    const uint8 channels = ch0 << ((uint)first_key & 15) << 16 | ch1;
    vstore8(first_key | convert_ulong8(channels) << CH1_SHIFT, 0, notes.keys + row);
    vstore8(present->cells + (uint8)(0, 1, 2, 3, 4, 5, 6, 7), 0, notes.ranks + row);
    present->cells += 8;
    return true;
}
#endif

/* Returns the counter of a row that is left out, and else COUNT_CELLS. */
INLINE uint fate_of_row(const job *job, const cell_columns *input, module_slot module, uint row)
{
    const uint ch0 = input->along_u[row], ch1 = input->along_v[row];
    if (!module.channels) return COUNT_UNKNOWN_MODULE;
    if (ch0 >= module.channels >> 16 || ch1 >= (module.channels & 0xFFFF)) return COUNT_OUTSIDE;
    if (is_masked(job, module.index, ch0 << 16 | ch1)) return COUNT_MASKED;
    return (input->values[row] & input->size_bits) > as_uint(LARGEST_VALUE) ? COUNT_BAD_VALUES
                                                                            : COUNT_CELLS;
}

KERNEL clusters_count(JOB_PARAMETERS)
{
    local uint tallies[COUNTERS];
    const job job = THIS_JOB;
    const row_notes notes = row_notes_of(&job, hepcl_table_rows(cell_table));
    const uint2 event_rows = hepcl_event_rows(cell_table, job.event);
    const uint2 rows = group_share(event_rows.x, event_rows.y);
    const cell_columns input = {CELL_COLUMN(CELL_VOLUME),
                                CELL_COLUMN(CELL_LAYER),
                                CELL_COLUMN(CELL_MODULE),
                                CELL_COLUMN(CELL_CH0),
                                CELL_COLUMN(CELL_CH1),
                                OPTIONAL_CELL_COLUMN(CELL_VALUE),
                                hepcl_has_column(&cell_map, CELL_VALUE) ? 0x7FFFFFFFu : 0};
    /* Most inputs have the cells of a module together, so the last one is tried first. */
    module_slot module = {0, 0, 0, 0};
    streak present = {NONE, 0, 0};
    clear_tallies(tallies);
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) {
#if LANES > 1
        while (present.cells > 1 && rows.y - rows.x - i > 8 &&
               extend_streak(&job, &input, notes, module, &present, rows.x + i))
            i += 8;
#endif
        const uint row = rows.x + i;
        const uint name = (uint)input.volumes[row] << 16 | input.layers[row], id = input.ids[row];
        if (!module.channels || module.name != name || module.id != id)
            module = find_module(&job, name, id);
        const uint fate = fate_of_row(&job, &input, module, row);
        if (fate == COUNT_CELLS) {
            const ulong key = key_of(module, input.along_u[row], input.along_v[row]);
            notes.keys[row] = key;
            notes.ranks[row] = rank_in_bin(&job, notes, &present, bin_of(&job, key), row);
        } else {
            notes.keys[row] = NO_KEY;
            group_increment(&tallies[fate]);
            if (layout.wants_labels) job.labels[row] = NONE;
            if (fate == COUNT_BAD_VALUES)
                hepcl_log(report, LOG_BAD_VALUE, job.event, row - event_rows.x, 0);
        }
    }
    end_streak(&job, notes, present, rows.y);
    report_tallies(tallies, report);
}

KERNEL clusters_scatter(JOB_PARAMETERS)
{
    const job job = THIS_JOB;
    const row_notes notes = row_notes_of(&job, hepcl_table_rows(cell_table));
    const uint2 event_rows = hepcl_event_rows(cell_table, job.event);
    const uint2 rows = group_share(event_rows.x, event_rows.y);
    global const uint *values = OPTIONAL_CELL_COLUMN(CELL_VALUE);
    const bool has_values = hepcl_has_column(&cell_map, CELL_VALUE);
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) {
        const uint row = rows.x + i;
        const cell moved = {notes.keys[row], row, has_values ? value_from_bits(values[row]) : 1.0f};
        if (moved.key != NO_KEY)
            job.binned[job.bin_starts[bin_of(&job, moved.key)] + notes.ranks[row]] = moved;
    }
}
