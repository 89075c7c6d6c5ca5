/* The two votes, after the outward and after the inward sweep. Each hit goes to the best track that
   has it, and a track that loses too many is a clone. With LONG_ATOMICS, the sweep bids with
   the score and the seed in one word of 64 bits. Otherwise it bids with the score, and a launch of
   its own then breaks the ties by the seed. */

enum { BID_SEED, BID_SCORE };

INLINE global uint *bid_for(const job *job, uint row, uint vote)
{
    return job->bids + (ulong)4 * row + 2 * vote;
}

INLINE global const uint *hits_in_vote(global const candidate *track, uint vote)
{
    return track->hits + (vote ? MOST_TRACK_HITS - track->hit_count : 0);
}

/* A GPU waits for each load before it uses the value, so a track's rows are loaded eight at a time.
   The last of them is repeated to fill up. */
enum { ROWS_AT_ONCE = LANES > 1 ? 1 : 8 };

INLINE void load_rows(global const candidate *track, uint vote, uint first, uint *rows)
{
    UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++)
        rows[i] = hits_in_vote(track, vote)[min(first + i, track->hit_count - 1)];
}

/* Gives one word of the bids for those rows. */
INLINE void load_bids(const job *job, const uint *rows, uint vote, uint word, uint *bids)
{
    UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++) bids[i] = bid_for(job, rows[i], vote)[word];
}

/* Goes through a track's hits. The body has `rows`, and `left`, the hits from the first of them on.
 */
#define FOR_ROWS_OF(track, vote)                                            \
    for (uint rows[ROWS_AT_ONCE], count = (track)->hit_count, left = count; \
         left && (load_rows(track, vote, count - left, rows), true);        \
         left -= min(left, (uint)ROWS_AT_ONCE))

#if LONG_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

/* This may not use layer_raise, which asks for the number of groups. */
INLINE void raise_bid(const job *job, global uint *words, uint score, uint seed)
{
#if LONG_ATOMICS
    global ulong *bid = (global ulong *)words;
    if (job->is_alone) *bid = max(*bid, upsample(score, ~seed));
    else atom_max(bid, upsample(score, ~seed));
#else
    if (job->is_alone) words[BID_SCORE] = max(words[BID_SCORE], score);
    else atomic_max(&words[BID_SCORE], score);
#endif
}

INLINE void bid_for_hits(const job *job, global const candidate *track, uint vote)
{
    if (job->cuts->fits_only) return;
    const uint score = ordered_bits(track->score), seed = track->seed;
    FOR_ROWS_OF (track, vote)
        UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++)
            if (i < left) raise_bid(job, bid_for(job, rows[i], vote), score, seed);
}

/* An event that is past its budget has candidates that no sweep has written. */
INLINE uint2 voters_of_group(const job *job, uint vote)
{
    return group_share(0, is_past_budget(job) ? 0 : vote ? job->state->survivors : job->seeds);
}

INLINE uint slot_of_voter(const job *job, uint vote, uint voter)
{
    return vote ? job->survivors[voter] : voter;
}

#if !LONG_ATOMICS
KERNEL follow_break_ties(JOB_PARAMETERS, uint vote)
{
    const job job = THIS_JOB;
    const uint2 voters = voters_of_group(&job, vote);
    FOR_EACH_IN_GROUP (voter, voters.y - voters.x) {
        global const candidate *track =
            job.candidates + slot_of_voter(&job, vote, voters.x + voter);
        if (track->fate != COUNT_TRACKS) continue;
        const uint score = ordered_bits(track->score), seed = track->seed;
        FOR_ROWS_OF (track, vote) {
            uint bids[ROWS_AT_ONCE];
            load_bids(&job, rows, vote, BID_SCORE, bids);
            UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++)
                if (i < left && bids[i] == score)
                    layer_raise(bid_for(&job, rows[i], vote) + BID_SEED, ~seed);
        }
    }
}
#endif

INLINE bool is_clone(const job *job, global const candidate *track, uint vote)
{
    if (job->cuts->fits_only) return false;
    const uint seed = track->seed;
    uint lost = 0;
    FOR_ROWS_OF (track, vote) {
        uint bids[ROWS_AT_ONCE];
        load_bids(job, rows, vote, BID_SEED, bids);
        UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++) lost += i < left && bids[i] != ~seed;
    }
    /* The margin keeps 0.7 of 10 hits from being rounded down to 6. */
    const float share = vote ? job->cuts->most_shared[1] : job->cuts->most_shared[0];
    return (float)lost > fma(share, (float)track->hit_count, 1e-4f);
}

/* Tracks are put in order through as many buckets as the event has seeds. The buckets fall with the
   bits of 64 + score, which rise by 2^25 from a score of 0 to one of 960. Tracks that are only
   fitted keep the order of their seeds. */
INLINE uint bucket_of(const job *job, global const candidate *track)
{
    if (job->cuts->fits_only) return track->seed;
    const float score = track->score;
    const uint bits = as_uint(64.0f + (score > 0.0f ? (score < 959.0f ? score : 959.0f) : 0.0f));
    return mul_hi(~((bits - as_uint(64.0f)) << 7), job->seeds);
}

INLINE void accept_track(const job *job, uint slot)
{
    global candidate *track = job->candidates + slot;
    const uint bucket = bucket_of(job, track);
    /* The seeds' notes are free by now, and become the bucket's list: score, seed and next slot. */
    job->seed_notes[slot] = (uint4)(ordered_bits(track->score), track->seed,
                                    layer_exchange(&job->buckets[bucket], slot + 1), 0);
    /* Each track is ranked by a walk through its bucket, which only equal scores make long. A step
       of that walk is worth 16 looks at a hit. */
    const uint units = layer_increment(&job->bucket_places[bucket]) / (WORK_UNIT / 16);
    if (units) charge_work(job, units);
    FOR_ROWS_OF (track, 1)
        UNROLLED_FOR (uint i = 0; i < ROWS_AT_ONCE; i++)
            shared_store(&job->hit_places[rows[i]], 1u);
}

INLINE void judge_track(const job *job, uint slot, uint vote, local uint *tallies)
{
    global candidate *track = job->candidates + slot;
    tally(tallies, COUNT_STEPS, track->steps_taken);
    tally(tallies, COUNT_CROWDED, track->crowded_windows);
    uint fate = track->fate;
    if (fate == COUNT_TRACKS && is_clone(job, track, vote)) track->fate = fate = COUNT_CLONES;
    if (fate == COUNT_TRACKS && !vote) {
        job->survivors[layer_increment(&job->state->survivors)] = slot;
        return;
    }
    tally(tallies, fate, 1);
    if (fate != COUNT_TRACKS) return;
    tally(tallies, COUNT_TRACK_HITS, track->hit_count);
    /* The cap keeps a few bad fits from hiding what the others say about the tables. */
    tally(tallies, COUNT_CHI2, (uint)(fmin(track->chi2, 16.0f * track->hit_count) + 0.5f));
    accept_track(job, slot);
}

KERNEL follow_judge(JOB_PARAMETERS, uint vote)
{
    local uint tallies[COUNTERS], range[2];
    const job job = THIS_JOB;
    /* This launch charges work too, so its items might not agree on whether the budget is spent. */
    if (ITEM == 0) {
        const uint2 voters = voters_of_group(&job, vote);
        range[0] = voters.x, range[1] = voters.y;
    }
    open_tallies(tallies);
    FOR_EACH_IN_GROUP (voter, range[1] - range[0])
        judge_track(&job, slot_of_voter(&job, vote, range[0] + voter), vote, tallies);
    close_tallies(&job, tallies);
}
