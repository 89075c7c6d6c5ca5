/* The natural logarithm from correctly rounded operations alone, so that all devices give the same
   bits. For finite arguments from 1e-37 on it is within 4 units in the last place. */
INLINE real hepcl_ln(real x)
{
    /* x = 2^exponent * m, with m between the square roots of 1/2 and 2. */
    const whole exponent = ((real_as_bits(x) + (0x3F800000u - 0x3F3504F3u)) >> 23) - 127;
    const real m = bits_as_real(real_as_bits(x) - (exponent << 23));
    const real q = (m - 1.0f) * ordinary_reciprocal(m + 1.0f), square = q * q;
    real series = lanes_fma(square, (real)(2.0f / 9), (real)(2.0f / 7));
    series = lanes_fma(series, square, (real)(2.0f / 5));
    series = lanes_fma(series, square, (real)(2.0f / 3));
    series = lanes_fma(series, square, (real)2.0f);
    return lanes_fma(to_real(exponent + 127) - 127.0f, (real)M_LN2_F, series * q);
}
