/* A chain is a list of steps. Each is an algorithm with its settings and conditions, and takes the
   chain's inputs or the outputs of earlier steps. The tables between steps stay on the device, and
   the host does not wait for them. Create a chain, add its steps, compile it, and then submit it or
   give it to a stream. docs/chains.md has examples. */
#ifndef HEPCL_CHAIN_H
#define HEPCL_CHAIN_H

#include <hepcl/job.h>

#define HEPCL_MAX_STEPS 32
#define HEPCL_MAX_CHAIN_INPUTS 4

typedef struct hepcl_chain hepcl_chain;
typedef struct hepcl_chain_job hepcl_chain_job;

typedef struct hepcl_wire {
    const char *input;  /* one of the algorithm's */
    const char *source; /* "STEP.OUTPUT" of an earlier step, or else names an input of the chain */
} hepcl_wire;

typedef struct hepcl_step {
    size_t size;
    const char *name;               /* without "." or "="; default: the algorithm's */
    const hepcl_settings *settings; /* they also say which algorithm it is */
    hepcl_conditions *conditions;   /* may be null */
    /* An input without a wire takes the nearest earlier output of its own name, or else the chain's
       input of that name. An optional one then stays absent instead. */
    const hepcl_wire *wires;
    size_t wire_count;
} hepcl_step;

/* Without any step. It needs no device until it is compiled. Threads: any. */
HEPCL_API hepcl_status hepcl_chain_create(hepcl_chain **out, hepcl_error *err);

/* Returns chain, as one more reference to release. Threads: any. */
HEPCL_API hepcl_chain *hepcl_chain_retain(hepcl_chain *chain);

/* Threads: any. */
HEPCL_API void hepcl_chain_release(hepcl_chain *chain);

/* Appends a step, with a copy of its settings and a reference to its conditions. After a failure
   the chain is as it was. Threads: chain. Errors: HEPCL_E_SETTINGS for a name that is wrong or
   taken, HEPCL_E_LIMIT. */
HEPCL_API hepcl_status hepcl_chain_add_step(hepcl_chain *chain, const hepcl_step *step,
                                            hepcl_error *err);

/* Every output of a step is an output of the chain, by the name "STEP.OUTPUT", and by "OUTPUT"
   alone if no other has that name. This gives one a name of your choice. The chain's first output
   is the first that got one, or else the first of the last step. Threads: chain. Errors:
   HEPCL_E_SETTINGS. */
HEPCL_API hepcl_status hepcl_chain_name_output(hepcl_chain *chain, const char *name,
                                               const char *source, hepcl_error *err);

/* Makes the processors, for every interval that the conditions have, and checks that each input
   gets the columns that it needs. The chain can then no longer change. Threads: chain.
   Errors: HEPCL_E_SETTINGS that names step, table and column; those of hepcl_processor_at. */
HEPCL_API hepcl_status hepcl_chain_compile(hepcl_chain *chain, hepcl_context *context,
                                           hepcl_error *err);

/* What the next six calls give is owned by the chain. Threads: any, once it is compiled. */

/* Null until it is compiled. */
HEPCL_API hepcl_context *hepcl_chain_context(const hepcl_chain *chain);

/* With its name, and a wire for each input in the algorithm's order, whose source is null if the
 * input is absent; null past the last. */
HEPCL_API const hepcl_step *hepcl_chain_step(const hepcl_chain *chain, size_t index);

/* That of a step, for its earliest conditions; null past the last, and until it is compiled. */
HEPCL_API const hepcl_processor *hepcl_chain_processor(const hepcl_chain *chain, size_t index);

/* In the order in which the steps first take them; null past the last. Once the chain is compiled,
   each has the columns of all the steps that take it. */
HEPCL_API const hepcl_table_spec *hepcl_chain_input(const hepcl_chain *chain, size_t index);

typedef struct hepcl_chain_output {
    /* Under its shortest name. Once the chain is compiled, it has every column that any interval of
       the conditions gives, at the greatest width. */
    hepcl_table_spec spec;
    size_t step, index; /* the step's place, and the output's among those of its algorithm */
} hepcl_chain_output;

/* Null past the last. */
HEPCL_API const hepcl_chain_output *hepcl_chain_output_at(const hepcl_chain *chain, size_t index);

/* By any of its names; null is the first. Errors: HEPCL_E_ARGUMENT, with the names that there are.
 */
HEPCL_API hepcl_status hepcl_chain_find_output(const hepcl_chain *chain, const char *name,
                                               const hepcl_chain_output **out, hepcl_error *err);

/* As hepcl_job_submit, for each step that the outputs wanted depend on. The options name the inputs
   and outputs of the chain, and have no conditions, since each step looks its own up at the key.
   Threads: queue. Errors: those of hepcl_job_submit. */
HEPCL_API hepcl_status hepcl_chain_submit(hepcl_queue *queue, hepcl_chain *chain,
                                          hepcl_table *input, const hepcl_job_options *options,
                                          hepcl_chain_job **out, hepcl_error *err);

/* Waits for all its steps. Threads: queue. Errors: those of the first step that failed. */
HEPCL_API hepcl_status hepcl_chain_job_wait(hepcl_chain_job *job, hepcl_error *err);

/* Waits, and gives the named output (null: the first). If a later step takes it too, it also has
   the columns that this step needs. Threads: queue. Errors: those of wait. */
HEPCL_API hepcl_status hepcl_chain_job_result(hepcl_chain_job *job, const char *name,
                                              hepcl_table **out, hepcl_error *err);

/* A step's job, for its counters, log and device tables. It is owned by the chain's job, and is
   null for a step that did not run. Threads: queue. */
HEPCL_API hepcl_job *hepcl_chain_job_step(const hepcl_chain_job *job, size_t index);

/* As hepcl_job_release. Threads: queue. */
HEPCL_API void hepcl_chain_job_release(hepcl_chain_job *job);

#endif
