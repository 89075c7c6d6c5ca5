/* Follows the particles of each collision through the layers, and adds noise. */
#include "simulation/tracker.h"

#include "simulation/decay.h"
#include "simulation/tracker_layers.h"

#include <hepcl/algorithm.h>

#include <math.h>
#include <stdlib.h>

#define FIELD (2 * 0.000299792458) /* GeV/mm */
#define BEAM_WIDTH 0.015
#define BEAM_LENGTH 55.0
#define ETA_MAX 4.0
#define PARENT_ETA_MAX 2.5
#define PT_MIN 0.15
#define SOFT_PARTICLES 55.0 /* on average, in one collision */
#define HARD_PARTICLES 80.0
#define SOFT_PT_SCALE 2.4
#define HARD_PT_SCALE 15.0
#define K0S_PT_SCALE 5.0
#define PT_POWER 6.0
#define THICKNESS 0.015 /* of a layer, in radiation lengths */
#define EFFICIENCY 0.99
#define NOISE_SHARE 0.06

static uint32_t sector_at(const tracker_layer *surface, double x, double y)
{
    return (uint32_t)((atan2(y, x) + M_PI) / (2 * M_PI) * surface->sectors) % surface->sectors;
}

static double path_to(const helix *track, const tracker_layer *surface, double place)
{
    return surface->is_barrel ? helix_path_to_radius(track, place) : helix_path_to_z(track, place);
}

static bool is_on(const tracker_layer *surface, const helix *at)
{
    const double along = surface->is_barrel ? at->z : hypot(at->x, at->y);
    return along > surface->from && along < surface->to;
}

/* The first layer that the track has yet to cross, or null if none lies within `path`. It cuts the
   path to that layer, and adds the layer to those crossed. */
static const tracker_layer *next_layer(const tracker_layers *layers, const helix *track,
                                       uint64_t *crossed, double *path)
{
    const tracker_layer *next = NULL;
    for (uint32_t index = 0; index < layers->count; index++) {
        const tracker_layer *surface = &layers->at[index];
        const double distance =
            *crossed >> index & 1 ? INFINITY : path_to(track, surface, surface->place);
        if (distance >= *path) continue;
        const helix there = helix_moved(track, distance);
        if (!is_on(surface, &there)) continue;
        next = surface;
        *path = distance;
    }
    if (next) *crossed |= UINT64_C(1) << (next - layers->at);
    return next;
}

/* Highland's formula, for the material along the track. */
static void scatter(random_source *random, const tracker_layer *surface, double mass, helix *track)
{
    const double inverse_sin = hypot(1, track->cot_theta), momentum = track->pt * inverse_sin;
    const double normal =
        surface->is_barrel ? cos(track->phi - atan2(track->y, track->x)) : track->cot_theta;
    const double material = THICKNESS * fmin(inverse_sin / fabs(normal), 30);
    const double angle = 0.0136 * hypot(momentum, mass) / (momentum * momentum) * sqrt(material) *
                         (1 + 0.038 * log(material));
    const double theta =
        fmin(fmax(atan2(1, track->cot_theta) + random_normal(random, angle), 1e-3), M_PI - 1e-3);
    track->phi += random_normal(random, angle * inverse_sin);
    track->cot_theta = 1 / tan(theta);
    track->pt = momentum * sin(theta);
}

static tracker_hit hit_at(random_source *random, const tracker_layer *surface, uint32_t sector,
                          const helix *at)
{
    const double r = hypot(at->x, at->y), along = random_normal(random, surface->sigma_v);
    const double phi = atan2(at->y, at->x) + random_normal(random, surface->sigma_u) / r;
    const double measured_r = surface->is_barrel ? r : r + along;
    return (tracker_hit){
        .volume_id = surface->volume_id,
        .layer_id = surface->layer_id,
        .module_id = sector + 1,
        .x = (float)(measured_r * cos(phi)),
        .y = (float)(measured_r * sin(phi)),
        .z = (float)(surface->is_barrel ? at->z + along : at->z),
        .tx = (float)at->x,
        .ty = (float)at->y,
        .tz = (float)at->z,
        .tpx = (float)(at->pt * cos(at->phi)),
        .tpy = (float)(at->pt * sin(at->phi)),
        .tpz = (float)(at->pt * at->cot_theta),
    };
}

/* Follows a track for half a turn. It writes at most a hit a layer, and returns their number. */
static uint32_t follow(random_source *random, const tracker_layers *layers, helix track,
                       double mass, tracker_hit *hits)
{
    uint32_t count = 0;
    uint64_t crossed = 0;
    for (double travelled = 0;;) {
        double path = M_PI * track.pt / FIELD - travelled;
        const tracker_layer *surface = next_layer(layers, &track, &crossed, &path);
        if (!surface) return count;
        const helix nominal = helix_moved(&track, path);
        const uint32_t sector = sector_at(surface, nominal.x, nominal.y);
        path = path_to(&track, surface, sensor_place(surface, sector));
        if (isinf(path)) continue;
        track = helix_moved(&track, path);
        travelled += path;
        if (random_uniform(random, 0, 1) < EFFICIENCY)
            hits[count++] = hit_at(random, surface, sector, &track);
        scatter(random, surface, mass, &track);
    }
}

/* The share of particles above pt falls as (1 + pt / scale) ^ -PT_POWER. */
static helix random_track(random_source *random, const double vertex[3], double pt_scale,
                          double eta_max)
{
    helix track = {.x = vertex[0], .y = vertex[1], .z = vertex[2]};
    track.phi = random_uniform(random, -M_PI, M_PI);
    track.cot_theta = sinh(random_uniform(random, -eta_max, eta_max));
    track.pt = PT_MIN + pt_scale * (pow(1 - random_uniform(random, 0, 1), -1 / PT_POWER) - 1);
    track.charge_field = random_uniform(random, 0, 1) < 0.5 ? FIELD : -FIELD;
    return track;
}

/* An event while it is being made. */
typedef struct event_maker {
    random_source random;
    tracker_layers layers;
    tracker_event *event;
    double vertex[3]; /* of the present collision */
    uint64_t
        last_id; /* the collision's number plus one, and below it 32 bits that count particles */
} event_maker;

static tracker_particle *add_particle(event_maker *maker, const helix *track, double mass,
                                      int32_t positive_type)
{
    tracker_event *event = maker->event;
    const uint64_t id = ++maker->last_id;
    const uint32_t hits =
        follow(&maker->random, &maker->layers, *track, mass, &event->hits[event->hit_count]);
    for (uint32_t k = 0; k < hits; k++) event->hits[event->hit_count++].particle_id = id;
    const int32_t charge = track->charge_field > 0 ? 1 : -1;
    event->particles[event->particle_count] =
        (tracker_particle){id,
                           (float)track->x,
                           (float)track->y,
                           (float)track->z,
                           (float)(track->pt * cos(track->phi)),
                           (float)(track->pt * sin(track->phi)),
                           (float)(track->pt * track->cot_theta),
                           charge,
                           hits,
                           .particle_type = charge * positive_type};
    return &event->particles[event->particle_count++];
}

static void add_collision(event_maker *maker, uint64_t collision, uint64_t particles)
{
    for (int axis = 0; axis < 3; axis++)
        maker->vertex[axis] = random_normal(&maker->random, axis < 2 ? BEAM_WIDTH : BEAM_LENGTH);
    maker->last_id = (collision + 1) << 32;
    for (uint64_t i = 0; i < particles; i++) {
        const helix track = random_track(&maker->random, maker->vertex,
                                         collision ? SOFT_PT_SCALE : HARD_PT_SCALE, ETA_MAX);
        add_particle(maker, &track, PION_MASS, PION_TYPE);
    }
}

static void add_decays(event_maker *maker, const decay_mode *mode, uint32_t count, double pt_scale)
{
    for (uint32_t i = 0; i < count; i++) {
        const helix parent = random_track(&maker->random, maker->vertex, pt_scale, PARENT_ETA_MAX);
        const uint64_t parent_id = ++maker->last_id;
        helix daughters[2];
        decay(&maker->random, mode, &parent, FIELD, daughters);
        for (size_t k = 0; k < HEPCL_LENGTH(daughters); k++) {
            tracker_particle *daughter = add_particle(maker, &daughters[k], mode->daughter_mass,
                                                      mode->positive_daughter_type);
            daughter->parent_id = parent_id;
            daughter->parent_type = mode->type;
        }
    }
}

static tracker_hit noise_hit(random_source *random, const tracker_layers *layers)
{
    const tracker_layer surface = layers->at[(uint32_t)random_uniform(random, 0, layers->count)];
    const double phi = random_uniform(random, -M_PI, M_PI);
    const uint32_t sector = sector_at(&surface, cos(phi), sin(phi));
    const double free_place = random_uniform(random, surface.from, surface.to);
    const double r = surface.is_barrel ? sensor_place(&surface, sector) : free_place;
    const helix at = {.x = r * cos(phi),
                      .y = r * sin(phi),
                      .z = surface.is_barrel ? free_place : sensor_place(&surface, sector)};
    return hit_at(random, &surface, sector, &at);
}

static int compare_hits(const void *left, const void *right)
{
    const tracker_hit *a = left, *b = right;
    const double keys[][2] = {{a->volume_id, b->volume_id},
                              {a->layer_id, b->layer_id},
                              {a->module_id, b->module_id},
                              {a->z, b->z},
                              {a->x, b->x},
                              {a->y, b->y}};
    for (size_t i = 0; i < HEPCL_LENGTH(keys); i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static uint64_t draw_multiplicity(random_source *random, uint64_t collision)
{
    return random_poisson(random, collision ? SOFT_PARTICLES : HARD_PARTICLES);
}

hepcl_status tracker_simulate_model(const tracker_model *model, uint64_t seed, uint64_t event,
                                    tracker_event *out, hepcl_error *err)
{
    event_maker maker = {.random = random_stream(seed, 2 * event),
                         .layers = tracker_layers_of(model->has_strips),
                         .event = out};
    random_source sizes = random_stream(seed, 2 * event + 1);
    /* A copy of the generator draws the same multiplicities, which tells how much to allocate. */
    random_source preview = sizes;
    size_t particles = 1 + 2 * ((size_t)model->k0s + model->jpsi);
    for (uint64_t collision = 0; collision <= model->pileup; collision++)
        particles += draw_multiplicity(&preview, collision);
    /* A track reaches the discs of one side only, so a hit a layer leaves room for noise. */
    *out = (tracker_event){.hits = calloc(particles * maker.layers.count, sizeof *out->hits),
                           .particles = calloc(particles, sizeof *out->particles),
                           .has_decays = model->k0s || model->jpsi};
    if (!out->hits || !out->particles)
        return HEPCL_FAIL(err, HEPCL_E_MEMORY, "out of host memory for %zu particles", particles);
    add_collision(&maker, 0, draw_multiplicity(&sizes, 0));
    add_decays(&maker, &k0s_to_pions, model->k0s, K0S_PT_SCALE);
    add_decays(&maker, &jpsi_to_muons, model->jpsi, HARD_PT_SCALE);
    for (uint64_t collision = 1; collision <= model->pileup; collision++)
        add_collision(&maker, collision, draw_multiplicity(&sizes, collision));

    const size_t real_hits = out->hit_count;
    for (size_t i = 0; i < real_hits; i++) out->hits[i].weight = 1 / (float)real_hits;
    for (size_t i = 0; i < (size_t)(NOISE_SHARE * (double)real_hits); i++)
        out->hits[out->hit_count++] = noise_hit(&maker.random, &maker.layers);
    qsort(out->hits, out->hit_count, sizeof *out->hits, compare_hits);
    for (size_t i = 0; i < out->hit_count; i++) out->hits[i].hit_id = (uint32_t)i + 1;
    return HEPCL_OK;
}

hepcl_status tracker_simulate(uint64_t seed, uint64_t event, uint32_t pileup, tracker_event *out,
                              hepcl_error *err)
{
    return tracker_simulate_model(&(tracker_model){.pileup = pileup}, seed, event, out, err);
}

void tracker_event_free(tracker_event *event)
{
    free(event->hits);
    free(event->particles);
}

hepcl_status tracker_view(const tracker_event *event, tracker_file file, hepcl_table **out,
                          hepcl_error *err)
{
    /* clang-format off */
#define HIT(name, type) {#name, HEPCL_##type, &event->hits->name, sizeof *event->hits, 1}
#define PARTICLE(name, type) {#name, HEPCL_##type, &event->particles->name, sizeof *event->particles, 1}
    /* clang-format on */
    const hepcl_column hits[] = {HIT(hit_id, U32),   HIT(x, F32),         HIT(y, F32),
                                 HIT(z, F32),        HIT(volume_id, U32), HIT(layer_id, U32),
                                 HIT(module_id, U32)};
    const hepcl_column truth[] = {HIT(hit_id, U32), HIT(particle_id, U64), HIT(tx, F32),
                                  HIT(ty, F32),     HIT(tz, F32),          HIT(tpx, F32),
                                  HIT(tpy, F32),    HIT(tpz, F32),         HIT(weight, F32)};
    const hepcl_column particles[] = {PARTICLE(particle_id, U64), PARTICLE(vx, F32),
                                      PARTICLE(vy, F32),          PARTICLE(vz, F32),
                                      PARTICLE(px, F32),          PARTICLE(py, F32),
                                      PARTICLE(pz, F32),          PARTICLE(q, I32),
                                      PARTICLE(nhits, U32),       PARTICLE(particle_type, I32),
                                      PARTICLE(parent_id, U64),   PARTICLE(parent_type, I32)};
    const size_t columns_of_decays = 3;
#undef HIT
#undef PARTICLE
    if (file == TRACKER_HITS)
        return hepcl_table_view(hits, HEPCL_LENGTH(hits), event->hit_count, out, err);
    if (file == TRACKER_TRUTH)
        return hepcl_table_view(truth, HEPCL_LENGTH(truth), event->hit_count, out, err);
    return hepcl_table_view(particles,
                            HEPCL_LENGTH(particles) - (event->has_decays ? 0 : columns_of_decays),
                            event->particle_count, out, err);
}
