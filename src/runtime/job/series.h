/* Jobs that are submitted together on one queue, as the steps of a chain are. They upload a common
   input once, and their reports are read only behind the last of them, since a GPU stands idle
   whenever its queue turns from kernels to a transfer and back. */
#ifndef HEPCL_RUNTIME_SERIES_H
#define HEPCL_RUNTIME_SERIES_H

#include <hepcl/algorithm.h>
#include <hepcl/chain.h>

typedef struct common_input {
    const hepcl_table *table;
    const hepcl_buffer *uploaded; /* null until a job has taken the table */
} common_input;

/* The caller zeroes it, and sets the queue and the tables that several jobs take. */
typedef struct job_series {
    hepcl_queue *queue;
    common_input inputs[HEPCL_MAX_CHAIN_INPUTS];
    hepcl_buffer *uploads, *spare_reports;
} job_series;

/* Copies a view that several jobs take into pinned memory, as each of them would. */
hepcl_status series_copy_view(const job_series *series, const hepcl_table *view,
                              const hepcl_table_spec *spec, hepcl_table **out, hepcl_error *err);

/* Takes the blocks for so many reports. They are held until their jobs end, and if they were taken
   one by one, they would tie up the large blocks that the jobs before have just given back. */
hepcl_status series_begin(job_series *series, size_t jobs, hepcl_error *err);

/* Does what hepcl_job_submit does, but until job_close the job may only be released, or give its
   tables to later jobs of the series. A null series makes it hepcl_job_submit. */
hepcl_status series_submit(job_series *series, hepcl_queue *queue, hepcl_processor *processor,
                           hepcl_table *input, const hepcl_job_options *options, hepcl_job **out,
                           hepcl_error *err);

/* Enqueues the read of the report, which is an attempt's last command. */
hepcl_status job_close(hepcl_job *job, hepcl_error *err);

/* Call it after series_begin, whatever has failed. */
void series_end(job_series *series);

#endif
