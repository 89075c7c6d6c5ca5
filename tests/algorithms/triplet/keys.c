/* The triplet seeder's keys: which are refused, which get a warning, and that each has an effect.
 */
#include "support/seeds.h"

#include <math.h>

static void expect_refused(const char *assignments, const char *words)
{
    hepcl_settings *settings = settings_from(hepcl_triplet(), assignments);
    FAILS(hepcl_settings_check(settings, &error), HEPCL_E_SETTINGS, words);
}

Test(keys, tracks_that_do_not_cross_the_grid_get_phi_bins_of_half_a_turn)
{
    static const struct {
        const char *assignments;
        int bins;
    } cases[] = {{"rMax=200 deltaRMax=190 impactMax=10", 4},
                 {"rMax=200 deltaRMax=190 impactMax=11", 2},
                 {"rMax=200 impactMax=201", 2},
                 {"minPt=0.18", 7},
                 {"minPt=0.179", 2},
                 {"minPt=1e-6 bFieldInZ=-8", 2},
                 {"rMax=1e9", 2},
                 {"minPt=0.1 phiBinDeflectionCoverage=7", 14},
                 {"minPt=0.1 phiBinDeflectionCoverage=7 maxPhiBins=9", 9}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        hepcl_settings *settings = settings_from(hepcl_triplet(), cases[i].assignments);
        OK(hepcl_settings_check(settings, &error));
        const char *grid = hepcl_settings_remark(settings, HEPCL_REMARK_DERIVED, 0);
        cr_expect(strstr(grid, text_of("grid: %d phi bins", cases[i].bins)), "%s: %s",
                  cases[i].assignments, grid);
    }
}

Test(keys, absurd_grids_are_refused_without_a_device)
{
    hepcl_settings *settings = settings_from(hepcl_triplet(), "");
    FAILS(hepcl_settings_set(settings, "maxPhiBins", 0x1p31, &error), HEPCL_E_SETTINGS,
          "maxPhiBins");
    expect_refused("cotThetaMax=1e-6 deltaRMax=5 deltaRMin=1", "cotThetaMax");
    expect_refused("maxPhiBins=1e6 phiBinDeflectionCoverage=1e6 cotThetaMax=1", "maxPhiBins");
}

Test(keys, a_field_near_zero_is_refused)
{
    expect_refused("bFieldInZ=0", "bFieldInZ");
    expect_refused("bFieldInZ=9e-7", "bFieldInZ");
    expect_refused("bFieldInZ=-9e-7", "bFieldInZ");
}

Test(keys, a_negative_field_gets_the_warnings_of_its_size)
{
    static const char *const cases[][2] = {{"bFieldInZ=-20 minPt=2", "kilogauss"},
                                           {"bFieldInZ=-1e-6", "native unit"},
                                           {"bFieldInZ=-2", NULL}};
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) {
        hepcl_settings *settings = settings_from(hepcl_triplet(), cases[i][0]);
        OK(hepcl_settings_check(settings, &error));
        const char *warning = hepcl_settings_remark(settings, HEPCL_REMARK_WARNING, 0);
        cr_assert(cases[i][1] ? warning && strstr(warning, cases[i][1]) : !warning, "%s",
                  cases[i][0]);
    }
}

Test(keys, contradictions_are_refused)
{
    static const char *const cases[][2] = {
        {"phiMin=1 phiMax=1", "phiMin"},
        {"zMin=5 zMax=-5", "zMin"},
        {"deltaRMin=0", "deltaRMin"},
        {"deltaRMinTop=50 deltaRMaxTop=40", "deltaRMinTop"},
        {"collisionRegionMin=200", "collisionRegionMin"},
        {"rMinMiddle=130", "rMinMiddle"},
        {"zBinEdges=[1]", "zBinEdges"},
        {"zBinEdges=0,5,2", "zBinEdges"},
        {"zBinEdges=0,1,2 zBinNeighborsTop=[[0,0]]", "zBinNeighborsTop"},
        {"zBinEdges=0,1 zBinNeighborsBottom=[[1,0]]", "zBinNeighborsBottom"},
        {"zBinEdges=0,1,2 rRangeMiddleSP=[[0,9]]", "rRangeMiddleSP"},
        {"zBinEdges=0,1,2 zBinsCustomLooping=3", "zBinsCustomLooping"},
        {"zBinEdges=0,1,2 zBinsCustomLooping=1,1", "twice"},
        {"zBinsCustomLooping=1", "zBinEdges"},
        {"compatSeedLimit=5000 deltaRMin=0.01", "compatSeedLimit"},
    };
    for (size_t i = 0; i < HEPCL_LENGTH(cases); i++) expect_refused(cases[i][0], cases[i][1]);
    OK(hepcl_settings_check(
        settings_from(hepcl_triplet(), "rMinMiddle=130 useVariableMiddleSPRange=true"), &error));
}

Test(keys, wrong_units_get_a_warning)
{
    hepcl_settings *settings = settings_from(hepcl_triplet(), "bFieldInZ=20 minPt=500");
    OK(hepcl_settings_check(settings, &error));
    cr_assert(strstr(hepcl_settings_remark(settings, HEPCL_REMARK_WARNING, 0), "kilogauss"));
    cr_assert(strstr(hepcl_settings_remark(settings, HEPCL_REMARK_WARNING, 1), "MeV"));
    OK(hepcl_settings_preset(settings, "generic", &error));
    OK(hepcl_settings_check(settings, &error));
    cr_assert_null(hepcl_settings_remark(settings, HEPCL_REMARK_WARNING, 0));
    cr_assert_str_eq(hepcl_settings_remark(settings, HEPCL_REMARK_DERIVED, 0),
                     "grid: 53 phi bins by 1 z bins");
}

/* Draws two random settings, gives the first the second's value of one key, and returns whether
 * that changes the seeds. */
static bool changes_seeds(rig *seeder, const hepcl_key *key, uint64_t trial)
{
    static point_list points;
    random_source random = random_stream(9, trial);
    const bool strips = !strcmp(key->name, "toleranceParam");
    hepcl_settings *settings = random_settings(&random, strips);
    hepcl_settings *other = random_settings(&random, !strcmp(key->name, "useStripInfo"));
    random_event(&random, 40, &points);
    if (strstr(key->name, "Time") || !strncmp(key->name, "vertex", 6)) {
        add_further_cuts(&random, other, &points);
        add_further_cuts(&random, settings, &points);
    }
    rig_configure(seeder, settings);
    hepcl_table *before = seed_points(seeder, &points, TIME_COLUMNS);
    size_t count = 0;
    const double *values = hepcl_settings_get_list(other, key->name, &count);
    OK(hepcl_settings_set_list(settings, key->name, values, count, &error));
    if (hepcl_settings_check(settings, NULL) != HEPCL_OK) return false;
    rig_configure(seeder, settings);
    return !same_bytes(before, seed_points(seeder, &points, TIME_COLUMNS));
}

Test(keys, every_key_acts_or_says_that_it_does_not)
{
    rig seeder = rig_in_shape(HEPCL_SHAPE_CPU);
    for (size_t i = 0; i < hepcl_triplet()->key_count; i++) {
        const hepcl_key *key = &hepcl_triplet()->keys[i];
        /* The random events have no layers, and their own variances; selection.c has these keys,
         * and the one that changes the inputs. */
        if (!strcmp(key->name, "seedingLayers") || !strcmp(key->name, "inputVertices") ||
            !strncmp(key->name, "defaultVar", 10))
            continue;
        const bool idle = strstr(key->meaning, "no effect");
        bool acts = false;
        for (uint64_t trial = 0; trial < (idle ? 30 : 300) && !acts; trial++)
            acts = changes_seeds(&seeder, key, trial);
        cr_assert_neq(acts, idle, "%s", key->name);
    }
}

Test(keys, the_manual_names_every_key)
{
    const char *manual = file_contents(SOURCE_FOLDER "/docs/triplet.md");
    for (size_t i = 0; i < hepcl_triplet()->key_count; i++) {
        const char *name = hepcl_triplet()->keys[i].name, *dot = strchr(name, '.');
        cr_assert(strstr(manual, text_of("`%s`", dot ? dot + 1 : name)), "%s", name);
    }
}
