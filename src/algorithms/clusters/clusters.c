/* Declares the clustering to the runtime: its keys, tables, counters, log codes and help. */
#include "algorithms/clusters/finder.h"
#include "model/declare.h"

#include <hepcl/clusters.h>

/* clang-format off */
static const hepcl_key keys[] = {
    FLAG_KEY("commonCorner", 1, "cells that share only a corner touch too; if false, they must share an edge"),
    REAL_KEY("minCellValue", 0, 0, 1e28, "", "least value of a cell, with its repeats added", .record = "thresholds"),
    REAL_KEY("minClusterCharge", 0, 0, 1e28, "", "least charge of a cluster", .record = "thresholds"),
    FLAG_KEY("useValues", 1, "if false, the column value is not read, and each row has the value 1"),
    FLAG_KEY("keepHitId", 0, "read the column hit_id, and give each hit the least of its cells', by which its truth is found"),
};
/* clang-format on */

static const hepcl_column_spec cell_columns[] = {
    [CELL_VOLUME] = COLUMN("volume_id", U16, REQUIRED, "", "with the next two, names the module"),
    [CELL_LAYER] = COLUMN("layer_id", U16, REQUIRED, "", "within the volume"),
    [CELL_MODULE] = COLUMN("module_id", U32, REQUIRED, "", "within the layer"),
    [CELL_CH0] = COLUMN("ch0", I32, REQUIRED, "", "channel along the module's axis u, from 0"),
    [CELL_CH1] = COLUMN("ch1", I32, REQUIRED, "", "channel along its axis v, from 0"),
    [CELL_VALUE] = COLUMN("value", F32, REQUIRED, "", "charge, in any unit"),
    [CELL_HIT_ID] = COLUMN("hit_id", U32, UNUSED, "", "with keepHitId, the hit that fired it"),
};

static const hepcl_column_spec hit_columns[] = {
    [HIT_X] = COLUMN("x", F32, REQUIRED, "mm", "position"),
    [HIT_Y] = COLUMN("y", F32, REQUIRED, "mm", "position"),
    [HIT_Z] = COLUMN("z", F32, REQUIRED, "mm", "position"),
    [HIT_VOLUME] = COLUMN("volume_id", U16, REQUIRED, "", "as in the input"),
    [HIT_LAYER] = COLUMN("layer_id", U16, REQUIRED, "", "as in the input"),
    [HIT_MODULE] = COLUMN("module_id", U32, REQUIRED, "", "as in the input"),
    [HIT_CELLS] = COLUMN("cells", U32, REQUIRED, "", "number of different cells"),
    [HIT_CHARGE] = COLUMN("charge", F32, REQUIRED, "", "sum of their values"),
    [HIT_ID] = COLUMN("hit_id", U32, UNUSED, "", "with keepHitId, the least of its cells'"),
    [HIT_WIDTH_U] = COLUMN("width_u", F32, OPTIONAL, "mm", "extent of the cells along u"),
    [HIT_WIDTH_V] = COLUMN("width_v", F32, OPTIONAL, "mm", "extent of the cells along v"),
    [HIT_CLUSTER_WIDTH] = COLUMN("cluster_width", F32, OPTIONAL, "mm", "width_v, as GBTS calls it"),
    [HIT_LOCAL_Y] = COLUMN("local_position_y", F32, OPTIONAL, "mm", "the place v, for GBTS"),
};

static const hepcl_column_spec label_columns[] = {
    [LABEL_CELL] = ROW_COLUMN("cell", 1, REQUIRED, "the row of the input"),
    [LABEL_CLUSTER] = COLUMN("cluster", I32, REQUIRED, "", "its row in the event's hits, or -1"),
};

static const char *const counters[COUNTERS] = {
    [COUNT_UNKNOWN_MODULE] = "unknown_module",
    [COUNT_OUTSIDE] = "outside_module",
    [COUNT_MASKED] = "masked",
    [COUNT_BAD_VALUES] = "bad_values",
    [COUNT_REPEATS] = "repeats",
    [COUNT_WEAK_CELLS] = "weak_cells",
    [COUNT_CELLS] = "cells",
    [COUNT_WEAK_CLUSTERS] = "weak_clusters",
    [COUNT_CLUSTERS] = "clusters",
};

static const hepcl_log_code codes[] = {
    [LOG_BAD_VALUE] = {HEPCL_OK, "the value is missing, not finite or beyond 1e28"},
};

static const hepcl_shortcut shortcuts[] = {
    {"modules", NULL, "modules", "the modules, in the columns of TrackML's detectors.csv"},
    {"masked-cells", NULL, "maskedCells", "cells to leave out, as CSV with their ids and channels"},
};

static const hepcl_column_role roles[] = {
    IDENTIFIES_ROW("hits", "volume_id"), IDENTIFIES_ROW("hits", "layer_id"),
    IDENTIFIES_ROW("hits", "module_id"), IDENTIFIES_ROW("labels", "cell")};

const hepcl_algorithm *hepcl_clusters(void)
{
    static const hepcl_table_spec inputs[] = {TABLE("cells", cell_columns)};
    static const hepcl_table_spec outputs[] = {
        [OUT_HITS] = TABLE("hits", hit_columns), [OUT_LABELS] = TABLE("labels", label_columns)};
    static const hepcl_algorithm algorithm = {
        .size = sizeof algorithm,
        .name = "clusters",
        .keys = keys,
        .key_count = HEPCL_LENGTH(keys),
        .inputs = inputs,
        .input_count = HEPCL_LENGTH(inputs),
        .outputs = outputs,
        .output_count = HEPCL_LENGTH(outputs),
        .records = clusters_records,
        .record_count = CLUSTERS_RECORDS,
        .counters = counters,
        .counter_count = COUNTERS,
        .codes = codes,
        .code_count = HEPCL_LENGTH(codes),
        .check_records = clusters_check_records,
        .state_size = sizeof(cluster_finder),
        .configure = clusters_configure,
        .enqueue = clusters_enqueue,
        .launch_sizes = clusters_launch_sizes,
        .summary = "join the cells of silicon modules into hits",
        .help = "Cells have ch0, ch1 and value, and either volume_id, layer_id and module_id, or\n"
                "geometry_id. Acts' and TrackML's -cells.csv are read as they are; the latter\n"
                "needs the event's -hits.csv beside it.\n",
        .shortcuts = shortcuts,
        .shortcut_count = HEPCL_LENGTH(shortcuts),
        .roles = roles,
        .role_count = HEPCL_LENGTH(roles),
        .row_noun = "cell",
        .rows_per_item = 2,
        .review_conditions = clusters_review_conditions,
        .review_results = clusters_review_results,
    };
    return &algorithm;
}
