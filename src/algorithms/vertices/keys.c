/* Declares the vertex finder's keys, checks them, and turns them into the kernels' cuts. */
#include "algorithms/vertices/finder.h"
#include "model/declare.h"

#include <math.h>

enum { MOST_CELLS = 1 << 23 };

/* The limits on errors, cellSize and chi2Max keep the terms of the integer sums within 32 bits. */
/* clang-format off */
const hepcl_key vertex_keys[] = {
    SIGNED_KEY("beamPosX", 0, "mm", "position of the beam", .record = "beamSpot"),
    SIGNED_KEY("beamPosY", 0, "mm", "position of the beam", .record = "beamSpot"),
    REAL_KEY("beamPosZ", 0, -1e6, 1e6, "mm", "middle of the collisions along the beam", .record = "beamSpot"),
    REAL_KEY("beamSigmaX", 0.0125, LEAST, 1000, "mm", "width of the beam", .record = "beamSpot"),
    REAL_KEY("beamSigmaY", 0.0125, LEAST, 1000, "mm", "height of the beam", .record = "beamSpot"),
    FLAG_KEY("beamConstraint", 1, "count the beam as a measurement of each vertex's x and y"),
    REAL_KEY("zRange", 300, LEAST, 1e6, "mm", "largest distance of a track from beamPosZ"),
    REAL_KEY("cellSize", 0.2, LEAST, 2, "mm", "each cell of this length along z seeds one centre"),
    REAL_KEY("seedErrorMax", 0.5, LEAST, 10, "mm", "largest error in z of a track that seeds"),
    REAL_KEY("errorMax", 3, LEAST, 10, "mm", "largest error in z of a track that takes part"),
    REAL_KEY("chi2Max", 24, LEAST, 100, "", "a track has no weight in a centre beyond this chi2"),
    REAL_KEY("background", 0.05, LEAST, LARGE, "1/mm", "density of stray tracks, which competes with the centres"),
    INTEGER_KEY("passes", 5, 0, 1000, "times that the tracks are weighed and the centres updated"),
    SIZE_KEY("vertexCost", 1, "", "weight that a centre loses in each pass; it dies at 0"),
    REAL_KEY("mergeSigmas", 3, 0, 1e6, "", "centres merge within so many standard deviations"),
    REAL_KEY("mergeFloor", 0.04, LEAST, 1e6, "mm", "added to that deviation, and more for an uneven pair"),
    INTEGER_KEY("minTracks", 2, 1, LARGE, "fewest tracks of a vertex"),
    REAL_KEY("ptMax", 1000, LEAST, 1e5, "GeV", "no track counts for more in sum_pt2"),
};
/* clang-format on */

#define KEY(name) ((float)hepcl_settings_get(settings, name))

static float count_cells(const hepcl_settings *settings)
{
    return floorf(2 * KEY("zRange") / KEY("cellSize")) + 1;
}

hepcl_status vertices_check_keys(hepcl_settings *settings, hepcl_error *err)
{
    if (count_cells(settings) > MOST_CELLS)
        return HEPCL_FAIL(err, HEPCL_E_SETTINGS,
                          "zRange %g and cellSize %g make %.0f cells, and the limit is %d",
                          KEY("zRange"), KEY("cellSize"), count_cells(settings), MOST_CELLS);
    return HEPCL_OK;
}

/* The collisions of a few events may lie off the beam's middle by chance. */
static float vote_margin(float beam_sigma)
{
    return fmaxf(0.03F, 3 * beam_sigma);
}

vertex_cuts vertex_cuts_from(const hepcl_settings *settings)
{
    const float var_x = KEY("beamSigmaX") * KEY("beamSigmaX"),
                var_y = KEY("beamSigmaY") * KEY("beamSigmaY");
    /* Without the constraint, a beam of 1 mm keeps the fit of parallel tracks from diverging. */
    const bool is_constrained = KEY("beamConstraint") != 0;
    return (vertex_cuts){.beam_x = KEY("beamPosX"),
                         .beam_y = KEY("beamPosY"),
                         .beam_z = KEY("beamPosZ"),
                         .beam_var_x = var_x,
                         .beam_var_y = var_y,
                         .vote_margin_x = vote_margin(KEY("beamSigmaX")),
                         .vote_margin_y = vote_margin(KEY("beamSigmaY")),
                         .z_range = KEY("zRange"),
                         .cell_size = KEY("cellSize"),
                         .most_seed_error = KEY("seedErrorMax"),
                         .most_variance = KEY("errorMax") * KEY("errorMax"),
                         .most_chi2 = KEY("chi2Max"),
                         .inverse_chi2 = 1 / KEY("chi2Max"),
                         .most_sigmas = sqrtf(KEY("chi2Max")),
                         .background = KEY("background"),
                         .vertex_cost = KEY("vertexCost"),
                         .merge_chi2 = KEY("mergeSigmas") * KEY("mergeSigmas"),
                         .merge_floor2 = KEY("mergeFloor") * KEY("mergeFloor"),
                         .most_pt = KEY("ptMax"),
                         .constraint_x = is_constrained ? 1 / var_x : 1,
                         .constraint_y = is_constrained ? 1 / var_y : 1,
                         .free_parameters = is_constrained ? 1 : 3,
                         .cells = (uint32_t)count_cells(settings),
                         .passes = (uint32_t)KEY("passes"),
                         .least_tracks = (uint32_t)hepcl_settings_get(settings, "minTracks")};
}
