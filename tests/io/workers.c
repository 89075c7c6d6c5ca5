/* The pool of threads: late threads, several waiters, and loops. */
#include "base/workers.h"

#include "support/fixture.h"

#include <sched.h>

static workers pool;
static atomic_int steps[100];

static hepcl_status count_run(void *runs, hepcl_error *err)
{
    (void)err;
    ++*(atomic_int *)runs;
    return HEPCL_OK;
}

Test(workers, threads_that_come_late_take_the_queued_tasks, .timeout = 60)
{
    atomic_int runs = 0;
    task queued = {.run = count_run, .data = &runs};
    workers_start(&pool, 0);
    task_queue(&pool, &queued, false);
    workers_start(&pool, 2);
    while (!runs) sched_yield();
    OK(task_finish(&pool, &queued, &error));
    cr_assert(runs == 1 && pool.count == 2);
    workers_stop(&pool);
}

static void take_step(void *data, size_t index)
{
    (void)data;
    sched_yield();
    steps[index]++;
}

static void *run_loops(void *data)
{
    for (int i = 0; i < 20; i++) workers_for_each(&pool, 4, HEPCL_LENGTH(steps), take_step, data);
    return NULL;
}

Test(workers, loops_of_several_threads_share_the_pool_and_take_each_step_once, .timeout = 60)
{
    pthread_t callers[3];
    workers_start(&pool, 0);
    for (size_t i = 0; i < HEPCL_LENGTH(callers); i++)
        cr_assert(!pthread_create(&callers[i], NULL, run_loops, NULL));
    for (size_t i = 0; i < HEPCL_LENGTH(callers); i++) pthread_join(callers[i], NULL);
    for (size_t i = 0; i < HEPCL_LENGTH(steps); i++) cr_assert_eq(steps[i], 3 * 20);
    cr_assert_eq(pool.count, 3);
    workers_stop(&pool);
}
