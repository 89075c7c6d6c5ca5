/* Matches seeds to particles, and counts both in bins of pT and eta. */
#include "validation/score.h"

#include <hepcl/algorithm.h>

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_HITS = 32 };

const double score_pt_edges[] = {0, 0.5, 1, 1.5, 2, 3, 5, 10, INFINITY};
const double score_eta_edges[] = {-INFINITY, -4, -3, -2, -1, 0, 1, 2, 3, 4, INFINITY};

static const hepcl_column_spec seed_columns[] = {
    {.name = "hits", .type = HEPCL_U64, .width = MOST_HITS},
    {.name = "hits_count", .type = HEPCL_U8, .width = 1, .presence = HEPCL_OPTIONAL},
    {.name = "theta", .type = HEPCL_F32, .width = 1, .presence = HEPCL_OPTIONAL},
    {.name = "qop", .type = HEPCL_F32, .width = 1, .presence = HEPCL_OPTIONAL}};
const hepcl_table_spec score_seeds_spec = {"seeds", seed_columns, HEPCL_LENGTH(seed_columns)};

void score_assume_settings(seed_score *score, const char *settings)
{
    json_t *keys = settings ? json_loads(settings, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    const json_t *field = json_object_get(keys, "bFieldInZ");
    if (isnan(score->field)) score->field = json_is_number(field) ? json_number_value(field) : 2;
    if (!score->choice.is_beam_given) {
        score->choice.beam_x = json_number_value(json_object_get(keys, "beamPosX"));
        score->choice.beam_y = json_number_value(json_object_get(keys, "beamPosY"));
    }
    json_decref(keys);
}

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
static void add_seed(seed_score *score, const true_hit *const *hits, size_t count, double theta,
                     double qop, bool *matched)
{
    const true_hit *a = hits[0], *b = hits[count / 2], *c = hits[count - 1];
    const double cross = (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
    const double radius = distance(a, b) * distance(b, c) * distance(a, c) / (2 * fabs(cross));
    const size_t particle = particle_of(hits, count);
    const double pt =
        isnan(theta + qop) ? 0.000299792458 * fabs(score->field) * radius : fabs(sin(theta) / qop);
    /* Scattering and bending leave a track's theta within a few mrad of its chord's. */
    score->seeds_astray += fabs(theta - atan2(distance(a, c), c->z - a->z)) > 0.01;
    add(score, pt, asinh((c->z - a->z) / distance(a, c)),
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
    const hepcl_column *thetas = hepcl_table_find(seeds, "theta"),
                       *qops = hepcl_table_find(seeds, "qop");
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
        add_seed(score, hits, count, thetas ? ((const float *)thetas->data)[row] : NAN,
                 qops ? ((const float *)qops->data)[row] : NAN, matched);
    }
    return HEPCL_OK;
}

hepcl_status score_event(seed_score *score, true_event *event, const hepcl_table *seeds,
                         hepcl_error *err)
{
    HEPCL_TRY(choose_particles(event, score->choice, &score->particles, err));
    score->lacks_layers |= !event->has_layers;
    bool *matched = calloc(event->particle_count + 1, sizeof *matched);
    if (!matched) return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory");
    const hepcl_status status = seeds ? add_seeds(score, event, seeds, matched, err) : HEPCL_OK;
    for (size_t i = 0; i < event->particle_count; i++) {
        const true_particle *particle = &event->particles[i];
        if (particle->is_chosen)
            add(score, particle->pt, particle->eta,
                (score_counts){.particles = 1, .found = matched[i]});
    }
    score->events++;
    free(matched);
    return status;
}

hepcl_status score_review(const seed_score *score, warning_sink warnings, hepcl_error *err)
{
    /* A wrong id column seldom gives an unknown name: ids are often rows plus one, so the seeds
       merely name other hits. Only their directions give that away. */
    if (2 * score->seeds_astray > score->total.seeds)
        return HEPCL_FAIL(
            err, HEPCL_E_INPUT,
            "%" PRIu64 " of %" PRIu64
            " seeds do not point along the hits that they name; give the files and the "
            "--id-column (id_column) that the seeder had",
            score->seeds_astray, score->total.seeds);
    if (score->lacks_layers)
        WARN(warnings,
             "the hits have no layers, so --min-layers (min_layers) counts a particle's hits");
    if (score->seeds_without_truth)
        WARN(warnings, "%" PRIu64 " seeds have hits that the truth lacks, which count as noise",
             score->seeds_without_truth);
    warn_of_lost_particles(&score->particles, score->choice, warnings);
    return HEPCL_OK;
}
