/* The library as a guest in a process: its life cycle, forks, cores, waits and several devices. */
#include "support/repeater.h"
#include "support/shim.h"

#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

static void expect_clean_exit(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    cr_assert_eq(status, 0, "the child ended with %#x", status);
}

Test(process, a_hundred_contexts_in_turn_leave_no_opencl_object)
{
    for (uint32_t i = 0; i < 100; i++) {
        repeater_rig test_rig = repeater_open((hepcl_context_options){.threads = i % 2}, "");
        expect_values(repeater_submit(&test_rig, NULL, equal_values(5, 2), i % 3), 10, 2 + i % 3);
        repeater_close(&test_rig);
        cr_assert_eq(strict.live_objects, 0);
    }
}

/* The child is forked before any use of OpenCL, so it may use it. */
Test(process, exit_needs_no_release)
{
    const pid_t child = fork();
    if (!child) {
        const repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
        OK(hepcl_job_wait(repeater_submit(&test_rig, NULL, equal_values(5, 2), 0), &error));
        repeater_submit(&test_rig, NULL, equal_values(5, 2), 0);
        exit(0);
    }
    expect_clean_exit(child);
}

static bool is_refused(hepcl_status status)
{
    return status == HEPCL_E_DEVICE && strstr(error.message, "forked");
}

Test(process, a_forked_child_gets_errors_and_the_parent_goes_on)
{
    repeater_rig test_rig = repeater_open((hepcl_context_options){0}, "");
    shim.held_write_bytes = SHIFT_BYTES;
    hepcl_job *job = repeater_submit(&test_rig, NULL, equal_values(5, 2), 0);
    const pid_t child = fork();
    if (!child) {
        alarm(60);
        hepcl_context *context = NULL;
        hepcl_queue *queue = NULL;
        hepcl_table *table = NULL;
        const bool refused =
            is_refused(hepcl_job_wait(job, &error)) &&
            is_refused(hepcl_job_poll(job, &(bool){false}, &error)) &&
            is_refused(hepcl_run(test_rig.of.queue, test_rig.of.processor, equal_values(5, 2),
                                 &test_rig.options, &table, &error)) &&
            is_refused(hepcl_queue_create(test_rig.of.context, &queue, &error)) &&
            is_refused(hepcl_device_count(&(size_t){0}, &error)) &&
            is_refused(hepcl_context_create(NULL, &context, &error));
        hepcl_job_release(job);
        repeater_close(&test_rig);
        _exit(!refused);
    }
    expect_clean_exit(child);
    shim_open_gate();
    expect_values(job, 10, 2);
}

static uint32_t cores_used(uint32_t threads)
{
    const repeater_rig test_rig =
        repeater_open((hepcl_context_options){.device = "cpu", .threads = threads}, "");
    expect_values(repeater_submit(&test_rig, NULL, equal_values(50000, 2), 0), 100000, 2);
    return hepcl_context_device(test_rig.of.context)->compute_units;
}

Test(process, a_cpu_device_keeps_to_the_threads_and_the_affinity_mask)
{
    cr_assert_eq(cores_used(1), 1);
    cpu_set_t mask;
    sched_getaffinity(0, sizeof mask, &mask);
    cr_assert_leq(cores_used(100000), (uint32_t)CPU_COUNT(&mask));
    CPU_ZERO(&mask);
    CPU_SET(sched_getcpu(), &mask);
    cr_assert(!sched_setaffinity(0, sizeof mask, &mask));
    cr_assert_eq(cores_used(0), 1);
}

static void *open_gate_after_polls(void *waits)
{
    while (shim.polls < 10) sched_yield();
    *(int *)waits = shim.waits;
    shim_open_gate();
    return NULL;
}

Test(process, a_sleeping_wait_stays_out_of_the_driver_until_the_end)
{
    const repeater_rig test_rig =
        repeater_open((hepcl_context_options){.waiting = HEPCL_WAIT_ASLEEP}, "");
    shim.held_write_bytes = SHIFT_BYTES;
    hepcl_job *job = repeater_submit(&test_rig, NULL, equal_values(5, 2), 0);
    shim.waits = shim.polls = 0;
    int waits_meanwhile = -1;
    pthread_t opener;
    pthread_create(&opener, NULL, open_gate_after_polls, &waits_meanwhile);
    expect_values(job, 10, 2);
    pthread_join(opener, NULL);
    cr_assert_eq(waits_meanwhile, 0);
}

/* PoCL offers its two drivers as two devices. */
Test(process, contexts_on_two_devices_share_conditions_and_tables)
{
    setenv("POCL_DEVICES", "basic pthread", 1);
    size_t count = 0;
    OK(hepcl_device_count(&count, &error));
    cr_assert_geq(count, 2);
    const repeater_rig first = repeater_open((hepcl_context_options){.device = "0"}, "");
    repeater_rig second = repeater_open((hepcl_context_options){.device = "1"}, "");
    second.options = first.options;
    cr_assert_str_neq(hepcl_context_device(first.of.context)->name,
                      hepcl_context_device(second.of.context)->name);
    hepcl_table *result = NULL;
    OK(hepcl_job_result(repeater_submit(&first, NULL, equal_values(5, 2), 1), NULL, &result,
                        &error));
    expect_values(repeater_submit(&second, NULL, result, 1), 30, 4);
    cr_assert(rig_counts(&first.of).uploads == 1 && rig_counts(&second.of).uploads == 1);
    FAILS(hepcl_run(second.of.queue, second.of.processor, repeater_on_device(first, NULL, result),
                    &first.options, &result, &error),
          HEPCL_E_ARGUMENT, "its own context");
}

Test(process, options_of_another_release_are_taken_if_they_are_understood)
{
    struct {
        hepcl_context_options known;
        uint64_t later;
    } options = {{.size = sizeof options}};
    hepcl_context *context = NULL;
    OK(hepcl_context_create(&options.known, &context, &error));
    options.later = 1;
    FAILS(hepcl_context_create(&options.known, &context, &error), HEPCL_E_ARGUMENT,
          "a later hepcl");
    options.known.size = 0;
    FAILS(hepcl_context_create(&options.known, &context, &error), HEPCL_E_ARGUMENT, "size");
}
