/* Declares the follower to the runtime: its tables, counters, log codes and help. */
#include "algorithms/follow/follower.h"
#include "model/declare.h"

#include <hepcl/follow.h>

static const hepcl_column_spec hit_columns[] = {
    [HIT_X] = COLUMN("x", F32, REQUIRED, "mm", "position"),
    [HIT_Y] = COLUMN("y", F32, REQUIRED, "mm", "position"),
    [HIT_Z] = COLUMN("z", F32, REQUIRED, "mm", "position"),
    [HIT_VOLUME] = COLUMN("volume_id", U16, REQUIRED, "", "with layer_id, names the layer"),
    [HIT_LAYER] = COLUMN("layer_id", U16, REQUIRED, "", "within the volume"),
    [HIT_MODULE] = COLUMN("module_id", U32, OPTIONAL, "", "within the layer; gives the hit's axes"),
    [HIT_VAR_U] = COLUMN("var_u", F32, OPTIONAL, "mm^2", "replaces the layer's sigma_u squared"),
    [HIT_VAR_V] = COLUMN("var_v", F32, OPTIONAL, "mm^2", "replaces the layer's sigma_v squared"),
    [HIT_ROW] = COLUMN("input_row", U32, UNUSED, "", "after pass 1, the hit's row in that pass"),
};

static const hepcl_column_spec rest_columns[] = {
    [HIT_X] = COLUMN("x", F32, REQUIRED, "mm", "position"),
    [HIT_Y] = COLUMN("y", F32, REQUIRED, "mm", "position"),
    [HIT_Z] = COLUMN("z", F32, REQUIRED, "mm", "position"),
    [HIT_VOLUME] = COLUMN("volume_id", U16, REQUIRED, "", "as in the input"),
    [HIT_LAYER] = COLUMN("layer_id", U16, REQUIRED, "", "as in the input"),
    [HIT_MODULE] = COLUMN("module_id", U32, REQUIRED, "", "4294967295 if the input has none"),
    [HIT_VAR_U] = COLUMN("var_u", F32, REQUIRED, "mm^2", "the hit's, or else its layer's"),
    [HIT_VAR_V] = COLUMN("var_v", F32, REQUIRED, "mm^2", "the hit's, or else its layer's"),
    [HIT_ROW] = ROW_COLUMN("input_row", 1, REQUIRED, "the hit in the input of pass 1"),
};

static const hepcl_column_spec seed_columns[] = {
    [SEED_HITS] = {"hits", HEPCL_U32, 0, HEPCL_OPTIONAL, true, true, "",
                   "3 to 32 hits, from the inside out"},
    [SEED_HIT_COUNT] = COLUMN("hits_count", U8, OPTIONAL, "", "their number"),
    [SEED_BOTTOM] = ROW_COLUMN("bottom", 1, OPTIONAL, "without that list, the innermost hit"),
    [SEED_MIDDLE] = ROW_COLUMN("middle", 1, OPTIONAL, "the middle hit"),
    [SEED_TOP] = ROW_COLUMN("top", 1, OPTIONAL, "the outermost hit"),
};

#define VARIANCE(name, unit) COLUMN("var_" name, F32, REQUIRED, unit, "variance")
#define COVARIANCE(first, second, unit) \
    COLUMN("cov_" first "_" second, F32, REQUIRED, unit, "covariance")

static const hepcl_column_spec track_columns[TRACK_COLUMNS] = {
    COLUMN("d0", F32, REQUIRED, "mm", "signed distance of the perigee from the z axis"),
    COLUMN("z0", F32, REQUIRED, "mm", "z of the perigee"),
    COLUMN("phi", F32, REQUIRED, "rad", "azimuth of the track there"),
    COLUMN("theta", F32, REQUIRED, "rad", "polar angle of the track there"),
    COLUMN("qop", F32, REQUIRED, "e/GeV", "charge over momentum there"),
    COLUMN("chi2", F32, REQUIRED, "", "of the fit"),
    COLUMN("ndf", U32, REQUIRED, "", "twice the hits, less 5"),
    COLUMN("holes", U32, REQUIRED, "", "layers between the hits that should have one, and lack it"),
    ROW_COLUMN("hits", MOST_TRACK_HITS, REQUIRED, "from the innermost on"),
    COLUMN("hits_count", U8, REQUIRED, "", "their number"),
    VARIANCE("d0", "mm^2"),
    COVARIANCE("d0", "z0", "mm^2"),
    VARIANCE("z0", "mm^2"),
    COVARIANCE("d0", "phi", "mm rad"),
    COVARIANCE("z0", "phi", "mm rad"),
    VARIANCE("phi", "rad^2"),
    COVARIANCE("d0", "theta", "mm rad"),
    COVARIANCE("z0", "theta", "mm rad"),
    COVARIANCE("phi", "theta", "rad^2"),
    VARIANCE("theta", "rad^2"),
    COVARIANCE("d0", "qop", "mm e/GeV"),
    COVARIANCE("z0", "qop", "mm e/GeV"),
    COVARIANCE("phi", "qop", "rad e/GeV"),
    COVARIANCE("theta", "qop", "rad e/GeV"),
    VARIANCE("qop", "(e/GeV)^2"),
    COLUMN("score", F32, REQUIRED, "", "log likelihood that the hits are no chance alignment"),
    COLUMN("seed", U32, REQUIRED, "", "its seed's row in the event"),
    COLUMN("pass", U32, REQUIRED, "", "the pass that found it"),
    COLUMN("pt", F32, REQUIRED, "GeV", "transverse momentum at the perigee"),
    COLUMN("eta", F32, REQUIRED, "", "pseudorapidity there"),
    COLUMN("charge", I32, REQUIRED, "e", "1 or -1"),
};

static const char *const counters[COUNTERS] = {
    [COUNT_HITS] = "hits",
    [COUNT_OFF_LAYER] = "hits_off_layer",
    [COUNT_UNKNOWN_MODULES] = "hits_without_module",
    [COUNT_SEEDS] = "seeds",
    [COUNT_STEPS] = "steps",
    [COUNT_CROWDED] = "crowded_windows",
    [COUNT_UNUSABLE] = "unusable",
    [COUNT_NO_HELIX] = "no_helix",
    [COUNT_UNREACHED] = "unreached",
    [COUNT_MISFITS] = "misfits",
    [COUNT_UNSOUND] = "unsound",
    [COUNT_WEAK] = "weak",
    [COUNT_CLONES] = "clones",
    [COUNT_TRACKS] = "tracks",
    [COUNT_TRACK_HITS] = "track_hits",
    [COUNT_CHI2] = "track_chi2",
};

static const hepcl_log_code codes[] = {
    [LOG_NOT_FINITE] = {HEPCL_OK, "a value is missing or not finite"},
    [LOG_NEGATIVE_VARIANCE] = {HEPCL_OK, "a variance is negative"},
    [LOG_TOO_MUCH_WORK] = {HEPCL_E_LIMIT, "following the seeds is past the max_work limit, because "
                                          "they are too many or too many hits lie close together"},
};

static const hepcl_shortcut shortcuts[] = {
    {"modules", NULL, "modules", "the modules' axes, in the columns of TrackML's detectors.csv"},
    {"field-map", NULL, "fieldMap", "the field on a regular grid, as CSV with r, z, br and bz"},
};

static const hepcl_column_role roles[] = {
    {"tracks", "hits", .identifies_row = true, .through = "input_row"},
    {"rest", "input_row", .identifies_row = true, .through = "input_row"},
};

const hepcl_algorithm *hepcl_follow(void)
{
    static const hepcl_table_spec inputs[] = {[IN_HITS] = TABLE("hits", hit_columns),
                                              [IN_SEEDS] = TABLE("seeds", seed_columns),
                                              [IN_EARLIER] = TABLE("earlier", track_columns)};
    static const hepcl_table_spec outputs[] = {
        [OUT_TRACKS] = TABLE("tracks", track_columns), [OUT_REST] = TABLE("rest", rest_columns)};
    static const hepcl_algorithm algorithm = {
        .size = sizeof algorithm,
        .name = "follow",
        .keys = follow_keys,
        .key_count = FOLLOW_KEYS,
        .presets = follow_presets,
        .preset_count = FOLLOW_PRESETS,
        .inputs = inputs,
        .input_count = HEPCL_LENGTH(inputs),
        .optional_input_count = 1,
        .outputs = outputs,
        .output_count = HEPCL_LENGTH(outputs),
        .records = follow_records,
        .record_count = FOLLOW_RECORDS,
        .counters = counters,
        .counter_count = COUNTERS,
        .codes = codes,
        .code_count = HEPCL_LENGTH(codes),
        .check = follow_check_keys,
        .check_records = follow_check_records,
        .state_size = sizeof(follower),
        .configure = follow_configure,
        .enqueue = follow_enqueue,
        .release = follow_release,
        .launch_sizes = follow_launch_sizes,
        .summary = "follow seeds through a tracker, and fit them",
        .help = "Hits have x, y and z in mm, and either volume_id and layer_id, or geometry_id.\n"
                "Seeds are those of any seeder, or any lists of hits.\n"
                "The detector comes from the preset trackml, or from hepcl train-tracks.\n",
        .shortcuts = shortcuts,
        .shortcut_count = HEPCL_LENGTH(shortcuts),
        .roles = roles,
        .role_count = HEPCL_LENGTH(roles),
        .rows_per_item = 2,
        .review_conditions = follow_review_conditions,
        .review_results = follow_review_results,
    };
    return &algorithm;
}
