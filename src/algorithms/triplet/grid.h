/* Acts' grid of phi and z bins. It is part of the definition: points in cells that are not
   neighbours never form a doublet. */
#ifndef HEPCL_TRIPLET_GRID_H
#define HEPCL_TRIPLET_GRID_H

#include "triplet/types.h"

#include <hepcl/algorithm.h>

typedef struct triplet_grid {
    uint32_t phi_bins, z_bins, middle_z_bins;
    /* The least phi of each bin, then that of the bin that wraps round, then phiMax. */
    float *phi_edges;
    float *z_edges;
    triplet_z_bin *bins;
} triplet_grid;

/* The value of a key as Acts holds it. */
float triplet_real(const hepcl_settings *settings, const char *key);

/* In GeV/mm, with its sign. */
float triplet_field(const hepcl_settings *settings);

/* Refuses settings that give no usable grid. Call triplet_grid_free after a failure too. */
hepcl_status triplet_grid_make(const hepcl_settings *settings, triplet_grid *out, hepcl_error *err);
void triplet_grid_free(triplet_grid *grid);

#endif
