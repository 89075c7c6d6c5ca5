/* The inside of a job, and the steps that job_lifecycle.c takes it through. An attempt is one run
   of its commands; a job makes another if a capacity was too small. Each section below is a file,
   which calls only the sections above it. */
#ifndef HEPCL_RUNTIME_JOB_H
#define HEPCL_RUNTIME_JOB_H

#include "runtime/data/table.h"
#include "runtime/device/queue.h"
#include "runtime/job/processor.h"
#include "runtime/job/series.h"

typedef struct job_input {
    hepcl_table *table; /* in a block of this context, in another job's output, or adopted */
    hepcl_bound_table bound;
    hepcl_buffer *staging;     /* the host's copy of the header, if the table is adopted */
    unsigned producer_attempt; /* the producer's attempt whose output this attempt read */
} job_input;

typedef struct job_output {
    bool is_wanted, to_host, to_device;
    hepcl_table *into;
    uint32_t rows;                                /* as the kernels published them */
    hepcl_column columns[HEPCL_MAX_SPEC_COLUMNS]; /* those wanted, in the algorithm's order */
    size_t column_count;
    hepcl_bound_table bound;
    hepcl_buffer *staging; /* the host block that becomes the result */
    uint64_t staged_bytes; /* how much of it the reads enqueued so far will fill */
    hepcl_table *result;
} job_output;

enum { GUARD_BYTES = 128 };

/* With check_memory, a copy of the bytes behind a block as they were after the kernels. */
typedef struct guard {
    struct guard *next;
    uint64_t block_size;
    uint8_t bytes[GUARD_BYTES];
} guard;

typedef struct traced_command {
    hepcl_span span;
    cl_event event;
} traced_command;

/* A job is fetching while it downloads rows beyond those that it expected. */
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

    job_series *series; /* only while the job is being submitted */
    job_phase phase;
    unsigned attempt;
    bool busy;    /* counted in the queue's busy_jobs */
    bool flushed; /* all its commands are flushed, and last_command ends after them */
    cl_event last_command;
    uint32_t capacities[HEPCL_MAX_CAPACITIES]; /* the least for the next attempt */
    uint32_t report_entries; /* the entries of the log that the report has room for */

    /* Lists of device blocks, by how long they are needed. */
    hepcl_buffer *scratch;        /* until the commands of this attempt have ended */
    hepcl_buffer *attempt_blocks; /* until the attempt's results are on the host */
    hepcl_buffer *shared_blocks;  /* until the job is released, since other jobs read them */

    const hepcl_buffer *report_block;
    bool is_open; /* a command that zeroes this attempt's report is enqueued */
    hepcl_buffer *report_staging;
    guard *guards;

    uint64_t submitted_at;
    traced_command *traced; /* the commands of this attempt, while tracing */
    size_t traced_count, traced_capacity;

    uint64_t counters[HEPCL_MAX_COUNTERS];
    hepcl_log_entry *log;
    size_t log_count, log_capacity;
    hepcl_error error;
};

/* job_trace.c */

/* Adds a span of the host that ends now to the trace. */
void job_trace(const hepcl_job *job, hepcl_span_kind kind, const char *name, uint64_t start);
/* Notes the span of a command. Its times on the device are known only once it has ended, so the
   span stays with the job until job_file_traced_commands. */
void job_trace_command(hepcl_job *job, const char *name, uint64_t bytes, uint64_t start,
                       cl_event event);
/* Moves those spans to the trace. The attempt's commands must have ended. */
void job_file_traced_commands(hepcl_job *job);

/* job_commands.c: each of these enqueues one command on the job's queue, and does not wait. */

hepcl_status job_write(hepcl_job *job, const hepcl_buffer *block, uint64_t bytes, const void *from,
                       hepcl_error *err);
hepcl_status job_fill(hepcl_job *job, const hepcl_buffer *block, uint32_t word, uint64_t bytes,
                      hepcl_error *err);
/* With is_last, the read becomes the job's last command, whose event the host waits for. */
hepcl_status job_read(hepcl_job *job, const hepcl_buffer *block, uint64_t offset, uint64_t bytes,
                      void *to, bool is_last, hepcl_error *err);
hepcl_status job_launch(hepcl_job *job, const hepcl_kernel *kernel, size_t groups, size_t layers,
                        const hepcl_argument *arguments, size_t count, hepcl_error *err);

/* job_memory.c */

/* Takes a device block from the pool and puts it on one of the job's lists. With check_memory, the
   block is filled with junk and has a guard behind it. */
hepcl_status job_take_block(hepcl_job *job, uint64_t size, hepcl_buffer **list,
                            const hepcl_buffer **out, hepcl_error *err);
/* With check_memory, the first enqueues reads of the guards, and the second fails if a kernel has
   overwritten one. */
hepcl_status job_read_guards(hepcl_job *job, hepcl_error *err);
hepcl_status job_check_guards(const hepcl_job *job, hepcl_error *err);
/* Gives back the blocks of an attempt, whose commands must have ended. */
void job_free_attempt(hepcl_job *job);

/* job_opening.c */

static inline uint64_t report_bytes(uint32_t entries)
{
    return sizeof(hepcl_report) + (uint64_t)entries * sizeof(hepcl_report_entry);
}

hepcl_status job_take_report(hepcl_job *job, hepcl_error *err);
/* Enqueues what must precede the attempt's first kernel, unless that has been done. It also zeroes
   the first `bytes` of `block`, if there are any. The inputs that other jobs make must be bound. */
hepcl_status job_open(hepcl_job *job, const hepcl_buffer *block, uint64_t bytes, hepcl_error *err);

/* job_buffers.c */

/* These two enqueue the copies from an adopted input into a block, and from the block of an output
   into its adopted table. */
hepcl_status job_gather_input(hepcl_job *job, uint32_t index, hepcl_error *err);
hepcl_status job_scatter_output(hepcl_job *job, uint32_t index, hepcl_error *err);
/* Enqueues the upload of a table into a block for the list, and the split of any structs in it. */
hepcl_status job_upload_table(hepcl_job *job, const hepcl_table *table, hepcl_buffer **list,
                              const hepcl_buffer **out, hepcl_error *err);

/* job_inputs.c */

/* Checks the inputs against the processor's columns, and keeps or copies each table. */
hepcl_status job_take_inputs(hepcl_job *job, hepcl_table *first, const hepcl_job_options *options,
                             hepcl_error *err);
/* Fills in where the declared columns are in a table, for kernels. */
void job_bind_columns(const hepcl_column_spec *columns, size_t count, const hepcl_table *table,
                      hepcl_bound_table *out);
hepcl_status job_upload_inputs(hepcl_job *job, hepcl_error *err);
/* Connects the inputs that are on the device already: the outputs of other jobs, and the caller's
   buffers. It launches kernels that write to the report, so job_take_report comes first. */
hepcl_status job_join_inputs_on_device(hepcl_job *job, hepcl_error *err);

/* job_outputs.c */

hepcl_status job_choose_outputs(hepcl_job *job, const hepcl_job_options *options, hepcl_error *err);
/* Finds an output's index by its name. A null name means the first output. */
hepcl_status job_find_output(const hepcl_job *job, const char *name, size_t *index,
                             hepcl_error *err);

/* job_downloads.c */

/* Takes the blocks for an output of `capacity` rows. With may_stream, the kernels may be given the
   block on the host to write to, which saves the download. */
hepcl_status job_allocate_output(hepcl_job *job, size_t index, uint32_t capacity, bool may_stream,
                                 hepcl_error *err);
/* Enqueues the download of as many rows as are expected, and the copies to the caller's buffers. */
hepcl_status job_send_outputs(hepcl_job *job, hepcl_error *err);
/* Enqueues the download of any rows beyond those expected, and sets *enqueued if there are some. */
hepcl_status job_read_remaining_rows(hepcl_job *job, bool *enqueued, hepcl_error *err);
/* Turns the downloaded blocks into tables. */
hepcl_status job_make_results(hepcl_job *job, hepcl_error *err);

/* job_report.c */

hepcl_status job_read_report(hepcl_job *job, hepcl_error *err);
/* Reads the report of an attempt that has ended. If a capacity was too small, it raises that and
   sets *again. Otherwise it takes the counters, the log and the outputs' numbers of rows. */
hepcl_status job_judge_report(hepcl_job *job, bool *again, hepcl_error *err);

#endif
