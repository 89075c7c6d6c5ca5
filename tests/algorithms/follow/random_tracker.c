/* Draws a tracker and its keys, and sends particles through it in a wedge across phi = pi. */
#include "algorithms/follow/random_tracker.h"

#include "algorithms/follow/records.h"
#include "model/payloads.h"
#include "model/solenoid.h"
#include "support/fixture.h"

#define UNIFORM(low, high) random_uniform(random, low, high)
#define CHANCE(share) (UNIFORM(0, 1) < (share))
#define BELOW(count) ((size_t)UNIFORM(0, (double)(count)))

static void add_record(hepcl_conditions *conditions, size_t record, const void *rows, size_t count)
{
    /* The structs end before the optional columns, such as a module's grid of cells. */
    hepcl_record_spec required = follow_records[record];
    while (required.columns[required.column_count - 1].presence != HEPCL_REQUIRED)
        required.column_count--;
    hepcl_payload *payload = NULL;
    OK(payload_of_structs(&required, rows, count, NULL, &payload, &error));
    OK(hepcl_conditions_add(conditions, follow_records[record].name, 0, HEPCL_UNTIL_NEXT, payload,
                            &error));
    hepcl_payload_release(payload);
}

static track_layer random_layer(random_source *random, bool may_be_strips)
{
    track_layer layer = {0};
    layer.half_depth = (float)UNIFORM(0.5, 2);
    layer.sigma_u = (float)UNIFORM(0.01, 0.05);
    layer.sigma_v = (float)(may_be_strips && CHANCE(0.5) ? UNIFORM(0.2, 2) : UNIFORM(0.01, 0.05));
    layer.x_slant = (float)UNIFORM(0.002, 0.02);
    layer.x_flat = (float)UNIFORM(0, 0.005);
    layer.x_depth = (float)UNIFORM(-3, 5);
    layer.blur = (float)UNIFORM(0.05, 1.5);
    layer.is_passive = may_be_strips && CHANCE(0.08);
    return layer;
}

/* The rows come from the outside in, with the discs first, which is not the order of a track. */
static void add_layers(const tracker_plan *plan, random_source *random,
                       hepcl_conditions *conditions)
{
    track_layer layers[64];
    size_t count = 0;
    const double outer_r = 30 + plan->spacing * (double)plan->barrels,
                 half_length = plan->discs ? UNIFORM(1, 1.5) * outer_r : 2 * outer_r;
    for (uint32_t i = 2 * (uint32_t)plan->discs; i--;) {
        track_layer *disc = &layers[count++];
        *disc = random_layer(random, i > 3);
        disc->volume = 2 + i % 2, disc->layer = i / 2, disc->is_disc = 1;
        disc->place = (float)((i % 2 ? 1 : -1) * (half_length + 40 + 90 * disc->layer));
        disc->least = (float)UNIFORM(25, 50), disc->most = (float)outer_r;
    }
    for (uint32_t i = (uint32_t)plan->barrels; i--;) {
        track_layer *barrel = &layers[count++];
        *barrel = random_layer(random, i > 2);
        barrel->volume = 1, barrel->layer = i;
        barrel->place = (float)(30 + plan->spacing * (i + UNIFORM(0, 0.3)));
        barrel->least = (float)(-half_length * UNIFORM(0.7, 1)), barrel->most = (float)half_length;
    }
    layers[count] = (track_layer){
        .place = 20, .least = -3000, .most = 3000, .x_slant = 0.003F, .is_passive = 1};
    add_record(conditions, TRACK_LAYERS, layers, count + CHANCE(0.7));
}

/* The grid ends inside the larger detectors. */
static void add_field_map(random_source *random, double field, hepcl_conditions *conditions)
{
    enum { R_POINTS = 7, Z_POINTS = 21 };
    solenoid magnet = {800, {field}};
    for (size_t i = 1; i < 5; i++) magnet.terms[i] = field * UNIFORM(-0.15, 0.05);
    field_point points[R_POINTS * Z_POINTS];
    for (int r = 0; r < R_POINTS; r++)
        for (int z = 0; z < Z_POINTS; z++)
            points[r * Z_POINTS + z] = solenoid_field(&magnet, 50 * r, 60 * z - 600);
    add_record(conditions, FIELD_MAP, points, HEPCL_LENGTH(points));
}

static hepcl_settings *random_keys(const tracker_plan *plan, random_source *random)
{
    static const struct {
        const char *name;
        double least, most;
    } ranges[] = {{"fieldCentreX", -30, 30}, {"fieldCentreY", -30, 30},   {"beamPosX", -1.5, 1.5},
                  {"beamPosY", -1.5, 1.5},   {"beamSigma", 0.03, 0.5},    {"mass", 0.05, 0.3},
                  {"energyLoss", 0, 0.06},   {"lossSpread", 0, 0.06},     {"chi2Max", 12, 60},
                  {"windowSigmas", 2.5, 7},  {"holeCost", 0, 6},          {"minGap", 0.01, 0.6},
                  {"minScore", -5, 20},      {"maxSharedFollowed", 0, 1}, {"maxShared", 0, 1}};
    const double strength = UNIFORM(0.5, plan->barrels > 20 ? 1 : 3.8);
    const char *keys = text_of("bFieldInZ=%g", CHANCE(0.5) ? strength : -strength);
    keys = text_of("%s minHits=%zu", keys, 3 + BELOW(3));
    for (size_t i = 0; i < HEPCL_LENGTH(ranges); i++)
        if (CHANCE(0.5))
            keys =
                text_of("%s %s=%g", keys, ranges[i].name, UNIFORM(ranges[i].least, ranges[i].most));
    return settings_from(hepcl_follow(), text_of("%s %s", keys, plan->keys));
}

typedef struct event_maker {
    const tracker_plan *plan;
    random_source *random;
    random_tracker *tracker;
    serial_detector detector;
    size_t first_hit, hit_count, seed_count;
} event_maker;

static vector turned(vector from, vector towards, double angle)
{
    return plus_times(plus_times((vector){0}, cos(angle), from), sin(angle), towards);
}

/* Returns the hit's row in its event. With modules, its axes are tilted, and turned in their plane.
 */
static uint32_t add_hit(event_maker *maker, size_t place, vector point)
{
    random_source *random = maker->random;
    const serial_layer *layer = &maker->detector.layers[place];
    serial_hit hit = serial_hit_at(&maker->detector, place, point);
    if (maker->tracker->has_modules) {
        const vector tilted = turned(hit.u, cross(hit.u, hit.v), UNIFORM(-0.2, 0.2));
        const double stereo = UNIFORM(-0.05, 0.05);
        hit.u = turned(tilted, hit.v, stereo), hit.v = turned(hit.v, tilted, -stereo);
    }
    const double scale = maker->tracker->has_variances ? UNIFORM(0.5, 1.3) : 1;
    point = plus_times(point, random_normal(random, scale * layer->sigma_u), hit.u);
    point = plus_times(point, random_normal(random, scale * layer->sigma_v), hit.v);
    cr_assert_lt(maker->hit_count, RANDOM_HITS);
    maker->tracker->hits[maker->hit_count] =
        (random_hit){layer->volume_id,
                     layer->layer_id,
                     3 * (uint32_t)maker->hit_count,
                     {(float)hit.u.x, (float)hit.u.y, (float)hit.u.z},
                     {(float)hit.v.x, (float)hit.v.y, (float)hit.v.z},
                     {(float)point.x, (float)point.y, (float)point.z},
                     (float)squared(scale * layer->sigma_u),
                     (float)squared(scale * layer->sigma_v),
                     (uint16_t)layer->volume_id,
                     (uint16_t)layer->layer_id};
    return (uint32_t)(maker->hit_count++ - maker->first_hit);
}

static kalman_state random_particle(const event_maker *maker)
{
    random_source *random = maker->random;
    const hepcl_settings *settings = maker->tracker->settings;
    const double reach = hepcl_settings_get(settings, "displaced") ? 40 : 0.03;
    vector vertex = {hepcl_settings_get(settings, "beamPosX"),
                     hepcl_settings_get(settings, "beamPosY"), random_normal(random, 15)};
    vertex.x -= UNIFORM(0, reach);
    vertex.y += UNIFORM(-reach, reach) / 4;
    const double phi = M_PI + UNIFORM(-0.3, 0.3), pt = 0.2 * pow(30, UNIFORM(0, 1));
    const double cot = sinh(UNIFORM(-maker->plan->most_eta, maker->plan->most_eta));
    return kalman_start(&maker->detector.field, vertex, (vector){cos(phi), sin(phi), 0}, cot,
                        (CHANCE(0.5) ? 1 : -1) / pt);
}

/* A layer may miss the particle, or have several hits of it in overlapping modules. There is noise
   near the track, and now and then enough of it to crowd a window. */
static void leave_hits(event_maker *maker, const kalman_state *state, size_t place, hit_rows *made)
{
    random_source *random = maker->random;
    const serial_layer *layer = &maker->detector.layers[place];
    const size_t count = CHANCE(0.1) ? 0 : CHANCE(0.8) ? 1 : CHANCE(0.9) ? 2 : 5;
    const double reach = layer->half_depth / (layer->is_disc ? fabs(state->cot) : 1);
    for (size_t i = 0; i < count; i++) {
        const double depth = 2 * ((double)i + UNIFORM(0, 0.8)) / (double)count - 1;
        const uint32_t row = add_hit(maker, place, kalman_end_of_arc(state, reach * depth));
        if (made->count < REFERENCE_TRACK_HITS) made->rows[made->count++] = row;
    }
    for (size_t noise = CHANCE(0.015) ? 20 : CHANCE(0.3); noise--;) {
        const serial_hit centre = serial_hit_at(&maker->detector, place, state->at);
        const vector aside = plus_times(state->at, random_normal(random, 0.3), centre.u);
        add_hit(maker, place, plus_times(aside, random_normal(random, 0.3), centre.v));
    }
}

static hit_rows send_particle(event_maker *maker)
{
    const serial_detector *detector = &maker->detector;
    kalman_state state = random_particle(maker);
    layer_queues queues = layers_ahead(&state, detector);
    hit_rows made = {0};
    for (size_t place;
         (place = move_to_next_layer(&state, detector, &queues, NULL, 0)) != SIZE_MAX;) {
        const serial_layer *layer = &detector->layers[place];
        const crossing material = kalman_crossing(&state, detector, layer, state.qopt);
        if (!is_within_layer(&state, layer, material.angle)) continue;
        if (!layer->is_passive) leave_hits(maker, &state, place, &made);
        kalman_cross(&state, detector, &material, OUTWARDS);
        const double sigma = sqrt(material.scattering * material.secant2);
        state.heading =
            turned(state.heading, left_of(state.heading), random_normal(maker->random, sigma));
        state.cot += random_normal(maker->random, sigma * sqrt(material.secant2));
    }
    return made;
}

/* A seed skips some of the particle's hits. A few seeds have a hit twice, a stranger's or one that
   does not exist, and a few come twice. */
static void add_seed(event_maker *maker, const hit_rows *particle)
{
    random_source *random = maker->random;
    const size_t wanted = 3 + BELOW(maker->plan->most_seed_hits - 2);
    hit_rows seed = {0};
    for (size_t i = 0; i < particle->count && seed.count < wanted; i++)
        if (wanted > 28 || CHANCE(0.8)) seed.rows[seed.count++] = particle->rows[i];
    if (CHANCE(0.02)) seed.rows[2] = seed.rows[0];
    if (CHANCE(0.02)) seed.rows[1] = RANDOM_HITS;
    if (CHANCE(0.1)) seed.rows[0] += CHANCE(0.5);
    for (size_t copies = 1 + CHANCE(0.05); copies--;) {
        cr_assert_lt(maker->seed_count, RANDOM_SEEDS);
        maker->tracker->seeds[maker->seed_count++] = seed;
    }
}

static void make_event(event_maker *maker)
{
    random_source *random = maker->random;
    maker->first_hit = maker->hit_count;
    for (size_t particles = 1 + BELOW(maker->plan->particles); particles--;) {
        const hit_rows particle = send_particle(maker);
        for (size_t seeds = 1 + BELOW(3); seeds--;) add_seed(maker, &particle);
    }
    for (size_t row = maker->first_hit; row < maker->hit_count; row++) {
        random_hit *hit = &maker->tracker->hits[row];
        if (CHANCE(0.004)) hit->at[BELOW(3)] = CHANCE(0.5) ? NAN : INFINITY;
        if (CHANCE(0.004)) hit->volume_id = 9;
    }
}

/* The table lacks a few of the hits' modules. */
static void add_modules(const event_maker *maker)
{
    static struct {
        uint32_t ids[3];
        float axes[6];
    } modules[RANDOM_HITS];
    size_t count = 0;
    for (size_t row = 0; row < maker->hit_count; row++)
        if (row % 50) memcpy(&modules[count++], &maker->tracker->hits[row], sizeof *modules);
    add_record(maker->tracker->conditions, MODULES, modules, count);
}

void make_random_tracker(const tracker_plan *plan, random_source *random, random_tracker *out)
{
    out->settings = random_keys(plan, random);
    out->has_modules = CHANCE(0.5);
    out->has_variances = CHANCE(0.5);
    OK(hepcl_conditions_create(&out->conditions, &error));
    add_layers(plan, random, out->conditions);
    if (CHANCE(0.5))
        add_field_map(random, hepcl_settings_get(out->settings, "bFieldInZ"), out->conditions);
    event_maker maker = {plan, random, out, reference_tracker(out->settings, out->conditions)};
    out->hit_offsets[0] = out->seed_offsets[0] = 0;
    for (size_t event = 1; event <= RANDOM_EVENTS; event++) {
        make_event(&maker);
        out->hit_offsets[event] = (uint32_t)maker.hit_count;
        out->seed_offsets[event] = (uint32_t)maker.seed_count;
    }
    if (out->has_modules) add_modules(&maker);
    free(maker.detector.layers);
    free(maker.detector.field.map);
}

static hepcl_table *view_of_events(const hepcl_column *columns, size_t column_count,
                                   const uint32_t *offsets, size_t count)
{
    hepcl_table *view = NULL;
    OK(hepcl_table_view(columns, column_count, offsets[count] - offsets[0], &view, &error));
    if (count > 1) OK(hepcl_table_set_events(view, offsets, count, &error));
    return view;
}

hepcl_table *view_of_hits(const random_tracker *tracker, size_t first, size_t count)
{
    const random_hit *hit = tracker->hits + tracker->hit_offsets[first];
    const hepcl_column columns[] = {{"x", HEPCL_F32, &hit->at[0], sizeof *hit},
                                    {"y", HEPCL_F32, &hit->at[1], sizeof *hit},
                                    {"z", HEPCL_F32, &hit->at[2], sizeof *hit},
                                    {"volume_id", HEPCL_U16, &hit->volume_id, sizeof *hit},
                                    {"layer_id", HEPCL_U16, &hit->layer_id, sizeof *hit},
                                    {"module_id", HEPCL_U32, &hit->module, sizeof *hit},
                                    {"var_u", HEPCL_F32, &hit->var_u, sizeof *hit},
                                    {"var_v", HEPCL_F32, &hit->var_v, sizeof *hit}};
    return view_of_events(columns, HEPCL_LENGTH(columns) - (tracker->has_variances ? 0 : 2),
                          tracker->hit_offsets + first, count);
}

hepcl_table *view_of_seeds(const random_tracker *tracker, size_t first, size_t count)
{
    const hit_rows *seed = tracker->seeds + tracker->seed_offsets[first];
    const hepcl_column columns[] = {
        {"hits", HEPCL_U32, seed->rows, sizeof *seed, REFERENCE_TRACK_HITS},
        {"hits_count", HEPCL_U8, &seed->count, sizeof *seed}};
    return view_of_events(columns, HEPCL_LENGTH(columns), tracker->seed_offsets + first, count);
}
