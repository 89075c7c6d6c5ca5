/* The cuts on the points' times and on the known vertices. They read the input by row, and are
 * built only if a key asks for one, so that they cost other runs nothing. As in physics.cl, the
 * order of operations gives Acts' bits. */

#if FURTHER_CUTS

/* Light's path in that time, in mm, and its variance. */
typedef struct timing {
    real time, variance;
} timing;

INLINE timing timing_of(const triplet_job *job, whole rows)
{
    const timing at = {lanes_gather(input_column(job, IN_T), rows) * MM_PER_NS,
                       input_variance(job, IN_VAR_T, rows) * (MM_PER_NS * MM_PER_NS)};
    return at;
}

INLINE timing one_timing(const triplet_job *job, uint row)
{
    const timing at = {(real)(input_column(job, IN_T)[row] * MM_PER_NS),
                       (real)(one_variance(job, IN_VAR_T, row) * (MM_PER_NS * MM_PER_NS))};
    return at;
}

INLINE real distance_to(const middle_point *middle, real x, real y, real z)
{
    const real dx = x - middle->x, dy = y - middle->y, dz = z - middle->z;
    return lanes_sqrt(dx * dx + (dy * dy + dz * dz));
}

/* A point without a time passes. */
INLINE mask doublet_is_in_time(const triplet_job *job, const middle_point *middle, bool top, real x,
                               real y, real z, whole rows)
{
    const timing at_middle = one_timing(job, middle->row), at_other = timing_of(job, rows);
    const real delay = (top ? at_other.time - at_middle.time : at_middle.time - at_other.time) -
                       distance_to(middle, x, y, z);
    return !(delay * delay >
             job->cuts->doublet_time_sigmas2 * (at_middle.variance + at_other.variance));
}

/* Searches the windows of windows.cl. In an event without vertices, all doublets pass. */
INLINE mask points_at_vertex(const triplet_job *job, const middle_point *middle, real c)
{
    const uint2 windows =
        ((global const uint2 *)(job->zeroed + job->layout->windows_of_event))[middle->event];
    if (!windows.y) return ALL_LANES;
    global const float *lows = (global const float *)job->zeroed + job->layout->window_lows;
    global const float *highs = (global const float *)job->zeroed + job->layout->window_highs;
    const real z = middle->z - middle->r * c;
    whole place = (whole)windows.x;
    for (uint left = windows.y; left > 1; left -= left / 2)
        place = lanes_gather(lows, place + left / 2) <= z ? place + left / 2 : place;
    return (z >= lows[windows.x]) & (z <= lanes_gather(highs, place));
}

/* Every lane must have a row of the input. */
INLINE mask passes_further_cuts(const triplet_job *job, const middle_point *middle, bool top,
                                real x, real y, real z, real c, whole rows)
{
    mask passes = ALL_LANES;
    if (job->cuts->doublet_time_cut) passes = doublet_is_in_time(job, middle, top, x, y, z, rows);
    if (job->cuts->vertex_cut && lanes_bits(passes)) passes &= points_at_vertex(job, middle, c);
    return passes;
}

/* Moves the three times to the middle at the speed of light, and tests their chi2 about their
 * weighted mean, multiplied out. A pair that fails is neither good nor kinked, so it leaves Acts'
 * window as it is. Only the `live` lanes hold tops. */
INLINE void cut_on_triplet_time(const triplet_job *job, const middle_point *middle, uint bottom_row,
                                mask live, whole top_rows, pair_fit *fit)
{
    const triplet_cuts *cuts = job->cuts;
    if (!cuts->triplet_time_cut || !lanes_bits(live & (fit->good | fit->kinked))) return;
    global const float *x = input_column(job, IN_X), *y = input_column(job, IN_Y),
                       *z = input_column(job, IN_Z);
    const whole rows = live ? top_rows : (whole)bottom_row;
    const timing m = one_timing(job, middle->row);
    timing b = one_timing(job, bottom_row), t = timing_of(job, rows);
    b.time += distance_to(middle, (real)(x[bottom_row] - cuts->beam_x),
                          (real)(y[bottom_row] - cuts->beam_y), (real)z[bottom_row]);
    t.time -= distance_to(middle, lanes_gather(x, rows) - cuts->beam_x,
                          lanes_gather(y, rows) - cuts->beam_y, lanes_gather(z, rows));
    const real bm = b.time - m.time, bt = b.time - t.time, mt = m.time - t.time;
    const real spread = bm * bm * t.variance + bt * bt * m.variance + mt * mt * b.variance;
    const real weight = b.variance * m.variance + b.variance * t.variance + m.variance * t.variance;
    const mask is_in_time = spread <= weight * cuts->triplet_time_chi2;
    fit->good &= is_in_time;
    fit->kinked &= is_in_time;
}

#else

#define cut_on_triplet_time(job, middle, bottom_row, live, top_rows, fit)

#endif
