/* A queue of tasks under one lock, and the threads that serve it. */
#include "base/workers.h"

#include <signal.h>

/* The caller holds the lock, which is released while the task runs. */
static void run(workers *pool, task *taken)
{
    taken->state = TASK_RUNNING;
    pthread_mutex_unlock(&pool->lock);
    taken->error.status = taken->run(taken->data, &taken->error);
    pthread_mutex_lock(&pool->lock);
    taken->state = TASK_DONE;
    /* Several threads may be waiting, each for another task. */
    pthread_cond_broadcast(&pool->has_done);
}

static void *serve_queue(void *data)
{
    workers *pool = data;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        task *taken = pool->first;
        if (!taken) {
            pthread_cond_wait(&pool->has_work, &pool->lock);
            continue;
        }
        pool->first = taken->next;
        run(pool, taken);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void workers_start(workers *pool, size_t wanted)
{
    if (!pool->is_initialised)
        *pool = (workers){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .has_work = PTHREAD_COND_INITIALIZER,
                          .has_done = PTHREAD_COND_INITIALIZER,
                          .is_initialised = true};
    if (pool->count >= wanted) return;
    /* New threads inherit this mask. Signals must reach the program's main thread instead, where
       they interrupt a read from a pipe. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&pool->lock);
    while (pool->count < wanted && pool->count < MOST_FILE_THREADS &&
           !pthread_create(&pool->threads[pool->count], NULL, serve_queue, pool))
        pool->count++;
    pthread_mutex_unlock(&pool->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void workers_stop(workers *pool)
{
    if (!pool->count) return;
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    while (pool->count) pthread_join(pool->threads[--pool->count], NULL);
    pool->is_stopping = false;
}

void task_queue(workers *pool, task *added, bool is_urgent)
{
    pthread_mutex_lock(&pool->lock);
    task **link = &pool->first;
    while (*link && !is_urgent) link = &(*link)->next;
    added->state = TASK_QUEUED;
    added->next = *link;
    *link = added;
    pthread_cond_signal(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
}

/* Leaves the task held or done. The caller holds the lock. */
static void take_back(workers *pool, task *wanted)
{
    if (wanted->state == TASK_QUEUED) {
        task **link = &pool->first;
        while (*link != wanted) link = &(*link)->next;
        *link = wanted->next;
        wanted->state = TASK_HELD;
    }
    while (wanted->state == TASK_RUNNING) pthread_cond_wait(&pool->has_done, &pool->lock);
}

hepcl_status task_finish(workers *pool, task *awaited, hepcl_error *err)
{
    pthread_mutex_lock(&pool->lock);
    take_back(pool, awaited);
    if (awaited->state == TASK_HELD) run(pool, awaited);
    pthread_mutex_unlock(&pool->lock);
    if (awaited->error.status != HEPCL_OK && err) *err = awaited->error;
    return awaited->error.status;
}

void task_cancel(workers *pool, task *dropped)
{
    pthread_mutex_lock(&pool->lock);
    take_back(pool, dropped);
    pthread_mutex_unlock(&pool->lock);
}

typedef struct shared_loop {
    void (*step)(void *data, size_t index);
    void *data;
    size_t count;
    atomic_size_t next;
} shared_loop;

static hepcl_status take_steps(void *data, hepcl_error *err)
{
    (void)err;
    shared_loop *loop = data;
    for (size_t index = 0; (index = loop->next++) < loop->count;) loop->step(loop->data, index);
    return HEPCL_OK;
}

void workers_for_each(workers *pool, size_t threads, size_t count,
                      void (*step)(void *data, size_t index), void *data)
{
    shared_loop loop = {step, data, count, 0};
    task helpers[MOST_FILE_THREADS];
    size_t queued = 0;
    for (; queued + 1 < threads && queued + 1 < count && queued < MOST_FILE_THREADS; queued++) {
        workers_start(pool, queued + 1);
        helpers[queued] = (task){.run = take_steps, .data = &loop};
        task_queue(pool, &helpers[queued], true);
    }
    take_steps(&loop, NULL);
    /* Every step has been taken, so a helper that has not begun has nothing left to do. */
    while (queued) task_cancel(pool, &helpers[--queued]);
}
