/* Sorts a tile's cells by key, with a radix sort from the top whose digits fit the data. A round
   splits each bucket of n cells into at most n. Once all buckets are small, each cell counts those
   before it. A large bucket loses at least 7 open bits in a round, so the time is linear for any
   input, and one round is the rule. The cells move only at the end, and repeats in any order.

   A place is worked out in one loop and used in the next. Many CPUs hold a load back until the
   addresses of all earlier stores are known, which would make each cell wait for the one before. */

enum { RANK_BITS = 7, LARGEST_RANKED_BUCKET = 1 << RANK_BITS };

/* Returns where the cell's bucket begins and ends. */
INLINE uint2 bounds_of_bucket(const tile *tile, sorting_state state)
{
    return (uint2)(tile->starts[state.bucket], tile->starts[state.bucket + 1]);
}

/* Gives each cell a finer bucket and a rank in it. Returns whether that leaves any too large. */
INLINE bool split_buckets(const job *job, const tile *tile, bool is_first, local group_space *space)
{
    uint has_large_bucket = 0;
    FOR_EACH_IN_GROUP (i, tile->size) {
        const ulong key = tile->cells[i].key;
        sorting_state state = {0, 0, job->layout->bin_shift - CH1_SHIFT};
        uint2 bounds;
        if (is_first) {
            global const uint *bin = job->bin_starts + bin_of(job, key);
            bounds = (uint2)(bin[0], bin[1]) - (uint)(tile->cells - job->binned);
        } else {
            state = tile->states[i];
            bounds = bounds_of_bucket(tile, state);
        }
        const uint digit_bits = min(state.open_bits, 31 - clz(bounds.y - bounds.x));
        state.open_bits -= digit_bits;
        state.bucket =
            bounds.x + ((uint)(key >> (CH1_SHIFT + state.open_bits)) & ((1u << digit_bits) - 1));
        tile->states[i] = state;
    }
    FOR_EACH_IN_GROUP (i, tile->size) {
        sorting_state state = tile->states[i];
        tile->states[i].rank = state.rank = tile_increment(&tile->counts[state.bucket]);
        has_large_bucket |= (state.rank >= LARGEST_RANKED_BUCKET) & (state.open_bits != 0);
    }
    group_barrier();
    return group_sum(has_large_bucket, space);
}

/* Leaves the counts zero for the next round. */
INLINE void start_buckets(const tile *tile, local group_space *space)
{
    uint cells = 0;
    FOR_EACH_STEP (i, tile->size) {
        const uint start = running_sum(i < tile->size ? tile->counts[i] : 0, &cells, space);
        if (i < tile->size) tile->starts[i] = start, tile->counts[i] = 0;
    }
    if (ITEM == 0) tile->starts[tile->size] = tile->size;
    group_barrier();
}

/* The rank tells repeats apart. The result is positive, since AVX2 compares only signed numbers. */
INLINE long unique_key(ulong key, sorting_state state)
{
    return (long)(key >> CH1_SHIFT << RANK_BITS | (state.rank & (LARGEST_RANKED_BUCKET - 1)));
}

/* A CPU compares several keys at once. Those past the bucket are larger, and so do not count. */
INLINE uint count_smaller_keys(global const long *keys, uint2 bounds, long key)
{
#if LANES == 1
    uint count = 0;
    for (uint other = bounds.x; other < bounds.y; other++) count += keys[other] < key;
    return count;
#else
    long4 counts = 0;
    uint other = bounds.x;
    NOT_UNROLLED
    do {
#pragma unroll
        for (uint part = 0; part < KEYS_AT_ONCE / 4; part++)
            counts -= vload4(part, keys + other) < key;
        other += KEYS_AT_ONCE;
    } while (other < bounds.y);
    return (uint)(counts.x + counts.y + counts.z + counts.w);
#endif
}

INLINE void rank_in_buckets(const tile *tile)
{
    global long *unique_keys = (global long *)tile->live_keys;
    FOR_EACH_IN_GROUP (i, tile->size) {
        const sorting_state state = tile->states[i];
        unique_keys[tile->starts[state.bucket] + state.rank] =
            unique_key(tile->cells[i].key, state);
    }
    for (uint i = 0; LANES > 1 && i < KEYS_AT_ONCE; i++) unique_keys[tile->size + i] = LONG_MAX;
    group_barrier();
    FOR_EACH_IN_GROUP (i, tile->size) {
        const sorting_state state = tile->states[i];
        const long key = unique_key(tile->cells[i].key, state);
        const uint2 bounds = bounds_of_bucket(tile, state);
        uint place = bounds.x + state.rank;
        if (state.open_bits) place = bounds.x + count_smaller_keys(unique_keys, bounds, key);
        tile->states[i].rank = place;
    }
    FOR_EACH_IN_GROUP (i, tile->size) {
        const uint place = tile->states[i].rank;
        const cell moved = tile->cells[i];
        tile->keys[place] = moved.key;
        tile->values[place] = moved.value;
    }
    group_barrier();
}

/* Fills the tile's keys and values, and leaves each cell's place among them as its rank. */
INLINE void order_cells(const job *job, const tile *tile, local group_space *space)
{
    FOR_EACH_IN_GROUP (i, tile->size) tile->counts[i] = 0;
    group_barrier();
    for (bool is_first = true, needs_round = true; needs_round; is_first = false) {
        needs_round = split_buckets(job, tile, is_first, space);
        start_buckets(tile, space);
    }
    rank_in_buckets(tile);
}
