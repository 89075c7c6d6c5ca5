/* A job is one asynchronous run of a processor on one event or a batch. The library has no thread:
   a job advances only inside submit, poll and wait. A job belongs to the thread that drives its
   queue; its results belong to nobody and may go to any thread. */
#ifndef HEPCL_JOB_H
#define HEPCL_JOB_H

#include <hepcl/processor.h>

typedef struct hepcl_job hepcl_job;

#define HEPCL_DEFAULT_MAX_ROWS UINT64_C(16000000)
#define HEPCL_DEFAULT_MAX_WORK UINT64_C(4000000000)

typedef struct hepcl_input {
    const char *name;
    hepcl_table *table;
} hepcl_input;

typedef enum hepcl_destination {
    HEPCL_TO_HOST = 0,   /* for hepcl_job_result */
    HEPCL_TO_DEVICE = 1, /* for hepcl_job_device_table */
    HEPCL_TO_BOTH = 2
} hepcl_destination;

typedef struct hepcl_output {
    const char *name;           /* null: the processor's first output */
    const char *const *columns; /* ends with null; null itself: all the required ones */
    hepcl_destination destination;
} hepcl_output;

/* Zero means the default in every field. Nothing here is used after submit returns. */
typedef struct hepcl_job_options {
    size_t size;
    const hepcl_input *inputs; /* those after the first */
    size_t input_count;
    const hepcl_output *outputs; /* default: the first. Others are neither stored nor moved */
    size_t output_count;
    hepcl_conditions *conditions; /* every record that the processor needs is looked up at key */
    uint64_t key;
    uint64_t max_rows, max_work; /* for each event; past them the job fails with HEPCL_E_LIMIT */
} hepcl_job_options;

/* Starts a job on the processor's first input, and does not wait for the device. A table made by
   this context is borrowed until the job ends; any other is copied, and is free on return.
   options may be null. */
HEPCL_API hepcl_status hepcl_job_submit(hepcl_queue *queue, hepcl_processor *processor,
                                        hepcl_table *input, const hepcl_job_options *options,
                                        hepcl_job **out, hepcl_error *err);

/* Both grow a buffer that was too small and run the job again, so nothing is ever cut.
   A job that failed returns its error from every later call. */
HEPCL_API hepcl_status hepcl_job_poll(hepcl_job *job, bool *done, hepcl_error *err);
HEPCL_API hepcl_status hepcl_job_wait(hepcl_job *job, hepcl_error *err);

/* Waits, and gives a reference to the named output (null: the first), with the input's events.
   The caller releases it; it outlives the job. */
HEPCL_API hepcl_status hepcl_job_result(hepcl_job *job, const char *name, hepcl_table **out,
                                        hepcl_error *err);

/* Without waiting, gives an output that stays on the device, as input for a job on any queue of
   the context. Whoever uses that table or such a job drives this job's queue too. On the host the
   table shows no rows. The caller releases it. */
HEPCL_API hepcl_status hepcl_job_device_table(hepcl_job *job, const char *name, hepcl_table **out,
                                              hepcl_error *err);

/* Names the payloads that a job's output was made with. Returns the record, or null past the last.
 *payload, unless null, gets one that is valid as long as the table is. */
HEPCL_API const char *hepcl_result_record(const hepcl_table *result, size_t index,
                                          hepcl_payload **payload);

/* If the job is unfinished, waits until the device has let go of its memory. */
HEPCL_API void hepcl_job_release(hepcl_job *job);

/* Submit, wait and take the first output, in one call. It drops the job's log. */
HEPCL_API hepcl_status hepcl_run(hepcl_queue *queue, hepcl_processor *processor, hepcl_table *input,
                                 const hepcl_job_options *options, hepcl_table **out,
                                 hepcl_error *err);

/* Unique within the context. */
HEPCL_API uint64_t hepcl_job_id(const hepcl_job *job);

/* The cut flow of a finished job. Returns the counter's name, or null past the last. */
HEPCL_API const char *hepcl_job_counter(const hepcl_job *job, size_t index, uint64_t *value);

typedef struct hepcl_log_entry {
    hepcl_status status;              /* HEPCL_OK for a warning; anything else failed the job */
    const char *text;                 /* static */
    uint32_t code, event, row, value; /* event counts within the job, and row within the event */
} hepcl_log_entry;

/* All that the kernels of an ended job reported, such as rows left out, sorted by event and row.
   Valid as long as the job is. */
HEPCL_API const hepcl_log_entry *hepcl_job_log(const hepcl_job *job, size_t *count);

#endif
