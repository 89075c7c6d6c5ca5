/* What every kernel knows of its job and event, and the key by which cells are sorted. */

#define NO_KEY ULONG_MAX
#define STEP_ALONG_V (1UL << CH1_SHIFT)

INLINE ulong key_of(module_slot module, uint ch0, uint ch1)
{
    const uint lift = clz(module.channels) & 15;
    return (ulong)module.index << MODULE_SHIFT | (ulong)(ch0 << lift << 16 | ch1) << CH1_SHIFT |
           lift;
}

INLINE ulong step_along_u(ulong key)
{
    return 1UL << (CH0_SHIFT + ((uint)key & 15));
}

INLINE uint2 channels_of(ulong key)
{
    const uint both = (uint)(key >> CH1_SHIFT);
    return (uint2)(both >> 16 >> ((uint)key & 15), both & 0xFFFF);
}

typedef struct cell {
    ulong key;
    uint row; /* in the whole job */
    float value;
} cell;

/* A cluster in its module's frame. The place is in channels, and so are the widths. */
typedef struct found_cluster {
    float2 place;
    uint module, cells;
    float charge;
    uint widths; /* along u << 16 | along v */
    uint hit_id_inverted;
    uint row; /* among the event's hits, once they are written */
} found_cluster;

typedef struct job {
    const clusters_cuts *cuts;
    const clusters_layout *layout;
    uint event;
    global const module_slot *slots;
    global const module_frame *modules;
    global const uint *masks;
    /* The event's part of the counts of cells, which a scan turns into places in `binned`. */
    global uint *bin_starts;
    /* The same for the clusters of each group of each event, and places in the output. */
    global uint *share_starts;
    global cell *binned;
    global uchar *work;
    global found_cluster *found; /* a group's clusters lie where its cells begin in `binned` */
    global uint *labels;         /* for each row, its cluster in `found`, or NONE */
} job;

#define JOB_PARAMETERS                                                                      \
    const clusters_cuts cuts, const clusters_layout layout, global const uchar *cell_table, \
        const hepcl_map cell_map, global const uchar *detector, global uchar *zeroed,       \
        global uchar *scratch, global hepcl_report *report
#define THIS_JOB job_of(&cuts, &layout, detector, zeroed, scratch)

#define CELL_COLUMN(column) hepcl_input_column(cell_table, &cell_map, column)
#define OPTIONAL_CELL_COLUMN(column) hepcl_input_column_or(cell_table, &cell_map, column, CELL_CH0)

INLINE job job_of(const clusters_cuts *cuts, const clusters_layout *layout,
                  global const uchar *detector, global uchar *zeroed, global uchar *scratch)
{
#define ARRAY(type, buffer, array) \
    ((global type *)((buffer) + (ulong)layout->at[array] * ARRAY_ALIGNMENT))
    const uint event = (uint)get_group_id(1);
    const job made = {cuts,
                      layout,
                      event,
                      hepcl_column_at(detector, DETECTOR_SLOTS),
                      hepcl_column_at(detector, DETECTOR_MODULES),
                      hepcl_column_at(detector, DETECTOR_MASKS),
                      ARRAY(uint, zeroed, AT_BIN_STARTS) + event * layout->bins,
                      ARRAY(uint, zeroed, AT_SHARE_STARTS),
                      ARRAY(cell, scratch, AT_BINNED),
                      ARRAY(uchar, scratch, AT_WORK),
                      ARRAY(found_cluster, scratch, AT_FOUND),
                      ARRAY(uint, scratch, AT_LABELS)};
    return made;
#undef ARRAY
}

INLINE uint bin_of(const job *job, ulong key)
{
    return (uint)(key >> job->layout->bin_shift);
}

/* Returns the first place of `binned`, from this one on, that lies within no bin and no module. */
INLINE uint next_border(const job *job, uint place)
{
    if (place >= job->bin_starts[job->layout->bins]) return place;
    const uint module_bins = 1u << sub_sat((uint)MODULE_SHIFT, job->layout->bin_shift);
    global const uint *bounds =
        job->bin_starts + (bin_of(job, job->binned[place].key) & -module_bins);
    return bounds[0] == place ? place : bounds[module_bins];
}

/* Returns where this group's part of the event's binned cells begins and ends. */
INLINE uint2 share_of_group(const job *job)
{
    const uint2 even = group_share(job->bin_starts[0], job->bin_starts[job->layout->bins]);
    return (uint2)(next_border(job, even.x), next_border(job, even.y));
}

INLINE uint share_index(const job *job)
{
    return job->event * (uint)get_num_groups(0) + (uint)get_group_id(0);
}

/* A group counts in local memory, so that it makes one global addition for each counter. */
INLINE void clear_tallies(local uint *tallies)
{
    FOR_EACH_IN_GROUP (i, COUNTERS) tallies[i] = 0;
    group_barrier();
}

INLINE void report_tallies(local const uint *tallies, global hepcl_report *report)
{
    group_barrier();
    FOR_EACH_IN_GROUP (i, COUNTERS) hepcl_count(report, i, tallies[i]);
}
