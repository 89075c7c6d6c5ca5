/* Measures the field from the truth, and takes particles back along their helices. */
#include "validation/true_helix.h"

#include "base/checks.h"
#include "base/types.h"

#include <math.h>
#include <stdlib.h>

/* Hits that are nearer to their vertex than this many mm show little bending. */
enum { TELLING_DISTANCE = 50, LEAST_DISTANCE = 10 };

/* Of the hits beyond least_distance each particle's nearest is taken, since farther ones feel the
   loss of energy and the fringe of the field. */
static hepcl_status median_field(const true_event *event, double least_distance, bool needs_charge,
                                 double *field, hepcl_error *err)
{
    const size_t particles = event->particle_count;
    double *fields = calloc(2 * particles + 1, sizeof *fields);
    if (!fields) return FAIL_HOST_MEMORY(err);
    double *distances = fields + particles;
    for (const true_hit *hit = event->hits; hit < event->hits + event->hit_count; hit++) {
        if (hit->particle >= NO_TRUTH) continue;
        const true_particle *particle = &event->particles[hit->particle];
        const double x = hit->x - particle->vx, y = hit->y - particle->vy, distance = hypot(x, y);
        const double nearest = distances[hit->particle];
        if (!(distance >= least_distance) || (nearest > 0 && distance >= nearest)) continue;
        const double to_the_right = x * sin(particle->phi) - y * cos(particle->phi);
        distances[hit->particle] = distance;
        const double charge =
            needs_charge || !isnan(particle->charge) ? particle->charge : copysign(1, to_the_right);
        fields[hit->particle] =
            2 * to_the_right * particle->pt / (GEV_PER_TESLA_MM * charge * distance * distance);
    }
    size_t count = 0;
    for (size_t i = 0; i < particles; i++)
        if (distances[i] > 0 && isfinite(fields[i])) fields[count++] = fields[i];
    qsort(fields, count, sizeof *fields, compare_doubles);
    *field = count ? fields[count / 2] : NAN;
    free(fields);
    return HEPCL_OK;
}

hepcl_status measure_true_field(const true_event *event, double *field, hepcl_error *err)
{
    return median_field(event, TELLING_DISTANCE, true, field, err);
}

hepcl_status guess_true_field(const true_event *event, double *field, hepcl_error *err)
{
    HEPCL_TRY(median_field(event, TELLING_DISTANCE, false, field, err));
    return isnan(*field) ? median_field(event, LEAST_DISTANCE, false, field, err) : HEPCL_OK;
}

void true_perigee(const true_particle *particle, double field, double out[PARAMETERS])
{
    /* The curvature is positive anticlockwise. Nothing is divided by it that stays finite at 0. */
    const double curvature = -GEV_PER_TESLA_MM * field * particle->charge / particle->pt;
    const double cosine = cos(particle->phi), sine = sin(particle->phi);
    const double along = particle->vx * cosine + particle->vy * sine,
                 left = particle->vy * cosine - particle->vx * sine;
    const double turn = atan2(curvature * along, 1 + curvature * left);
    const double arc = curvature != 0 ? turn / curvature : along;
    const double cot_theta = sinh(particle->eta);
    out[D0] = (2 * left + curvature * (along * along + left * left)) /
              (1 + hypot(curvature * along, 1 + curvature * left));
    out[Z0] = particle->vz - arc * cot_theta;
    out[PHI] = particle->phi - turn;
    out[THETA] = atan2(1, cot_theta);
    out[QOP] = particle->charge / (particle->pt * cosh(particle->eta));
}
