/* Random settings on random events, against the serial reference. */
#include "simulation/helix.h"
#include "support/seeds.h"
#include "support/shim.h"

#include <math.h>

static point_list points;

/* Half as many trials again have a field of either sign, and soft and displaced tracks. Their
   events are small, because such loose cuts pass a large share of all triplets. */
static void run_trials(hepcl_shape shape, uint64_t seed, size_t trials, bool strips)
{
    rig seeder = rig_in_shape(shape);
    size_t seeds = 0;
    for (size_t trial = 0; trial < trials + trials / 2; trial++) {
        random_source random = random_stream(seed, trial);
        hepcl_settings *settings = random_settings(&random, strips);
        const bool is_loose = trial >= trials;
        const double most_tracks = is_loose ? 10 : trial % 10 ? 70 : 200;
        random_event(&random, (size_t)random_uniform(&random, 5, most_tracks), &points);
        if (is_loose) {
            admit_soft_and_displaced_tracks(&random, settings);
            add_soft_and_displaced_tracks(&random, 12, &points);
        }
        if (trial % 2) add_ties(&random, &points);
        rig_configure(&seeder, settings);
        const size_t columns = strips                   ? STRIP_COLUMNS
                               : points.at[0].var_z > 0 ? VARIANCE_COLUMNS
                                                        : POSITION_COLUMNS;
        seeds +=
            expect_as_reference(&seeder, settings, &points, columns, text_of("trial %zu", trial));
        hepcl_settings_release(settings);
    }
    cr_assert_gt(seeds, 30 * trials);
    rig_close(&seeder);
}

TestShapes(property, pixels_agree_with_the_reference)
{
    run_trials(shape, 1, 400, false);
}

TestShapes(property, strips_agree_with_the_reference)
{
    run_trials(shape, 2, 100, true);
}

static void run_further_trials(hepcl_shape shape, uint64_t seed, size_t trials, bool strips)
{
    rig seeder = rig_in_shape(shape);
    size_t seeds = 0;
    for (size_t trial = 0; trial < trials; trial++) {
        random_source random = random_stream(seed, trial);
        hepcl_settings *settings = random_settings(&random, strips);
        random_event(&random, (size_t)random_uniform(&random, 5, trial % 10 ? 70 : 200), &points);
        if (trial % 2) add_ties(&random, &points);
        add_further_cuts(&random, settings, &points);
        rig_configure(&seeder, settings);
        seeds += expect_as_reference(&seeder, settings, &points, TIME_COLUMNS,
                                     text_of("trial %zu", trial));
        hepcl_settings_release(settings);
    }
    cr_assert_gt(seeds, 10 * trials);
    rig_close(&seeder);
}

TestShapes(property, cuts_on_time_and_vertices_agree_with_the_reference)
{
    run_further_trials(shape, 14, 300, false);
    run_further_trials(shape, 15, 60, true);
}

Test(property, eight_lanes_agree_with_the_reference)
{
    shim.float_lanes = 8;
    run_trials(HEPCL_SHAPE_CPU, 3, 100, false);
}

Test(property, portable_code_agrees_with_the_reference)
{
    shim.extra_options = "-DPORTABLE";
    run_trials(HEPCL_SHAPE_CPU, 4, 100, false);
}

/* Its lists are so short that many middles go on to the later tiers. */
Test(property, a_small_device_agrees_with_the_reference)
{
    shim.max_group_size = 32;
    strict.local_bytes = 8192;
    run_trials(HEPCL_SHAPE_GPU, 5, 100, false);
}

static void expect_on_event(rig *seeder, const char *assignments, size_t tracks, uint64_t stream)
{
    random_source random = random_stream(6, stream);
    random_event(&random, tracks, &points);
    add_ties(&random, &points);
    hepcl_settings *settings = settings_from(hepcl_triplet(), assignments);
    rig_configure(seeder, settings);
    cr_assert_gt(expect_as_reference(seeder, settings, &points, VARIANCE_COLUMNS, assignments), 0);
}

TestShapes(property, extreme_settings_agree_with_the_reference)
{
    static const char *const cases[] = {
        "deltaRMin=0 deltaRMinTop=3 deltaRMinBottom=3 compatSeedLimit=4",
        "collisionRegionMin=-inf collisionRegionMax=inf deltaRMax=inf cotThetaMax=1e9",
        "helixCutTolerance=0 impactMax=100",
        "impactWeightFactor=0 seedConfirmation=true zOriginWeightFactor=0",
        "maxSeedsPerSpM=4294967295 maxSeedsPerSpMConf=18446744073709551615",
        "phiBinDeflectionCoverage=1000 numPhiNeighbors=300 maxPhiBins=3000",
        "phiBinDeflectionCoverage=100 numPhiNeighbors=50 maxPhiBins=1000 zMin=-5e5 zMax=5e5",
        "cotThetaMax=0.5 deltaRMax=100 rMax=250",
        "rRangeMiddleSP=[[40,90],[100,200]] zMin=-3000 zMax=3000",
        "zBinEdges=-900,0,900 zBinsCustomLooping=0,2",
        "zBinEdges=-300,0,300 zBinNeighborsTop=[[-2,-2],[-2,0]]",
        "compatSeedWeight=-10 impactWeightFactor=-1",
        "minPt=1e-6 sigmaScattering=1e-5 impactMax=1e9 bFieldInZ=-2",
        "rMax=1e9",
    };
    rig seeder = rig_in_shape(shape);
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        for (uint64_t stream = 0; stream < 3; stream++)
            expect_on_event(&seeder, cases[i], 60, stream);
}

TestShapes(property, many_supporting_tops_are_all_counted)
{
    rig seeder = rig_in_shape(shape);
    expect_on_event(&seeder,
                    "compatSeedLimit=1000000 rMax=300 deltaRMax=200 deltaInvHelixDiameter=1e-3",
                    100, 1);
}

/* One middle, with more tops and candidates than any list has room for at first. */
TestShapes(property, no_list_is_cut)
{
    random_source random = random_stream(7, 0);
    points.count = 0;
    for (int i = 0; i < 6000; i++) {
        const double r = i == 0   ? 90
                         : i < 20 ? random_uniform(&random, 30, 55)
                                  : random_uniform(&random, 130, 300);
        const double y = i ? random_normal(&random, 0.5) : 0,
                     z = i < 400 ? 0 : random_normal(&random, 30);
        points.at[points.count++] = (space_point){.x = (float)r, .y = (float)y + 1, .z = (float)z};
    }
    rig seeder = rig_in_shape(shape);
    hepcl_settings *settings = settings_from(
        hepcl_triplet(), "sigmaScattering=40 minPt=1 maxSeedsPerSpM=1e6 maxSeedsPerSpMConf=1e6");
    rig_configure(&seeder, settings);
    cr_assert_gt(expect_as_reference(&seeder, settings, &points, POSITION_COLUMNS, "dense"), 4096);
    cr_assert_gt(rig_counts(&seeder).reruns, 0);
}

/* Each of the middles has few tops, so that they share a pack, and a hundred candidates. */
Test(property, a_crowded_pack_is_split_without_another_attempt)
{
    random_source random = random_stream(9, 0);
    points.count = 0;
    for (int i = 0; i < 28; i++) {
        const double r = i < 8    ? 90
                         : i < 18 ? random_uniform(&random, 30, 55)
                                  : random_uniform(&random, 130, 300);
        points.at[points.count++] =
            (space_point){.x = (float)r, .y = (float)random_normal(&random, 0.05) + 1};
    }
    rig seeder = rig_in_shape(HEPCL_SHAPE_GPU);
    hepcl_settings *settings = settings_from(hepcl_triplet(), "maxSeedsPerSpM=4");
    rig_configure(&seeder, settings);
    cr_assert_eq(expect_as_reference(&seeder, settings, &points, POSITION_COLUMNS, "crowded"), 40);
    cr_assert_eq(rig_counts(&seeder).reruns, 0);
}

TestShapes(property, a_batch_gives_the_seeds_of_its_events)
{
    enum { EVENTS = 12 };
    static point_list event;
    rig seeder = rig_in_shape(shape);
    for (uint64_t trial = 0; trial < 10; trial++) {
        random_source random = random_stream(8, trial);
        rig_configure(&seeder, random_settings(&random, false));
        uint32_t offsets[EVENTS + 1] = {0};
        seed_list alone[EVENTS];
        points.count = 0;
        for (size_t e = 0; e < EVENTS; e++) {
            random_event(&random, e % 4 ? (size_t)random_uniform(&random, 1, 60) : 0, &event);
            alone[e] = seeds_of_table(rig_run(&seeder, points_view(&event, VARIANCE_COLUMNS)));
            memcpy(&points.at[points.count], event.at, event.count * sizeof *event.at);
            offsets[e + 1] = (uint32_t)(points.count += event.count);
        }
        hepcl_table *batch = points_view(&points, VARIANCE_COLUMNS);
        OK(hepcl_table_set_events(batch, offsets, EVENTS, &error));
        hepcl_table *result = rig_run(&seeder, batch);
        const seed_list together = seeds_of_table(result);
        const uint32_t *starts = hepcl_table_offsets(result);
        for (size_t e = 0; e < EVENTS; e++) {
            cr_assert_eq(starts[e + 1] - starts[e], alone[e].count);
            const agreement same = compare_with_acts(
                (seed_list){together.at + starts[e], alone[e].count, 0}, alone[e]);
            cr_assert(same.common == alone[e].count && !same.imprecise);
        }
    }
}

/* Three hits of a track within the cuts, at any phi and at any places on its way out. */
static void add_acceptable_track(random_source *random, const hepcl_settings *settings)
{
    const double most_impact = hepcl_settings_get(settings, "impactMax");
    const double least_pt = 1.01 * hepcl_settings_get(settings, "minPt");
    const double r_max = hepcl_settings_get(settings, "rMax"),
                 dr_max = hepcl_settings_get(settings, "deltaRMax");
    const double field = 0.000299792458 * hepcl_settings_get(settings, "bFieldInZ");
    for (;;) {
        helix track = {.phi = random_uniform(random, -M_PI, M_PI)};
        track.pt = least_pt * pow(0.5 / least_pt, random_uniform(random, 0, 1));
        track.charge_field = random_uniform(random, 0, 1) < 0.5 ? field : -field;
        const double impact = random_uniform(random, -most_impact, most_impact);
        track.x = -impact * sin(track.phi);
        track.y = impact * cos(track.phi);
        const double bend = track.pt / track.charge_field;
        const double centre_x = track.x + bend * sin(track.phi),
                     centre_y = track.y - bend * cos(track.phi);
        bool passes = true;
        double r[3] = {0};
        for (size_t i = 0; i < 3; i++) {
            r[i] =
                random_uniform(random, i ? r[i - 1] + 5.1 : 5, i ? r[i - 1] + dr_max - 0.1 : r_max);
            const double path = helix_path_to_radius(&track, r[i]);
            passes &= r[i] < r_max - 0.1 && isfinite(path);
            const helix at = helix_moved(&track, passes ? path : 0);
            points.at[points.count + i] = (space_point){.x = (float)at.x, .y = (float)at.y};
        }
        /* Acts' estimate of the impact parameter, which is what the cut is on. */
        const space_point *middle = &points.at[points.count + 1];
        const double across = (centre_y * middle->x - centre_x * middle->y) / r[1];
        const double estimate =
            (centre_x * centre_x + centre_y * centre_y - bend * bend) / (2 * across);
        if (passes && fabs(estimate) < 0.99 * most_impact) break;
    }
    points.count += 3;
}

TestShapes(property, every_soft_or_displaced_track_within_the_cuts_gets_its_seed)
{
    enum { TRACKS = 2000 };
    static const char *const cases[] = {
        "minPt=0.003664 bFieldInZ=-1.7 rMax=440 impactMax=3",
        "minPt=0.025 bFieldInZ=1 rMax=200 deltaRMax=60 impactMax=3",
        "minPt=0.05 rMax=300 deltaRMax=30 phiBinDeflectionCoverage=4 numPhiNeighbors=4",
        "rMax=210 deltaRMax=160 impactMax=60",
        "rMax=200 deltaRMax=20 impactMax=190 bFieldInZ=-2",
        "rMax=200 impactMax=300",
        "minPt=0.02 rMax=200 deltaRMax=100 impactMax=150"};
    rig seeder = rig_in_shape(shape);
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        hepcl_settings *settings =
            settings_from(hepcl_triplet(), text_of("rMinMiddle=0 rMaxMiddle=500 %s", cases[i]));
        rig_configure(&seeder, settings);
        random_source random = random_stream(13, i);
        uint32_t offsets[TRACKS + 1] = {0};
        points.count = 0;
        for (size_t track = 0; track < TRACKS; track++) {
            add_acceptable_track(&random, settings);
            offsets[track + 1] = (uint32_t)points.count;
        }
        hepcl_table *events = points_view(&points, POSITION_COLUMNS);
        OK(hepcl_table_set_events(events, offsets, TRACKS, &error));
        const size_t seeds = hepcl_table_rows(rig_run(&seeder, events));
        cr_expect_eq(seeds, TRACKS, "%s: %zu seeds", cases[i], seeds);
    }
}
