/* Adds to the bins of a score. */
#include "validation/score_table.h"

#include <hepcl/algorithm.h>

void score_table_add(score_table *table, const score_bins *bins, double pt, double eta,
                     score_counts more)
{
    score_counts *const sums[] = {&table->total, &table->by_pt[bin_of(&bins->pt, pt)],
                                  &table->by_eta[bin_of(&bins->eta, eta)]};
    for (size_t i = 0; i < HEPCL_LENGTH(sums); i++) {
        sums[i]->particles += more.particles;
        sums[i]->found += more.found;
        sums[i]->candidates += more.candidates;
        sums[i]->fakes += more.fakes;
        sums[i]->duplicates += more.duplicates;
    }
}
