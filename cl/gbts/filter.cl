/* Two Kalman filters that score a chain from the outside in: a parabola across the beam, in the
   frame of the head, and a line along it. */

typedef struct track_filter {
    float x0, x1, x2, p00, p01, p02, p11, p12, p22;
    float y0, y1, q00, q01, q11;
    float score;
    float u, signed_r; /* of the last point */
} track_filter;

/* The unit vector from the head's outer point to its inner one. */
INLINE float2 head_frame(float4 outer, float4 inner)
{
    const float2 step = inner.xy - outer.xy;
    return step / sqrt(step.x * step.x + step.y * step.y);
}

INLINE track_filter filter_start(float2 frame, float4 outer, float4 inner)
{
    return (track_filter){.x0 = outer.y * frame.x - outer.x * frame.y,
                          .p00 = 0.25f,
                          .p11 = 0.001f,
                          .p22 = 0.001f,
                          .y0 = outer.z,
                          .y1 = (inner.z - outer.z) / (fabs(inner.w) - fabs(outer.w)),
                          .q00 = 1.5f,
                          .q11 = 0.001f,
                          .u = outer.x * frame.x + outer.y * frame.y,
                          .signed_r = outer.w};
}

/* Returns false if the chain fails at this point. */
INLINE bool filter_step(const gbts_cuts *cuts, float2 frame, track_filter *own, float4 point)
{
    const float t = own->y1, secant2 = 1.0f + t * t, angle = cuts->scattering_angle * own->x2;
    const float scattering =
        cuts->material * (own->signed_r < 0.0f ? secant2 / (t * t) : secant2) * (angle * angle);
    const float u = point.x * frame.x + point.y * frame.y, r = fabs(point.w);

    const float a = u - own->u, b = 0.5f * a * a, p11 = own->p11 + scattering;
    const float p02 = own->p02 + a * own->p12 + b * own->p22, p12 = own->p12 + a * own->p22;
    const float mixed = own->p01 + a * p11 + b * own->p12, p01 = mixed + a * p02;
    const float p00 = own->p00 + a * own->p01 + b * own->p02 + a * mixed + b * p02;
    const float x0 = own->x0 + a * own->x1 + b * own->x2;
    const float residual_x = point.y * frame.x - point.x * frame.y - x0;
    const float weight_x = 1.0f / (p00 + cuts->sigma_x * cuts->sigma_x),
                pull_x = residual_x * weight_x;
    own->x0 = x0 + p00 * pull_x;
    own->x1 = own->x1 + a * own->x2 + p01 * pull_x;
    own->x2 = own->x2 + p02 * pull_x;
    own->p11 = p11 + a * own->p12 + a * p12 - p01 * weight_x * p01;
    own->p00 = p00 - p00 * weight_x * p00;
    own->p01 = p01 - p00 * weight_x * p01;
    own->p02 = p02 - p00 * weight_x * p02;
    own->p12 = p12 - p01 * weight_x * p02;
    own->p22 = own->p22 - p02 * weight_x * p02;

    const float d = r - fabs(own->signed_r), q11 = own->q11 + scattering;
    const float q01 = own->q01 + d * q11, q00 = own->q00 + d * own->q01 + d * q01;
    const float y0 = own->y0 + d * t, residual_y = point.z - y0;
    const float sigma_y = point.w < 0.0f ? cuts->sigma_y * t : cuts->sigma_y;
    const float weight_y = 1.0f / (q00 + sigma_y * sigma_y), pull_y = residual_y * weight_y;
    own->y0 = y0 + q00 * pull_y;
    own->y1 = t + q01 * pull_y;
    own->q00 = q00 - q00 * weight_y * q00;
    own->q01 = q01 - q00 * weight_y * q01;
    own->q11 = q11 - q01 * weight_y * q01;

    const float chi2_x = residual_x * pull_x, chi2_y = residual_y * pull_y;
    own->score += cuts->hit_reward - cuts->weight_x * chi2_x - cuts->weight_y * chi2_y;
    own->u = u;
    own->signed_r = point.w;
    return (chi2_x <= cuts->most_chi2_x) & (chi2_y <= cuts->most_chi2_y) &
           (fabs(own->score) <= FLT_MAX) & (fabs(own->x2) <= cuts->most_curvature) &
           (fabs(own->y0 - r * own->y1) <= cuts->most_fitted_z0);
}
