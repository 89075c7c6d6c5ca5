/* The triplet seeder's cuts, as they follow from its keys and its grid. */
#ifndef HEPCL_TRIPLET_CUTS_H
#define HEPCL_TRIPLET_CUTS_H

#include "algorithms/triplet/grid.h"

/* Derives the kernels' constants, and refuses keys that contradict each other. */
hepcl_status triplet_cuts_make(const hepcl_settings *settings, const triplet_grid *grid,
                               triplet_cuts *out, hepcl_error *err);

#endif
