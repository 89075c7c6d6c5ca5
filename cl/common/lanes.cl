/* The types that cuts and formulas are written over: real, whole and mask are vectors of LANES
   values, or scalars if LANES is 1. Combine masks only with &, | and !, and choose with ?:, because
   a true lane is 1 in a scalar but -1 in a vector. */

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
#ifdef VENDOR_LANE_LOAD
#define lanes_load VENDOR_LANE_LOAD
#else
#define lanes_load(from) LANES_WIDE(vload)(0, from)
#endif
#ifdef VENDOR_LANE_STORE
#define lanes_store VENDOR_LANE_STORE
#else
#define lanes_store(values, to) LANES_WIDE(vstore)(values, 0, to)
#endif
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

/* lesser and greater both return b if a is not a number. */
INLINE real lesser(real a, real b)
{
    return a < b ? a : b;
}

INLINE real greater(real a, real b)
{
    return a > b ? a : b;
}

/* Returns a word in which bit i is set if lane i is true. */
INLINE uint lanes_bits(mask lanes)
{
#ifdef VENDOR_LANE_BITS
    return VENDOR_LANE_BITS(lanes);
#else
    const whole bits = LANES_WIDE(as_uint)(lanes) & (whole)1 << LANE_NUMBERS;
#if LANES == 8
    const uint4 four = bits.lo | bits.hi;
#else
    const uint4 four = bits.lo.lo | bits.lo.hi | bits.hi.lo | bits.hi.hi;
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
    float compressed[LANES];
    lanes_store(values, compressed);
    for (uint lane = 0, kept = 0; lane < LANES; lane++) {
        compressed[kept] = compressed[lane];
        kept += bits >> lane & 1;
    }
    return lanes_load(compressed);
#endif
}

INLINE void lanes_put(whole values, local uint *to)
{
    lanes_store(values, to);
}

/* Stores the lanes whose bit is set next to each other. It writes all LANES values, so those behind
   them are junk. */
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

/* Loads the eight values of each lane's row, so that values[i] has value i of every row. Whole rows
   are loaded, and then transposed by dealing out the even and odd elements three times. */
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

/* These two are correctly rounded only for arguments from 1e-30 to 1e30, which lets a vendor's form
   be faster. */
#ifndef VENDOR_ORDINARY_ARITHMETIC
#define ordinary_reciprocal(x) (1.0f / (x))
#define ordinary_sqrt lanes_sqrt
#endif

/* Returns a word with a bit set for each of the first `count` lanes. */
INLINE uint first_lanes(uint count)
{
    return (1u << min(count, (uint)LANES)) - 1;
}

/* Loads `count` values without reading past them. Any further lanes repeat the last one. */
INLINE real lanes_load_some(global const float *from, uint count)
{
    return count >= LANES ? lanes_load(from)
                          : lanes_gather(from, min(LANE_NUMBERS, (whole)(count - 1)));
}

/* These two return the place of the highest and of the lowest set bit. At least one bit must be
   set. */
INLINE uint highest_bit(uint bits)
{
    return 31 - clz(bits);
}

INLINE uint lowest_bit(uint bits)
{
    return popcount(~bits & (bits - 1));
}
