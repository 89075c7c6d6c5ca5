/* Configures the follower: chooses its launch sizes, which change speed and never results, and
   compiles its program. */
#include "algorithms/follow/follower.h"

#include "base/drivers.h"
#include "base/program_parts.h"
#include "base/tuning.h"

#include "embedded/follow.h"

#include <stdio.h>

enum { SIZE_GROUP, SIZE_SPREAD_ITEMS, SIZE_GRID };

/* clang-format off */
const hepcl_launch_size follow_launch_sizes[] = {
    [SIZE_GROUP] = {"group", true, {1, 128, 128, 128, 128}, {64, 128, 256}, {0}},
    /* The items for each compute unit up to which the sweeps leave items idle; see seed_turns in
       job.cl. More than these would not all be resident, for the many registers that they need. */
    [SIZE_SPREAD_ITEMS] = {"spread_items", false, {0, 272, 256, 64, 64}, {64, 128, 272, 512}, {0}},
    [SIZE_GRID] = GRID_SIZE,
    BATCH_SIZE,
    {0}};
/* clang-format on */

static const char *const kernel_names[STAGES] = {
    [COUNT_CELLS] = "follow_count",     [START_CELLS] = "follow_start_cells",
    [FILL_CELLS] = "follow_fill_cells", [SWEEP_OUTWARDS] = "follow_outwards",
    [BREAK_TIES] = "follow_break_ties", [JUDGE] = "follow_judge",
    [SWEEP_INWARDS] = "follow_inwards", [WRITE] = "follow_write"};

static void compile(hepcl_setup *setup, follower *follower)
{
    const hepcl_context *context = hepcl_setup_context(setup);
    follower->gpu_shape = hepcl_context_shape(context) == HEPCL_SHAPE_GPU;
    follower->group_size =
        hepcl_setup_group_size(setup, launch_size(setup, &follow_launch_sizes[SIZE_GROUP]));
    follower->compute_units = hepcl_context_device(context)->compute_units;
    follower->resident_groups =
        grid_groups(setup, follower->group_size, &follow_launch_sizes[SIZE_GRID]);
    follower->most_spread_items = (uint32_t)follower->compute_units *
                                  launch_size(setup, &follow_launch_sizes[SIZE_SPREAD_ITEMS]);

    const hepcl_source *const sources[] = {
        &follow_types_h,     &follow_lanes_cl,   &follow_job_cl,    &follow_index_cl,
        &follow_helix_cl,    &follow_filter_cl,  &follow_search_cl, &follow_votes_cl,
        &follow_outwards_cl, &follow_inwards_cl, &follow_write_cl,  NULL};
    const bool long_atomics = has_long_atomics(hepcl_context_device(context));
    char defines[64];
    snprintf(defines, sizeof defines, "-DHEPCL_MANY_REGISTERS -DLONG_ATOMICS=%d", long_atomics);
    static const uint8_t parts[STAGES] = {[SWEEP_OUTWARDS] = 1, [SWEEP_INWARDS] = 2};
    parted_program program = {sources, follower->group_size, defines, kernel_names, parts, STAGES,
                              {0}};
    for (size_t stage = 0; stage < STAGES; stage++)
        if (stage != BREAK_TIES || !long_atomics)
            follower->kernels[stage] = parted_kernel(setup, &program, stage);
}

hepcl_status follow_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    follower *follower = state;
    follower->cuts = follow_cuts_from(settings);
    if (follower->cuts.pass > 1) {
        hepcl_setup_input_columns(setup, IN_HITS)[HIT_ROW].presence = HEPCL_REQUIRED;
        hepcl_setup_input_columns(setup, IN_EARLIER)[TRACK_HITS].names_input_row = false;
    }
    HEPCL_TRY(follow_preset_tables(settings, follower->preset_tables, err));
    compile(setup, follower);
    return HEPCL_OK;
}

void follow_release(void *state)
{
    follower *follower = state;
    for (size_t record = 0; record < FOLLOW_TABLES; record++)
        hepcl_payload_release(follower->preset_tables[record]);
}
