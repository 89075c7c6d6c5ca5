/* Declares the triplet seeder to the runtime, and checks and configures it. */
#include "algorithms/triplet/cuts.h"
#include "algorithms/triplet/keys.h"
#include "algorithms/triplet/seeder.h"
#include "base/checks.h"
#include "model/declare.h"
#include "model/key_checks.h"

#include <hepcl/triplet.h>

#include <math.h>
#include <stdlib.h>

/* clang-format off */
#define STRIP_VECTOR(prefix, meaning) \
    COLUMN(prefix "x", F32, UNUSED, "mm", meaning), \
    COLUMN(prefix "y", F32, UNUSED, "mm", meaning), \
    COLUMN(prefix "z", F32, UNUSED, "mm", meaning)
/* clang-format on */

static const hepcl_column_spec point_columns[IN_END] = {
    COLUMN("x", F32, REQUIRED, "mm", "position"),
    COLUMN("y", F32, REQUIRED, "mm", "position"),
    COLUMN("z", F32, REQUIRED, "mm", "position"),
    COLUMN("var_r", F32, OPTIONAL, "mm^2", "variance of the radius"),
    COLUMN("var_z", F32, OPTIONAL, "mm^2", "variance of z"),
    STRIP_VECTOR("top_half_", "direction of the outer strip times half its length"),
    STRIP_VECTOR("bottom_half_", "direction of the inner strip times half its length"),
    STRIP_VECTOR("separation_", "centre of the outer strip minus that of the inner one"),
    STRIP_VECTOR("top_centre_", "centre of the outer strip"),
    COLUMN("t", F32, UNUSED, "ns", "time, for the cuts on it"),
    COLUMN("var_t", F32, UNUSED, "ns^2", "its variance"),
    COLUMN("volume_id", U16, UNUSED, "", "with layer_id, names the layer, for seedingLayers"),
    COLUMN("layer_id", U16, UNUSED, "", "within the volume"),
};

static const hepcl_column_spec vertex_columns[] = {
    [VERTEX_Z] = COLUMN("z", F32, REQUIRED, "mm", "of a known vertex"),
    [VERTEX_VAR_Z] =
        COLUMN("var_z", F32, OPTIONAL, "mm^2", "its variance; required without vertexZMargin"),
};

static const hepcl_column_spec seed_columns[] = {
    [OUT_BOTTOM] = ROW_COLUMN("bottom", 1, REQUIRED, "the innermost point"),
    [OUT_MIDDLE] = ROW_COLUMN("middle", 1, REQUIRED, "the middle point"),
    [OUT_TOP] = ROW_COLUMN("top", 1, REQUIRED, "the outermost point"),
    [OUT_QUALITY] = COLUMN("quality", F32, REQUIRED, "", "the weight; higher is better"),
    [OUT_VERTEX_Z] =
        COLUMN("vertex_z", F32, REQUIRED, "mm", "where the bottom doublet crosses r = 0"),
    [OUT_PHI] = COLUMN("phi", F32, REQUIRED, "rad", "azimuth of the track at the bottom point"),
    [OUT_THETA] = COLUMN("theta", F32, REQUIRED, "rad", "polar angle of the track"),
    [OUT_QOP] = COLUMN("qop", F32, REQUIRED, "e/GeV", "charge over momentum"),
    [OUT_HITS] = ROW_COLUMN("hits", SEED_HITS, OPTIONAL, "bottom, middle and top as one list"),
    [OUT_HIT_COUNT] = COLUMN("hits_count", U8, OPTIONAL, "", "the length of that list, always 3"),
};

static const hepcl_record_spec records[] = {
    /* It comes first, so that the records below replace its field and beam. */
    RECORD_OF_KEYS("tripletKeys", STARTING),
    RECORD_OF_KEYS("beamSpot", MEASURED),
    RECORD_OF_KEYS("field", MEASURED),
    RECORD_OF_KEYS(DERIVED_KEYS, SUGGESTED),
};

static const char *const counters[] = {
    [COUNT_POINTS] = "points",
    [COUNT_MIDDLES] = "middles",
    [COUNT_PARTNERS] = "partners",
    [COUNT_TOPS] = "top_doublets",
    [COUNT_BOTTOMS] = "bottom_doublets",
    [COUNT_CANDIDATES] = "candidates",
    [COUNT_SEEDS] = "seeds",
};

static const hepcl_log_code codes[] = {
    [LOG_NOT_FINITE] = {HEPCL_OK, "a value is missing or not finite"},
    [LOG_ON_BEAM_LINE] = {HEPCL_OK, "the point lies on the beam line"},
    [LOG_NEGATIVE_VARIANCE] = {HEPCL_OK, "a variance is negative"},
    [LOG_TOO_MUCH_WORK] = {HEPCL_E_LIMIT, "the search is past the max_work limit, because too many "
                                          "points lie close together"},
    [LOG_BAD_VERTEX] =
        {HEPCL_E_INPUT,
         "a vertex has a z or var_z that is missing or not finite, or a negative var_z"},
    [LOG_TOO_MANY_VERTICES] = {HEPCL_E_LIMIT, "the vertices are past the limit of 10000"},
};
_Static_assert(MOST_VERTICES == 10000, "the limit that the log names");

static const hepcl_shortcut shortcuts[] = {
    {"strips", "useStripInfo", NULL, "strip mode; the same as --set useStripInfo=true"},
};

static const hepcl_column_role roles[] = {
    IDENTIFIES_ROW("seeds", "bottom"),
    IDENTIFIES_ROW("seeds", "middle"),
    IDENTIFIES_ROW("seeds", "top"),
};

static hepcl_status check(hepcl_settings *settings, hepcl_error *err)
{
    HEPCL_TRY(check_field_key(settings, err));
    HEPCL_TRY(warn_of_energy_unit(settings, "minPt", err));
    triplet_grid grid;
    triplet_cuts cuts;
    hepcl_status status = triplet_grid_make(settings, &grid, err);
    if (status == HEPCL_OK) status = triplet_cuts_make(settings, &grid, &cuts, err);
    triplet_grid_free(&grid);
    HEPCL_TRY(status);
    REMARK_ON_KEYS(DERIVED, "grid: %u phi bins by %u z bins", cuts.phi_bins, cuts.z_bins);
    REMARK_ON_KEYS(DERIVED, "smallest helix diameter: %.6g mm", sqrtf(cuts.diameter2));
    REMARK_ON_KEYS(DERIVED, "largest change of cot(theta) at minPt and eta 0: %.6g",
                   sqrtf(cuts.scattering));
    return HEPCL_OK;
}

static int in_rising_order(const void *first, const void *second)
{
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* Gives the names that is_on_chosen_layer in points.cl searches, and a spare one, since no column
   may be empty. The caller frees them. */
static hepcl_status list_layers(const hepcl_settings *settings, triplet_cuts *cuts, uint32_t **out,
                                hepcl_error *err)
{
    size_t count = 0;
    const double *pairs = hepcl_settings_get_list(settings, "seedingLayers", &count);
    cuts->layer_count = (uint32_t)(count / 2);
    uint32_t *names = *out = calloc(cuts->layer_count + 1, sizeof *names);
    if (!names) return FAIL_HOST_MEMORY(err);
    for (size_t i = 0; i < cuts->layer_count; i++)
        names[i] = (uint32_t)pairs[2 * i] << 16 | (uint32_t)pairs[2 * i + 1];
    qsort(names, cuts->layer_count, sizeof *names, in_rising_order);
    return HEPCL_OK;
}

static hepcl_payload *grid_payload(hepcl_setup *setup, const triplet_grid *grid,
                                   const triplet_cuts *cuts, const uint32_t *layers)
{
    const hepcl_column columns[] = {
        [GRID_CUTS] = {"cuts", HEPCL_U8, cuts, 0, sizeof *cuts},
        [GRID_PHI_EDGES] = {"phi_edges", HEPCL_F32, grid->phi_edges, 0, grid->phi_bins + 2},
        [GRID_Z_EDGES] = {"z_edges", HEPCL_F32, grid->z_edges, 0, grid->z_bins + 1},
        [GRID_Z_BINS] = {"z_bins", HEPCL_U8, grid->bins, 0, grid->z_bins * sizeof *grid->bins},
        [GRID_LAYERS] = {"layers", HEPCL_U32, layers, 0, cuts->layer_count + 1},
    };
    return hepcl_setup_payload(setup, columns, HEPCL_LENGTH(columns), 1);
}

static void require_columns(hepcl_setup *setup, const triplet_cuts *cuts, bool strips)
{
    hepcl_column_spec *points = hepcl_setup_input_columns(setup, INPUT_POINTS);
    for (size_t column = IN_STRIP; strips && column < IN_STRIP_END; column++)
        points[column].presence = HEPCL_REQUIRED;
    if (cuts->layer_count) points[IN_VOLUME].presence = points[IN_LAYER].presence = HEPCL_REQUIRED;
    /* A variance is required where a cut would else have no width, and pass nothing. */
    if (cuts->doublet_time_cut || cuts->triplet_time_cut) {
        points[IN_T].presence = HEPCL_REQUIRED;
        points[IN_VAR_T].presence = cuts->var_t > 0 ? HEPCL_OPTIONAL : HEPCL_REQUIRED;
    }
    if (cuts->vertex_margin == 0)
        hepcl_setup_input_columns(setup, INPUT_VERTICES)[VERTEX_VAR_Z].presence = HEPCL_REQUIRED;
}

static hepcl_status configure(hepcl_setup *setup, const hepcl_settings *settings, void *state,
                              hepcl_error *err)
{
    triplet_seeder *seeder = state;
    const bool strips = hepcl_settings_get(settings, "useStripInfo") != 0;
    triplet_grid grid;
    triplet_cuts cuts;
    hepcl_status status = triplet_grid_make(settings, &grid, err);
    if (status == HEPCL_OK) status = triplet_cuts_make(settings, &grid, &cuts, err);
    uint32_t *layers = NULL;
    if (status == HEPCL_OK) status = list_layers(settings, &cuts, &layers, err);
    if (status == HEPCL_OK) {
        require_columns(setup, &cuts, strips);
        seeder->grid = grid_payload(setup, &grid, &cuts, layers);
        triplet_compile(setup, &cuts, strips, seeder);
    }
    free(layers);
    triplet_grid_free(&grid);
    return status;
}

const hepcl_algorithm *hepcl_triplet(void)
{
    static const hepcl_table_spec inputs[] = {[INPUT_POINTS] = TABLE("points", point_columns),
                                              [INPUT_VERTICES] = TABLE("vertices", vertex_columns)};
    static const char *const input_keys[] = {[INPUT_VERTICES] = "inputVertices"};
    static const hepcl_table_spec seeds = TABLE("seeds", seed_columns);
    static const hepcl_algorithm algorithm = {
        .size = sizeof algorithm,
        .name = "triplet",
        .keys = triplet_keys,
        .key_count = TRIPLET_KEYS,
        .presets = triplet_presets,
        .preset_count = TRIPLET_PRESETS,
        .inputs = inputs,
        .input_count = HEPCL_LENGTH(inputs),
        .optional_input_count = 1,
        .input_keys = input_keys,
        .outputs = &seeds,
        .output_count = 1,
        .records = records,
        .record_count = HEPCL_LENGTH(records),
        .counters = counters,
        .counter_count = HEPCL_LENGTH(counters),
        .codes = codes,
        .code_count = HEPCL_LENGTH(codes),
        .check = check,
        .state_size = sizeof(triplet_seeder),
        .configure = configure,
        .enqueue = triplet_enqueue,
        .launch_sizes = triplet_launch_sizes,
        .summary = "find track seeds as Acts' triplet seeder does",
        .help = "Hits have x, y and z in mm. With useStripInfo, each also needs the four vectors "
                "of its strips.\nThe cuts on time need t in ns, and var_t or defaultVarT.\n",
        .shortcuts = shortcuts,
        .shortcut_count = HEPCL_LENGTH(shortcuts),
        .roles = roles,
        .role_count = HEPCL_LENGTH(roles),
        .review_results = triplet_review_results,
    };
    return &algorithm;
}
