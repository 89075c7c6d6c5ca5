/* Writes the seeds in order, with the parameters of their tracks, and reports on each event. */

/* The items that share a seed. */
enum { SEED_TEAM = GROUP < 16 ? GROUP : 16, SEED_TEAMS = GROUP / SEED_TEAM };

/* Of the seeds in this member's share, those that come before one. */
INLINE uint seeds_before(const gbts_job *job, uint seed, uint seeds, uint member)
{
    const float quality = SEED_QUALITIES[seed];
    uint before = 0;
    uint2 ties = (uint2)(NONE, 0); /* the first and last run that has one */
#pragma unroll 4
    for (uint first = member * RUN; first < seeds; first += SEED_TEAM * RUN) {
        uint less = 0, same = 0;
#pragma unroll
        for (uint i = 0; i < RUN; i += LANES) {
            const real others = lanes_load(SEED_QUALITIES + first + i);
            less |= lanes_bits(others < quality) << i;
            same |= lanes_bits(others == quality) << i;
        }
        const uint present = (1u << min(seeds - first, (uint)RUN)) - 1;
        before += popcount(less & present);
        same &= present & ~(seed - first < RUN ? 1u << (seed - first) : 0);
        ties = same ? (uint2)(min(ties.x, first), first) : ties;
    }
    /* Ties are settled afterwards, since a branch would keep the loads above from overlapping. */
    for (uint first = ties.x; first <= ties.y; first += SEED_TEAM * RUN)
        for (uint i = first; i < min(first + RUN, seeds); i++)
            before += SEED_QUALITIES[i] == quality &&
                      comes_before(&CANDIDATES[SEEDS[i]], &CANDIDATES[SEEDS[seed]]);
    return before;
}

INLINE float4 hit_at(const gbts_job *job, uint row)
{
    return (float4)(position_of(job, row), INPUT(float, IN_Z)[row], 0.0f);
}

INLINE void write_seed(const gbts_job *job, hepcl_output output, uint row,
                       global const gbts_candidate *own, uint member)
{
    const uint hits = own->hits;
    for (uint place = member; place < MAX_HITS; place += SEED_TEAM)
        HEPCL_PUT(output, uint, SEED_HITS, (ulong)row * MAX_HITS + place,
                  place < hits ? own->rows[place] : NONE);
    if (member) return;
    const float3 track =
        hepcl_track_parameters(job->cuts->field, hit_at(job, own->rows[0]),
                               hit_at(job, own->rows[hits / 2]), hit_at(job, own->rows[hits - 1]));
    HEPCL_PUT(output, float, SEED_QUALITY, row, own->quality);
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

/* The last group of each layer only reports, so that this holds up no seed. */
KERNEL gbts_write(JOB_PARAMETERS, global uchar *table, hepcl_map output_map, uint is_wanted)
{
    local group_space space;
    local uint ranks[SEED_TEAMS];
    OPEN_JOB;
    uint before = 0, all = 0;
    FOR_EACH_IN_GROUP (event, layout.events) {
        const uint seeds = ARRAY(event_state, AT_STATES)[event].seeds;
        before += event < job->event ? seeds : 0;
        all += seeds;
    }
    before = group_sum(before, &space);
    all = group_sum(all, &space);
    /* The flag changes in this launch only if the seeds do not fit, and is then not read. */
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
    const uint seeds = valid && !reports ? STATE->seeds : 0, team = ITEM / SEED_TEAM,
               member = ITEM % SEED_TEAM;
    for (uint first = (uint)get_group_id(0) * SEED_TEAMS; first < seeds;
         first += writers * SEED_TEAMS) {
        const uint seed = first + team;
        if (member == 0) ranks[team] = 0;
        group_barrier();
        if (seed < seeds) group_add(&ranks[team], seeds_before(job, seed, seeds, member));
        group_barrier();
        if (seed < seeds)
            write_seed(job, output, before + ranks[team], &CANDIDATES[SEEDS[seed]], member);
        group_barrier();
    }
}
