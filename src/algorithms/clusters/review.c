/* Warns of masks that have no effect, and of cells that were left out. */
#include "algorithms/clusters/finder.h"

#include "model/payloads.h"
#include "model/review.h"

#include <inttypes.h>

void clusters_review_conditions(const hepcl_review *review)
{
    if (!payload_rows(review->payloads[MASKED_CELLS])) return;
    detector_rows rows;
    size_t astray = 0;
    if (detector_rows_read(review->payloads, &rows, NULL) == HEPCL_OK)
        for (size_t i = 0; i < rows.mask_count; i++)
            astray += !module_of_mask(&rows, &rows.masks[i]);
    if (astray)
        REVIEW_DOUBT(review,
                     "%zu of %zu masked cells have no effect, since they lie on no module of the "
                     "record modules",
                     astray, rows.mask_count);
    detector_rows_free(&rows);
}

void clusters_review_results(const hepcl_review *review)
{
    const uint64_t *counts = review->counters;
    if (counts[COUNT_UNKNOWN_MODULE])
        REVIEW_DOUBT(review,
                     "%" PRIu64 " of %" PRIu64
                     " cells are left out, since the record modules lacks their modules",
                     counts[COUNT_UNKNOWN_MODULE], review->input_rows);
    if (counts[COUNT_OUTSIDE])
        REVIEW_DOUBT(review,
                     "%" PRIu64 " of %" PRIu64 " cells are left out, since they lie outside their "
                     "modules%s",
                     counts[COUNT_OUTSIDE], review->input_rows,
                     100 * counts[COUNT_OUTSIDE] > review->input_rows
                         ? "; ch0 and ch1 may be swapped, or the modules those of another detector"
                         : "");
    /* Thresholds are meant to leave cells out, so only nine in ten are suspect. */
    if (counts[COUNT_WEAK_CELLS] > 9 * counts[COUNT_CELLS])
        REVIEW_REMARK(review, "%" PRIu64 " of %" PRIu64 " cells have a value below minCellValue",
                      counts[COUNT_WEAK_CELLS], counts[COUNT_WEAK_CELLS] + counts[COUNT_CELLS]);
    if (counts[COUNT_WEAK_CLUSTERS] > 9 * counts[COUNT_CLUSTERS])
        REVIEW_REMARK(
            review, "%" PRIu64 " of %" PRIu64 " clusters have a charge below minClusterCharge",
            counts[COUNT_WEAK_CLUSTERS], counts[COUNT_WEAK_CLUSTERS] + counts[COUNT_CLUSTERS]);
}
