/* The kinds of device that launch sizes are chosen for. Each algorithm keeps its own sizes in a
   table by this kind. Sizes change speed, never results. Only those for NVIDIA and for CPUs come
   from measurements; the others keep to what any such GPU offers. */
#ifndef HEPCL_BASE_TUNING_H
#define HEPCL_BASE_TUNING_H

#include <hepcl/algorithm.h>

#include <string.h>

enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10DE, VENDOR_INTEL = 0x8086 };

/* KIND_CPU stands for any device that runs the CPU shape. */
typedef enum device_kind {
    KIND_CPU,
    KIND_NVIDIA_GPU,
    KIND_AMD_GPU,
    KIND_INTEL_GPU,
    KIND_OTHER_GPU,
    DEVICE_KINDS
} device_kind;

/* What holds for every algorithm on a kind of device. */
typedef struct tuning {
    device_kind kind;
    uint32_t wave, waves_per_unit; /* items in lockstep, and how many such a compute unit holds */
    uint32_t group;                /* items of most kernels' groups; a multiple of the wave */
    uint32_t local_bytes;          /* the most that a group may take */
    /* A group may wait for one that started before it, which OpenCL does not promise. */
    bool groups_may_wait;
} tuning;

static inline device_kind kind_of_device(const hepcl_context *context)
{
    const hepcl_device *device = hepcl_context_device(context);
    if (hepcl_context_shape(context) != HEPCL_SHAPE_GPU) return KIND_CPU;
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

/* local_bytes is within the device's limit. Its limit on groups may be lower than `group`. */
static inline tuning tuning_for(const hepcl_context *context)
{
    enum { KIB = 1024 };
    /* clang-format off */
    static const tuning by_kind[DEVICE_KINDS] = {
        {KIND_CPU,         1, 16,   1, 1024 * KIB, false},
        {KIND_NVIDIA_GPU, 32, 64, 128,   48 * KIB, true},
        {KIND_AMD_GPU,    64, 32, 128,   32 * KIB, false},
        {KIND_INTEL_GPU,  16,  8, 128,   32 * KIB, false},
        {KIND_OTHER_GPU,  32, 16, 128,   32 * KIB, false}};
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

/* Whether the events in flight occupy more than half of a CPU's cores. Each event is then best left
   to one core: cores that share an event fight over its cache lines, which pays only while others
   would idle. */
static inline bool has_an_event_a_core(const hepcl_pass *pass, uint32_t events, size_t cores)
{
    return 2 * (uint64_t)events * hepcl_pass_busy_jobs(pass) > cores;
}

#endif
