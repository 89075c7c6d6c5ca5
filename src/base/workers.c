#include "base/workers.h"

#include <signal.h>

/* With the lock, which it lets go meanwhile. */
static void run(workers *own, task *taken)
{
    taken->state = TASK_RUNNING;
    pthread_mutex_unlock(&own->lock);
    taken->error.status = taken->run(taken->data, &taken->error);
    pthread_mutex_lock(&own->lock);
    taken->state = TASK_DONE;
    pthread_cond_signal(&own->has_done);
}

static void *work(void *data)
{
    workers *own = data;
    pthread_mutex_lock(&own->lock);
    while (!own->is_stopping) {
        task *taken = own->first;
        if (!taken) {
            pthread_cond_wait(&own->has_work, &own->lock);
            continue;
        }
        own->first = taken->next;
        run(own, taken);
    }
    pthread_mutex_unlock(&own->lock);
    return NULL;
}

void workers_start(workers *own, size_t wanted)
{
    *own = (workers){.lock = PTHREAD_MUTEX_INITIALIZER,
                     .has_work = PTHREAD_COND_INITIALIZER,
                     .has_done = PTHREAD_COND_INITIALIZER};
    /* Signals must reach the main thread, to end a read from a pipe. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (own->count < wanted && own->count < MOST_FILE_THREADS &&
           !pthread_create(&own->threads[own->count], NULL, work, own))
        own->count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void workers_stop(workers *own)
{
    if (!own->count) return;
    pthread_mutex_lock(&own->lock);
    own->is_stopping = true;
    pthread_cond_broadcast(&own->has_work);
    pthread_mutex_unlock(&own->lock);
    while (own->count) pthread_join(own->threads[--own->count], NULL);
}

void task_queue(workers *own, task *added, bool is_urgent)
{
    pthread_mutex_lock(&own->lock);
    task **link = &own->first;
    while (*link && !is_urgent) link = &(*link)->next;
    added->state = TASK_QUEUED;
    added->next = *link;
    *link = added;
    pthread_cond_signal(&own->has_work);
    pthread_mutex_unlock(&own->lock);
}

/* With the lock. It is then held or done. */
static void take_back(workers *own, task *wanted)
{
    if (wanted->state == TASK_QUEUED) {
        task **link = &own->first;
        while (*link != wanted) link = &(*link)->next;
        *link = wanted->next;
        wanted->state = TASK_HELD;
    }
    while (wanted->state == TASK_RUNNING) pthread_cond_wait(&own->has_done, &own->lock);
}

hepcl_status task_finish(workers *own, task *awaited, hepcl_error *err)
{
    pthread_mutex_lock(&own->lock);
    take_back(own, awaited);
    if (awaited->state == TASK_HELD) run(own, awaited);
    pthread_mutex_unlock(&own->lock);
    if (awaited->error.status != HEPCL_OK && err) *err = awaited->error;
    return awaited->error.status;
}

void task_cancel(workers *own, task *dropped)
{
    pthread_mutex_lock(&own->lock);
    take_back(own, dropped);
    pthread_mutex_unlock(&own->lock);
}
