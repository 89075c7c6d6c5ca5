/* Builds Acts' grid of phi and z bins from the keys, with the rounding that Acts has. */
#include "algorithms/triplet/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CELLS = 1 << 22 };

#define REFUSE(...) HEPCL_FAIL(err, HEPCL_E_SETTINGS, __VA_ARGS__)

float triplet_real(const hepcl_settings *settings, const char *key)
{
    return (float)hepcl_settings_get(settings, key);
}

float triplet_field(const hepcl_settings *settings)
{
    return (float)(hepcl_settings_get(settings, "bFieldInZ") * 0.000299792458);
}

/* In float, the angle by which a helix of this radius has turned at r. */
static float deflection(float helix_radius, float r)
{
    const float h = 2 * helix_radius / r;
    return atanf(1 / sqrtf((h - 1) * (h + 1)));
}

static hepcl_status count_phi_bins(const hepcl_settings *settings, uint32_t *out, hepcl_error *err)
{
    const float r_max = triplet_real(settings, "rMax"),
                dr_max = triplet_real(settings, "deltaRMax");
    const float impact = triplet_real(settings, "impactMax");
    const float helix_radius = triplet_real(settings, "minPt") / fabsf(triplet_field(settings));
    const float r_inner = r_max > dr_max ? r_max - dr_max : r_max;
    const float coverage = triplet_real(settings, "phiBinDeflectionCoverage");
    const double most_bins = hepcl_settings_get(settings, "maxPhiBins");
    /* Acts sizes the bins by a track that crosses both r_inner and r_max, and these tracks do not.
       Near its innermost or outermost point a track runs across the radius, so a doublet may span
       any angle up to pi. That is then the width that the coverage divides. */
    if (helix_radius < r_max / 2 || impact > r_inner) {
        *out = (uint32_t)fmin(2 * coverage, most_bins);
        return HEPCL_OK;
    }
    const float inner_turn = r_max > dr_max ? deflection(helix_radius, r_inner) : 0;
    const float width = (deflection(helix_radius, r_max) - inner_turn +
                         fabsf(asinf(impact / r_inner) - asinf(impact / r_max))) /
                        coverage;
    if (!(width > 0)) return REFUSE("minPt, deltaRMax and impactMax give phi bins of no width");
    *out = (uint32_t)fmin(ceil(2 * M_PI / width), most_bins);
    return HEPCL_OK;
}

static hepcl_status count_z_bins(const hepcl_settings *settings, uint32_t phi_bins, uint32_t *out,
                                 hepcl_error *err)
{
    size_t edges = 0;
    hepcl_settings_get_list(settings, "zBinEdges", &edges);
    if (edges == 1) return REFUSE("zBinEdges needs two or more values, or none");
    const float length = triplet_real(settings, "zMax") - triplet_real(settings, "zMin");
    const float least = triplet_real(settings, "cotThetaMax") * triplet_real(settings, "deltaRMax");
    if (!edges && length <= 0) return REFUSE("zMin must be below zMax");
    const double bins = edges ? (double)edges - 1 : fmaxf(1, floorf(length / least));
    if (bins * phi_bins > MAX_CELLS)
        return REFUSE("%u phi bins (maxPhiBins) by %.0f z bins (%s) are past the limit of %d cells",
                      phi_bins, bins, edges ? "zBinEdges" : "cotThetaMax, deltaRMax", MAX_CELLS);
    *out = (uint32_t)bins;
    return HEPCL_OK;
}

/* Numbers the floats in rising order. */
static int64_t float_number(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? -(int64_t)(bits & INT32_MAX) : bits;
}

static float numbered_float(int64_t number)
{
    const uint32_t bits = number < 0 ? (uint32_t)-number | 1U << 31 : (uint32_t)number;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Acts finds a point's phi bin in double, which a device may lack. So the edges are the floats at
 * which that answer changes, found by bisection. */
static hepcl_status fill_phi_edges(const hepcl_settings *settings, triplet_grid *grid,
                                   hepcl_error *err)
{
    const float phi_min = triplet_real(settings, "phiMin"),
                phi_max = triplet_real(settings, "phiMax");
    if (phi_min >= phi_max) return REFUSE("phiMin must be below phiMax");
    const double width = ((double)phi_max - phi_min) / grid->phi_bins;
    for (uint32_t bin = 0; bin <= grid->phi_bins; bin++) {
        int64_t low = float_number(phi_min), high = float_number(phi_max);
        while (low < high) {
            const int64_t middle = low + (high - low) / 2;
            if (((double)numbered_float(middle) - phi_min) / width >= bin) high = middle;
            else low = middle + 1;
        }
        grid->phi_edges[bin] = numbered_float(low);
    }
    grid->phi_edges[grid->phi_bins + 1] = phi_max;
    return HEPCL_OK;
}

static hepcl_status fill_z_edges(const hepcl_settings *settings, triplet_grid *grid,
                                 hepcl_error *err)
{
    size_t given = 0;
    const double *edges = hepcl_settings_get_list(settings, "zBinEdges", &given);
    const float z_min = triplet_real(settings, "zMin");
    const float step = (triplet_real(settings, "zMax") - z_min) / (float)grid->z_bins;
    for (uint32_t k = 0; k <= grid->z_bins; k++) {
        grid->z_edges[k] = given ? (float)edges[k] : z_min + (float)k * step;
        if (given && k && grid->z_edges[k] <= grid->z_edges[k - 1])
            return REFUSE("zBinEdges must ascend, but %g follows %g", edges[k], edges[k - 1]);
    }
    return HEPCL_OK;
}

/* Gives a key that must have a pair of values for each z bin. *out is null if the list is empty. */
static hepcl_status pairs_by_z_bin(const hepcl_settings *settings, const char *key, uint32_t z_bins,
                                   const double **out, hepcl_error *err)
{
    size_t count = 0;
    const double *values = hepcl_settings_get_list(settings, key, &count);
    if (count && count / 2 != z_bins)
        return REFUSE("%s has %zu pairs for %u z bins", key, count / 2, z_bins);
    for (size_t i = 0; i < count; i += 2)
        if (values[i] > values[i + 1])
            return REFUSE("%s has the pair [%g, %g], which descends", key, values[i],
                          values[i + 1]);
    *out = count ? values : NULL;
    return HEPCL_OK;
}

static float edge_at(const triplet_grid *grid, double index)
{
    return grid->z_edges[(size_t)fmin(fmax(index, 0), grid->z_bins)];
}

static hepcl_status fill_z_bins(const hepcl_settings *settings, triplet_grid *grid,
                                hepcl_error *err)
{
    const double *bottoms = NULL, *tops = NULL, *ranges = NULL;
    HEPCL_TRY(pairs_by_z_bin(settings, "zBinNeighborsBottom", grid->z_bins, &bottoms, err));
    HEPCL_TRY(pairs_by_z_bin(settings, "zBinNeighborsTop", grid->z_bins, &tops, err));
    HEPCL_TRY(pairs_by_z_bin(settings, "rRangeMiddleSP", grid->z_bins, &ranges, err));
    const double adjacent[] = {-1, 1};
    const double one_range[] = {hepcl_settings_get(settings, "rMinMiddle"),
                                hepcl_settings_get(settings, "rMaxMiddle")};
    size_t edges = 0;
    hepcl_settings_get_list(settings, "zBinEdges", &edges);
    for (size_t k = 0; k < grid->z_bins; k++) {
        const double *below = bottoms ? &bottoms[2 * k] : adjacent;
        const double *above = tops ? &tops[2 * k] : adjacent;
        /* Acts looks a cell up in zBinEdges, so with automatic bins all take the first range. */
        const double *range = ranges ? &ranges[edges ? 2 * k : 0] : one_range;
        const double bin = (double)k;
        grid->bins[k] = (triplet_z_bin){edge_at(grid, bin + below[0]),
                                        edge_at(grid, bin + below[1] + 1),
                                        edge_at(grid, bin + above[0]),
                                        edge_at(grid, bin + above[1] + 1),
                                        (float)range[0],
                                        (float)range[1],
                                        UINT32_MAX};
    }
    return HEPCL_OK;
}

static hepcl_status order_z_bins(const hepcl_settings *settings, triplet_grid *grid,
                                 hepcl_error *err)
{
    size_t count = 0, edges = 0;
    const double *looping = hepcl_settings_get_list(settings, "zBinsCustomLooping", &count);
    hepcl_settings_get_list(settings, "zBinEdges", &edges);
    if (count && !edges) return REFUSE("zBinsCustomLooping needs zBinEdges");
    for (size_t i = 0; i < (count ? count : grid->z_bins); i++) {
        const size_t number = count ? (size_t)looping[i] : i + 1;
        if (number > grid->z_bins)
            return REFUSE("zBinsCustomLooping names bin %zu, and there are %u", number,
                          grid->z_bins);
        if (!number) continue;
        if (grid->bins[number - 1].order != UINT32_MAX)
            return REFUSE("zBinsCustomLooping names bin %zu twice", number);
        grid->bins[number - 1].order = grid->middle_z_bins++;
    }
    return HEPCL_OK;
}

hepcl_status triplet_grid_make(const hepcl_settings *settings, triplet_grid *out, hepcl_error *err)
{
    *out = (triplet_grid){0};
    HEPCL_TRY(count_phi_bins(settings, &out->phi_bins, err));
    HEPCL_TRY(count_z_bins(settings, out->phi_bins, &out->z_bins, err));
    out->phi_edges = calloc(out->phi_bins + 2, sizeof(float));
    out->z_edges = calloc(out->z_bins + 1, sizeof(float));
    out->bins = calloc(out->z_bins, sizeof(triplet_z_bin));
    if (!out->phi_edges || !out->z_edges || !out->bins)
        return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory for the seeding grid");
    HEPCL_TRY(fill_phi_edges(settings, out, err));
    HEPCL_TRY(fill_z_edges(settings, out, err));
    HEPCL_TRY(fill_z_bins(settings, out, err));
    return order_z_bins(settings, out, err);
}

void triplet_grid_free(triplet_grid *grid)
{
    free(grid->phi_edges);
    free(grid->z_edges);
    free(grid->bins);
}
