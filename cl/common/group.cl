/* Operations that the work-items of a group carry out together. All items must call them, outside
   any condition, but for the atomics. In the CPU shape a group is one item, and they shrink to
   serial code. */

#if GROUP == 1

#define ITEM 0u
#define group_barrier()
#define group_increment(counter) ((*(counter))++)

INLINE uint group_add(local uint *counter, uint amount)
{
    return (*counter += amount) - amount;
}

#define group_raise(bound, value) (*(bound) = max(*(bound), (value)))
#define FOR_EACH_IN_GROUP(i, count) for (uint i = 0, i##_end = (count); i < i##_end; i++)

#else

#define ITEM ((uint)get_local_id(0))
#if defined(WARP) && GROUP == WARP
#define group_barrier warp_barrier
#elif defined(vendor_barrier)
#define group_barrier vendor_barrier
#else
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
#define group_increment atomic_inc
#define group_add atomic_add

#define group_raise atomic_max

#ifdef WARP
#define FOR_EACH_IN_GROUP(i, count) \
    _Pragma("unroll 1") for (uint i = ITEM, i##_end = (count); i < i##_end; i += GROUP)
#else
/* PoCL 3.1 miscompiles a loop between barriers unless all items make the same number of trips. */
#define FOR_EACH_IN_GROUP(i, count)                                          \
    for (uint i##_base = 0, i = ITEM, i##_end = (count); i##_base < i##_end; \
         i##_base += GROUP, i += GROUP)                                      \
        if (i < i##_end)
#endif

#endif

/* A layer is the groups of a launch that share an index in its second dimension. The layer_
   functions are atomics on a word that only one layer uses. If that layer is a single work-item,
   they save the cost of an atomic. */
#define GROUP_IS_ALONE (GROUP == 1 && get_num_groups(0) == 1)

INLINE uint layer_increment(global uint *word)
{
    return GROUP_IS_ALONE ? (*word)++ : atomic_inc(word);
}

INLINE uint layer_exchange(global uint *word, uint value)
{
    if (!GROUP_IS_ALONE) return atomic_xchg(word, value);
    const uint old = *word;
    *word = value;
    return old;
}

INLINE void layer_raise(global uint *word, uint value)
{
    if (GROUP_IS_ALONE) *word = max(*word, value);
    else atomic_max(word, value);
}

#define GROUP_SCAN_RUN 16

/* The local memory that group_scan and the sums need. They add up runs of items first, and then the
   totals of the runs. */
typedef struct group_space {
#ifndef WARP
    uint values[GROUP];
#endif
    uint run_totals[(GROUP + GROUP_SCAN_RUN - 1) / GROUP_SCAN_RUN];
} group_space;

/* Returns the sum of the values of the items before this one, and puts that of all items in
 *total. */
INLINE uint group_scan(uint value, local group_space *space, uint *total)
{
#if GROUP == 1
    *total = value;
    return 0;
#elif defined(WARP) && GROUP == WARP
    const uint running = warp_running_sum(value);
    *total = warp_last(running);
    group_barrier();
    return running - value;
#else
#ifdef WARP
    const uint run = WARP;
    uint before = warp_running_sum(value) - value;
#else
    const uint run = GROUP < GROUP_SCAN_RUN ? GROUP : GROUP_SCAN_RUN;
    space->values[ITEM] = value;
    group_barrier();
    uint before = 0;
    for (uint i = 0; i < run; i++)
        before += i < ITEM % run ? space->values[ITEM - ITEM % run + i] : 0;
#endif
    if (ITEM % run == run - 1) space->run_totals[ITEM / run] = before + value;
    group_barrier();
    *total = 0;
    for (uint i = 0; i < GROUP / run; i++) {
        const uint run_total = space->run_totals[i];
        before += i < ITEM / run ? run_total : 0;
        *total += run_total;
    }
    group_barrier();
    return before;
#endif
}

INLINE uint group_sum(uint value, local group_space *space)
{
    uint total;
    group_scan(value, space, &total);
    return total;
}

/* Sums values below 2^48. Their high and low 24 bits are summed apart, so that no 32-bit sum
   overflows. */
INLINE ulong group_long_sum(ulong value, local group_space *space)
{
    const ulong high = group_sum((uint)(value >> 24), space);
    return (high << 24) + group_sum((uint)value & 0xFFFFFF, space);
}

/* Reserves a place for each item in the global list that it names, and returns the place; an item
   that names NONE gets NONE. The group needs only one global atomic for each list. There may be up
   to 32 lists, with a word of `counts` for each. The order within a list is a matter of timing. */
INLINE uint group_append(uint list, global uint *lengths, uint lists, local uint *counts)
{
    if (GROUP == 1) return list == NONE ? NONE : atomic_inc(&lengths[list]);
    if (ITEM < lists) counts[ITEM] = 0;
    group_barrier();
    const uint before = list == NONE ? 0 : atomic_inc(&counts[list]);
    group_barrier();
    if (ITEM < lists && counts[ITEM]) counts[ITEM] = atomic_add(&lengths[ITEM], counts[ITEM]);
    group_barrier();
    const uint place = list == NONE ? NONE : counts[list] + before;
    group_barrier();
    return place;
}

/* Lowers *bound to the least value among the active items. A barrier must come between this and an
   ordinary read of the bound. */
INLINE void group_lower(bool active, SCRATCH ulong *bound, ulong value)
{
#if GROUP == 1
    if (active) *bound = min(*bound, value);
#elif defined(VENDOR_LOWER_LONG)
    /* Without the barriers, the lanes of a warp drift apart here and go round the caller's loop
       separately. */
    warp_barrier();
    if (active) VENDOR_LOWER_LONG(bound, value);
    warp_barrier();
#else
    /* OpenCL's atomics have 32 bits, so the high halves compete first, and then the low halves of
       the winners. */
    SCRATCH uint *low = (SCRATCH uint *)bound, *high = low + 1;
    const uint value_high = (uint)(value >> 32);
    if (active && atomic_min(high, value_high) > value_high) *low = NONE;
    group_barrier();
    if (active && *high == value_high) atomic_min(low, (uint)value);
    group_barrier();
#endif
}

/* Divides the range from begin to end - 1 among the groups of a layer. Returns where this group's
   part begins and ends. */
INLINE uint2 group_share(uint begin, uint end)
{
    const uint groups = (uint)get_num_groups(0), count = end - begin;
    const ulong share = (ulong)(count / (groups * GROUP) + 1) * GROUP;
    const ulong first = share * get_group_id(0);
    return begin + (uint2)((uint)min(first, (ulong)count), (uint)min(first + share, (ulong)count));
}
