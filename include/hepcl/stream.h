/* A stream runs a chain over many events, from files or from a table (libhepcl-io). It is the event
   loop of the command and of Python. It reads ahead on threads of its own, joins events into
   batches, keeps the device busy, gives each event its conditions, and runs a batch that lacks
   memory again an event at a time. None of that changes a result. docs/chains.md has examples. */
#ifndef HEPCL_STREAM_H
#define HEPCL_STREAM_H

#include <hepcl/chain.h>
#include <hepcl/io.h>

typedef struct hepcl_stream hepcl_stream;
typedef struct hepcl_results hepcl_results;

/* Reads a chain from a JSON file, with its conditions; it is not yet compiled. The algorithms are
   those of the catalog. handler, unless null, is called with `data` for each doubt about a file.
   Threads: any. Errors: HEPCL_E_SETTINGS, and those of hepcl_conditions_read. */
HEPCL_API hepcl_status hepcl_chain_read(const char *path, hepcl_warning_handler *handler,
                                        void *data, hepcl_chain **out, hepcl_error *err);

/* Zero means the default in every field. All that they point to must outlive the stream. */
typedef struct hepcl_stream_options {
    size_t size;
    /* Their names and columns; default: the chain's first. The columns may also be those that only
       a file has: event, run, lumi, conditions, or one value of a numbered column. */
    const hepcl_output *outputs;
    size_t output_count;
    /* For the files of the first input, as in hepcl_reader_options. */
    const uint32_t *volumes;
    size_t volume_count;
    const char *id_column;
    const char *event_column; /* for the files of all inputs */
    uint64_t max_rows, max_work;
    bool strict; /* makes every doubt about the input or the conditions an error */
    /* Gets each warning, on the thread that called the stream. May be null. */
    hepcl_warning_handler *handler;
    void *handler_data;
    uint32_t threads; /* the most that read, copy and write; those of the affinity mask */
    uint32_t queues, batch_events; /* jobs in flight, and events in a job; to suit the device */
    /* For the files of all inputs, as in hepcl_reader_options. A further input with a column that
       has names_input_row stays in mm. */
    const char *rename, *units;
} hepcl_stream_options;

/* The chain must be compiled. Warns of settings and conditions that are probably not meant. options
   may be null. Threads: any. Errors: HEPCL_E_CONDITIONS, and if strict HEPCL_E_INPUT. */
HEPCL_API hepcl_status hepcl_stream_create(hepcl_chain *chain, const hepcl_stream_options *options,
                                           hepcl_stream **out, hepcl_error *err);

/* Ends a run that is under way, and the stream's threads. Threads: stream. */
HEPCL_API void hepcl_stream_release(hepcl_stream *stream);

/* Either files or a table on the host. The events of the first input lead, and those of the others
   are matched to them by number. In those, a column with names_input_row has the names that results
   give to the rows of the step's first input. */
typedef struct hepcl_stream_input {
    const char *name; /* null: the chain's first */
    const char *const *files;
    size_t file_count;
    hepcl_table *table;           /* it may have row_name and row_line, as a reader's does */
    const hepcl_event_id *events; /* one for each of the table's; null numbers them by place */
} hepcl_stream_input;

/* Begins a run over one source for each input of the chain, and drops what is left of an earlier
   run. All that the inputs point to must last, unchanged, until the next start or the release.
   Threads: stream. Errors: HEPCL_E_INPUT, HEPCL_E_CONDITIONS. */
HEPCL_API hepcl_status hepcl_stream_start(hepcl_stream *stream, const hepcl_stream_input *inputs,
                                          size_t count, hepcl_error *err);

/* The results of the next few events, in the input's order, or null after the last. An error comes
   after the results of all batches before it, names its file and event, and is repeated until the
   next start. Threads: stream. Errors: those of hepcl_reader_next and of hepcl_job_submit. */
HEPCL_API hepcl_status hepcl_stream_next(hepcl_stream *stream, hepcl_results **out,
                                         hepcl_error *err);

/* In place of hepcl_stream_next: runs to the end, and writes each output to its path, as the
   command does. Threads: stream. Errors: those of hepcl_stream_next, HEPCL_E_OUTPUT. */
HEPCL_API hepcl_status hepcl_stream_write(hepcl_stream *stream, const char *const *paths,
                                          size_t count, hepcl_error *err);

/* The cut flow of the run so far. Returns the counter's name, which the stream owns and which is
   STEP.COUNTER in a chain of several steps, or null past the last. value may be null.
   Threads: stream. */
HEPCL_API const char *hepcl_stream_counter(const hepcl_stream *stream, size_t index,
                                           uint64_t *value);

/* An output, by its place among those of the options; null past the last. It is owned by the
   results, and is mostly the memory that the device wrote to. Its values are those of a file: rows
   of an input have their names, and a list is filled up with 0. Threads: any. */
HEPCL_API const hepcl_table *hepcl_results_table(const hepcl_results *results, size_t index);

/* One for each event of the tables; owned by the results. Threads: any. */
HEPCL_API const hepcl_event_id *hepcl_results_events(const hepcl_results *results, size_t *count);

/* Results may outlive their stream. Threads: any. */
HEPCL_API void hepcl_results_release(hepcl_results *results);

#endif
