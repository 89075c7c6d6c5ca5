/* ATLAS's graph-based track seeding; docs/gbts.md has the keys and the records of conditions.

   Input "hits": x, y, z in mm; volume_id and layer_id (HEPCL_U16); and with useMl, optionally
   cluster_width and local_position_y in mm.
   Output "seeds", the best first: quality (lower is better); hits (HEPCL_U32, 17 wide: rows within
   the event from the inside out, then UINT32_MAX) and hits_count (HEPCL_U8); phi, theta (rad) and
   qop (e/GeV).
   Outputs on request, the graph of linked edges. "edges": inner and outer (HEPCL_U32, rows of the
   input) and level (HEPCL_U8). "links": outer_edge and inner_edge (HEPCL_U32, rows of "edges").
   Rows count within the event, and both tables are sorted by their first two columns.
   Preset: "trackml", which needs no conditions. */
#ifndef HEPCL_GBTS_H
#define HEPCL_GBTS_H

#include <hepcl/conditions.h>

/* Static. Threads: any. */
HEPCL_API const hepcl_algorithm *hepcl_gbts(void);

/* The record "layers" or "connections" of the preset "trackml". Threads: any. */
HEPCL_API hepcl_status hepcl_gbts_trackml_payload(const char *record, hepcl_payload **out,
                                                  hepcl_error *err);

#endif
