/* Jobs that take another job's output as their input, on the device. */
#include "support/repeater.h"
#include "support/shim.h"

TestShapes(chains, chained_jobs_run_again_when_an_earlier_one_overflows)
{
    const char *const capacities[] = {"capacity=10000", "capacity=10"};
    for (uint64_t tight = 0; tight < 2; tight++) {
        repeater_rig test_rig = repeater_on(rig_in_shape(shape), capacities[tight]);
        hepcl_queue *second = rig_new_queue(&test_rig.of);
        shim.held_write_bytes = SHIFT_BYTES;
        hepcl_table *twice = repeater_on_device(
            test_rig, second, repeater_on_device(test_rig, NULL, equal_values(7, 3)));
        hepcl_job *last = repeater_submit(&test_rig, NULL, twice, 1);
        hepcl_table_release(twice);
        shim_open_gate();
        expect_values(last, 189, 4);
        cr_assert_eq(rig_counts(&test_rig.of).reruns > 0, tight);
        hepcl_queue_release(second);
        repeater_close(&test_rig);
        cr_assert_eq(strict.live_objects, 0);
    }
}

Test(chains, a_chained_job_fails_with_its_producer)
{
    const repeater_rig test_rig =
        repeater_open((hepcl_context_options){.memory_limit = 1 << 20}, "");
    hepcl_job *last = repeater_submit(
        &test_rig, NULL, repeater_on_device(test_rig, NULL, equal_values(1000, 1000)), 0);
    FAILS(hepcl_job_wait(last, &error), HEPCL_E_MEMORY, "the job that makes input values failed");
}

Test(chains, a_warm_chain_across_queues_moves_no_rows_and_never_waits)
{
    const repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    hepcl_queue *second = rig_new_queue(&test_rig.of);
    for (int round = 0; round < 3; round++) {
        shim.waits = 0;
        shim.bytes_read = 0;
        hepcl_table *middle = repeater_on_device(test_rig, NULL, equal_values(1000, 3));
        const size_t read_between = shim.bytes_read;
        hepcl_job *last = repeater_submit(&test_rig, second, middle, 0);
        hepcl_table_release(middle);
        if (round == 2) cr_assert(shim.waits == 0 && read_between == 4096, "only the report");
        expect_values(last, 9000, 3);
    }
}
