/* The OpenCL function table that all tests use. It passes calls on to the table of strict.h, counts
   them, and can fail one, hold an upload back or pose as another device. A test steers it through
   the global `shim`. */
#ifndef HEPCL_TESTS_SHIM_H
#define HEPCL_TESTS_SHIM_H

#include "support/strict.h"

typedef struct shim_state {
    atomic_int calls, waits, polls, reads, writes;
    atomic_int waits_for_ended; /* those of the waits that were for an event which had ended */
    atomic_size_t bytes_read;

    /* `calls` counts the calls that can be made to fail. The one of this number gets failing_code.
     */
    int failing_call;
    cl_int failing_code;
    int failing_buffers;        /* this many of the next buffers are refused for lack of memory */
    size_t failing_write_bytes; /* the next write of this size cannot be enqueued */

    atomic_size_t held_write_bytes; /* the next write of this size waits for `gate` */
    cl_event gate, held_write;
    bool held_write_fails; /* that write is reported as failed once it has ended */
    bool commands_fail;    /* every command is reported as failed once it has ended */

    /* The rest makes the device pose as another. Zero or null leaves a property as it is. */
    const char *platform_name, *device_name, *driver_version, *extra_options;
    size_t max_group_size;
    const char *narrow_kernel; /* this kernel allows groups of at most narrow_group_size */
    size_t narrow_group_size;
    bool is_indivisible, promises_no_rounding, refuses_rounding;
    atomic_int builds_with_rounding;
    atomic_int builds_with_many_registers; /* they are all refused, as PoCL would do */
    cl_uint float_lanes;
    cl_uint gpu_vendor; /* the device is a GPU of this vendor */
    /* What Intel's extensions tell of a GPU. */
    cl_uint threads_of_engine;
    size_t sub_group_sizes[3];
    bool places_buffers; /* the platform has clCreateBufferNV */
} shim_state;

extern shim_state shim;

const opencl_api *shim_table(void);

/* Lets the write that held_write_bytes has held back proceed. */
void shim_open_gate(void);

#endif
