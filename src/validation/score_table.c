/* Defines the bins of a score, and adds to them. */
#include "validation/score_table.h"

#include <hepcl/algorithm.h>

#include <math.h>

static const double pt_edges[PT_BINS + 1] = {0, 0.5, 1, 1.5, 2, 3, 5, 10, INFINITY};
static const double eta_edges[ETA_BINS + 1] = {-INFINITY, -4, -3, -2, -1, 0, 1, 2, 3, 4, INFINITY};

const binning pt_bins = {pt_edges, PT_BINS}, eta_bins = {eta_edges, ETA_BINS},
              abs_eta_bins = {&eta_edges[ETA_BINS - ABS_ETA_BINS], ABS_ETA_BINS};

size_t bin_of(binning bins, double value)
{
    size_t bin = 0;
    while (bin + 1 < bins.count && value >= bins.edges[bin + 1]) bin++;
    return bin;
}

void score_table_add(score_table *table, double pt, double eta, score_counts more)
{
    score_counts *const sums[] = {&table->total, &table->by_pt[bin_of(pt_bins, pt)],
                                  &table->by_eta[bin_of(eta_bins, eta)]};
    for (size_t i = 0; i < HEPCL_LENGTH(sums); i++) {
        sums[i]->particles += more.particles;
        sums[i]->found += more.found;
        sums[i]->candidates += more.candidates;
        sums[i]->fakes += more.fakes;
        sums[i]->duplicates += more.duplicates;
    }
}
