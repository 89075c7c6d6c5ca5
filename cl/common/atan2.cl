/* atan2 from correctly rounded operations alone, so that all devices give the same bits.
   For finite arguments it is within 1.1 units in the last place; hepcl_atan2(0, 0) is 0. */
INLINE float hepcl_atan2(float y, float x)
{
    const float half_pi = 1.57079637f, half_pi_rest = -4.37113901e-8f;
    const bool steep = fabs(y) > fabs(x), backward = x < 0.0f;
    const float small = steep ? fabs(x) : fabs(y), large = steep ? fabs(y) : fabs(x);
    const float t = large > 0.0f ? small / large : 0.0f, s = t * t;

    /* A minimax fit of (atan t - t) / t^3 on [0, 1], good to 2.4e-9. */
    float series = -0.00182580296f;
    series = fma(series, s, 0.011057849f);
    series = fma(series, s, -0.0314427726f);
    series = fma(series, s, 0.0582207516f);
    series = fma(series, s, -0.0841859058f);
    series = fma(series, s, 0.1095725f);
    series = fma(series, s, -0.142651752f);
    series = fma(series, s, 0.199986309f);
    series = fma(series, s, -0.333333015f);
    /* What rounding t took from the angle. */
    const float lost = large > 0.0f ? fma(-t, large, small) / fma(large, s, large) : 0.0f;
    const float rest = fma(series * s, t, lost);

    /* The angle is quarters * pi / 2 + sign * (t + rest), with the small parts added first. */
    const float quarters = steep ? 1.0f : backward ? 2.0f : 0.0f;
    const float sign = steep != backward ? -1.0f : 1.0f;
    const float base = quarters * half_pi, sum = base + sign * t;
    const float dropped = sign * t - (sum - base);
    return copysign(sum + (dropped + fma(quarters, half_pi_rest, sign * rest)), y);
}
