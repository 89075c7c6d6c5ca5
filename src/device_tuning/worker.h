/* Only worker processes open the device. So a candidate that crashes, hangs or loses the context
   ends no more than a worker, and several programs compile at once, which within one process
   NVIDIA's and PoCL's do not. The process that starts them must not have used OpenCL. */
#ifndef HEPCL_DEVICE_TUNING_WORKER_H
#define HEPCL_DEVICE_TUNING_WORKER_H

#include "device_tuning/verdict.h"

#include <sys/types.h>

typedef enum request_kind {
    DESCRIBE, /* the device, and the algorithm's sizes on it; before any other request */
    BUILD,    /* puts the programs of `candidate` into the cache on disk */
    MEASURE,  /* the hash and times of `candidate` */
    COMPARE   /* checks `candidate` against the hash, and times it against `present` */
} request_kind;

typedef struct worker_request {
    request_kind kind;
    const workloads *work; /* made before the worker was */
    size_choice present, candidate;
    uint64_t hash;
    double until; /* on the clock of seconds_now; no further pair is timed after it */
} worker_request;

typedef struct worker_reply {
    hepcl_error failure; /* its status is HEPCL_OK if there was none */
    bool is_cut_short;   /* the failure is that the worker was stopped */
    hepcl_device device;
    hepcl_shape shape;
    size_choice stored, start;
    uint64_t hash;
    verdict_on_speed speed;
} worker_reply;

typedef struct worker_setup {
    const char *device; /* as in hepcl_context_options */
    const char *start;  /* the sizes to start from, as for hepcl_context_set_tuning; or null */
    /* Answers a request, in the worker. It is serve_on_device but in tests. */
    hepcl_status (*serve)(const struct worker_setup *setup, const worker_request *request,
                          worker_reply *reply, hepcl_error *err);
} worker_setup;

/* serving.c. It keeps its context and its last trial until the process ends. */
hepcl_status serve_on_device(const worker_setup *setup, const worker_request *request,
                             worker_reply *reply, hepcl_error *err);

/* Zeros are a worker that has not started. */
typedef struct worker_process {
    pid_t id;
    int socket;
    bool is_busy;
} worker_process;

/* Starts the process unless it runs, and hands it the request. */
hepcl_status worker_send(worker_process *worker, const worker_setup *setup,
                         const worker_request *request, hepcl_error *err);

enum { MOST_WORKERS = 16 };

/* Waits a short while for one of the busy workers, and returns it, or null if none has replied. Its
   death is a reply with a failure. A worker that has failed is stopped, since its driver may be in
   any state. */
worker_process *worker_receive(worker_process *pool, size_t count, worker_reply *reply);

void worker_stop(worker_process *worker);

#endif
