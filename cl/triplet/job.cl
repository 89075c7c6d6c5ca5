/* The memory of a job, as all triplet kernels get it. Rows count through the whole batch. */

/* The points, sorted into the cells of cells.cl. The order cells come first, so that a place in
 * them is close to a middle's rank, and they hold only r and the row. A GPU gets an entry in one
 * load, and a CPU a vector of one field. */
typedef struct point_index {
#if LANES == 1
    global uint4 *entries; /* the bits of x, y and z, or of r thrice, then the row */
#else
    global float *x, *y, *z, *r;
    global uint *row;
#endif
} point_index;

INLINE point_index index_in(global float *words, size_t stride)
{
#if LANES == 1
    const point_index index = {(global uint4 *)words};
#else
    const point_index index = {words, words + stride, words + 2 * stride, words + 3 * stride,
                               (global uint *)(words + 4 * stride)};
#endif
    return index;
}

/* A middle that has partners on both sides, with all that the search needs to know. */
typedef struct middle_point {
    float4 z_limits; /* of the z bins next to it: bottoms low and high, tops low and high */
    float x, y, z, r;
    float var_r, var_z;
    float inverse_r; /* stored, so that the search gets the ranges that the plan made room for */
    uint row, event;
    uint rank; /* its place in the order of the output */
    uint first_partner_cell;
    ushort z_buckets, has_variances;
} middle_point;

#define PICK_CONFIRMED 1u
#define PICK_OVER_QUOTA 2u /* its bottom has more candidates than it must */

/* A seed, or with confirmation a triplet that may become one. Those of a middle are adjacent, best
   first. */
typedef struct pick {
    uint bottom, middle, top;
    uint rank; /* of the middle, in the order of the output */
    float weight, bottom_c;
    uint flags, event;
} pick;

/* With confirmation, the picks of one middle. */
typedef struct pick_run {
    uint first, count;
    uint round; /* the last round of confirmation that changed which of their points are beaten */
    uint confirmed_bottom; /* as first_confirmed_bottom found it in that round */
} pick_run;

typedef struct triplet_job {
    const triplet_cuts *cuts;
    const triplet_layout *layout;
    global const uchar *input;
    const hepcl_map *input_map;
    global hepcl_report *report;

    global triplet_state *state;
    global event_state *events;
    global uint *cell_bounds, *seed_counts;
    global uint4 *searched; /* by rank: top and bottom doublets, candidates, and the first pick */
    global uint *zeroed;

    global float4 *points; /* x, y, z, r by row, with the beam position subtracted */
    point_index index;
    global middle_point *middles; /* by place in the index */
    global uint *lists;           /* such places, for each list */
    global pick *picks;
    /* With confirmation: the place of each pick among its middle's seeds, or NONE. */
    global uint *seed_places;
    global pick_run *picks_of; /* by rank */
} triplet_job;

#define JOB_PARAMETERS                                                                           \
    triplet_cuts cuts_value, triplet_layout layout_value, global const uchar *restrict input,    \
        hepcl_map input_map, global hepcl_report *restrict report, global uint *restrict zeroed, \
        global float4 *restrict points, global float *restrict index,                            \
        global middle_point *restrict middles, global uint *restrict lists,                      \
        global pick *restrict picks, global uint *restrict seed_places

/* Declares `job`, from JOB_PARAMETERS. */
#define OPEN_JOB                                                                               \
    const triplet_job job_value = {&cuts_value,                                                \
                                   &layout_value,                                              \
                                   input,                                                      \
                                   &input_map,                                                 \
                                   report,                                                     \
                                   (global triplet_state *)zeroed,                             \
                                   (global event_state *)((global triplet_state *)zeroed + 1), \
                                   zeroed + layout_value.cell_bounds,                          \
                                   zeroed + layout_value.seed_counts,                          \
                                   (global uint4 *)(zeroed + layout_value.searched),           \
                                   zeroed,                                                     \
                                   points,                                                     \
                                   index_in(index, layout_value.index_stride),                 \
                                   middles,                                                    \
                                   lists,                                                      \
                                   picks,                                                      \
                                   seed_places,                                                \
                                   (global pick_run *)(zeroed + layout_value.pick_runs)};      \
    const triplet_job *const job = &job_value

INLINE global const float *input_column(const triplet_job *job, uint column)
{
    return hepcl_input_column(job->input, job->input_map, column);
}

/* A missing column of variances is replaced by x, so that it can be loaded without a branch. The
 * two functions below then return the default of the settings. */
INLINE global const float *column_or_x(const triplet_job *job, uint column)
{
    return hepcl_input_column_or(job->input, job->input_map, column, IN_X);
}

INLINE float default_variance(const triplet_job *job, uint column)
{
    return column == IN_VAR_R   ? job->cuts->var_r
           : column == IN_VAR_Z ? job->cuts->var_z
                                : job->cuts->var_t;
}

INLINE real input_variance(const triplet_job *job, uint column, whole rows)
{
    if (LANES > 1 && !hepcl_has_column(job->input_map, column))
        return (real)default_variance(job, column);
    const real values = lanes_gather(column_or_x(job, column), rows);
    return hepcl_has_column(job->input_map, column) ? values : (real)default_variance(job, column);
}

INLINE float one_variance(const triplet_job *job, uint column, uint row)
{
    const float value = column_or_x(job, column)[row];
    return hepcl_has_column(job->input_map, column) ? value : default_variance(job, column);
}

/* The search has a faster build, with VARIANCES 0, for inputs without variances. */
#define has_variances(middle) (VARIANCES && (middle)->has_variances)

INLINE global uint *list_of(const triplet_job *job, uint list)
{
    return job->lists + (size_t)list * job->layout->rows;
}

/* Changes a middle's number of seeds. The GPU shape keeps a sum for each group of triplet_write,
 * which saves the launch of a scan. */
INLINE void set_seed_count(const triplet_job *job, uint rank, uint old_count, uint count)
{
    job->seed_counts[rank] = count;
    if (LANES == 1 && count != old_count)
        atomic_add(job->zeroed + job->layout->seeds_by_group + (rank >> job->layout->write_shift),
                   count - old_count);
}

/* Sums a value below 2^48 from each item in two words of local memory, which must start at 0. Many
 * such sums can share one barrier, which group_long_sum does not allow. */
INLINE void add_to_total(local uint *total, ulong value)
{
    group_add(&total[0], (uint)value & 0xFFFFFF);
    group_add(&total[1], (uint)(value >> 24));
}

INLINE ulong value_of_total(local const uint *total)
{
    return ((ulong)total[1] << 24) + total[0];
}

/* The number of picks, or 0 if they did not all fit and the job must run again. */
INLINE uint stored_picks(const triplet_job *job)
{
    return job->state->picks <= job->layout->pick_capacity ? job->state->picks : 0;
}

/* Adds to an event's work, and says whether it is still within the budget. */
INLINE bool charge_work(const triplet_job *job, uint event, ulong units)
{
    const uint amount = (uint)min(units, (ulong)NONE), limit = job->layout->work_limit;
    const uint before = atomic_add(&job->events[event].work, amount);
    if ((ulong)before + units <= limit) return true;
    if (before <= limit) {
        hepcl_log(job->report, LOG_TOO_MUCH_WORK, event, 0, 0);
        hepcl_fail_attempt(job->report);
    }
    return false;
}
