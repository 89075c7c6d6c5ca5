#include "analysis/score.h"

#include <hepcl/algorithm.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_HITS = 32 };

const double score_pt_edges[] = {0, 0.5, 1, 1.5, 2, 3, 5, 10, INFINITY};
const double score_eta_edges[] = {-INFINITY, -4, -3, -2, -1, 0, 1, 2, 3, 4, INFINITY};

static const hepcl_column_spec seed_columns[] = {
    {.name = "hits", .type = HEPCL_U64, .width = MOST_HITS},
    {.name = "hits_count", .type = HEPCL_U8, .width = 1, .presence = HEPCL_OPTIONAL}};
const hepcl_table_spec score_seeds_spec = {"seeds", seed_columns, HEPCL_LENGTH(seed_columns)};

static size_t bin_of(const double *edges, size_t bins, double value)
{
    size_t bin = 0;
    while (bin + 1 < bins && value >= edges[bin + 1]) bin++;
    return bin;
}

static void add(seed_score *score, double pt, double eta, score_counts more)
{
    score_counts *const sums[] = {&score->total, &score->by_pt[bin_of(score_pt_edges, PT_BINS, pt)],
                                  &score->by_eta[bin_of(score_eta_edges, ETA_BINS, eta)]};
    for (size_t i = 0; i < HEPCL_LENGTH(sums); i++) {
        sums[i]->particles += more.particles;
        sums[i]->found += more.found;
        sums[i]->seeds += more.seeds;
        sums[i]->fakes += more.fakes;
        sums[i]->duplicates += more.duplicates;
    }
}

/* The particle that made at least three quarters of the hits; else NOISE. */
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

/* A seed is binned by the circle through its first, middle and last hit. */
static void add_seed(seed_score *score, const true_hit *const *hits, size_t count, bool *matched)
{
    const true_hit *a = hits[0], *b = hits[count / 2], *c = hits[count - 1];
    const double cross = (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
    const double radius = distance(a, b) * distance(b, c) * distance(a, c) / (2 * fabs(cross));
    const size_t particle = particle_of(hits, count);
    add(score, 0.000299792458 * fabs(score->field) * radius, asinh((c->z - a->z) / distance(a, c)),
        (score_counts){.seeds = 1,
                       .fakes = particle == NOISE,
                       .duplicates = particle != NOISE && matched[particle]});
    if (particle != NOISE) matched[particle] = true;
}

static hepcl_status add_seeds(seed_score *score, const true_event *event, const hepcl_table *seeds,
                              bool *matched, hepcl_error *err)
{
    const uint64_t *names = hepcl_table_find(seeds, "hits")->data,
                   *lines = hepcl_table_find(seeds, "row_line")->data;
    const uint8_t *counts = hepcl_table_find(seeds, "hits_count")->data;
    for (size_t row = 0; row < hepcl_table_rows(seeds); row++, names += MOST_HITS) {
        const size_t count = counts[row];
        if (count < 2)
            return HEPCL_FAIL(err, HEPCL_E_INPUT,
                              "the seed on line %" PRIu64 " has fewer than two hits", lines[row]);
        const true_hit *hits[MOST_HITS];
        bool lacks_truth = false;
        for (size_t i = 0; i < count; i++) {
            hits[i] = truth_hit_named(event, names[i]);
            if (!hits[i])
                return HEPCL_FAIL(err, HEPCL_E_INPUT,
                                  "the seed on line %" PRIu64 " names the hit %" PRIu64
                                  ", which is not among the hits; give the files, --volumes and "
                                  "--id-column that the seeder had",
                                  lines[row], names[i]);
            lacks_truth |= hits[i]->particle == NO_TRUTH;
        }
        score->seeds_without_truth += lacks_truth;
        add_seed(score, hits, count, matched);
    }
    return HEPCL_OK;
}

hepcl_status score_event(seed_score *score, const true_event *event, const hepcl_table *seeds,
                         hepcl_error *err)
{
    bool *matched = calloc(event->particle_count + 1, sizeof *matched);
    if (!matched) return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory");
    const hepcl_status status = seeds ? add_seeds(score, event, seeds, matched, err) : HEPCL_OK;
    for (size_t i = 0; i < event->particle_count; i++) {
        const true_particle *own = &event->particles[i];
        if (truth_is_chosen(own, score->choice) && own->layers >= score->least_layers)
            add(score, own->pt, own->eta, (score_counts){.particles = 1, .found = matched[i]});
    }
    score->events++;
    free(matched);
    return status;
}
