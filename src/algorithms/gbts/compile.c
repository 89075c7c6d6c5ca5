/* Configures GBTS: chooses its launch sizes, which change speed and never results, and compiles its
 * program. */
#include "algorithms/gbts/seeder.h"

#include "base/program_parts.h"
#include "base/tuning.h"

#include "embedded/gbts.h"

#include <hepcl/gbts.h>

#include <stdio.h>

enum { LOCAL_BYTES_AN_ITEM = 176 };

enum {
    SIZE_GROUP,
    SIZE_TASK_NODES,
    SIZE_TASK_WINDOWS,
    SIZE_LISTED_EDGES,
    SIZE_TRIAL_WORDS,
    SIZE_GRID
};

/* clang-format off */
const hepcl_launch_size gbts_launch_sizes[] = {
    [SIZE_GROUP] = {"group", true, {1, 128, 128, 128, 128}, {64, 128, 256}, {0}},
    /* The most inner nodes in a task of the search for edges. */
    [SIZE_TASK_NODES] = {"task_nodes", true, {32, 128, 128, 128, 128}, {64, 128}, {16, 32, 64}},
    /* The windows in phi that a task should search at most. */
    [SIZE_TASK_WINDOWS] = {"task_windows", false, {1 << 20, 128, 128, 128, 128},
        {64, 128, 256, 512}, {0}},
    /* The edges that a group gathers in local memory. */
    [SIZE_LISTED_EDGES] = {"listed_edges", true, {3072, 2048, 2048, 1024, 1024},
        {512, 1024, 2048, 4096}, {1536, 3072, 6144}},
    /* With 36 words, each item has room for a path of any length but the longest. With fewer, a
       group takes turns at long paths instead, so that more groups fit in local memory. */
    [SIZE_TRIAL_WORDS] = {"trial_words", true, {36, 36, 24, 24, 36}, {24, 36}, {0}},
    [SIZE_GRID] = GRID_SIZE,
    BATCH_SIZE,
    {0}};
/* clang-format on */

static const char *const kernel_names[STAGES] = {
    [STAGE_HITS] = "gbts_stage",        [PLACE_NODES] = "gbts_place",
    [MAKE_EDGES] = "gbts_edges",        [MAKE_LINKS] = "gbts_links",
    [FIND_LEVELS] = "gbts_levels",      [FOLLOW_PATHS] = "gbts_follow",
    [DROP_CLONES] = "gbts_survive",     [WRITE_SEEDS] = "gbts_write",
    [COUNT_GRAPH] = "gbts_count_graph", [WRITE_GRAPH] = "gbts_write_graph"};

static void compile(hepcl_setup *setup, gbts_seeder *seeder)
{
    const hepcl_context *context = hepcl_setup_context(setup);
    const tuning device = tuning_for(context);
    const size_t wanted = launch_size(setup, &gbts_launch_sizes[SIZE_GROUP]);
    seeder->gpu_shape = hepcl_context_shape(context) == HEPCL_SHAPE_GPU;
    seeder->groups_may_wait = device.groups_may_wait;
    const size_t affordable = device.local_bytes / LOCAL_BYTES_AN_ITEM;
    seeder->group_size = hepcl_setup_group_size(setup, affordable < wanted ? affordable : wanted);
    seeder->compute_units = hepcl_context_device(context)->compute_units;
    seeder->resident_groups = grid_groups(setup, seeder->group_size, &gbts_launch_sizes[SIZE_GRID]);
    seeder->task_windows = launch_size(setup, &gbts_launch_sizes[SIZE_TASK_WINDOWS]);
    uint32_t listed_edges = launch_size(setup, &gbts_launch_sizes[SIZE_LISTED_EDGES]);
    while (listed_edges > 64 && (seeder->gpu_shape ? 6 : 9) * listed_edges > device.local_bytes)
        listed_edges /= 2;

    char defines[128];
    snprintf(defines, sizeof defines, "-DTASK_NODES=%u -DLISTED=%u -DTRIAL_WORDS_AN_ITEM=%u",
             launch_size(setup, &gbts_launch_sizes[SIZE_TASK_NODES]), listed_edges,
             launch_size(setup, &gbts_launch_sizes[SIZE_TRIAL_WORDS]));
    const hepcl_source *const sources[] = {
        &gbts_types_h,
        &gbts_job_cl,
        &gbts_limits_cl,
        &gbts_physics_cl,
        &gbts_nodes_cl,
        &gbts_edge_lists_cl,
        seeder->gpu_shape ? &gbts_search_gpu_cl : &gbts_search_cpu_cl,
        &gbts_edges_cl,
        &gbts_links_cl,
        &gbts_levels_cl,
        &gbts_filter_cl,
        &gbts_paths_cl,
        &gbts_clones_cl,
        &gbts_write_cl,
        &gbts_graph_cl,
        seeder->gpu_shape ? &gbts_trials_gpu_cl : &gbts_follow_cpu_cl,
        seeder->gpu_shape ? &gbts_follow_gpu_cl : NULL,
        NULL};
    static const uint8_t parts[STAGES] = {[FIND_LEVELS] = 1, [FOLLOW_PATHS] = 1, [DROP_CLONES] = 1,
                                          [WRITE_SEEDS] = 1, [COUNT_GRAPH] = 2,  [WRITE_GRAPH] = 2};
    parted_program program = {sources, seeder->group_size, defines, kernel_names, parts, STAGES,
                              {0}};
    for (size_t stage = 0; stage < STAGES; stage++) {
        if (stage == COUNT_GRAPH) hepcl_setup_defer(setup);
        seeder->kernels[stage] = parted_kernel(setup, &program, stage);
    }
}

static hepcl_status keep_preset_table(hepcl_setup *setup, size_t record, gbts_seeder *seeder,
                                      hepcl_error *err)
{
    hepcl_payload *payload = NULL;
    HEPCL_TRY(hepcl_gbts_trackml_payload(gbts_records[record].name, &payload, err));
    seeder->preset_tables[record] =
        hepcl_setup_payload(setup, hepcl_table_column(hepcl_payload_table(payload), 0),
                            gbts_records[record].column_count, payload_rows(payload));
    hepcl_payload_release(payload);
    return HEPCL_OK;
}

hepcl_status gbts_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                            hepcl_error *err)
{
    gbts_seeder *seeder = state;
    seeder->cuts = gbts_cuts_from(settings);
    seeder->geometry = geometry_keys_from(settings);
    seeder->work_factor = hepcl_settings_get(settings, "maxWorkFactor");
    seeder->most_first_edges = hepcl_settings_get(settings, "nMaxEdges");
    for (size_t column = IN_WIDTH; seeder->cuts.uses_widths && column <= IN_LOCAL_Y; column++)
        hepcl_setup_input_columns(setup, 0)[column].presence = HEPCL_OPTIONAL;
    if (hepcl_settings_get(settings, "useTrackmlTables") != 0) {
        HEPCL_TRY(keep_preset_table(setup, LAYERS, seeder, err));
        HEPCL_TRY(keep_preset_table(setup, CONNECTIONS, seeder, err));
    }
    compile(setup, seeder);
    return HEPCL_OK;
}
