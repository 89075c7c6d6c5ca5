/* A tile is a run of whole bins, which one group takes from unsorted cells to clusters. These are
   its lists, and the atomics on them. */

/* A run of cells whose keys differ only in the last `open_bits` bits of module and channels. */
typedef struct segment {
    uint start, size, open_bits;
} segment;

/* Where a round of the sort sends a cell. */
typedef struct cell_move {
    uint bucket, rank, open_bits;
} cell_move;

/* The weights are whole numbers, so their sums do not depend on the order. The moments are about
   the first cell, and signed. */
typedef struct cluster_sums {
    ulong weight, moment_u, moment_v;
    uint first, cells, largest_bits;
    uint last_u, first_v_inverted, last_v;
} cluster_sums;

typedef struct tile {
    uint size;
    global cell *cells, *spare_cells;
    global cluster_sums *sums;
    global segment *segments;
    global cell_move *moves;
    global uint *counts, *starts;
    /* After the sort these take the places of the two before. A cell that is left out has the
       parent NONE. `numbers` has the place in `sums` of each root's cluster. */
    global uint *parents, *numbers;
} tile;

/* The lists take WORK_BYTES for each cell. */
INLINE tile tile_at(global uchar *work, uint size)
{
    tile made;
    made.size = size;
    made.cells = (global cell *)work;
    made.spare_cells = made.cells + size;
    made.sums = (global cluster_sums *)(made.spare_cells + size);
    made.segments = (global segment *)(made.sums + size);
    made.moves = (global cell_move *)(made.segments + size);
    made.parents = made.counts = (global uint *)(made.moves + size);
    made.numbers = made.starts = made.counts + size;
    return made;
}

#if GROUP == 1
#define tile_increment(word) ((*(word))++)
#define tile_raise(word, value) (*(word) = max(*(word), (value)))
#define tile_add_long(sum, amount) (*(sum) += (amount))
#define tile_load(word) (*(word))
#define tile_store(word, value) (*(word) = (value))
#define tile_replace(word, expected, value) (*(word) = (value), true)
#else
#define tile_increment atomic_inc
#define tile_raise atomic_max
#define tile_add_long(sum, amount) hepcl_add_long((global uint *)(sum), amount)
#define tile_load shared_load
#define tile_store shared_store
#define tile_replace(word, expected, value) (atomic_cmpxchg(word, expected, value) == (expected))
#endif

/* The power of two in which to count `count` values, the largest of which has these bits, so that
   their sum has at most 47 bits. Such a sum times a channel still fits a long. */
typedef struct fixed_unit {
    float size, inverse;
} fixed_unit;

INLINE fixed_unit unit_for(uint largest_bits, uint count)
{
    const int kept_bits = 15 + (int)clz(count);
    const uint exponent = (uint)max((int)(largest_bits >> 23) + 1 - kept_bits, 1);
    const fixed_unit unit = {as_float(exponent << 23), as_float((254 - exponent) << 23)};
    return unit;
}

INLINE long in_units(float value, fixed_unit unit)
{
    return (long)(value * unit.inverse);
}
