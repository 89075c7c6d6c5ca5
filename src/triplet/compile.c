/* The seeder's programs and their launch sizes, which change speed and never results. */
#include "triplet/seeder.h"

#include "embedded/triplet.h"

#include <stdio.h>

typedef struct tier_size {
    size_t items;
    uint32_t tops; /* at most; fewer if the device has too little local memory */
    size_t groups_per_unit;
} tier_size;

static const tier_size gpu_tiers[TIERS] = {
    [TIER_PACKED] = {128, 512, 128},
    [TIER_LARGE] = {128, 800, 32},
    [TIER_GLOBAL] = {256, 0, 4},
};

enum { OTHER_LOCAL_BYTES = 4608 }; /* of a search kernel, beside its lists */

/* As many as fit in the room of the found tops. */
static uint32_t candidates_for(uint32_t tops)
{
    return (TOP_WORDS(true) + 1) * (tops + PADDING) / CANDIDATE_WORDS / 4 * 4;
}

/* More groups than cores, because PoCL hands a core several at a time. */
static const tier_size cpu_tier = {1, 0, 4};

static void compile_tier(hepcl_setup *setup, const triplet_cuts *cuts, bool strips, int tier,
                         triplet_seeder *seeder)
{
    tier_size size = seeder->gpu_shape ? gpu_tiers[tier] : cpu_tier;
    const hepcl_device *device = hepcl_context_device(hepcl_setup_context(setup));
    while (size.tops > 16 && sizeof(uint32_t) * LIST_WORDS(true, size.tops, 0) + OTHER_LOCAL_BYTES >
                                 device->local_bytes)
        size.tops -= 16;
    /* Few distinct sizes, so that a scan over compatSeedLimit seldom compiles. */
    uint32_t supports = 4;
    while (supports < cuts->support_limit) supports *= 16;
    char lists[64] = "-DSCRATCH=global", defines[256];
    if (size.tops)
        snprintf(lists, sizeof lists, "-DTOPS=%u -DCANDIDATES=%u", size.tops,
                 candidates_for(size.tops));
    snprintf(defines, sizeof defines, "-DSTRIPS=%d -DSUPPORT_CAPACITY=%u -DTIER=%d %s", strips,
             supports, tier, lists);
    const hepcl_source *const sources[] = {
        &triplet_types_h,
        &triplet_job_cl,
        &triplet_cells_cl,
        &triplet_physics_cl,
        &triplet_strips_cl,
        &triplet_search_cl,
        &triplet_select_cl,
        seeder->gpu_shape ? &triplet_pairs_gpu_cl : &triplet_pairs_cpu_cl,
        seeder->gpu_shape ? &triplet_find_gpu_cl : &triplet_find_cpu_cl,
        NULL};
    const size_t group_size = hepcl_setup_group_size(setup, size.items);
    hepcl_program *program = hepcl_setup_program(setup, sources, group_size, defines);
    seeder->tiers[tier] =
        (search_tier){hepcl_setup_kernel(setup, program, "triplet_find"), size.tops, group_size,
                      device->compute_units * size.groups_per_unit};
}

void triplet_compile(hepcl_setup *setup, const triplet_cuts *cuts, bool strips,
                     triplet_seeder *seeder)
{
    const hepcl_context *context = hepcl_setup_context(setup);
    seeder->gpu_shape = hepcl_context_shape(context) == HEPCL_SHAPE_GPU;
    seeder->group_size = hepcl_setup_group_size(setup, 128);
    seeder->most_groups = (size_t)hepcl_context_device(context)->compute_units * 16;

    const hepcl_source *const sources[] = {
        &triplet_types_h, &triplet_job_cl,     &triplet_cells_cl, &triplet_index_cl,
        &triplet_plan_cl, &triplet_confirm_cl, &triplet_write_cl, NULL};
    hepcl_program *program =
        hepcl_setup_program(setup, sources, seeder->group_size,
                            strips ? "-DSCRATCH=global -DSTRIPS=1" : "-DSCRATCH=global -DSTRIPS=0");
    seeder->count = hepcl_setup_kernel(setup, program, "triplet_count");
    seeder->scatter = hepcl_setup_kernel(setup, program, "triplet_scatter");
    seeder->plan = hepcl_setup_kernel(setup, program, "triplet_plan");
    seeder->confirm = hepcl_setup_kernel(setup, program, "triplet_confirm");
    seeder->write = hepcl_setup_kernel(setup, program, "triplet_write");
    if (seeder->gpu_shape) seeder->compare = hepcl_setup_kernel(setup, program, "triplet_compare");
    for (int tier = seeder->gpu_shape ? 0 : TIER_GLOBAL; tier < TIERS; tier++)
        compile_tier(setup, cuts, strips, tier, seeder);
}
