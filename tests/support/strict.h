/* A function table that holds its caller to the rules of OpenCL 1.2 that PoCL forgives.

   Commands  None is empty. A launch has a local size, of at most 256, that divides the global one.
   Kernels   One serves one queue. Its arguments take at most 1024 bytes, its local memory fits the
             device, and its buffers are alive and not mapped.
   Events    Only those of a flushed queue are polled, or waited for by another queue, which is of
             the same context.
   The host  A read delivers its bytes only at a wait, and the source of a write stays unchanged
             until then. No write blocks: Intel's driver returns from one before it has landed.
   Programs  They are OpenCL C 1.2 without contraction, include paths or relaxed arithmetic, and ask
             for correct rounding exactly where the device has it. */
#ifndef HEPCL_TESTS_STRICT_H
#define HEPCL_TESTS_STRICT_H

#include "runtime/device/opencl.h"

#include <stdatomic.h>

typedef struct strict_state {
    atomic_int objects_created, live_objects; /* live_objects counts references, to events too */
    cl_ulong local_bytes;    /* if not 0, the local memory that the device claims */
    bool forgives;           /* a broken rule fails the call instead of aborting */
    const char *broken_rule; /* the rule that was broken last */
} strict_state;

extern strict_state strict;

const opencl_api *strict_table(void);

#endif
