#ifndef HEPCL_RUNTIME_PASS_H
#define HEPCL_RUNTIME_PASS_H

#include "runtime/job/job.h"

struct hepcl_pass {
    hepcl_job *job;
    bool use_learnt_capacities;
    const struct product *making; /* the innermost one, if any */
    hepcl_status status;
    hepcl_error *err;
};

/* Runs the algorithm's enqueue function, and checks that it made every output that is wanted. */
hepcl_status job_enqueue_kernels(hepcl_job *job, bool use_learnt_capacities, hepcl_error *err);

/* Keeps the pin until the job ends. It is dropped if that or the call that made it failed. */
hepcl_status pass_keep_pin(hepcl_pass *pass, hepcl_status status, cache_pin *pin);

#endif
