/* A function table that passes calls on to the driver. It refuses the empty commands that only CPU
   drivers accept, counts, and can fail a call, hold an upload or pose as another device. */
#ifndef HEPCL_TESTS_SHIM_H
#define HEPCL_TESTS_SHIM_H

#include "runtime/opencl.h"

#include <stdatomic.h>

typedef struct shim_state {
    atomic_int objects_created, live_objects, waits, reads, writes, launches;
    atomic_size_t bytes_read;

    size_t failing_write_bytes; /* the next write of this size cannot be enqueued */
    size_t held_write_bytes;    /* the next write of this size waits for `gate` */
    cl_event gate, held_write;
    bool held_write_fails;      /* it is reported as failed once it has ended */
    atomic_int unflushed_waits; /* for the held write, before its queue was flushed */
    int failing_buffers;

    const char *platform_name, *driver_version, *extra_options;
    size_t max_group_size;
    cl_ulong local_bytes;
    cl_uint float_lanes;
} shim_state;

extern shim_state shim;

const opencl_api *shim_table(void);

/* Lets the held write go. */
void shim_open_gate(void);

#endif
