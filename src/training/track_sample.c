/* Chooses the particles to train on, follows the beam's position, and stores hits without truth. */
#include "training/track_sample.h"

#include "base/array.h"
#include "base/checks.h"
#include "model/declare.h"

#include <pthread.h>

/* The time of a training grows with the hits of its sample, and its memory with the loose hits. */
enum { MOST_PARTICLES = 4000, MOST_SAMPLED_HITS = 48000, MOST_LOOSE_HITS = 1000000 };

static hepcl_column_spec hit_columns[HEPCL_MAX_SPEC_COLUMNS] = {
    COLUMN("module_id", U32, OPTIONAL, "", ""), COLUMN("var_u", F32, OPTIONAL, "mm^2", ""),
    COLUMN("var_v", F32, OPTIONAL, "mm^2", "")};
static hepcl_table_spec hits_spec = {"hits", hit_columns, 3};

static void add_truth_columns(void)
{
    const size_t count = truth_hits_spec.column_count;
    memmove(hit_columns + count, hit_columns, hits_spec.column_count * sizeof *hit_columns);
    memcpy(hit_columns, truth_hits_spec.columns, count * sizeof *hit_columns);
    hits_spec.column_count += count;
}

const hepcl_table_spec *training_hits_spec(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_truth_columns);
    return &hits_spec;
}

/* An event of one or two particles does not show the beam, but many such events do. */
static hepcl_status follow_beam(track_sample *sample, const true_event *event, hepcl_error *err)
{
    enum { MOST_VERTICES = 4096, OF_AN_EVENT = 64 };
    if (sample->choice.is_beam_given || sample->vertex_count == MOST_VERTICES) return HEPCL_OK;
    if (!sample->vertices) sample->vertices = calloc(MOST_VERTICES, sizeof *sample->vertices);
    if (!sample->vertices) return FAIL_HOST_MEMORY(err);
    size_t crossing = 0;
    for (size_t i = 0; i < event->particle_count; i++)
        crossing += event->particles[i].is_listed && event->particles[i].layers >= 3;
    for (size_t i = 0, seen = 0; i < event->particle_count; i++)
        if (event->particles[i].is_listed && event->particles[i].layers >= 3 &&
            seen++ % (crossing / OF_AN_EVENT + 1) == 0 && sample->vertex_count < MOST_VERTICES)
            sample->vertices[sample->vertex_count++] = event->particles[i];
    const true_event all = {.particles = sample->vertices, .particle_count = sample->vertex_count};
    sample->choice.beam_x = sample->choice.beam_y = 0;
    return locate_beam(&all, &sample->choice, err);
}

typedef struct hit_details {
    const uint32_t *modules;
    const float *var_u, *var_v;
} hit_details;

static const void *values_if_any(const hepcl_table *table, const char *name)
{
    const hepcl_column *column = hepcl_table_find(table, name);
    return column ? column->data : NULL;
}

static float variance_at(const float *variances, size_t row)
{
    return variances && variances[row] >= 0 && isfinite(variances[row]) ? variances[row] : NAN;
}

static sampled_hit sampled_from(const true_hit *hit, const hit_details *details)
{
    return (sampled_hit){(float)hit->x,
                         (float)hit->y,
                         (float)hit->z,
                         variance_at(details->var_u, hit->row),
                         variance_at(details->var_v, hit->row),
                         hit->layer,
                         details->modules ? details->modules[hit->row] : UINT32_MAX};
}

/* Some files of truth leave out the noise, so a layer lacks truth only if most of its hits do. */
static hepcl_status store_loose_hits(track_sample *sample, const survey *detector,
                                     const true_event *event, const hit_details *details,
                                     hepcl_error *err)
{
    int64_t excess[MOST_SURVEYED] = {0};
    const true_hit *const end = event->hits + event->hit_count;
    for (const true_hit *hit = event->hits; hit < end; hit++)
        if (is_surveyed(hit))
            excess[surveyed_place(detector, hit->layer)] += hit->particle == NO_TRUTH ? 1 : -1;
    for (const true_hit *hit = event->hits; hit < end; hit++) {
        if (hit->particle != NO_TRUTH || !is_surveyed(hit) ||
            excess[surveyed_place(detector, hit->layer)] <= 0)
            continue;
        HEPCL_TRY(
            ARRAY_RESERVE(sample->loose, sample->loose_capacity, sample->loose_count + 1, err));
        sample->loose[sample->loose_count++] = sampled_from(hit, details);
    }
    return HEPCL_OK;
}

static double distance_from(vector vertex, const sampled_hit *hit)
{
    const vector offset = minus((vector){hit->x, hit->y, hit->z}, vertex);
    return dot(offset, offset);
}

/* Of too many hits, the farthest is dropped. */
static void insert_hit(sampled_particle *particle, sampled_hit hit)
{
    const double distance = distance_from(particle->vertex, &hit);
    size_t place = particle->hit_count;
    for (; place && distance_from(particle->vertex, &particle->hits[place - 1]) > distance; place--)
        if (place < MOST_TRUE_HITS) particle->hits[place] = particle->hits[place - 1];
    if (place < MOST_TRUE_HITS) particle->hits[place] = hit;
    particle->hit_count += particle->hit_count < MOST_TRUE_HITS;
}

static int by_number(const void *first, const void *second)
{
    const sampled_particle *a = first, *b = second;
    return (a->number > b->number) - (a->number < b->number);
}

static int by_falling_pt(const void *first, const void *second)
{
    const double a = radius_of(((const sampled_particle *)first)->momentum),
                 b = radius_of(((const sampled_particle *)second)->momentum);
    return a != b ? (a < b) - (a > b) : by_number(first, second);
}

/* Multiples of the golden ratio spread any first part of this order evenly over the events. */
static int by_lot(const void *first, const void *second)
{
    const uint64_t a = ((const sampled_particle *)first)->number * 0x9E3779B97F4A7C15U,
                   b = ((const sampled_particle *)second)->number * 0x9E3779B97F4A7C15U;
    return (a > b) - (a < b);
}

/* The follower assumes a pion's mass, and no radiation. Hard particles show the errors of the hits,
   and soft ones the material, so the hardest make up a third of the sample. */
static void cut_sample(track_sample *sample, size_t most)
{
    enum { ENOUGH_PIONS = 200 };
    sampled_particle *particles = sample->particles;
    size_t pions = 0;
    for (size_t i = 0; i < sample->count; i++) pions += particles[i].is_pion_or_muon;
    if (pions >= ENOUGH_PIONS) {
        for (size_t i = 0, kept = 0; i < sample->count; i++)
            if (particles[i].is_pion_or_muon) particles[kept++] = particles[i];
        sample->count = pions;
    }
    if (sample->count <= most) return;
    qsort(particles, sample->count, sizeof *particles, by_falling_pt);
    qsort(particles + most / 3, sample->count - most / 3, sizeof *particles, by_lot);
    sample->count = most;
}

static hepcl_status offer_particle(track_sample *sample, const true_particle *particle,
                                   size_t first_loose, hepcl_error *err)
{
    enum { MUON = 13, PION = 211 };
    if (sample->count == 2 * (size_t)MOST_PARTICLES) cut_sample(sample, MOST_PARTICLES);
    HEPCL_TRY(ARRAY_RESERVE(sample->particles, sample->capacity, sample->count + 1, err));
    sample->particles[sample->count++] = (sampled_particle){
        .vertex = {particle->vx, particle->vy, particle->vz},
        .momentum = {particle->pt * cos(particle->phi), particle->pt * sin(particle->phi),
                     particle->pt * sinh(particle->eta)},
        .charge = particle->charge,
        .is_pion_or_muon = fabs(particle->type) == PION || fabs(particle->type) == MUON,
        .number = ++sample->offered,
        .first_loose = first_loose,
        .loose_count = sample->loose_count - first_loose};
    return HEPCL_OK;
}

/* `links` has room for a number for each hit and each particle. A particle's leads to its last hit,
   and a hit's to the particle's hit before it; all are places counted from 1. */
static hepcl_status offer_particles(track_sample *sample, const true_event *event,
                                    const hit_details *details, size_t first_loose, size_t *links,
                                    hepcl_error *err)
{
    size_t *last_hits = links + event->hit_count;
    for (size_t i = 0; i < event->hit_count; i++) {
        const true_hit *hit = &event->hits[i];
        if (hit->particle >= NO_TRUTH || !is_surveyed(hit)) continue;
        links[i] = last_hits[hit->particle];
        last_hits[hit->particle] = i + 1;
    }
    for (size_t i = 0; i < event->particle_count; i++) {
        const true_particle *particle = &event->particles[i];
        if (!particle->is_chosen || !last_hits[i] || !(fabs(particle->charge) > 0)) continue;
        HEPCL_TRY(offer_particle(sample, particle, first_loose, err));
        for (size_t hit = last_hits[i]; hit; hit = links[hit - 1])
            insert_hit(&sample->particles[sample->count - 1],
                       sampled_from(&event->hits[hit - 1], details));
    }
    return HEPCL_OK;
}

hepcl_status track_sample_add(track_sample *sample, const survey *detector, true_event *event,
                              const hepcl_table *hits, hepcl_error *err)
{
    HEPCL_TRY(follow_beam(sample, event, err));
    size_t most_layers = 0;
    for (size_t i = 0; i < event->particle_count; i++)
        if (event->particles[i].layers > most_layers) most_layers = event->particles[i].layers;
    sample->choice.least_layers = most_layers < 4 ? 3 : 4;
    HEPCL_TRY(choose_particles(event, sample->choice, &sample->tally, err));

    const hit_details details = {values_if_any(hits, "module_id"), values_if_any(hits, "var_u"),
                                 values_if_any(hits, "var_v")};
    const size_t first_loose = sample->loose_count;
    HEPCL_TRY(store_loose_hits(sample, detector, event, &details, err));
    if (first_loose >= MOST_LOOSE_HITS && sample->loose_count > first_loose) {
        sample->loose_count = first_loose;
        return HEPCL_OK;
    }
    size_t *links = calloc(event->hit_count + event->particle_count + 1, sizeof *links);
    const hepcl_status status =
        links ? offer_particles(sample, event, &details, first_loose, links, err)
              : FAIL_HOST_MEMORY(err);
    free(links);
    return status;
}

void track_sample_finish(track_sample *sample)
{
    cut_sample(sample, MOST_PARTICLES);
    /* Each layer's trials sweep the rest of the track, so a long track's hits count for more. */
    enum { USUAL_HITS = 20 };
    size_t cost = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const size_t hits = sample->particles[i].hit_count;
        cost += hits > USUAL_HITS ? hits * hits / USUAL_HITS : hits;
    }
    if (cost > MOST_SAMPLED_HITS) cut_sample(sample, sample->count * MOST_SAMPLED_HITS / cost);
    if (sample->count)
        qsort(sample->particles, sample->count, sizeof *sample->particles, by_number);
}

void track_sample_free(track_sample *sample)
{
    free(sample->vertices);
    free(sample->particles);
    free(sample->loose);
}
