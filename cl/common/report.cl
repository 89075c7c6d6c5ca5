/* Writing to a job's hepcl_report. */

/* To a number held as its low and high word. */
INLINE void hepcl_add_long(global uint *words, ulong amount)
{
    if (!amount) return;
    const uint low = (uint)amount;
    const uint carry = atomic_add(&words[0], low) + low < low;
    const uint high = (uint)(amount >> 32) + carry;
    if (high) atomic_add(&words[1], high);
}

INLINE void hepcl_count(global hepcl_report *report, uint counter, ulong amount)
{
    hepcl_add_long(report->counters[counter], amount);
}

/* Adds up an amount from each item of the group. */
INLINE void hepcl_count_group(global hepcl_report *report, uint counter, ulong amount,
                              local group_space *space)
{
    const ulong total = group_long_sum(amount, space);
    if (ITEM == 0) hepcl_count(report, counter, total);
}

/* Whether a capacity is enough. If not, the job will run again with one that is. */
INLINE bool hepcl_need(global hepcl_report *report, uint index, uint need, uint capacity)
{
    if (need <= capacity) return true;
    atomic_max(&report->needs[index], need);
    atomic_xchg(&report->invalid, 1u);
    return false;
}

INLINE void hepcl_log(global hepcl_report *report, uint code, uint event, uint row, uint value)
{
    const uint place = atomic_inc(&report->log_count);
    const report_entry entry = {code, event, row, value};
    if (place < REPORT_FIRST_LOG_CAPACITY + report->extra_log_capacity)
        ((global report_entry *)(report + 1))[place] = entry;
}
