/* The part of a context that the OpenCL driver knows: its device, its handle and a queue for
   housekeeping. The pool, the programs and the conditions cache need no more of a context than
   this, so they do not depend on the hepcl_context that owns them. */
#ifndef HEPCL_RUNTIME_DRIVER_CONTEXT_H
#define HEPCL_RUNTIME_DRIVER_CONTEXT_H

#include "runtime/device/device.h"

#include <stdatomic.h>

typedef struct driver_context {
    const opencl_api *cl;
    device_entry device;
    cl_context handle;
    cl_command_queue service; /* maps and touches new blocks, so that no job's queue waits */
    hepcl_waiting waiting;
    atomic_int lost; /* the code with which the first command ended abnormally, or 0 */
    atomic_uint_least64_t objects_created;
} driver_context;

#endif
