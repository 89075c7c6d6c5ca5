/* The lane type that cuts and formulas are written over. Combine masks with &, | and !, and choose
   with ?: because a true lane is 1 in a scalar and -1 in a vector. */

#if LANES == 1

typedef float real;
typedef int mask;
typedef uint whole;

#define LANE_NUMBERS 0u
#define ALL_LANES 1
#define lanes_load(from) (*(from))
#define lanes_store(values, to) (*(to) = (values))
#define to_real(values) ((float)(values))
#define to_whole(values) ((uint)(values))
#define bits_as_real as_float
#define real_as_bits as_uint
#define lanes_bits(lanes) ((uint)((lanes) != 0))
#define lanes_sqrt sqrt
#define lanes_abs fabs
#define lesser fmin
#define greater fmax
#define lanes_compress(values, bits) (values)
#define lanes_gather(column, rows) ((column)[rows])

INLINE void lanes_gather8(global const float8 *table, whole row, real *values)
{
    vstore8(table[row], 0, values);
}

#else

#define LANES_PASTE(a, b) a##b
#define LANES_PASTE_VALUES(a, b) LANES_PASTE(a, b)
#define LANES_WIDE(name) LANES_PASTE_VALUES(name, LANES)

typedef LANES_WIDE(float) real;
typedef LANES_WIDE(int) mask;
typedef LANES_WIDE(uint) whole;

#if LANES == 8
#define LANE_NUMBERS ((whole)(0, 1, 2, 3, 4, 5, 6, 7))
#else
#define LANE_NUMBERS ((whole)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#endif
#define ALL_LANES ((mask)-1)
#define lanes_load(from) LANES_WIDE(vload)(0, from)
#define lanes_store(values, to) LANES_WIDE(vstore)(values, 0, to)
#define to_real(values) LANES_WIDE(convert_float)(LANES_WIDE(as_int)(values))
#define to_whole(values) LANES_WIDE(as_uint)(LANES_WIDE(convert_int)(values))
#define bits_as_real LANES_WIDE(as_float)
#define real_as_bits LANES_WIDE(as_uint)

#ifdef VENDOR_LANE_SQRT
#define lanes_sqrt VENDOR_LANE_SQRT
#else
#define lanes_sqrt sqrt
#endif

INLINE real lanes_abs(real values)
{
    return bits_as_real(real_as_bits(values) & 0x7FFFFFFFu);
}

/* Both give b if a is not a number. */
INLINE real lesser(real a, real b)
{
    return a < b ? a : b;
}

INLINE real greater(real a, real b)
{
    return a > b ? a : b;
}

/* Bit i is set if lane i is true. */
INLINE uint lanes_bits(mask lanes)
{
#ifdef VENDOR_LANE_BITS
    return VENDOR_LANE_BITS(lanes);
#else
    const whole each = LANES_WIDE(as_uint)(lanes) & (whole)1 << LANE_NUMBERS;
#if LANES == 8
    const uint4 four = each.lo | each.hi;
#else
    const uint4 four = each.lo.lo | each.lo.hi | each.hi.lo | each.hi.hi;
#endif
    return four.x | four.y | four.z | four.w;
#endif
}

/* Moves the lanes whose bit is set to the front, in order. */
INLINE real lanes_compress(real values, uint bits)
{
#ifdef VENDOR_LANE_PACK
    return VENDOR_LANE_PACK(values, bits);
#else
    float each[LANES];
    lanes_store(values, each);
    for (uint lane = 0, kept = 0; lane < LANES; lane++) {
        each[kept] = each[lane];
        kept += bits >> lane & 1;
    }
    return lanes_load(each);
#endif
}

/* As lanes_store, which PoCL does in three parts. */
INLINE void lanes_put(whole values, local uint *to)
{
#ifdef VENDOR_LOOSE_ALIGNMENT
    typedef whole loose __attribute__((aligned(4)));
    *(local loose *)to = values;
#else
    lanes_store(values, to);
#endif
}

/* Stores those lanes, and anything in the others. */
INLINE void lanes_pack(real values, uint bits, global float *to)
{
    lanes_store(lanes_compress(values, bits), to);
}

INLINE real lanes_gather(global const float *column, whole rows)
{
    uint places[LANES];
    float values[LANES];
    lanes_store(rows, places);
    for (uint lane = 0; lane < LANES; lane++) values[lane] = column[places[lane]];
    return lanes_load(values);
}

/* The eight values of each lane's row. Whole rows are loaded, and transposed by three deals. */
INLINE void lanes_gather8(global const float8 *table, whole rows, real *values)
{
    uint places[LANES];
    lanes_store(rows, places);
#pragma unroll
    for (uint i = 0; i < 8; i++)
#if LANES == 8
        values[i] = table[places[i]];
#else
        values[i] = (real)(table[places[2 * i]], table[places[2 * i + 1]]);
#endif
#pragma unroll
    for (uint deal = 0; deal < 3; deal++) {
        real dealt[8];
#pragma unroll
        for (uint i = 0; i < 4; i++) {
            dealt[i] = (real)(values[2 * i].even, values[2 * i + 1].even);
            dealt[i + 4] = (real)(values[2 * i].odd, values[2 * i + 1].odd);
        }
#pragma unroll
        for (uint i = 0; i < 8; i++) values[i] = dealt[i];
    }
}

#endif

#define lanes_fma fma

/* Correctly rounded, for arguments from 1e-30 to 1e30 only. */
#ifndef VENDOR_ORDINARY_ARITHMETIC
#define ordinary_reciprocal(x) (1.0f / (x))
#define ordinary_sqrt lanes_sqrt
#endif

/* The bits of the first `count` lanes. */
INLINE uint first_lanes(uint count)
{
    return (1u << min(count, (uint)LANES)) - 1;
}

/* The first `count` values, and in any further lanes the last of them. */
INLINE real lanes_load_some(global const float *from, uint count)
{
    return count >= LANES ? lanes_load(from)
                          : lanes_gather(from, min(LANE_NUMBERS, (whole)(count - 1)));
}

/* The places of the lowest and highest set bit; there must be one. */
INLINE uint highest_bit(uint bits)
{
    return 31 - clz(bits);
}

INLINE uint lowest_bit(uint bits)
{
    return popcount(~bits & (bits - 1));
}
