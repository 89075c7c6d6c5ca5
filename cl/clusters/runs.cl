/* Turns the sorted cells of a tile into live ones, which have their repeats added and pass the
   threshold, and those into runs: unbroken lines of cells along v. */

INLINE float sum_of_repeats(const tile *tile, uint first)
{
    const ulong key = tile->keys[first];
    uint end = first, largest_bits = 0;
    for (; end < tile->size && tile->keys[end] == key; end++)
        largest_bits = max(largest_bits, as_uint(tile->values[end]) & 0x7FFFFFFFu);
    const fixed_unit unit = unit_for(largest_bits, end - first);
    long sum = 0;
    for (uint i = first; i < end; i++) sum += in_units(tile->values[i], unit);
    return (float)sum * unit.size;
}

/* Returns the number of live cells. */
INLINE uint list_live_cells(const job *job, const tile *tile, local uint *tallies,
                            local group_space *space)
{
    uint live_cells = 0;
    FOR_EACH_STEP (i, tile->size) {
        const ulong key = i < tile->size ? tile->keys[i] : NO_KEY;
        float value = -1.0f;
        if (i < tile->size) {
            if (i && tile->keys[i - 1] == key) {
                group_increment(&tallies[COUNT_REPEATS]);
            } else {
                const bool has_repeats = i + 1 < tile->size && tile->keys[i + 1] == key;
                value = has_repeats ? sum_of_repeats(tile, i) : tile->values[i];
                if (value < job->cuts->least_cell) group_increment(&tallies[COUNT_WEAK_CELLS]);
            }
        }
        const bool is_live = value >= job->cuts->least_cell;
        const uint place = running_sum(is_live, &live_cells, space);
        if (is_live) tile->live_keys[place] = key, tile->live_values[place] = value;
        if (i < tile->size) tile->live_ends[i] = place + is_live;
    }
    group_barrier();
    return live_cells;
}

/* Returns the number of runs. */
INLINE uint list_runs(const tile *tile, uint live_cells, local group_space *space)
{
    uint runs = 0;
    FOR_EACH_STEP (i, live_cells) {
        ulong key = NO_KEY;
        bool begins_run = false;
        if (i < live_cells) {
            key = tile->live_keys[i];
            begins_run = tile->live_keys[i - (i != 0)] + STEP_ALONG_V != key;
        }
        const uint run = running_sum(begins_run, &runs, space);
        /* A lone item saves a branch by storing anyway, where the next run will overwrite it. */
        if (GROUP == 1 || begins_run) tile->run_keys[run] = key, tile->run_starts[run] = i;
        if (i < live_cells) tile->run_of_live[i] = run + begins_run - 1;
    }
    if (ITEM == 0) tile->run_starts[runs] = live_cells;
    group_barrier();
    return runs;
}

/* Returns where a run's live cells begin and end. */
INLINE uint2 cells_of_run(const tile *tile, uint run)
{
    return (uint2)(tile->run_starts[run], tile->run_starts[run + 1]);
}

INLINE ulong last_key_of_run(const tile *tile, uint run)
{
    const uint2 cells = cells_of_run(tile, run);
    return tile->run_keys[run] + (cells.y - cells.x - 1) * STEP_ALONG_V;
}
