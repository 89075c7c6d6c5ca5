/* Declares the vertex finder to the runtime: its tables, counters, log codes and help. */
#include "algorithms/vertices/finder.h"
#include "model/declare.h"

#include <hepcl/vertices.h>

static const hepcl_column_spec track_columns[IN_COLUMNS] = {
    COLUMN("d0", F32, REQUIRED, "mm", "signed distance of the perigee from the z axis"),
    COLUMN("z0", F32, REQUIRED, "mm", "z of the perigee"),
    COLUMN("phi", F32, REQUIRED, "rad", "azimuth of the track there"),
    COLUMN("theta", F32, REQUIRED, "rad", "polar angle of the track there"),
    COLUMN("qop", F32, REQUIRED, "e/GeV", "charge over momentum there"),
    COLUMN("var_d0", F32, REQUIRED, "mm^2", "variance"),
    COLUMN("cov_d0_z0", F32, REQUIRED, "mm^2", "covariance"),
    COLUMN("var_z0", F32, REQUIRED, "mm^2", "variance"),
};

static const hepcl_column_spec vertex_columns[VERTEX_COLUMNS] = {
    COLUMN("x", F32, REQUIRED, "mm", "position"),
    COLUMN("y", F32, REQUIRED, "mm", "position"),
    COLUMN("z", F32, REQUIRED, "mm", "position"),
    COLUMN("var_x", F32, REQUIRED, "mm^2", "variance"),
    COLUMN("var_y", F32, REQUIRED, "mm^2", "variance"),
    COLUMN("var_z", F32, REQUIRED, "mm^2", "variance"),
    COLUMN("cov_x_y", F32, REQUIRED, "mm^2", "covariance"),
    COLUMN("cov_x_z", F32, REQUIRED, "mm^2", "covariance"),
    COLUMN("cov_y_z", F32, REQUIRED, "mm^2", "covariance"),
    COLUMN("chi2", F32, REQUIRED, "", "of the fit"),
    COLUMN("ndf", F32, REQUIRED, "", "twice the fit's weights, less 1, or 3 without the beam"),
    COLUMN("tracks", U32, REQUIRED, "", "the number that belong to it"),
    COLUMN("sum_pt2", F32, REQUIRED, "GeV^2", "of those tracks; the largest comes first"),
};

static const hepcl_column_spec link_columns[] = {
    [LINK_VERTEX] = COLUMN("vertex", I32, REQUIRED, "", "its row within the event, or -1 for none"),
    [LINK_WEIGHT] = COLUMN("weight", F32, REQUIRED, "", "the track belongs to it from 0.5 on"),
};

static const hepcl_record_spec records[] = {RECORD_OF_KEYS("beamSpot", MEASURED)};

static const char *const counters[COUNTERS] = {
    "used",          "imprecise",          "out_of_range",   "off_beam",      "votes_x",
    "votes_above_x", "votes_below_x",      "votes_y",        "votes_above_y", "votes_below_y",
    "seeds",         "tracks_of_vertices", "events_off_beam"};

static const hepcl_log_code codes[] = {
    [LOG_NOT_FINITE] = {HEPCL_OK, "a value is missing or not finite"},
    [LOG_BAD_ANGLE] = {HEPCL_OK, "phi or theta is no angle in rad"},
    [LOG_BAD_COVARIANCE] = {HEPCL_OK, "the covariance of d0 and z0 is not positive definite"},
    [LOG_TOO_MUCH_WORK] = {HEPCL_E_LIMIT, "finding the vertices is past the max_work limit, "
                                          "because the tracks, cells or passes are too many"},
};

const hepcl_algorithm *hepcl_vertices(void)
{
    static const hepcl_table_spec inputs[] = {TABLE("tracks", track_columns)};
    static const hepcl_table_spec outputs[] = {[OUT_VERTICES] = TABLE("vertices", vertex_columns),
                                               [OUT_LINKS] = TABLE("links", link_columns)};
    static const hepcl_algorithm algorithm = {
        .size = sizeof algorithm,
        .name = "vertices",
        .keys = vertex_keys,
        .key_count = VERTEX_KEYS,
        .inputs = inputs,
        .input_count = HEPCL_LENGTH(inputs),
        .outputs = outputs,
        .output_count = HEPCL_LENGTH(outputs),
        .records = records,
        .record_count = HEPCL_LENGTH(records),
        .counters = counters,
        .counter_count = COUNTERS,
        .codes = codes,
        .code_count = HEPCL_LENGTH(codes),
        .check = vertices_check_keys,
        .state_size = sizeof(vertex_finder),
        .configure = vertices_configure,
        .enqueue = vertices_enqueue,
        .launch_sizes = vertices_launch_sizes,
        .summary = "find the primary vertices among tracks, and fit them",
        .help = "Tracks are those of hepcl tracks, or any with Acts' perigee about the origin.\n"
                "The beam spot must be right to 0.02 mm; hepcl train-beamspot measures it.\n",
        .row_noun = "track",
        .review_results = vertices_review_results,
    };
    return &algorithm;
}
