/* A sort by (key, tie) that a group does together, for keys that are spread over a known interval.
   It is a counting sort into buckets, after which each element finds its rank within its bucket. If
   the ties are distinct, the order does not depend on timing.

   Call sort_clear, sort_count for each key, sort_start_buckets, sort_place for each key, and
   sort_rank for each key, with a barrier between one step and the next. */

/* Returns an integer that orders as the float does, with -0 equal to 0. Only a NaN can give 0 or
   NONE, so those two can serve as marks. */
INLINE uint ordered_bits(float value)
{
    const uint bits = as_uint(value + 0.0f);
    return bits ^ ((uint)((int)bits >> 31) | 0x80000000u);
}

INLINE bool sorts_before(float key, uint tie, float other_key, uint other_tie)
{
    return (key < other_key) | ((key == other_key) & (tie < other_tie));
}

/* Counts the elements that sort before (key, tie). It reads up to LANES - 1 elements past the
   last. */
INLINE uint sort_count_before(SCRATCH const float *keys, SCRATCH const uint *ties, uint count,
                              float key, uint tie)
{
    uint before = 0, i = 0;
    NOT_UNROLLED
    do {
        const real others = lanes_load(keys + i);
        const mask less = (others < key) | ((others == key) & (lanes_load(ties + i) < tie));
        before +=
            LANES == 1 ? lanes_bits(less) & 1 : popcount(lanes_bits(less) & first_lanes(count - i));
        i += LANES;
    } while (i < count);
    return before;
}

typedef struct bucket_sort {
    SCRATCH uint *bounds; /* once all are placed, bucket b is bounds[b] to bounds[b + 1] - 1 */
    SCRATCH float *keys;  /* keys and ties need room for all elements and LANES more */
    SCRATCH uint *ties;
} bucket_sort;

/* Maps keys to a run of buckets. Several runs let one sort order several lists. */
typedef struct bucket_scale {
    float low, buckets_per_unit; /* keys outside the interval go to the end buckets */
    uint first, last;
} bucket_scale;

/* Returns a key's bucket. A larger key never gets an earlier bucket. */
INLINE whole sort_bucket(bucket_scale scale, real key)
{
    const real place = (key - scale.low) * scale.buckets_per_unit;
    const whole bucket = scale.first + to_whole(lesser(greater(place, (real)0.0f), (real)1e9f));
    return bucket < scale.last ? bucket : (whole)scale.last;
}

INLINE void sort_clear(const bucket_sort *sort, uint buckets)
{
    FOR_EACH_IN_GROUP (i, buckets + 1) sort->bounds[i] = 0;
}

INLINE void sort_count(const bucket_sort *sort, uint bucket)
{
    group_increment(&sort->bounds[bucket + 1]);
}

/* Turns the buckets' counts into the places where they start. */
INLINE void sort_start_buckets(const bucket_sort *sort, uint buckets, local group_space *space)
{
    /* Each item takes a run of buckets. An odd length keeps the items on different banks of local
       memory. */
    const uint run = (buckets + GROUP - 1) / GROUP | 1, first = ITEM * run;
    SCRATCH uint *counts = sort->bounds + 1;
    uint run_total = 0, total;

#pragma unroll 1
    for (uint i = 0; GROUP > 1 && i < run; i++)
        if (first + i < buckets) run_total += counts[first + i];
    uint start = group_scan(run_total, space, &total);

#pragma unroll 1
    for (uint i = 0; i < run; i++)
        if (first + i < buckets) {
            const uint count = counts[first + i];
            counts[first + i] = start;
            start += count;
        }
}

INLINE void sort_place(const bucket_sort *sort, uint bucket, float key, uint tie)
{
    const uint place = group_increment(&sort->bounds[bucket + 1]);
    sort->keys[place] = key;
    sort->ties[place] = tie;
}

INLINE uint sort_bucket_size(const bucket_sort *sort, uint bucket)
{
    return sort->bounds[bucket + 1] - sort->bounds[bucket];
}

INLINE uint sort_rank(const bucket_sort *sort, uint bucket, float key, uint tie)
{
    const uint begin = sort->bounds[bucket], end = sort->bounds[bucket + 1];
    return begin + sort_count_before(sort->keys + begin, sort->ties + begin, end - begin, key, tie);
}
