/* Tests `hepcl train-tracks`: what it learns from hits whose true numbers are known, and its files.
 */
#include "simulation/helix.h"
#include "simulation/random.h"
#include "support/fixture.h"

#include <jansson.h>
#include <math.h>

typedef struct barrel_plan {
    size_t layers, events, particles;
    double field;    /* at z = 0 */
    double fall_off; /* the share of the field that is lost at z = 300 mm */
    double beam_x, beam_y;
    size_t layers_with_truth; /* 0 for all */
} barrel_plan;

static const double sigma_u = 0.02, sigma_v = 0.1, radiation_lengths = 0.02;

static double radius_of_layer(size_t layer)
{
    return 30 + 50 * (double)layer;
}

/* Steps of 2 mm along the arc. The field is B (1 - f z^2 + f r^2 / 2) along z, and B f r z along r.
 */
static void fly_to(helix *track, double radius, double charge, const barrel_plan *plan)
{
    const double bend = 2.99792e-4 * charge * plan->field, f = plan->fall_off / (300 * 300);
    for (bool is_there = false; !is_there;) {
        const double r = hypot(track->x, track->y), angle = track->phi - atan2(track->y, track->x);
        const double radial = bend * f * r * track->z;
        track->charge_field = bend * (1 - f * track->z * track->z + f * r * r / 2) -
                              radial * track->cot_theta * cos(angle);
        const double left = helix_path_to_radius(track, radius), step = fmin(left, 2);
        const double momentum = track->pt * hypot(1, track->cot_theta);
        const double pz = track->pt * track->cot_theta - radial * sin(angle) * step;
        is_there = left <= 2;
        *track = helix_moved(track, step);
        track->pt = sqrt(momentum * momentum - pz * pz);
        track->cot_theta = pz / track->pt;
    }
}

static void scatter(helix *track, random_source *random)
{
    const double secant = hypot(1, track->cot_theta), momentum = track->pt * secant;
    const double crossed = radiation_lengths * secant * (1 + pow(0.1396 / momentum, 2));
    const double angle = 0.0136 / momentum * sqrt(crossed) * (1 + 0.038 * log(crossed));
    track->phi += random_normal(random, angle * secant);
    track->cot_theta += random_normal(random, angle * secant * secant);
    track->pt = momentum / hypot(1, track->cot_theta);
}

/* Writes a-hits.csv, a-truth.csv and a-particles.csv. The first three layers are volume 1. */
static void simulate_barrel(barrel_plan plan)
{
    FILE *hits = fopen(scratch_path("a-hits.csv"), "w"),
         *truth = fopen(scratch_path("a-truth.csv"), "w"),
         *particles = fopen(scratch_path("a-particles.csv"), "w");
    fputs("event,hit_id,x,y,z,volume_id,layer_id,module_id\n", hits);
    fputs("event,hit_id,particle_id\n", truth);
    fputs("event,particle_id,vx,vy,vz,px,py,pz,q\n", particles);
    random_source random = random_stream(1, 0);
    for (size_t i = 0, hit = 0; i < plan.events * plan.particles; i++) {
        const size_t event = i / plan.particles;
        const double charge = i % 2 ? 1 : -1;
        helix track = {.x = plan.beam_x, .y = plan.beam_y, .z = random_normal(&random, 30)};
        track.phi = random_uniform(&random, -M_PI, M_PI);
        track.cot_theta = random_uniform(&random, -1.2, 1.2);
        track.pt = 0.5 * pow(40, random_uniform(&random, 0, 1));
        fprintf(particles, "%zu,%zu,%g,%g,%.7g,%.7g,%.7g,%.7g,%g\n", event, i + 1, track.x, track.y,
                track.z, track.pt * cos(track.phi), track.pt * sin(track.phi),
                track.pt * track.cot_theta, charge);
        for (size_t layer = 0; layer < plan.layers; layer++, hit++) {
            const double r = radius_of_layer(layer);
            fly_to(&track, r, charge, &plan);
            const double phi = atan2(track.y, track.x) + random_normal(&random, sigma_u) / r;
            fprintf(hits, "%zu,%zu,%.4f,%.4f,%.4f,%d,%zu,7\n", event, hit, r * cos(phi),
                    r * sin(phi), track.z + random_normal(&random, sigma_v), layer < 3 ? 1 : 2,
                    layer);
            if (!plan.layers_with_truth || layer < plan.layers_with_truth)
                fprintf(truth, "%zu,%zu,%zu\n", event, hit, i + 1);
            scatter(&track, &random);
        }
    }
    cr_assert(!fclose(hits) && !fclose(truth) && !fclose(particles));
}

#define TRAIN "hepcl train-tracks a-hits.csv --volumes 1 "

static json_t *train(const char *options)
{
    const command_result run = succeed(text_of(TRAIN "--json -o tables %s", options));
    cr_assert_str_empty(run.messages, "%s", run.messages);
    return json_loads(run.output, 0, NULL);
}

static double number_in(const json_t *object, const char *name)
{
    cr_assert(json_is_number(json_object_get(object, name)), "%s", name);
    return json_number_value(json_object_get(object, name));
}

static void expect_near(const json_t *object, const char *name, double wanted, double margin)
{
    cr_assert_float_eq(number_in(object, name), wanted, margin, "%s is %g, not %g", name,
                       number_in(object, name), wanted);
}

static const char *shape_in(const json_t *report)
{
    return json_string_value(json_object_get(json_object_get(report, "field"), "shape"));
}

/* The report's first layer is the pipe. It takes hits on two further layers to tell the amount of
   a layer's material from its depth. */
static void expect_true_layers(const json_t *report, size_t count)
{
    const json_t *layers = json_object_get(report, "layers");
    cr_assert_eq(json_array_size(layers), count + 1);
    for (size_t i = 0; i < count; i++) {
        const json_t *layer = json_array_get(layers, i + 1);
        expect_near(layer, "ref_coord", radius_of_layer(i), 0.001);
        expect_near(layer, "sigma_u", sigma_u, 0.25 * sigma_u);
        expect_near(layer, "sigma_v", sigma_v, 0.15 * sigma_v);
        if (i + 2 < count)
            cr_assert_float_eq(number_in(layer, "x_slant") + number_in(layer, "x_flat"),
                               radiation_lengths, 0.3 * radiation_lengths, "layer %zu", i);
    }
    expect_near(report, "pull_u", 1, 0.06);
    expect_near(report, "pull_v", 1, 0.06);
}

Test(train_tracks, learns_errors_material_a_negative_field_and_the_beam_from_single_particles)
{
    simulate_barrel((barrel_plan){5, 1000, 1, .field = -1.5, .beam_x = 1, .beam_y = -2});
    const json_t *report = train(""), *keys = json_object_get(report, "keys");
    expect_true_layers(report, 5);
    cr_assert_str_eq(shape_in(report), "uniform");
    expect_near(keys, "bFieldInZ", -1.5, 0.008);
    expect_near(keys, "beamPosX", 1, 1e-6);
    expect_near(keys, "beamPosY", -2, 1e-6);
    cr_assert(json_equal(keys, json_load_file(scratch_path("tables/conditions.json"), 0, NULL)));
    cr_assert_str_eq(
        succeed("ls tables").output,
        "conditions.json\nconnections.txt\nlayers.csv\ntrackLayers.csv\ntripletKeys.json\n");
}

Test(train_tracks, learns_a_solenoid_and_the_layers_that_lack_truth)
{
    simulate_barrel((barrel_plan){6, 2, 450, .field = 2, .fall_off = 0.2, .layers_with_truth = 3});
    const json_t *report = train("--beam-pipe 20");
    expect_true_layers(report, 6);
    expect_near(report, "lent_hits", 2700, 30);
    cr_assert_str_eq(shape_in(report), "solenoid");
    cr_assert_not(json_object_get(json_object_get(report, "keys"), "beamPosX"));
    const char *largest_error =
        succeed("awk -F, 'NR > 1 && $1 < 280 && $2 * $2 < 300 * 300 {n++; e = $4 - 2 * (1 - 0.2 * "
                "($2 * $2 - $1 * $1 / 2) / 90000); if (e * e > m) m = e * e} "
                "END {print (n > 100 ? sqrt(m) : 9)}' tables/fieldMap.csv")
            .output;
    cr_assert_lt(strtod(largest_error, NULL), 0.08, "%s", largest_error);
}

Test(train_tracks, three_layers_are_enough_and_the_threads_change_nothing)
{
    simulate_barrel((barrel_plan){3, 1, 300, .field = 3});
    const char *report = succeed(TRAIN "--threads 1 -o one").output;
    cr_assert(strstr(report, "\n     1     2 barrel     130.0    300 ") &&
                  strstr(report, " T everywhere, learnt\n"),
              "%s", report);
    cr_assert_str_eq(succeed(TRAIN "-o all && diff -r one all").output, report);
}

Test(train_tracks, the_tables_of_gbts_are_those_of_the_seeding_volumes)
{
    simulate_barrel((barrel_plan){5, 1, 60, .field = 2});
    succeed(TRAIN
            "-o all && hepcl train-gbts a-hits.csv --volumes 1 -o alone && "
            "cmp all/layers.csv alone/layers.csv && cmp all/connections.txt alone/connections.txt");
    cr_assert_str_eq(succeed("cut -d, -f1,14,15 all/trackLayers.csv | uniq").output,
                     "volume_id,passive,seeding\n0,1,0\n1,0,1\n2,0,0\n");
}

#define MAP "r,z,br,bz\n0,-900,0,2\n500,-900,0,2\n0,900,0,2\n500,900,0,2\n"
#define MODULES \
    "volume_id,layer_id,module_id,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv\n1,0,8,0,1,0,0,0,1\n"

Test(train_tracks, given_tables_are_copied_kept_in_place_and_later_set_aside)
{
    simulate_barrel((barrel_plan){4, 1, 60, .field = 2});
    scratch_file("map.csv", MAP);
    scratch_file("axes.csv", MODULES);
    const command_result first = succeed(TRAIN "--field-map map.csv --modules axes.csv -o tables");
    cr_assert(strstr(first.output, "2.0000 T at the origin, as given") &&
                  strstr(first.messages, "modules lacks those of 240 of the 240 hits"),
              "%s%s", first.output, first.messages);
    cr_assert_str_eq(file_contents(scratch_path("tables/fieldMap.csv")), MAP);
    cr_assert_str_eq(file_contents(scratch_path("tables/modules.csv")), MODULES);

    succeed(
        "sed -i '1s/$/,note/; 2,$s/$/,1/' tables/fieldMap.csv && cp tables/fieldMap.csv map.csv");
    const command_result second = succeed(TRAIN "--field-map tables/fieldMap.csv -o tables");
    cr_assert(strstr(second.messages, "modules.csv is no part of this training"), "%s",
              second.messages);
    succeed("cmp map.csv tables/fieldMap.csv && cmp axes.csv tables/modules.csv.old1");

    succeed("echo older >tables/fieldMap.csv.old1 && " TRAIN "--field 2 -o tables");
    succeed("cmp map.csv tables/fieldMap.csv.old2 && grep older tables/fieldMap.csv.old1");
    cr_assert(!file_contents(scratch_path("tables/fieldMap.csv")) &&
              !file_contents(scratch_path("tables/modules.csv")));
    cr_assert(strstr(file_contents(scratch_path("tables/conditions.json")), "\"bFieldInZ\": 2.0,"));
}

Test(train_tracks, neither_an_input_nor_an_earlier_table_is_lost_in_a_failure)
{
    simulate_barrel((barrel_plan){4, 1, 60, .field = 2});
    succeed(TRAIN
            "-o tables && cp -r tables before && mkdir in && cp a-particles.csv in/layers.csv");
    expect_failure(TRAIN "--particles in/layers.csv -o in", 2, "would be overwritten");
    scratch_file("in/modules.csv", MAP);
    expect_failure(TRAIN "--field-map in/modules.csv -o in", 2, "would be overwritten");
    cr_assert_str_eq(succeed("cmp a-particles.csv in/layers.csv && ls -A in").output,
                     "layers.csv\nmodules.csv\n");
    expect_failure("prlimit --fsize=300 " TRAIN "--field 2.01 -o tables", 5, "trackLayers.csv");
    succeed("diff -r before tables");
}

Test(train_tracks, says_what_is_wrong_with_its_input)
{
    simulate_barrel((barrel_plan){4, 1, 60, .field = 2});
    scratch_file("map.csv", MAP);
    expect_failure("hepcl train-tracks a-hits.csv -o none", 2, "--volumes");
    expect_failure(TRAIN "--volumes 9 -o none", 3, "no hit is in the seeding volume 9");
    expect_failure(TRAIN "--field 0 -o none", 2, "of either sign");
    expect_failure(TRAIN "--field 2 --field-map map.csv -o none", 2, "not both");
    expect_failure(TRAIN "--beam-pipe 35 -o none", 2, "hits at r = 30");
    expect_failure(TRAIN "--min-pt 19 -o none", 3, "needs 20 charged particles");
    expect_failure("cut -d, -f1-8 a-particles.csv >b.csv; " TRAIN "--particles b.csv -o none", 3,
                   "column q");
    expect_failure(
        "awk -F, -v OFS=, 'NR > 1 {$6 *= 1000; $7 *= 1000; $8 *= 1000} 1' a-particles.csv "
        ">b.csv; " TRAIN "--particles b.csv -o none",
        3, "momenta in GeV");
    succeed("test ! -e none");
    cr_assert(
        strstr(succeed(TRAIN "--field -2 -o wrong").messages, "given as -2 T, but the particles"));
}
