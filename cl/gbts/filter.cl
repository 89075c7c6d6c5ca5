/* Two Kalman filters that score a chain from the outside in: a parabola across the beam, in the
   frame of the head, and a line along it. */

/* x0 to x2 are the parabola's offset, slope and curvature at the last point, and p their
 * covariance. y0 and y1 are z and dz/dr there, and q their covariance. */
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

/* Moves both filters to a point and adds it. Returns false if the chain fails there. */
INLINE bool filter_step(const gbts_cuts *cuts, float2 frame, track_filter *state, float4 point)
{
    const float t = state->y1, secant2 = 1.0f + t * t, angle = cuts->scattering_angle * state->x2;
    const float scattering =
        cuts->material * (state->signed_r < 0.0f ? secant2 / (t * t) : secant2) * (angle * angle);
    const float u = point.x * frame.x + point.y * frame.y, r = fabs(point.w);

    const float a = u - state->u, b = 0.5f * a * a, p11 = state->p11 + scattering;
    const float p02 = state->p02 + a * state->p12 + b * state->p22,
                p12 = state->p12 + a * state->p22;
    const float mixed = state->p01 + a * p11 + b * state->p12, p01 = mixed + a * p02;
    const float p00 = state->p00 + a * state->p01 + b * state->p02 + a * mixed + b * p02;
    const float x0 = state->x0 + a * state->x1 + b * state->x2;
    const float residual_x = point.y * frame.x - point.x * frame.y - x0;
    const float weight_x = 1.0f / (p00 + cuts->sigma_x * cuts->sigma_x),
                pull_x = residual_x * weight_x;
    state->x0 = x0 + p00 * pull_x;
    state->x1 = state->x1 + a * state->x2 + p01 * pull_x;
    state->x2 = state->x2 + p02 * pull_x;
    state->p11 = p11 + a * state->p12 + a * p12 - p01 * weight_x * p01;
    state->p00 = p00 - p00 * weight_x * p00;
    state->p01 = p01 - p00 * weight_x * p01;
    state->p02 = p02 - p00 * weight_x * p02;
    state->p12 = p12 - p01 * weight_x * p02;
    state->p22 = state->p22 - p02 * weight_x * p02;

    const float d = r - fabs(state->signed_r), q11 = state->q11 + scattering;
    const float q01 = state->q01 + d * q11, q00 = state->q00 + d * state->q01 + d * q01;
    const float y0 = state->y0 + d * t, residual_y = point.z - y0;
    const float sigma_y = point.w < 0.0f ? cuts->sigma_y * t : cuts->sigma_y;
    const float weight_y = 1.0f / (q00 + sigma_y * sigma_y), pull_y = residual_y * weight_y;
    state->y0 = y0 + q00 * pull_y;
    state->y1 = t + q01 * pull_y;
    state->q00 = q00 - q00 * weight_y * q00;
    state->q01 = q01 - q00 * weight_y * q01;
    state->q11 = q11 - q01 * weight_y * q01;

    const float chi2_x = residual_x * pull_x, chi2_y = residual_y * pull_y;
    state->score += cuts->hit_reward - cuts->weight_x * chi2_x - cuts->weight_y * chi2_y;
    state->u = u;
    state->signed_r = point.w;
    return (chi2_x <= cuts->most_chi2_x) & (chi2_y <= cuts->most_chi2_y) &
           (fabs(state->score) <= FLT_MAX) & (fabs(state->x2) <= cuts->most_curvature) &
           (fabs(state->y0 - r * state->y1) <= cuts->most_fitted_z0);
}
