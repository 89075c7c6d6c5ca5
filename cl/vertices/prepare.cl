/* Turns the tracks into points along the beam, and marks the cells that will get a centre. */

/* The series are about the nearest multiple of pi/2, and hold for angles within 7. */
INLINE float2 sine_and_cosine(float angle)
{
    /* This is floor, for which PoCL would call a function. */
    const float turned_by = angle * 0.63661977f + 0.5f;
    const int quadrant = (int)turned_by - (turned_by < (float)(int)turned_by);
    const float quarters = (float)quadrant;
    const float x = (angle - quarters * 1.5703125f) - quarters * 4.8382679e-4f, u = x * x;
    const float sine =
        x + x * u * (-1 / 6.0f + u * (1 / 120.0f + u * (-1 / 5040.0f + u * (1 / 362880.0f))));
    const float cosine = 1 + u * (-0.5f + u * (1 / 24.0f + u * (-1 / 720.0f + u * (1 / 40320.0f))));
    const float2 turned = quadrant & 1 ? (float2)(cosine, -sine) : (float2)(sine, cosine);
    return quadrant & 2 ? -turned : turned;
}

/* Returns a code for the log, or NONE if the values describe a track. */
INLINE uint fault_of_track(const float *track)
{
    bool is_finite = true;
#pragma unroll
    for (uint column = 0; column < IN_COLUMNS; column++)
        is_finite &= fabs(track[column]) < INFINITY;
    if (!is_finite) return LOG_NOT_FINITE;
    if (fabs(track[IN_PHI]) >= 7 || track[IN_THETA] < 0 || track[IN_THETA] > M_PI_F)
        return LOG_BAD_ANGLE;
    const float covariance = track[IN_COV_D0_Z0];
    return track[IN_VAR_D0] > 0 && covariance * covariance < track[IN_VAR_D0] * track[IN_VAR_Z0]
               ? NONE
               : LOG_BAD_COVARIANCE;
}

/* A track passes the beam's true place at the impact 0. So one with the slope `across` to an axis
   puts the beam at impact / across from the place in force. */
INLINE void vote_on_axis(local uint *votes, float impact, float across, float margin)
{
    if (fabs(across) <= M_SQRT1_2_F) return;
    group_increment(&votes[VOTES_CAST]);
    if (fabs(impact) > margin * fabs(across))
        group_increment(&votes[(impact > 0) == (across > 0) ? VOTES_ABOVE : VOTES_BELOW]);
}

/* Fills in the point and the direction of a sound track, and returns its fate. */
INLINE uint make_point(const job *job, const float *track, float *point, float4 *direction,
                       local uint *votes)
{
    const vertex_cuts *cuts = job->cuts;
    if (!(track[IN_THETA] > 0.001f && track[IN_THETA] < 3.14f && track[IN_VAR_D0] < 100 &&
          track[IN_VAR_Z0] < 100))
        return COUNT_IMPRECISE;
    const float2 phi = sine_and_cosine(track[IN_PHI]), theta = sine_and_cosine(track[IN_THETA]);
    const float sine = phi.x, cosine = phi.y, cot = theta.y / theta.x;
    const float impact = track[IN_D0] + (cuts->beam_x * sine - cuts->beam_y * cosine);
    const float height = track[IN_Z0] + cot * (cuts->beam_x * cosine + cuts->beam_y * sine);
    if (track[IN_VAR_D0] < 0.2f * 0.2f) {
        vote_on_axis(votes, impact, -sine, cuts->vote_margin_x);
        vote_on_axis(votes + VOTES_AN_AXIS, impact, cosine, cuts->vote_margin_y);
    }

    /* The beam's size adds to the covariance. The track is then moved to the impact 0. */
    const float var_x = cuts->beam_var_x, var_y = cuts->beam_var_y;
    const float var_impact = at_least(
        track[IN_VAR_D0] + (var_x * sine * sine + var_y * cosine * cosine), LEAST_VARIANCE);
    const float covariance = track[IN_COV_D0_Z0] + cot * sine * cosine * (var_x - var_y);
    const float lever = covariance / var_impact;
    const float variance = track[IN_VAR_Z0] +
                           cot * cot * (var_x * cosine * cosine + var_y * sine * sine) -
                           lever * covariance;
    if (!(variance < cuts->most_variance)) return COUNT_IMPRECISE;
    point[P_Z] = height - lever * impact;
    point[P_BEAM_CHI2] = impact * impact / var_impact;
    if (!(point[P_BEAM_CHI2] < cuts->most_chi2)) return COUNT_OFF_BEAM;
    if (!(fabs(point[P_Z] - cuts->beam_z) < cuts->z_range)) return COUNT_OUT_OF_RANGE;

    const float pt = at_most(theta.x / fabs(track[IN_QOP]), cuts->most_pt);
    point[P_PRECISION] = ordinary_reciprocal(at_least(variance, LEAST_VARIANCE));
    point[P_SHARPNESS] = sqrt(point[P_PRECISION]);
    point[P_REACH] = cuts->most_sigmas / point[P_SHARPNESS];
    point[P_IMPACT] = impact, point[P_HEIGHT] = height, point[P_PT2] = pt * pt;
    *direction = (float4)(sine, cosine, cot, 0);
    return COUNT_USED;
}

/* Returns the cell in which a point seeds a centre, or NONE. */
INLINE uint seed_cell_of(const vertex_cuts *cuts, const float *point)
{
    if (!(point[P_SHARPNESS] * cuts->most_seed_error > 1 && point[P_BEAM_CHI2] < 9)) return NONE;
    const float place = (point[P_Z] - (cuts->beam_z - cuts->z_range)) / cuts->cell_size;
    return (uint)at_most(at_least(place, 0.0f), (float)(cuts->cells - 1));
}

/* Returns a bound on the centres within the track's reach. */
INLINE uint prepare_track(const job *job, uint row, local uint *tallies)
{
    float track[IN_COLUMNS], point[P_FLOATS] = {0};
    float4 direction = 0;
#pragma unroll
    for (uint column = 0; column < IN_COLUMNS; column++)
        track[column] = TRACK_VALUE(job, column, row);
    const uint fault = fault_of_track(track);
    if (fault != NONE) hepcl_log(job->report, fault, job->event, row, 0);
    else
        group_increment(&tallies[make_point(job, track, point, &direction, tallies + COUNT_VOTES)]);

    /* The cell is stored, since a device without correct rounding may divide in two ways. */
    const uint cell = seed_cell_of(job->cuts, point);
    job->points[row] = vload8(0, point);
    job->directions[row] = direction;
    job->links[row] = (uint2)(cell, 0);
    if (cell != NONE) {
        global uint *word = &job->occupied_cells[cell / 32];
        if (LANES > 1) *word |= 1u << cell % 32;
        else atomic_or(word, 1u << cell % 32);
    }
    return (uint)at_most(2 * point[P_REACH] / job->cuts->cell_size + 2, (float)job->slots);
}

#if LANES > 1
/* The lanes of a CPU weigh all centres within their joint reach. So the tracks are listed by their
   error, in four classes, and then roughly by z. */
enum { Z_BUCKETS = 512, TRACK_BUCKETS = 4 * Z_BUCKETS };

INLINE uint bucket_of_point(const vertex_cuts *cuts, float8 point)
{
    const float sharpness = point.s2, place = (point.s0 - cuts->beam_z) / cuts->z_range;
    const uint class_of_error = (sharpness < 10) + (sharpness < 4) + (sharpness < 1.5f);
    return class_of_error * Z_BUCKETS + min((uint)((place + 1) * (Z_BUCKETS / 2)), Z_BUCKETS - 1u);
}

INLINE void order_tracks(const job *job, local uint *starts)
{
    for (uint i = 0; i < TRACK_BUCKETS; i++) starts[i] = 0;
    for (uint row = 0; row < job->rows; row++) {
        const float8 point = job->points[row];
        const uint bucket = point.s2 > 0 ? bucket_of_point(job->cuts, point) : NONE;
        job->links[row].y = bucket;
        if (bucket != NONE) starts[bucket]++;
    }
    uint used = 0;
    for (uint i = 0; i < TRACK_BUCKETS; i++) {
        const uint count = starts[i];
        starts[i] = used;
        used += count;
    }
    for (uint row = 0; row < job->rows; row++)
        if (job->links[row].y != NONE) job->track_order[starts[job->links[row].y]++] = row;
    job->state->used_tracks = used;
}
#endif

/* Until the seeding is done, the links hold each track's cell. */
KERNEL vertices_prepare(JOB_PARAMETERS)
{
    local group_space space;
    local uint tallies[COUNT_SEEDS];
    const job job = THIS_JOB;
    FOR_EACH_IN_GROUP (i, COUNT_SEEDS) tallies[i] = 0;
    group_barrier();
    clear_sums(sums_of_round(&job, 0), PASS_SUMS * job.slots);
    /* The seeding stores the centres with atomics, which read what was there. */
    clear_sums((global long *)centres_of_round(&job, 0, 0), job.slots);
    const uint2 rows = group_share(0, job.rows);
    ulong pairs = 0;
    FOR_EACH_IN_GROUP (i, rows.y - rows.x) pairs += prepare_track(&job, rows.x + i, tallies);
    group_barrier();
    pairs = group_long_sum(pairs, &space);
    if (ITEM == 0) hepcl_add_long(job.state->pairs, pairs);
    FOR_EACH_IN_GROUP (i, COUNT_SEEDS) {
        hepcl_count(report, i, tallies[i]);
        if (i >= COUNT_VOTES && tallies[i])
            atomic_add(&job.state->votes[i - COUNT_VOTES], tallies[i]);
    }
#if LANES > 1
    local uint starts[TRACK_BUCKETS];
    order_tracks(&job, starts);
#endif
}
