/* Devices, and the context: one device with its programs, memory pool and conditions cache.
   Any number of threads may share a context. Structs that start with `size` must have it set to
   their sizeof by the caller, so that later releases can add fields. */
#ifndef HEPCL_CONTEXT_H
#define HEPCL_CONTEXT_H

#include <hepcl/status.h>

typedef struct hepcl_context hepcl_context;

/* How kernels traverse the data. Both shapes run on any device and give the same bytes. */
typedef enum hepcl_shape {
    HEPCL_SHAPE_AUTO = 0, /* $HEPCL_SHAPE ("cpu" or "gpu"), else the one that suits the device */
    HEPCL_SHAPE_CPU = 1,  /* a work-item per task, with vector lanes */
    HEPCL_SHAPE_GPU = 2   /* a work-group per task */
} hepcl_shape;

typedef struct hepcl_device {
    size_t size;
    char name[256], platform[256], driver[256];
    bool is_gpu, is_cpu;
    bool rounds_correctly; /* without it, results may differ from other devices' in the last bit */
    uint32_t compute_units, max_group_size, float_lanes;
    uint64_t memory_bytes, max_buffer_bytes, local_bytes;
} hepcl_device;

/* The number of OpenCL devices on all platforms. Having none is not an error. */
HEPCL_API hepcl_status hepcl_device_count(size_t *count, hepcl_error *err);
HEPCL_API hepcl_status hepcl_device_describe(size_t index, hepcl_device *out, hepcl_error *err);

/* Zero means the default in every field. */
typedef struct hepcl_context_options {
    size_t size;
    /* "gpu", "cpu", an index or part of a name. Default: $HEPCL_DEVICE, else the best GPU, else a
       CPU. A device that is asked for and missing is an error. */
    const char *device;
    hepcl_shape shape;
    uint64_t memory_limit; /* bytes of device memory; default: what the device has */
    uint64_t pinned_limit; /* bytes of pinned host memory, past which tables are ordinary; 1 GiB */
    /* Bytes of uploaded payloads and derived products, past which those that no job is using
       leave, least recently used first. Default: 1 GiB, or half the memory limit if that is less.
     */
    uint64_t conditions_limit;
    /* For debugging kernels: fill every block with junk_byte before use, and fail a job that
       writes past the end of one. */
    bool check_memory;
    uint8_t junk_byte;
} hepcl_context_options;

typedef struct hepcl_context_counts {
    size_t size;
    uint64_t device_bytes, peak_device_bytes, pinned_bytes; /* in use or cached */
    uint64_t objects_created;                    /* OpenCL buffers, kernels, programs and queues */
    uint64_t programs_compiled, programs_loaded; /* from source; from our cache on disk */
    uint64_t jobs, reruns;
    /* The conditions cache. A fill is an upload or the making of a derived product, a hit a fill
       that was saved, and a wait a queue made to wait for another queue's fill. */
    uint64_t conditions_bytes, uploads, upload_bytes, upload_hits, products, product_hits;
    uint64_t fill_waits, fill_failures, evictions;
} hepcl_context_counts;

/* options may be null. */
HEPCL_API hepcl_status hepcl_context_create(const hepcl_context_options *options,
                                            hepcl_context **out, hepcl_error *err);

/* Objects made from a context keep it alive, so they may be released in any order. Like every
   release function, this one accepts null. */
HEPCL_API void hepcl_context_release(hepcl_context *context);

/* Valid as long as the context is. */
HEPCL_API const hepcl_device *hepcl_context_device(const hepcl_context *context);
HEPCL_API hepcl_shape hepcl_context_shape(const hepcl_context *context);
HEPCL_API void hepcl_context_count(const hepcl_context *context, hepcl_context_counts *out);

#endif
