/* Declares GBTS to the runtime: its tables, counters, log codes and help. */
#include "algorithms/gbts/seeder.h"
#include "model/declare.h"

#include <hepcl/gbts.h>

static const hepcl_column_spec hit_columns[] = {
    [IN_X] = COLUMN("x", F32, REQUIRED, "mm", "position"),
    [IN_Y] = COLUMN("y", F32, REQUIRED, "mm", "position"),
    [IN_Z] = COLUMN("z", F32, REQUIRED, "mm", "position"),
    [IN_VOLUME] = COLUMN("volume_id", U16, REQUIRED, "", "with layer_id, names the layer"),
    [IN_LAYER] = COLUMN("layer_id", U16, REQUIRED, "", "within the volume"),
    [IN_WIDTH] = COLUMN("cluster_width", F32, UNUSED, "mm", "length of the cluster along the beam"),
    [IN_LOCAL_Y] = COLUMN("local_position_y", F32, UNUSED, "mm", "place along the module"),
};

static const hepcl_column_spec seed_columns[] = {
    [SEED_QUALITY] =
        COLUMN("quality", F32, REQUIRED, "", "minus the score for each hit; lower is better"),
    [SEED_HITS] = ROW_COLUMN("hits", MAX_HITS, REQUIRED, "from the innermost on"),
    [SEED_HIT_COUNT] = COLUMN("hits_count", U8, REQUIRED, "", "their number"),
    [SEED_PHI] = COLUMN("phi", F32, REQUIRED, "rad", "azimuth of the track at the first hit"),
    [SEED_THETA] = COLUMN("theta", F32, REQUIRED, "rad", "polar angle of the track"),
    [SEED_QOP] = COLUMN("qop", F32, REQUIRED, "e/GeV", "charge over momentum"),
};

static const hepcl_column_spec edge_columns[] = {
    [EDGE_INNER] = ROW_COLUMN("inner", 1, REQUIRED, "the inner hit"),
    [EDGE_OUTER] = ROW_COLUMN("outer", 1, REQUIRED, "the outer hit"),
    [EDGE_LEVEL] =
        COLUMN("level", U8, REQUIRED, "", "edges of the longest chain inwards, up to 16"),
};

static const hepcl_column_spec link_columns[] = {
    [LINK_OUTER_EDGE] = COLUMN("outer_edge", U32, REQUIRED, "", "a row of the event's edges"),
    [LINK_INNER_EDGE] = COLUMN("inner_edge", U32, REQUIRED, "", "the row of its continuation"),
};

static const char *const counters[] = {
    [COUNT_BINS] = "eta_bins",         [COUNT_BIN_PAIRS] = "bin_pairs",
    [COUNT_NODES] = "nodes",           [COUNT_EDGES] = "edges",
    [COUNT_LINKS] = "links",           [COUNT_TOP_LEVEL] = "max_level",
    [COUNT_CANDIDATES] = "candidates", [COUNT_SEEDS] = "seeds",
};

static const hepcl_log_code codes[] = {
    [LOG_NOT_FINITE] = {HEPCL_OK, "a value is missing or not finite"},
    [LOG_ON_BEAM_LINE] = {HEPCL_OK, "the point lies on the beam line"},
    [LOG_TOO_MUCH_WORK] = {HEPCL_E_LIMIT, "the graph or its paths are past the max_work limit, "
                                          "because too many hits lie close together"},
    [LOG_TOO_MANY_PATHS] = {HEPCL_E_LIMIT, "an edge starts over 4 million paths, which no max_work "
                                           "allows, because too many hits lie close together"},
};

static const hepcl_shortcut shortcuts[] = {
    {"layers", NULL, "layers", "the detector's layers, as CSV"},
    {"connections", NULL, "connections",
     "which layers follow each other, in the form of Acts and Athena"},
    {"lut", NULL, "clusterWidths", "the table of cluster widths, for useMl"},
};

static const hepcl_column_role roles[] = {
    IDENTIFIES_ROW("seeds", "hits"),       IDENTIFIES_ROW("edges", "inner"),
    IDENTIFIES_ROW("edges", "outer"),      IDENTIFIES_ROW("links", "outer_edge"),
    IDENTIFIES_ROW("links", "inner_edge"),
};

const hepcl_algorithm *hepcl_gbts(void)
{
    static const hepcl_table_spec hits = TABLE("hits", hit_columns);
    static const hepcl_table_spec outputs[] = {[OUT_SEEDS] = TABLE("seeds", seed_columns),
                                               [OUT_EDGES] = TABLE("edges", edge_columns),
                                               [OUT_LINKS] = TABLE("links", link_columns)};
    static const hepcl_algorithm algorithm = {
        .size = sizeof algorithm,
        .name = "gbts",
        .keys = gbts_keys,
        .key_count = GBTS_KEYS,
        .presets = gbts_presets,
        .preset_count = GBTS_PRESETS,
        .inputs = &hits,
        .input_count = 1,
        .outputs = outputs,
        .output_count = HEPCL_LENGTH(outputs),
        .records = gbts_records,
        .record_count = GBTS_RECORDS,
        .counters = counters,
        .counter_count = HEPCL_LENGTH(counters),
        .codes = codes,
        .code_count = HEPCL_LENGTH(codes),
        .check = gbts_check_keys,
        .check_records = gbts_check_records,
        .state_size = sizeof(gbts_seeder),
        .configure = gbts_configure,
        .enqueue = gbts_enqueue,
        .launch_sizes = gbts_launch_sizes,
        .summary = "find track seeds as ATLAS's graph-based seeder does",
        .help = "Hits have x, y and z in mm, and either volume_id and layer_id, or geometry_id.\n"
                "The detector comes from the preset trackml, or from tables of its layers and "
                "connections.\n",
        .shortcuts = shortcuts,
        .shortcut_count = HEPCL_LENGTH(shortcuts),
        .roles = roles,
        .role_count = HEPCL_LENGTH(roles),
        .rows_per_item = 2,
        .review_conditions = gbts_review_conditions,
        .review_results = gbts_review_results,
        .list_volumes = gbts_list_volumes,
    };
    return &algorithm;
}
