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
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

#define NONE 0xFFFFFFFFu

/* Where a group keeps its working lists. A program may define it as global. */
#ifndef SCRATCH
#define SCRATCH local
#endif
