/* Random detectors, settings and events: both shapes give the same bytes, and the reference's graph
   and seeds wherever rounding does not decide them. */
#include "support/detector.h"

#include <math.h>

static reference_gbts narrow = {.model.slack = -1}, wide = {.model.slack = 1};

#define UNIFORM(low, high) random_uniform(random, low, high)
#define CHANCE(share) (UNIFORM(0, 1) < (share))
#define SET(key, value) OK(hepcl_settings_set(settings, key, value, &error))

static hepcl_settings *random_keys(random_source *random, const char *fixed)
{
    static const char *const scaled[] = {"minPt",
                                         "bFieldInZ",
                                         "zMin",
                                         "zMax",
                                         "etaMin",
                                         "etaMax",
                                         "maxOuterRadius",
                                         "binZ0Max",
                                         "maxEndcapClusterWidth",
                                         "moduleHalfLengthY",
                                         "moduleEdgeTolerance",
                                         "minDeltaRadius",
                                         "maxAbsTau",
                                         "phiWindowNear",
                                         "phiWindowNearSlope",
                                         "phiWindowSwitch",
                                         "phiWindowFar",
                                         "phiWindowFarSlope",
                                         "maxKappaLowEta",
                                         "maxKappaHighEta",
                                         "kappaSwitchTau",
                                         "ptCoeff",
                                         "minDeltaPhi",
                                         "z0Resolution",
                                         "tauRatioPrecut",
                                         "tauRatioCut",
                                         "cutDPhiMax",
                                         "cutDCurvMax",
                                         "edgeMaskMinEta",
                                         "hitShareThreshold",
                                         "sigmaMS",
                                         "radLen",
                                         "sigmaX",
                                         "sigmaY",
                                         "maxDChi2X",
                                         "maxDChi2Y",
                                         "weightX",
                                         "weightY",
                                         "addHit",
                                         "maxCurvature",
                                         "maxZ0"};
    hepcl_settings *settings = settings_from(hepcl_gbts(), fixed);
    for (size_t i = 0; i < HEPCL_LENGTH(scaled); i++)
        if (CHANCE(0.4))
            SET(scaled[i], hepcl_settings_get(settings, scaled[i]) * exp(UNIFORM(-0.6, 0.6)));
    const char *const flags[] = {"useMl", "matchBeforeCreate", "useOldTunings", "useEtaBinning",
                                 "doubletFilterRZ"};
    for (size_t i = 0; i < HEPCL_LENGTH(flags); i++)
        if (CHANCE(0.3)) SET(flags[i], !hepcl_settings_get(settings, flags[i]));
    if (CHANCE(0.2)) SET("edgeMaskMinEta", CHANCE(0.5) ? 99 : 0);
    if (CHANCE(0.2)) SET("etaBinWidthOverride", UNIFORM(0.05, 3));
    if (CHANCE(0.3)) SET("minLevel", floor(UNIFORM(2, 5)));
    if (CHANCE(0.2)) SET("beamPosX", UNIFORM(-0.1, 0.1));
    if (CHANCE(0.2)) SET("nMaxEdges", floor(UNIFORM(0, 300)));
    if (CHANCE(0.3))
        OK(hepcl_settings_assign(
            settings, CHANCE(0.5) ? "gateLayers=[]" : "gateLayers=80000,81000,90000,12000",
            &error));
    if (CHANCE(0.3)) OK(hepcl_settings_assign(settings, "precutLayers=82000,70000,13000", &error));
    return settings;
}

#define AT(table, type, name, row) ((const type *)hepcl_table_data(table, name))[row]

static bool has_link(const reference_gbts *reference, uint32_t inner, uint32_t middle,
                     uint32_t outer, int level)
{
    for (const reference_link *link = reference->links;
         link < reference->links + reference->link_count; link++) {
        const reference_edge *out = &reference->edges[link->outer_edge];
        if (out->outer == outer && out->inner == middle &&
            reference->edges[link->inner_edge].inner == inner)
            return reference->levels[link->outer_edge] == level;
    }
    return false;
}

static void expect_graph(gbts_result got, const reference_gbts *reference, uint64_t seed)
{
    bool same = got.edge_count == reference->edge_count &&
                hepcl_table_rows(got.links) == reference->link_count;
    for (uint64_t row = 0, last = 0; same && row < reference->link_count; row++) {
        const uint32_t outer = AT(got.links, uint32_t, "outer_edge", row),
                       inner = AT(got.links, uint32_t, "inner_edge", row);
        const uint64_t order = ((uint64_t)outer << 32 | inner) + 1;
        same = order > last &&
               AT(got.edges, uint32_t, "outer", inner) == AT(got.edges, uint32_t, "inner", outer) &&
               has_link(reference, AT(got.edges, uint32_t, "inner", inner),
                        AT(got.edges, uint32_t, "inner", outer),
                        AT(got.edges, uint32_t, "outer", outer),
                        AT(got.edges, uint8_t, "level", outer));
        last = order;
    }
    cr_expect(same, "seed %d: %d edges and %d links, wanted %zu and %zu", (int)seed,
              (int)got.edge_count, (int)got.link_count, reference->edge_count,
              reference->link_count);
}

static bool has_seed(const reference_gbts *reference, const uint32_t *rows, size_t hits,
                     double quality)
{
    for (const reference_seed *seed = reference->seeds;
         seed < reference->seeds + reference->seed_count; seed++)
        if (seed->hits == hits && !memcmp(seed->rows, rows, hits * sizeof *rows))
            return fabs(seed->quality - quality) < 0.02;
    return false;
}

static void expect_seeds(hepcl_table *got, const reference_gbts *reference, uint64_t seed)
{
    bool same = hepcl_table_rows(got) == reference->seed_count;
    for (size_t row = 0; same && row < reference->seed_count; row++)
        same = has_seed(reference, &AT(got, uint32_t, "hits", 17 * row),
                        AT(got, uint8_t, "hits_count", row), AT(got, float, "quality", row)) &&
               (!row || AT(got, float, "quality", row - 1) <= AT(got, float, "quality", row));
    cr_expect(same, "seed %d: %zu seeds, wanted %zu", (int)seed, hepcl_table_rows(got),
              reference->seed_count);
}

static bool graphs_agree(void)
{
    bool same = narrow.edge_count == wide.edge_count && narrow.link_count == wide.link_count;
    for (size_t i = 0; same && i < wide.edge_count; i++)
        same = narrow.edges[i].inner == wide.edges[i].inner &&
               narrow.edges[i].outer == wide.edges[i].outer;
    return same;
}

static bool seeds_agree(void)
{
    bool same = !wide.has_near_tie && narrow.seed_count == wide.seed_count;
    for (const reference_seed *seed = wide.seeds; same && seed < wide.seeds + wide.seed_count;
         seed++)
        same = has_seed(&narrow, seed->rows, seed->hits, seed->quality);
    return same;
}

typedef struct scenario {
    const char *keys;
    size_t events, barrels, discs, reach, tracks;
    double spacing, most_eta;
    uint32_t first_id;
} scenario;

/* Returns the most hits of a seed that was compared. */
static size_t check_scenario(scenario given)
{
    static reference_point points[REFERENCE_HITS];
    rig cpu = rig_in_shape(HEPCL_SHAPE_CPU), gpu = rig_in_shape(HEPCL_SHAPE_GPU);
    size_t compared = 0, seeds = 0, longest = 0;
    for (uint64_t seed = 0; seed < given.events; seed++) {
        random_source random = random_stream(given.barrels, seed);
        const reference_detector detector = random_detector(
            &random, given.barrels, given.spacing, given.discs, given.first_id, given.reach);
        const size_t count =
            random_points(&random, &detector, given.tracks, given.most_eta, points);
        hepcl_settings *settings = random_keys(&random, given.keys);
        rig_configure(&cpu, settings);
        rig_configure(&gpu, settings);
        const gbts_result got =
            run_gbts(&cpu, conditions_of(&detector), view_of_points(points, count));
        cr_assert(same_result(
                      got, run_gbts(&gpu, conditions_of(&detector), view_of_points(points, count))),
                  "seed %d", (int)seed);
        /* Without the graph, the bin pairs of short chains are left out. */
        const hepcl_job_options only_seeds = {.size = sizeof only_seeds,
                                              .conditions = conditions_of(&detector)};
        hepcl_table *alone = NULL;
        OK(hepcl_run(cpu.queue, cpu.processor, view_of_points(points, count), &only_seeds, &alone,
                     &error));
        cr_assert(same_bytes(alone, got.seeds), "seed %d", (int)seed);
        for (reference_gbts *reference = &narrow; reference;
             reference = reference == &narrow ? &wide : NULL) {
            reference_make_graph(reference, settings, only_seeds.conditions, points, count);
            reference_find_seeds(reference);
        }
        if (graphs_agree()) expect_graph(got, &wide, seed);
        if (!graphs_agree() || !seeds_agree()) continue;
        expect_seeds(got.seeds, &wide, seed);
        compared++;
        seeds += wide.seed_count;
        for (size_t i = 0; i < wide.seed_count; i++)
            longest = wide.seeds[i].hits > longest ? wide.seeds[i].hits : longest;
    }
    cr_assert(2 * compared > given.events && seeds > compared, "%zu events with %zu seeds compared",
              compared, seeds);
    return longest;
}

Test(gbts_property, barrels_and_discs_agree_with_the_reference)
{
    cr_assert_geq(check_scenario((scenario){"", 200, 5, 4, 2, 20, 40, 3.2, 80000}), 6);
}

Test(gbts_property, large_radius_tracking_agrees_with_the_reference)
{
    check_scenario((scenario){"lrtMode=true", 40, 6, 1, 2, 20, 60, 1, 12000});
}

Test(gbts_property, chains_past_the_highest_level)
{
    cr_assert_eq(check_scenario((scenario){
                     "minPt=0.7 maxDChi2X=12 maxDChi2Y=12 tauRatioCut=0.04 cutDPhiMax=0.08", 40, 22,
                     0, 1, 3, 14, 0.5, 80000}),
                 17);
}
