#ifndef HEPCL_RUNTIME_DEVICE_H
#define HEPCL_RUNTIME_DEVICE_H

#include "runtime/opencl.h"

#include <hepcl/context.h>

typedef struct device_entry {
    hepcl_device about;
    cl_device_id id;
    bool shares_host_memory;
    char versions[520]; /* of the platform and the device */
} device_entry;

/* spec is that of hepcl_context_options, or null for the best device. */
hepcl_status device_select(const opencl_api *cl, const char *spec, device_entry *out,
                           hepcl_error *err);

#endif
