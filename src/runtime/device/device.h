/* An OpenCL device with what the runtime knows about it, and how a context gets one. */
#ifndef HEPCL_RUNTIME_DEVICE_H
#define HEPCL_RUNTIME_DEVICE_H

#include "runtime/device/vendor_options.h"

#include <hepcl/context.h>

/* The type of clCreateBufferNV, from the extension cl_nv_create_buffer. */
typedef cl_mem placed_buffer_maker(cl_context context, cl_mem_flags flags, cl_bitfield placement,
                                   size_t size, void *host, cl_int *code);
enum { PLACE_IN_HOST = 1 };

typedef struct device_entry {
    hepcl_device about;
    cl_device_id id;
    cl_platform_id platform;
    /* If set, pinned blocks come from it, and kernels can write to them across the bus. */
    placed_buffer_maker *make_placed_buffer;
    bool is_part, is_adopted; /* a sub-device, or the caller's; we hold a reference to either */
    bool shares_host_memory;
    vendor_options compiler;
    char versions[520]; /* the OpenCL versions of the platform and of the device */
} device_entry;

typedef struct device_list {
    device_entry *entries;
    size_t count, capacity;
} device_list;

/* The caller frees list->entries, even after a failure. */
hepcl_status device_list_all(const opencl_api *cl, device_list *list, hepcl_error *err);

/* device_choice.c: appends the devices that spec names, which is the `device` of
   hepcl_context_options, or null for the best. The caller frees chosen->entries. */
hepcl_status device_list_choose(const device_list *list, const char *spec, device_list *chosen,
                                hepcl_error *err);

hepcl_status device_adopt(const opencl_api *cl, cl_device_id id, device_entry *out,
                          hepcl_error *err);

/* Replaces a CPU device by a sub-device if it has more than `cores` cores, or more than the
   affinity mask. With 0, only the mask counts. */
hepcl_status device_limit_cores(const opencl_api *cl, uint32_t cores, device_entry *device,
                                hepcl_error *err);

bool device_is_pocl(const device_entry *device);
void device_release(const opencl_api *cl, const device_entry *device);

#endif
