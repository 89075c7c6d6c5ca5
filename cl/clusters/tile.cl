/* A tile is a stretch of whole bins and modules, which one group takes from unsorted cells to
   clusters. These are its lists, and the atomics on them. */

/* The keys in a bucket differ only in the last `open_bits` bits of module and channels. */
typedef struct sorting_state {
    uint bucket, rank, open_bits;
} sorting_state;

/* The weights are whole numbers, so their sums do not depend on the order. The moments are about
   the first cell, and signed. */
typedef struct cluster_sums {
    ulong weight, moment_u, moment_v;
    uint first_run, cells, largest_bits;
    uint last_u, first_v_inverted, last_v;
} cluster_sums;

typedef struct tile {
    uint size;
    global const cell *cells;
    /* For the sort: each cell's state, and each bucket's count and start */
    global sorting_state *states;
    global uint *counts, *starts;
    /* For each sorted cell. `live_ends` counts the live cells up to and including it. */
    global ulong *keys;
    global float *values;
    global uint *live_ends;
    /* For each live cell */
    global ulong *live_keys;
    global float *live_values;
    global uint *run_of_live;
    /* For each run: its first cell's key and place, its parent, and its cluster's number */
    global ulong *run_keys;
    global uint *run_starts, *parents, *numbers;
    global cluster_sums *sums;
} tile;

/* The lists take WORK_BYTES for each cell, and up to SPARE_WORK_BYTES more. Some take the place of
   others that are no longer needed by then. */
INLINE tile tile_at(global uchar *work, global const cell *cells, uint size)
{
    tile made;
    made.size = size;
    made.cells = cells;
    made.sums = (global cluster_sums *)work;
    made.run_keys = made.keys = (global ulong *)(made.sums + size);
    made.live_keys = made.keys + size;
    made.states = (global sorting_state *)(made.live_keys + size + KEYS_AT_ONCE);
    made.values = (global float *)(made.states + size);
    made.live_values = made.values + size;
    made.live_ends = made.counts = (global uint *)(made.live_values + size);
    made.run_of_live = made.starts = made.counts + size;
    made.run_starts = made.starts + size + 1;
    made.parents = made.run_starts + size + 1;
    made.numbers = made.parents + size;
    return made;
}

/* Goes through `count` places a group at a time, for a loop whose body has a scan. All items take
   every step, and at least one: PoCL compiles whatever follows a barrier that may be skipped twice.
 */
#define FOR_EACH_STEP(i, count)                                        \
    for (uint i = ITEM, i##_done = 0, i##_goes_on = true; i##_goes_on; \
         i += GROUP, i##_done += GROUP, i##_goes_on = i##_done < (count))

/* Returns the sum of the amounts before this item's, in this step and the earlier ones. */
INLINE uint running_sum(uint amount, uint *sum, local group_space *space)
{
    uint total;
    const uint before = *sum + group_scan(amount, space, &total);
    *sum += total;
    return before;
}

#if GROUP == 1
#define tile_increment(word) ((*(word))++)
#define tile_add(word, amount) (*(word) += (amount))
#define tile_raise(word, value) (*(word) = max(*(word), (value)))
#define tile_add_long(sum, amount) (*(sum) += (amount))
#define tile_load(word) (*(word))
#define tile_store(word, value) (*(word) = (value))
#define tile_replace(word, expected, value) (*(word) = (value), true)
#else
#define tile_increment atomic_inc
#define tile_add atomic_add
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
