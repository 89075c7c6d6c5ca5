/* The inside of a pass, which is an algorithm's handle on one attempt at a job. */
#ifndef HEPCL_RUNTIME_PASS_H
#define HEPCL_RUNTIME_PASS_H

#include "runtime/job/job.h"

struct hepcl_pass {
    hepcl_job *job;
    bool use_learnt_capacities;
    const struct product *making; /* the innermost derived product being made, or null */
    hepcl_status status;          /* the first failure, after which the calls do nothing */
    hepcl_error *err;
};

/* Runs the algorithm's enqueue function, and checks that it made every output that is wanted. */
hepcl_status job_enqueue_kernels(hepcl_job *job, bool use_learnt_capacities, hepcl_error *err);

/* Keeps the pin until the job ends. `status` is that of the call that made the pin. If that call
   failed, or memory runs out, the pin is dropped and the failure is returned. */
hepcl_status pass_keep_pin(hepcl_pass *pass, hepcl_status status, cache_pin *pin);

#endif
