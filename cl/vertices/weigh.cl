/* The centres compete for the tracks. Each lane has a track, and all lanes go through the centres
   in their joint reach. A centre beyond a lane's own reach adds an exact 0, and so changes no byte.
 */

#if LANES == 1
#define least_of_lanes(values) (values)
#define fixed_sum_of_lanes(values) ((long)(int)((values)*FIXED_ONE))
#else
#if LANES == 16
#define FOLD_TO_8(values, combine) combine((values).lo, (values).hi)
#else
#define FOLD_TO_8(values, combine) (values)
#endif

INLINE float least_of_lanes(real values)
{
    const float8 eight = FOLD_TO_8(values, min);
    const float4 four = min(eight.lo, eight.hi);
    return min(min(four.x, four.y), min(four.z, four.w));
}

/* LEAST_VARIANCE and the limit on chi2Max keep a term below 2^30, so two add up in 32 bits. */
INLINE long fixed_sum_of_lanes(real values)
{
#define PLUS(a, b) ((a) + (b))
    const whole terms = to_whole(values * FIXED_ONE);
    const long8 eight = convert_long8(as_int8(FOLD_TO_8(terms, PLUS)));
    const long4 four = eight.lo + eight.hi;
    const long2 two = four.lo + four.hi;
    return two.x + two.y;
#undef PLUS
}
#endif

typedef struct track_lanes {
    whole rows;
    real point[P_FLOATS];
    uint first, end; /* the centres in reach */
    real scale;      /* turns a centre's attraction into its weight */
} track_lanes;

/* The cut at 1/16 keeps the eighth power clear of denormal numbers. */
INLINE real nearness(const vertex_cuts *cuts, const real *point, real z)
{
    const real distance = point[P_Z] - z;
    const real chi2 = point[P_BEAM_CHI2] + distance * distance * point[P_PRECISION];
    const real near = 1.0f - chi2 * cuts->inverse_chi2;
    return near > 0.0625f ? near : (real)0.0f;
}

INLINE real attraction(const vertex_cuts *cuts, const real *point, float2 centre)
{
    real power = nearness(cuts, point, centre.x);
    power *= power, power *= power, power *= power;
    return centre.y * point[P_SHARPNESS] * power;
}

/* A turn is a track on a GPU, and a vector of the listed tracks on a CPU. */
INLINE uint count_turns(const job *job)
{
    return LANES > 1 ? (job->state->used_tracks + LANES - 1) / LANES : job->rows;
}

INLINE void load_tracks(const job *job, uint turn, track_lanes *tracks)
{
#if LANES > 1
    const uint left = job->state->used_tracks - turn * LANES;
    tracks->rows =
        real_as_bits(lanes_load_some((global const float *)job->track_order + turn * LANES, left));
    lanes_gather8(job->points, tracks->rows, tracks->point);
    tracks->point[P_SHARPNESS] = LANE_NUMBERS < left ? tracks->point[P_SHARPNESS] : (real)0.0f;
#else
    tracks->rows = turn;
    lanes_gather8(job->points, turn, tracks->point);
#endif
}

INLINE track_lanes meet_centres(const job *job, uint turn, global const float2 *centres, uint count)
{
    track_lanes tracks;
    load_tracks(job, turn, &tracks);
    const real *point = tracks.point;
    if (!lanes_bits(point[P_SHARPNESS] > 0.0f)) count = 0;
    const float lowest = least_of_lanes(point[P_Z] - point[P_REACH]);
    const float highest = -least_of_lanes(-(point[P_Z] + point[P_REACH]));
    tracks.first = 0;
    for (uint left = count; left; left /= 2)
        tracks.first += centres[tracks.first + left / 2].x < lowest ? left - left / 2 : 0;
    real total = job->cuts->background;
    for (tracks.end = tracks.first; tracks.end < count && centres[tracks.end].x <= highest;
         tracks.end++)
        total += attraction(job->cuts, point, centres[tracks.end]);
    tracks.scale = ordinary_reciprocal(total);
    return tracks;
}

/* A GPU's group keeps the sums of so many centres in local memory. */
enum { LOCAL_CENTRES = LANES > 1 ? 1 : 640, MOST_ITEMS_A_TRACK = LANES > 1 ? 1 : 8 };

typedef union weighing_space {
    centre_tile tile;
    long sums[PASS_SUMS * LOCAL_CENTRES];
} weighing_space;

/* Where the event has items to spare, several take one track, and divide its additions. */
INLINE uint items_a_track(const job *job)
{
    const uint spare = ((uint)get_global_size(0) - 1) / max(job->rows, 1u);
    return 1u << highest_bit(clamp(spare, 1u, (uint)MOST_ITEMS_A_TRACK));
}

KERNEL vertices_weigh(JOB_PARAMETERS, uint round)
{
    local weighing_space shared;
    local group_space space;
    const job job = THIS_JOB;
    const uint items = items_a_track(&job);
    const uint2 part = group_share(0, count_turns(&job) * items);
    const uint count = update_centres(&job, round, part.y > part.x, &shared.tile, &space);
    global const float2 *centres = centres_of_round(&job, round, (uint)get_group_id(0));
    global long *sums = sums_of_round(&job, round);
    clear_sums(sums_of_round(&job, round + 1), PASS_SUMS * job.state->centres[(round - 1) % 2]);

    /* A group with few tracks seldom adds to one centre twice, and would gain nothing. */
    const uint kept_locally = LANES > 1 || items > 1 ? 0 : min(count, (uint)LOCAL_CENTRES);
    FOR_EACH_IN_GROUP (i, PASS_SUMS * kept_locally) shared.sums[i] = 0;
    group_barrier();
    FOR_EACH_IN_GROUP (turn, part.y - part.x) {
        const uint item = part.x + turn;
        const track_lanes tracks = meet_centres(&job, item >> highest_bit(items), centres, count);
        for (uint k = tracks.first + (item & (items - 1)); k < tracks.end; k += items) {
            const real weight = attraction(&cuts, tracks.point, centres[k]) * tracks.scale;
            if (!lanes_bits(weight > 0.0f)) continue;
            const real precision = weight * tracks.point[P_PRECISION];
            const long terms[PASS_SUMS] = {
                fixed_sum_of_lanes(weight), fixed_sum_of_lanes(precision),
                fixed_sum_of_lanes(precision * (tracks.point[P_Z] - centres[k].x))};
            if (k < kept_locally) ADD_TERMS(local, shared.sums + PASS_SUMS * k, terms, PASS_SUMS);
            else ADD_TERMS(global, sums + PASS_SUMS * k, terms, PASS_SUMS);
        }
    }
    group_barrier();
    FOR_EACH_IN_GROUP (i, PASS_SUMS * kept_locally)
        hepcl_add_long((global uint *)(sums + i), (ulong)shared.sums[i]);
}
