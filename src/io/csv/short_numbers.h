/* The scan functions of numbers.h, faster for numbers of few digits and no exponent. Without them,
   reading a file of hits takes 40 % more instructions. The text must end in something that is no
   digit. */
#ifndef HEPCL_IO_SHORT_NUMBERS_H
#define HEPCL_IO_SHORT_NUMBERS_H

#include "io/numbers.h"

#include <string.h>

enum { EXACT_DIGITS = 15 };

static inline const char *add_digits(const char *at, uint64_t *value)
{
    for (; *at >= '0' && *at <= '9'; at++) *value = 10 * *value + (uint64_t)(*at - '0');
    return at;
}

static inline const char *scan_short_unsigned(const char *begin, const char *end, uint64_t *out)
{
    uint64_t value = 0;
    const char *at = add_digits(begin, &value);
    *out = value;
    return at > begin && at - begin <= EXACT_DIGITS ? at : scan_unsigned(begin, end, out);
}

static inline const char *scan_short_float(const char *begin, const char *end, float *out)
{
    static const double tens[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool is_negative = *begin == '-';
    uint64_t value = 0;
    const char *point = add_digits(begin + is_negative, &value),
               *at = *point == '.' ? add_digits(point + 1, &value) : point;
    const ptrdiff_t decimals = at > point ? at - point - 1 : 0,
                    digits = point - begin - is_negative + decimals;
    if (!digits || digits > EXACT_DIGITS || *at == 'e' || *at == 'E')
        return scan_float(begin, end, out);
    /* The digits and the power of ten are exact as doubles, so their quotient is the nearest
       double. Rounding that to a float can only go wrong if it lies halfway between two floats. */
    const double nearest = (double)(int64_t)value / tens[decimals];
    uint64_t bits = 0;
    memcpy(&bits, &nearest, sizeof bits);
    if ((bits & 0x1FFFFFFF) == 0x10000000) return scan_float(begin, end, out);
    *out = (float)(is_negative ? -nearest : nearest);
    return at;
}

#endif
