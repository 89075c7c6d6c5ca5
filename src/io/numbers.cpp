// Wraps std::from_chars and std::to_chars, which C lacks: they are exact and ignore the locale.
#include "io/numbers.h"

#include <charconv>
#include <cmath>
#include <cstring>

namespace
{

template <typename Number> std::errc parse(const char *begin, const char *end, Number *out)
{
    if (end - begin > 1 && begin[0] == '+' && begin[1] != '-') begin++;
    const std::from_chars_result result = std::from_chars(begin, end, *out);
    return result.ptr == end ? result.ec : std::errc::invalid_argument;
}

template <typename Number> const char *scan(const char *begin, const char *end, Number *out)
{
    const std::from_chars_result result = std::from_chars(begin, end, *out);
    return result.ec == std::errc() ? result.ptr : nullptr;
}

template <typename Real> bool parse_real(const char *begin, const char *end, Real *out)
{
    const std::errc error = parse(begin, end, out);
    if (error != std::errc::result_out_of_range) return error == std::errc();
    long double wide = 0;
    if (parse(begin, end, &wide) != std::errc()) return false;
    *out = static_cast<Real>(wide);
    return true;
}

template <typename Number> char *format(char *to, const void *from)
{
    Number value;
    std::memcpy(&value, from, sizeof value);
    return std::to_chars(to, to + NUMBER_TEXT_MAX, value).ptr;
}

} // namespace

bool parse_float(const char *begin, const char *end, float *out)
{
    return parse_real(begin, end, out);
}

bool parse_double(const char *begin, const char *end, double *out)
{
    return parse_real(begin, end, out);
}

bool parse_unsigned(const char *begin, const char *end, uint64_t *out)
{
    if (parse(begin, end, out) == std::errc()) return true;
    double real = 0;
    if (!parse_real(begin, end, &real) || !(real >= 0 && real < LEAST_INEXACT_WHOLE) ||
        real != std::floor(real))
        return false;
    *out = static_cast<uint64_t>(real);
    return true;
}

bool parse_hexadecimal(const char *begin, const char *end, uint64_t *out)
{
    const std::from_chars_result result = std::from_chars(begin, end, *out, 16);
    return result.ptr == end && result.ec == std::errc();
}

const char *scan_float(const char *begin, const char *end, float *out)
{
    return scan(begin, end, out);
}

const char *scan_double(const char *begin, const char *end, double *out)
{
    return scan(begin, end, out);
}

const char *scan_unsigned(const char *begin, const char *end, uint64_t *out)
{
    return scan(begin, end, out);
}

char *format_number(char *to, const void *value, hepcl_type type)
{
    switch (type) {
    case HEPCL_F32: return format<float>(to, value);
    case HEPCL_F64: return format<double>(to, value);
    case HEPCL_U8: return format<uint8_t>(to, value);
    case HEPCL_U16: return format<uint16_t>(to, value);
    case HEPCL_U32: return format<uint32_t>(to, value);
    case HEPCL_U64: return format<uint64_t>(to, value);
    case HEPCL_I32: return format<int32_t>(to, value);
    case HEPCL_I64: return format<int64_t>(to, value);
    }
    return to;
}
