/* The definitions that every program starts with. The host defines GROUP, the number of work-items
   in a group, and LANES, the number of floats that a work-item handles at once. In the CPU shape
   GROUP is 1, and in the GPU shape LANES is 1. */

/* By default a compiler may fuse a product and a sum, which gives other bytes on other devices. */
#pragma OPENCL FP_CONTRACT OFF

#ifndef __ENDIAN_LITTLE__
#error "hepcl needs a little-endian device"
#endif

#define uint32_t uint
#define uint64_t ulong

#define INLINE static inline __attribute__((always_inline))

/* For a large function. PoCL makes three copies of a kernel and of all that is inlined in it. It
   also inlines every function that asks about its item or group, so this one must not. */
#if GROUP == 1
#define COMPILED_ONCE static VENDOR_TARGET __attribute__((noinline))
#else
#define COMPILED_ONCE INLINE
#endif

/* Without this hint, Intel's CPU driver tries to vectorise code that has lanes already, and
   compiles ten times as long. */
#if LANES > 1
#define VECTORISED __attribute__((vec_type_hint(float8)))
#else
#define VECTORISED
#endif
#define KERNEL \
    kernel VECTORISED VENDOR_TARGET __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

/* A kernel whose items keep many values at once. See vendor.cl for what that changes. */
#define HEAVY_KERNEL VENDOR_HEAVY KERNEL

/* Put this before a do loop in place of the pragma, for which Mesa 22 makes invalid SPIR-V. */
#ifdef RUSTICL
#define NOT_UNROLLED
#else
#define NOT_UNROLLED _Pragma("unroll 1")
#endif

#define NONE 0xFFFFFFFFu

/* The address space of a group's working lists. A program may define it as global. */
#ifndef SCRATCH
#define SCRATCH local
#endif
