/* Checks the user's bins, defines the default ones, and finds a value's bin. */
#include "validation/binning.h"

#include <hepcl/algorithm.h>

#include <math.h>
#include <string.h>

hepcl_status binning_set(binning *bins, const char *name, const double *edges, size_t edge_count,
                         hepcl_error *err)
{
    if (edge_count < 2 || edge_count > MOST_BINS + 1)
        return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s takes the edges of 1 to %d bins", name,
                          MOST_BINS);
    for (size_t i = 1; i < edge_count; i++)
        if (!(edges[i] > edges[i - 1]))
            return HEPCL_FAIL(err, HEPCL_E_ARGUMENT, "%s takes edges that rise, but %g follows %g",
                              name, edges[i], edges[i - 1]);
    memcpy(bins->edges, edges, edge_count * sizeof *edges);
    bins->count = edge_count - 1;
    return HEPCL_OK;
}

/* The edges on that side of 0 which reaches farther. Both sides together would give slivers of bins
   wherever the edges are symmetric but for their rounding. */
static void fold_at_zero(const binning *eta, binning *folded)
{
    const double rounding = 1e-9;
    const bool is_mirrored = -eta->edges[0] > eta->edges[eta->count];
    size_t count = 0;
    for (size_t i = 0; i <= eta->count; i++) {
        const double edge = is_mirrored ? -eta->edges[eta->count - i] : eta->edges[i];
        if (edge > rounding) folded->edges[count++] = edge;
        else if (!count) folded->edges[count++] = 0;
    }
    folded->count = count - 1;
}

void score_bins_complete(score_bins *bins)
{
    if (!bins->pt.count) bins->pt = (binning){{0, 0.5, 1, 1.5, 2, 3, 5, 10, INFINITY}, 8};
    if (!bins->eta.count)
        bins->eta = (binning){{-INFINITY, -4, -3, -2, -1, 0, 1, 2, 3, 4, INFINITY}, 10};
    fold_at_zero(&bins->eta, &bins->abs_eta);
}

size_t bin_of(const binning *bins, double value)
{
    if (value < bins->edges[0] || value > bins->edges[bins->count]) return NO_BIN;
    size_t bin = 0;
    while (bin + 1 < bins->count && value >= bins->edges[bin + 1]) bin++;
    return bin;
}
