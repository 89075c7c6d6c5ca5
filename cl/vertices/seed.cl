/* Gives each occupied cell a centre, and sums the tracks that lie in it. A centre's index is the
   number of occupied cells below its own, so nothing but one bit is kept for an empty cell. */

/* Each item counts the occupied cells in one stretch of the words. A CPU has as many stretches. */
#define STRETCHES (GROUP > 1 ? GROUP : 128)

/* Returns the number of occupied cells. */
INLINE uint count_before_stretches(const job *job, uint stretch_words, local uint *before,
                                   local group_space *space)
{
    uint count = 0, total;
    for (uint i = 0; i < STRETCHES / GROUP; i++) {
        const uint stretch = ITEM + i;
        before[stretch] = count;
        for (uint k = 0; k < stretch_words; k++) {
            const uint word = stretch * stretch_words + k;
            if (word < job->cell_words) count += popcount(job->occupied_cells[word]);
        }
    }
    before[ITEM] = group_scan(count, space, &total);
    group_barrier();
    return total;
}

INLINE void seed_with_track(const job *job, uint row, uint cell, uint stretch_words,
                            local const uint *before)
{
    const uint word = cell / 32, stretch = word / stretch_words;
    uint centre = before[stretch] + popcount(job->occupied_cells[word] & ((1u << cell % 32) - 1));
    for (uint k = stretch * stretch_words; k < word; k++)
        centre += popcount(job->occupied_cells[k]);

    const vertex_cuts *cuts = job->cuts;
    const float low = cuts->beam_z - cuts->z_range, edge = low + (float)cell * cuts->cell_size;
    const float2 point = job->points[row].s01;
    const long terms[PASS_SUMS] = {to_fixed(1), to_fixed(point.y),
                                   to_fixed(point.y * (point.x - edge))};
    ADD_TERMS(global, sums_of_round(job, 0) + PASS_SUMS * centre, terms, PASS_SUMS);
    /* In round 0 a centre is the two edges of its cell, which all its tracks write alike. */
    global uint *edges = (global uint *)(centres_of_round(job, 0, 0) + centre);
    shared_store(edges, as_uint(edge));
    shared_store(edges + 1, as_uint(low + (float)(cell + 1) * cuts->cell_size));
}

/* The weighing takes a step for each pair of a track and a centre, and the final sort one for each
   pair of centres. */
INLINE bool is_affordable(const job *job, uint centres)
{
    const ulong pairs = upsample(job->state->pairs[1], job->state->pairs[0]);
    return min(pairs, (ulong)job->rows * centres) * (job->cuts->passes + 1) +
               (ulong)centres * centres <=
           job->layout->most_work;
}

INLINE bool contradicts_beam(global const uint *votes)
{
    /* Every event is tested, so a false alarm must be very rare. */
    enum { SIGMAS = 5 };
    return is_clear_majority(max(votes[VOTES_ABOVE], votes[VOTES_BELOW]), votes[VOTES_CAST],
                             SIGMAS);
}

KERNEL vertices_seed(JOB_PARAMETERS)
{
    local group_space space;
    local uint before[STRETCHES];
    const job job = THIS_JOB;
    const uint stretch_words = (job.cell_words + STRETCHES - 1) / STRETCHES;
    const uint seeds = count_before_stretches(&job, stretch_words, before, &space);
    const bool can_go_on = is_affordable(&job, seeds);
    const uint centres = can_go_on ? seeds : 0;
    if (get_global_id(0) == 0) {
        job.state->centres[0] = centres;
        hepcl_count(report, COUNT_SEEDS, centres);
        hepcl_count(report, COUNT_EVENTS_OFF_BEAM,
                    contradicts_beam(job.state->votes) ||
                        contradicts_beam(job.state->votes + VOTES_AN_AXIS));
        if (!can_go_on) {
            hepcl_log(report, LOG_TOO_MUCH_WORK, job.event, 0, 0);
            hepcl_fail_attempt(report);
        }
    }
    clear_sums(sums_of_round(&job, 1), PASS_SUMS * centres);
    clear_sums(job.fits, FIT_SUMS * centres);
    const uint2 rows = group_share(0, job.rows);
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) {
        const uint row = rows.x + i, cell = job.links[row].x;
        job.links[row] = (uint2)(NONE, 0);
        if (cell != NONE && can_go_on) seed_with_track(&job, row, cell, stretch_words, before);
    }
}
