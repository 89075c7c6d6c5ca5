/* Seeds, hits and tables that are degenerate or wrong, on a tracker of six barrels in 2 T. */
#include "support/fixture.h"

#include <math.h>

enum { BARRELS = 6, MOST_HITS = 100000, MOST_SEEDS = 30000, SEED_WIDTH = 33 };

typedef struct test_hit {
    float x, y, z, var_u;
    uint16_t volume, layer;
} test_hit;

typedef struct test_seed {
    uint32_t hits[SEED_WIDTH];
    uint8_t count;
} test_seed;

static test_hit hits[MOST_HITS];
static test_seed seeds[MOST_SEEDS];
static size_t hit_count, seed_count;
static double particle_pt = 1; /* GeV */

#define LAYER_HEADER                                                                            \
    "volume_id,layer_id,type,ref_coord,min_bound,max_bound,half_depth,sigma_u,sigma_v,x_slant," \
    "x_flat,x_depth,blur,passive,seeding\n"

static double radius_of(size_t barrel)
{
    return 40.0 * (double)(barrel + 1);
}

static const char *layers_file(const char *further_rows)
{
    const char *text = LAYER_HEADER;
    for (size_t i = 0; i < BARRELS; i++)
        text = text_of("%s1,%zu,barrel,%g,-500,500,1,0.02,0.02,0.01,0,0,0.3,0,1\n", text, i,
                       radius_of(i));
    return scratch_file("trackLayers.csv", text_of("%s%s", text, further_rows));
}

static hepcl_status read_tables(const char *further_layers, const char *record, const char *text,
                                hepcl_conditions **out)
{
    const hepcl_conditions_source sources[] = {
        {layers_file(further_layers), 0, "trackLayers"},
        {record ? scratch_file("table.csv", text) : NULL, 0, record}};
    return hepcl_conditions_read(hepcl_follow(), sources, record ? 2 : 1, NULL, NULL, out, &error);
}

/* The hit of a positive particle from the origin. */
static test_hit hit_of(double phi, double slope, size_t barrel)
{
    const double r = radius_of(barrel), helix = particle_pt / (2 * 2.99792e-4),
                 turn = asin(r / (2 * helix));
    return (test_hit){(float)(r * cos(phi - turn)),
                      (float)(r * sin(phi - turn)),
                      (float)(slope * 2 * turn * helix),
                      4e-4F,
                      1,
                      (uint16_t)barrel};
}

static void add_seed(uint32_t first, uint32_t second, uint32_t third)
{
    seeds[seed_count++] = (test_seed){{first, second, third}, 3};
}

/* Adds a particle's hits, and a seed of the first three. */
static void add_particle(double phi, double slope)
{
    const uint32_t first = (uint32_t)hit_count;
    for (size_t i = 0; i < BARRELS; i++) hits[hit_count++] = hit_of(phi, slope, i);
    add_seed(first, first + 1, first + 2);
}

static hepcl_job *submit(hepcl_shape shape, const char *keys, uint64_t max_work)
{
    rig follower = rig_in_shape(shape);
    rig_configure(&follower, settings_from(hepcl_follow(), keys));
    const hepcl_column hit_columns[] = {{"x", HEPCL_F32, &hits->x, sizeof *hits, 1},
                                        {"y", HEPCL_F32, &hits->y, sizeof *hits, 1},
                                        {"z", HEPCL_F32, &hits->z, sizeof *hits, 1},
                                        {"var_u", HEPCL_F32, &hits->var_u, sizeof *hits, 1},
                                        {"volume_id", HEPCL_U16, &hits->volume, sizeof *hits, 1},
                                        {"layer_id", HEPCL_U16, &hits->layer, sizeof *hits, 1}};
    const hepcl_column seed_columns[] = {
        {"hits", HEPCL_U32, seeds->hits, sizeof *seeds, SEED_WIDTH},
        {"hits_count", HEPCL_U8, &seeds->count, sizeof *seeds, 1}};
    hepcl_table *hit_view = NULL;
    hepcl_input seed_input = {"seeds", NULL};
    OK(hepcl_table_view(hit_columns, HEPCL_LENGTH(hit_columns), hit_count, &hit_view, &error));
    OK(hepcl_table_view(seed_columns, 2, seed_count, &seed_input.table, &error));
    const hepcl_output outputs[] = {{.name = "tracks"}, {.name = "rest"}};
    hepcl_job_options options = {.size = sizeof options,
                                 .inputs = &seed_input,
                                 .input_count = 1,
                                 .outputs = outputs,
                                 .output_count = 2,
                                 .max_work = max_work};
    OK(read_tables("", NULL, NULL, &options.conditions));
    hepcl_job *job = NULL;
    OK(hepcl_job_submit(follower.queue, follower.processor, hit_view, &options, &job, &error));
    return job;
}

static hepcl_table *result_of(hepcl_job *job, const char *name)
{
    hepcl_table *table = NULL;
    OK(hepcl_job_result(job, name, &table, &error));
    return table;
}

#define COLUMN_OF(type, table, name) ((const type *)hepcl_table_find(table, name)->data)

static void check_every_seed_is_counted(const hepcl_job *job)
{
    const char *const fates[] = {"unusable", "no_helix", "unreached", "misfits",
                                 "unsound",  "weak",     "clones",    "tracks"};
    uint64_t sum = 0;
    for (size_t i = 0; i < HEPCL_LENGTH(fates); i++) sum += counter_named(job, fates[i]);
    cr_assert(sum == seed_count && counter_named(job, "seeds") == seed_count);
}

TestShapes(follow_failures, a_perfect_track_gets_its_true_parameters_even_across_phi_of_pi)
{
    const double phi = -3.1, slope = 0.75;
    add_particle(phi, slope);
    hepcl_job *job = submit(shape, "energyLoss=0", 0);
    const hepcl_table *tracks = result_of(job, "tracks");
    cr_assert(hepcl_table_rows(tracks) == 1 && hepcl_table_rows(result_of(job, "rest")) == 0);
    const uint32_t rows[] = {0, 1, 2, 3, 4, 5, UINT32_MAX};
    cr_assert_arr_eq(COLUMN_OF(uint32_t, tracks, "hits"), rows, sizeof rows);
    cr_assert_float_eq(*COLUMN_OF(float, tracks, "d0"), 0, 1e-3);
    cr_assert_float_eq(*COLUMN_OF(float, tracks, "z0"), 0, 1e-3);
    cr_assert_float_eq(*COLUMN_OF(float, tracks, "phi"), phi, 1e-5);
    cr_assert_float_eq(*COLUMN_OF(float, tracks, "theta"), atan2(1, slope), 1e-5);
    cr_assert_float_eq(*COLUMN_OF(float, tracks, "qop"), 1 / hypot(1, slope), 1e-4);
    cr_assert_eq(*COLUMN_OF(uint32_t, tracks, "ndf"), 2 * BARRELS - 5);
}

TestShapes(follow_failures, a_given_track_is_fitted_though_it_all_but_turns_back)
{
    particle_pt = 1.007 * radius_of(BARRELS - 1) * 2.99792e-4;
    add_particle(1, 0.2);
    seeds[0] = (test_seed){{0, 1, 2, 3, 4, 5}, BARRELS};
    const hepcl_table *tracks = result_of(submit(shape, "fitOnly=1 energyLoss=0", 0), "tracks");
    cr_assert_eq(hepcl_table_rows(tracks), 1);
    cr_assert_float_eq(*COLUMN_OF(float, tracks, "qop") * hypot(1, 0.2) * particle_pt, 1, 1e-3);
}

TestShapes(follow_failures, there_may_be_no_hits_or_no_seeds)
{
    cr_assert_eq(hepcl_table_rows(result_of(submit(shape, "", 0), "tracks")), 0);
    add_seed(0, 1, 2);
    hepcl_job *job = submit(shape, "", 0);
    cr_assert(!hepcl_table_rows(result_of(job, "tracks")) && counter_named(job, "unusable") == 1);
    add_particle(0, 0);
    seed_count = 0;
    cr_assert_eq(hepcl_table_rows(result_of(submit(shape, "", 0), "rest")), BARRELS);
}

TestShapes(follow_failures, each_lost_seed_is_counted_by_its_cause)
{
    add_particle(0.5, 0.3);
    add_seed(0, 1, 2); /* a clone */
    add_seed(0, 1, 1); /* unusable, like the next three */
    add_seed(0, 1, 1000);
    seeds[seed_count++] = (test_seed){{0, 1}, 2};
    seeds[seed_count++] = (test_seed){{0, 1, 2}, SEED_WIDTH};
    hits[hit_count++] = hit_of(1.35, 0.3, 2);
    add_seed(0, 1, 6); /* its circle would turn back at the last hit */
    hits[hit_count++] = hit_of(0.5, 0.6, 1);
    add_seed(0, 7, 2); /* the middle hit is far off in z */
    for (size_t i = 0; i < 3; i++) hits[hit_count++] = hit_of(-1, 0.1, i);
    add_seed(8, 9, 10); /* it finds no fourth hit */

    hepcl_job *job = submit(shape, "", 0);
    const hepcl_table *tracks = result_of(job, "tracks"), *rest = result_of(job, "rest");
    cr_assert(hepcl_table_rows(tracks) == 1 && *COLUMN_OF(uint32_t, tracks, "seed") == 0);
    const uint32_t left[] = {6, 7, 8, 9, 10};
    cr_assert_eq(hepcl_table_rows(rest), HEPCL_LENGTH(left));
    cr_assert_arr_eq(COLUMN_OF(uint32_t, rest, "input_row"), left, sizeof left);
    cr_assert(counter_named(job, "clones") == 1 && counter_named(job, "unusable") == 4);
    cr_assert(counter_named(job, "no_helix") == 1 && counter_named(job, "misfits") == 1);
    cr_assert_eq(counter_named(job, "weak"), 1);
    check_every_seed_is_counted(job);
}

TestShapes(follow_failures, bad_hits_are_logged_and_leave_other_tracks_unchanged)
{
    add_particle(1, -0.4);
    const hepcl_table *clean = result_of(submit(shape, "", 0), "tracks");
    add_particle(2, 0.2);
    hits[6].x = NAN, hits[7].z = INFINITY, hits[8].var_u = -1, hits[9].volume = 2;
    hepcl_job *job = submit(shape, "", 0);
    const hepcl_table *tracks = result_of(job, "tracks");
    cr_assert(hepcl_table_rows(tracks) == 1 && hepcl_table_rows(result_of(job, "rest")) == 3);
    cr_assert_eq(*COLUMN_OF(float, tracks, "var_qop"), *COLUMN_OF(float, clean, "var_qop"));
    size_t entries = 0;
    const hepcl_log_entry *log = hepcl_job_log(job, &entries);
    cr_assert(entries == 3 && log[0].row == 6 && log[1].row == 7 && log[2].row == 8);
}

TestShapes(follow_failures, no_track_is_written_with_a_value_that_is_not_finite)
{
    const float odd[] = {0, 1e-30F, -1e-30F, 40, -80, 1e19F, -3e38F, 120.001F};
    for (uint32_t i = 0; i < 512; i++)
        hits[hit_count++] = (test_hit){odd[i % 8], odd[i / 8 % 8],   odd[i / 64], i % 3 ? 0 : 1e30F,
                                       1,          (uint16_t)(i % 5)};
    for (uint32_t i = 0; i < 30000; i++) add_seed(i % 512, i * 7 / 11 % 512, i * i / 3 % 512);
    for (int displaced = 0; displaced < 2; displaced++) {
        hepcl_job *job = submit(shape, text_of("fitOnly=1 displaced=%d", displaced), 0);
        const hepcl_table *tracks = result_of(job, "tracks");
        const hepcl_column *column = NULL;
        for (size_t i = 0; (column = hepcl_table_column(tracks, i)); i++)
            for (size_t row = 0; column->type == HEPCL_F32 && row < hepcl_table_rows(tracks); row++)
                cr_assert(isfinite(((const float *)column->data)[row]), "%s", column->name);
        check_every_seed_is_counted(job);
    }
}

TestShapes(follow_failures, a_crowded_window_is_counted_and_is_no_hole)
{
    add_particle(0.2, 0.1);
    for (size_t i = 0; i < 16; i++) hits[hit_count++] = hits[4];
    hepcl_job *job = submit(shape, "", 0);
    const hepcl_table *tracks = result_of(job, "tracks");
    cr_assert(*COLUMN_OF(uint8_t, tracks, "hits_count") == BARRELS - 1 &&
              *COLUMN_OF(uint32_t, tracks, "holes") == 0);
    cr_assert_eq(counter_named(job, "crowded_windows"), 1);
    /* With one hit less, the lowest of the equal rows wins. */
    hit_count--;
    cr_assert_eq(COLUMN_OF(uint32_t, result_of(submit(shape, "", 0), "tracks"), "hits")[4], 4);
}

TestShapes(follow_failures, a_missing_hit_between_two_others_is_a_hole)
{
    add_particle(0.2, 0.1);
    hits[3].layer = 99;
    cr_assert_eq(*COLUMN_OF(uint32_t, result_of(submit(shape, "", 0), "tracks"), "holes"), 1);
}

TestShapes(follow_failures, far_more_seeds_than_expected_lose_nothing)
{
    add_particle(0.2, 0.1);
    while (seed_count < 3000) add_seed(0, 1, 2);
    const hepcl_table *tracks = result_of(submit(shape, "fitOnly=1", 0), "tracks");
    cr_assert_eq(hepcl_table_rows(tracks), seed_count);
    for (uint32_t row = 0; row < seed_count; row++)
        cr_assert_eq(COLUMN_OF(uint32_t, tracks, "seed")[row], row);
}

TestShapes(follow_failures, full_cells_and_equal_scores_end_at_the_budget_of_work)
{
    const uint64_t budget = 20000000;
    add_particle(0.2, 0.1);
    while (seed_count < 4000) add_seed(0, 1, 2);
    OK(hepcl_job_wait(submit(shape, "", budget), &error));
    FAILS(hepcl_job_wait(submit(shape, "maxShared=1 maxSharedFollowed=1", budget), &error),
          HEPCL_E_LIMIT, "max_work");
    /* These hits share the window's cell, but lie outside the window. */
    for (; hit_count < 100000; hit_count++) hits[hit_count] = hits[4], hits[hit_count].z += 8;
    FAILS(hepcl_job_wait(submit(shape, "", budget), &error), HEPCL_E_LIMIT, "max_work");
}

Test(follow_failures, a_bad_table_is_refused_with_its_line)
{
    hepcl_conditions *conditions = NULL;
    const char *const layers[][2] = {
        {"1,0,barrel,300,-9,9,1,0.1,0.1,0,0,0,0,0,0\n", "layer_id 0 is repeated"},
        {"2,0,barrel,-3,-9,9,1,0.1,0.1,0,0,0,0,0,0\n", "must be above 0"},
        {"2,0,endcap,300,9,9,1,0.1,0.1,0,0,0,0,0,0\n", "max_bound must be above"},
        {"2,0,endcap,300,1,9,1,0,0.1,0,0,0,0,0,0\n", "sigma_u and sigma_v"},
        {"2,0,endcap,300,1,9,1,0.1,0.1,-1,0,0,0,0,0\n", "may not be negative"}};
    for (size_t i = 0; i < HEPCL_LENGTH(layers); i++) {
        FAILS(read_tables(layers[i][0], NULL, NULL, &conditions), HEPCL_E_CONDITIONS, layers[i][1]);
        cr_assert(strstr(error.message, "trackLayers.csv:8"), "%s", error.message);
    }
#define MODULES \
    "volume_id,layer_id,module_id,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv\n1,0,1,1,0,0,0,0,1\n"
#define MAP "r,z,br,bz\n0,0,0,2\n50,0,0,2\n0,50,0,2\n"
    const char *const tables[][3] = {
        {"modules", MODULES "1,0,2,1,0,0,1,0,0\n", "at 90 degrees"},
        {"modules", MODULES "1,0,1,0,1,0,0,0,1\n", "the same three ids"},
        {"fieldMap", "r,z,br,bz\n", "has no fieldMap"},
        {"fieldMap", MAP, "must fill a grid"},
        {"fieldMap", MAP "40,50,0,2\n", "off the regular grid"}};
    for (size_t i = 0; i < HEPCL_LENGTH(tables); i++)
        FAILS(read_tables("", tables[i][0], tables[i][1], &conditions), HEPCL_E_CONDITIONS,
              tables[i][2]);
    OK(read_tables("", "fieldMap", MAP "50,50,0,2\n", &conditions));
}
