/* A trial is the test of one path in the GPU shape. An item finds the path by its number and runs
   the filter along it as if no edge were masked, so that only a look at the masks has to wait for
   the rounds before. */

/* A trial has these words, then its edges, then the score after each. */
enum {
    TRIAL_HEAD,   /* the place of its head among those of the group */
    TRIAL_PASSED, /* the edges that passed the filter; once it is settled, its length, or 0 */
    TRIAL_TRIED,  /* those and any that failed; once it is settled, the next trial that ties */
    /* All paths that masks cut short at the same edge become one path, which only the first of them
       may report. This trial is the first of those that share this many of its edges, or more. */
    TRIAL_FIRST_FROM,
    TRIAL_EDGES
};

/* The number is odd, which keeps adjacent items on different banks of local memory. */
#define TRIAL_WORDS(round) (TRIAL_EDGES + 2 * (round) + 1)
#define SCORE_AFTER(trial, round, length) \
    ((local float *)(trial))[TRIAL_EDGES + (round) + (length)-1]

INLINE void try_path(const gbts_job *job, uint head, uint round, uint number, local uint *trial)
{
    const uint2 ends = ENDS[head];
    const float4 outer = POINTS[ends.y];
    float4 point = POINTS[ends.x];
    const float2 frame = head_frame(outer, point);
    track_filter filter = filter_start(frame, outer, point);
    uint tried = 1, passed = 0, first_from = 1, next = EDGE_STATES[head].first_link;
    trial[TRIAL_EDGES] = head;
#pragma unroll 1
    for (;;) {
        /* The loads come first, to arrive while the filter works. */
        uint4 branch = 0;
        float4 next_point = 0.0f;
        first_from += number != 0;
#pragma unroll 1
        for (uint place = next; place; place = branch.y) {
            number -= branch.w;
            next_point = *(global const float4 *)BRANCHES[place].point;
            branch = *(global const uint4 *)&BRANCHES[place].edge;
            if (number < branch.w) break;
        }
        if (!filter_step(job->cuts, frame, &filter, point)) break;
        SCORE_AFTER(trial, round, ++passed) = filter.score;
        if (!branch.w) break;
        trial[TRIAL_EDGES + tried++] = branch.x;
        point = next_point;
        next = branch.z;
    }
    trial[TRIAL_PASSED] = passed;
    trial[TRIAL_TRIED] = tried;
    trial[TRIAL_FIRST_FROM] = first_from;
}

INLINE bool is_masked(const gbts_job *job, uint edge, uint round)
{
    return IS_MASKED(shared_load(&EDGE_STATES[edge].word), round);
}

/* The first of the trial's edges that is masked, or else their number. */
INLINE uint first_masked(const gbts_job *job, local const uint *trial, uint round)
{
    enum { AT_ONCE = 8 };
    const uint tried = trial[TRIAL_TRIED];
    uint masked = 1u << tried;
#pragma unroll 1
    for (uint first = 0; first < tried; first += AT_ONCE) {
        uint words[AT_ONCE];
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++)
            words[i] = first + i < tried
                           ? shared_load(&EDGE_STATES[trial[TRIAL_EDGES + first + i]].word)
                           : 0;
#pragma unroll
        for (uint i = 0; i < AT_ONCE; i++)
            masked |= (uint)IS_MASKED(words[i], round) << (first + i);
    }
    return lowest_bit(masked);
}

/* The length of the path that the masks leave, or 0 for none. */
INLINE uint settle_trial(const gbts_job *job, local const uint *trial, uint round)
{
    if (!trial[TRIAL_PASSED]) return 0;
    const uint length = first_masked(job, trial, round);
    if (length > trial[TRIAL_PASSED]) return 0;
    if (length == trial[TRIAL_TRIED]) return length;
    if (length < trial[TRIAL_FIRST_FROM]) return 0;
    /* The shortened path counts only if all its branches are masked. The trial's branch, which is,
     * comes first in their list. */
    const uint branches = EDGE_STATES[trial[TRIAL_EDGES + length - 1]].first_link;
    for (uint branch = BRANCHES[branches].next; branch; branch = BRANCHES[branch].next)
        if (!is_masked(job, BRANCHES[branch].edge, round)) return 0;
    return length;
}
