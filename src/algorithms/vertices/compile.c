/* Configures the vertex finder: chooses its launch sizes, which change speed and never results, and
   compiles its program. */
#include "algorithms/vertices/finder.h"

#include "base/tuning.h"

#include "embedded/vertices.h"

enum { SIZE_GROUP, SIZE_UNIT_GROUPS };

/* clang-format off */
const hepcl_launch_size vertices_launch_sizes[] = {
    [SIZE_GROUP] = {"group", true, {1, 256, 256, 256, 256}, {64, 128, 256}, {0}},
    /* The groups for each compute unit that fill a GPU. */
    [SIZE_UNIT_GROUPS] = {"unit_groups", false, {1, 2, 2, 2, 2}, {1, 2, 4, 8}, {0}},
    BATCH_SIZE,
    {0}};
/* clang-format on */

hepcl_status vertices_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                                hepcl_error *err)
{
    (void)err;
    static const char *const names[STAGES] = {
        [PREPARE] = "vertices_prepare", [SEED] = "vertices_seed",   [WEIGH] = "vertices_weigh",
        [ASSIGN] = "vertices_assign",   [SOLVE] = "vertices_solve", [WRITE] = "vertices_write"};
    const hepcl_source *const sources[] = {
        &vertices_types_h, &vertices_job_cl,    &vertices_prepare_cl,
        &vertices_seed_cl, &vertices_update_cl, &vertices_weigh_cl,
        &vertices_fit_cl,  &vertices_write_cl,  NULL};
    const hepcl_context *context = hepcl_setup_context(setup);
    vertex_finder *finder = state;
    finder->cuts = vertex_cuts_from(settings);
    finder->gpu_shape = hepcl_context_shape(context) == HEPCL_SHAPE_GPU;
    finder->group_size =
        hepcl_setup_group_size(setup, launch_size(setup, &vertices_launch_sizes[SIZE_GROUP]));
    finder->most_groups = (size_t)hepcl_context_device(context)->compute_units *
                          launch_size(setup, &vertices_launch_sizes[SIZE_UNIT_GROUPS]);
    /* The chain tracks always has this step, and runs it only if its outputs are wanted. */
    hepcl_setup_defer(setup);
    hepcl_program *program = hepcl_setup_program(setup, sources, finder->group_size, NULL);
    for (size_t stage = 0; stage < STAGES; stage++)
        finder->kernels[stage] = hepcl_setup_kernel(setup, program, names[stage]);
    return HEPCL_OK;
}
