/* Smears straight tracks with errors like those of a pixel detector at the LHC. */
#include "algorithms/vertices/reference/collisions.h"

#include <hepcl/algorithm.h>

#include <math.h>

static perigee track_from(const double *vertex, random_source *random)
{
    const double phi = random_uniform(random, -M_PI, M_PI);
    const double cot = sinh(random_uniform(random, -3, 3)), path = hypot(1, cot);
    const double charge_over_pt = random_uniform(random, -2, 2);
    const double sigma_d0 = hypot(0.012, 0.05 * charge_over_pt * sqrt(path));
    const double sigma_z0 = hypot(0.015, 0.05 * charge_over_pt * path * sqrt(path));
    const double correlation = random_uniform(random, -0.5, 0.5);
    const double flight = random_uniform(random, 0, 1) < 0.05 ? random_normal(random, 0.5) : 0;
    const double pull_d0 = random_normal(random, 1);
    const double pull_z0 =
        correlation * pull_d0 + random_normal(random, sqrt(1 - correlation * correlation));
    const double across = vertex[1] * cos(phi) - vertex[0] * sin(phi),
                 along = vertex[0] * cos(phi) + vertex[1] * sin(phi);
    return (perigee){.d0 = (float)(across + flight + sigma_d0 * pull_d0),
                     .z0 = (float)(vertex[2] - cot * along + flight + sigma_z0 * pull_z0),
                     .phi = (float)phi,
                     .theta = (float)atan2(1, cot),
                     .qop = (float)(charge_over_pt / path),
                     .var_d0 = (float)(sigma_d0 * sigma_d0),
                     .cov_d0_z0 = (float)(correlation * sigma_d0 * sigma_z0),
                     .var_z0 = (float)(sigma_z0 * sigma_z0)};
}

void simulate_collisions(const collision_model *model, random_source *random, perigee *tracks,
                         size_t count)
{
    double vertex[3];
    for (size_t row = 0; row < count; row++) {
        const bool starts_collision = !row || random_uniform(random, 0, model->mean_tracks) < 1;
        for (size_t axis = 0; starts_collision && axis < HEPCL_LENGTH(vertex); axis++)
            vertex[axis] = model->beam[axis] + random_normal(random, model->sigmas[axis]);
        tracks[row] = track_from(vertex, random);
    }
}

hepcl_status view_of_perigees(const perigee *tracks, size_t count, hepcl_table **out,
                              hepcl_error *err)
{
#define MEMBER(name)                                       \
    {                                                      \
#name, HEPCL_F32, &tracks->name, sizeof *tracks, 1 \
    }
    const hepcl_column columns[] = {MEMBER(d0),  MEMBER(z0),     MEMBER(phi),       MEMBER(theta),
                                    MEMBER(qop), MEMBER(var_d0), MEMBER(cov_d0_z0), MEMBER(var_z0)};
#undef MEMBER
    return hepcl_table_view(columns, HEPCL_LENGTH(columns), count, out, err);
}
