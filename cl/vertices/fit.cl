/* Links each track to its centre, and fits each centre's own tracks in space. */

/* The track gives two measurements of the vertex: its impact, and its height with the share taken
   out that the impact explains. Each is a row of derivatives by x, y and z, and a residual. */
INLINE void add_to_fit(const job *job, uint row, uint centre, float centre_z, float weight)
{
    float point[P_FLOATS];
    vstore8(job->points[row], 0, point);
    const float4 direction = job->directions[row];
    const float sine = direction.x, cosine = direction.y, cot = direction.z;
    const float covariance = TRACK_VALUE(job, IN_COV_D0_Z0, row);
    const float var_impact = at_least(TRACK_VALUE(job, IN_VAR_D0, row), LEAST_VARIANCE);
    const float lever = covariance / var_impact;
    const float var_height =
        at_least(TRACK_VALUE(job, IN_VAR_Z0, row) - lever * covariance, LEAST_VARIANCE);
    const float across[4] = {-sine, cosine, 0, point[P_IMPACT]};
    const float along[4] = {lever * sine - cot * cosine, -lever * cosine - cot * sine, 1,
                            (point[P_HEIGHT] - centre_z) - lever * point[P_IMPACT]};
    const float weight_across = weight / var_impact, weight_along = weight / var_height;

    long terms[FIT_SUMS];
    uint term = FIT_XX;
#pragma unroll
    for (uint i = 0; i < 4; i++)
#pragma unroll
        for (uint k = 0; k < 4; k++)
            if (k >= i)
                terms[term++] = (long)((ulong)to_fixed(weight_across * across[i] * across[k]) +
                                       (ulong)to_fixed(weight_along * along[i] * along[k]));
    terms[FIT_WEIGHT] = to_fixed(weight);
    terms[FIT_PT2] = to_fixed(point[P_PT2]);
    terms[FIT_TRACKS] = 1;
    ADD_TERMS(global, job->fits + FIT_SUMS * centre, terms, FIT_SUMS);
}

INLINE void assign_tracks(const job *job, uint turn, global const float2 *centres, uint count)
{
    const track_lanes tracks = meet_centres(job, turn, centres, count);
    real best_weight = 1 / FIXED_ONE, best_z = 0.0f;
    whole best = NONE;
    for (uint k = tracks.first; k < tracks.end; k++) {
        const real weight = attraction(job->cuts, tracks.point, centres[k]) * tracks.scale;
        const mask is_better = weight > best_weight;
        best_weight = is_better ? weight : best_weight;
        best_z = is_better ? (real)centres[k].x : best_z;
        best = is_better ? (whole)k : best;
    }
    /* The fit tapers the weights, so that a track at the edge of the reach cannot tilt it. */
    const real near = nearness(job->cuts, tracks.point, best_z);
    uint rows[LANES], chosen[LANES];
    float weights[LANES], tapered[LANES];
    lanes_store(tracks.rows, rows), lanes_store(best, chosen);
    lanes_store(best_weight, weights), lanes_store(best_weight * near * near, tapered);
    for (uint lane = 0; lane < LANES; lane++) {
        const uint centre = chosen[lane];
        if (centre == NONE) continue;
        job->links[rows[lane]] = (uint2)(centre, as_uint(weights[lane]));
        if (weights[lane] >= 0.5f)
            add_to_fit(job, rows[lane], centre, centres[centre].x, tapered[lane]);
    }
}

KERNEL vertices_assign(JOB_PARAMETERS, uint round)
{
    local centre_tile tile;
    local group_space space;
    const job job = THIS_JOB;
    const uint2 part = group_share(0, count_turns(&job));
    const uint count = update_centres(&job, round, part.y > part.x, &tile, &space);
    global const float2 *centres = centres_of_round(&job, round, (uint)get_group_id(0));
    group_barrier();
    FOR_EACH_IN_GROUP (turn, part.y - part.x) assign_tracks(&job, part.x + turn, centres, count);
}

/* Solves by L D L^T with z first, and fills the columns of a vertex. Returns whether it is one. */
INLINE bool solve_fit(const vertex_cuts *cuts, global const long *sums, float centre_z,
                      float *vertex)
{
    const float xz = from_fixed(sums[FIT_XZ]), yz = from_fixed(sums[FIT_YZ]);
    const float zz = from_fixed(sums[FIT_ZZ]), x_by_z = xz / zz, y_by_z = yz / zz;
    const float xx = from_fixed(sums[FIT_XX]) + cuts->constraint_x - x_by_z * xz;
    const float xy = from_fixed(sums[FIT_XY]) - x_by_z * yz, y_by_x = xy / xx;
    const float yy = from_fixed(sums[FIT_YY]) + cuts->constraint_y - y_by_z * yz - y_by_x * xy;

    const float var_y = 1 / yy, cov_xy = -y_by_x * var_y, var_x = 1 / xx - y_by_x * cov_xy;
    const float cov_xz = -(x_by_z * var_x + y_by_z * cov_xy);
    const float cov_yz = -(x_by_z * cov_xy + y_by_z * var_y);
    const float var_z = 1 / zz - (x_by_z * cov_xz + y_by_z * cov_yz);
    const float pull_x = from_fixed(sums[FIT_XR]), pull_y = from_fixed(sums[FIT_YR]),
                pull_z = from_fixed(sums[FIT_ZR]);
    const float dx = var_x * pull_x + cov_xy * pull_y + cov_xz * pull_z;
    const float dy = cov_xy * pull_x + var_y * pull_y + cov_yz * pull_z;
    const float dz = cov_xz * pull_x + cov_yz * pull_y + var_z * pull_z;
    const float chi2 = from_fixed(sums[FIT_RR]) - (pull_x * dx + pull_y * dy + pull_z * dz);
    const float ndf = 2 * from_fixed(sums[FIT_WEIGHT]) - cuts->free_parameters;

    vertex[VERTEX_X] = cuts->beam_x + dx, vertex[VERTEX_Y] = cuts->beam_y + dy;
    vertex[VERTEX_Z] = centre_z + dz;
    vertex[VERTEX_VAR_X] = var_x, vertex[VERTEX_VAR_Y] = var_y, vertex[VERTEX_VAR_Z] = var_z;
    vertex[VERTEX_COV_X_Y] = cov_xy, vertex[VERTEX_COV_X_Z] = cov_xz;
    vertex[VERTEX_COV_Y_Z] = cov_yz;
    vertex[VERTEX_CHI2] = chi2 > 0 ? chi2 : 0, vertex[VERTEX_NDF] = ndf > 0 ? ndf : 0;
    vertex[VERTEX_TRACKS] = as_float((uint)sums[FIT_TRACKS]);
    vertex[VERTEX_SUM_PT2] = from_fixed(sums[FIT_PT2]);
    /* Every other value enters chi2, so that shows any overflow. */
    return sums[FIT_TRACKS] >= cuts->least_tracks && zz > 0 && xx > 0 && yy > 0 &&
           fabs(chi2) < INFINITY;
}

/* One group takes an event. It ranks the vertices by counting those with a larger sum of pT^2. */
KERNEL vertices_solve(JOB_PARAMETERS)
{
    local group_space space;
    const job job = THIS_JOB;
    const uint round = cuts.passes + 1, count = job.state->centres[round % 2];
    uint found = 0, tracks = 0;
    FOR_EACH_IN_GROUP (k, count) {
        float vertex[VERTEX_COLUMNS];
        const bool is_vertex = solve_fit(&cuts, job.fits + FIT_SUMS * k,
                                         centres_of_round(&job, round, 0)[k].x, vertex);
#pragma unroll
        for (uint column = 0; column < VERTEX_COLUMNS; column++)
            job.solutions[VERTEX_COLUMNS * k + column] = vertex[column];
        job.hardness[k] = is_vertex ? vertex[VERTEX_SUM_PT2] : -INFINITY;
        found += is_vertex;
        tracks += is_vertex ? as_uint(vertex[VERTEX_TRACKS]) : 0;
    }
    group_barrier();
    FOR_EACH_IN_GROUP (k, count) {
        const float hardness = job.hardness[k];
        uint rank = 0;
        for (uint other = 0; other < count; other++)
            rank += sorts_before(-job.hardness[other], other, -hardness, k);
        job.ranks[k] = hardness > -INFINITY ? rank : NONE;
    }
    group_barrier();
    found = group_sum(found, &space);
    hepcl_count_group(report, COUNT_TRACKS_OF_VERTICES, tracks, &space);
    /* The scan turns the events' counts into their first rows. A lone event goes without it. */
    if (ITEM == 0) job.first_vertices[layout.events == 1 ? 1 : job.event] = found;
}
