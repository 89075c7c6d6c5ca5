/* Ordinary use that crashes PoCL or the loader unless the library prevents it. Most are races, so
   each is tried in several fresh processes, which are forked before any use of OpenCL. */
#include "support/fixture.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4 };

static pthread_barrier_t all_ready;

static void expect_success_in_processes(int count, void (*scenario)(int attempt))
{
    for (int attempt = 0; attempt < count; attempt++) {
        const pid_t child = fork();
        if (!child) {
            scenario(attempt);
            exit(0);
        }
        int status = -1;
        waitpid(child, &status, 0);
        cr_assert_eq(status, 0, "attempt %d ended with %#x", attempt, status);
    }
}

#define MUST(call)                        \
    do {                                  \
        if ((call) != HEPCL_OK) _exit(3); \
    } while (0)

static void run_on_threads(void *(*work)(void *))
{
    pthread_t threads[THREADS];
    static size_t numbers[THREADS];
    pthread_barrier_init(&all_ready, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        numbers[i] = i;
        pthread_create(&threads[i], NULL, work, &numbers[i]);
    }
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void *make_context(void *unused)
{
    hepcl_context *context = NULL;
    pthread_barrier_wait(&all_ready);
    MUST(hepcl_context_create(NULL, &context, NULL));
    hepcl_context_release(context);
    return unused;
}

static void make_first_contexts(int attempt)
{
    (void)attempt;
    run_on_threads(make_context);
}

Test(pocl, threads_may_make_the_first_contexts_at_once)
{
    expect_success_in_processes(10, make_first_contexts);
}

/* Uses the system's function table, since the strict one takes a lock that hides the races. */
static rig open_seeder(const sample *job)
{
    rig seeder = {0};
    MUST(hepcl_context_create(NULL, &seeder.context, NULL));
    MUST(hepcl_queue_create(seeder.context, &seeder.queue, NULL));
    MUST(hepcl_processor_create(seeder.context, job->settings, &seeder.processor, NULL));
    return seeder;
}

static void *seed_growing_events(void *number)
{
    enum { STEPS = 14 };
    sample job;
    MUST(sample_open(SAMPLE_TRIPLET, &job, NULL));
    rig seeder = open_seeder(&job);
    const hepcl_column columns[] = {*hepcl_table_find(job.input, "x"),
                                    *hepcl_table_find(job.input, "y"),
                                    *hepcl_table_find(job.input, "z")};
    for (size_t step = 0; step < STEPS; step++) {
        const size_t share = step * THREADS + *(size_t *)number + 1;
        hepcl_table *points = NULL, *seeds = NULL;
        MUST(hepcl_table_view(columns, 3, hepcl_table_rows(job.input) * share / STEPS / THREADS,
                              &points, NULL));
        pthread_barrier_wait(&all_ready);
        MUST(hepcl_run(seeder.queue, seeder.processor, points, NULL, &seeds, NULL));
        hepcl_table_release(seeds);
        hepcl_table_release(points);
    }
    rig_close(&seeder);
    sample_close(&job);
    return NULL;
}

static void seed_in_several_contexts(int attempt)
{
    (void)attempt;
    run_on_threads(seed_growing_events);
}

Test(pocl, contexts_may_run_one_kernel_on_growing_events)
{
    expect_success_in_processes(10, seed_in_several_contexts);
}

static void exit_while_pocl_compiles(int attempt)
{
    static sample job;
    static rig seeder;
    static hepcl_job *running;
    MUST(sample_open(SAMPLE_TRIPLET, &job, NULL));
    if (shell("find cache -name '*.so' -delete").status) _exit(3);
    seeder = open_seeder(&job);
    MUST(hepcl_job_submit(seeder.queue, seeder.processor, job.input, NULL, &running, NULL));
    usleep(500U * (unsigned)attempt);
}

Test(pocl, a_process_may_exit_with_a_job_in_flight)
{
    skip_optimizer();
    succeed("mkdir cache");
    setenv("POCL_CACHE_DIR", scratch_path("cache"), 1);
    expect_success_in_processes(3, exit_while_pocl_compiles);
    /* The last kernel of the job was compiled, so the exit has waited. */
    cr_assert(strstr(succeed("find cache -name '*.so'").output, "triplet_write"));
}

static const char *seeding_in_default_cache(void)
{
    skip_optimizer();
    unsetenv("POCL_CACHE_DIR");
    unsetenv("HEPCL_CACHE_DIR");
    setenv("HEPCL_SHAPE", "cpu", 1);
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    return text_of("hepcl triplet %s --device cpu", own_data("triplet/pixel.csv"));
}

Test(pocl, damage_in_its_default_cache_leads_to_a_rebuild)
{
    const char *run = seeding_in_default_cache(), *seeds = succeed(run).output;
    const char *const damages[] = {
        "find cache -name triplet_write.so -exec truncate -s 3000 {} +",
        "find cache -name triplet_write.so -exec dd if=/bin/sh of={} bs=1 seek=4999 count=99 "
        "conv=notrunc ';'",
        "find cache -name '*.seal' -delete -o -name triplet_write.so -exec truncate -s 5000 {} +"};
    for (size_t i = 0; i < HEPCL_LENGTH(damages); i++)
        cr_assert_str_eq(succeed(text_of("%s && %s", damages[i], run)).output, seeds);
}

Test(pocl, a_cache_without_room_is_an_error_and_no_exit)
{
    expect_failure(text_of("ulimit -f 100; %s -o out.csv", seeding_in_default_cache()), 4,
                   "move the cache with POCL_CACHE_DIR");
}
