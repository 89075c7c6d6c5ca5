/* Finds each hit's particle, by its label or through a file of true hits. */
#include "validation/truth.h"

#include <hepcl/algorithm.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* clang-format off */
#define COLUMN(name, type, presence) {name, HEPCL_##type, 1, HEPCL_##presence, false, false, "", ""}
#define LENGTH(name, presence) {name, HEPCL_F32, 1, HEPCL_##presence, false, false, "mm", ""}
#define SPEC(name, ...) \
    {name, (const hepcl_column_spec[]){__VA_ARGS__}, \
     sizeof((const hepcl_column_spec[]){__VA_ARGS__}) / sizeof(hepcl_column_spec)}

const hepcl_table_spec truth_hits_spec = SPEC("hits",
    LENGTH("x", REQUIRED), LENGTH("y", REQUIRED), LENGTH("z", REQUIRED),
    COLUMN("volume_id", U16, OPTIONAL), COLUMN("layer_id", U16, OPTIONAL), COLUMN("hit_id", U64, OPTIONAL),
    COLUMN("geometry_id", U64, OPTIONAL), COLUMN("particle_id", U64, OPTIONAL), COLUMN("weight", F32, OPTIONAL));
const hepcl_table_spec truth_links_spec = SPEC("truth",
    COLUMN("particle_id", U64, REQUIRED), COLUMN("hit_id", U64, OPTIONAL), COLUMN("geometry_id", U64, OPTIONAL),
    LENGTH("tx", OPTIONAL), LENGTH("ty", OPTIONAL), LENGTH("tz", OPTIONAL), COLUMN("weight", F32, OPTIONAL));
#define PARTICLE_COLUMNS \
    COLUMN("particle_id", U64, REQUIRED), LENGTH("vx", REQUIRED), LENGTH("vy", REQUIRED), \
    LENGTH("vz", REQUIRED), COLUMN("px", F32, REQUIRED), COLUMN("py", F32, REQUIRED), COLUMN("pz", F32, REQUIRED)
const hepcl_table_spec truth_particles_spec = SPEC("particles", PARTICLE_COLUMNS);
const hepcl_table_spec charged_particles_spec = SPEC("particles", PARTICLE_COLUMNS, COLUMN("q", F32, OPTIONAL));
const hepcl_table_spec particles_for_tracks_spec = SPEC("particles", PARTICLE_COLUMNS,
    COLUMN("q", F32, OPTIONAL), COLUMN("nhits", F32, OPTIONAL), COLUMN("primary", I32, OPTIONAL));
const hepcl_table_spec particles_for_collisions_spec = SPEC("particles", PARTICLE_COLUMNS,
    COLUMN("primary", I32, OPTIONAL), COLUMN("vertex", F64, OPTIONAL));
const hepcl_table_spec particles_for_training_spec = SPEC("particles", PARTICLE_COLUMNS,
    COLUMN("q", F32, OPTIONAL), COLUMN("particle_type", F32, OPTIONAL));
/* clang-format on */

#define AT(table, type, name, row) (((const type *)hepcl_table_find(table, name)->data)[row])
#define HAS(table, name) (hepcl_table_find(table, name) != NULL)
#define REAL_OR_NAN(table, name, row) (HAS(table, name) ? AT(table, float, name, row) : NAN)

/* Like true_hit and true_particle it begins with its key, so compare_keys serves all three. */
typedef struct keyed {
    uint64_t key, value;
} keyed;

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int compare_pairs(const void *a, const void *b)
{
    const int order = compare_keys(a, b);
    return order ? order : compare_keys(&((const keyed *)a)->value, &((const keyed *)b)->value);
}

/* The first place whose key is not below the one given. */
static size_t first_with(const keyed *sorted, size_t count, uint64_t key)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (sorted[middle].key < key) low = middle + 1;
        else count = middle;
    }
    return low;
}

/* The row of the links that has the hit's key, and of several the nearest to the hit; NO_TRUTH if
   there is none. */
static size_t link_of(const true_hit *hit, uint64_t key, const hepcl_table *links,
                      const keyed *index)
{
    const size_t count = hepcl_table_rows(links), first = first_with(index, count, key);
    const bool has_positions = HAS(links, "tx") && HAS(links, "ty") && HAS(links, "tz");
    size_t best = first < count && index[first].key == key ? index[first].value : NO_TRUTH;
    double least = INFINITY;
    for (size_t i = first; has_positions && i < count && index[i].key == key; i++) {
        const size_t row = index[i].value;
        const double distance =
            hypot(hypot(AT(links, float, "tx", row) - hit->x, AT(links, float, "ty", row) - hit->y),
                  AT(links, float, "tz", row) - hit->z);
        if (distance < least) least = distance, best = row;
    }
    return best;
}

/* Sets each hit's `particle` to its row of the links, until find_particles replaces that. */
static hepcl_status match_links(const hepcl_table *hits, const hepcl_table *links,
                                true_event *event, keyed *index, hepcl_error *err)
{
    const char *key = HAS(hits, "hit_id") && HAS(links, "hit_id") ? "hit_id" : "geometry_id";
    if (!HAS(hits, key) || !HAS(links, key) || (*key == 'g' && !HAS(links, "tx")))
        return HEPCL_FAIL(
            err, HEPCL_E_INPUT,
            "the hits and their truth must both have hit_id, or else geometry_id and positions");
    for (size_t row = 0; row < hepcl_table_rows(links); row++)
        index[row] = (keyed){AT(links, uint64_t, key, row), row};
    qsort(index, hepcl_table_rows(links), sizeof *index, compare_pairs);
    bool any = !event->hit_count;
    for (size_t row = 0; row < event->hit_count; row++) {
        event->hits[row].particle =
            link_of(&event->hits[row], AT(hits, uint64_t, key, row), links, index);
        any |= event->hits[row].particle != NO_TRUTH;
    }
    return any ? HEPCL_OK
               : HEPCL_FAIL(err, HEPCL_E_INPUT, "the truth has no %s of these hits", key);
}

static true_particle *particle_with(const true_event *event, uint64_t id)
{
    return bsearch(&id, event->particles, event->particle_count, sizeof *event->particles,
                   compare_keys);
}

/* The reader gives a negative label in two's complement. Only those down to -2^31 count as such,
   since Acts' barcodes use all 64 bits. */
static bool is_negative_label(uint64_t label)
{
    return label > UINT64_MAX - INT32_MAX;
}

/* Zero and negative labels usually mean noise. These flags say which of them an event claims for
   particles. */
typedef struct claimed_labels {
    bool zero, negative;
} claimed_labels;

/* Some simulations count their particles from 0. Their files then list it with a momentum, or mark
   noise by -1. */
static claimed_labels find_claimed_labels(const hepcl_table *labels, const hepcl_table *particles)
{
    claimed_labels found = {0};
    for (size_t row = 0; !particles && row < hepcl_table_rows(labels); row++)
        found.zero |= AT(labels, uint64_t, "particle_id", row) == UINT64_MAX;
    const uint64_t *listed = particles ? hepcl_table_find(particles, "particle_id")->data : NULL;
    for (size_t row = 0; particles && row < hepcl_table_rows(particles); row++) {
        if (listed[row] && (!is_negative_label(listed[row]) || listed[row] == UINT64_MAX)) continue;
        const bool moves =
            hypotf(AT(particles, float, "px", row), AT(particles, float, "py", row)) > 0;
        *(listed[row] ? &found.negative : &found.zero) |= moves;
    }
    return found;
}

static bool is_noise(uint64_t label, claimed_labels particles)
{
    return label == UINT64_MAX || (!label && !particles.zero) ||
           (is_negative_label(label) && !particles.negative);
}

/* Each hit's `particle` must still be its row of `labels`. */
static void weigh_hits(const hepcl_table *labels, true_event *event)
{
    const hepcl_column *weights = hepcl_table_find(labels, "weight");
    for (true_hit *hit = event->hits; hit < event->hits + event->hit_count; hit++) {
        event->hits_without_truth += hit->particle == NO_TRUTH;
        if (weights && hit->particle != NO_TRUTH)
            hit->weight = fmaxf(((const float *)weights->data)[hit->particle], 0);
    }
}

/* Gives each hit the index of its particle in place of its row of `labels`. */
static void find_particles(const hepcl_table *labels, claimed_labels claimed, true_event *event)
{
    const uint64_t *ids = hepcl_table_find(labels, "particle_id")->data;
    size_t count = 0;
    for (size_t row = 0; row < event->hit_count; row++)
        if (event->hits[row].particle != NO_TRUTH &&
            !is_noise(ids[event->hits[row].particle], claimed))
            event->particles[count++].id = ids[event->hits[row].particle];
    qsort(event->particles, count, sizeof *event->particles, compare_keys);
    for (size_t i = 0; i < count; i++)
        if (!i || event->particles[i].id != event->particles[i - 1].id)
            event->particles[event->particle_count++].id = event->particles[i].id;
    for (true_hit *hit = event->hits; hit < event->hits + event->hit_count; hit++)
        if (hit->particle != NO_TRUTH)
            hit->particle =
                !is_noise(ids[hit->particle], claimed)
                    ? (size_t)(particle_with(event, ids[hit->particle]) - event->particles)
                    : NOISE;
}

static hepcl_status describe_particles(const hepcl_table *table, true_event *event,
                                       hepcl_error *err)
{
    size_t found = 0;
    for (size_t row = 0; row < hepcl_table_rows(table); row++) {
        true_particle *particle = particle_with(event, AT(table, uint64_t, "particle_id", row));
        if (!particle) continue;
        const double pt = hypotf(AT(table, float, "px", row), AT(table, float, "py", row)),
                     pz = AT(table, float, "pz", row);
        const bool repeated = particle->is_listed;
        *particle = (true_particle){
            .id = particle->id,
            .is_listed = true,
            .vx = AT(table, float, "vx", row),
            .vy = AT(table, float, "vy", row),
            .vz = AT(table, float, "vz", row),
            .pt = pt,
            .eta = asinh(pz / pt),
            .phi = atan2((double)AT(table, float, "py", row), AT(table, float, "px", row)),
            .charge = REAL_OR_NAN(table, "q", row),
            .listed_hits = REAL_OR_NAN(table, "nhits", row),
            .primary_mark = HAS(table, "primary") ? (float)AT(table, int32_t, "primary", row) : NAN,
            .collision_mark = HAS(table, "vertex") ? AT(table, double, "vertex", row) : NAN,
            .type = REAL_OR_NAN(table, "particle_type", row)};
        if (repeated || !isfinite(particle->vx + particle->vy + particle->vz + pt + pz))
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "line %" PRIu64 " of the particles %s",
                              AT(table, uint64_t, "row_line", row),
                              repeated ? "repeats a particle_id"
                                       : "has a value that is missing or not finite");
        found++;
    }
    if (found || !event->particle_count) return HEPCL_OK;
    return HEPCL_FAIL(
        err, HEPCL_E_INPUT,
        "no particle of the hits is among the particles; are they of the same event?");
}

static void count_layers(true_event *event, keyed *pairs)
{
    size_t count = 0;
    for (size_t row = 0; row < event->hit_count; row++)
        if (event->hits[row].particle < NO_TRUTH)
            pairs[count++] = (keyed){event->hits[row].particle,
                                     event->has_layers ? event->hits[row].layer : row};
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    for (size_t i = 0; i < count; i++) {
        event->particles[pairs[i].key].hits++;
        event->particles[pairs[i].key].layers += !i || compare_pairs(&pairs[i], &pairs[i - 1]);
    }
}

static hepcl_status join(const hepcl_table *hits, const hepcl_table *links,
                         const hepcl_table *particles, true_event *out, keyed *scratch,
                         hepcl_error *err)
{
    for (size_t row = 0; row < out->hit_count; row++) {
        true_hit *hit = &out->hits[row];
        *hit = (true_hit){.name = AT(hits, uint64_t, "row_name", row),
                          .x = AT(hits, float, "x", row),
                          .y = AT(hits, float, "y", row),
                          .z = AT(hits, float, "z", row),
                          .particle = row,
                          .row = row};
        if (out->has_layers)
            hit->layer = (uint32_t)AT(hits, uint16_t, "volume_id", row) << 16 |
                         AT(hits, uint16_t, "layer_id", row);
    }
    if (links) HEPCL_TRY(match_links(hits, links, out, scratch, err));
    const hepcl_table *labels = links ? links : hits;
    weigh_hits(labels, out);
    find_particles(labels, find_claimed_labels(labels, particles), out);
    if (particles) HEPCL_TRY(describe_particles(particles, out, err));
    count_layers(out, scratch);
    qsort(out->hits, out->hit_count, sizeof *out->hits, compare_keys);
    for (size_t row = 1; row < out->hit_count; row++)
        if (out->hits[row].name == out->hits[row - 1].name)
            return HEPCL_FAIL(err, HEPCL_E_INPUT, "two hits are named %" PRIu64,
                              out->hits[row].name);
    return HEPCL_OK;
}

hepcl_status truth_join(const hepcl_table *hits, const hepcl_table *links,
                        const hepcl_table *particles, true_event *out, hepcl_error *err)
{
    const size_t count = hepcl_table_rows(hits);
    *out = (true_event){.hits = calloc(count + 1, sizeof *out->hits),
                        .particles = calloc(count + 1, sizeof *out->particles),
                        .hit_count = count,
                        .has_layers = HAS(hits, "volume_id") && HAS(hits, "layer_id"),
                        .has_particle_file = particles};
    keyed *scratch = calloc(count + (links ? hepcl_table_rows(links) : 0) + 1, sizeof *scratch);
    const hepcl_status status =
        out->hits && out->particles && scratch
            ? join(hits, links, particles, out, scratch, err)
            : HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory for %zu hits", count);
    free(scratch);
    return status;
}

void truth_free(true_event *event)
{
    free(event->hits);
    free(event->particles);
}

const true_hit *truth_hit_named(const true_event *event, uint64_t name)
{
    return bsearch(&name, event->hits, event->hit_count, sizeof *event->hits, compare_keys);
}
