/* A job is one asynchronous run of a processor on one event or a batch. It advances only inside the
   calls that submit it or ask after it. Its results may go to any thread. */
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
    /* In place of columns and destination: a table of hepcl_table_adopt, whose columns the job
       fills. */
    hepcl_table *into;
} hepcl_output;

/* Zero means the default in every field. */
typedef struct hepcl_job_options {
    size_t size;
    const hepcl_input *inputs; /* those after the first, with as many events */
    size_t input_count;
    const hepcl_output *outputs; /* default: the first. Others are neither stored nor moved */
    size_t output_count;
    hepcl_conditions *conditions; /* every record that the processor needs is looked up at key */
    uint64_t key;
    /* Limits for each event: on the rows of an input on the host, and on the steps of work that the
       algorithm counts. */
    uint64_t max_rows, max_work;
} hepcl_job_options;

/* Starts a job on the processor's first input, and does not wait for the device. Leave a table of
   this context unchanged until the job ends; any other is copied, and is free on return. options
   may be null. Threads: queue. Errors: HEPCL_E_INPUT, HEPCL_E_LIMIT, HEPCL_E_CONDITIONS,
   HEPCL_E_SETTINGS for keys from the conditions, HEPCL_E_DEVICE, HEPCL_E_LOST. */
HEPCL_API hepcl_status hepcl_job_submit(hepcl_queue *queue, hepcl_processor *processor,
                                        hepcl_table *input, const hepcl_job_options *options,
                                        hepcl_job **out, hepcl_error *err);

/* Waits for the job's end. If a buffer was too small, it grows and the job runs again, so nothing
   is ever cut. Threads: queue. Errors: those of submit; a failed job repeats its error. */
HEPCL_API hepcl_status hepcl_job_wait(hepcl_job *job, hepcl_error *err);

/* Advances the job as hepcl_job_wait does, but without waiting. *done says whether it has ended.
   Threads: queue. Errors: those of wait. */
HEPCL_API hepcl_status hepcl_job_poll(hepcl_job *job, bool *done, hepcl_error *err);

/* Waits, and gives the named output (null: the first), with the input's events. It is the memory
   that the device wrote to, and outlives the job. Threads: queue. Errors: those of wait. */
HEPCL_API hepcl_status hepcl_job_result(hepcl_job *job, const char *name, hepcl_table **out,
                                        hepcl_error *err);

/* Waits, and gives the number of rows of the named output (null: the first), wherever it went.
   Threads: queue. Errors: those of wait. */
HEPCL_API hepcl_status hepcl_job_rows(hepcl_job *job, const char *name, size_t *rows,
                                      hepcl_error *err);

/* Without waiting, gives an output that stays on the device, as input for jobs on any queue of the
   context. On the host it shows no rows. Threads: queue; and until this job has ended, calls on
   those jobs use its queue as well as their own. */
HEPCL_API hepcl_status hepcl_job_device_table(hepcl_job *job, const char *name, hepcl_table **out,
                                              hepcl_error *err);

/* If the job is unfinished and nothing depends on it, waits until the device has let go of its
   memory. Threads: queue. */
HEPCL_API void hepcl_job_release(hepcl_job *job);

/* Submits, waits and takes the first output. It drops the job's log and counters.
   Threads: queue. Errors: those of submit. */
HEPCL_API hepcl_status hepcl_run(hepcl_queue *queue, hepcl_processor *processor, hepcl_table *input,
                                 const hepcl_job_options *options, hepcl_table **out,
                                 hepcl_error *err);

/* Returns a number that no other job of the context has. Threads: any. */
HEPCL_API uint64_t hepcl_job_id(const hepcl_job *job);

/* Reads one counter of the cut flow. Its value is summed over the events, and is 0 until the job
   has succeeded. Returns the counter's name, which the algorithm owns, or null past the last. value
   may be null. Threads: queue. */
HEPCL_API const char *hepcl_job_counter(const hepcl_job *job, size_t index, uint64_t *value);

typedef struct hepcl_log_entry {
    hepcl_status status;              /* HEPCL_OK for a warning; anything else failed the job */
    const char *text;                 /* owned by the algorithm */
    uint32_t code, event, row, value; /* event counts within the job, and row within the event */
} hepcl_log_entry;

/* Returns all that the kernels of an ended job reported, such as rows left out, sorted by event and
   row. The job owns the entries. Threads: queue. */
HEPCL_API const hepcl_log_entry *hepcl_job_log(const hepcl_job *job, size_t *count);

#endif
