/* Strip mode: each point slides along its strips to fit the direction of the track. */
#if STRIPS

typedef struct vector3 {
    real x, y, z;
} vector3;

INLINE real dot3(vector3 a, vector3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE vector3 cross3(vector3 a, vector3 b)
{
    const vector3 product = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return product;
}

typedef struct strip_pair {
    vector3 outer_half, inner_half, separation, outer_centre;
} strip_pair;

INLINE vector3 input_vector(const triplet_job *job, uint column, whole rows)
{
    const vector3 vector = {lanes_gather(input_column(job, column), rows),
                            lanes_gather(input_column(job, column + 1), rows),
                            lanes_gather(input_column(job, column + 2), rows)};
    return vector;
}

INLINE strip_pair strips_of(const triplet_job *job, whole rows)
{
    strip_pair strips = {input_vector(job, IN_STRIP, rows), input_vector(job, IN_STRIP + 3, rows),
                         input_vector(job, IN_STRIP + 6, rows),
                         input_vector(job, IN_STRIP + 9, rows)};
    strips.outer_centre.x -= job->cuts->beam_x;
    strips.outer_centre.y -= job->cuts->beam_y;
    return strips;
}

/* Whether a track in this direction crosses both strips, and where it crosses the outer one. */
INLINE mask slide(const triplet_cuts *cuts, const strip_pair *strips, vector3 direction,
                  vector3 *position)
{
    const vector3 outer_normal = cross3(strips->outer_half, direction);
    const real scale = dot3(strips->inner_half, outer_normal);
    const real along_inner = dot3(strips->separation, outer_normal);
    const real along_outer = dot3(strips->separation, cross3(strips->inner_half, direction));
    const real limit = lanes_abs(scale) * cuts->strip_tolerance, share = along_outer / scale;
    position->x = strips->outer_centre.x + strips->outer_half.x * share;
    position->y = strips->outer_centre.y + strips->outer_half.y * share;
    position->z = strips->outer_centre.z + strips->outer_half.z * share;
    return !(lanes_abs(along_inner) > limit) & !(lanes_abs(along_outer) > limit);
}

/* What all pairs of one bottom have in common. */
typedef struct strip_bottom {
    strip_pair middle, bottom;
    real x, y; /* of the doublet, in the middle's frame */
    float sin_theta, forward_x, forward_y;
} strip_bottom;

INLINE doublet doublet_of_rows(const triplet_job *job, const middle_frame *frame, whole rows)
{
    return doublet_of(frame, true, lanes_gather(input_column(job, IN_X), rows) - job->cuts->beam_x,
                      lanes_gather(input_column(job, IN_Y), rows) - job->cuts->beam_y, (real)0.0f);
}

INLINE strip_bottom strip_bottom_of(const triplet_job *job, const middle_frame *frame,
                                    const bottom_doublet *bottom)
{
    const middle_point *middle = &frame->point;
    const doublet d = doublet_of_rows(job, frame, (whole)bottom->row);
    const float sin_theta = 1.0f / sqrt(1.0f + bottom->c * bottom->c);
    const strip_bottom common = {
        strips_of(job, (whole)middle->row), strips_of(job, (whole)bottom->row), d.x, d.y, sin_theta,
        middle->x / middle->r * sin_theta,  middle->y / middle->r * sin_theta};
    return common;
}

INLINE vector3 track_direction(const strip_bottom *common, real along, real across, real z)
{
    const vector3 direction = {common->forward_x * along - common->forward_y * across,
                               common->forward_x * across + common->forward_y * along, z};
    return direction;
}

/* (u, v, c) from the corrected positions. */
INLINE vector3 corrected_doublet(vector3 middle, real cos_phi, real sin_phi, vector3 other,
                                 bool top)
{
    const real dx = other.x - middle.x, dy = other.y - middle.y, dz = other.z - middle.z;
    const real inverse_chord2 = 1.0f / (dx * dx + dy * dy);
    const vector3 uvc = {(dx * cos_phi + dy * sin_phi) * inverse_chord2,
                         (dy * cos_phi - dx * sin_phi) * inverse_chord2,
                         (top ? dz : -dz) * lanes_sqrt(inverse_chord2)};
    return uvc;
}

/* Only the `live` lanes hold tops. No pair is kinked, since strip mode has no window. */
INLINE pair_fit fit_strip_pair(const triplet_job *job, const middle_frame *frame,
                               const bottom_doublet *bottom, const strip_bottom *common, mask live,
                               whole top_rows, real top_u, real top_v, real top_error,
                               real top_inverse_chord)
{
    const triplet_cuts *cuts = job->cuts;
    pair_fit fit = {(mask)0, (mask)0, (real)0.0f, (real)1.0f, (real)0.0f};
    const real du = top_u - bottom->u, a = (top_v - bottom->v) / du;
    const real twice_b = 2.0f * (bottom->v - a * bottom->u);
    const real z = bottom->c * common->sin_theta * lanes_sqrt(1.0f + a * a);
    vector3 at_middle, at_bottom, at_top;
    live &= (du != 0.0f) &
            slide(cuts, &common->middle, track_direction(common, (real)1.0f, a, z), &at_middle);
    if (!lanes_bits(live)) return fit;
    live &= slide(cuts, &common->bottom,
                  track_direction(common, 1.0f - twice_b * common->y, a + twice_b * common->x, z),
                  &at_bottom);
    if (!lanes_bits(live)) return fit;
    const whole rows = live ? top_rows : (whole)bottom->row;
    const doublet top = doublet_of_rows(job, frame, rows);
    const strip_pair top_strips = strips_of(job, rows);
    live &= slide(cuts, &top_strips,
                  track_direction(common, 1.0f - twice_b * top.y, a + twice_b * top.x, z), &at_top);

    const real r = lanes_sqrt(at_middle.x * at_middle.x + at_middle.y * at_middle.y);
    const real inverse_r = 1.0f / r;
    const real cos_phi = at_middle.x * inverse_r, sin_phi = at_middle.y * inverse_r;
    const vector3 inner = corrected_doublet(at_middle, cos_phi, sin_phi, at_bottom, false);
    const vector3 outer = corrected_doublet(at_middle, cos_phi, sin_phi, at_top, true);
    const real mean_c = 0.5f * (inner.z + outer.z), kink = inner.z - outer.z;
    const real error =
        frame->point.has_variances
            ? pair_error(&frame->point, bottom, mean_c * mean_c, top_error, top_inverse_chord)
            : (real)0.0f;
    fit = fit_pair(cuts, bottom, r, inner.x, inner.y, outer.x, outer.y, kink * kink, error);
    fit.good &= live & !is_far(bottom, kink * kink, error);
    fit.kinked = (mask)0;
    cut_on_triplet_time(job, &frame->point, bottom->row, live, top_rows, &fit);
    return fit;
}

#endif
