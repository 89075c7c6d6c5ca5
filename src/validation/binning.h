/* The bins of pT and eta in which a score counts. */
#ifndef HEPCL_VALIDATION_BINNING_H
#define HEPCL_VALIDATION_BINNING_H

#include <hepcl/status.h>

#include <stddef.h>

enum { MOST_BINS = 200, NO_BIN = MOST_BINS };

/* Bin i is from edges[i] up to edges[i + 1]. The last one includes its upper edge. */
typedef struct binning {
    double edges[MOST_BINS + 1];
    size_t count;
} binning;

typedef struct score_bins {
    binning pt, eta, abs_eta;
} score_bins;

/* Refuses edges that do not rise, or are too few or too many. The error begins with `name`. */
hepcl_status binning_set(binning *bins, const char *name, const double *edges, size_t edge_count,
                         hepcl_error *err);

/* Gives pT and eta their default bins unless they have some, and makes those of |eta|. */
void score_bins_complete(score_bins *bins);

/* NO_BIN for a value outside the edges. NaN is in the first bin. */
size_t bin_of(const binning *bins, double value);

#endif
