/* The function table of all tests. On top of the strict one, it counts calls, and can fail one,
   hold an upload or pose as another device. */
#ifndef HEPCL_TESTS_SHIM_H
#define HEPCL_TESTS_SHIM_H

#include "support/strict.h"

typedef struct shim_state {
    atomic_int calls, waits, polls, reads, writes;
    atomic_size_t bytes_read;

    int failing_call; /* the one of this number among `calls`, which are those that may fail */
    cl_int failing_code;
    int failing_buffers;
    size_t failing_write_bytes; /* the next write of this size cannot be enqueued */

    size_t held_write_bytes; /* the next write of this size waits for `gate` */
    cl_event gate, held_write;
    bool held_write_fails; /* it is reported as failed once it has ended */
    bool commands_fail;    /* and so are all */

    const char *platform_name, *device_name, *driver_version, *extra_options;
    size_t max_group_size;
    const char *narrow_kernel; /* allows only groups of narrow_group_size */
    size_t narrow_group_size;
    bool is_indivisible, promises_no_rounding, refuses_rounding;
    atomic_int builds_with_rounding;
    cl_uint float_lanes;
    cl_uint gpu_vendor;  /* if not 0, it is a GPU of this vendor */
    bool places_buffers; /* it has clCreateBufferNV */
} shim_state;

extern shim_state shim;

const opencl_api *shim_table(void);

/* Lets the held write go. */
void shim_open_gate(void);

#endif
