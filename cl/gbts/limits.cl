/* An event stops when a buffer is full, to run again, or when it is past its budget of work. */

/* In steps, of which a pair of nodes in a window and a first test of a link take one. */
enum {
    EDGE_STEPS = 16,
    LINK_STEPS = 64,
    FILTER_STEPS = 64,
    TWIN_STEPS = 64,
    LARGEST_DEBT = 1 << 16
};

INLINE void stop_event(const gbts_job *job)
{
    atomic_max(&STATE->stopped, ~job->launch);
    hepcl_fail_attempt(job->report);
}

/* By an earlier launch, so all items get the same answer. */
INLINE bool is_stopped(const gbts_job *job)
{
    return shared_peek(&STATE->stopped) > ~job->launch;
}

/* Whether `count` things fit from `first` on. */
INLINE bool has_room(const gbts_job *job, uint index, ulong first, uint count, uint capacity)
{
    if (first + count <= capacity) return true;
    hepcl_need(job->report, index, (uint)min(first + count, (ulong)NONE), capacity);
    stop_event(job);
    return false;
}

INLINE bool is_past_budget(const gbts_job *job)
{
    const uint high = shared_load(&STATE->work[1]);
    return upsample(high, shared_load(&STATE->work[0])) > job->layout->most_work;
}

INLINE bool pay(const gbts_job *job, ulong steps)
{
    bool past = shared_load(&STATE->spent);
    const ulong low = atomic_add(&STATE->work[0], (uint)steps) + steps;
    if (low >> 32) atomic_add(&STATE->work[1], (uint)(low >> 32));
    /* The usual budget needs no second look. */
    past |= job->layout->most_work >> 32 ? is_past_budget(job) : low > job->layout->most_work;
    if (!past) return true;
    atomic_xchg(&STATE->spent, 1u);
    stop_event(job);
    return false;
}

/* An item pays only now and then. Once the budget is spent its debt stays large, so that it learns
   so at every step. */
INLINE uint first_debt(const gbts_job *job)
{
    return shared_peek(&STATE->spent) ? LARGEST_DEBT : 0;
}

/* Whether the item may take these steps. */
INLINE bool spend(const gbts_job *job, uint *debt, ulong steps)
{
    if (*debt + steps < LARGEST_DEBT) {
        *debt += (uint)steps;
        return true;
    }
    const bool allowed = pay(job, *debt + steps);
    *debt = allowed ? 0 : LARGEST_DEBT;
    return allowed;
}

/* For all items, at the end of a kernel. */
INLINE void settle_debts(const gbts_job *job, uint debt, local group_space *space)
{
    const uint total = group_sum(debt, space);
    if (ITEM == 0 && total) pay(job, total);
}
