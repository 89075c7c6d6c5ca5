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

typedef struct bucket_sort {
    SCRATCH uint *bounds; /* buckets + 1; once placed, bucket b is bounds[b] to bounds[b + 1] - 1 */
    SCRATCH float *keys;  /* one for each element and LANES spare, as are the ties */
    SCRATCH uint *ties;
    uint buckets;
    float low, buckets_per_unit; /* keys outside the interval go to the end buckets */
} bucket_sort;

/* Never falls as the key rises. */
INLINE whole sort_bucket(const bucket_sort *sort, real key)
{
    const real place = (key - sort->low) * sort->buckets_per_unit;
    return to_whole(lesser(greater(place, (real)0.0f), (real)(float)(sort->buckets - 1)));
}

INLINE void sort_clear(const bucket_sort *sort)
{
    FOR_EACH_IN_GROUP (i, sort->buckets + 1) sort->bounds[i] = 0;
}

INLINE void sort_count(const bucket_sort *sort, uint bucket)
{
    group_increment(&sort->bounds[bucket + 1]);
}

INLINE void sort_start_buckets(const bucket_sort *sort, local group_space *space)
{
    /* An odd run keeps the items on different banks of local memory. */
    const uint run = (sort->buckets + GROUP - 1) / GROUP | 1, first = ITEM * run;
    SCRATCH uint *counts = sort->bounds + 1;
    uint own = 0, total;
    for (uint i = 0; GROUP > 1 && i < run; i++)
        if (first + i < sort->buckets) own += counts[first + i];
    uint start = group_scan(own, space, &total);
    for (uint i = 0; i < run; i++)
        if (first + i < sort->buckets) {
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

INLINE uint sort_rank(const bucket_sort *sort, uint bucket, float key, uint tie)
{
    const uint begin = sort->bounds[bucket], end = sort->bounds[bucket + 1];
    uint rank = begin;
    for (uint i = begin; i < end; i += LANES) {
        const real keys = lanes_load(sort->keys + i);
        const mask before = (keys < key) | ((keys == key) & (lanes_load(sort->ties + i) < tie));
        rank += popcount(lanes_bits(before) & first_lanes(end - i));
    }
    return rank;
}
