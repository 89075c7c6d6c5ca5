/* Joins the runs of a tile that touch, by union-find. A root always goes below an earlier one, so
   whatever the timing, the root of a cluster ends up as its first run. */

/* Shortens the path on the way. Any ancestor may serve as a parent, so items need not agree. */
INLINE uint root_of(const tile *tile, uint run)
{
    uint parent = tile_load(&tile->parents[run]);
    for (uint next; (next = tile_load(&tile->parents[parent])) != parent;
         run = parent, parent = next)
        tile_store(&tile->parents[run], next);
    return parent;
}

INLINE void join(const tile *tile, uint run, uint other)
{
    for (bool is_joined = false; !is_joined;) {
        const uint first = root_of(tile, run), second = root_of(tile, other);
        const uint earlier = min(first, second), later = max(first, second);
        is_joined = first == second || tile_replace(&tile->parents[later], later, earlier);
    }
}

/* Returns the first run that begins after the key, as this one does. The steps back double at
   first, since the answer is mostly near. */
INLINE uint first_run_after(const tile *tile, uint run, ulong key)
{
    uint step = 1;
    while (step <= run && tile->run_keys[run - step] > key) run -= step, step *= 2;
    while (step /= 2)
        if (step <= run && tile->run_keys[run - step] > key) run -= step;
    return run;
}

/* Returns where the runs of the row before that touch this one begin and end. A step past the edge
   of a module gives a key that no cell has. */
INLINE uint2 runs_beside(const job *job, const tile *tile, uint run)
{
    const ulong reach = job->cuts->joins_corners ? STEP_ALONG_V : 0;
    const ulong key = tile->run_keys[run], step = step_along_u(key);
    if (!channels_of(key).x) return (uint2)0;
    const uint end = first_run_after(tile, run, last_key_of_run(tile, run) - step + reach);
    uint begin = end;
    while (begin && last_key_of_run(tile, begin - 1) + step + reach >= key) begin--;
    return (uint2)(begin, end);
}

/* Each run takes its first neighbour as its parent, which needs no atomics and is all that most
   clusters need. Only a run with further neighbours has to join them. */
INLINE void join_runs(const job *job, const tile *tile, uint runs)
{
    FOR_EACH_IN_GROUP (run, runs) {
        const uint2 beside = runs_beside(job, tile, run);
        tile->parents[run] = beside.x < beside.y ? beside.x : run;
        tile->numbers[run] = beside.y - beside.x;
    }
    group_barrier();
    FOR_EACH_IN_GROUP (run, runs) {
        if (tile->numbers[run] < 2) continue;
        const uint2 beside = runs_beside(job, tile, run);
        for (uint other = beside.x + 1; other < beside.y; other++) join(tile, run, other);
    }
    group_barrier();
}
