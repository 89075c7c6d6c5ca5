/* A pool for each number of threads, so that no stream gets more than its context allows. */
#include "stream/lasting_workers.h"

static workers pools[MOST_FILE_THREADS + 1];

/* A forked child has none of the threads. The queues stay, since their tasks are yet to be
   cancelled. */
static void reset_pools(void)
{
    for (workers *pool = pools; pool <= pools + MOST_FILE_THREADS; pool++) {
        task *queued = pool->first;
        *pool = (workers){0};
        workers_start(pool, 0);
        pool->first = queued;
    }
}

static void prepare_pools(void)
{
    reset_pools();
    pthread_atfork(NULL, NULL, reset_pools);
}

workers *lasting_workers(size_t threads)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_pools);
    return &pools[threads < MOST_FILE_THREADS ? threads : MOST_FILE_THREADS];
}
