/* A payload is uploaded once for a context, without blocking the host, and a failed upload is
   noticed. */
#include "runtime/device/context.h"
#include "support/repeater.h"
#include "support/shim.h"

#include <limits.h>
#include <pthread.h>
#include <unistd.h>

static repeater_rig test_rig;

static void open_rig(void)
{
    test_rig = repeater_open((hepcl_context_options){0}, "");
}

TestSuite(uploads, .init = open_rig);

static bool is_done(hepcl_job *job)
{
    bool done = false;
    OK(hepcl_job_poll(job, &done, &error));
    return done;
}

static void *run_jobs(void *unused)
{
    hepcl_queue *queue = rig_new_queue(&test_rig.of);
    for (uint32_t i = 0; i < 40; i++)
        expect_values(repeater_submit(&test_rig, queue, equal_values(5, 2), i % 2), 10, 2 + i % 2);
    hepcl_queue_release(queue);
    return unused;
}

Test(uploads, threads_share_one_upload_of_each_payload_in_use)
{
    cr_assert_eq(rig_counts(&test_rig.of).uploads, 0);
    pthread_t threads[8];
    for (size_t i = 0; i < HEPCL_LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, run_jobs, NULL);
    for (size_t i = 0; i < HEPCL_LENGTH(threads); i++) pthread_join(threads[i], NULL);
    const hepcl_context_counts counts = rig_counts(&test_rig.of);
    cr_assert_eq(counts.uploads, 2);
    cr_assert_eq(counts.upload_bytes, 2 * (uint64_t)SHIFT_BYTES);
    cr_assert_eq(counts.upload_hits, 8 * 40 - 2);
    repeater_close(&test_rig);
    cr_assert_eq(strict.live_objects, 0);
}

Test(uploads, a_prefetch_of_an_equal_payload_serves_the_job)
{
    OK(hepcl_payload_prefetch(shift_payload(1), rig_new_queue(&test_rig.of), &error));
    cr_assert_eq(rig_counts(&test_rig.of).uploads, 1);
    expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), 1), 10, 3);
    cr_assert_eq(rig_counts(&test_rig.of).uploads, 1);

    const repeater_rig other = repeater_open((hepcl_context_options){0}, "");
    expect_values(repeater_submit(&other, NULL, equal_values(5, 2), 1), 10, 3);
    cr_assert_eq(rig_counts(&other.of).uploads, 1, "each context has its own copy");
}

Test(uploads, a_second_queue_waits_for_the_upload_and_the_host_does_not)
{
    shim.held_write_bytes = SHIFT_BYTES;
    hepcl_job *first = repeater_submit(&test_rig, NULL, equal_values(5, 2), 1);
    hepcl_job *second =
        repeater_submit(&test_rig, rig_new_queue(&test_rig.of), equal_values(5, 2), 1);
    cr_assert(shim.gate);
    expect_values(repeater_submit(&test_rig, rig_new_queue(&test_rig.of), equal_values(5, 2), 2),
                  10, 4);
    cr_assert(!is_done(first) && !is_done(second));
    shim_open_gate();
    expect_values(second, 10, 3);
    expect_values(first, 10, 3);
    const hepcl_context_counts counts = rig_counts(&test_rig.of);
    cr_assert(counts.uploads == 2 && counts.fill_waits == 1);
}

Test(uploads, on_pocl_a_wider_launch_waits_for_those_of_other_queues)
{
    if (!device_is_pocl(&test_rig.of.context->driver.device)) cr_skip_test("this is not PoCL");
    expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), 0), 10, 2);
    shim.held_write_bytes = SHIFT_BYTES;
    hepcl_job *held = repeater_submit(&test_rig, NULL, equal_values(5, 2), 1);
    uint32_t offsets[501];
    for (uint32_t event = 0; event <= 500; event++) offsets[event] = 10 * event;
    hepcl_table *many_events = equal_values(5000, 1);
    OK(hepcl_table_set_events(many_events, offsets, 500, &error));
    hepcl_job *wider = repeater_submit(&test_rig, rig_new_queue(&test_rig.of), many_events, 0);
    usleep(200000);
    cr_assert(!is_done(wider));
    shim_open_gate();
    expect_values(wider, 5000, 1);
    expect_values(held, 10, 3);
    repeater_close(&test_rig);
}

Test(uploads, an_upload_that_cannot_start_is_tried_again)
{
    shim.failing_write_bytes = SHIFT_BYTES;
    hepcl_job *job = NULL;
    FAILS(hepcl_job_submit(test_rig.of.queue, test_rig.of.processor, equal_values(5, 2),
                           &test_rig.options, &job, &error),
          HEPCL_E_DEVICE, "clEnqueueWriteBuffer failed: CL_OUT_OF_RESOURCES (-5)");
    expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), 0), 10, 2);
    const hepcl_context_counts counts = rig_counts(&test_rig.of);
    cr_assert(counts.uploads == 1 && counts.fill_failures == 1);
    repeater_close(&test_rig);
    cr_assert_eq(strict.live_objects, 0);
}

Test(uploads, an_upload_that_fails_later_fails_all_its_jobs)
{
    shim.held_write_bytes = SHIFT_BYTES;
    shim.held_write_fails = true;
    hepcl_job *first = repeater_submit(&test_rig, NULL, equal_values(5, 2), 1);
    hepcl_job *second =
        repeater_submit(&test_rig, rig_new_queue(&test_rig.of), equal_values(5, 2), 1);
    shim_open_gate();
    FAILS(hepcl_job_wait(second, &error), HEPCL_E_LOST, "upload of a payload");
    FAILS(hepcl_job_wait(first, &error), HEPCL_E_LOST, "CL_OUT_OF_RESOURCES");
    cr_assert_eq(rig_counts(&test_rig.of).fill_failures, 1);
}

Test(uploads, an_uploaded_table_serves_many_jobs_without_a_transfer)
{
    hepcl_table *view = equal_values(100, 7), *uploaded = NULL;
    const hepcl_table_spec *spec = hepcl_processor_input(test_rig.of.processor, 0);
    shim.failing_buffers = INT_MAX;
    cr_assert_eq(hepcl_table_upload(test_rig.of.queue, view, spec, &uploaded, &error),
                 HEPCL_E_MEMORY);
    shim.failing_buffers = 0;
    OK(hepcl_table_upload(test_rig.of.queue, view, spec, &uploaded, &error));
    hepcl_table_release(view);
    expect_values(repeater_submit(&test_rig, NULL, uploaded, 0), 700, 7);

    shim.writes = 0;
    hepcl_queue *other = rig_new_queue(&test_rig.of);
    hepcl_job *job = repeater_submit(&test_rig, other, uploaded, 0);
    hepcl_table_release(uploaded);
    expect_values(job, 700, 7);
    cr_assert_eq(shim.writes, 0);
    hepcl_queue_release(other);
    repeater_close(&test_rig);
    cr_assert_eq(strict.live_objects, 0);
}
