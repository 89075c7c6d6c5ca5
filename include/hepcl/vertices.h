/* Finds the primary vertices of an event among its tracks, and fits them; docs/vertices.md has the
   method, the keys and the beam spot.

   Input "tracks": d0, z0 (mm), phi, theta (rad) and qop (e/GeV) at the point nearest the z axis,
   with var_d0, cov_d0_z0 and var_z0 (mm^2).
   Output "vertices", by falling sum_pt2: x, y, z (mm); var_x, var_y, var_z, cov_x_y, cov_x_z and
   cov_y_z; chi2, ndf, tracks (HEPCL_U32) and sum_pt2 (GeV^2).
   Output on request "links", with a row for each track: vertex (HEPCL_I32: a row within the event,
   or -1) and weight. A track belongs to the vertex from a weight of 0.5. */
#ifndef HEPCL_VERTICES_H
#define HEPCL_VERTICES_H

#include <hepcl/conditions.h>

/* Static. Threads: any. */
HEPCL_API const hepcl_algorithm *hepcl_vertices(void);

#endif
