/* Joins the sorted cells of a tile that touch, by union-find. A root always goes below an earlier
   one, so whatever the timing, the root of a cluster ends up as its first cell. */

INLINE bool is_repeat(const tile *tile, uint place)
{
    return place && tile->cells[place - 1].key == tile->cells[place].key;
}

INLINE uint end_of_repeats(const tile *tile, uint first)
{
    const ulong key = tile->cells[first].key;
    uint end = first + 1;
    while (end < tile->size && tile->cells[end].key == key) end++;
    return end;
}

INLINE float sum_of_repeats(const tile *tile, uint first, uint end)
{
    uint largest_bits = 0;
    for (uint i = first; i < end; i++)
        largest_bits = max(largest_bits, as_uint(tile->cells[i].value) & 0x7FFFFFFFu);
    const fixed_unit unit = unit_for(largest_bits, end - first);
    long sum = 0;
    for (uint i = first; i < end; i++) sum += in_units(tile->cells[i].value, unit);
    return (float)sum * unit.size;
}

/* The first row of each cell gets the sum of the values, and becomes the parent of the others. */
INLINE void merge_repeats(const job *job, const tile *tile, local uint *tallies)
{
    uint kept = 0;
    FOR_EACH_IN_GROUP (i, tile->size) {
        if (is_repeat(tile, i)) continue;
        const uint end = end_of_repeats(tile, i);
        if (end > i + 1) {
            tile->cells[i].value = sum_of_repeats(tile, i, end);
            group_add(&tallies[COUNT_REPEATS], end - i - 1);
        }
        const bool is_kept = tile->cells[i].value >= job->cuts->least_cell;
        tile->parents[i] = is_kept ? i : NONE;
        for (uint repeat = i + 1; repeat < end; repeat++)
            tile->parents[repeat] = is_kept ? i : NONE;
        if (!is_kept) group_increment(&tallies[COUNT_WEAK_CELLS]);
        kept += is_kept;
    }
    if (kept) group_add(&tallies[COUNT_CELLS], kept);
    group_barrier();
}

/* Shortens the path on the way. Any ancestor may serve as a parent, so items need not agree. */
INLINE uint root_of(const tile *tile, uint place)
{
    uint parent = tile_load(&tile->parents[place]);
    for (uint next; (next = tile_load(&tile->parents[parent])) != parent;
         place = parent, parent = next)
        tile_store(&tile->parents[place], next);
    return parent;
}

INLINE void join(const tile *tile, uint place, uint neighbour)
{
    if (tile_load(&tile->parents[neighbour]) == NONE) return;
    for (bool is_joined = false; !is_joined;) {
        const uint first = root_of(tile, place), second = root_of(tile, neighbour);
        const uint earlier = min(first, second), later = max(first, second);
        is_joined = first == second || tile_replace(&tile->parents[later], later, earlier);
    }
}

/* Returns the first place whose key is at least `key`, as that at `place` is. The steps back double
   at first, since the answer is mostly near. */
INLINE uint search_back(const tile *tile, uint place, ulong key)
{
    uint step = 1;
    while (step <= place && tile->cells[place - step].key >= key) place -= step, step *= 2;
    while (step /= 2)
        if (step <= place && tile->cells[place - step].key >= key) place -= step;
    return place;
}

/* Each cell looks at the neighbours that sort before it: one along v, and up to three in the row
   before. A step past the edge of a module gives a key that no cell has. */
INLINE void join_neighbours(const job *job, const tile *tile)
{
    const ulong reach = job->cuts->joins_corners ? STEP_ALONG_V : 0;
    FOR_EACH_IN_GROUP (i, tile->size) {
        if (!i || is_repeat(tile, i) || tile_load(&tile->parents[i]) == NONE) continue;
        const ulong key = tile->cells[i].key;
        if (tile->cells[i - 1].key + STEP_ALONG_V == key) join(tile, i, i - 1);
        if (!channels_of(key).x) continue;
        const ulong across = key - step_along_u(key);
        for (uint other = search_back(tile, i, sub_sat(across, reach));
             tile->cells[other].key <= across + reach; other++)
            join(tile, i, other);
    }
    group_barrier();
}
