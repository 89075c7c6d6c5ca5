/* Acts' cuts on doublets and triplets, over lanes. Brackets and the order of operations are part of
   the definition: they give Acts' bits. */

/* A middle, with the frame whose first axis points away from the beam line. */
typedef struct middle_frame {
    middle_point point;
    float cos_phi, sin_phi;
    float unused[2]; /* named, since padding would be copied uninitialised */
} middle_frame;

INLINE middle_frame frame_of(middle_point point)
{
    const middle_frame frame = {point, point.x * point.inverse_r, point.y * point.inverse_r};
    return frame;
}

/* The outer point's value minus the inner one's, for a doublet with a top or with a bottom. */
INLINE real outward(bool top, real other, float middle)
{
    return top ? other - middle : middle - other;
}

INLINE mask passes_rz_cuts(const triplet_cuts *cuts, const middle_point *middle, bool top, real z,
                           real r)
{
    const real dr = outward(top, r, middle->r), dz = outward(top, z, middle->z);
    const real crossing = middle->z * dr - middle->r * dz;
    const float2 z_limits = top ? middle->z_limits.zw : middle->z_limits.xy;
    return (dr >= (top ? cuts->top_dr_min : cuts->bottom_dr_min)) &
           (dr <= (top ? cuts->top_dr_max : cuts->bottom_dr_max)) & (dz >= cuts->dz_min) &
           (dz <= cuts->dz_max) & (crossing >= cuts->collision_min * dr) &
           (crossing <= cuts->collision_max * dr) & (lanes_abs(dz) <= cuts->cot_max * dr) &
           (z >= z_limits.x) & (z < z_limits.y);
}

/* In (u, v), every circle through the middle is a straight line. */
typedef struct doublet {
    real x, y, u, v;
    real inverse_chord2, inverse_chord;
    real c; /* cot theta */
} doublet;

INLINE doublet doublet_of(const middle_frame *frame, bool top, real x, real y, real z)
{
    const real dx = x - frame->point.x, dy = y - frame->point.y;
    doublet d;
    d.x = dx * frame->cos_phi + dy * frame->sin_phi;
    d.y = dy * frame->cos_phi - dx * frame->sin_phi;
    d.inverse_chord2 = ordinary_reciprocal(dx * dx + dy * dy);
    d.u = d.x * d.inverse_chord2;
    d.v = d.y * d.inverse_chord2;
    d.inverse_chord = ordinary_sqrt(d.inverse_chord2);
    d.c = outward(top, z, frame->point.z) * d.inverse_chord;
    return d;
}

/* The variance of c. */
INLINE real doublet_error(const triplet_job *job, const middle_point *middle, const doublet *d,
                          whole rows)
{
    const real var_r = middle->var_r + input_variance(job, IN_VAR_R, rows);
    const real var_z = middle->var_z + input_variance(job, IN_VAR_Z, rows);
    return d->inverse_chord2 * (var_z + d->c * d->c * var_r);
}

/* The cut of interactionPointCut: whether a track through both points can come from the beam. */
INLINE mask points_at_beam(const triplet_cuts *cuts, const middle_frame *frame, bool top,
                           const doublet *d, real r)
{
    const float impact = top ? cuts->impact_max : -cuts->impact_max, g = frame->point.inverse_r;
    const mask straight = lanes_abs(frame->point.r * d->y) <= impact * d->x;
    /* The circle through both points that misses the beam by impact_max. */
    const real offset = impact * (g * g), v0 = d->y > 0.0f ? -offset : offset;
    const real a = (d->v - v0) / (d->u + g), b = v0 + a * g;
    const mask reachable = straight | !(b * b * cuts->diameter2 > 1.0f + a * a);
    if (top || !cuts->extra_doublet_cut) return reachable;
    return reachable & !((r < 45.0f) & (lanes_abs(d->c) > 1.5f));
}

/* One bottom doublet, as it meets the tops. */
typedef struct bottom_doublet {
    uint row;
    float c, u, v, inverse_chord, error;
    float kink_limit;         /* on the squared change of c, at the lowest momentum */
    float kink_per_curvature; /* the same, per squared inverse diameter */
} bottom_doublet;

INLINE bottom_doublet bottom_of(const triplet_cuts *cuts, uint row, float c, float u, float v,
                                float inverse_chord, float error)
{
    const float inverse_sin2 = 1.0f + c * c;
    const bottom_doublet bottom = {row,
                                   c,
                                   u,
                                   v,
                                   inverse_chord,
                                   error,
                                   cuts->scattering * inverse_sin2,
                                   inverse_sin2 * cuts->scattering_per_curvature};
    return bottom;
}

/* The variance of the kink, which is the difference of the two doublets' c. c_product is the
 * product of these. */
INLINE real kink_variance(const middle_point *middle, real c_product, real bottom_error,
                          real bottom_inverse_chord, real top_error, real top_inverse_chord)
{
    return top_error + bottom_error +
           2.0f * (c_product * middle->var_r + middle->var_z) * bottom_inverse_chord *
               top_inverse_chord;
}

INLINE real pair_error(const middle_point *middle, const bottom_doublet *bottom, real c_product,
                       real top_error, real top_inverse_chord)
{
    return kink_variance(middle, c_product, (real)bottom->error, (real)bottom->inverse_chord,
                         top_error, top_inverse_chord);
}

/* A pair is "far" if its kink is too large for multiple scattering even at the lowest momentum. */
INLINE mask is_far(const bottom_doublet *bottom, real kink2, real error)
{
    return kink2 > error + bottom->kink_limit;
}

/* Every top whose c is further than this from the bottom's is far. The variance of a kink is at
   most twice the sum of the doublets' variances. */
INLINE real reach_of(const triplet_cuts *cuts, real c, real error, float largest_top_error)
{
    const real limit = 2.0f * (error + largest_top_error) + cuts->scattering * (1.0f + c * c);
    const real root = ordinary_sqrt(lesser(limit + 1e-30f, (real)1e30f));
    return 1.002f * root + 1e-6f * lanes_abs(c);
}

/* What a pair that is not far turns out to be. It may be neither kinked nor good. */
typedef struct pair_fit {
    mask kinked; /* its kink is too large for the pair's momentum */
    mask good;
    real b, s; /* the signed inverse diameter is b / sqrt(s) */
    real impact;
} pair_fit;

/* Each lane may have a bottom of its own. */
INLINE pair_fit fit_pairs(const triplet_cuts *cuts, real kink_per_curvature, real middle_r,
                          real bottom_u, real bottom_v, real top_u, real top_v, real kink2,
                          real error)
{
    const real du = top_u - bottom_u, a = (top_v - bottom_v) / du;
    pair_fit fit;
    fit.b = bottom_v - a * bottom_u;
    fit.s = 1.0f + a * a;
    fit.impact = lanes_abs((a - fit.b * middle_r) * middle_r);
    const real b2 = fit.b * fit.b;
    const mask stiff = (du != 0.0f) & !(fit.s < b2 * cuts->diameter2);
    fit.kinked = stiff & (kink2 > error + b2 / fit.s * kink_per_curvature);
    fit.good = stiff & !fit.kinked & (fit.impact <= cuts->impact_max);
    return fit;
}

INLINE pair_fit fit_pair(const triplet_cuts *cuts, const bottom_doublet *bottom, real middle_r,
                         real bottom_u, real bottom_v, real top_u, real top_v, real kink2,
                         real error)
{
    return fit_pairs(cuts, (real)bottom->kink_per_curvature, middle_r, bottom_u, bottom_v, top_u,
                     top_v, kink2, error);
}

/* For stiffness: the squared curvature limit, widened beyond the rounding in fit_pair. */
INLINE real softness_limit(const triplet_cuts *cuts, real inverse_chord)
{
    const real limit = 1.001f * cuts->inverse_diameter + 2e-6f * inverse_chord;
    return limit * limit;
}

/* Negative only if fit_pair would find the pair below the lowest momentum. It needs no division. */
INLINE real stiffness(const bottom_doublet *bottom, float limit, real top_u, real top_v)
{
    const real du = top_u - bottom->u, dv = top_v - bottom->v;
    const real cross = fma((real)bottom->v, du, -bottom->u * dv);
    return fma(-cross, cross, fma(fma(du, du, dv * dv), (real)limit, (real)1e-36f));
}
