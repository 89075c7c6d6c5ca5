/* Configures the clustering: chooses its launch sizes, which change speed and never results, and
   compiles its program. */
#include "algorithms/clusters/finder.h"

#include "base/tuning.h"

#include "embedded/clusters.h"

enum { SIZE_GROUP, SIZE_TILE_CELLS, SIZE_GRID };

/* clang-format off */
const hepcl_launch_size clusters_launch_sizes[] = {
    [SIZE_GROUP] = {"group", true, {1, 256, 256, 256, 256}, {64, 128, 256}, {0}},
    /* A tile ends with the module in which it reaches so many cells. */
    [SIZE_TILE_CELLS] = {"tile_cells", false, {512, 4096, 4096, 4096, 4096},
        {1024, 2048, 4096, 8192}, {256, 512, 1024, 2048}},
    [SIZE_GRID] = GRID_SIZE,
    BATCH_SIZE,
    {0}};
/* clang-format on */

static const char *const kernel_names[STAGES] = {[COUNT] = "clusters_count",
                                                 [SCATTER] = "clusters_scatter",
                                                 [FIND] = "clusters_find",
                                                 [WRITE_HITS] = "clusters_write_hits",
                                                 [WRITE_LABELS] = "clusters_write_labels"};

hepcl_status clusters_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                                hepcl_error *err)
{
    (void)err;
    cluster_finder *finder = state;
    finder->cuts =
        (clusters_cuts){.least_cell = (float)hepcl_settings_get(settings, "minCellValue"),
                        .least_cluster = (float)hepcl_settings_get(settings, "minClusterCharge"),
                        .joins_corners = hepcl_settings_get(settings, "commonCorner") != 0};
    if (hepcl_settings_get(settings, "useValues") == 0)
        hepcl_setup_input_columns(setup, 0)[CELL_VALUE].presence = HEPCL_UNUSED;
    if (hepcl_settings_get(settings, "keepHitId") != 0)
        hepcl_setup_input_columns(setup, 0)[CELL_HIT_ID].presence =
            hepcl_setup_output_columns(setup, OUT_HITS)[HIT_ID].presence = HEPCL_REQUIRED;

    const hepcl_context *context = hepcl_setup_context(setup);
    /* The fullest module sets the time of one event on a GPU, so its group is large. */
    const size_t group_size =
        hepcl_setup_group_size(setup, launch_size(setup, &clusters_launch_sizes[SIZE_GROUP]));
    finder->gpu_shape = hepcl_context_shape(context) == HEPCL_SHAPE_GPU;
    finder->compute_units = hepcl_context_device(context)->compute_units;
    finder->resident_groups = grid_groups(setup, group_size, &clusters_launch_sizes[SIZE_GRID]);
    finder->group_cells = finder->gpu_shape ? 3 * (uint32_t)group_size / 2 : 4096;
    finder->most_split_bits = finder->gpu_shape ? 3 : 0;
    finder->tile_cells = launch_size(setup, &clusters_launch_sizes[SIZE_TILE_CELLS]);

    const hepcl_source *const sources[] = {&clusters_types_h,
                                           &clusters_job_cl,
                                           &clusters_bins_cl,
                                           &clusters_tile_cl,
                                           &clusters_order_cl,
                                           &clusters_runs_cl,
                                           &clusters_connect_cl,
                                           &clusters_sums_cl,
                                           &clusters_find_cl,
                                           &clusters_write_cl,
                                           NULL};
    hepcl_program *program = hepcl_setup_program(setup, sources, group_size, NULL);
    for (size_t stage = 0; stage < STAGES; stage++)
        finder->kernels[stage] = hepcl_setup_kernel(setup, program, kernel_names[stage]);
    return HEPCL_OK;
}
