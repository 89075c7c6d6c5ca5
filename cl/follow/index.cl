/* Prepares the hits, and indexes them by a counting sort on layer, band and phi. The order within a
   cell is a matter of timing, and has no effect. The seeds are sorted along with them, by direction
   and as if they lay on the last layer, so that neighbouring lanes meet the same layers. */

/* Gives the place in a line of an azimuth within 3 pi of 0, before it is cut to an integer and
   wrapped. */
#define CELL_POSITION(job, phi) \
    (((phi) + 3 * M_PI_F) * ((float)(job)->line_cells * (0.5f * M_1_PI_F)))

INLINE uint line_start(const job *job, uint layer, uint band)
{
    return (layer * BANDS + band) * (job->line_cells + 1);
}

/* Counts an entry in its cell, and returns a note of phi, v, the cell and its rank there. */
INLINE uint4 enter_cell(const job *job, uint layer, float band, float phi, float v)
{
    const uint cell =
        line_start(job, layer, band > 0.0f ? (uint)(band < BANDS - 1 ? band : BANDS - 1) : 0) +
        (fabs(phi) < 4.0f ? (uint)CELL_POSITION(job, phi) & (job->line_cells - 1) : 0);
    return (uint4)(as_uint(phi), as_uint(v), cell, layer_increment(&job->cells[cell]));
}

INLINE name_slot slot_of_hit(const job *job, uint row)
{
    global const name_slot *slots = hepcl_column_at(job->detector, DETECTOR_NAMES);
    const uint name = (uint)HIT_VALUE(ushort, job, HIT_VOLUME, row) << 16 |
                      HIT_VALUE(ushort, job, HIT_LAYER, row);
    for (uint at = NAME_HASH(name);; at++) {
        const name_slot slot = slots[at & job->layout->detector.name_mask];
        if (slot.layer == NONE || slot.name == name) return slot;
    }
}

/* A hit on no listed layer gets the last stop, whose values are zeros. */
INLINE global const float *layer_values(const job *job, uint layer)
{
    return job->layers + LAYER_FLOATS * min(layer, job->layout->detector.layers - 1);
}

INLINE uint module_of_hit(const job *job, uint row)
{
    return hepcl_has_column(job->hit_map, HIT_MODULE) ? HIT_VALUE(uint, job, HIT_MODULE, row)
                                                      : NONE;
}

/* Replaces the axes by those of the hit's module, and returns whether the table has it. Ids are
   mostly consecutive, so the bisection first looks where that would put the module. */
INLINE bool take_module_axes(const job *job, name_slot slot, uint id, float3 *u, float3 *v)
{
    global const module_axes *modules = hepcl_column_at(job->detector, DETECTOR_MODULES);
    uint first = slot.first_module, end = first + slot.modules;
    for (uint at = first + min(id - modules[first].id, slot.modules - 1); first < end;
         at = (first + end) / 2) {
        global const module_axes *module = &modules[at];
        if (module->id == id) {
            *u = (float3)(module->u[0], module->u[1], module->u[2]);
            *v = (float3)(module->v[0], module->v[1], module->v[2]);
            return true;
        }
        if (module->id < id) first = at + 1;
        else end = at;
    }
    return false;
}

INLINE float2 variances_of_hit(const job *job, uint row, global const float *layer)
{
#define GIVEN_OR(column, of_layer) \
    (hepcl_has_column(job->hit_map, column) ? HIT_VALUE(float, job, column, row) : layer[of_layer])
    return (float2)(GIVEN_OR(HIT_VAR_U, LAYER_VARIANCE_U), GIVEN_OR(HIT_VAR_V, LAYER_VARIANCE_V));
#undef GIVEN_OR
}

/* Logs a hit that no track may have, and keeps it out of the output rest too. */
INLINE bool is_usable(const job *job, uint row, float3 position, float2 variances)
{
    const bool is_finite = fabs(position.x) <= FLT_MAX && fabs(position.y) <= FLT_MAX &&
                           fabs(position.z) <= FLT_MAX && fabs(variances.x) <= FLT_MAX &&
                           fabs(variances.y) <= FLT_MAX;
    if (is_finite && variances.x >= 0.0f && variances.y >= 0.0f) return true;
    hepcl_log(job->report, is_finite ? LOG_NEGATIVE_VARIANCE : LOG_NOT_FINITE, job->event, row, 0);
    job->hit_places[row] = 1;
    return false;
}

/* Returns 1 in x if the hit takes part, in y if it is far from its layer, and in z if its module is
   not in the table. */
INLINE uint3 enter_hit(const job *job, uint row)
{
    const float3 at = (float3)(HIT_VALUE(float, job, HIT_X, row), HIT_VALUE(float, job, HIT_Y, row),
                               HIT_VALUE(float, job, HIT_Z, row));
    const name_slot slot = slot_of_hit(job, row);
    const uint layer = slot.layer;
    global const float *about = layer_values(job, layer);
    const float2 variances = variances_of_hit(job, row, about);
    const bool takes_part = is_usable(job, row, at, variances) && layer != NONE;

    const bool is_disc = about[LAYER_IS_DISC] != 0.0f;
    const float r = sqrt(fma(at.x, at.x, at.y * at.y)), by_r = r > 1e-9f ? 1.0f / r : 0.0f;
    const float cos_phi = at.x * by_r, sin_phi = at.y * by_r;
    float3 u = (float3)(-sin_phi, cos_phi, 0.0f);
    float3 v = is_disc ? (float3)(cos_phi, sin_phi, 0.0f) : (float3)(0.0f, 0.0f, 1.0f);
    const bool lacks_module = takes_part && job->layout->detector.has_modules &&
                              !take_module_axes(job, slot, module_of_hit(job, row), &u, &v);
    const float3 normal = u.yzx * v.zxy - u.zxy * v.yzx;
    global float4 *hit = (global float4 *)hit_at(job, row);
    hit[0] = (float4)(at, as_float(takes_part ? layer : NONE));
    hit[1] = (float4)(u, variances.x);
    hit[2] = (float4)(v, variances.y);
    hit[3] = (float4)(normal, 0.0f);
    ((global uint4 *)job->bids)[row] = 0;

    const float along = is_disc ? r : at.z, depth = (is_disc ? at.z : r) - about[LAYER_PLACE];
    job->hit_notes[row] =
        takes_part ? enter_cell(job, layer, (along - about[LAYER_LEAST]) * about[LAYER_BAND_SCALE],
                                hepcl_atan2(at.y, at.x), along)
                   : (uint4)NONE;
    const bool is_off = takes_part && fabs(depth) > fma(about[LAYER_HALF_DEPTH], 1.5f, 1.0f);
    return (uint3)(takes_part, is_off, lacks_module);
}

INLINE void enter_seed(const job *job, uint seed)
{
    const uint first = seed_row(job, seed, 0),
               last = seed_row(job, seed, seed_length(job, seed) - 1);
    float3 way = 0.0f;
    if (first != NONE && last != NONE)
        way = (float3)(HIT_VALUE(float, job, HIT_X, last) - HIT_VALUE(float, job, HIT_X, first),
                       HIT_VALUE(float, job, HIT_Y, last) - HIT_VALUE(float, job, HIT_Y, first),
                       HIT_VALUE(float, job, HIT_Z, last) - HIT_VALUE(float, job, HIT_Z, first));
    /* This runs from -1 to 1, about evenly in eta. */
    const float steepness = way.z / (fabs(way.z) + 3.0f * sqrt(way.x * way.x + way.y * way.y));
    job->seed_notes[seed] =
        enter_cell(job, job->layout->detector.layers - 1, (steepness + 1.0f) * (BANDS / 2),
                   hepcl_atan2(way.y, way.x), 0.0f);
}

/* The first groups have the hits, so the seeds are dealt out from the last. */
INLINE uint2 seeds_of_group(const job *job)
{
    const uint groups = (uint)get_num_groups(0),
               share = (job->seeds / (groups * GROUP) + 1) * GROUP;
    const ulong first = (ulong)share * (groups - 1 - get_group_id(0));
    return (uint2)((uint)min(first, (ulong)job->seeds),
                   (uint)min(first + share, (ulong)job->seeds));
}

KERNEL follow_count(JOB_PARAMETERS)
{
    local uint tallies[COUNTERS];
    const job job = THIS_JOB;
    open_tallies(tallies);
    if (get_global_id(0) == 0) {
        hepcl_need(report, NEED_SEEDS, hepcl_table_rows(seed_table), layout.seed_room);
        hepcl_count(report, COUNT_SEEDS, job.seeds);
        charge_work(&job, job.seeds);
    }
    const uint2 rows = group_share(0, job.rows), seeds = seeds_of_group(&job);
    uint3 counts = 0;
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) counts += enter_hit(&job, rows.x + i);
    FOR_EACH_IN_GROUP (i, seeds.y - seeds.x) enter_seed(&job, seeds.x + i);
    tally(tallies, COUNT_HITS, counts.x);
    tally(tallies, COUNT_OFF_LAYER, counts.y);
    tally(tallies, COUNT_UNKNOWN_MODULES, counts.z);
    close_tallies(&job, tallies);
}

/* Turns the counts of LINES_A_GROUP lines into places. The lines take their room with one atomic
   addition, since their order among the others has no effect. */
INLINE void start_lines(const job *job, uint first_line, local group_space *space, local uint *base)
{
    const uint words = LINES_A_GROUP * (job->line_cells + 1), run = (words + GROUP - 1) / GROUP;
    const uint begin = min(ITEM * run, words), end = min(begin + run, words);
    global uint *cells = job->cells + line_start(job, 0, first_line);
    uint count = 0, total;
    for (uint i = 0; i < run; i++) count += begin + i < end ? cells[min(begin + i, words - 1)] : 0;
    uint place = group_scan(count, space, &total);
    const bool has_seeds = first_line / BANDS == job->layout->detector.layers - 1;
    if (ITEM == 0)
        *base = total ? atomic_add(has_seeds ? &job->state->placed_seeds : &job->state->placed_hits,
                                   total)
                      : 0;
    group_barrier();
    place += *base;
    for (uint i = 0; i < run; i++)
        if (begin + i < end) {
            const uint hits = cells[begin + i];
            cells[begin + i] = place;
            place += hits;
        }
}

KERNEL follow_start_cells(JOB_PARAMETERS)
{
    local group_space space;
    local uint base;
    const job job = THIS_JOB;
#if LANES > 1
    const uint2 share = group_share(0, layout.detector.layers * BANDS / LINES_A_GROUP);
    for (uint i = share.x; i < share.y; i++) start_lines(&job, i * LINES_A_GROUP, &space, &base);
#else
    start_lines(&job, (uint)get_group_id(0) * LINES_A_GROUP, &space, &base);
#endif
}

KERNEL follow_fill_cells(JOB_PARAMETERS)
{
    const job job = THIS_JOB;
    const uint2 rows = group_share(0, job.rows), seeds = seeds_of_group(&job);
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) {
        const uint4 note = job.hit_notes[rows.x + i];
        if (note.z != NONE)
            job.entries[job.cells[note.z] + note.w] = (uint4)(note.xy, rows.x + i, 0);
    }
    FOR_EACH_IN_GROUP (i, seeds.y - seeds.x) {
        const uint4 note = job.seed_notes[seeds.x + i];
        job.seed_order[job.cells[note.z] + note.w] = seeds.x + i;
    }
}
