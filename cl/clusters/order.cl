/* Sorts a tile's cells by key, with a radix sort from the top whose digits fit the data. A round
   splits each segment of n cells into at most n buckets. Once all segments are short, each cell
   counts those before it. A long segment loses at least 7 open bits in a round, so the time is
   linear for any input, and one round is the rule. Equal keys stay in any order. */

enum { LONGEST_RANKED_SEGMENT = 128 };

INLINE void start_segments(const job *job, const tile *tile, uint begin)
{
    FOR_EACH_IN_GROUP (i, tile->size) {
        global const uint *bounds = job->bin_starts + bin_of(job, job->binned[begin + i].key);
        const segment whole_bin = {bounds[0] - begin, bounds[1] - bounds[0],
                                   MODULE_SHIFT - CH1_SHIFT + job->layout->bin_shift};
        tile->segments[i] = whole_bin;
        tile->counts[i] = 0;
    }
    group_barrier();
}

INLINE void count_buckets(const tile *tile, global const cell *cells)
{
    FOR_EACH_IN_GROUP (i, tile->size) {
        const segment part = tile->segments[i];
        const uint digit_bits = min(part.open_bits, 31 - clz(part.size));
        cell_move move;
        move.open_bits = part.open_bits - digit_bits;
        move.bucket = part.start + ((uint)(cells[i].key >> (CH1_SHIFT + move.open_bits)) &
                                    ((1u << digit_bits) - 1));
        move.rank = tile_increment(&tile->counts[move.bucket]);
        tile->moves[i] = move;
    }
    group_barrier();
}

/* Leaves the counts zero for the next round. */
INLINE void start_buckets(const tile *tile, local group_space *space)
{
    for (uint base = 0, before = 0, total; base < tile->size; base += GROUP, before += total) {
        const uint i = base + ITEM;
        const uint start = before + group_scan(i < tile->size ? tile->counts[i] : 0, space, &total);
        if (i < tile->size) tile->starts[i] = start, tile->counts[i] = 0;
    }
    group_barrier();
}

/* Makes each bucket a segment. Returns whether any of them needs another round. */
INLINE bool fill_buckets(const tile *tile, global const cell *from, global cell *to,
                         local group_space *space)
{
    uint has_long_segment = 0;
    FOR_EACH_IN_GROUP (i, tile->size) {
        const cell_move move = tile->moves[i];
        const uint start = tile->starts[move.bucket];
        const uint end = move.bucket + 1 < tile->size ? tile->starts[move.bucket + 1] : tile->size;
        const segment part = {start, end - start, move.open_bits};
        to[start + move.rank] = from[i];
        tile->segments[start + move.rank] = part;
        has_long_segment |= (part.size > LONGEST_RANKED_SEGMENT) & (part.open_bits != 0);
    }
    group_barrier();
    return group_sum(has_long_segment, space);
}

INLINE void rank_in_segments(const tile *tile, global const cell *from, global cell *to)
{
    FOR_EACH_IN_GROUP (i, tile->size) {
        const segment part = tile->segments[i];
        const cell moved = from[i];
        const uint end = part.open_bits ? part.start + part.size : 0;
        uint place = part.open_bits ? part.start : i;
        for (uint other = part.start; other < end; other++)
            place += from[other].key < moved.key + (other < i);
        to[place] = moved;
    }
    group_barrier();
}

INLINE void swap_cell_lists(tile *tile)
{
    global cell *const filled = tile->spare_cells;
    tile->spare_cells = tile->cells;
    tile->cells = filled;
}

/* Fills the tile's cells from those of `binned` from `begin` on, which it leaves as they are. */
INLINE void order_cells(const job *job, tile *tile, uint begin, local group_space *space)
{
    global const cell *from = job->binned + begin;
    bool needs_round;
    start_segments(job, tile, begin);
    NOT_UNROLLED
    do {
        count_buckets(tile, from);
        start_buckets(tile, space);
        needs_round = fill_buckets(tile, from, tile->spare_cells, space);
        swap_cell_lists(tile);
        from = tile->cells;
    } while (needs_round);
    rank_in_segments(tile, from, tile->spare_cells);
    swap_cell_lists(tile);
}
