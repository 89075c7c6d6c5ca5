/* Gives each hit to the best candidate that has it, and drops the candidates that lose too many
 * hits. */

INLINE bool comes_before(global const gbts_candidate *candidate, global const gbts_candidate *other)
{
    if (candidate->quality != other->quality) return candidate->quality < other->quality;
    for (uint place = 0; candidate != other && place < min(candidate->hits, other->hits); place++)
        if (candidate->rows[place] != other->rows[place])
            return candidate->rows[place] < other->rows[place];
    return candidate->hits < other->hits;
}

/* A bit for each hit that a better candidate has. */
INLINE uint hits_of_betters(const gbts_job *job, global const gbts_candidate *candidate)
{
    enum { AT_ONCE = LANES == 1 ? 8 : 1 };
    const uint hits = candidate->hits, claim = ~ordered_bits(candidate->quality);
    uint lost = 0;
    for (uint first = 0; first < hits; first += AT_ONCE)
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++)
            lost |= (uint)(OWNERS[candidate->rows[min(first + i, hits - 1)]] != claim)
                    << (first + i);
    return lost & ((1u << hits) - 1);
}

/* A bit for each hit that a candidate of equal quality has, if that one comes first by its rows. */
INLINE uint hits_of_tied(const gbts_job *job, global const gbts_candidate *candidate, uint *debt)
{
    uint lost = 0;
    for (uint entry = FIRST_TIE(candidate->quality); entry;
         entry = CANDIDATES[entry - 1].next_tie) {
        global const gbts_candidate *other = &CANDIDATES[entry - 1];
        if (other == candidate || other->quality != candidate->quality) continue;
        if (!spend(job, debt, TIE_STEPS)) break;
        for (uint k = 0, hits = comes_before(other, candidate) ? other->hits : 0; k < hits; k++)
            for (uint place = 0; place < candidate->hits; place++)
                lost |= (uint)(candidate->rows[place] == other->rows[k]) << place;
    }
    return lost;
}

INLINE bool is_clone(const gbts_job *job, global const gbts_candidate *candidate, uint *debt)
{
    const float most = job->cuts->hit_share * (float)candidate->hits;
    const uint lost = hits_of_betters(job, candidate);
    return (float)popcount(lost) > most ||
           (float)popcount(lost | hits_of_tied(job, candidate, debt)) > most;
}

INLINE uint bucket_of(const gbts_cuts *cuts, float quality)
{
    return (uint)clamp((quality - cuts->best_quality) * cuts->quality_buckets_per_unit, 0.0f,
                       QUALITY_BUCKETS - 1.0f);
}

KERNEL gbts_survive(JOB_PARAMETERS)
{
    local group_space space;
    OPEN_JOB;
    uint debt = first_debt(job), seeds = 0;
    FOR_EACH_IN_EVENT (i, 0, is_stopped(job) ? 0 : STATE->candidates) {
        const float quality = CANDIDATES[i].quality;
        uint next = NONE;
        if (!is_clone(job, &CANDIDATES[i], &debt)) {
            const uint number = bucket_of(job->cuts, quality);
            global uint *bucket = (global uint *)&BUCKETS[number];
            layer_increment(&RUN_SEEDS[number / BUCKETS_A_RUN]);
            next = layer_exchange(&bucket[1], i + 1);
            /* To be put in order, the seeds of a bucket are compared with each other. */
            spend(job, &debt, 4 * (ulong)layer_increment(&bucket[0]));
            seeds++;
        }
        SEEDS[i] = (uint2)(as_uint(quality), next);
    }
    seeds = group_sum(seeds, &space);
    if (ITEM == 0 && seeds) atomic_add(&STATE->seeds, seeds);
    settle_debts(job, debt, &space);
}
