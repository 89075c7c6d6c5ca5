/* Launch sizes and capacities by kind of device. They change speed, never results. Only the rows of
   NVIDIA and of CPUs come from measurements; the others keep to what any such GPU offers. */
#ifndef HEPCL_UTIL_TUNING_H
#define HEPCL_UTIL_TUNING_H

#include <hepcl/algorithm.h>

#include <string.h>

enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10DE, VENDOR_INTEL = 0x8086 };

typedef struct tuning {
    const char *kind;
    uint32_t vendor_id;
    uint32_t wave, waves_per_unit; /* items in lockstep, and how many such a compute unit holds */
    uint32_t group;                /* items of most kernels' groups; a multiple of the wave */
    uint32_t local_bytes;          /* the most that a group takes */
    /* A group may wait for one that started before it, which OpenCL does not promise. */
    bool groups_may_wait;
    uint32_t packed_tops, large_tops;                /* of the triplet seeder's local lists */
    uint32_t task_nodes, task_windows, listed_edges; /* of a GBTS group */
    uint32_t fit_chunk;                              /* digis of a MAHI group */
} tuning;

/* The device's own limits may be lower still. */
static inline tuning tuning_for(const hepcl_context *context)
{
    enum { KIB = 1024, ANY = 1 << 20 };
    /* clang-format off */
    static const tuning cpu =
        {"CPU",        0,              1, 16,   1,      ANY, false,   0,   0,  32, ANY, 3072, 512};
    static const tuning gpus[] = {
        {"NVIDIA GPU", VENDOR_NVIDIA, 32, 64, 128, 48 * KIB, true,  512, 800, 128, 128, 2048, 128},
        {"AMD GPU",    VENDOR_AMD,    64, 32, 128, 32 * KIB, false, 512, 800, 128, 128, 2048, 128},
        {"Intel GPU",  VENDOR_INTEL,  16,  8, 128, 32 * KIB, false, 256, 800, 128, 128, 1024,  64},
        {"other GPU",  0,             32, 16, 128, 32 * KIB, false, 256, 800, 128, 128, 1024,  64}};
    /* clang-format on */
    const hepcl_device *device = hepcl_context_device(context);
    const tuning *row = gpus;
    /* In the GPU shape, PoCL stands in for the first row, so that tests need no GPU. */
    const bool stands_in = !device->is_gpu && strstr(device->platform, "Portable Computing");
    while (!stands_in && row->vendor_id && (!device->is_gpu || row->vendor_id != device->vendor_id))
        row++;
    tuning own = hepcl_context_shape(context) == HEPCL_SHAPE_GPU ? *row : cpu;
    if (device->local_bytes < own.local_bytes) own.local_bytes = (uint32_t)device->local_bytes;
    return own;
}

/* The groups of that size that the device holds at once, if they need few registers. PoCL hands a
   core several at a time. */
static inline size_t resident_groups(const hepcl_context *context, size_t group_size)
{
    const tuning own = tuning_for(context);
    const size_t items =
        (size_t)hepcl_context_device(context)->compute_units * own.wave * own.waves_per_unit;
    return (items + group_size - 1) / group_size;
}

/* Cores that share an event fight over its cache lines, which pays only while others would idle. */
static inline bool has_an_event_a_core(const hepcl_pass *pass, uint32_t events, size_t cores)
{
    return 2 * (uint64_t)events * hepcl_pass_busy_jobs(pass) > cores;
}

#endif
