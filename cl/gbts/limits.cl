/* Stops an event when one of its buffers is full, so that the job runs again with a larger one, or
 * when it is past its budget of work. */

/* What work costs, in steps. A pair of nodes in a window and a first test of a link cost one step
 * each. */
enum {
    EDGE_STEPS = 16,
    LINK_STEPS = 64,
    FILTER_STEPS = 64,
    TIE_STEPS = 64,
    LARGEST_DEBT = 1 << 16
};

INLINE void stop_event(const gbts_job *job)
{
    atomic_max(&STATE->stopped, ~job->launch);
    hepcl_fail_attempt(job->report);
}

/* Whether an earlier launch has stopped the event. This launch does not count, so that all its
 * items get the same answer. */
INLINE bool is_stopped(const gbts_job *job)
{
    return shared_peek(&STATE->stopped) > ~job->launch;
}

/* Whether `count` entries fit in a buffer from `first` on. If not, asks for more of the capacity
 * `index` and stops the event. */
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

/* Adds steps to the event's work. Returns false, and stops the event, if that is past the budget.
 */
INLINE bool pay(const gbts_job *job, ulong steps)
{
    bool past = shared_load(&STATE->spent);
    const ulong low = atomic_add(&STATE->work[0], (uint)steps) + steps;
    if (low >> 32) atomic_add(&STATE->work[1], (uint)(low >> 32));
    /* A budget below 2^32, as the default is, can be tested without loading the high word. */
    past |= job->layout->most_work >> 32 ? is_past_budget(job) : low > job->layout->most_work;
    if (!past) return true;
    atomic_xchg(&STATE->spent, 1u);
    stop_event(job);
    return false;
}

/* To spare atomics, an item gathers its steps as a debt and pays when that reaches LARGEST_DEBT.
 * Once the budget is spent the debt stays at that size, so that every further step is refused. */
INLINE uint first_debt(const gbts_job *job)
{
    return shared_peek(&STATE->spent) ? LARGEST_DEBT : 0;
}

/* Adds steps to the item's debt. Returns false if the budget does not allow them. */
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

/* Pays what is left of the debts. All items must call it at the end of a kernel. */
INLINE void settle_debts(const gbts_job *job, uint debt, local group_space *space)
{
    const uint total = group_sum(debt, space);
    if (ITEM == 0 && total) pay(job, total);
}
