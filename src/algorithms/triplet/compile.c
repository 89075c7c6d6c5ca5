/* Compiles the triplet seeder's programs, and chooses their launch sizes, which change speed and
 * never results. */
#include "algorithms/triplet/seeder.h"

#include "base/drivers.h"
#include "base/tuning.h"

#include "embedded/triplet.h"

#include <stdio.h>

enum { OTHER_LOCAL_BYTES = 4608 }; /* of a search kernel, beside its lists */

enum { SIZE_GROUP, SIZE_SEARCH_GROUP, SIZE_TOPS, SIZE_LARGE_TOPS, SIZE_GRID };

/* clang-format off */
const hepcl_launch_size triplet_launch_sizes[] = {
    /* The items of a group in all kernels but the searches. */
    [SIZE_GROUP] = {"group", true, {1, 128, 128, 128, 128}, {64, 128, 256}, {0}},
    [SIZE_SEARCH_GROUP] = {"search_group", true, {1, 128, 256, 128, 128}, {64, 128, 256}, {0}},
    /* The tops that a group's lists in local memory hold, in the first two tiers. A CPU has none. */
    [SIZE_TOPS] = {"tops", true, {0, 496, 496, 240, 240}, {240, 368, 496, 640, 800}, {0}},
    [SIZE_LARGE_TOPS] = {"large_tops", true, {0, 800, 800, 800, 800}, {0}, {0}},
    [SIZE_GRID] = GRID_SIZE,
    BATCH_SIZE,
    {0}};
/* clang-format on */

typedef struct tier_size {
    size_t items;
    uint32_t tops; /* 0 for lists in global memory */
    size_t share;  /* it launches the resident groups divided by this */
} tier_size;

static tier_size size_of_tier(const hepcl_setup *setup, int tier)
{
    const tuning device = tuning_for(hepcl_setup_context(setup));
    const size_t items = launch_size(setup, &triplet_launch_sizes[SIZE_SEARCH_GROUP]);
    if (tier == TIER_GLOBAL) return (tier_size){2 * items, 0, items > 1 ? 2 : 4};
    uint32_t tops = launch_size(
        setup, &triplet_launch_sizes[tier == TIER_PACKED ? SIZE_TOPS : SIZE_LARGE_TOPS]);
    while (tops > 16 &&
           sizeof(uint32_t) * LIST_WORDS(true, tops, 0) + OTHER_LOCAL_BYTES > device.local_bytes)
        tops -= 16;
    return (tier_size){items, tops, 1};
}

/* The candidates reuse the room of the found tops. So many fit there, beside a full queue of pairs.
 */
static uint32_t candidates_for(uint32_t tops)
{
    return (PASSING_WORDS(true, tops) - QUEUE_WORDS(tops)) / CANDIDATE_WORDS / 4 * 4;
}

static search_tier compile_tier(hepcl_setup *setup, const triplet_cuts *cuts, bool strips, int tier,
                                bool variances, const triplet_seeder *seeder)
{
    const hepcl_context *context = hepcl_setup_context(setup);
    const tier_size size = size_of_tier(setup, tier);
    /* The array of supporting tops has few distinct sizes, so that a scan over compatSeedLimit
     * seldom compiles. */
    uint32_t supports = 4;
    while (supports < cuts->support_limit) supports *= 16;
    const bool one_pack = cuts_loops(hepcl_context_device(context));
    char lists[64] = "-DSCRATCH=global", defines[256];
    if (size.tops)
        snprintf(lists, sizeof lists, "-DTOPS=%u -DCANDIDATES=%u", size.tops,
                 candidates_for(size.tops));
    snprintf(defines, sizeof defines,
             "-DHEPCL_MANY_REGISTERS "
             "-DSTRIPS=%d -DSUPPORT_CAPACITY=%u -DTIER=%d -DVARIANCES=%d -DFURTHER_CUTS=%d %s%s",
             strips, supports, tier, variances,
             cuts->doublet_time_cut || cuts->triplet_time_cut || cuts->vertex_cut, lists,
             one_pack ? " -DONE_PACK" : "");
    const hepcl_source *const sources[] = {
        &triplet_types_h,
        &triplet_job_cl,
        &triplet_cells_cl,
        &triplet_physics_cl,
        &triplet_further_cuts_cl,
        &triplet_strips_cl,
        &triplet_search_cl,
        &triplet_select_cl,
        seeder->gpu_shape ? &triplet_pairs_gpu_cl : &triplet_pairs_cpu_cl,
        seeder->gpu_shape ? &triplet_queue_gpu_cl : &triplet_find_cpu_cl,
        seeder->gpu_shape ? &triplet_find_gpu_cl : NULL,
        NULL};
    const size_t group_size = hepcl_setup_group_size(setup, size.items);
    hepcl_program *program = hepcl_setup_program(setup, sources, group_size, defines);
    return (search_tier){
        hepcl_setup_kernel(setup, program, "triplet_find"), size.tops, group_size,
        one_pack
            ? SIZE_MAX
            : grid_groups(setup, group_size, &triplet_launch_sizes[SIZE_GRID]) / size.share + 1};
}

void triplet_compile(hepcl_setup *setup, const triplet_cuts *cuts, bool strips,
                     triplet_seeder *seeder)
{
    const hepcl_context *context = hepcl_setup_context(setup);
    seeder->gpu_shape = hepcl_context_shape(context) == HEPCL_SHAPE_GPU;
    seeder->group_size =
        hepcl_setup_group_size(setup, launch_size(setup, &triplet_launch_sizes[SIZE_GROUP]));
    seeder->compute_units = hepcl_context_device(context)->compute_units;
    seeder->most_groups = resident_groups(context, seeder->group_size);

    const bool gpu = seeder->gpu_shape;
    const hepcl_source *const sources[] = {&triplet_types_h,
                                           &triplet_job_cl,
                                           &triplet_cells_cl,
                                           &triplet_points_cl,
                                           gpu ? &triplet_index_gpu_cl : &triplet_index_cpu_cl,
                                           &triplet_plan_cl,
                                           &triplet_confirm_cl,
                                           &triplet_write_cl,
                                           NULL};
    seeder->local_cells = tuning_for(context).local_bytes < 16384 ? 512 : 2048;
    char defines[64];
    snprintf(defines, sizeof defines, "-DSCRATCH=%s -DSTRIPS=%d -DLOCAL_CELLS=%u",
             gpu ? "local" : "global", strips, seeder->local_cells);
    hepcl_program *program = hepcl_setup_program(setup, sources, seeder->group_size, defines);
    if (gpu) {
        seeder->deal = hepcl_setup_kernel(setup, program, "triplet_deal");
        seeder->sort = hepcl_setup_kernel(setup, program, "triplet_sort");
    } else {
        seeder->count = hepcl_setup_kernel(setup, program, "triplet_count");
        seeder->scatter = hepcl_setup_kernel(setup, program, "triplet_scatter");
    }
    seeder->plan = hepcl_setup_kernel(setup, program, "triplet_plan");
    seeder->confirm = hepcl_setup_kernel(setup, program, "triplet_confirm");
    seeder->write = hepcl_setup_kernel(setup, program, "triplet_write");
    if (cuts->vertex_cut) {
        const hepcl_source *const window_sources[] = {&triplet_types_h, &triplet_windows_cl, NULL};
        seeder->windows = hepcl_setup_kernel(
            setup, hepcl_setup_program(setup, window_sources, seeder->group_size, NULL),
            "triplet_windows");
    }
    /* Most jobs need only the search without variances. Default variances rule that out, and come
       with the loose cuts of a search for tracks, which also need the large lists. */
    const bool has_variances = cuts->var_r != 0 || cuts->var_z != 0;
    if (seeder->gpu_shape && !has_variances) {
        seeder->packed_without_variances =
            compile_tier(setup, cuts, strips, TIER_PACKED, false, seeder);
        hepcl_setup_defer(setup);
    }
    for (int tier = seeder->gpu_shape ? 0 : TIER_GLOBAL; tier < TIERS; tier++) {
        if (seeder->gpu_shape && tier == TIER_GLOBAL) hepcl_setup_defer(setup);
        seeder->tiers[tier] = compile_tier(setup, cuts, strips, tier, true, seeder);
    }
}
