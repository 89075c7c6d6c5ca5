/* A group's sort by (key, tie), for keys spread over a known interval: a counting sort into
   buckets, then a rank within each. With distinct ties the order does not depend on timing.

   The steps, with barriers in between: clear, count each key, start the buckets, place each key,
   ask for each one's rank. */

/* An integer that orders as the float does, with -0 equal to 0. No number gives 0 or NONE. */
INLINE uint ordered_bits(float value)
{
    const uint bits = as_uint(value + 0.0f);
    return bits ^ ((uint)((int)bits >> 31) | 0x80000000u);
}

INLINE bool sorts_before(float key, uint tie, float other_key, uint other_tie)
{
    return (key < other_key) | ((key == other_key) & (tie < other_tie));
}

/* How many of the elements sort before one of them. It reads up to LANES - 1 past the last. */
INLINE uint sort_count_before(SCRATCH const float *keys, SCRATCH const uint *ties, uint count,
                              float key, uint tie)
{
    uint before = 0, i = 0;
    NOT_UNROLLED
    do {
        const real others = lanes_load(keys + i);
        const mask less = (others < key) | ((others == key) & (lanes_load(ties + i) < tie));
        before += popcount(lanes_bits(less) & (LANES == 1 ? 1 : first_lanes(count - i)));
        i += LANES;
    } while (i < count);
    return before;
}

typedef struct bucket_sort {
    SCRATCH uint *bounds; /* once all are placed, bucket b is bounds[b] to bounds[b + 1] - 1 */
    SCRATCH float *keys;  /* one for each element and LANES spare, as are the ties */
    SCRATCH uint *ties;
} bucket_sort;

/* Maps keys to a run of buckets. Several runs let one sort order several lists. */
typedef struct bucket_scale {
    float low, buckets_per_unit; /* keys outside the interval go to the end buckets */
    uint first, last;
} bucket_scale;

/* Never falls as the key rises. */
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

INLINE void sort_start_buckets(const bucket_sort *sort, uint buckets, local group_space *space)
{
    /* An odd run keeps the items on different banks of local memory. */
    const uint run = (buckets + GROUP - 1) / GROUP | 1, first = ITEM * run;
    SCRATCH uint *counts = sort->bounds + 1;
    uint own = 0, total;

#pragma unroll 1
    for (uint i = 0; GROUP > 1 && i < run; i++)
        if (first + i < buckets) own += counts[first + i];
    uint start = group_scan(own, space, &total);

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
