/* Devices, and the context: one device with its programs, memory pool and conditions cache. */
#ifndef HEPCL_CONTEXT_H
#define HEPCL_CONTEXT_H

#include <hepcl/status.h>

typedef struct hepcl_context hepcl_context;

typedef struct hepcl_device {
    size_t size;
    char name[256], platform[256], driver[256];
    bool is_gpu, is_cpu;
    bool rounds_correctly; /* without it, results may differ from other devices' in the last bit */
    uint32_t vendor_id;    /* for a GPU, its maker's PCI id */
    uint32_t compute_units, max_group_size, float_lanes;
    uint64_t memory_bytes, max_buffer_bytes, local_bytes;
    /* The file of `hepcl tune-device` whose launch sizes are used; and a warning for the user if
       there is a file that had to be ignored. Each is empty otherwise. */
    char tuning_file[1024], tuning_warning[1024];
} hepcl_device;

/* Counts the OpenCL devices on all platforms. Having none is not an error. Threads: any. Errors:
   HEPCL_E_DEVICE. */
HEPCL_API hepcl_status hepcl_device_count(size_t *count, hepcl_error *err);

/* Describes the device with this index in the caller's struct, whose size must be set. Threads:
   any. Errors: HEPCL_E_DEVICE. */
HEPCL_API hepcl_status hepcl_device_describe(size_t index, hepcl_device *device, hepcl_error *err);

/* How kernels traverse the data. Both shapes run on any device and give the same bytes. */
typedef enum hepcl_shape {
    HEPCL_SHAPE_AUTO = 0, /* $HEPCL_SHAPE ("cpu" or "gpu"), else the one that suits the device */
    HEPCL_SHAPE_CPU = 1,  /* a work-item per task, with vector lanes */
    HEPCL_SHAPE_GPU = 2   /* a work-group per task */
} hepcl_shape;

typedef enum hepcl_waiting {
    HEPCL_WAIT_IN_DRIVER = 0, /* the quickest, but GPU drivers spin on a core */
    HEPCL_WAIT_ASLEEP = 1     /* naps of an eighth of the time waited so far, at most 1 ms */
} hepcl_waiting;

/* Zero means the default in every field. None of them changes a result. */
typedef struct hepcl_context_options {
    size_t size;
    /* "gpu", "cpu", an index or part of a name. Default: $HEPCL_DEVICE, else the best GPU, else a
       CPU. A device that is asked for and missing is an error. "all", or indices as in "0,2", name
       several: a stream uses them all, and other calls the first. The limits hold for each. */
    const char *device;
    hepcl_shape shape;
    hepcl_waiting waiting;
    uint32_t threads; /* the most cores that a CPU device uses; default: the affinity mask's */
    /* For debugging kernels: fill every block with junk_byte before use, and fail a job that
       writes past the end of one. */
    bool check_memory;
    uint8_t junk_byte;
    uint64_t memory_limit; /* bytes of device memory; default: what the device has */
    uint64_t pinned_limit; /* bytes of pinned host memory, past which tables are ordinary; 1 GiB */
    /* Bytes of uploaded payloads and derived products, past which unused ones leave, least
       recently used first. Default: the lesser of 1 GiB and half the memory limit. */
    uint64_t conditions_limit;
    uint64_t trace_limit; /* the spans of <hepcl/trace.h> that are kept; default: no tracing */
    /* Builds all of a processor's programs when it is made, even those that few jobs launch, and
       keeps PoCL's binaries on disk too. */
    bool builds_ahead;
    /* For programs that share out a first run's builds among processes. While a processor is made
       on NVIDIA, or on PoCL in the CPU shape, this is asked about each program that the driver's
       cache lacks, maybe several times. True leaves the build to the next processor or job that
       needs it. `program` is a hash, the same in every process. */
    bool (*postpones_build)(void *data, uint64_t program);
    void *postponing_data;
} hepcl_context_options;

/* options may be null. Contexts are independent, on one device or several.
   Threads: any. Errors: HEPCL_E_DEVICE. */
HEPCL_API hepcl_status hepcl_context_create(const hepcl_context_options *options,
                                            hepcl_context **out, hepcl_error *err);

/* Threads: any. */
HEPCL_API void hepcl_context_release(hepcl_context *context);

/* If the context was created for several devices, gives that of the next one, which this one owns,
   and else null. The first call opens it. Threads: any. Errors: HEPCL_E_DEVICE. */
HEPCL_API hepcl_status hepcl_context_next(hepcl_context *context, hepcl_context **out,
                                          hepcl_error *err);

/* Describes the context's device, in a struct that the context owns. Its compute_units are those
   that the context may use. Threads: any. */
HEPCL_API const hepcl_device *hepcl_context_device(const hepcl_context *context);

/* Returns the shape that was chosen, which is never HEPCL_SHAPE_AUTO. Threads: any. */
HEPCL_API hepcl_shape hepcl_context_shape(const hepcl_context *context);

/* Replaces the tuned launch sizes, for the processors and streams that are made from now on. The
   text is like that of $HEPCL_TUNING: "built-in", or "amd" for that kind's sizes, and any words
   such as ALGORITHM.SIZE=64; see docs/devices.md. No result changes. Threads: none other may use
   the context. Errors: HEPCL_E_ARGUMENT, which leaves the sizes as they were. */
HEPCL_API hepcl_status hepcl_context_set_tuning(hepcl_context *context, const char *text,
                                                hepcl_error *err);

/* What a context holds and has done. device_bytes, pinned_bytes and conditions_bytes are what it
   holds at present; the other counts only rise. */
typedef struct hepcl_context_counts {
    size_t size;
    uint64_t device_bytes, peak_device_bytes, pinned_bytes; /* in use or cached */
    uint64_t objects_created;                    /* OpenCL buffers, kernels, programs and queues */
    uint64_t programs_compiled, programs_loaded; /* from source; from our cache on disk */
    uint64_t jobs, reruns;
    /* These count the work of the conditions cache. A fill is an upload or the making of a derived
       product. A hit is a use that needed no fill, and a wait is a queue that had to wait for
       another queue's fill. */
    uint64_t conditions_bytes, uploads, upload_bytes, upload_hits, products, product_hits;
    uint64_t fill_waits, fill_failures, evictions;
    uint64_t spans_dropped; /* for want of room in the trace */
} hepcl_context_counts;

/* Fills the caller's struct, whose size must be set, with the sums over the context and the next
   ones that are open. Threads: any. */
HEPCL_API void hepcl_context_get_counts(const hepcl_context *context, hepcl_context_counts *counts);

#endif
