/* The start of every program. The host defines GROUP, the work-items of a group, and LANES, the
   floats that one of them handles at once: GROUP is 1 in the CPU shape and LANES in the GPU shape.
 */

/* Fusing is up to the compiler by default, which gives other bytes on other devices. */
#pragma OPENCL FP_CONTRACT OFF

#ifndef __ENDIAN_LITTLE__
#error "hepcl needs a little-endian device"
#endif

#define uint32_t uint
#define uint64_t ulong

#define INLINE static inline __attribute__((always_inline))

/* Else Intel's CPU driver tries to vectorise the lanes again, and compiles ten times as long. */
#if LANES > 1
#define VECTORISED __attribute__((vec_type_hint(float8)))
#else
#define VECTORISED
#endif
#define KERNEL kernel VECTORISED __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

/* Before a do loop, in place of the pragma: with that, Mesa 22 makes invalid SPIR-V. */
#ifdef RUSTICL
#define NOT_UNROLLED
#else
#define NOT_UNROLLED _Pragma("unroll 1")
#endif

#define NONE 0xFFFFFFFFu

/* Where a group keeps its working lists. A program may define it as global. */
#ifndef SCRATCH
#define SCRATCH local
#endif
