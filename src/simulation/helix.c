/* Moves a particle along its helix, and finds where that crosses a layer. */
#include "simulation/helix.h"

#include <math.h>

/* The change of phi with the path: a positive particle turns clockwise. */
static double turning(const helix *track)
{
    return -track->charge_field / track->pt;
}

double helix_path_to_radius(const helix *track, double radius)
{
    const double k = turning(track), bend = 1 / fabs(k);
    const double centre_x = track->x - sin(track->phi) / k,
                 centre_y = track->y + cos(track->phi) / k;
    const double centre = hypot(centre_x, centre_y);
    /* Angles at the circle's centre, counted along the track from its point nearest the axis. */
    const double cosine = (centre * centre + bend * bend - radius * radius) / (2 * centre * bend);
    if (fabs(cosine) > 1) return INFINITY;
    const double now = copysign(1, k) * remainder(atan2(track->y - centre_y, track->x - centre_x) -
                                                      atan2(-centre_y, -centre_x),
                                                  2 * M_PI);
    const double path = (acos(cosine) - now) * bend;
    return path > 0 ? path : INFINITY;
}

double helix_path_to_z(const helix *track, double z)
{
    const double path = (z - track->z) / track->cot_theta;
    return path > 0 ? path : INFINITY;
}

helix helix_moved(const helix *track, double path)
{
    const double k = turning(track);
    helix moved = *track;
    moved.phi += k * path;
    moved.x += (sin(moved.phi) - sin(track->phi)) / k;
    moved.y -= (cos(moved.phi) - cos(track->phi)) / k;
    moved.z += track->cot_theta * path;
    return moved;
}
