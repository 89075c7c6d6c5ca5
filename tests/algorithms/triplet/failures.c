/* Faults that users have reported against the original programs. */
#include "support/seeds.h"
#include "support/shim.h"

#include <fenv.h>
#include <math.h>

static point_list points;

static void add_point(double r, double phi, double z)
{
    points.at[points.count++] =
        (space_point){.x = (float)(r * cos(phi)), .y = (float)(r * sin(phi)), .z = (float)z};
}

static rig rig_with(hepcl_shape shape, hepcl_settings *settings)
{
    rig seeder = rig_in_shape(shape);
    rig_configure(&seeder, settings);
    return seeder;
}

static void expect_same_on_queues(const rig *seeder, size_t queue_count, const hepcl_table *wanted)
{
    hepcl_queue *queues[4];
    hepcl_job *jobs[4];
    hepcl_table *view = points_view(&points, POSITION_COLUMNS);
    for (size_t q = 0; q < queue_count; q++)
        OK(hepcl_queue_create(seeder->context, &queues[q], &error));
    for (size_t run = 0; run < 100; run += queue_count) {
        for (size_t q = 0; q < queue_count; q++)
            OK(hepcl_job_submit(queues[q], seeder->processor, view, NULL, &jobs[q], &error));
        for (size_t q = 0; q < queue_count; q++) {
            hepcl_table *got = NULL;
            OK(hepcl_job_result(jobs[q], NULL, &got, &error));
            cr_assert(same_bytes(got, wanted));
            hepcl_table_release(got);
            hepcl_job_release(jobs[q]);
        }
    }
}

Test(failures, equal_weights_give_the_same_bytes)
{
    add_point(90, 1, 0);
    for (int copy = 0; copy < 12; copy++) {
        add_point(40, 1, 0);
        add_point(150, 1, 0);
    }
    hepcl_settings *settings = settings_from(hepcl_triplet(), "");
    const rig cpu = rig_with(HEPCL_SHAPE_CPU, settings), gpu = rig_with(HEPCL_SHAPE_GPU, settings);
    shim.max_group_size = 32;
    strict.local_bytes = 8192;
    const rig small = rig_with(HEPCL_SHAPE_GPU, settings);
    strict.local_bytes = 0;
    cr_assert_eq(expect_as_reference(&cpu, settings, &points, POSITION_COLUMNS, "ties"), 5);
    const hepcl_table *wanted = rig_run(&cpu, points_view(&points, POSITION_COLUMNS));
    const rig *const rigs[] = {&cpu, &gpu, &small};
    for (size_t i = 0; i < HEPCL_LENGTH(rigs); i++) {
        expect_same_on_queues(rigs[i], 1, wanted);
        expect_same_on_queues(rigs[i], 4, wanted);
    }
}

TestShapes(failures, a_track_across_the_seam_gives_one_seed)
{
    const int bin_counts[] = {1, 2, 3, 4, 10000};
    for (int sign = -1; sign <= 1; sign += 2) {
        points.count = 0;
        for (int r = 40; r <= 140; r += 50)
            add_point(r, M_PI + sign * (asin(r / 5000.0) - 0.012), r);
        cr_assert_lt(points.at[0].y * points.at[2].y, 0);
        for (size_t i = 0; i < HEPCL_LENGTH(bin_counts); i++) {
            hepcl_settings *settings =
                settings_from(hepcl_triplet(), text_of("maxPhiBins=%d", bin_counts[i]));
            rig seeder = rig_with(shape, settings);
            cr_assert_eq(expect_as_reference(&seeder, settings, &points, POSITION_COLUMNS, "seam"),
                         1);
            rig_close(&seeder);
        }
    }
}

static void expect_finite(seed_list seeds)
{
    for (size_t i = 0; i < seeds.count; i++) {
        const seed *found = &seeds.at[i];
        cr_assert(
            isfinite(found->quality + found->vertex_z + found->phi + found->theta + found->qop));
    }
}

TestShapes(failures, degenerate_points_leave_other_seeds_unchanged_with_traps_on)
{
    for (int track = 0; track < 20; track++)
        for (int r = 40; r <= 190; r += 50)
            add_point(r, 1 + 0.05 * track + asin(r / 4000.0), r * 0.1 * track);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    const rig seeder = rig_with(shape, settings_from(hepcl_triplet(), "rMax=250 impactMax=3"));
    const seed_list clean =
        seeds_of_table(rig_run(&seeder, points_view(&points, VARIANCE_COLUMNS)));
    const uint32_t first_bad = (uint32_t)points.count;
    points.at[points.count++] = (space_point){.z = 5};
    points.at[points.count++] = (space_point){.x = NAN, .y = 70};
    points.at[points.count++] = (space_point){.y = 70, .z = INFINITY};
    points.at[points.count++] = (space_point){.y = 70, .var_r = -1};
    for (int copy = 0; copy < 2; copy++)
        for (int r = 40; r <= 140; r += 50)
            points.at[points.count++] = (space_point){.y = (float)-r};
    points.at[points.count++] = (space_point){.y = -90, .z = 3};

    hepcl_job *job = NULL;
    hepcl_table *result = NULL;
    OK(hepcl_job_submit(seeder.queue, seeder.processor, points_view(&points, VARIANCE_COLUMNS),
                        NULL, &job, &error));
    OK(hepcl_job_result(job, NULL, &result, &error));
    cr_assert_neq(fedisableexcept(FE_ALL_EXCEPT), 0, "the caller's traps must stay on");
    const seed_list seeds = seeds_of_table(result);
    expect_finite(seeds);
    const agreement with = compare_with_acts(seeds, clean);
    cr_assert(with.common >= 20 && !with.missing && !with.imprecise);
    cr_assert_eq(with.extra, 8, "two copies of each of three collinear points");

    size_t count = 0;
    const hepcl_log_entry *log = hepcl_job_log(job, &count);
    const char *const causes[] = {"beam line", "not finite", "not finite", "negative"};
    cr_assert_eq(count, HEPCL_LENGTH(causes));
    for (uint32_t i = 0; i < count; i++)
        cr_assert(log[i].row == first_bad + i && strstr(log[i].text, causes[i]));
}

TestShapes(failures, duplicated_points_give_the_seeds_of_the_reference)
{
    random_source random = random_stream(10, 0);
    random_event(&random, 40, &points);
    memcpy(&points.at[points.count], points.at, points.count * sizeof *points.at);
    points.count *= 2;
    for (size_t i = 0; i < hepcl_triplet()->preset_count; i++) {
        hepcl_settings *settings = settings_from(hepcl_triplet(), "");
        OK(hepcl_settings_preset(settings, hepcl_triplet()->presets[i].name, &error));
        const rig seeder = rig_with(shape, settings);
        cr_assert_gt(
            expect_as_reference(&seeder, settings, &points, VARIANCE_COLUMNS, "duplicates"), 0);
    }
}

TestShapes(failures, tiny_events_succeed)
{
    const rig seeder = rig_with(shape, settings_from(hepcl_triplet(), "seedConfirmation=true"));
    for (int r = 40; r <= 140; r += 50) {
        cr_assert_eq(hepcl_table_rows(rig_run(&seeder, points_view(&points, POSITION_COLUMNS))), 0);
        add_point(r, 0, 0);
    }
}

TestShapes(failures, stale_memory_changes_nothing)
{
    static point_list large;
    random_source random = random_stream(11, 0);
    random_event(&random, 200, &large);
    random_event(&random, 20, &points);
    hepcl_settings *settings = settings_from(hepcl_triplet(), "seedConfirmation=true");
    const uint8_t junk[] = {0x00, 0xA5, 0xFF};
    for (size_t i = 0; i <= HEPCL_LENGTH(junk); i++) {
        rig seeder = rig_open((hepcl_context_options){.shape = shape,
                                                      .check_memory = i < HEPCL_LENGTH(junk),
                                                      .junk_byte = junk[i % HEPCL_LENGTH(junk)]});
        rig_configure(&seeder, settings);
        hepcl_table_release(rig_run(&seeder, points_view(&large, VARIANCE_COLUMNS)));
        cr_assert_gt(expect_as_reference(&seeder, settings, &points, VARIANCE_COLUMNS, "stale"), 0);
    }
}

TestShapes(failures, a_warm_job_creates_no_opencl_object)
{
    random_source random = random_stream(12, 0);
    random_event(&random, 200, &points);
    const rig seeder = rig_with(shape, settings_from(hepcl_triplet(), "seedConfirmation=true"));
    for (int run = 0; run < 2; run++)
        hepcl_table_release(rig_run(&seeder, points_view(&points, VARIANCE_COLUMNS)));
    const int created = strict.objects_created;
    for (; points.count > 10; points.count = points.count * 2 / 3)
        hepcl_table_release(rig_run(&seeder, points_view(&points, VARIANCE_COLUMNS)));
    cr_assert_eq(strict.objects_created, created);
    cr_assert_eq(rig_counts(&seeder).uploads, 1);
}

static hepcl_status run_with_budget(const rig *seeder, uint64_t max_work)
{
    const hepcl_job_options options = {.size = sizeof options, .max_work = max_work};
    hepcl_table *result = NULL;
    const hepcl_status status =
        hepcl_run(seeder->queue, seeder->processor, points_view(&points, POSITION_COLUMNS),
                  &options, &result, &error);
    hepcl_table_release(result);
    return status;
}

static void fill_one_line(int count)
{
    for (int i = 0; i < count; i++) add_point(30 + 170.0 * i / count, 1, 0);
}

TestShapes(failures, points_on_one_line_end_in_an_error)
{
    const rig seeder = rig_with(shape, settings_from(hepcl_triplet(), ""));
    fill_one_line(5000);
    FAILS(run_with_budget(&seeder, 0), HEPCL_E_LIMIT, "max_work");
    points.count = 0;
    fill_one_line(10);
    OK(run_with_budget(&seeder, 0));
}

Test(failures, the_budget_of_work_is_the_same_in_both_shapes)
{
    hepcl_settings *settings = settings_from(hepcl_triplet(), "");
    const rig cpu = rig_with(HEPCL_SHAPE_CPU, settings), gpu = rig_with(HEPCL_SHAPE_GPU, settings);
    fill_one_line(100);
    uint64_t refused = 1, enough = HEPCL_DEFAULT_MAX_WORK;
    while (enough - refused > 1) {
        const uint64_t middle = (refused + enough) / 2;
        const hepcl_status status = run_with_budget(&cpu, middle);
        cr_assert(status == HEPCL_OK || status == HEPCL_E_LIMIT, "%s", error.message);
        *(status == HEPCL_OK ? &enough : &refused) = middle;
    }
    cr_assert_gt(refused, 100000);
    OK(run_with_budget(&gpu, enough));
    FAILS(run_with_budget(&gpu, refused), HEPCL_E_LIMIT, "max_work");
}
