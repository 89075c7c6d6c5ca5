/* Matches seeds to particles, and counts both. */
#include "validation/seed_score.h"

#include "base/checks.h"
#include "validation/candidates.h"
#include "validation/true_helix.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static double distance(const true_hit *a, const true_hit *b)
{
    return hypot(a->x - b->x, a->y - b->y);
}

/* A seed is binned by its own pT. Where theta or qop is NaN, that comes from the circle through its
   first, middle and last hit. */
static candidate_verdict add_seed(score_sheet *score, const true_event *event,
                                  const candidate *seed, bool *matched)
{
    const true_hit *const *hits = seed->hits;
    const size_t count = seed->hit_count;
    const double theta = seed->values[THETA], qop = seed->values[QOP];
    const true_hit *a = hits[0], *b = hits[count / 2], *c = hits[count - 1];
    const double cross = (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
    const double radius = distance(a, b) * distance(b, c) * distance(a, c) / (2 * fabs(cross));
    const double pt = isnan(theta + qop) ? GEV_PER_TESLA_MM * fabs(score->field) * radius
                                         : fabs(sin(theta) / qop);
    /* Scattering and bending leave a track's theta within a few mrad of its chord's. */
    score->astray += fabs(theta - atan2(distance(a, c), c->z - a->z)) > 0.01;

    size_t shared = 0;
    const size_t particle = leading_particle(hits, count, &shared);
    const bool is_fake = !is_match(shared, count);
    const candidate_verdict verdict = {is_fake ? UINT64_MAX : event->particles[particle].id,
                                       (double)shared / (double)count, is_fake,
                                       !is_fake && matched[particle]};
    score_table_add(
        &score->table, &score->bins, pt, asinh((c->z - a->z) / distance(a, c)),
        (score_counts){.candidates = 1, .fakes = is_fake, .duplicates = verdict.is_duplicate});
    if (!is_fake) matched[particle] = true;
    return verdict;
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
        const candidate_verdict verdict = add_seed(score, event, &seed, matched);
        if (score->verdicts) score->verdicts->candidates[row] = verdict;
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
        if (score->verdicts)
            score->verdicts->particles[i] = (particle_verdict){
                particle->id, matched[i], .counts_on_layers = particle->is_chosen};
        if (particle->is_chosen)
            score_table_add(&score->table, &score->bins, particle->pt, particle->eta,
                            (score_counts){.particles = 1, .found = matched[i]});
    }
    free(matched);
    return status;
}
