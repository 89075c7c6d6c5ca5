/* Finds the beam, and applies the cuts on momentum, layers and vertex to an event's particles. */
#include "validation/particle_choice.h"

#include "base/checks.h"
#include "base/types.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct transverse_point {
    double x, y;
} transverse_point;

static double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

/* Decays scatter evenly round the beam, so the median vertex lies in it. The median is taken if a
   third of the particles start there, and if a beam could be there at all. Where it confirms the
   assumed place, that one is kept, since it is the more precise. `scratch` has room for two numbers
   for each particle. */
static transverse_point find_beam(const true_event *event, transverse_point assumed,
                                  double *scratch)
{
    const double beam_width = 0.5, farthest_beam = 10, close_enough = 0.1; /* mm */
    enum { LEAST_PARTICLES = 4 };
    size_t count = 0, near = 0;
    double *xs = scratch, *ys = scratch + event->particle_count;
    for (const true_particle *particle = event->particles;
         particle < event->particles + event->particle_count; particle++)
        if (particle->is_listed) xs[count] = particle->vx, ys[count++] = particle->vy;
    if (count < LEAST_PARTICLES) return assumed;
    const transverse_point median = {median_of(xs, count), median_of(ys, count)};
    for (const true_particle *particle = event->particles;
         particle < event->particles + event->particle_count; particle++)
        near += particle->is_listed &&
                hypot(particle->vx - median.x, particle->vy - median.y) < beam_width;
    const double offset = hypot(median.x - assumed.x, median.y - assumed.y);
    return near >= LEAST_PARTICLES && 3 * near >= count && offset > close_enough &&
                   offset < farthest_beam
               ? median
               : assumed;
}

hepcl_status locate_beam(const true_event *event, particle_choice *choice, hepcl_error *err)
{
    if (choice->is_beam_given) return HEPCL_OK;
    double *scratch = calloc(2 * event->particle_count + 1, sizeof *scratch);
    if (!scratch) return FAIL_HOST_MEMORY(err);
    const transverse_point beam =
        find_beam(event, (transverse_point){choice->beam_x, choice->beam_y}, scratch);
    choice->beam_x = beam.x, choice->beam_y = beam.y;
    free(scratch);
    return HEPCL_OK;
}

static bool starts_at_collision(const true_particle *particle, particle_choice choice,
                                transverse_point beam)
{
    if (!particle->is_listed) return false;
    if (choice.trusts_primary_marks && !isnan(particle->primary_mark))
        return particle->primary_mark > 0;
    return hypot(particle->vx - beam.x, particle->vy - beam.y) < choice.most_vertex_r;
}

hepcl_status choose_particles(true_event *event, particle_choice choice, particle_tally *tally,
                              hepcl_error *err)
{
    HEPCL_TRY(locate_beam(event, &choice, err));
    const transverse_point beam = {choice.beam_x, choice.beam_y};
    const bool is_unknown = !event->has_particle_file;
    for (true_particle *particle = event->particles;
         particle < event->particles + event->particle_count; particle++) {
        tally->with_hits++;
        bool passes = is_unknown || particle->is_listed;
        tally->listed += passes;
        passes &= is_unknown || particle->pt > choice.least_pt;
        tally->hard += passes;
        passes &= particle->layers >= choice.least_layers;
        tally->with_layers += passes;
        particle->is_primary = starts_at_collision(particle, choice, beam);
        passes &= is_unknown || particle->is_primary;
        tally->chosen += passes;
        particle->is_chosen = passes;
    }
    return HEPCL_OK;
}

hepcl_status check_particle_choice(particle_choice choice, hepcl_error *err)
{
    if (choice.least_pt >= 0 && choice.most_vertex_r >= 0) return HEPCL_OK;
    return HEPCL_FAIL(err, HEPCL_E_ARGUMENT,
                      "min_pt and max_vertex_r must be 0 or more, not %g and %g", choice.least_pt,
                      choice.most_vertex_r);
}

void warn_of_lost_particles(const particle_tally *tally, particle_choice choice,
                            warning_sink warnings)
{
    if (!tally->with_hits)
        WARN(warnings, "no particle counts, since the truth gives no hit to any");
    else if (!tally->hard)
        WARN(warnings,
             "no particle counts, since none of the %" PRIu64 " is above %g GeV (--min-pt, min_pt)",
             tally->listed, choice.least_pt);
    else if (!tally->with_layers)
        WARN(warnings,
             "no particle counts, since none of the %" PRIu64
             " that are hard enough has hits on %" PRIu64 " layers (--min-layers, min_layers)",
             tally->hard, choice.least_layers);
    else if (10 * tally->chosen < tally->with_layers)
        WARN(warnings,
             "%" PRIu64 " of %" PRIu64 " particles do not count, since they start %g mm or more "
             "from the beam (--max-vertex-r, max_vertex_r); "
             "if the beam is elsewhere, say so (--beam, beam)",
             tally->with_layers - tally->chosen, tally->with_layers, choice.most_vertex_r);
}
