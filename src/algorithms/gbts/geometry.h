/* The geometry that GBTS's kernels read, which is a derived product. */
#ifndef HEPCL_GBTS_GEOMETRY_H
#define HEPCL_GBTS_GEOMETRY_H

#include "algorithms/gbts/network.h"

/* The recipe's inputs are the GBTS_TABLES records, and its parameters are geometry_keys. */
hepcl_host_producer gbts_make_geometry;

#endif
