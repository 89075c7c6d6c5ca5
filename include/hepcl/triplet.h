/* Acts' grid triplet seeding; docs/triplet.md has the keys.

   Input "points": x, y, z in mm, and optionally var_r, var_z in mm^2. With useStripInfo also
   top_half_, bottom_half_, separation_ and top_centre_, each ending in x, y and z, in mm. With
   seedingLayers also volume_id and layer_id (HEPCL_U16). With a cut on time also t in ns, and var_t
   in ns^2 unless defaultVarT is set.
   Input "vertices", only with inputVertices: z in mm, and var_z unless vertexZMargin is set.
   Output "seeds": bottom, middle, top (HEPCL_U32, rows within the event), and quality, vertex_z
   (mm), phi, theta (rad) and qop (e/GeV), all HEPCL_F32. On request also hits (HEPCL_U32,
   3 wide: bottom, middle, top) and hits_count (HEPCL_U8), the form that GBTS's seeds have.
   Presets: "generic", "traccc", "itk-pixel". */
#ifndef HEPCL_TRIPLET_H
#define HEPCL_TRIPLET_H

#include <hepcl/settings.h>

/* Static. Threads: any. */
HEPCL_API const hepcl_algorithm *hepcl_triplet(void);

#endif
