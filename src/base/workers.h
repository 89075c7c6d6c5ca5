/* The pool of threads on which files are read, parsed, formatted and written. */
#ifndef HEPCL_BASE_WORKERS_H
#define HEPCL_BASE_WORKERS_H

#include <hepcl/status.h>

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_FILE_THREADS = 32 };

/* A task is held while it is neither in the queue nor begun. */
typedef enum task_state { TASK_HELD, TASK_QUEUED, TASK_RUNNING, TASK_DONE } task_state;

/* The caller sets `run` and `data`, leaves the rest zero, and keeps the task alive until
   task_finish or task_cancel has returned. */
typedef struct task {
    hepcl_status (*run)(void *data, hepcl_error *err);
    void *data;
    struct task *next;
    task_state state;
    hepcl_error error;
} task;

/* Starts as zeros. After the first workers_start, any thread may call all but workers_stop. */
typedef struct workers {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_done;
    task *first;
    pthread_t threads[MOST_FILE_THREADS];
    atomic_size_t count; /* of the threads */
    bool is_initialised, is_stopping;
} workers;

/* Adds threads until the pool has `wanted`, or the system refuses one. They take up the tasks that
   are already queued. A pool without threads works too: task_finish then runs each task. */
void workers_start(workers *pool, size_t wanted);

/* Ends the threads. No task may be queued. */
void workers_stop(workers *pool);

/* Calls `step` for each index below `count`, on up to `threads` threads of which the caller's is
   one, and returns when all steps are done. It starts the threads that the pool lacks. */
void workers_for_each(workers *pool, size_t threads, size_t count,
                      void (*step)(void *data, size_t index), void *data);

/* An urgent task goes to the front of the queue. */
void task_queue(workers *pool, task *added, bool is_urgent);

/* Gives the task's outcome. The caller's thread runs the task unless a worker has begun it, so it
   need not have been queued. */
hepcl_status task_finish(workers *pool, task *awaited, hepcl_error *err);

/* Takes the task out of the queue, or waits for its end if it runs. */
void task_cancel(workers *pool, task *dropped);

#endif
