/* Random settings on random events, against the serial reference. */
#include "support/seeds.h"
#include "support/shim.h"

static point_list points;

static void run_trials(hepcl_shape shape, uint64_t seed, size_t trials, bool strips)
{
    rig own = rig_in_shape(shape);
    size_t seeds = 0;
    for (size_t trial = 0; trial < trials; trial++) {
        random_source random = random_stream(seed, trial);
        hepcl_settings *settings = random_settings(&random, strips);
        random_event(&random, (size_t)random_uniform(&random, 5, trial % 10 ? 70 : 200), &points);
        if (trial % 2) add_ties(&random, &points);
        rig_configure(&own, settings);
        const size_t columns = strips                   ? STRIP_COLUMNS
                               : points.at[0].var_z > 0 ? VARIANCE_COLUMNS
                                                        : POSITION_COLUMNS;
        seeds += expect_as_reference(&own, settings, &points, columns, text_of("trial %zu", trial));
        hepcl_settings_release(settings);
    }
    cr_assert_gt(seeds, 20 * trials);
    rig_close(&own);
}

TestShapes(property, pixels)
{
    run_trials(shape, 1, 400, false);
}

TestShapes(property, strips)
{
    run_trials(shape, 2, 100, true);
}

Test(property, eight_lanes)
{
    shim.float_lanes = 8;
    run_trials(HEPCL_SHAPE_CPU, 3, 100, false);
}

Test(property, no_vendor_code)
{
    shim.extra_options = "-DPORTABLE";
    run_trials(HEPCL_SHAPE_CPU, 4, 100, false);
}

/* Its lists are so short that many middles go on to the later tiers. */
Test(property, small_device)
{
    shim.max_group_size = 32;
    strict.local_bytes = 8192;
    run_trials(HEPCL_SHAPE_GPU, 5, 100, false);
}

static void expect_on_event(rig *own, const char *assignments, size_t tracks, uint64_t stream)
{
    random_source random = random_stream(6, stream);
    random_event(&random, tracks, &points);
    add_ties(&random, &points);
    hepcl_settings *settings = settings_from(hepcl_triplet(), assignments);
    rig_configure(own, settings);
    cr_assert_gt(expect_as_reference(own, settings, &points, VARIANCE_COLUMNS, assignments), 0);
}

TestShapes(property, extreme_settings)
{
    static const char *const cases[] = {
        "deltaRMin=0 deltaRMinTop=3 deltaRMinBottom=3 compatSeedLimit=4",
        "collisionRegionMin=-inf collisionRegionMax=inf deltaRMax=inf cotThetaMax=1e9",
        "helixCutTolerance=0 impactMax=100",
        "impactWeightFactor=0 seedConfirmation=true zOriginWeightFactor=0",
        "maxSeedsPerSpM=4294967295 maxSeedsPerSpMConf=18446744073709551615",
        "phiBinDeflectionCoverage=1000 numPhiNeighbors=300 maxPhiBins=3000",
        "cotThetaMax=0.5 deltaRMax=100 rMax=250",
        "rRangeMiddleSP=[[40,90],[100,200]] zMin=-3000 zMax=3000",
        "zBinEdges=-900,0,900 zBinsCustomLooping=0,2",
        "zBinEdges=-300,0,300 zBinNeighborsTop=[[-2,-2],[-2,0]]",
        "compatSeedWeight=-10 impactWeightFactor=-1",
    };
    rig own = rig_in_shape(shape);
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++)
        for (uint64_t stream = 0; stream < 3; stream++) expect_on_event(&own, cases[i], 60, stream);
}

TestShapes(property, many_supporting_tops)
{
    rig own = rig_in_shape(shape);
    expect_on_event(
        &own, "compatSeedLimit=1000000 rMax=300 deltaRMax=200 deltaInvHelixDiameter=1e-3", 100, 1);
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
    rig own = rig_in_shape(shape);
    hepcl_settings *settings = settings_from(
        hepcl_triplet(), "sigmaScattering=40 minPt=1 maxSeedsPerSpM=1e6 maxSeedsPerSpMConf=1e6");
    rig_configure(&own, settings);
    cr_assert_gt(expect_as_reference(&own, settings, &points, POSITION_COLUMNS, "dense"), 4096);
    cr_assert_gt(rig_counts(&own).reruns, 0);
}

TestShapes(property, a_batch_is_its_events)
{
    enum { EVENTS = 12 };
    static point_list event;
    rig own = rig_in_shape(shape);
    for (uint64_t trial = 0; trial < 10; trial++) {
        random_source random = random_stream(8, trial);
        rig_configure(&own, random_settings(&random, false));
        uint32_t offsets[EVENTS + 1] = {0};
        seed_list alone[EVENTS];
        points.count = 0;
        for (size_t e = 0; e < EVENTS; e++) {
            random_event(&random, e % 4 ? (size_t)random_uniform(&random, 1, 60) : 0, &event);
            alone[e] = seeds_of_table(rig_run(&own, points_view(&event, VARIANCE_COLUMNS)));
            memcpy(&points.at[points.count], event.at, event.count * sizeof *event.at);
            offsets[e + 1] = (uint32_t)(points.count += event.count);
        }
        hepcl_table *batch = points_view(&points, VARIANCE_COLUMNS);
        OK(hepcl_table_set_events(batch, offsets, EVENTS, &error));
        hepcl_table *result = rig_run(&own, batch);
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
