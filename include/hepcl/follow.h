/* Follows seeds through a silicon tracker with a Kalman filter, and fits them; docs/follow.md has
   the keys and the records of conditions. <hepcl/tracks.h> runs it behind the seeders.

   Input "hits": x, y, z in mm; volume_id and layer_id (HEPCL_U16); optionally module_id (HEPCL_U32)
   and var_u, var_v in mm^2.
   Input "seeds": the list hits with hits_count, or else bottom, middle and top; all are rows of
   "hits" within the event.
   Optional input "earlier": the tracks of earlier passes, which are put before the new ones.
   Output "tracks", the best first: d0, z0 (mm), phi, theta (rad) and qop (e/GeV) at the point
   nearest the z axis; chi2, ndf and holes; hits (HEPCL_U32, 32 wide: rows from the inside out, then
   UINT32_MAX) and hits_count (HEPCL_U8); the covariance's lower triangle from var_d0 to var_qop;
   score, seed and pass; pt (GeV), eta, and charge (HEPCL_I32).
   Output on request "rest": the hits that lie on no track.
   Preset: "trackml", which needs no conditions. */
#ifndef HEPCL_FOLLOW_H
#define HEPCL_FOLLOW_H

#include <hepcl/conditions.h>

/* Static. Threads: any. */
HEPCL_API const hepcl_algorithm *hepcl_follow(void);

#endif
