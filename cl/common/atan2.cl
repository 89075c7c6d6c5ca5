/* The angle atan2(y, x), from correctly rounded operations alone, so that all devices give the same
   bits. For finite arguments it is within 1.1 units in the last place, and it is 0 for (0, 0).

   t is the smaller of |x| and |y| over the larger. The series is a minimax fit of (atan t - t) /
   t^3 on [0, 1], good to 2.4e-9, and `lost` is what the rounding of t took from the angle. The
   angle is quarters * pi / 2 + sign * (t + rest), with the small parts added first. */
#define HEPCL_DEFINE_ATAN2(name, series_of, type, truth, size_of)                                  \
    INLINE type series_of(type s)                                                                  \
    {                                                                                              \
        type series = -0.00182580296f;                                                             \
        series = fma(series, s, (type)0.011057849f);                                               \
        series = fma(series, s, (type)-0.0314427726f);                                             \
        series = fma(series, s, (type)0.0582207516f);                                              \
        series = fma(series, s, (type)-0.0841859058f);                                             \
        series = fma(series, s, (type)0.1095725f);                                                 \
        series = fma(series, s, (type)-0.142651752f);                                              \
        series = fma(series, s, (type)0.199986309f);                                               \
        series = fma(series, s, (type)-0.333333015f);                                              \
        return series;                                                                             \
    }                                                                                              \
                                                                                                   \
    INLINE type name(type y, type x)                                                               \
    {                                                                                              \
        const type half_pi = 1.57079637f, half_pi_rest = -4.37113901e-8f, zero = 0.0f, one = 1.0f; \
        const truth steep = size_of(y) > size_of(x), backward = x < zero;                          \
        const type small = steep ? size_of(x) : size_of(y),                                        \
                   large = steep ? size_of(y) : size_of(x);                                        \
        const type t = large > zero ? small / large : zero, s = t * t;                             \
        const type series = series_of(s);                                                          \
        const type lost = large > zero ? fma(-t, large, small) / fma(large, s, large) : zero;      \
        const type rest = fma(series * s, t, lost);                                                \
        const type quarters = steep ? one : backward ? one + one : zero;                           \
        const type sign = steep != backward ? -one : one;                                          \
        const type base = quarters * half_pi, sum = base + sign * t;                               \
        const type dropped = sign * t - (sum - base);                                              \
        return copysign(sum + (dropped + fma(quarters, half_pi_rest, sign * rest)), y);            \
    }

HEPCL_DEFINE_ATAN2(hepcl_atan2, hepcl_atan_series, float, bool, fabs)
HEPCL_DEFINE_ATAN2(lanes_atan2, lanes_atan_series, real, mask, lanes_abs)
