/* The kinds of device, what holds for every algorithm on each, and the launch sizes that most
   algorithms declare. Sizes change speed, never results. Only those for NVIDIA and for CPUs come
   from measurements. */
#ifndef HEPCL_BASE_TUNING_H
#define HEPCL_BASE_TUNING_H

#include <hepcl/algorithm.h>

#include <string.h>

enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10DE, VENDOR_INTEL = 0x8086 };

/* In the order of a launch size's built-in values. KIND_CPU is any device in the CPU shape. */
typedef enum device_kind {
    KIND_CPU,
    KIND_NVIDIA_GPU,
    KIND_AMD_GPU,
    KIND_INTEL_GPU,
    KIND_OTHER_GPU,
    DEVICE_KINDS
} device_kind;

static inline const char *kind_name(device_kind kind)
{
    static const char *const names[DEVICE_KINDS] = {"cpu", "nvidia", "amd", "intel", "other"};
    return names[kind];
}

/* clang-format off */
/* Rows for an algorithm's launch sizes, both in per cent: the rows of a stream's batch, and the
   groups of a launch that fills the device; see grid_groups. */
#define BATCH_SIZE {"batch", false, {100, 100, 100, 100, 100}, {25, 50, 100, 200, 400}, {25, 100, 400}}
#define GRID_SIZE  {"grid",  false, {100, 100, 100, 100, 100}, {25, 50, 100, 200, 400}, {25, 100, 400}}
/* clang-format on */

/* What holds for every algorithm on a kind of device. It is never tuned. */
typedef struct tuning {
    device_kind kind;
    uint32_t wave, waves_per_unit; /* items in lockstep, and how many such a compute unit holds */
    uint32_t local_bytes;          /* the most that a group may take */
    /* A group may wait for one that started before it, which OpenCL does not promise. */
    bool groups_may_wait;
} tuning;

static inline device_kind kind_in_shape(const hepcl_device *device, hepcl_shape shape)
{
    if (shape != HEPCL_SHAPE_GPU) return KIND_CPU;
    /* In the GPU shape PoCL gets NVIDIA's sizes, so that they are tested without a GPU. */
    if (!device->is_gpu)
        return strstr(device->platform, "Portable Computing") ? KIND_NVIDIA_GPU : KIND_OTHER_GPU;
    switch (device->vendor_id) {
    case VENDOR_NVIDIA: return KIND_NVIDIA_GPU;
    case VENDOR_AMD: return KIND_AMD_GPU;
    case VENDOR_INTEL: return KIND_INTEL_GPU;
    default: return KIND_OTHER_GPU;
    }
}

/* A GPU stays what it is, whoever's sizes it is given. A CPU in the GPU shape stands in for the
   kind whose sizes it has, so that every kind can be tested on it. */
static inline device_kind kind_of_device(const hepcl_context *context)
{
    static const hepcl_launch_size kind_of_sizes = {
        .built_in = {KIND_CPU, KIND_NVIDIA_GPU, KIND_AMD_GPU, KIND_INTEL_GPU, KIND_OTHER_GPU}};
    const hepcl_device *device = hepcl_context_device(context);
    return device->is_gpu ? kind_in_shape(device, hepcl_context_shape(context))
                          : (device_kind)hepcl_context_launch_size(context, &kind_of_sizes);
}

/* local_bytes is within the device's limit. */
static inline tuning tuning_for(const hepcl_context *context)
{
    enum { KIB = 1024 };
    /* clang-format off */
    static const tuning by_kind[DEVICE_KINDS] = {
        {KIND_CPU,         1, 16, 1024 * KIB, false},
        {KIND_NVIDIA_GPU, 32, 64,   48 * KIB, true},
        {KIND_AMD_GPU,    64, 32,   32 * KIB, false},
        {KIND_INTEL_GPU,  16,  8,   32 * KIB, false},
        {KIND_OTHER_GPU,  32, 16,   32 * KIB, false}};
    /* clang-format on */
    tuning sizes = by_kind[kind_of_device(context)];
    const uint64_t limit = hepcl_context_device(context)->local_bytes;
    if (limit < sizes.local_bytes) sizes.local_bytes = (uint32_t)limit;
    return sizes;
}

/* The groups of that size that the device holds at once, if they need few registers. PoCL hands a
   core several at a time. */
static inline size_t resident_groups(const hepcl_context *context, size_t group_size)
{
    const tuning sizes = tuning_for(context);
    const size_t items =
        (size_t)hepcl_context_device(context)->compute_units * sizes.wave * sizes.waves_per_unit;
    return (items + group_size - 1) / group_size;
}

static inline uint32_t launch_size(const hepcl_setup *setup, const hepcl_launch_size *size)
{
    return hepcl_context_launch_size(hepcl_setup_context(setup), size);
}

/* The resident groups, scaled by an algorithm's GRID_SIZE. */
static inline size_t grid_groups(const hepcl_setup *setup, size_t group_size,
                                 const hepcl_launch_size *grid)
{
    const size_t resident = resident_groups(hepcl_setup_context(setup), group_size);
    return (resident * launch_size(setup, grid) + 99) / 100;
}

/* Whether the events in flight occupy more than half of a CPU's cores. Each event is then best left
   to one core: cores that share an event fight over its cache lines, which pays only while others
   would idle. */
static inline bool has_an_event_a_core(const hepcl_pass *pass, uint32_t events, size_t cores)
{
    return 2 * (uint64_t)events * hepcl_pass_busy_jobs(pass) > cores;
}

#endif
