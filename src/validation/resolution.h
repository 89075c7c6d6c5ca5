/* How far fitted parameters lie from the true ones, in total and by the true pT and |eta|. */
#ifndef HEPCL_VALIDATION_RESOLUTION_H
#define HEPCL_VALIDATION_RESOLUTION_H

#include "validation/candidates.h"
#include "validation/score_table.h"

#include <jansson.h>

/* Fitted less true values. The residual of qop is divided by the true |qop|, and a pull by the
   track's own error. Those that are not finite are left out of the widths. */
typedef struct deviation {
    float residuals[PARAMETERS], pulls[PARAMETERS];
    uint8_t pt_bin, abs_eta_bin;
} deviation;

deviation deviation_of(const candidate *track, const true_particle *particle, double field,
                       const score_bins *bins);

/* The width is half the central 68 %. Both are NaN if there are too few values to tell. */
typedef struct spread {
    double median, width;
} spread;

/* Sorts the values. */
spread spread_of(double *values, size_t count);

/* The JSON of one parameter, or null if memory runs out. */
json_t *spreads_json(spread residual, spread pull);

typedef struct resolution {
    uint64_t tracks;
    spread residuals[PARAMETERS], pulls[PARAMETERS];
} resolution;

typedef struct resolution_table {
    resolution total, by_pt[MOST_BINS], by_abs_eta[MOST_BINS];
} resolution_table;

hepcl_status measure_resolutions(const deviation *deviations, size_t count, const score_bins *bins,
                                 resolution_table *out, hepcl_error *err);

#endif
