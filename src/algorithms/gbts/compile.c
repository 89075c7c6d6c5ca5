/* The seeder's program and its sizes, which change speed and never results. */
#include "algorithms/gbts/seeder.h"

#include "base/tuning.h"

#include "embedded/gbts.h"

#include <hepcl/gbts.h>

#include <stdio.h>

enum { LOCAL_BYTES_AN_ITEM = 176 };

static const char *const kernel_names[STAGES] = {
    [STAGE_HITS] = "gbts_stage",        [PLACE_NODES] = "gbts_place",
    [MAKE_EDGES] = "gbts_edges",        [MAKE_LINKS] = "gbts_links",
    [FIND_LEVELS] = "gbts_levels",      [FOLLOW_PATHS] = "gbts_follow",
    [DROP_CLONES] = "gbts_survive",     [WRITE_SEEDS] = "gbts_write",
    [COUNT_GRAPH] = "gbts_count_graph", [WRITE_GRAPH] = "gbts_write_graph"};

static void compile(hepcl_setup *setup, gbts_seeder *own)
{
    const hepcl_context *context = hepcl_setup_context(setup);
    tuning sizes = tuning_for(context);
    own->gpu_shape = hepcl_context_shape(context) == HEPCL_SHAPE_GPU;
    own->groups_may_wait = sizes.groups_may_wait;
    const size_t affordable = sizes.local_bytes / LOCAL_BYTES_AN_ITEM;
    own->group_size =
        hepcl_setup_group_size(setup, affordable < sizes.group ? affordable : sizes.group);
    own->compute_units = hepcl_context_device(context)->compute_units;
    own->resident_groups = resident_groups(context, own->group_size);
    own->task_windows = sizes.task_windows;
    while (sizes.listed_edges > 64 &&
           (own->gpu_shape ? 6 : 9) * sizes.listed_edges > sizes.local_bytes)
        sizes.listed_edges /= 2;

    char defines[128];
    snprintf(defines, sizeof defines, "-DTASK_NODES=%u -DLISTED=%u", sizes.task_nodes,
             sizes.listed_edges);
    const hepcl_source *const sources[] = {
        &gbts_types_h,
        &gbts_job_cl,
        &gbts_limits_cl,
        &gbts_physics_cl,
        &gbts_nodes_cl,
        &gbts_edge_lists_cl,
        own->gpu_shape ? &gbts_search_gpu_cl : &gbts_search_cpu_cl,
        &gbts_edges_cl,
        &gbts_links_cl,
        &gbts_levels_cl,
        &gbts_filter_cl,
        &gbts_paths_cl,
        &gbts_clones_cl,
        &gbts_write_cl,
        &gbts_graph_cl,
        own->gpu_shape ? &gbts_trials_gpu_cl : &gbts_follow_cpu_cl,
        own->gpu_shape ? &gbts_follow_gpu_cl : NULL,
        NULL};
    hepcl_program *program = hepcl_setup_program(setup, sources, own->group_size, defines);
    for (size_t stage = 0; stage < STAGES; stage++)
        own->kernels[stage] = hepcl_setup_kernel(setup, program, kernel_names[stage]);
}

static hepcl_status keep_preset_table(hepcl_setup *setup, size_t record, gbts_seeder *own,
                                      hepcl_error *err)
{
    hepcl_payload *payload = NULL;
    HEPCL_TRY(hepcl_gbts_trackml_payload(gbts_records[record].name, &payload, err));
    own->preset_tables[record] =
        hepcl_setup_payload(setup, hepcl_table_column(hepcl_payload_table(payload), 0),
                            gbts_records[record].column_count, gbts_rows(payload));
    hepcl_payload_release(payload);
    return HEPCL_OK;
}

hepcl_status gbts_configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                            hepcl_error *err)
{
    gbts_seeder *own = state;
    own->cuts = gbts_cuts_from(settings);
    own->geometry = geometry_keys_from(settings);
    own->most_first_edges = hepcl_settings_get(settings, "nMaxEdges");
    for (size_t column = IN_WIDTH; own->cuts.uses_widths && column <= IN_LOCAL_Y; column++)
        hepcl_setup_input_columns(setup, 0)[column].presence = HEPCL_OPTIONAL;
    if (hepcl_settings_get(settings, "useTrackmlTables") != 0) {
        HEPCL_TRY(keep_preset_table(setup, LAYERS, own, err));
        HEPCL_TRY(keep_preset_table(setup, CONNECTIONS, own, err));
    }
    compile(setup, own);
    return HEPCL_OK;
}
