/* One event's view of a job's arguments and arrays, its budget of work, and its counters. The
   second dimension of every launch is the event. Rows and seeds are counted within the event. */

#define JOB_PARAMETERS                                                                     \
    const follow_cuts cuts, const follow_layout layout, global const uchar *hit_table,     \
        const hepcl_map hit_map, global const uchar *seed_table, const hepcl_map seed_map, \
        global const uchar *detector, global uchar *zeroed, global uchar *scratch,         \
        global hepcl_report *report
#define THIS_JOB                                                                                  \
    job_of(&cuts, &layout, hit_table, &hit_map, seed_table, &seed_map, detector, zeroed, scratch, \
           report)

/* A hit is two rows of eight floats: its position and layer, then the axes u, v and their normal,
   with the variances along u and v between them. The layer's bits are those of a uint. */
enum {
    OF_POSITION = 0,
    OF_LAYER = 3,
    OF_AXES = 4,
    OF_VARIANCES = 7,
    OF_NORMAL = 12,
    HIT_FLOATS = 16
};

typedef struct job {
    const follow_cuts *cuts;
    const follow_layout *layout;
    global const uchar *hit_table, *seed_table, *detector;
    const hepcl_map *hit_map, *seed_map;
    global hepcl_report *report;
    uint event, first_row, rows, first_seed, seeds, job_seeds;
    bool is_alone;   /* GROUP_IS_ALONE, which the sweeps may not ask for */
    uint line_cells; /* a line has one word more, for its end */

    global event_state *state;
    global const float *layers;
    global float *hits;
    /* `cells` counts the hits of each cell, and then has the place of its first. */
    global uint *cells, *seed_order;
    global uint4 *entries; /* of the index: the bits of a hit's phi and v, and its row */
    global uint4 *hit_notes, *seed_notes;
    global uint *bids, *survivors, *buckets;
    global candidate *candidates;
    /* These count the tracks of each bucket and mark the hits that leave, until the scan sums both.
     */
    global uint *bucket_places, *hit_places;
} job;

INLINE job job_of(const follow_cuts *cuts, const follow_layout *layout,
                  global const uchar *hit_table, const hepcl_map *hit_map,
                  global const uchar *seed_table, const hepcl_map *seed_map,
                  global const uchar *detector, global uchar *zeroed, global uchar *scratch,
                  global hepcl_report *report)
{
    job job = {cuts, layout, hit_table, seed_table, detector, hit_map, seed_map, report};
    job.event = (uint)get_group_id(1);
    job.is_alone = GROUP_IS_ALONE;
    const uint2 rows = hepcl_event_rows(hit_table, job.event);
    job.first_row = rows.x, job.rows = rows.y - rows.x;
    /* An attempt without room for all seeds takes none, and is made again. */
    const bool has_room = hepcl_table_rows(seed_table) <= layout->seed_room;
    const uint2 seeds = has_room ? hepcl_event_rows(seed_table, job.event) : (uint2)0;
    job.first_seed = seeds.x, job.seeds = seeds.y - seeds.x;
    job.job_seeds = has_room ? hepcl_table_rows(seed_table) : 0;
    const uint affordable = job.rows / (layout->detector.layers * (BANDS / CELLS_A_HIT));
    job.line_cells = 1u << highest_bit(clamp(affordable, (uint)LEAST_CELLS, (uint)MOST_CELLS));

#define ARRAY(type, index)                                          \
    ((global type *)(((index) < ZEROED_ARRAYS ? zeroed : scratch) + \
                     (ulong)layout->at[index] * ARRAY_ALIGNMENT))
    job.state = ARRAY(event_state, AT_STATES) + job.event;
    job.layers = hepcl_column_at(detector, DETECTOR_LAYERS);
    job.hits = ARRAY(float, AT_HITS) + (ulong)HIT_FLOATS * job.first_row;
    job.cells =
        ARRAY(uint, AT_CELLS) + (job.event * layout->detector.layers * BANDS * (LEAST_CELLS + 1) +
                                 CELLS_A_HIT * job.first_row);
    job.entries = ARRAY(uint4, AT_ENTRIES) + job.first_row;
    job.seed_order = ARRAY(uint, AT_SEED_ORDER) + job.first_seed;
    job.hit_notes = ARRAY(uint4, AT_NOTES) + job.first_row;
    job.seed_notes = ARRAY(uint4, AT_NOTES) + layout->rows + job.first_seed;
    job.bids = ARRAY(uint, AT_BIDS) + (ulong)4 * job.first_row;
    job.survivors = ARRAY(uint, AT_SURVIVORS) + job.first_seed;
    job.buckets = ARRAY(uint, AT_BUCKETS) + job.first_seed;
    job.candidates = ARRAY(candidate, AT_CANDIDATES) + job.first_seed;
    job.bucket_places = ARRAY(uint, AT_PLACES) + job.first_seed;
    job.hit_places = ARRAY(uint, AT_PLACES) + layout->seed_room + job.first_row;
#undef ARRAY
    return job;
}

#define HIT_VALUE(type, job, column, row)                                                  \
    (((global const type *)hepcl_input_column_or((job)->hit_table, (job)->hit_map, column, \
                                                 HIT_X))[(job)->first_row + (row)])

INLINE global const float *hit_at(const job *job, uint row)
{
    return job->hits + (ulong)HIT_FLOATS * row;
}

/* Returns the number of hits that the input gives a seed, which may be more than a track holds. */
INLINE uint seed_length(const job *job, uint seed)
{
    const uint width = job->layout->seed_width;
    if (!width) return LEAST_SEED_HITS;
    if (hepcl_has_column(job->seed_map, SEED_HIT_COUNT)) {
        global const uchar *counts =
            hepcl_input_column_or(job->seed_table, job->seed_map, SEED_HIT_COUNT, SEED_HITS);
        return counts[job->first_seed + seed];
    }
    global const uint *rows =
        hepcl_input_column_or(job->seed_table, job->seed_map, SEED_HITS, SEED_TOP);
    uint length = 0;
    while (length < width && rows[(ulong)(job->first_seed + seed) * width + length] != NONE)
        length++;
    return length;
}

/* Returns the row of one of a seed's hits, or NONE if that is no row of the event. */
INLINE uint seed_row(const job *job, uint seed, uint index)
{
#define SEED_COLUMN(column, other) \
    ((global const uint *)hepcl_input_column_or(job->seed_table, job->seed_map, column, other))
    const uint width = job->layout->seed_width;
    const ulong place = job->first_seed + seed;
    if (width && index >= width) return NONE;
    global const uint *from = width ? SEED_COLUMN(SEED_HITS, SEED_TOP) + place * width + index
                              : index == 0 ? SEED_COLUMN(SEED_BOTTOM, SEED_HITS) + place
                              : index == 1 ? SEED_COLUMN(SEED_MIDDLE, SEED_HITS) + place
                                           : SEED_COLUMN(SEED_TOP, SEED_HITS) + place;
    return *from < job->rows ? *from : NONE;
#undef SEED_COLUMN
}

INLINE bool is_past_budget(const job *job)
{
    return shared_peek(&job->state->work) > job->layout->most_work;
}

/* Charges units of work to the event, and returns whether its budget covers them. The charges add
   up to the same in any order, so the verdict does not depend on timing. */
INLINE bool charge_work(const job *job, uint units)
{
    if (is_past_budget(job)) return false;
    const uint before = atomic_add(&job->state->work, units);
    if ((ulong)before + units <= job->layout->most_work) return true;
    if (before <= job->layout->most_work) {
        hepcl_log(job->report, LOG_TOO_MUCH_WORK, job->event, 0, 0);
        hepcl_fail_attempt(job->report);
    }
    return false;
}

/* A work-item sweeps the seeds from first + i * stride on, as many at a time as it has lanes. */
typedef struct turns {
    uint first, end, stride;
} turns;

/* The items of a GPU's wave wait for each other at every branch. So while the device has items to
   spare, a seed gets up to eight, of which all but one stay idle. */
INLINE turns seed_turns(const job *job, uint seeds)
{
#if LANES > 1
    const uint2 share = LANES * group_share(0, (seeds + LANES - 1) / LANES);
    const turns turns = {share.x, min(share.y, seeds), LANES};
#else
    const uint items = (uint)get_global_size(0), item = (uint)get_global_id(0);
    const uint room = min(items, job->layout->most_spread_items);
    const uint spread = 1u << highest_bit(clamp(room / max(seeds, 1u), 1u, 8u));
    const turns turns = {item % spread ? seeds : item / spread, seeds, items / spread};
#endif
    return turns;
}

/* Returns the lanes that have a seed in the turn that starts at `first`. */
INLINE mask lanes_in_turn(const job *job, turns turns, uint first)
{
    return first + LANE_NUMBERS < (is_past_budget(job) ? 0 : turns.end);
}

/* A group adds its counts up in local memory, between these two calls. */
INLINE void open_tallies(local uint *tallies)
{
    FOR_EACH_IN_GROUP (counter, COUNTERS) tallies[counter] = 0;
    group_barrier();
}

INLINE void close_tallies(const job *job, local uint *tallies)
{
    group_barrier();
    FOR_EACH_IN_GROUP (counter, COUNTERS) hepcl_count(job->report, counter, tallies[counter]);
}

INLINE void tally(local uint *tallies, uint counter, uint amount)
{
    if (amount) group_add(&tallies[counter], amount);
}
