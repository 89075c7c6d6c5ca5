/* The pool of blocks: reuse, its limits, and the check for writes past a block's end. */
#include "runtime/device/context.h"
#include "support/repeater.h"
#include "support/shim.h"

static hepcl_buffer *take(const rig *test_rig, uint64_t queue, uint64_t size)
{
    hepcl_buffer *block = NULL;
    OK(pool_take_device(&test_rig->context->pool, queue, size, &block, &error));
    return block;
}

Test(pool, smaller_jobs_create_no_opencl_object)
{
    const repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "capacity=10");
    for (int run = 0; run < 2; run++)
        expect_values(repeater_submit(&test_rig, NULL, equal_values(20000, 3), 0), 60000, 3);
    const uint64_t created = rig_counts(&test_rig.of).objects_created;
    const int seen = strict.objects_created;
    for (size_t rows = 20000; rows; rows /= 3)
        expect_values(repeater_submit(&test_rig, NULL, equal_values(rows, 3), 0), 3 * rows, 3);
    cr_assert_eq(rig_counts(&test_rig.of).objects_created, created);
    cr_assert_eq(strict.objects_created, seen);
}

Test(pool, a_large_capacity_pins_only_what_its_rows_need)
{
    const repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "capacity=4000000");
    expect_values(repeater_submit(&test_rig, NULL, equal_values(20000, 3), 0), 60000, 3);
    const uint64_t created = rig_counts(&test_rig.of).objects_created;
    expect_values(repeater_submit(&test_rig, NULL, equal_values(20000, 3), 0), 60000, 3);
    cr_assert_eq(rig_counts(&test_rig.of).objects_created, created);
    /* More rows than are downloaded at first, then more than the block holds, then few. */
    const uint32_t repeats[] = {4, 20, 1};
    for (size_t i = 0; i < HEPCL_LENGTH(repeats); i++)
        expect_values(repeater_submit(&test_rig, NULL, equal_values(20000, repeats[i]), 0),
                      20000 * (size_t)repeats[i], repeats[i]);
    cr_assert_lt(test_rig.of.context->pool.pinned.peak, 8 << 20);
}

Test(pool, only_its_queue_takes_a_block_that_may_be_in_use)
{
    const rig test_rig = rig_open((hepcl_context_options){0});
    hepcl_buffer *block = take(&test_rig, 1, 1000);
    pool_give(&test_rig.context->pool, block, 1);
    cr_assert_neq(take(&test_rig, 2, 1000), block);
    cr_assert_eq(take(&test_rig, 1, 1000), block);
    pool_give(&test_rig.context->pool, block, 1);
    pool_queue_is_idle(&test_rig.context->pool, 1);
    cr_assert_eq(take(&test_rig, 2, 1000), block);
}

Test(pool, jobs_in_flight_on_one_queue_keep_their_data)
{
    const repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    shim.held_write_bytes = SHIFT_BYTES;
    hepcl_job *jobs[6];
    for (uint32_t i = 0; i < HEPCL_LENGTH(jobs); i++)
        jobs[i] = repeater_submit(&test_rig, NULL, equal_values(100, i + 1), 0);
    shim_open_gate();
    for (uint32_t i = HEPCL_LENGTH(jobs); i--;)
        expect_values(jobs[i], 100 * ((size_t)i + 1), i + 1);
}

Test(pool, rounding_wastes_at_most_a_quarter_and_outgrown_blocks_go)
{
    const rig test_rig = rig_open((hepcl_context_options){0});
    for (uint64_t size = 1 << 20; size < 8 << 20; size += size / 7 + 1) {
        hepcl_buffer *block = take(&test_rig, 1, size);
        cr_assert(block->capacity >= size && block->capacity <= size + size / 4);
        cr_assert_eq(rig_counts(&test_rig).device_bytes, block->capacity);
        pool_give(&test_rig.context->pool, block, ANY_QUEUE);
    }
}

Test(pool, the_limit_gives_an_error_and_leaves_the_context_usable)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){.memory_limit = 1 << 20}, "");
    hepcl_job *job = repeater_submit(&test_rig, NULL, equal_values(1000, 1000), 0);
    FAILS(hepcl_job_wait(job, &error), HEPCL_E_MEMORY, "more bytes are needed");
    FAILS(hepcl_job_wait(job, &error), HEPCL_E_MEMORY, "memory limit of 1048576");
    hepcl_job_release(job);
    expect_values(repeater_submit(&test_rig, NULL, equal_values(10, 3), 0), 30, 3);
    cr_assert_leq(rig_counts(&test_rig.of).peak_device_bytes, 1 << 20);
    repeater_close(&test_rig);
    cr_assert_eq(strict.live_objects, 0);
}

Test(pool, a_failed_allocation_evicts_and_tries_again)
{
    const repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    expect_values(repeater_submit(&test_rig, NULL, equal_values(10, 3), 1), 30, 4);
    shim.failing_buffers = 1;
    take(&test_rig.of, 1, 1 << 22);
    cr_assert_eq(rig_counts(&test_rig.of).evictions, 1);
    expect_values(repeater_submit(&test_rig, NULL, equal_values(10, 3), 1), 30, 4);
    cr_assert_eq(rig_counts(&test_rig.of).uploads, 2);
}

Test(pool, results_past_the_pinned_limit_are_ordinary_memory)
{
    const repeater_rig test_rig =
        repeater_open((hepcl_context_options){.pinned_limit = 200000}, "");
    hepcl_job *jobs[10];
    for (size_t i = 0; i < HEPCL_LENGTH(jobs); i++)
        jobs[i] = repeater_submit(&test_rig, NULL, equal_values(1000, 9), 0);
    const uint64_t pinned = rig_counts(&test_rig.of).pinned_bytes;
    cr_assert(pinned > 0 && pinned <= 200000);
    for (size_t i = 0; i < HEPCL_LENGTH(jobs); i++) expect_values(jobs[i], 9000, 9);
}

Test(pool, release_accepts_null)
{
    hepcl_context_release(NULL);
    hepcl_queue_release(NULL);
    hepcl_table_release(NULL);
    hepcl_settings_release(NULL);
    hepcl_payload_release(NULL);
    hepcl_conditions_release(NULL);
    hepcl_processor_release(NULL);
    hepcl_job_release(NULL);
    hepcl_reader_release(NULL);
    hepcl_writer_release(NULL);
    cr_assert_eq(strict.live_objects, 0);
}

Test(pool, a_write_past_a_block_fails_the_job)
{
    const repeater_rig test_rig = repeater_open(
        (hepcl_context_options){.check_memory = true, .junk_byte = 0xA5}, "overrun=true");
    FAILS(hepcl_job_wait(repeater_submit(&test_rig, NULL, equal_values(10, 3), 0), &error),
          HEPCL_E_DEVICE, "wrote past the end of a block of 44 bytes");
}
