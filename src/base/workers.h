/* Threads that read, join and write while the main one drives the device. */
#ifndef HEPCL_CLI_WORKERS_H
#define HEPCL_CLI_WORKERS_H

#include "base/parallel.h"

#include <hepcl/status.h>

typedef enum task_state { TASK_HELD, TASK_QUEUED, TASK_RUNNING, TASK_DONE } task_state;

typedef struct task {
    hepcl_status (*run)(void *data, hepcl_error *err);
    void *data;
    task_state state;
    struct task *next;
    hepcl_error error;
} task;

typedef struct workers {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_done;
    task *first;
    pthread_t threads[MOST_FILE_THREADS];
    size_t count;
    bool is_stopping;
} workers;

/* There may be fewer than wanted, or none. Stop them only when no task is queued. */
void workers_start(workers *own, size_t wanted);
void workers_stop(workers *own);

/* An urgent task goes before the others. */
void task_queue(workers *own, task *added, bool is_urgent);

/* Runs it here unless a worker has begun it. It need not have been queued. */
hepcl_status task_finish(workers *own, task *awaited, hepcl_error *err);

/* After this no worker touches it. */
void task_cancel(workers *own, task *dropped);

#endif
