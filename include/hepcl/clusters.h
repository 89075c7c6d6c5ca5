/* Joins the cells of silicon modules that touch, and gives each cluster as a hit; docs/clusters.md
   has the keys and the records of conditions.

   Input "cells", in any order: volume_id and layer_id (HEPCL_U16), module_id (HEPCL_U32), ch0 and
   ch1 (HEPCL_I32), and value.
   Output "hits", by module and first cell: x, y, z in mm; the module's three ids; cells (HEPCL_U32)
   and charge; on request width_u, width_v, cluster_width and local_position_y, in mm.
   With the key keepHitId, both tables have hit_id (HEPCL_U32).
   Output on request "labels", with a row for each of the input: cell (HEPCL_U32), which is that
   row, and cluster (HEPCL_I32), a row of "hits" within the event or -1.
   Records: "modules", and optionally "maskedCells". */
#ifndef HEPCL_CLUSTERS_H
#define HEPCL_CLUSTERS_H

#include <hepcl/conditions.h>

/* Static. Threads: any. */
HEPCL_API const hepcl_algorithm *hepcl_clusters(void);

#endif
