#ifndef HEPCL_UTIL_PARALLEL_H
#define HEPCL_UTIL_PARALLEL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum { MOST_FILE_THREADS = 32 };

typedef struct shared_loop {
    void (*step)(void *data, size_t index);
    void *data;
    size_t count;
    atomic_size_t taken;
} shared_loop;

static inline void *take_steps(void *shared)
{
    shared_loop *loop = shared;
    for (size_t index = 0; (index = loop->taken++) < loop->count;) loop->step(loop->data, index);
    return NULL;
}

/* Calls step for each index below count, on this thread and on others that end with the call. */
static inline void in_parallel(size_t threads, size_t count, void (*step)(void *, size_t),
                               void *data)
{
    shared_loop loop = {step, data, count, 0};
    pthread_t others[MOST_FILE_THREADS];
    size_t started = 0;
    while (started + 1 < threads && started + 1 < count && started < MOST_FILE_THREADS &&
           !pthread_create(&others[started], NULL, take_steps, &loop))
        started++;
    take_steps(&loop);
    while (started) pthread_join(others[--started], NULL);
}

#endif
