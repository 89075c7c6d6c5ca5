/* Gives each hit to the first candidate that has it, and drops those that lose too many. */

#define OWNERS BY_ROW(uint, AT_OWNERS)
/* The totals of the runs of buckets, then the buckets' counts, then the heads of their lists. */
#define BUCKET_TOTALS BY_EVENT(uint, AT_BUCKETS, BUCKET_WORDS)
#define BUCKET_COUNTS (BUCKET_TOTALS + BUCKET_RUN)
#define BUCKET_HEADS (BUCKET_COUNTS + BUCKETS)

INLINE bool comes_before(global const gbts_candidate *own, global const gbts_candidate *other)
{
    if (own->quality != other->quality) return own->quality < other->quality;
    for (uint place = 0; own != other && place < min(own->hits, other->hits); place++)
        if (own->rows[place] != other->rows[place]) return own->rows[place] < other->rows[place];
    return own->hits < other->hits;
}

INLINE void claim_hit(const gbts_job *job, uint candidate, uint row)
{
    uint owner = shared_load(&OWNERS[row]);
    while (!owner || comes_before(&CANDIDATES[candidate], &CANDIDATES[owner - 1])) {
        const uint found = atomic_cmpxchg(&OWNERS[row], owner, candidate + 1);
        if (found == owner) return;
        owner = found;
    }
}

KERNEL gbts_claim(JOB_PARAMETERS)
{
    enum { TEAM = GROUP == 1 ? 1 : 8 };
    OPEN_JOB;
    FOR_EACH_IN_EVENT (i, 0, is_stopped(job) ? 0 : STATE->candidates * TEAM)
        for (uint place = i % TEAM; place < CANDIDATES[i / TEAM].hits; place += TEAM)
            claim_hit(job, i / TEAM, CANDIDATES[i / TEAM].rows[place]);
}

/* Never falls as the quality rises. */
INLINE uint bucket_of(const gbts_cuts *cuts, float quality)
{
    const float place = (quality + cuts->hit_reward) * cuts->bucket_scale;
    return place >= BUCKETS - 1 ? BUCKETS - 1 : place > 0.0f ? (uint)place : 0;
}

KERNEL gbts_survive(JOB_PARAMETERS)
{
    local group_space space;
    OPEN_JOB;
    uint debt = first_debt(job), seeds = 0;
    FOR_EACH_IN_EVENT (i, 0, is_stopped(job) ? 0 : STATE->candidates) {
        global gbts_candidate *own = &CANDIDATES[i];
        uint lost = 0;
        for (uint place = 0; place < own->hits; place++) lost += OWNERS[own->rows[place]] != i + 1;
        if ((float)lost > job->cuts->hit_share * (float)own->hits) {
            own->next = NONE;
            continue;
        }
        const uint bucket = bucket_of(job->cuts, own->quality);
        own->next = atomic_xchg(&BUCKET_HEADS[bucket], i + 1);
        atomic_inc(&BUCKET_TOTALS[bucket / BUCKET_RUN]);
        /* The seeds of a bucket will all be compared with each other. */
        spend(job, &debt, 8 * (ulong)atomic_inc(&BUCKET_COUNTS[bucket]));
        seeds++;
    }
    seeds = group_sum(seeds, &space);
    if (ITEM == 0 && seeds) atomic_add(&STATE->seeds, seeds);
    settle_debts(job, debt, &space);
}
