/* Gives each hit to the first candidate that has it, and drops those that lose too many. */

INLINE bool comes_before(global const gbts_candidate *own, global const gbts_candidate *other)
{
    if (own->quality != other->quality) return own->quality < other->quality;
    for (uint place = 0; own != other && place < min(own->hits, other->hits); place++)
        if (own->rows[place] != other->rows[place]) return own->rows[place] < other->rows[place];
    return own->hits < other->hits;
}

/* A bit for each hit that a better candidate has. */
INLINE uint hits_of_betters(const gbts_job *job, global const gbts_candidate *own)
{
    enum { AT_ONCE = LANES == 1 ? 8 : 1 };
    const uint hits = own->hits, claim = ~ordered_bits(own->quality);
    uint lost = 0;
    for (uint first = 0; first < hits; first += AT_ONCE)
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++)
            lost |= (uint)(OWNERS[own->rows[min(first + i, hits - 1)]] != claim) << (first + i);
    return lost & ((1u << hits) - 1);
}

/* And for each that a twin has which comes before it. */
INLINE uint hits_of_twins(const gbts_job *job, global const gbts_candidate *own, uint *debt)
{
    uint lost = 0;
    for (uint entry = FIRST_TWIN(own->quality); entry; entry = CANDIDATES[entry - 1].next_twin) {
        global const gbts_candidate *other = &CANDIDATES[entry - 1];
        if (other == own || other->quality != own->quality) continue;
        if (!spend(job, debt, TWIN_STEPS)) break;
        for (uint k = 0, hits = comes_before(other, own) ? other->hits : 0; k < hits; k++)
            for (uint place = 0; place < own->hits; place++)
                lost |= (uint)(own->rows[place] == other->rows[k]) << place;
    }
    return lost;
}

INLINE bool is_clone(const gbts_job *job, global const gbts_candidate *own, uint *debt)
{
    const float most = job->cuts->hit_share * (float)own->hits;
    const uint lost = hits_of_betters(job, own);
    return (float)popcount(lost) > most ||
           (float)popcount(lost | hits_of_twins(job, own, debt)) > most;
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
