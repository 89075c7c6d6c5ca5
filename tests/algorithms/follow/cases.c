/* Single tracks that the follower must fit. */
#include "support/fixture.h"

/* The hits lie on a circle through the origin with pT = 0.15 GeV in 0.5 T. They are a thousand
   times more precise than the scattering leaves d0 and z0, 200 mm further in. */
Test(follow_cases, a_soft_track_far_from_its_perigee_is_not_lost_to_rounding)
{
    succeed("mkdir tables; echo volume_id,layer_id,type,ref_coord,min_bound,max_bound,half_depth,"
            "sigma_u,sigma_v,x_slant,x_flat,x_depth,blur,passive,seeding >tables/trackLayers.csv; "
            "echo x,y,z,volume_id,layer_id >hits.csv; for r in 200 250 300 350; do "
            "echo 1,$r,barrel,$r,-900,900,0,0.002,0.002,0.01,0,0,0.3,0,1 >>tables/trackLayers.csv; "
            "awk -v r=$r 'BEGIN {y = r * r / 2000; x = sqrt(r * r - y * y); "
            "printf \"%.4f,%.4f,%.4f,1,%d\\n\", x, y, 1000 * atan2(y, x), r}' >>hits.csv; done; "
            "printf 'bottom,middle,top\\n0,1,2\\n' >seeds.csv");
    const char *tracks =
        succeed("hepcl follow hits.csv --input seeds=seeds.csv --conditions tables "
                "--set bFieldInZ=0.5 --columns hits")
            .output;
    cr_assert(strstr(tracks, "0 1 2 3\n"), "%s", tracks);
}
