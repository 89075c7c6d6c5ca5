/* How kernels write to the job's report: counters, capacities that were too small, and the log. */

/* Adds atomically to a 64-bit number that is held as a low word and a high word. */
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

/* Adds an amount from each item of the group to a counter, with one atomic addition for the
   group. */
INLINE void hepcl_count_group(global hepcl_report *report, uint counter, ulong amount,
                              local group_space *space)
{
    const ulong total = group_long_sum(amount, space);
    if (ITEM == 0) hepcl_count(report, counter, total);
}

/* Marks the outputs as not to be used. Call hepcl_need, or log an error, in the same attempt. */
INLINE void hepcl_fail_attempt(global hepcl_report *report)
{
    atomic_xchg(&report->invalid, 1u);
}

/* Whether the attempt has failed. The answer is certain only for failures in earlier launches, and
   for those that this work-item reported. */
INLINE bool hepcl_attempt_failed(global const hepcl_report *report)
{
    return report->invalid;
}

/* Returns HEPCL_SPARE_WORDS words that the algorithm may use as it likes. They are zeroed with the
   report, which saves the command for a zeroed buffer. */
INLINE global uint *hepcl_spare_words(global hepcl_report *report)
{
    return report->spare;
}

/* Returns whether the capacity covers the need. If not, the attempt fails, and the job will run
   again with a capacity that does. */
INLINE bool hepcl_need(global hepcl_report *report, uint index, uint need, uint capacity)
{
    if (need <= capacity) return true;
    atomic_max(&report->needs[index], need);
    hepcl_fail_attempt(report);
    return false;
}

/* Adds an entry to the log. One that finds no room is still counted, and the job then runs again
   with a longer log. */
INLINE void hepcl_log(global hepcl_report *report, uint code, uint event, uint row, uint value)
{
    const uint place = atomic_inc(&report->log_count);
    const hepcl_report_entry entry = {code, event, row, value};
    if (place < HEPCL_FIRST_LOG_CAPACITY + report->extra_log_capacity)
        ((global hepcl_report_entry *)(report + 1))[place] = entry;
}
