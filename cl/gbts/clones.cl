/* Gives each hit to the first candidate that has it, and drops those that lose too many. */

#define OWNERS BY_ROW(uint, AT_OWNERS)

INLINE bool comes_before(global const gbts_candidate *own, global const gbts_candidate *other)
{
    if (own->quality != other->quality) return own->quality < other->quality;
    for (uint place = 0; own != other && place < min(own->hits, other->hits); place++)
        if (own->rows[place] != other->rows[place]) return own->rows[place] < other->rows[place];
    return own->hits < other->hits;
}

INLINE void claim_hit(const gbts_job *job, uint candidate, uint row)
{
    uint owner = shared_peek(&OWNERS[row]);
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

KERNEL gbts_survive(JOB_PARAMETERS)
{
    local group_space space;
    OPEN_JOB;
    uint debt = first_debt(job);
    FOR_EACH_IN_EVENT (i, 0, is_stopped(job) ? 0 : STATE->candidates) {
        global gbts_candidate *own = &CANDIDATES[i];
        uint lost = 0;
        for (uint place = 0; place < own->hits; place++) lost += OWNERS[own->rows[place]] != i + 1;
        if ((float)lost > job->cuts->hit_share * (float)own->hits) continue;
        const uint place = atomic_inc(&STATE->seeds);
        SEEDS[place] = i;
        SEED_QUALITIES[place] = own->quality;
        /* To be put in order, all seeds are compared with each other. */
        spend(job, &debt, place / 16);
    }
    settle_debts(job, debt, &space);
}
