/* The parts of a job. job.c has its life cycle, and the sections below name the other files. */
#ifndef HEPCL_RUNTIME_JOB_H
#define HEPCL_RUNTIME_JOB_H

#include "runtime/data/table.h"
#include "runtime/device/queue.h"
#include "runtime/job/processor.h"

typedef struct job_input {
    hepcl_table *table; /* a block of this context, another job's output or the caller's buffers */
    hepcl_bound_table bound;
    hepcl_buffer *staging;     /* of the header, for the caller's buffers */
    unsigned producer_attempt; /* the one whose output this attempt read */
} job_input;

typedef struct job_output {
    bool is_wanted, to_host, to_device;
    hepcl_table *into;
    uint32_t rows;                                /* as published */
    hepcl_column columns[HEPCL_MAX_SPEC_COLUMNS]; /* the wanted ones, in the algorithm's order */
    size_t column_count;
    hepcl_bound_table bound;
    hepcl_buffer *staging;
    uint64_t staged_bytes;
    hepcl_table *result;
} job_output;

enum { GUARD_BYTES = 128 };

/* The bytes behind a block, as they were after the kernels. */
typedef struct guard {
    struct guard *next;
    uint64_t block_size;
    uint8_t bytes[GUARD_BYTES];
} guard;

typedef struct traced_command {
    hepcl_span span;
    cl_event event;
} traced_command;

typedef enum job_phase { JOB_RUNNING, JOB_FETCHING, JOB_ENDED } job_phase;

struct hepcl_job {
    atomic_size_t references;
    uint64_t id;
    hepcl_queue *queue;
    hepcl_context *context;
    const hepcl_algorithm *algorithm;
    hepcl_processor *processor;
    uint64_t max_work;
    job_input inputs[HEPCL_MAX_TABLES];
    job_output outputs[HEPCL_MAX_TABLES];
    record_set *records;
    hepcl_bound_table *bound_records; /* null until one is asked for */
    cache_pin *pins;
    size_t pin_count, pin_capacity;

    job_phase phase;
    unsigned attempt;
    bool busy;    /* counted in the queue's busy_jobs */
    bool flushed; /* all its commands are, and last_command ends after them */
    cl_event last_command;
    uint32_t capacities[HEPCL_MAX_CAPACITIES]; /* at least, for the next attempt */
    uint32_t report_entries;                   /* that the log has room for on the device */

    /* Chains of device blocks, by how long they are needed. */
    hepcl_buffer *scratch;        /* by the commands of this attempt */
    hepcl_buffer *attempt_blocks; /* until the attempt's results are on the host */
    hepcl_buffer *shared_blocks;  /* by dependent jobs, until this one is released */

    const hepcl_buffer *report_block;
    hepcl_buffer *report_staging;
    guard *guards;

    uint64_t submitted_at;
    traced_command *traced; /* those of this attempt */
    size_t traced_count, traced_capacity;

    uint64_t counters[HEPCL_MAX_COUNTERS];
    hepcl_log_entry *log;
    size_t log_count, log_capacity;
    hepcl_error error;
};

/* job_trace.c */

/* Both note a span that ends now. A command's waits for job_file_traced_commands, which is for when
   the attempt's commands have ended. */
void job_trace(const hepcl_job *job, hepcl_span_kind kind, const char *name, uint64_t start);
void job_trace_command(hepcl_job *job, const char *name, uint64_t bytes, uint64_t start,
                       cl_event event);
void job_file_traced_commands(hepcl_job *job);

/* job_commands.c */

hepcl_status job_write(hepcl_job *job, const hepcl_buffer *block, uint64_t bytes, const void *from,
                       hepcl_error *err);
hepcl_status job_fill(hepcl_job *job, const hepcl_buffer *block, uint32_t word, uint64_t bytes,
                      hepcl_error *err);
/* With is_last, the read becomes the job's last command. */
hepcl_status job_read(hepcl_job *job, const hepcl_buffer *block, uint64_t offset, uint64_t bytes,
                      void *to, bool is_last, hepcl_error *err);
hepcl_status job_launch(hepcl_job *job, const hepcl_kernel *kernel, size_t groups, size_t layers,
                        const hepcl_argument *arguments, size_t count, hepcl_error *err);

/* job_memory.c */

/* Takes a device block and puts it on one of the job's chains. */
hepcl_status job_take_block(hepcl_job *job, uint64_t size, hepcl_buffer **chain,
                            const hepcl_buffer **out, hepcl_error *err);
hepcl_status job_read_guards(hepcl_job *job, hepcl_error *err);
hepcl_status job_check_guards(const hepcl_job *job, hepcl_error *err);
/* Only after the attempt's commands have ended. */
void job_free_attempt(hepcl_job *job);

/* job_buffers.c */

hepcl_status job_gather_input(hepcl_job *job, uint32_t index, hepcl_error *err);
hepcl_status job_scatter_output(hepcl_job *job, uint32_t index, hepcl_error *err);

/* job_inputs.c */

hepcl_status job_take_inputs(hepcl_job *job, hepcl_table *first, const hepcl_job_options *options,
                             hepcl_error *err);
void job_bind_columns(const hepcl_column_spec *columns, size_t count, const hepcl_table *table,
                      hepcl_bound_table *out);
hepcl_status job_upload_inputs(hepcl_job *job, hepcl_error *err);
/* The outputs of other jobs and the caller's buffers. It needs the report. */
hepcl_status job_join_inputs_on_device(hepcl_job *job, hepcl_error *err);

/* job_outputs.c */

hepcl_status job_choose_outputs(hepcl_job *job, const hepcl_job_options *options, hepcl_error *err);
/* A null name is the first. */
hepcl_status job_find_output(const hepcl_job *job, const char *name, size_t *index,
                             hepcl_error *err);

/* job_downloads.c */

/* With may_stream, the block may be the one on the host. */
hepcl_status job_allocate_output(hepcl_job *job, size_t index, uint32_t capacity, bool may_stream,
                                 hepcl_error *err);
/* Reads the rows expected on the host, and fills the caller's buffers. */
hepcl_status job_send_outputs(hepcl_job *job, hepcl_error *err);
/* Sets *enqueued if there were more rows than expected. */
hepcl_status job_read_remaining_rows(hepcl_job *job, bool *enqueued, hepcl_error *err);
hepcl_status job_make_results(hepcl_job *job, hepcl_error *err);

/* job_report.c */

hepcl_status job_zero_report(hepcl_job *job, hepcl_error *err);
hepcl_status job_read_report(hepcl_job *job, hepcl_error *err);
/* Either takes the counters, the log and the outputs' rows, or raises the capacities and sets
 * *again. */
hepcl_status job_judge_report(hepcl_job *job, bool *again, hepcl_error *err);

#endif
