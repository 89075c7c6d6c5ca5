/* Faster forms of a few operations, each for one vendor's devices. Each has a portable form, here
   or in lanes.cl or group.cl, that gives the same bytes; -DPORTABLE selects those. */

#if defined(NVIDIA) && GROUP >= 32 && !defined(PORTABLE)
#define WARP 32

/* Returns the sum over the warp's lanes up to and including this one. All lanes must call it. */
INLINE uint warp_running_sum(uint value)
{
#pragma unroll
    for (uint step = 1; step < WARP; step *= 2)
        __asm__ volatile("{ .reg .u32 before; .reg .pred exists;"
                         "  shfl.sync.up.b32 before|exists, %0, %1, 0, 0xffffffff;"
                         "  @exists add.u32 %0, %0, before; }"
                         : "+r"(value)
                         : "r"(step));
    return value;
}

INLINE uint warp_last(uint value)
{
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, 31, 31, 0xffffffff;" : "+r"(value));
    return value;
}

/* Returns whether any lane of the warp has a value other than 0. All lanes must call it. */
INLINE bool warp_any(int value)
{
    __asm__ volatile("{ .reg .pred any; setp.ne.s32 any, %0, 0;"
                     "  vote.sync.any.pred any, any, 0xffffffff; selp.s32 %0, 1, 0, any; }"
                     : "+r"(value));
    return value;
}

/* These two take the steps of NVIDIA's correctly rounded 1 / x and sqrt, but leave out the branch
   for extreme values. */
#define VENDOR_ORDINARY_ARITHMETIC

INLINE float ordinary_reciprocal(float x)
{
    float guess;
    __asm__("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    return fma(guess, -fma(x, guess, -1.0f), guess);
}

INLINE float ordinary_sqrt(float x)
{
    float inverse;
    __asm__("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    const float guess = x * inverse;
    return fma(fma(-guess, guess, x), 0.5f * inverse, guess);
}

#define warp_barrier() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")

#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define VENDOR_LOWER_LONG atom_min
#endif

#if LANES == 16 && defined(__AVX512F__) && defined(__AVX512DQ__) && !defined(PORTABLE)
#define VENDOR_LANE_BITS(lanes) ((uint)__builtin_ia32_cvtd2mask512(lanes))
#define VENDOR_LANE_PACK(values, bits) \
    __builtin_ia32_compresssf512_mask(values, values, (ushort)(bits))
#define VENDOR_LANE_SQRT(values) __builtin_ia32_sqrtps512(values, 4 /* current rounding */)

#elif LANES == 8 && defined(__AVX2__) && !defined(PORTABLE)
#define VENDOR_LANE_BITS(lanes) ((uint)__builtin_ia32_movmskps256(as_float8(lanes)))
#define VENDOR_LANE_PACK(values, bits) \
    __builtin_ia32_permvarsf256(values, vendor_set_bit_places(bits))
#define VENDOR_LANE_SQRT(values) __builtin_ia32_sqrtps256(values)

#elif LANES == 8 && defined(__aarch64__) && !defined(PORTABLE)
/* The lanes are two registers of NEON. These are LLVM's own names for its instructions, since PoCL
   does not tell the compiler's front end that there is NEON. */
__attribute__((const)) uint vendor_added(uint4 values) __asm__("llvm.aarch64.neon.uaddv.i32.v4i32");
__attribute__((const)) uchar16 vendor_bytes(uchar16 low, uchar16 high,
                                            uchar16 places) __asm__("llvm.aarch64.neon.tbl2.v16i8");

INLINE uint vendor_lane_bits(int8 lanes)
{
    const uint8 bits = as_uint8(lanes) & (uint8)(1, 2, 4, 8, 16, 32, 64, 128);
    return vendor_added(bits.lo | bits.hi);
}

INLINE float8 vendor_permuted(float8 values, int8 places)
{
    const uint8 bytes = (as_uint8(places) & 7u) * 0x04040404u + 0x03020100u;
    const uchar16 low = as_uchar16(values.lo), high = as_uchar16(values.hi);
    return (float8)(as_float4(vendor_bytes(low, high, as_uchar16(bytes.lo))),
                    as_float4(vendor_bytes(low, high, as_uchar16(bytes.hi))));
}

#define VENDOR_LANE_BITS vendor_lane_bits
#define VENDOR_LANE_PACK(values, bits) vendor_permuted(values, vendor_set_bit_places(bits))

/* PoCL's vload fetches halves of registers, and joins them. */
#define VENDOR_LANE_LOAD(from)                                        \
    ({                                                                \
        __typeof__(vload8(0, from)) vendor_loaded;                    \
        __builtin_memcpy(&vendor_loaded, from, sizeof vendor_loaded); \
        vendor_loaded;                                                \
    })
#endif

#if LANES == 8 && defined(VENDOR_LANE_PACK)
/* The places of the set bits of each byte, as hexadecimal digits from the right. Each macro lists
 * the bytes without and then with its bit, given the digits of the higher bits. */
#define VENDOR_PLACES_0(higher) (higher), (higher) << 4
#define VENDOR_PLACES_1(higher) VENDOR_PLACES_0(higher), VENDOR_PLACES_0((higher) << 4 | 1)
#define VENDOR_PLACES_2(higher) VENDOR_PLACES_1(higher), VENDOR_PLACES_1((higher) << 4 | 2)
#define VENDOR_PLACES_3(higher) VENDOR_PLACES_2(higher), VENDOR_PLACES_2((higher) << 4 | 3)
#define VENDOR_PLACES_4(higher) VENDOR_PLACES_3(higher), VENDOR_PLACES_3((higher) << 4 | 4)
#define VENDOR_PLACES_5(higher) VENDOR_PLACES_4(higher), VENDOR_PLACES_4((higher) << 4 | 5)
#define VENDOR_PLACES_6(higher) VENDOR_PLACES_5(higher), VENDOR_PLACES_5((higher) << 4 | 6)
#define VENDOR_PLACES_7(higher) VENDOR_PLACES_6(higher), VENDOR_PLACES_6((higher) << 4 | 7)
constant uint vendor_byte_places[256] = {VENDOR_PLACES_7(0u)};

INLINE int8 vendor_set_bit_places(uint bits)
{
    return as_int8((uint8)vendor_byte_places[bits] >> (uint8)(0, 4, 8, 12, 16, 20, 24, 28));
}
#endif

/* On Arm, Debian builds PoCL's functions with these features, and LLVM inlines them only into a
   caller that has them too. Otherwise every fma, min and vload would be a call with its values in
   memory. */
#if defined(__aarch64__) && defined(__linux__) && !defined(PORTABLE)
#define VENDOR_TARGET __attribute__((target("v8a,outline-atomics")))
#else
#define VENDOR_TARGET
#endif

/* fetch_ahead uses the compiler's prefetch, because that of OpenCL does nothing in PoCL. */
#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(PORTABLE)
/* PoCL's vstore has three parts, and a load of the whole vector then waits for all of them. */
#define VENDOR_LANE_STORE(values, to)                                     \
    ({                                                                    \
        const __typeof__(lanes_load(to)) vendor_stored = (values);        \
        (void)__builtin_memcpy(to, &vendor_stored, sizeof vendor_stored); \
    })
#define fetch_ahead(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define fetch_ahead(address)
#endif

/* Left alone, Intel's compiler prefers wide sub-groups even if their items' values do not fit in
   the registers. AMD's takes every register that there is, and so leaves room for too few waves to
   hide a load. Its GPUs that are not named here have fewer registers, and would spill too much. */
#if VENDOR_SUB_GROUP && GROUP >= VENDOR_SUB_GROUP
#define VENDOR_HEAVY __attribute__((intel_reqd_sub_group_size(VENDOR_SUB_GROUP)))
#elif defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define VENDOR_CDNA
#define VENDOR_HEAVY __attribute__((amdgpu_waves_per_eu(2)))
#elif defined(__gfx1100__) || defined(__gfx1101__) || defined(__gfx1151__) || defined(__GFX12__)
#define VENDOR_HEAVY __attribute__((amdgpu_waves_per_eu(6)))
#else
#define VENDOR_HEAVY
#endif

/* Intel's older drivers empty the first cache when a barrier acquires global memory. A group's
   items share that cache, so it is enough that their writes have reached it, as in the later
   drivers. */
#if defined(VENDOR_FLUSHES) && !defined(PORTABLE)
#define vendor_barrier() (write_mem_fence(CLK_GLOBAL_MEM_FENCE), barrier(CLK_LOCAL_MEM_FENCE))
#endif

/* Hides a variable's value from the compiler, which then cannot move work that depends on it out of
   a loop. That keeps the results of such work from holding registers for the whole loop. */
#if defined(__AMDGCN__) && LANES == 1
#define vendor_forget(variable) __asm__ volatile("" : "+v"(variable))
#else
#define vendor_forget(variable) (void)0
#endif

/* For CDNA, the compiler joins two fma into one instruction on pairs of registers, and copies
   values to form the pairs. A kernel that is short of registers can use this form, which stays
   single. */
#if defined(VENDOR_CDNA) && LANES == 1
#define VENDOR_SINGLE_FMA(a, b, c)       \
    ({                                   \
        float vendor_sum = fma(a, b, c); \
        __asm__("" : "+v"(vendor_sum));  \
        vendor_sum;                      \
    })
#endif

/* Wraps the index of a read that may pass the end of a list, and whose value is then masked out.
   Oclgrind would report such a read, so the portable form clamps the index. */
#ifdef PORTABLE
#define lanes_within(index, end) min((uint)(index), (uint)(end)-1)
#else
#define lanes_within(index, end) (index)
#endif

/* These access a word that other groups write at the same time. OpenCL promises a whole word only
   through atomics, but on NVIDIA's GPUs and on CPUs an ordinary access is whole too. shared_peek
   may see an older value. */
#if (defined(NVIDIA) || defined(__x86_64__) || defined(__aarch64__)) && !defined(PORTABLE)
#define shared_load(word) (*(volatile global const uint *)(word))
#define shared_peek(word) (*(word))
#define shared_store(word, value) (*(volatile global uint *)(word) = (value))
#else
#define shared_load(word) atomic_or((volatile global uint *)(word), 0u)
#define shared_store atomic_xchg
/* On AMD's and Intel's GPUs an ordinary read is whole as well, but may stay in the first cache. */
#if (defined(__AMDGCN__) || defined(VENDOR_INTEL)) && !defined(PORTABLE)
#define shared_peek(word) (*(word))
#else
#define shared_peek shared_load
#endif
#endif
