/* Work shared by a group. All its items must call these functions, outside any condition. In the
   CPU shape a group is one item, and they shrink to plain serial code. */

#if GROUP == 1

#define ITEM 0u
#define group_barrier()
#define group_increment(counter) ((*(counter))++)
#define group_add(counter, value) (*(counter) += (value))
#define group_raise(bound, value) (*(bound) = max(*(bound), (value)))
#define FOR_EACH_IN_GROUP(i, count) for (uint i = 0, i##_end = (count); i < i##_end; i++)

#else

#define ITEM ((uint)get_local_id(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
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

#define SCAN_RUN 16

/* Local memory for the functions below. */
typedef struct group_space {
#ifndef WARP
    uint values[GROUP];
#endif
    uint run_totals[(GROUP + SCAN_RUN - 1) / SCAN_RUN];
    uint shared;
} group_space;

/* The sum of the values of the items before this one. */
INLINE uint group_scan(uint value, local group_space *space, uint *total)
{
#if GROUP == 1
    *total = value;
    return 0;
#else
#ifdef WARP
    const uint run = WARP;
    uint before = warp_running_sum(value) - value;
#else
    const uint run = GROUP < SCAN_RUN ? GROUP : SCAN_RUN;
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

/* In parts, so that no 32-bit sum overflows. Values must be below 2^48. */
INLINE ulong group_long_sum(ulong value, local group_space *space)
{
    const ulong high = group_sum((uint)(value >> 24), space);
    return (high << 24) + group_sum((uint)value & 0xFFFFFF, space);
}

/* Compaction: a place in a shared list for each item that wants one, for one atomic a group.
   The order of the groups in the list is a matter of timing. */
INLINE uint group_append(bool wanted, global uint *length, local group_space *space)
{
    uint total;
    const uint before = group_scan(wanted, space, &total);
    if (ITEM == 0) space->shared = total ? atomic_add(length, total) : 0;
    group_barrier();
    const uint first = space->shared;
    group_barrier();
    return first + before;
}

/* This group's part of begin to end - 1, when the groups of a layer share it. */
INLINE uint2 group_share(uint begin, uint end)
{
    const uint groups = (uint)get_num_groups(0), count = end - begin;
    const ulong each = (ulong)(count / (groups * GROUP) + 1) * GROUP;
    const ulong first = each * get_group_id(0);
    return begin + (uint2)((uint)min(first, (ulong)count), (uint)min(first + each, (ulong)count));
}
