/* Events and limits that have stopped seeders of this kind, or made them lose data. */
#include "support/detector.h"
#include "support/shim.h"

#include <math.h>

static reference_detector detector;
static hepcl_conditions *conditions;
static reference_point points[40000];
static size_t count;

static void set_up(void)
{
    random_source random = random_stream(9, 0);
    detector = random_detector(&random, 5, 40, 4, 80000, 2);
    conditions = conditions_of(&detector);
    count = random_points(&random, &detector, 150, 3, points);
}

TestSuite(gbts_failures, .init = set_up);

static rig rig_with(hepcl_shape shape, const char *keys)
{
    rig seeder = rig_in_shape(shape);
    rig_configure(&seeder, settings_from(hepcl_gbts(), keys));
    return seeder;
}

/* A hit of a straight track from the origin, on one of the five barrels. */
static reference_point point_on(size_t barrel, double eta)
{
    const reference_layer *layer = &detector.layers[barrel < 4 ? barrel : detector.layer_count - 1];
    return (reference_point){.x = layer->ref_coord,
                             .z = (float)(layer->ref_coord * sinh(eta)),
                             .volume_id = 1,
                             .layer_id = layer->layer_id};
}

TestShapes(gbts_failures, an_event_may_die_at_any_stage)
{
    const rig seeder = rig_with(shape, "");
    for (size_t hits = 0; hits < 4; hits++) points[hits] = point_on(hits + 1, 0.3);
    const size_t edges[] = {0, 0, 1, 3, 6}, links[] = {0, 0, 0, 1, 4};
    for (size_t hits = 0; hits <= 4; hits++) {
        const gbts_result got = run_gbts(&seeder, conditions, view_of_points(points, hits));
        cr_assert(got.edge_count == edges[hits] && hepcl_table_rows(got.links) == links[hits],
                  "%zu hits", hits);
        cr_assert_eq(hepcl_table_rows(got.seeds), hits == 4);
    }
}

TestShapes(gbts_failures, most_bins_may_be_empty)
{
    for (count = 0; count < 25; count++)
        points[count] = point_on(count % 5, 0.4 * floor((double)count / 5) - 0.8);
    const rig seeder = rig_with(shape, "etaBinWidthOverride=0.2");
    cr_assert_eq(
        hepcl_table_rows(run_gbts(&seeder, conditions, view_of_points(points, count)).seeds), 5);
}

TestShapes(gbts_failures, a_full_buffer_loses_nothing)
{
    const rig roomy = rig_with(shape, "");
    const gbts_result wanted = run_gbts(&roomy, conditions, view_of_points(points, count));
    cr_assert_gt(hepcl_table_rows(wanted.seeds), 50);
    const uint64_t capacities[] = {wanted.edge_count - 1, 1, 0};
    for (size_t i = 0; i < HEPCL_LENGTH(capacities); i++) {
        const rig seeder = rig_with(shape, text_of("nMaxEdges=%d", (int)capacities[i]));
        cr_assert(
            same_result(wanted, run_gbts(&seeder, conditions, view_of_points(points, count))));
        const uint64_t reruns = rig_counts(&seeder).reruns;
        run_gbts(&seeder, conditions, view_of_points(points, count));
        cr_assert(reruns > 0 && rig_counts(&seeder).reruns == reruns);
    }
}

static void add_clump(size_t hits_a_layer)
{
    for (size_t i = 0; i < 5 * hits_a_layer; i++) points[count++] = point_on(i % 5, 0.3);
}

TestShapes(gbts_failures, too_little_memory_is_an_error_with_the_size)
{
    rig seeder = rig_open((hepcl_context_options){.shape = shape, .memory_limit = 6000000});
    rig_configure(&seeder, settings_from(hepcl_gbts(), ""));
    const size_t ordinary = count;
    add_clump(40);
    gbts_result result;
    FAILS(try_gbts(&seeder, conditions, view_of_points(points, count), 0, &result), HEPCL_E_MEMORY,
          "more bytes are needed");
    cr_assert_gt(
        hepcl_table_rows(run_gbts(&seeder, conditions, view_of_points(points, ordinary)).seeds),
        50);
}

TestShapes(gbts_failures, hits_in_one_place_end_in_an_error)
{
    const rig seeder = rig_with(shape, "");
    const size_t sizes[] = {60, 500, 7000};
    for (size_t i = 0; i < HEPCL_LENGTH(sizes); i++) {
        count = 0;
        add_clump(sizes[i]);
        gbts_result result;
        FAILS(try_gbts(&seeder, conditions, view_of_points(points, count), 100000000, &result),
              HEPCL_E_LIMIT, "max_work");
    }
}

Test(gbts_failures, a_key_multiplies_the_budget_of_work)
{
    gbts_result result;
    const rig usual = rig_with(HEPCL_SHAPE_CPU, ""),
              patient = rig_with(HEPCL_SHAPE_CPU, "maxWorkFactor=1e6");
    FAILS(try_gbts(&usual, conditions, view_of_points(points, count), 1000, &result), HEPCL_E_LIMIT,
          "max_work");
    OK(try_gbts(&patient, conditions, view_of_points(points, count), 1000, &result));
}

Test(gbts_failures, both_shapes_have_the_same_budget_of_work)
{
    const rig cpu = rig_with(HEPCL_SHAPE_CPU, "matchBeforeCreate=true"),
              gpu = rig_with(HEPCL_SHAPE_GPU, "matchBeforeCreate=true");
    add_clump(4);
    hepcl_table *hits = view_of_points(points, count);
    gbts_result result;
    uint64_t least = 1, enough = 1 << 30;
    while (least < enough) {
        const uint64_t middle = (least + enough) / 2;
        if (try_gbts(&cpu, conditions, hits, middle, &result) == HEPCL_OK) enough = middle;
        else least = middle + 1;
    }
    OK(try_gbts(&gpu, conditions, hits, enough, &result));
    FAILS(try_gbts(&gpu, conditions, hits, enough - 1, &result), HEPCL_E_LIMIT, "max_work");
}

/* More edges for one task, and more pairs for one group, than local memory holds. */
Test(gbts_failures, full_lists_lose_nothing)
{
    count = 0;
    for (size_t i = 0; i < 400; i++) points[count++] = point_on(i < 40 ? 2 : i < 398 ? 3 : 4, 0.3);
    const rig cpu = rig_with(HEPCL_SHAPE_CPU, ""), gpu = rig_with(HEPCL_SHAPE_GPU, "");
    const gbts_result got = run_gbts(&cpu, conditions, view_of_points(points, count));
    cr_assert(got.edge_count == 40 * 358 + 358 * 2 + 40 * 2 &&
              got.link_count == (uint64_t)40 * 358 * 2);
    cr_assert(same_result(got, run_gbts(&gpu, conditions, view_of_points(points, count))));
}

TestShapes(gbts_failures, a_batch_gives_each_event_its_own_result)
{
    const rig seeder = rig_with(shape, "");
    const uint32_t offsets[] = {
        0, 0, (uint32_t)count, (uint32_t)count + 33, (uint32_t)count + 33, 2 * (uint32_t)count};
    memcpy(points + count, points, count * sizeof *points);
    hepcl_table *batch = view_of_points(points, 2 * count);
    OK(hepcl_table_set_events(batch, offsets, 5, &error));
    const gbts_result all = run_gbts(&seeder, conditions, batch);
    for (size_t event = 0; event < 5; event++) {
        const gbts_result one =
            run_gbts(&seeder, conditions,
                     view_of_points(points + offsets[event], offsets[event + 1] - offsets[event]));
        hepcl_table *const pairs[][2] = {
            {one.seeds, all.seeds}, {one.edges, all.edges}, {one.links, all.links}};
        for (size_t i = 0; i < HEPCL_LENGTH(pairs); i++) {
            const uint32_t *starts = hepcl_table_offsets(pairs[i][1]) + event;
            cr_assert_eq(starts[1] - starts[0], hepcl_table_rows(pairs[i][0]));
            const hepcl_column *column = NULL;
            for (size_t k = 0; (column = hepcl_table_column(pairs[i][0], k)); k++)
                cr_assert(!memcmp(column->data,
                                  (char *)hepcl_table_data(pairs[i][1], column->name) +
                                      *starts * column->stride,
                                  (starts[1] - starts[0]) * column->stride));
        }
    }
    cr_assert(rig_counts(&seeder).uploads == 1 && rig_counts(&seeder).products == 1);
}

TestShapes(gbts_failures, bad_hits_are_left_out_and_logged)
{
    const rig seeder = rig_with(shape, "");
    const gbts_result wanted = run_gbts(&seeder, conditions, view_of_points(points, count));
    points[count] = (reference_point){.x = NAN, .volume_id = 1};
    points[count + 1] = (reference_point){.z = 5, .volume_id = 1};
    points[count + 2] = (reference_point){.x = 1e30F, .z = INFINITY, .volume_id = 2};
    points[count + 3] = (reference_point){.x = NAN, .volume_id = 77};
    const hepcl_job_options options = {.size = sizeof options, .conditions = conditions};
    hepcl_job *job = NULL;
    hepcl_table *seeds = NULL;
    OK(hepcl_job_submit(seeder.queue, seeder.processor, view_of_points(points, count + 4), &options,
                        &job, &error));
    OK(hepcl_job_result(job, NULL, &seeds, &error));
    size_t logged = 0;
    const hepcl_log_entry *log = hepcl_job_log(job, &logged);
    cr_assert(same_bytes(seeds, wanted.seeds) && logged == 3 && log[1].row == count + 1 &&
              strstr(log[1].text, "beam line"));
}

Test(gbts_failures, an_id_that_does_not_fit_is_refused)
{
    const rig seeder = rig_with(HEPCL_SHAPE_CPU, "");
    points[5].layer_id = 65536;
    gbts_result result;
    FAILS(try_gbts(&seeder, conditions, view_of_points(points, count), 0, &result), HEPCL_E_INPUT,
          "layer_id, row 5: 65536");
}

Test(gbts_failures, the_graph_can_be_had_without_seeds)
{
    const rig seeder = rig_with(HEPCL_SHAPE_GPU, "");
    const hepcl_job_options options = {.size = sizeof options,
                                       .outputs = &(hepcl_output){.name = "links"},
                                       .output_count = 1,
                                       .conditions = conditions};
    hepcl_job *job = NULL;
    hepcl_table *links = NULL;
    OK(hepcl_job_submit(seeder.queue, seeder.processor, view_of_points(points, count), &options,
                        &job, &error));
    OK(hepcl_job_result(job, "links", &links, &error));
    cr_assert(
        same_bytes(links, run_gbts(&seeder, conditions, view_of_points(points, count)).links));
}

Test(small_devices, gbts_gives_the_same_bytes, .init = set_up)
{
    const rig usual = rig_with(HEPCL_SHAPE_CPU, "");
    const gbts_result wanted = run_gbts(&usual, conditions, view_of_points(points, count));
    shim.max_group_size = 32;
    strict.local_bytes = 6000;
    shim.float_lanes = 8;
    shim.extra_options = "-DPORTABLE";
    for (hepcl_shape shape = HEPCL_SHAPE_CPU; shape <= HEPCL_SHAPE_GPU; shape++) {
        const rig seeder = rig_with(shape, "");
        cr_assert(
            same_result(wanted, run_gbts(&seeder, conditions, view_of_points(points, count))));
    }
}

/* Returns whether some value of the key changes the result. */
static bool has_effect(rig *seeder, const char *mode, const hepcl_key *key)
{
    hepcl_settings *settings = settings_from(hepcl_gbts(), mode);
    rig_configure(seeder, settings);
    const gbts_result before = run_gbts(seeder, conditions, view_of_points(points, count));
    const double old = key->list_width ? 0 : hepcl_settings_get(settings, key->name);
    const double values[] = {key->list_width ? 82 : !old, old / 10, old * 10, old + 1};
    for (size_t i = 0; i < HEPCL_LENGTH(values); i++) {
        if (hepcl_settings_set(settings, key->name, values[i], NULL) ||
            hepcl_settings_check(settings, NULL))
            continue;
        rig_configure(seeder, settings);
        if (!same_result(before, run_gbts(seeder, conditions, view_of_points(points, count))))
            return true;
    }
    return false;
}

Test(gbts_failures, every_key_has_an_effect)
{
    const char *const modes[] = {"useMl=true matchBeforeCreate=true etaMax=2", "useOldTunings=true",
                                 "useEtaBinning=false"};
    rig seeder = rig_in_shape(HEPCL_SHAPE_CPU);
    for (const hepcl_key *key = hepcl_gbts()->keys;
         key < hepcl_gbts()->keys + hepcl_gbts()->key_count; key++) {
        bool any = false;
        for (size_t i = 0; !any && i < HEPCL_LENGTH(modes); i++)
            any = has_effect(&seeder, modes[i], key);
        /* These change only a size or a limit, count only without conditions, or are implied by the
         * graph. */
        const bool is_idle =
            !strcmp(key->name, "nMaxEdges") || !strcmp(key->name, "maxWorkFactor") ||
            !strcmp(key->name, "useTrackmlTables") || !strcmp(key->name, "searchAllBinPairs");
        cr_expect_eq(any, !is_idle, "%s", key->name);
    }
}
