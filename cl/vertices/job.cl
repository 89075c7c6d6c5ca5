/* One event's view of a job's arguments and arrays, and the sums in fixed point. The second
   dimension of every launch is the event, and rows are counted within it. */

#define JOB_PARAMETERS                                                                   \
    const vertex_cuts cuts, const vertex_layout layout, global const uchar *track_table, \
        const hepcl_map track_map, global uchar *zeroed, global uchar *scratch,          \
        global hepcl_report *report
#define THIS_JOB job_of(&cuts, &layout, track_table, &track_map, zeroed, scratch, report)

/* A point is a track as the beam line sees it, in eight floats. The precision is the inverse
   variance of z, and the sharpness is its root, or 0 for a track that takes no part. The impact and
   the height are d0 and z0 about the beam. */
enum { P_Z, P_PRECISION, P_SHARPNESS, P_BEAM_CHI2, P_REACH, P_IMPACT, P_HEIGHT, P_PT2, P_FLOATS };

/* No variance counts as less than (5 um)^2, which also bounds the terms of the sums. */
#define LEAST_VARIANCE 2.5e-5f

typedef struct job {
    const vertex_cuts *cuts;
    const vertex_layout *layout;
    global const uchar *track_table;
    const hepcl_map *track_map;
    global hepcl_report *report;
    uint event, first_row, rows, slots, cell_words;

    global event_state *state;
    global uint *first_vertices, *occupied_cells, *track_order, *ranks;
    global float8 *points;
    global float4 *directions; /* sin phi, cos phi and cot theta */
    global uint2 *links;       /* a centre or NONE, and the bits of the weight */
    global float2 *centres;    /* z and strength, by rising z */
    global long *sums, *fits;
    global float *solutions, *hardness;
} job;

INLINE job job_of(const vertex_cuts *cuts, const vertex_layout *layout,
                  global const uchar *track_table, const hepcl_map *track_map, global uchar *zeroed,
                  global uchar *scratch, global hepcl_report *report)
{
    job job = {cuts, layout, track_table, track_map, report};
    job.event = (uint)get_group_id(1);
    const uint2 rows = hepcl_event_rows(track_table, job.event);
    job.first_row = rows.x, job.rows = rows.y - rows.x;
    job.cell_words = cuts->cells / 32 + 1;
    /* An event has no more centres than tracks or cells, so these slices do not overlap. */
    job.slots = min(job.rows, cuts->cells);
    const ulong first_slot = min((ulong)job.first_row, (ulong)job.event * cuts->cells);

#define ARRAY(type, index)                                          \
    ((global type *)(((index) < ZEROED_ARRAYS ? zeroed : scratch) + \
                     (ulong)layout->at[index] * ARRAY_ALIGNMENT))
    job.state = ARRAY(event_state, AT_STATES) + job.event;
    job.first_vertices = ARRAY(uint, AT_FIRST_VERTICES);
    job.occupied_cells = ARRAY(uint, AT_OCCUPIED_CELLS) + (ulong)job.event * job.cell_words;
    job.points = ARRAY(float8, AT_POINTS) + job.first_row;
    job.directions = ARRAY(float4, AT_DIRECTIONS) + job.first_row;
    job.track_order = ARRAY(uint, AT_TRACK_ORDER) + job.first_row;
    job.links = ARRAY(uint2, AT_LINKS) + job.first_row;
    job.centres = ARRAY(float2, AT_CENTRES) + first_slot;
    job.sums = ARRAY(long, AT_SUMS) + PASS_SUMS * first_slot;
    job.fits = ARRAY(long, AT_FITS) + FIT_SUMS * first_slot;
    job.solutions = ARRAY(float, AT_SOLUTIONS) + VERTEX_COLUMNS * first_slot;
    job.hardness = ARRAY(float, AT_HARDNESS) + first_slot;
    job.ranks = ARRAY(uint, AT_RANKS) + first_slot;
#undef ARRAY
    return job;
}

#define TRACK_VALUE(job, column, row)                                               \
    ((global const float *)hepcl_input_column((job)->track_table, (job)->track_map, \
                                              column))[(job)->first_row + (row)]

/* The launch that seeds is round 0. Rounds 1 to `passes` weigh, and the next one assigns. */
INLINE global long *sums_of_round(const job *job, uint round)
{
    return job->sums + (ulong)(round % SETS_OF_SUMS) * PASS_SUMS * job->layout->slots;
}

INLINE global float2 *centres_of_round(const job *job, uint round, uint copy)
{
    return job->centres + (ulong)(2 * copy + round % 2) * job->layout->slots;
}

/* The groups of an event share this work. */
INLINE void clear_sums(global long *sums, uint count)
{
    const uint2 part = group_share(0, count);
    FOR_EACH_IN_GROUP (i, part.y - part.x) sums[part.x + i] = 0;
}

/* The primitives lesser and greater are for lanes, and these two for single values. */
INLINE float at_most(float value, float bound)
{
    return value < bound ? value : bound;
}

INLINE float at_least(float value, float bound)
{
    return value > bound ? value : bound;
}

/* All sums are of integers, in units of 2^-14, so that their order has no effect. */
#define FIXED_ONE 16384.0f

INLINE long to_fixed(float value)
{
    return (long)at_most(at_least(value * FIXED_ONE, -0x1p62f), 0x1p62f);
}

INLINE float from_fixed(long value)
{
    return (float)value * (1 / FIXED_ONE);
}

/* Adds `count` terms to as many adjacent sums. A CPU has one work-item for an event. A GPU makes
   each sum from 32-bit atomics, and starts all low words before it waits for the rare carries. */
#if LANES > 1
#define ADD_TERMS(space, sums, terms, count)                                          \
    _Pragma("unroll") for (uint i = 0; i < (count); i++)((space ulong *)(sums))[i] += \
        (ulong)(terms)[i]
#else
#define ADD_TERMS(space, sums, terms, count)                                              \
    do {                                                                                  \
        space uint *words = (space uint *)(sums);                                         \
        uint before[count];                                                               \
        _Pragma("unroll") for (uint i = 0; i < (count); i++) before[i] =                  \
            atomic_add(words + 2 * i, (uint)(terms)[i]);                                  \
        _Pragma("unroll") for (uint i = 0; i < (count); i++)                              \
        {                                                                                 \
            const uint high = (uint)((terms)[i] >> 32) + (before[i] > ~(uint)(terms)[i]); \
            if (high) atomic_add(words + 2 * i + 1, high);                                \
        }                                                                                 \
    } while (0)
#endif
