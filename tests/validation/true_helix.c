/* True particles are taken back to their perigees, in the field that their hits show. */
#include "validation/true_helix.h"
#include "simulation/helix.h"
#include "support/fixture.h"

#include <math.h>

/* The particle that starts `path` mm behind a perigee with d0 = -3, z0 = 7 and phi = 3. */
static helix start_of(double field, double charge, double path)
{
    const helix perigee = {
        3 * sin(3), -3 * cos(3), 7, 3, 1.5, 0.3, charge * field * GEV_PER_TESLA_MM};
    return helix_moved(&perigee, path);
}

static true_particle particle_at(const helix *start, double charge)
{
    return (true_particle){.vx = start->x,
                           .vy = start->y,
                           .vz = start->z,
                           .pt = start->pt,
                           .eta = asinh(start->cot_theta),
                           .phi = start->phi,
                           .charge = charge};
}

Test(true_helix, a_displaced_particle_is_taken_back_to_its_perigee_in_any_field)
{
    const double fields[] = {2, -2, 0.5, -1e-3}, paths[] = {0, 120, -40};
    for (size_t i = 0; i < 2 * HEPCL_LENGTH(fields) * HEPCL_LENGTH(paths); i++) {
        const double field = fields[i / 6], charge = i % 2 ? 1 : -1;
        const helix start = start_of(field, charge, paths[i / 2 % 3]);
        const true_particle particle = particle_at(&start, charge);
        const double expected[] = {-3, 7, 3, atan2(1, 1.5), charge / hypot(0.3, 0.45)};
        double found[PARAMETERS];
        true_perigee(&particle, field, found);
        for (size_t k = 0; k < PARAMETERS; k++)
            cr_assert_float_eq(found[k], expected[k], 1e-7, "parameter %zu in case %zu", k, i);
    }
}

Test(true_helix, the_field_is_measured_with_its_sign)
{
    const helix start = start_of(-3.8, 1, 10), at = helix_moved(&start, 80);
    true_particle particle = particle_at(&start, 1);
    true_hit hit = {.x = at.x, .y = at.y, .z = at.z};
    const true_event event = {&hit, &particle, .hit_count = 1, .particle_count = 1};
    double field = 0;
    OK(measure_true_field(&event, &field, &error));
    cr_assert_float_eq(field, -3.8, 1e-9);
    particle.charge = NAN;
    OK(measure_true_field(&event, &field, &error));
    cr_assert(isnan(field));
}
