/* Failures of OpenCL calls, of commands and of allocations: each gives an error or the right
   result, and leaks nothing. */
#include "support/allocations.h"
#include "support/repeater.h"
#include "support/shim.h"
#include "support/sweep.h"

Test(faults, an_abnormal_end_loses_the_context_and_nothing_else)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    hepcl_job *ended = repeater_submit(&test_rig, NULL, equal_values(5, 2), 1), *job = NULL;
    OK(hepcl_job_wait(ended, &error));
    hepcl_job *failing = repeater_submit(&test_rig, NULL, equal_values(5, 2), 1);
    hepcl_job *later = repeater_submit(&test_rig, NULL, equal_values(5, 2), 1);
    shim.commands_fail = true;
    FAILS(hepcl_job_wait(failing, &error), HEPCL_E_LOST, "the job failed: CL_OUT_OF_RESOURCES");
    shim.commands_fail = false;
    bool done = false;
    FAILS(hepcl_job_poll(later, &done, &error), HEPCL_E_LOST, "the context is lost");
    cr_assert(done);

    hepcl_queue *queue = NULL;
    hepcl_processor *processor = NULL;
    hepcl_table *table = NULL;
    const int calls = shim.calls;
    FAILS(hepcl_job_submit(test_rig.of.queue, test_rig.of.processor, equal_values(5, 2),
                           &test_rig.options, &job, &error),
          HEPCL_E_LOST, "CL_OUT_OF_RESOURCES");
    FAILS(hepcl_queue_create(test_rig.of.context, &queue, &error), HEPCL_E_LOST, "lost");
    FAILS(hepcl_processor_create(test_rig.of.context, settings_from(repeater(), ""), &processor,
                                 &error),
          HEPCL_E_LOST, "lost");
    FAILS(hepcl_table_create(test_rig.of.context, NULL, 0, 0, 1, &table, &error), HEPCL_E_LOST,
          "lost");
    FAILS(hepcl_payload_prefetch(shift_payload(9), test_rig.of.queue, &error), HEPCL_E_LOST,
          "lost");
    cr_assert_eq(shim.calls, calls, "they fail without the driver");

    expect_values(ended, 10, 3);
    hepcl_job_release(failing);
    hepcl_job_release(later);
    rig_close(&test_rig.of);
    cr_assert_eq(strict.live_objects, 0);
    test_rig.of = rig_open((hepcl_context_options){0});
    rig_configure(&test_rig.of, settings_from(repeater(), ""));
    expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), 1), 10, 3);
}

/* Runs two chained jobs on two queues, which takes an upload, further attempts and a late fetch of
   rows. */
static hepcl_status run_chain(const life *objects, const sample *job, const hepcl_table *expected,
                              hepcl_error *err)
{
    hepcl_job_options staying = job->options;
    staying.outputs = &(hepcl_output){.destination = HEPCL_TO_DEVICE};
    staying.output_count = 1;
    hepcl_job *first = NULL;
    hepcl_table *middle = NULL, *result = NULL;
    hepcl_status status = hepcl_job_submit(objects->of.queue, objects->of.processor, job->input,
                                           &staying, &first, err);
    if (status == HEPCL_OK) status = hepcl_job_device_table(first, NULL, &middle, err);
    if (status == HEPCL_OK)
        status =
            hepcl_run(objects->second, objects->of.processor, middle, &job->options, &result, err);
    cr_assert(status != HEPCL_OK || same_bytes(expected, result));
    hepcl_job_release(first);
    hepcl_table_release(middle);
    hepcl_table_release(result);
    return status;
}

Test(faults, any_call_or_allocation_of_a_chain_may_fail)
{
    repeater_rig source = repeater_open((hepcl_context_options){0}, "");
    rig_close(&source.of);
    uint32_t fives[500];
    for (size_t i = 0; i < HEPCL_LENGTH(fives); i++) fives[i] = 5;
    hepcl_table *expected = NULL;
    OK(hepcl_table_view(&(hepcl_column){"value", HEPCL_U32, fives}, 1, 500, &expected, &error));
    const scenario chain = {
        {settings_from(repeater(), "capacity=10"), equal_values(20, 5), source.options},
        HEPCL_SHAPE_AUTO,
        run_chain,
        expected};
    sweep_set_up(&chain);
    sweep_work(&chain);
}

/* Runs two jobs at once, so that the second waits for the first one's uploads and products. */
static hepcl_status run_twice(const life *objects, const sample *job, const hepcl_table *expected,
                              hepcl_error *err)
{
    hepcl_queue *const queues[] = {objects->of.queue, objects->second};
    hepcl_job *jobs[2] = {0};
    hepcl_status status = HEPCL_OK;
    for (size_t i = 0; status == HEPCL_OK && i < 2; i++)
        status = hepcl_job_submit(queues[i], objects->of.processor, job->input, &job->options,
                                  &jobs[i], err);
    for (size_t i = 0; i < 2; i++) {
        hepcl_table *result = NULL;
        if (status == HEPCL_OK) status = hepcl_job_result(jobs[i], NULL, &result, err);
        cr_assert(status != HEPCL_OK || same_bytes(expected, result));
        hepcl_table_release(result);
        hepcl_job_release(jobs[i]);
    }
    return status;
}

static scenario scenario_of(size_t which, hepcl_shape shape)
{
    scenario plan = {sample_of(which), shape, run_twice};
    /* With too few edges at first, the job needs a second attempt. */
    if (which == SAMPLE_GBTS) OK(hepcl_settings_set(plan.job.settings, "nMaxEdges", 100, &error));
    /* The triplet seeder gets few hits, since its search is slow in the GPU shape and the sweep
       runs it thousands of times. */
    if (which == SAMPLE_TRIPLET)
        OK(hepcl_table_view(hepcl_table_column(plan.job.input, 0), 5, 150, &plan.job.input,
                            &error));
    rig sound = rig_for(&plan.job, (hepcl_context_options){.shape = shape});
    hepcl_table *result = run_sample(&sound, &plan.job, plan.job.input);
    cr_assert(hepcl_table_rows(result));
    hepcl_payload *copy = NULL;
    OK(hepcl_payload_create(result, &copy, &error));
    plan.expected = hepcl_payload_table(copy);
    hepcl_table_release(result);
    rig_close(&sound);
    return plan;
}

static hepcl_status read_and_write(size_t which, const char *path, hepcl_error *err)
{
    sample job;
    hepcl_writer *writer = NULL;
    hepcl_status status = sample_open(which, &job, err);
    if (status == HEPCL_OK) status = hepcl_writer_open(path, NULL, &writer, err);
    if (status == HEPCL_OK)
        status = hepcl_writer_write(writer, job.input, &(hepcl_event_id){0}, err);
    if (status == HEPCL_OK) status = hepcl_writer_finish(writer, err);
    hepcl_writer_release(writer);
    sample_close(&job);
    return status;
}

static void sweep_files(size_t which, const char *name)
{
    const char *path = scratch_path(name);
    OK(read_and_write(which, path, &error));
    const char *expected = file_contents(path);
    for (int nth = 1, fired = true; fired; nth++) {
        remove(path);
        allocations_watch(nth, false);
        const hepcl_status status = read_and_write(which, path, &error);
        fired = allocations_unwatch() >= nth;
        cr_assert(status == HEPCL_OK ? !strcmp(file_contents(path), expected)
                                     : status == HEPCL_E_MEMORY && !file_contents(path),
                  "allocation %d: %s", nth, error.message);
        cr_assert_eq(allocations_alive(), 0, "allocation %d", nth);
    }
    cr_assert_str_empty(shell("ls -A | grep part").output);
}

#define SWEEP(name, which)                                                 \
    Test(faults, any_call_or_allocation_may_fail_in_setting_up_##name)     \
    {                                                                      \
        const scenario plan = scenario_of(which, HEPCL_SHAPE_CPU);         \
        sweep_set_up(&plan);                                               \
    }                                                                      \
    TestShapes(faults, any_call_or_allocation_may_fail_in_a_job_of_##name) \
    {                                                                      \
        const scenario plan = scenario_of(which, shape);                   \
        sweep_work(&plan);                                                 \
    }                                                                      \
    Test(faults, any_allocation_may_fail_in_the_files_of_##name)           \
    {                                                                      \
        sweep_files(which, "a.csv");                                       \
        sweep_files(which, "a.csv.gz");                                    \
        sweep_files(which, "a.h5");                                        \
    }

SWEEP(triplet, SAMPLE_TRIPLET)
SWEEP(gbts, SAMPLE_GBTS)
SWEEP(mahi, SAMPLE_MAHI)
SWEEP(follow, SAMPLE_FOLLOW)
SWEEP(vertices, SAMPLE_VERTICES)
SWEEP(clusters, SAMPLE_CLUSTERS)
