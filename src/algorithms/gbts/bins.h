/* A layer's bins in eta, and which bins of two layers a track from the beam can join. */
#ifndef HEPCL_GBTS_BINS_H
#define HEPCL_GBTS_BINS_H

#include "algorithms/gbts/records.h"

typedef struct eta_bins {
    double first_edge, width;
    double count; /* whole, but perhaps huge */
} eta_bins;

eta_bins bins_of(const detector_layer *layer, double wanted_width);

/* The part of the layer that a bin covers. */
detector_layer bin_extent(const detector_layer *layer, eta_bins bins, size_t index);

/* Whether a line through both can cross the beam within `reach` of the origin. */
bool bins_pair(const detector_layer *inner, const detector_layer *outer, double reach);

#endif
