/* Writes the seeds in order, with the parameters of their tracks, and reports on each event. */

#define PUT(output, type, column, place, value)                    \
    do {                                                           \
        global type *values = hepcl_output_column(output, column); \
        if (values) values[place] = (value);                       \
    } while (0)

INLINE uint rank_of(const gbts_job *job, global const gbts_candidate *own)
{
    const uint bucket = bucket_of(job->cuts, own->quality), run = bucket / BUCKET_RUN;
    uint rank = 0;
    for (uint i = 0; i < run; i++) rank += BUCKET_TOTALS[i];
    for (uint i = run * BUCKET_RUN; i < bucket; i++) rank += BUCKET_COUNTS[i];
    for (uint other = BUCKET_HEADS[bucket]; other; other = CANDIDATES[other - 1].next)
        rank += comes_before(&CANDIDATES[other - 1], own);
    return rank;
}

INLINE float4 hit_at(const gbts_job *job, uint row)
{
    return (float4)(position_of(job, row), INPUT(float, IN_Z)[row], 0.0f);
}

INLINE void write_seed(const gbts_job *job, hepcl_output output, uint row,
                       global const gbts_candidate *own)
{
    const uint hits = own->hits;
    uint rows[MAX_HITS];
#pragma unroll
    for (uint place = 0; place < MAX_HITS; place++)
        rows[place] = place < hits ? own->rows[place] : NONE;
    const float3 track =
        track_parameters(job->cuts->field, hit_at(job, rows[0]), hit_at(job, own->rows[hits / 2]),
                         hit_at(job, own->rows[hits - 1]));
    PUT(output, float, SEED_QUALITY, row, own->quality);
#pragma unroll
    for (uint place = 0; place < MAX_HITS; place++)
        PUT(output, uint, SEED_HITS, (ulong)row * MAX_HITS + place, rows[place]);
    PUT(output, uchar, SEED_HIT_COUNT, row, (uchar)hits);
    PUT(output, float, SEED_PHI, row, track.x);
    PUT(output, float, SEED_THETA, row, track.y);
    PUT(output, float, SEED_QOP, row, track.z);
}

INLINE void report_event(const gbts_job *job)
{
    global hepcl_report *report = job->report;
    const uint edges = edges_before_pass(job, job->layout->sizes.passes);
    if (is_past_budget(job)) hepcl_log(report, LOG_TOO_MUCH_WORK, job->event, 0, 0);
    else if (STATE->too_many_paths) hepcl_log(report, LOG_TOO_MANY_PATHS, job->event, 0, 0);
    hepcl_count(report, COUNT_BINS, job->layout->sizes.bins);
    hepcl_count(report, COUNT_BIN_PAIRS, job->layout->sizes.pairs);
    hepcl_count(report, COUNT_NODES, STATE->nodes);
    hepcl_count(report, COUNT_EDGES, edges);
    hepcl_count(report, COUNT_LINKS, STATE->links);
    hepcl_count(report, COUNT_TOP_LEVEL, max(STATE->top_level, (uint)(edges != 0)));
    hepcl_count(report, COUNT_CANDIDATES, STATE->candidates);
    hepcl_count(report, COUNT_SEEDS, STATE->seeds);
}

/* The last group of each layer only reports, so that this holds up no seed. */
KERNEL gbts_write(JOB_PARAMETERS, global uchar *table, hepcl_map output_map, uint is_wanted)
{
    local group_space space;
    OPEN_JOB;
    uint before = 0, all = 0;
    FOR_EACH_IN_GROUP (event, layout.events) {
        const uint seeds = ARRAY(event_state, AT_STATES)[event].seeds;
        before += event < job->event ? seeds : 0;
        all += seeds;
    }
    before = group_sum(before, &space);
    all = group_sum(all, &space);
    const bool valid = all <= layout.seeds && !shared_load(&report->invalid);
    const hepcl_output output = {table, &output_map, valid ? all : 0, layout.events};
    const uint writers = (uint)get_num_groups(0) - 1;
    const bool reports = get_group_id(0) == writers;
    if (reports && ITEM == 0) {
        report_event(job);
        if (is_wanted)
            hepcl_output_offsets(output)[job->event + 1] = valid ? before + STATE->seeds : 0;
        if (is_wanted && job->event == 0) {
            hepcl_need(report, NEED_SEEDS, all, layout.seeds);
            hepcl_output_offsets(output)[0] = 0;
            hepcl_output_publish(output, report);
        }
    }
    const uint candidates = valid && !reports ? STATE->candidates : 0;
    for (uint i = (uint)get_global_id(0); i < candidates; i += writers * GROUP)
        if (CANDIDATES[i].next != NONE)
            write_seed(job, output, before + rank_of(job, &CANDIDATES[i]), &CANDIDATES[i]);
}
