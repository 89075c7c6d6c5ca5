/* Matches seeds to particles, and counts both. */
#include "validation/seed_score.h"

#include "base/checks.h"
#include "validation/candidates.h"
#include "validation/true_helix.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The particle that made at least three quarters of the hits, or NOISE if none did. */
static size_t particle_of(const true_hit *const *hits, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t shared = 0;
        for (size_t k = 0; k < count; k++) shared += hits[k]->particle == hits[i]->particle;
        if (hits[i]->particle < NO_TRUTH && is_match(shared, count)) return hits[i]->particle;
    }
    return NOISE;
}

static double distance(const true_hit *a, const true_hit *b)
{
    return hypot(a->x - b->x, a->y - b->y);
}

/* A seed is binned by its own pT. Where theta or qop is NaN, that comes from the circle through its
   first, middle and last hit. */
static void add_seed(score_sheet *score, const true_hit *const *hits, size_t count, double theta,
                     double qop, bool *matched)
{
    const true_hit *a = hits[0], *b = hits[count / 2], *c = hits[count - 1];
    const double cross = (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
    const double radius = distance(a, b) * distance(b, c) * distance(a, c) / (2 * fabs(cross));
    const size_t particle = particle_of(hits, count);
    const double pt = isnan(theta + qop) ? GEV_PER_TESLA_MM * fabs(score->field) * radius
                                         : fabs(sin(theta) / qop);
    /* Scattering and bending leave a track's theta within a few mrad of its chord's. */
    score->astray += fabs(theta - atan2(distance(a, c), c->z - a->z)) > 0.01;
    score_table_add(&score->table, pt, asinh((c->z - a->z) / distance(a, c)),
                    (score_counts){.candidates = 1,
                                   .fakes = particle == NOISE,
                                   .duplicates = particle != NOISE && matched[particle]});
    if (particle != NOISE) matched[particle] = true;
}

static hepcl_status add_seeds(score_sheet *score, const true_event *event, const hepcl_table *seeds,
                              bool *matched, hepcl_error *err)
{
    const candidate_table table = candidate_table_of(seeds);
    for (size_t row = 0; row < table.rows; row++) {
        if (table.counts[row] < 2)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "the seed on line %" PRIu64 " has fewer than two hits",
                              table.lines[row]);
        candidate seed;
        HEPCL_TRY(read_candidate(&table, row, event, &seed, err));
        bool lacks_truth = false;
        for (size_t i = 0; i < seed.hit_count; i++)
            lacks_truth |= seed.hits[i]->particle == NO_TRUTH;
        score->seeds_without_truth += lacks_truth;
        add_seed(score, seed.hits, seed.hit_count, seed.values[THETA], seed.values[QOP], matched);
    }
    return HEPCL_OK;
}

hepcl_status score_seeds(score_sheet *score, const true_event *event, const hepcl_table *seeds,
                         hepcl_error *err)
{
    bool *matched = calloc(event->particle_count + 1, sizeof *matched);
    if (!matched) return FAIL_HOST_MEMORY(err);
    const hepcl_status status = seeds ? add_seeds(score, event, seeds, matched, err) : HEPCL_OK;
    for (size_t i = 0; i < event->particle_count; i++) {
        const true_particle *particle = &event->particles[i];
        if (particle->is_chosen)
            score_table_add(&score->table, particle->pt, particle->eta,
                            (score_counts){.particles = 1, .found = matched[i]});
    }
    free(matched);
    return status;
}
