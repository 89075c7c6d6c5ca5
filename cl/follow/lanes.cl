/* The sweeps give each seed a lane, and take all lanes through the same steps under masks, so one
   text serves both shapes. These are the helpers for that, and the arithmetic of the formulas.

   On a GPU an item has one lane, and a test for any lane could be an ordinary branch. But the items
   of a warp then drift apart in the nested loops, and in batches the sweeps take up to twice as
   long. So where a warp can vote, it takes every branch together, as the lanes of a CPU do. Hence
   any_lane may stand only where all lanes go, and never within FOR_EACH_LANE. */

#ifdef WARP
#define any_lane warp_any
#else
#define any_lane(lanes) (lanes_bits(lanes) != 0)
#endif
/* Guards a short computation that does no harm in the other lanes. A GPU is quicker without the
   branch, since it can then overlap the computation with its neighbours. */
#define is_wanted_by(lanes) (LANES == 1 || any_lane(lanes))
#define NO_LANES ((mask)0)
#define ones(lanes) ((lanes) ? (whole)1 : (whole)0)

#if LANES == 1
#define FOR_EACH_LANE(lane, lanes) \
    for (uint lane = 0, lane##_bits = (lanes); lane##_bits; lane##_bits = 0)
#else
#define FOR_EACH_LANE(lane, lanes)                   \
    for (uint lane, lane##_bits = lanes_bits(lanes); \
         lane##_bits && (lane = lowest_bit(lane##_bits), true); lane##_bits &= lane##_bits - 1)
#endif

/* One lane of a variable, to read or to assign. */
#define WHOLE_LANE(values, lane) (((uint *)&(values))[lane])
#define REAL_LANE(values, lane) (((float *)&(values))[lane])

#define UNROLLED_FOR _Pragma("unroll") for
#define ROLLED_FOR _Pragma("unroll 1") for

/* Unlike fma itself, this takes constants beside vectors. */
INLINE real multiply_add(real a, real b, real c)
{
    return lanes_fma(a, b, c);
}

INLINE real dot2(real a, real x, real b, real y)
{
    return lanes_fma(a, x, b * y);
}

INLINE real dot3(real a, real x, real b, real y, real c, real z)
{
    return lanes_fma(a, x, lanes_fma(b, y, c * z));
}

/* These two keep a NaN, so that it goes on to fail the next test. */
INLINE real at_least(real value, real bound)
{
    return value < bound ? bound : value;
}

INLINE real at_most(real value, real bound)
{
    return value > bound ? bound : value;
}

/* Quotients and roots take a fifth of a GPU's time unless they use the forms for ordinary
   arguments. Clamping to that range keeps the bytes the same on every device. */
INLINE real ordinary(real value)
{
    return at_most(at_least(value, 1e-30f), 1e30f);
}

INLINE real inverse_of_positive(real value)
{
    return ordinary_reciprocal(ordinary(value));
}

INLINE real inverse_of(real value)
{
    const real inverse = inverse_of_positive(lanes_abs(value));
    return value < 0.0f ? -inverse : inverse;
}

INLINE real root_of(real value)
{
    return ordinary_sqrt(ordinary(value));
}

INLINE real length_of(real x, real y)
{
    return root_of(dot2(x, x, y, y));
}

/* Returns atan(x) / x for |x| up to 1, by the series of atan2.cl. */
INLINE real small_atan_ratio(real x)
{
    const real square = x * x;
    return multiply_add(lanes_atan_series(square), square, 1.0f);
}

INLINE real atan_ratio(real x)
{
    const mask is_large = lanes_abs(x) > 1.0f;
    if (!any_lane(is_large)) return small_atan_ratio(x);
    const real inverse = inverse_of_positive(lanes_abs(x));
    const real ratio = small_atan_ratio(is_large ? inverse : x);
    return is_large ? multiply_add(-inverse, ratio, M_PI_2_F) * inverse : ratio;
}
