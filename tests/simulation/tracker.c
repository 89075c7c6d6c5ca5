/* The simulated tracker can be repeated, agrees with its truth, and can be seeded. */
#include "simulation/tracker.h"
#include "support/seeds.h"

#include <math.h>

static tracker_event simulated(uint64_t seed, uint64_t number, uint32_t pileup)
{
    tracker_event event;
    OK(tracker_simulate(seed, number, pileup, &event, &error));
    return event;
}

static const tracker_particle *particle_of(const tracker_event *event, const tracker_hit *hit)
{
    for (size_t i = 0; i < event->particle_count; i++)
        if (event->particles[i].particle_id == hit->particle_id) return &event->particles[i];
    return NULL;
}

Test(tracker, events_follow_seed_number_and_pile_up)
{
    const tracker_event event = simulated(1, 0, 200), again = simulated(1, 0, 200);
    cr_assert(event.hit_count == again.hit_count && event.hits[99].x == again.hits[99].x);
    cr_assert_neq(simulated(2, 0, 200).hits[99].x, event.hits[99].x);
    cr_assert_neq(simulated(1, 1, 200).hits[99].x, event.hits[99].x);
    cr_assert(event.hit_count > 45000 && event.hit_count < 70000, "%zu hits", event.hit_count);
    cr_assert(simulated(1, 0, 0).hit_count < 1000);
}

Test(tracker, truth_fits_the_hits)
{
    const tracker_event event = simulated(3, 0, 20);
    size_t noise = 0, claimed = 0;
    double squares = 0;
    for (const tracker_hit *hit = event.hits; hit < event.hits + event.hit_count; hit++) {
        const double r = hypotf(hit->x, hit->y);
        cr_assert(r > 29 && r < 178 && (hit->volume_id == 8) == (fabsf(hit->z) < 550));
        squares += pow(hit->x - hit->tx, 2) + pow(hit->y - hit->ty, 2) + pow(hit->z - hit->tz, 2);
        const tracker_particle *particle = particle_of(&event, hit);
        cr_assert_eq(!particle, !hit->particle_id);
        noise += !particle;
        if (particle)
            cr_assert_float_eq(hypotf(hypotf(hit->tpx, hit->tpy), hit->tpz) /
                                   hypotf(hypotf(particle->px, particle->py), particle->pz),
                               1, 1e-5);
    }
    for (size_t i = 0; i < event.particle_count; i++) claimed += event.particles[i].nhits;
    cr_assert_eq(claimed + noise, event.hit_count);
    cr_assert_float_eq((double)noise / (double)claimed, 0.06, 0.001);
    cr_assert_float_eq(sqrt(squares / (double)event.hit_count / 2), 0.015, 0.001);
}

Test(tracker, strips_have_their_places_and_errors)
{
    tracker_event event;
    OK(tracker_simulate_model(&(tracker_model){20, .has_strips = true}, 3, 0, &event, &error));
    size_t counts[19] = {0};
    double squares[19] = {0};
    for (const tracker_hit *hit = event.hits; hit < event.hits + event.hit_count; hit++) {
        cr_assert_eq(hit->volume_id > 9, hypotf(hit->tx, hit->ty) > 200);
        counts[hit->volume_id]++;
        squares[hit->volume_id] += pow(hit->z - hit->tz, 2);
    }
    cr_assert(counts[12] && counts[14] && counts[16] && counts[18]);
    cr_assert_float_eq(sqrt(squares[13] / (double)counts[13]), 0.35, 0.03);
    cr_assert_float_eq(sqrt(squares[17] / (double)counts[17]), 3.1, 0.3);
}

Test(tracker, daughters_have_the_mass_and_the_lifetime_of_their_parent)
{
    tracker_event event;
    OK(tracker_simulate_model(&(tracker_model){.k0s = 2000, .jpsi = 50}, 3, 0, &event, &error));
    const tracker_particle *primary = event.particles;
    size_t jpsi = 0;
    double k0s_flights = 0;
    for (const tracker_particle *a = primary; a < primary + event.particle_count; a++) {
        if (!a->parent_id) continue;
        const tracker_particle *b = a++;
        cr_assert(a->parent_id == b->parent_id && a->q == -b->q && a->vx == b->vx);
        const bool is_k0s = a->parent_type == 310;
        cr_assert_eq(a->particle_type, a->q * (is_k0s ? 211 : -13));
        const double mass = is_k0s ? 0.497611 : 3.0969, daughter = is_k0s ? 0.13957 : 0.105658;
        const double p = hypotf(hypotf(a->px + b->px, a->py + b->py), a->pz + b->pz);
        const double energy = hypot(hypotf(hypotf(a->px, a->py), a->pz), daughter) +
                              hypot(hypotf(hypotf(b->px, b->py), b->pz), daughter);
        cr_assert_float_eq(energy / hypot(p, mass), 1, 1e-6);
        const double flight =
            hypotf(hypotf(a->vx - primary->vx, a->vy - primary->vy), a->vz - primary->vz);
        if (is_k0s) k0s_flights += flight * mass / p;
        else jpsi += flight == 0;
    }
    cr_assert_eq(jpsi, 50);
    cr_assert_float_eq(k0s_flights / 2000, 26.84, 2);
}

Test(tracker, the_seeder_finds_its_tracks_with_their_momenta)
{
    const tracker_event event = simulated(4, 0, 20);
    hepcl_table *hits = NULL;
    OK(tracker_view(&event, TRACKER_HITS, &hits, &error));
    rig device = rig_in_shape(HEPCL_SHAPE_CPU);
    hepcl_settings *settings = settings_from(hepcl_triplet(), "");
    OK(hepcl_settings_preset(settings, "traccc", &error));
    rig_configure(&device, settings);
    const seed_list seeds = seeds_of_table(rig_run(&device, hits));
    static bool found[10000];
    size_t matched = 0, close = 0, targets = 0, found_targets = 0;
    for (const seed *s = seeds.at; s < seeds.at + seeds.count; s++) {
        const tracker_particle *particle = particle_of(&event, &event.hits[s->middle]);
        if (!particle || event.hits[s->bottom].particle_id != particle->particle_id ||
            event.hits[s->top].particle_id != particle->particle_id)
            continue;
        found[particle - event.particles] = true;
        matched++;
        close += fabs(s->qop / sin(s->theta) -
                      particle->q / hypot((double)particle->px, (double)particle->py)) < 0.2;
    }
    for (size_t i = 0; i < event.particle_count; i++) {
        const bool is_target = hypotf(event.particles[i].px, event.particles[i].py) > 1 &&
                               event.particles[i].nhits >= 4;
        targets += is_target;
        found_targets += is_target && found[i];
    }
    cr_assert(targets > 100 && (double)found_targets > 0.9 * (double)targets, "%zu of %zu",
              found_targets, targets);
    cr_assert_gt((double)close, 0.9 * (double)matched);
}
