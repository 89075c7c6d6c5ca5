/* Writes the seeds in order, with the parameters of their tracks, and reports on each event. */

/* The number of seeds in the first `count` buckets of a run of buckets. */
INLINE uint seeds_in_run(const gbts_job *job, uint run, uint count)
{
    uint seeds = 0;
#pragma unroll
    for (uint i = 0; i < BUCKETS_A_RUN; i++)
        seeds += BUCKETS[run * BUCKETS_A_RUN + i].x * (i < count);
    return seeds;
}

/* Counts the seeds that come before `seed` in its bucket, whose list starts at `entry`. */
INLINE uint seeds_before(const gbts_job *job, uint seed, float quality, uint entry)
{
    uint before = 0;
    while (entry) {
        const uint2 other = SEEDS[entry - 1];
        before +=
            as_float(other.x) != quality
                ? as_float(other.x) < quality
                : entry - 1 != seed && comes_before(&CANDIDATES[entry - 1], &CANDIDATES[seed]);
        entry = other.y;
    }
    return before;
}

INLINE float4 hit_at(const gbts_job *job, uint row)
{
    return (float4)(position_of(job, row), INPUT(float, IN_Z)[row], 0.0f);
}

/* The seeds of earlier buckets start at `first_row`. */
INLINE void write_seed(const gbts_job *job, hepcl_output output, uint seed, uint first_row,
                       uint first_entry)
{
    global const gbts_candidate *candidate = &CANDIDATES[seed];
    const uint hits = candidate->hits;
    const float3 track = hepcl_track_parameters(job->cuts->field, hit_at(job, candidate->rows[0]),
                                                hit_at(job, candidate->rows[hits / 2]),
                                                hit_at(job, candidate->rows[hits - 1]));
    uint rows[MAX_HITS];
#pragma unroll
    for (uint place = 0; place < MAX_HITS; place++)
        rows[place] = place < hits ? candidate->rows[place] : NONE;
    const uint row = first_row + seeds_before(job, seed, candidate->quality, first_entry);
#pragma unroll
    for (uint place = 0; place < MAX_HITS; place++)
        HEPCL_PUT(output, uint, SEED_HITS, (ulong)row * MAX_HITS + place, rows[place]);
    HEPCL_PUT(output, float, SEED_QUALITY, row, candidate->quality);
    HEPCL_PUT(output, uchar, SEED_HIT_COUNT, row, (uchar)hits);
    HEPCL_PUT(output, float, SEED_PHI, row, track.x);
    HEPCL_PUT(output, float, SEED_THETA, row, track.y);
    HEPCL_PUT(output, float, SEED_QOP, row, track.z);
}

INLINE void report_event(const gbts_job *job)
{
    global hepcl_report *report = job->report;
    const uint edges = edges_before_pass(job, job->layout->sizes.passes);
    if (ITEM == 0 && is_past_budget(job)) hepcl_log(report, LOG_TOO_MUCH_WORK, job->event, 0, 0);
    else if (ITEM == 0 && STATE->too_many_paths)
        hepcl_log(report, LOG_TOO_MANY_PATHS, job->event, 0, 0);
    const uint counts[] = {[COUNT_BINS] = job->layout->sizes.bins,
                           [COUNT_BIN_PAIRS] = job->layout->sizes.pairs,
                           [COUNT_NODES] = STATE->nodes,
                           [COUNT_EDGES] = edges,
                           [COUNT_LINKS] = STATE->links,
                           [COUNT_TOP_LEVEL] = max(STATE->top_level, (uint)(edges != 0)),
                           [COUNT_CANDIDATES] = STATE->candidates,
                           [COUNT_SEEDS] = STATE->seeds};
    FOR_EACH_IN_GROUP (i, COUNT_SEEDS + 1) hepcl_count(report, i, counts[i]);
}

/* An event's last group only writes the counters and the log, so that these delay no seed. */
KERNEL gbts_write(JOB_PARAMETERS, global uchar *table, hepcl_map output_map, uint is_wanted)
{
    local group_space space;
    local uint run_starts[BUCKET_RUNS + 1];
    OPEN_JOB;
#pragma unroll 8
    for (uint run = 0; run < BUCKET_RUNS; run += GROUP)
        run_starts[run + ITEM + 1] = RUN_SEEDS[run + ITEM];
    uint before = 0, all = 0;
    FOR_EACH_IN_GROUP (event, layout.events) {
        const uint seeds = ARRAY(event_state, AT_STATES)[event].seeds;
        before += event < job->event ? seeds : 0;
        all += seeds;
    }
    before = group_sum(before, &space);
    all = group_sum(all, &space);
    /* This launch fails the attempt only if the seeds do not fit, and then the flag is not read, so
     * all items agree. */
    const bool valid = all <= layout.seeds && !hepcl_attempt_failed(report);
    const hepcl_output output = hepcl_output_of(table, &output_map, valid ? all : 0);
    const uint writers = (uint)get_num_groups(0) - 1;
    const bool reports = get_group_id(0) == writers;
    if (reports) report_event(job);
    if (reports && ITEM == 0) {
        hepcl_output_end_event(output, job->event, valid ? before + STATE->seeds : 0);
        if (is_wanted && job->event == 0) {
            hepcl_need(report, NEED_SEEDS, all, layout.seeds);
            hepcl_output_publish(output, report);
        }
    }
    const bucket_sort runs = {.bounds = run_starts};
    sort_start_buckets(&runs, BUCKET_RUNS, &space);
    group_barrier();
    const uint candidates = valid && !reports ? STATE->candidates : 0;
    for (uint i = (uint)get_group_id(0) * GROUP + ITEM; i < candidates; i += writers * GROUP) {
        const uint2 listed = SEEDS[i];
        const uint bucket = bucket_of(job->cuts, as_float(listed.x)), run = bucket / BUCKETS_A_RUN;
        if (listed.y != NONE)
            write_seed(job, output, i,
                       before + run_starts[run + 1] +
                           seeds_in_run(job, run, bucket % BUCKETS_A_RUN),
                       BUCKETS[bucket].y);
    }
}
