/* The vertex finder in plain serial C, as docs/vertices.md defines it. It weighs every track in
   every centre, and the kernels must give its very bytes. */
#ifndef HEPCL_TESTS_REFERENCE_VERTICES_H
#define HEPCL_TESTS_REFERENCE_VERTICES_H

#include "algorithms/vertices/reference/collisions.h"

#include <hepcl/settings.h>

/* The members are the output's columns, in their order. */
typedef struct reference_vertex {
    float x, y, z, var_x, var_y, var_z, cov_x_y, cov_x_z, cov_y_z, chi2, ndf;
    uint32_t tracks;
    float sum_pt2;
} reference_vertex;

typedef struct reference_link {
    int32_t vertex;
    float weight;
} reference_link;

/* `vertices` and `links` need room for `count` each. Returns the number of vertices. */
size_t reference_vertices(const hepcl_settings *settings, const perigee *tracks, size_t count,
                          reference_vertex *vertices, reference_link *links);

#endif
