/* timeAlgo 2: the whole number of nanoseconds by which the in-time template must shift to correlate
   best with the samples. Few digis have the energy for it, so a group lists them and shares out
   their shifts. */

/* A shift is counted from the earliest one, and takes the low bits of a bid. */
enum { SHIFT_BITS = 8, LATEST_SHIFT = (1 << SHIFT_BITS) - 1 };

typedef struct time_scan {
    uint place; /* of the digi, among the lanes of all the group's packs */
    float delay;
    uint best_bid; /* 0 until some shift correlates positively */
} time_scan;

/* The highest bid has the best correlation, and of equal ones the earliest shift. It is one word,
   so that the maximum does not depend on the order of the items. */
INLINE whole bid_for(real correlation, mask counts, whole shift)
{
    const mask is_positive = counts & (correlation > 0.0f);
    const whole steps = to_whole((is_positive ? correlation : 0.0f) * 0x1p23f) + 1u;
    return is_positive ? steps << SHIFT_BITS | ((uint)LATEST_SHIFT - shift) : 0u;
}

/* Tries the shifts of 25 k + phase ns for every k. These need the template at only 2 N - 3 gates,
   since a shift by 25 ns moves it by one sample. Each lane has another phase. */
INLINE uint best_bid_of_phases(global const float8 *templates, local const digi_pack *list,
                               uint place, float delay, whole phase)
{
    enum { GATES = 2 * N - 3 };
    const float opens = (float)SHAPE_LEAD_NS - delay;
    const uint nanosecond = (uint)(opens + (float)TEMPLATE_ZERO);
    const real fraction = opens - ((float)nanosecond - (float)TEMPLATE_ZERO);
    const whole row = LANE_OF(uint, first_template) + nanosecond - SAMPLE_NS * (N - 2) - phase;
    real gates[GATES], found[2 * TEMPLATE_SAMPLES];
#pragma unroll
    for (int gate = 0; gate < GATES; gate++) {
        const int within = gate % TEMPLATE_SAMPLES;
        if (!within) lanes_gather8(templates, row + (uint)(SAMPLE_NS * gate), found);
        gates[gate] = lanes_fma(fraction, found[TEMPLATE_SAMPLES + within], found[within]);
    }

    /* The first and the last sample take no part. */
    real y[N], data_squares = 0.0f;
    EACH (i, 1, N - 1) {
        y[i] = LANE_OF(float, y[i]);
        data_squares = lanes_fma(y[i], y[i], data_squares);
    }
    const real data_scale = ordinary_reciprocal(ordinary_sqrt(data_squares));
    whole best = 0u;
    EACH (k, 0, N) {
        real product = 0.0f, squares = 0.0f;
        EACH (i, 1, N - 1) {
            const real share = gates[i - k + N - 2];
            product = lanes_fma(y[i], share, product);
            squares = lanes_fma(share, share, squares);
        }
        const real correlation = product * data_scale * ordinary_reciprocal(ordinary_sqrt(squares));
        best = max(best, bid_for(correlation, is_invertible(squares) & is_invertible(data_squares),
                                 (uint)(SAMPLE_NS * k) + phase));
    }
    uint bids[LANES], highest = 0;
    lanes_store(best, bids);
    for (uint lane = 0; lane < LANES; lane++) highest = max(highest, bids[lane]);
    return highest;
}

/* Replaces the times of the listed digis. All items of the group must call it. */
INLINE void scan_times(const mahi_job *job, local const digi_pack *list, local time_scan *scans,
                       uint count)
{
    enum { PHASE_PACKS = (SAMPLE_NS + LANES - 1) / LANES };
    FOR_EACH_IN_GROUP (i, count * PHASE_PACKS) {
        local time_scan *scan = &scans[i / PHASE_PACKS];
        const whole phase = min(i % PHASE_PACKS * LANES + LANE_NUMBERS, (whole)(SAMPLE_NS - 1));
        const uint bid = best_bid_of_phases(job->templates, list, scan->place, scan->delay, phase);
        group_raise(&scan->best_bid, bid);
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, count) {
        const uint place = scans[i].place, bid = scans[i].best_bid;
        const int shift = (int)(~bid & LATEST_SHIFT) - SAMPLE_NS * (int)LANE_OF(uint, soi);
        PUT(float, HIT_TIME, time, LANE_OF(uint, member), bid ? (float)shift : 0.0f);
    }
    group_barrier();
}
