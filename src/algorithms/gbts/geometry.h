#ifndef HEPCL_GBTS_GEOMETRY_H
#define HEPCL_GBTS_GEOMETRY_H

#include "algorithms/gbts/network.h"

/* The product that kernels read, from the records of rows and geometry_keys. */
hepcl_host_producer gbts_make_geometry;

#endif
